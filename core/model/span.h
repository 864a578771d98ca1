#pragma once

#include "base/time.h"

#include <cstdint>

namespace tickscope {

/// What every typed span begins with. A tick is a span of no length.
struct Interval {
    Nanos start = 0;
    Nanos end = 0;

    Nanos duration() const { return end - start; }
    TimeRange range() const { return {start, end}; }
    bool operator==(const Interval&) const = default;
};

/// A span as a track keeps it and the timeline draws it. Each kind of track has a type of its own, such as
/// kernel::Run, whose from() and toSpan() are all the code that knows what the two numbers mean.
struct Span {
    Nanos start = 0;
    Nanos end = 0;

    /// Spans with the same value have the same colour.
    std::uint32_t value = 0;
    std::uint32_t detail = 0;

    Nanos duration() const { return end - start; }
    TimeRange range() const { return {start, end}; }

    static Span from(const Span& span) { return span; }
    Span toSpan() const { return *this; }
};

/// A span on a row of the kind rowkind::async or rowkind::frame.
struct AsyncSpan : Interval {
    std::uint32_t name = 0;
    bool isMatched = false;

    static AsyncSpan from(const Span& span) { return {{span.start, span.end}, span.value, span.detail != 0}; }
    Span toSpan() const { return {start, end, name, isMatched ? 1U : 0U}; }
};

} // namespace tickscope
