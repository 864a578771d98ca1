#pragma once

#include "model/kernel/records.h"
#include "model/tracebuilder.h"

#include <array>
#include <cstdint>
#include <map>
#include <span>
#include <vector>

namespace tickscope::kernel {

/// Puts the operations on the timeline, and tells each its row. The trace's other tracks must be finished.
class OperationRows {
public:
    OperationRows(TraceBuilder& trace, Records& records);

    /// Whether the thread needs a row for its operations or its arrows, even if it is never seen to run.
    bool involves(ThreadId thread) const { return m_ofThreads.contains(thread); }

    /// Its system calls, binder calls and probes go beneath the thread's own row.
    void addBeneath(ThreadId id);

    /// Disks, devices' callbacks and noise have groups of their own.
    void addGroups();

    /// Once the threads have their rows. Unset if there are no arrows.
    FlowFinder binderArrows() const;

private:
    /// Indexes into Operations::all.
    using Members = std::vector<std::uint32_t>;
    using MembersByFamily = std::map<Family, Members>;

    const Legend* addLegend(Family family, SpanStyle style);

    /// Overlapping operations get up to `mostRows` rows like `row`, and past those share the last. Returns the first.
    RowId addRows(Family family, const Members& members, const Row& row, std::size_t mostRows);
    void addGroup(Family family, std::string_view title, RowKind kind);
    std::string rowNameOf(Family family, const Operation& operation) const;

    TraceBuilder& m_trace;
    Records& m_records;
    std::map<ThreadId, MembersByFamily> m_ofThreads;
    std::array<const Legend*, families.size()> m_spanLegends{};
    std::array<const Legend*, families.size()> m_tickLegends{};
};

} // namespace tickscope::kernel
