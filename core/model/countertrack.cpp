#include "model/countertrack.h"

#include "base/sorting.h"

namespace tickscope {

namespace {

constexpr std::size_t fanOut = 8;

} // namespace

void CounterTrack::putInOrder()
{
    PackedColumn<Point> sorted;
    for (const std::size_t number : stableOrderOf(m_points, &Point::time))
        sorted.append(m_points[number]);
    m_points = std::move(sorted);
}

void CounterTrack::finish()
{
    if (!std::ranges::is_sorted(m_points, {}, &Point::time))
        putInOrder();

    for (std::size_t count = size() / fanOut; count > 0; count /= fanOut) {
        const std::size_t levelBelow = m_levels.size();
        std::vector<ValueRange> level(count);
        for (std::size_t index = 0; index < count * fanOut; ++index)
            level[index / fanOut].include(extremesAt(levelBelow, index));
        m_levels.push_back(std::move(level));
    }
}

std::size_t CounterTrack::seek(Nanos time, std::size_t from) const
{
    return m_points.seek(time, from);
}

std::optional<CounterTrack::Step> CounterTrack::at(Nanos time) const
{
    const std::size_t next = m_points.seekPast(time);
    if (next == 0 || !m_points[next - 1].hasValue())
        return std::nullopt;

    Step step{m_points[next - 1].value, m_points[next - 1].time};
    if (next < size())
        step.end = m_points[next].time;
    return step;
}

ValueRange CounterTrack::extremes(std::size_t first, std::size_t last) const
{
    // Each level gives the ragged ends, and leaves the whole groups between them to the next.
    ValueRange range;
    for (std::size_t level = 0; first < last; ++level, first /= fanOut, last /= fanOut) {
        while (first < last && first % fanOut != 0)
            range.include(extremesAt(level, first++));
        while (first < last && last % fanOut != 0)
            range.include(extremesAt(level, --last));
    }
    return range;
}

ValueRange CounterTrack::extremesAt(std::size_t level, std::size_t index) const
{
    if (level > 0)
        return m_levels[level - 1][index];
    const double value = m_points[index].value;
    return {value, value};
}

} // namespace tickscope
