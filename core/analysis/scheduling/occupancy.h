#pragma once

#include "analysis/scheduling/priorities.h"
#include "model/kernel/records.h"
#include "table/analysis.h"

#include <map>
#include <optional>
#include <string_view>
#include <tuple>
#include <vector>

namespace tickscope {

/// Somebody's part of a stretch of time.
struct Share {
    /// "thread", "irq", "softirq", "idle" or "unknown".
    std::string_view kind;
    std::string_view name;
    kernel::Pid pid = 0;
    std::optional<Priorities> priorities;
    Nanos time = 0;
    /// The longest piece of it.
    Location location;
};

/// Sums up shares by who they belong to.
class Shares {
public:
    explicit Shares(const Trace& trace)
        : m_trace(trace)
        , m_records(*trace.records<kernel::Records>())
    {
    }

    /// Who had the CPU in the range, by own time. What this adds is the range's length.
    void addOccupancy(const kernel::Cpu& cpu, TimeRange range);
    /// Who had the CPU that the thread waited for, at each moment of the wait that is in the range.
    void addWait(const kernel::Thread& thread, const Span& wait, TimeRange range);
    /// The interrupts alone.
    void addInterrupts(const kernel::Cpu& cpu, TimeRange range);
    void addWaker(const kernel::Wakeup& wakeup, TimeRange piece);
    void addUnknown(TimeRange piece);
    void add(Share share);

    Share shareOf(const kernel::Thread& thread, Nanos time, TimeRange piece) const;
    Share shareOf(const kernel::Activity& activity, Nanos time, TimeRange piece) const;

    /// Largest first.
    std::vector<Share> sorted() const;

private:
    const Trace& m_trace;
    const kernel::Records& m_records;
    std::map<std::tuple<std::string_view, std::string_view, kernel::Pid>, Share> m_shares;
};

} // namespace tickscope
