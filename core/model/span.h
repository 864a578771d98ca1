#pragma once

#include "base/packedcolumn.h"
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

template <>
struct Packing<Span> {
    using Numbers = std::array<std::int64_t, 4>;

    static Numbers numbersOf(const Span& span)
    {
        // Taken as signed, the all-ones value that stands for no id lies next to the small ones.
        return {span.start, span.duration(), std::int32_t(span.value), std::int32_t(span.detail)};
    }

    static Span itemOf(const Numbers& numbers)
    {
        const auto [start, duration, value, detail] = numbers;
        return {start, start + duration, std::uint32_t(value), std::uint32_t(detail)};
    }
};

/// A span on a row of the kind rowkind::async or rowkind::frame.
struct AsyncSpan : Interval {
    std::uint32_t name = 0;
    bool isMatched = false;

    static AsyncSpan from(const Span& span) { return {{span.start, span.end}, span.value, span.detail != 0}; }
    Span toSpan() const { return {start, end, name, isMatched ? 1U : 0U}; }
};

} // namespace tickscope
