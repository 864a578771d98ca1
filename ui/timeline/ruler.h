#pragma once

#include "base/time.h"

#include <optional>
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

} // namespace tickscope
