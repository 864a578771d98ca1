#pragma once

#include "model/tracebuilder.h"

#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

namespace tickscope {

struct Slice {
    Nanos start = 0;
    /// `unclosed` for one that has no end.
    Nanos end = 0;
    NameId name = emptyName;
    /// Whether it lasts only until `end` because a slice around it ends there. It is then incomplete.
    bool isCutOff = false;

    static constexpr Nanos unclosed = Call::openEnd;
};

/// A begin or an end, or word that some were lost.
struct SliceEdge {
    /// A loss leaves the slices incomplete that its writer has open.
    enum class Step : std::uint8_t { Begin, End, Loss };

    Nanos time;
    NameId name;
    Step step;
    std::uint64_t line;
    /// What a begin's slice is called, if that is not the name by which its end finds it.
    NameId title = emptyName;
    /// Who logged it, where several can write to one track.
    std::uint32_t writer = 0;

    bool isBegin() const { return step == Step::Begin; }
};

/// One thread's slices, in any order.
class Slices {
public:
    void addWhole(const Slice& slice) { m_slices.append(slice); }
    void addEdge(const SliceEdge& edge) { m_edges.push_back(edge); }
    /// For edges whose order among those with one stamp can be trusted, however they are sorted.
    void sortEdgesStably();
    /// Whether the whole slices came as clang writes them, each as it ended.
    bool areInOrderOfEnding() const;

    /// The slices that nest, and then a track for each lane of those that overlap another without nesting.
    /// Of two with the same start and end, the earlier is the parent unless `laterIsParent`.
    std::vector<CallTrack> nest(TraceBuilder& trace, Nanos traceEnd, bool laterIsParent);

private:
    std::vector<CallTrack> nestByTime(Nanos traceEnd);

    Column<Slice> m_slices;
    std::vector<SliceEdge> m_edges;
};

} // namespace tickscope
