#include "timeline/pixels.h"

#include "model/coveragegrid.h"

namespace tickscope {

namespace {

int columnOf(const PixelScale& scale, Nanos time)
{
    return int(std::clamp(scale.xOf(time), 0.0, double(scale.width())));
}

void addColumn(std::vector<PixelRun>& runs, int x, float coverage, std::uint32_t value)
{
    coverage = std::min(coverage, 1.0F);
    if (!runs.empty() && !runs.back().span && runs.back().right == x && runs.back().value == value
        && runs.back().coverage == coverage)
        ++runs.back().right;
    else
        runs.push_back({x, x + 1, coverage, value, nullptr});
}

void sampleGrid(const CoverageGrid& grid, const CoverageGrid::Level& level, const PixelScale& scale,
                std::vector<PixelRun>& runs)
{
    const double cellNanos = std::ldexp(1.0, level.shift);
    const double cellsPerPixel = scale.nanosPerPixel() / cellNanos;
    const double firstCell = double(saturatingSum(scale.range().begin, -grid.origin())) / cellNanos;
    const auto cellCount = double(level.cells.size());
    // A cell belongs to the column that holds its middle, but the view's edges keep whatever they touch.
    const auto cellAt = [&](int x) {
        const double rounding = x == 0 ? 0 : x == scale.width() ? 1 : 0.5;
        return std::size_t(std::clamp(firstCell + x * cellsPerPixel + rounding, 0.0, cellCount));
    };
    std::size_t first = cellAt(0);
    for (int x = 0; x < scale.width() && first < level.cells.size(); ++x) {
        const std::size_t last = cellAt(x + 1);
        CoverageGrid::Cell sum;
        for (std::size_t cell = first; cell < last; ++cell)
            sum.add(level.cells[cell]);
        if (sum.covered > 0)
            addColumn(runs, x,
                      sum.covered / float(std::max(double(last - first), std::floor(cellsPerPixel)) * cellNanos),
                      sum.value);
        first = last;
    }
}

/// Sums up the spans from `index` that begin in the column, and returns the first that the next column needs.
std::size_t sampleCrowdedColumn(const SpanTrack& track, std::size_t index, const PixelScale& scale, int x,
                                std::vector<PixelRun>& runs)
{
    constexpr std::size_t inspected = 16;
    const TimeRange column{scale.timeAt(x), scale.timeAt(x + 1)};
    const Column<Span>& spans = track.spans();
    const bool isLast = x + 1 == scale.width();
    const std::size_t last = spans.gallop(
        index + 1, [&](const Span& span) { return span.start < column.end || (isLast && span.start == column.end); });
    Nanos covered = 0;
    Nanos longest = -1;
    std::uint32_t value = 0;
    const auto inspect = [&](const Span& span) {
        const Nanos overlap = column.overlap(span.range());
        covered += overlap;
        if (overlap > longest) {
            longest = overlap;
            value = span.value;
        }
    };
    const std::size_t skippedFrom = std::min(last - 1, index + inspected);
    for (std::size_t i = index; i < skippedFrom; ++i)
        inspect(spans[i]);
    if (skippedFrom < last - 1)
        covered += track.timeBefore(last - 1) - track.timeBefore(skippedFrom);
    inspect(spans[last - 1]);
    addColumn(runs, x, float(covered) / float(std::max<Nanos>(1, column.length())), value);
    return spans[last - 1].end > column.end ? last - 1 : last;
}

} // namespace

void sampleSpans(const SpanTrack& track, const PixelScale& scale, std::vector<PixelRun>& runs)
{
    runs.clear();
    const auto visible = track.touching(scale.range());
    const auto* level = track.grid() ? track.grid()->levelFor(scale.nanosPerPixel()) : nullptr;
    if (level && visible.size() >= CoverageGrid::worthwhileFrom) {
        sampleGrid(*track.grid(), *level, scale, runs);
        return;
    }
    auto index = std::size_t(visible.data() - track.spans().begin());
    const std::size_t end = index + visible.size();
    for (int x = 0; index < end && x < scale.width();) {
        const Span& span = track[index];
        x = std::clamp(columnOf(scale, span.start), x, scale.width() - 1);
        const int right = columnOf(scale, span.end);
        if (right - x >= 2) {
            runs.push_back({x, right, 1, span.value, &span});
            x = right;
            ++index;
        } else {
            index = sampleCrowdedColumn(track, index, scale, x++, runs);
        }
    }
}

void sampleCounter(const CounterTrack& track, const PixelScale& scale, std::vector<CounterStep>& steps)
{
    using Point = CounterTrack::Point;
    steps.clear();
    const Column<Point>& points = track.points();
    std::size_t index = points.partitionPoint([&](const Point& point) { return point.time < scale.range().begin; });
    if (index > 0)
        steps.push_back({0, track.extremes(index - 1, index), points[index - 1].value});
    while (index < points.size() && points[index].time <= scale.range().end) {
        const int x = std::min(columnOf(scale, points[index].time), scale.width() - 1);
        const Nanos columnEnd = scale.timeAt(x + 1);
        const std::size_t last = points.gallop(index + 1, [&](const Point& point) { return point.time < columnEnd; });
        steps.push_back({x, track.extremes(index > 0 ? index - 1 : 0, last), points[last - 1].value});
        index = last;
    }
}

} // namespace tickscope
