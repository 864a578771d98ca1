#include "model/spantrack.h"

#include "model/coveragegrid.h"

#include <limits>
#include <queue>
#include <utility>

namespace tickscope {

namespace {

constexpr std::size_t spansPerSum = 16;

void sortByStart(Column<Span>& spans)
{
    const auto isEarlier = [](const Span& a, const Span& b) { return a.start < b.start; };
    if (!std::is_sorted(spans.begin(), spans.end(), isEarlier))
        std::stable_sort(spans.begin(), spans.end(), isEarlier);
}

} // namespace

SpanTrack::SpanTrack() = default;
SpanTrack::SpanTrack(SpanTrack&&) noexcept = default;
SpanTrack& SpanTrack::operator=(SpanTrack&&) noexcept = default;
SpanTrack::~SpanTrack() = default;

void SpanTrack::appendMerging(const Span& span)
{
    if (!empty() && span.start >= m_spans.back().start && span.start <= m_spans.back().end)
        m_spans.back().end = std::max(m_spans.back().end, span.end);
    else
        append(span);
}

bool SpanTrack::repairOrder()
{
    const auto overlaps = [](const Span& a, const Span& b) { return a.end > b.start; };
    if (std::adjacent_find(m_spans.begin(), m_spans.end(), overlaps) == m_spans.end())
        return false;
    sortByStart(m_spans);
    for (std::size_t i = 1; i < size(); ++i)
        m_spans[i - 1].end = std::min(m_spans[i - 1].end, m_spans[i].start);
    return true;
}

bool SpanTrack::sumUp()
{
    m_sampledSums.truncate(0);
    m_sampledSums.reserve(size() / spansPerSum);
    Nanos total = 0;
    Nanos previousEnd = std::numeric_limits<Nanos>::min();
    for (std::size_t i = 0; i < size(); ++i) {
        if (previousEnd > m_spans[i].start)
            return false;
        previousEnd = m_spans[i].end;
        total += m_spans[i].duration();
        if ((i + 1) % spansPerSum == 0)
            m_sampledSums.append(total);
    }
    m_total = total;
    return true;
}

void SpanTrack::finish()
{
    if (!sumUp()) {
        repairOrder();
        sumUp();
    }
    if (size() >= CoverageGrid::worthwhileFrom)
        m_grid = std::make_unique<CoverageGrid>(all());
}

SpanCursor<> SpanTrack::seek(Nanos time) const
{
    return cursorAt(m_spans.partitionPoint([time](const Span& span) { return span.start < time; }));
}

SpanRange<> SpanTrack::until(SpanCursor<> first, Nanos time) const
{
    const std::size_t end = m_spans.gallop(first.index(), [time](const Span& span) { return span.start <= time; });
    return {first, cursorAt(end)};
}

SpanRange<> SpanTrack::touching(TimeRange range) const
{
    const std::size_t first = m_spans.partitionPoint([&](const Span& span) { return span.end < range.begin; });
    return until(cursorAt(first), range.end);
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
    const std::size_t block = index / spansPerSum;
    Nanos sum = block == 0 ? 0 : m_sampledSums[block - 1];
    for (std::size_t i = block * spansPerSum; i < index; ++i)
        sum += m_spans[i].duration();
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
    return timeBefore(spans.end().index()) - timeBefore(spans.begin().index());
}

Nanos timeInBoth(const SpanTrack& first, const SpanTrack& second, TimeRange range)
{
    const SpanRange<> firsts = first.touching(range);
    const SpanRange<> seconds = second.touching(range);
    Nanos time = 0;
    for (auto a = firsts.begin(), b = seconds.begin(); a != firsts.end() && b != seconds.end();) {
        const Span one = *a;
        const Span other = *b;
        time += range.overlap({std::max(one.start, other.start), std::min(one.end, other.end)});
        if (one.end < other.end)
            ++a;
        else
            ++b;
    }
    return time;
}

std::vector<SpanTrack> packIntoLanes(Column<Span> spans)
{
    sortByStart(spans);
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
    sortByStart(spans);
    SpanTrack track;
    for (const Span& span : spans)
        track.appendMerging(span);
    track.finish();
    return track;
}

} // namespace tickscope
