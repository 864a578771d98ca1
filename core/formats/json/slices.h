#pragma once

#include "model/trace.h"

#include <cstdint>
#include <limits>
#include <vector>

namespace tickscope::json {

struct Slice {
    Nanos start = 0;
    /// `unclosed` for one that has no end.
    Nanos end = 0;
    NameId name = emptyName;
    /// Only of one made from a begin and an end.
    std::uint32_t depth = 0;

    static constexpr Nanos unclosed = std::numeric_limits<Nanos>::max();
};

/// One thread's slices, in any order.
class Slices {
public:
    void addWhole(const Slice& slice) { m_slices.append(slice); }
    void addEdge(Nanos time, NameId name, bool isBegin, std::uint64_t line)
    {
        m_edges.push_back({time, name, isBegin, line});
    }

    /// The slices that nest, and then a track for each lane of those that overlap another without nesting.
    std::vector<CallTrack*> nest(Trace& trace, Nanos traceEnd);

private:
    struct Edge {
        Nanos time;
        NameId name;
        bool isBegin;
        std::uint64_t line;
    };

    struct Open {
        std::size_t slice;
        std::uint64_t line;
    };

    std::size_t endedBy(const Edge& edge, const std::vector<Open>& open) const;
    /// Returns whether each end closed the innermost slice.
    bool pairEdges(Trace& trace);
    CallTrack* nestByDepth(Trace& trace, Nanos traceEnd);
    std::vector<CallTrack*> nestByTime(Trace& trace, Nanos traceEnd);

    Column<Slice> m_slices;
    std::vector<Edge> m_edges;
};

} // namespace tickscope::json
