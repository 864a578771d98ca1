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
    const bool adjoinsLast = !runs.empty() && !runs.back().span && runs.back().right == x;
    if (adjoinsLast && runs.back().value == value && runs.back().coverage == coverage)
        ++runs.back().right;
    else
        runs.push_back({x, x + 1, coverage, value});
}

/// What to add to a column's left edge, in cells, before rounding down. A cell belongs to the column that holds its
/// middle, but the view's edges keep whatever they touch.
double roundingAt(int x, int width)
{
    if (x == 0)
        return 0;
    if (x == width)
        return 1;
    return 0.5;
}

void sampleGrid(const CoverageGrid& grid, const CoverageGrid::Level& level, const PixelScale& scale,
                std::vector<PixelRun>& runs)
{
    const double cellNanos = std::ldexp(1.0, level.shift);
    const double cellsPerPixel = scale.nanosPerPixel() / cellNanos;
    const double firstCell = double(saturatingSum(scale.range().begin, -grid.origin())) / cellNanos;
    const auto cellCount = double(level.cells.size());
    const auto cellAt = [&](int x) {
        const double rounding = roundingAt(x, scale.width());
        return std::size_t(std::clamp(firstCell + x * cellsPerPixel + rounding, 0.0, cellCount));
    };
    std::size_t first = cellAt(0);
    for (int x = 0; x < scale.width() && first < level.cells.size(); ++x) {
        const std::size_t last = cellAt(x + 1);
        CoverageGrid::Cell sum;
        for (std::size_t cell = first; cell < last; ++cell)
            sum.add(level.cells[cell]);
        if (sum.covered > 0) {
            const double cellsInColumn = std::max(double(last - first), std::floor(cellsPerPixel));
            const float coverage = sum.covered / float(cellsInColumn * cellNanos);
            addColumn(runs, x, coverage, sum.value);
        }
        first = last;
    }
}

/// What one pixel column holds of the spans that are too thin to be drawn apart.
struct ColumnSum {
    TimeRange column;
    Nanos covered = 0;
    Nanos longest = -1;
    std::uint32_t valueOfLongest = 0;

    void add(const Span& span)
    {
        const Nanos overlap = column.overlap(span.range());
        covered += overlap;
        if (overlap > longest) {
            longest = overlap;
            valueOfLongest = span.value;
        }
    }

    float coverage() const { return float(covered) / float(std::max<Nanos>(1, column.length())); }
};

/// However many the spans are, only the first few and the last are looked at for their colour.
ColumnSum sumColumn(const SpanTrack& track, const SpanRange<>& spans, TimeRange column)
{
    constexpr std::size_t mostInspected = 16;
    const SpanRange<> allButLast = spans.first(spans.size() - 1);
    ColumnSum sum{column};
    for (const Span& span : allButLast.first(mostInspected))
        sum.add(span);
    if (allButLast.size() > mostInspected)
        sum.covered += track.timeOf(allButLast.after(mostInspected));
    sum.add(spans.back());
    return sum;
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
    SpanCursor<> cursor = visible.begin();
    for (int x = 0; cursor.index() < visible.end().index() && x < scale.width();) {
        const Span span = *cursor;
        x = std::clamp(columnOf(scale, span.start), x, scale.width() - 1);
        const int right = columnOf(scale, span.end);
        if (right - x >= 2) {
            runs.push_back({x, right, 1, span.value, span});
            x = right;
            ++cursor;
            continue;
        }

        // The view's last instant belongs to its last column.
        const TimeRange column{scale.timeAt(x), scale.timeAt(x + 1)};
        SpanCursor<> end = cursor.next();
        const bool isLastColumn = x + 1 == scale.width();
        end.seek(isLastColumn ? column.end + 1 : column.end);
        const ColumnSum sum = sumColumn(track, {cursor, end}, column);
        addColumn(runs, x, sum.coverage(), sum.valueOfLongest);
        ++x;

        const bool lastGoesOn = (*end.previous()).end > column.end;
        cursor = lastGoesOn ? end.previous() : end;
    }
}

void sampleCounter(const CounterTrack& track, const PixelScale& scale, std::vector<CounterStep>& steps)
{
    steps.clear();
    std::size_t first = track.seek(scale.range().begin);
    if (first > 0)
        steps.push_back({0, track.extremes(first - 1, first), track.point(first - 1).value});

    while (first < track.size() && track.point(first).time <= scale.range().end) {
        const int x = std::min(columnOf(scale, track.point(first).time), scale.width() - 1);
        const std::size_t end = track.seek(scale.timeAt(x + 1), first + 1);
        const std::size_t enteredWith = first > 0 ? first - 1 : 0;
        steps.push_back({x, track.extremes(enteredWith, end), track.point(end - 1).value});
        first = end;
    }
}

} // namespace tickscope
