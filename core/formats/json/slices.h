#pragma once

#include "model/tracebuilder.h"

#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

namespace tickscope::json {

struct Slice {
    Nanos start = 0;
    /// `unclosed` for one that has no end.
    Nanos end = 0;
    NameId name = emptyName;
    /// Whether it lasts only until `end` because a slice around it ends there. It is then incomplete.
    bool isCutOff = false;

    static constexpr Nanos unclosed = Call::openEnd;
};

/// A begin or an end.
struct SliceEdge {
    Nanos time;
    NameId name;
    bool isBegin;
    std::uint64_t line;
    /// What a begin's slice is called, if that is not the name by which its end finds it.
    NameId title = emptyName;
};

/// One thread's slices, in any order.
class Slices {
public:
    void addWhole(const Slice& slice) { m_slices.append(slice); }
    void addEdge(const SliceEdge& edge) { m_edges.push_back(edge); }
    /// Whether the whole slices came as clang writes them, each as it ended.
    bool areInOrderOfEnding() const;

    /// The slices that nest, and then a track for each lane of those that overlap another without nesting.
    /// Of two with the same start and end, the earlier is the parent unless `laterIsParent`.
    std::vector<CallTrack*> nest(TraceBuilder& trace, Nanos traceEnd, bool laterIsParent);

private:
    std::vector<CallTrack*> nestByTime(TraceBuilder& trace, Nanos traceEnd);

    Column<Slice> m_slices;
    std::vector<SliceEdge> m_edges;
};

} // namespace tickscope::json
