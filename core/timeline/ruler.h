#pragma once

#include "base/time.h"

#include <optional>
#include <span>
#include <string>
#include <vector>

namespace tickscope {

/// The marks of a time axis, at round times.
struct Ruler {
    struct Mark {
        Nanos time;
        std::string label;
    };

    std::vector<Mark> marks;
    /// Set where whole stamps would be too long to read: the labels then count from it.
    std::optional<Nanos> origin;
};

/// There are at most about `mostMarks`.
Ruler makeRuler(TimeRange view, TimeUnit unit, int mostMarks);

/// A label that belongs to a point of an axis, in pixels.
struct Callout {
    double point = 0;
    double width = 0;

    /// Where it is put.
    double left = 0;
};

/// Centres each label on its point, as far as that keeps them apart and between the edges. Points must be in order.
void spreadCallouts(std::span<Callout> callouts, double leftEdge, double rightEdge);

} // namespace tickscope
