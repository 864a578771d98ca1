#pragma once

#include "table/analysis.h"

namespace tickscope {

/// The function in which one run of a call spent the most beyond what the call's other runs do.
struct SlowCallee {
    std::string_view function;
    /// Its own time within that run, and the mean of that within the others.
    Nanos time = 0;
    Nanos usualTime = 0;
    std::int64_t calls = 0;
    std::int64_t usualCalls = 0;
    /// Its longest call there.
    Location location;
};

/// `run` is a call or a dump. Unset if it has no callees, no other run, or no function that stands out.
std::optional<SlowCallee> findSlowCallee(const Trace& trace, const Location& run, const Progress& progress);
/// Follows the culprit's time: ", against a usual 20.10 µs".
std::string againstUsual(const SlowCallee& culprit, TimeUnit unit);

} // namespace tickscope
