#pragma once

#include "trackers/slices/slices.h"

#include <vector>

namespace tickscope {

/// One thread's begins and ends, paired.
struct PairedEdges {
    /// The slices, in the order of their begins. One that has no end has Call::openEnd.
    CallTrack calls;

    /// Whether their depths say how they nest: each end closed the innermost slice, or else all those within its own.
    bool areInOrder = true;
};

/// The edges are in the file's order.
PairedEdges pairEdges(std::vector<SliceEdge> edges, TraceBuilder& trace);

} // namespace tickscope
