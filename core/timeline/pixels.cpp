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
    const auto wholeCellsPerPixel = float(std::floor(cellsPerPixel));
    const auto cellCount = double(level.cells.size());
    const auto cellAt = [&](int x) {
        const double rounding = roundingAt(x, scale.width());
        return std::size_t(std::clamp(firstCell + x * cellsPerPixel + rounding, 0.0, cellCount));
    };
    std::size_t first = cellAt(0);
    for (int x = 0; x < scale.width() && first < level.cells.size(); ++x) {
        const std::size_t last = cellAt(x + 1);
        int covered = 0;
        GridCell fullest;
        for (std::size_t index = first; index < last; ++index) {
            const GridCell cell = level.cells[index];
            covered += cell.coverage;
            fullest = cell.coverage > fullest.coverage ? cell : fullest;
        }
        if (covered > 0) {
            const auto cellsInColumn = std::max(float(last - first), wholeCellsPerPixel);
            addColumn(runs, x, float(covered) / (cellsInColumn * GridCell::full), fullest.value);
        }
        first = last;
    }
}

/// Turns spans, in order, into runs. One that is wider than a pixel gets its own, and the others are summed up by
/// column.
class SpanSampler {
public:
    SpanSampler(const PixelScale& scale, std::vector<PixelRun>& runs)
        : m_scale(scale)
        , m_runs(runs)
    {
    }

    void add(const Span& span)
    {
        double from = std::max(m_scale.xOf(span.start), double(m_x));
        const double to = std::clamp(m_scale.xOf(span.end), from, std::max(from, double(m_scale.width())));
        // The view's last instant belongs to its last column.
        moveTo(int(std::min(from, double(m_scale.width() - 1))));

        while (m_x < m_scale.width()) {
            if (m_count == 0 && int(to) - m_x >= 2) {
                m_runs.push_back({m_x, int(to), 1, span.value, span});
                m_x = int(to);
                return;
            }
            addToColumn(std::min(to, double(m_x + 1)) - from, span.value);
            if (to <= m_x + 1)
                return;
            moveTo(m_x + 1);
            from = m_x;
        }
    }

    /// For spans that lie within the current column, and are too many to be looked at for their colour.
    void addTime(Nanos time) { m_covered += double(time) / m_scale.nanosPerPixel(); }

    std::size_t spansInColumn() const { return m_count; }
    /// The first time that is surely past the current column.
    Nanos endOfColumn() const
    {
        const bool isLast = m_x + 1 >= m_scale.width();
        return isLast ? m_scale.range().end + 1 : std::max(m_scale.timeAt(m_x + 1), m_scale.timeAt(m_x) + 1);
    }

    void finish() { moveTo(m_x + 1); }

private:
    void addToColumn(double covered, std::uint32_t value)
    {
        m_valueOfLongest = covered > m_longest || m_count == 0 ? value : m_valueOfLongest;
        m_longest = std::max(m_longest, covered);
        m_covered += covered;
        ++m_count;
    }

    void moveTo(int x)
    {
        if (x <= m_x)
            return;
        if (m_count > 0)
            addColumn(m_runs, m_x, float(m_covered), m_valueOfLongest);
        m_x = x;
        m_count = 0;
        m_covered = 0;
        m_longest = 0;
    }

    const PixelScale m_scale;
    std::vector<PixelRun>& m_runs;

    /// The column that is being summed up. Lengths are in pixels.
    int m_x = 0;
    std::size_t m_count = 0;
    double m_covered = 0;
    double m_longest = 0;
    std::uint32_t m_valueOfLongest = 0;
};

[[gnu::flatten]] void sampleEach(const SpanTrack& track, SpanRange<> spans, const PixelScale& scale,
                                 std::vector<PixelRun>& runs)
{
    constexpr std::size_t spansAtOnce = 32;
    SpanSampler sampler(scale, runs);
    while (!spans.empty()) {
        spans.first(spansAtOnce).forEach([&](const Span& span) { sampler.add(span); });
        spans = spans.after(spansAtOnce);
        if (sampler.spansInColumn() < spansAtOnce / 2)
            continue;

        // However many more the column has, they cost one search. The last of them may reach into the next.
        SpanCursor<> next = spans.begin();
        next.seek(sampler.endOfColumn());
        const std::size_t inColumn = next.index() - spans.begin().index();
        if (inColumn > 1) {
            sampler.addTime(track.timeOf(spans.first(inColumn - 1)));
            spans = spans.after(inColumn - 1);
        }
    }
    sampler.finish();
}

} // namespace

void sampleSpans(const SpanTrack& track, const PixelScale& scale, std::vector<PixelRun>& runs)
{
    runs.clear();
    const auto visible = track.touching(scale.range());
    const CoverageGrid* grid = visible.size() >= CoverageGrid::worthwhileFrom ? track.grid() : nullptr;
    if (const auto* level = grid ? grid->levelFor(scale.nanosPerPixel()) : nullptr)
        sampleGrid(*grid, *level, scale, runs);
    else
        sampleEach(track, visible, scale, runs);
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
