#include "model/countertrack.h"

namespace tickscope {

namespace {

constexpr std::size_t fanOut = 8;

} // namespace

void CounterTrack::finish()
{
    if (!std::ranges::is_sorted(m_points, {}, &Point::time))
        std::ranges::stable_sort(m_points, {}, &Point::time);
    for (std::size_t count = m_points.size() / fanOut; count > 0; count /= fanOut) {
        std::vector<ValueRange> level(count);
        for (std::size_t i = 0; i < count * fanOut; ++i)
            level[i / fanOut].include(m_levels.empty() ? ValueRange{m_points[i].value, m_points[i].value}
                                                       : m_levels.back()[i]);
        m_levels.push_back(std::move(level));
    }
}

const CounterTrack::Point* CounterTrack::at(Nanos time) const
{
    const std::size_t next = m_points.partitionPoint([&](const Point& point) { return point.time <= time; });
    return next == 0 || !m_points[next - 1].hasValue() ? nullptr : &m_points[next - 1];
}

ValueRange CounterTrack::extremes(std::size_t first, std::size_t last) const
{
    ValueRange range;
    for (std::size_t level = 0; first < last; ++level, first /= fanOut, last /= fanOut) {
        const auto take = [&](std::size_t i) {
            range.include(level == 0 ? ValueRange{m_points[i].value, m_points[i].value} : m_levels[level - 1][i]);
        };
        while (first < last && first % fanOut != 0)
            take(first++);
        while (first < last && last % fanOut != 0)
            take(--last);
    }
    return range;
}

} // namespace tickscope
