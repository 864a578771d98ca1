#include "table/budget/losses.h"

#include "base/limits.h"

#include <fmt/format.h>

#include <algorithm>
#include <variant>
#include <vector>

namespace tickscope {

namespace {

constexpr TimeRange always{-limits::nanos, limits::nanos};

/// A loss, placed in time. Its range leaves out its ends.
struct Hole {
    TimeRange range;
    const Loss* loss;
    const PlacedTrace* placed;
};

/// The times of the events above and below each damaged line.
class Neighbours {
public:
    explicit Neighbours(const Trace& trace)
    {
        for (const Loss& loss : trace.problems.losses()) {
            if (const auto* line = std::get_if<Loss::AtLine>(&loss.extent))
                m_places.push_back(line->place);
        }
        if (m_places.empty())
            return;
        std::ranges::sort(m_places);

        // The lines part the file into stretches. Each gets its events' range, and an empty one that of its neighbour.
        m_above.resize(m_places.size() + 1);
        m_below.resize(m_places.size() + 1);
        trace.events.forEach(0, trace.events.size(), [this](const EventIndex::Entry& event) {
            const std::size_t stretch = stretchAt(event.place);
            m_above[stretch] = event.time;
            m_below[stretch] = m_below[stretch].value_or(event.time);
        });
        for (std::size_t stretch = 1; stretch < m_above.size(); ++stretch)
            m_above[stretch] = m_above[stretch] ? m_above[stretch] : m_above[stretch - 1];
        for (std::size_t stretch = m_below.size() - 1; stretch-- > 0;)
            m_below[stretch] = m_below[stretch] ? m_below[stretch] : m_below[stretch + 1];

        m_eventsTornAtStart = std::ranges::count_if(trace.problems.losses(), [this](const Loss& loss) {
            const auto* line = std::get_if<Loss::AtLine>(&loss.extent);
            return line && !line->mayBeTitle && !m_above[stretchAt(line->place)];
        });
    }

    /// Unset for a line that stands for no event of the trace's time.
    std::optional<TimeRange> around(const Loss::AtLine& line) const
    {
        const auto above = m_above[stretchAt(line.place)];
        const auto below = m_below[stretchAt(line.place) + 1];
        if (above && below)
            return TimeRange{std::min(*above, *below), std::max(*above, *below)};
        // A capture that joins a running log begins with one torn line.
        const bool isLoneTornStart = !above && m_eventsTornAtStart == 1;
        if (line.mayBeTitle || isLoneTornStart)
            return std::nullopt;
        return TimeRange{above.value_or(always.begin), below.value_or(always.end)};
    }

private:
    std::size_t stretchAt(Place place) const
    {
        return std::size_t(std::ranges::lower_bound(m_places, place) - m_places.begin());
    }

    std::vector<Place> m_places;
    std::ptrdiff_t m_eventsTornAtStart = 0;
    std::vector<std::optional<Nanos>> m_above;
    std::vector<std::optional<Nanos>> m_below;
};

/// The last event may be the one that was cut, so the trace is whole only up to the one before.
Nanos lastWholeTime(const Trace& trace)
{
    const std::size_t count = trace.events.size();
    return count >= 2 ? trace.events[count - 2].time : always.begin;
}

std::optional<TimeRange> rangeOf(const Loss& loss, const Trace& trace, const Neighbours& neighbours)
{
    std::optional<TimeRange> range = always;
    if (const auto* line = std::get_if<Loss::AtLine>(&loss.extent))
        range = neighbours.around(*line);
    else if (const auto* own = std::get_if<TimeRange>(&loss.extent))
        range = *own;
    else if (std::holds_alternative<Loss::AfterLastEvent>(loss.extent))
        range = {lastWholeTime(trace), always.end};
    if (!range)
        return std::nullopt;
    if (!trace.hasStamps)
        return always;

    // A loss at one moment, or just outside the trace, must still cut into a range that reaches that far.
    if (range->length() <= 0)
        range = Loss::moment(range->begin);
    return TimeRange{std::min(range->begin, trace.range.end - 1), std::max(range->end, trace.range.begin + 1)};
}

std::vector<Hole> findHoles(std::span<const PlacedTrace> traces, TimeRange checked, Loss::Of what)
{
    std::vector<Hole> holes;
    for (const PlacedTrace& placed : traces) {
        const Neighbours neighbours(*placed.trace);
        for (const Loss& loss : placed.trace->problems.losses()) {
            if (loss.what != Loss::Of::Anything && loss.what != what)
                continue;
            const auto own = rangeOf(loss, *placed.trace, neighbours);
            const TimeRange range = own.value_or(TimeRange{}).shifted(placed.offset);
            if (own && range.begin < checked.end && checked.begin < range.end)
                holes.push_back({range, &loss, &placed});
        }
    }
    std::ranges::stable_sort(holes, {}, [](const Hole& hole) { return hole.range.begin; });
    return holes;
}

std::optional<TimeRange> longestWholePart(const std::vector<Hole>& holes, TimeRange checked)
{
    TimeRange longest;
    const auto consider = [&](TimeRange part) { longest = part.length() > longest.length() ? part : longest; };
    Nanos wholeFrom = checked.begin;
    for (const Hole& hole : holes) {
        consider({wholeFrom, std::max(wholeFrom, hole.range.begin)});
        wholeFrom = std::clamp(hole.range.end, wholeFrom, checked.end);
    }
    consider({wholeFrom, checked.end});
    return longest.length() > 0 ? std::optional(longest) : std::nullopt;
}

std::string describePlace(const Hole& hole)
{
    const TimeRange trace = hole.placed->range();
    const TimeUnit unit = hole.placed->trace->unit;
    const bool isFromStart = hole.range.begin < trace.begin;
    const bool isToEnd = hole.range.end > trace.end;
    if (isFromStart && isToEnd)
        return "";
    if (isFromStart)
        return " before " + formatTime(hole.range.end, unit);
    if (isToEnd)
        return " after " + formatTime(hole.range.begin, unit);
    return fmt::format(" from {} to {}", formatTime(hole.range.begin, unit), formatTime(hole.range.end, unit));
}

std::string describeCause(const Hole& hole)
{
    const Loss& loss = *hole.loss;
    const ProblemLog& problems = hole.placed->trace->problems;
    // In a binary file, damage leaves the same gap as events that the kernel lost.
    const Problem* cause = nullptr;
    for (const std::string_view kind : {loss.kind, problem::damagedFile, problem::unknownRecord})
        cause = cause ? cause : problems.find(kind);

    std::string why(loss.kind);
    if (cause && loss.line != 0 && loss.line != cause->firstLine)
        why = fmt::format("{} at line {}", cause->kind, loss.line);
    else if (cause && loss.line != 0)
        why = fmt::format("{} at line {}: {}", cause->kind, loss.line, cause->message);
    else if (cause)
        why = fmt::format("{}: {}", cause->kind, cause->message);
    return fmt::format("{} lacks events{} ({})", hole.placed->name(), describePlace(hole), why);
}

} // namespace

std::optional<Doubt> findDoubt(std::span<const PlacedTrace> traces, std::optional<TimeRange> range, Loss::Of what)
{
    const TimeRange all = wholeRange(traces);
    const TimeRange checked{std::max(all.begin, range.value_or(all).begin), std::min(all.end, range.value_or(all).end)};
    if (checked.length() < 0)
        return std::nullopt;
    const std::vector<Hole> holes = findHoles(traces, checked, what);
    if (holes.empty())
        return std::nullopt;
    return Doubt{describeCause(holes.front()), longestWholePart(holes, checked)};
}

} // namespace tickscope
