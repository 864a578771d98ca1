#include "table/losses.h"

#include "base/limits.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <variant>
#include <vector>

namespace tickscope {

namespace {

constexpr TimeRange always{-limits::nanos, limits::nanos};

/// The time in which a loss's events are missing, on the shared axis. The range leaves out its ends.
struct Gap {
    TimeRange range;
    const Loss* loss;
    const PlacedTrace* placed;
};

/// A damaged line has no time of its own, so it is placed between the events above and below it in the file.
class DamagedLines {
public:
    explicit DamagedLines(const Trace& trace)
    {
        for (const Loss& loss : trace.problems.losses()) {
            if (const auto* line = std::get_if<Loss::AtLine>(&loss.extent))
                m_places.push_back(line->place);
        }
        if (m_places.empty())
            return;

        std::ranges::sort(m_places);
        findTimesOfSections(trace);
        fillEmptySections();
        m_eventsTornAtStart = std::ranges::count_if(trace.problems.losses(),
                                                    [this](const Loss& loss) { return isEventTornAtStart(loss); });
    }

    /// Unset for a line that stands for no event within the trace's time.
    std::optional<TimeRange> rangeAround(const Loss::AtLine& line) const
    {
        const std::size_t sectionAbove = sectionAt(line.place);
        const auto above = m_lastTimes[sectionAbove];
        const auto below = m_firstTimes[sectionAbove + 1];
        if (above && below)
            return TimeRange{std::min(*above, *below), std::max(*above, *below)};

        // A capture that joins a running log begins with one torn line.
        const bool isLoneTornStart = !above && m_eventsTornAtStart == 1;
        if (line.mayBeTitle || isLoneTornStart)
            return std::nullopt;
        return TimeRange{above.value_or(always.begin), below.value_or(always.end)};
    }

private:
    /// The damaged lines divide the file into sections. Each line counts as the end of the section above it.
    std::size_t sectionAt(Place place) const
    {
        return std::size_t(std::ranges::lower_bound(m_places, place) - m_places.begin());
    }

    void findTimesOfSections(const Trace& trace)
    {
        m_firstTimes.resize(m_places.size() + 1);
        m_lastTimes.resize(m_places.size() + 1);
        trace.events.forEach(0, trace.events.size(), [this](const EventIndex::Entry& event) {
            const std::size_t section = sectionAt(event.place);
            if (!m_firstTimes[section])
                m_firstTimes[section] = event.time;
            m_lastTimes[section] = event.time;
        });
    }

    /// A section with no events takes the last time above it and the first time below it.
    void fillEmptySections()
    {
        for (std::size_t section = 1; section < m_lastTimes.size(); ++section) {
            if (!m_lastTimes[section])
                m_lastTimes[section] = m_lastTimes[section - 1];
        }
        for (std::size_t section = m_firstTimes.size() - 1; section > 0; --section) {
            if (!m_firstTimes[section - 1])
                m_firstTimes[section - 1] = m_firstTimes[section];
        }
    }

    /// Whether the loss is a damaged line that was surely an event, and that has no whole event above it.
    bool isEventTornAtStart(const Loss& loss) const
    {
        const auto* line = std::get_if<Loss::AtLine>(&loss.extent);
        if (!line || line->mayBeTitle)
            return false;
        return !m_lastTimes[sectionAt(line->place)];
    }

    std::vector<Place> m_places;
    std::ptrdiff_t m_eventsTornAtStart = 0;

    /// The times of each section's first and last event.
    std::vector<std::optional<Nanos>> m_firstTimes;
    std::vector<std::optional<Nanos>> m_lastTimes;
};

/// The last event may be the one that was cut, so the trace is whole only up to the one before.
Nanos lastWholeTime(const Trace& trace)
{
    const std::size_t count = trace.events.size();
    return count >= 2 ? trace.events[count - 2].time : always.begin;
}

std::optional<TimeRange> extentInTime(const Loss& loss, const Trace& trace, const DamagedLines& damagedLines)
{
    if (const auto* line = std::get_if<Loss::AtLine>(&loss.extent))
        return damagedLines.rangeAround(*line);
    if (const auto* range = std::get_if<TimeRange>(&loss.extent))
        return *range;
    if (std::holds_alternative<Loss::AfterLastEvent>(loss.extent))
        return TimeRange{lastWholeTime(trace), always.end};
    return always;
}

/// The time that a loss puts in doubt, on the trace's own clock. It is unset for a loss that does no harm.
std::optional<TimeRange> rangeOf(const Loss& loss, const Trace& trace, const DamagedLines& damagedLines)
{
    std::optional<TimeRange> range = extentInTime(loss, trace, damagedLines);
    if (!range)
        return std::nullopt;
    if (!trace.hasStamps)
        return always;

    // A loss at one moment, or just outside the trace, must still cut into a range that reaches that far.
    if (range->length() <= 0)
        range = Loss::moment(range->begin);
    const Nanos begin = std::min(range->begin, trace.range.end - 1);
    const Nanos end = std::max(range->end, trace.range.begin + 1);
    return TimeRange{begin, end};
}

/// Returns the gaps that cut into the checked range, in order of their starts. If `what` is unset, all losses count.
std::vector<Gap> findGaps(std::span<const PlacedTrace> traces, TimeRange checked, std::optional<Loss::Of> what)
{
    std::vector<Gap> gaps;
    for (const PlacedTrace& placed : traces) {
        const DamagedLines damagedLines(*placed.trace);
        for (const Loss& loss : placed.trace->problems.losses()) {
            if (what && loss.what != Loss::Of::Anything && loss.what != what)
                continue;
            const auto own = rangeOf(loss, *placed.trace, damagedLines);
            if (!own)
                continue;

            const TimeRange range = own->shifted(placed.offset);
            if (range.begin < checked.end && checked.begin < range.end)
                gaps.push_back({range, &loss, &placed});
        }
    }

    std::ranges::stable_sort(gaps, {}, [](const Gap& gap) { return gap.range.begin; });
    return gaps;
}

std::optional<TimeRange> longestWholePart(const std::vector<Gap>& gaps, TimeRange checked)
{
    TimeRange longest;
    const auto consider = [&](TimeRange part) {
        if (part.length() > longest.length())
            longest = part;
    };

    Nanos wholeFrom = checked.begin;
    for (const Gap& gap : gaps) {
        consider({wholeFrom, std::max(wholeFrom, gap.range.begin)});
        wholeFrom = std::clamp(gap.range.end, wholeFrom, checked.end);
    }
    consider({wholeFrom, checked.end});

    if (longest.length() == 0)
        return std::nullopt;
    return longest;
}

/// Says when the gap is, with a space in front. It is empty for a gap that covers the whole trace.
std::string describeTime(const Gap& gap)
{
    const TimeRange trace = gap.placed->range();
    const TimeUnit unit = gap.placed->trace->unit;
    const bool isFromStart = gap.range.begin < trace.begin;
    const bool isToEnd = gap.range.end > trace.end;

    if (isFromStart && isToEnd)
        return "";
    if (isFromStart)
        return " before " + formatTime(gap.range.end, unit);
    if (isToEnd)
        return " after " + formatTime(gap.range.begin, unit);
    return fmt::format(" from {} to {}", formatTime(gap.range.begin, unit), formatTime(gap.range.end, unit));
}

/// Finds the problem that tells the user about the loss. It is null if there is none.
const Problem* findCause(const Loss& loss, const ProblemLog& problems)
{
    // In a binary file, damage leaves the same gap as events that the kernel lost.
    for (const ProblemKind kind : {loss.kind, problem::damagedFile, problem::unknownRecord}) {
        if (const Problem* cause = problems.find(kind))
            return cause;
    }
    return nullptr;
}

std::string describeCause(const Loss& loss, const ProblemLog& problems)
{
    const Problem* cause = findCause(loss, problems);
    if (!cause)
        return std::string(loss.kind.name());
    // A problem keeps only the message of its first occurrence, which would mislead about any other.
    const bool isOneOfSeveral = std::ranges::count(problems.losses(), loss.kind, &Loss::kind) > 1;
    if (loss.line == 0 && isOneOfSeveral)
        return std::string(cause->kind.name());
    if (loss.line == 0)
        return fmt::format("{}: {}", cause->kind.name(), cause->message);
    if (loss.line != cause->firstLine)
        return fmt::format("{} at line {}", cause->kind.name(), loss.line);
    return fmt::format("{} at line {}: {}", cause->kind.name(), loss.line, cause->message);
}

std::string describeGap(const Gap& gap)
{
    const std::string cause = describeCause(*gap.loss, gap.placed->trace->problems);
    return fmt::format("{} lacks events{} ({})", gap.placed->name(), describeTime(gap), cause);
}

std::string_view describeWhat(Loss::Of what)
{
    switch (what) {
    case Loss::Of::Waits:
        return "Waits are missing";
    case Loss::Of::Interrupts:
        return "An interrupt lacks its exit";
    case Loss::Of::Calls:
        return "A call is incomplete";
    default:
        return "Events are missing";
    }
}

/// For a gap that has only that moment within the trace. Any length that it has lies beyond one of the trace's ends.
std::string describeMoment(const Gap& gap, Nanos moment)
{
    const TimeRange trace = gap.placed->range();
    if (gap.range.begin < Loss::moment(trace.begin).begin)
        return " before the trace begins";
    if (gap.range.end > Loss::moment(trace.end).end)
        return " after the trace ends";
    return " at " + formatTime(moment, gap.placed->trace->unit);
}

/// `gaps` are all of one kind.
LossSummary summarise(const std::vector<Gap>& gaps)
{
    const TimeRange whole = gaps.front().placed->range();
    const Gap& longest = *std::ranges::max_element(gaps, {}, [&](const Gap& gap) { return whole.overlap(gap.range); });
    const Loss& loss = *longest.loss;
    LossSummary summary{.kind = loss.kind, .isOfAnything = loss.what == Loss::Of::Anything};

    std::string when = describeTime(longest);
    if (!when.empty()) {
        const TimeRange inTrace{std::max(whole.begin, longest.range.begin), std::min(whole.end, longest.range.end)};
        summary.longest = inTrace.shifted(-longest.placed->offset);
    }

    // A moment's gap reaches a nanosecond to either side of it, which is no length to report.
    if (summary.longest && summary.longest->length() <= Loss::moment(0).length()) {
        const Nanos moment = std::clamp(longest.range.begin + 1, whole.begin, whole.end);
        summary.longest = TimeRange{moment, moment}.shifted(-longest.placed->offset);
        when = describeMoment(longest, moment);
    }
    if (summary.longest && gaps.size() > 1)
        when += ", and elsewhere";

    const std::string cause = describeCause(loss, longest.placed->trace->problems);
    summary.sentence = fmt::format("{}{} ({}).", describeWhat(loss.what), when, cause);
    return summary;
}

} // namespace

std::optional<Doubt> findDoubt(std::span<const PlacedTrace> traces, std::optional<TimeRange> range, Loss::Of what)
{
    const TimeRange all = wholeRange(traces);
    const TimeRange asked = range.value_or(all);
    const TimeRange checked{std::max(all.begin, asked.begin), std::min(all.end, asked.end)};
    if (checked.length() < 0)
        return std::nullopt;

    const std::vector<Gap> gaps = findGaps(traces, checked, what);
    if (gaps.empty())
        return std::nullopt;
    return Doubt{describeGap(gaps.front()), longestWholePart(gaps, checked)};
}

std::vector<LossSummary> summariseLosses(const PlacedTrace& placed, TimeRange range)
{
    std::map<std::string_view, std::vector<Gap>> byKind;
    for (const Gap& gap : findGaps({&placed, 1}, range, std::nullopt))
        byKind[gap.loss->kind.name()].push_back(gap);

    std::vector<LossSummary> summaries;
    for (const auto& [kind, gaps] : byKind)
        summaries.push_back(summarise(gaps));
    return summaries;
}

} // namespace tickscope
