#include "model/spantrack.h"

#include "base/sorting.h"
#include "model/coveragegrid.h"

#include <limits>
#include <mutex>
#include <queue>

namespace tickscope {

namespace {

constexpr std::size_t spansPerSum = PackedColumn<Span>::itemsPerBlock;

} // namespace

struct SpanTrack::Summary {
    /// The summed duration up to the end of each block.
    Column<Nanos> sums;
    std::once_flag hasGrid;
    std::unique_ptr<const CoverageGrid> grid;
};

SpanTrack::SpanTrack() = default;
SpanTrack::SpanTrack(SpanTrack&&) noexcept = default;
SpanTrack& SpanTrack::operator=(SpanTrack&&) noexcept = default;
SpanTrack::~SpanTrack() = default;

void SpanTrack::appendMerging(const Span& span)
{
    const bool meetsLast = !empty() && m_spans.back().range().contains(span.start);
    if (meetsLast)
        m_spans.change(size() - 1, [&](Span& last) { last.end = std::max(last.end, span.end); });
    else
        append(span);
}

void SpanTrack::replace(SpanCursor<> at, const Span& span)
{
    m_spans.change(at.index(), [&](Span& old) { old = span; });
}

bool SpanTrack::repairOrder()
{
    bool hasOverlap = false;
    Nanos previousEnd = std::numeric_limits<Nanos>::min();
    all().forEach([&](const Span& span) { hasOverlap |= std::exchange(previousEnd, span.end) > span.start; });
    if (!hasOverlap)
        return false;

    Column<Span> spans;
    spans.reserve(size());
    all().forEach([&](const Span& span) { spans.append(span); });
    m_spans = {};
    sortStably(spans, &Span::start);
    for (std::size_t i = 1; i < spans.size(); ++i)
        spans[i - 1].end = std::min(spans[i - 1].end, spans[i].start);
    for (const Span& span : spans)
        append(span);
    return true;
}

bool SpanTrack::sumUp()
{
    if (size() >= spansPerSum) {
        m_summary = std::make_unique<Summary>();
        m_summary->sums.reserve(size() / spansPerSum);
    }

    // Spans that overlap can sum up to more than there is time, so this may wrap.
    std::uint64_t total = 0;
    bool hasOverlap = false;
    Nanos previousEnd = std::numeric_limits<Nanos>::min();
    for (std::size_t first = 0; first < size() && !hasOverlap; first += spansPerSum) {
        m_spans.forEach(first, std::min(size(), first + spansPerSum), [&](const Span& span) {
            hasOverlap |= std::exchange(previousEnd, span.end) > span.start;
            total += std::uint64_t(span.duration());
        });
        if (first + spansPerSum <= size())
            m_summary->sums.append(Nanos(total));
    }
    m_total = Nanos(total);
    return !hasOverlap;
}

void SpanTrack::finish()
{
    finishWithoutGrid();
    grid();
}

void SpanTrack::finishWithoutGrid()
{
    if (!sumUp()) {
        repairOrder();
        sumUp();
    }
}

const CoverageGrid* SpanTrack::grid() const
{
    if (size() < CoverageGrid::worthwhileFrom || !m_summary)
        return nullptr;
    std::call_once(m_summary->hasGrid, [this] { m_summary->grid = std::make_unique<CoverageGrid>(all()); });
    return m_summary->grid.get();
}

SpanCursor<> SpanTrack::seek(Nanos time) const
{
    return cursorAt(m_spans.seek(time));
}

SpanRange<> SpanTrack::until(SpanCursor<> first, Nanos time) const
{
    const bool takesRest = first.atEnd() || m_spans.back().start <= time;
    return {first, cursorAt(takesRest ? size() : m_spans.seekPast(time, first.index()))};
}

SpanRange<> SpanTrack::touching(TimeRange range) const
{
    // Spans do not overlap, so only one of those that begin earlier can reach into the range.
    SpanCursor<> first = seek(range.begin);
    if (!first.atStart() && (*first.previous()).end >= range.begin)
        --first;
    return until(first, range.end);
}

SpanRange<> SpanTrack::beginningIn(TimeRange range) const
{
    return until(seek(range.begin), range.end);
}

bool SpanTrack::cutsInto(TimeRange range) const
{
    return std::ranges::any_of(touching(range),
                               [&](const Span& span) { return span.start < range.end && range.begin < span.end; });
}

std::optional<Span> SpanTrack::at(Nanos time) const
{
    const auto found = touching({time, time});
    return found.empty() ? std::nullopt : std::optional(found.back());
}

Nanos SpanTrack::timeBefore(std::size_t index) const
{
    if (index == size())
        return m_total;
    const std::size_t block = index / spansPerSum;
    Nanos sum = block == 0 ? 0 : m_summary->sums[block - 1];
    m_spans.forEach(block * spansPerSum, index, [&](const Span& span) { sum += span.duration(); });
    return sum;
}

Nanos SpanTrack::timeIn(TimeRange range) const
{
    const auto found = touching(range);
    if (found.empty())
        return 0;

    const Nanos beforeRange = std::max<Nanos>(0, range.begin - found.front().start);
    const Nanos afterRange = std::max<Nanos>(0, found.back().end - range.end);
    return timeOf(found) - beforeRange - afterRange;
}

Nanos SpanTrack::timeOf(const SpanRange<>& spans) const
{
    if (spans.size() >= spansPerSum)
        return timeBefore(spans.end().index()) - timeBefore(spans.begin().index());

    Nanos sum = 0;
    spans.forEach([&](const Span& span) { sum += span.duration(); });
    return sum;
}

Nanos timeInBoth(const SpanTrack& first, const SpanTrack& second, TimeRange range)
{
    const SpanRange<> firsts = first.touching(range);
    const SpanRange<> seconds = second.touching(range);
    if (firsts.empty() || seconds.empty())
        return 0;

    Nanos time = 0;
    SpanCursor<> next = seconds.begin();
    Span other = *next;
    firsts.forEach([&](const Span& one) {
        while (next != seconds.end()) {
            time += range.overlap({std::max(one.start, other.start), std::min(one.end, other.end)});
            if (one.end < other.end)
                break;
            if (++next != seconds.end())
                other = *next;
        }
    });
    return time;
}

std::vector<SpanTrack> packIntoLanes(Column<Span> spans)
{
    sortStably(spans, &Span::start);
    std::vector<SpanTrack> lanes;
    using FreeFrom = std::pair<Nanos, std::size_t>;
    std::priority_queue<FreeFrom, std::vector<FreeFrom>, std::greater<>> busy;
    std::priority_queue<std::size_t, std::vector<std::size_t>, std::greater<>> free;
    for (const Span& span : spans) {
        for (; !busy.empty() && busy.top().first <= span.start; busy.pop())
            free.push(busy.top().second);
        if (free.empty()) {
            free.push(lanes.size());
            lanes.emplace_back();
        }
        lanes[free.top()].append(span);
        busy.emplace(span.end, free.top());
        free.pop();
    }
    return lanes;
}

SpanTrack unite(Column<Span> spans)
{
    sortStably(spans, &Span::start);
    SpanTrack track;
    for (const Span& span : spans)
        track.appendMerging(span);
    track.finish();
    return track;
}

SpanTrack uniteTracks(const std::vector<const SpanTrack*>& tracks)
{
    // The start of each track's next span, and the track's place in the list.
    using Next = std::pair<Nanos, std::size_t>;
    std::priority_queue<Next, std::vector<Next>, std::greater<>> earliest;
    std::vector<SpanRange<>> rests;
    for (const SpanTrack* track : tracks) {
        if (!track->empty())
            earliest.emplace(track->all().front().start, rests.size());
        rests.push_back(track->all());
    }

    SpanTrack united;
    while (!earliest.empty()) {
        const std::size_t place = earliest.top().second;
        earliest.pop();
        SpanRange<>& rest = rests[place];
        united.appendMerging(rest.front());
        rest = rest.after(1);
        if (!rest.empty())
            earliest.emplace(rest.front().start, place);
    }
    united.finishWithoutGrid();
    return united;
}

} // namespace tickscope
