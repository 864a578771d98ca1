#include "timeline/pixels.h"

#include "base/branchless.h"

namespace tickscope {

namespace {

int columnOf(const PixelScale& scale, Nanos time)
{
    return int(std::clamp(scale.xOf(time), 0.0, double(scale.width())));
}

void addColumn(std::vector<PixelRun>& runs, const PixelRun& column)
{
    const bool adjoinsLast = !runs.empty() && !runs.back().span && runs.back().right == column.left;
    if (adjoinsLast && runs.back().value == column.value && runs.back().coverage == column.coverage)
        ++runs.back().right;
    else
        runs.push_back(column);
}

/// Its coverage is 0 only if the cells have nothing.
ThinColumn columnOfCells(int x, std::span<const GridCell> cells, double cellsPerPixel)
{
    // A column nearly always has one cell or two. The mean of its first and its last does for both.
    const bool hasOneOrTwo = cells.size() == 1 || cells.size() == 2;
    if (hasOneOrTwo && cellsPerPixel < 2) [[likely]] {
        const GridCell first = cells.front();
        const GridCell last = cells.back();
        const int coverage = (first.coverage + last.coverage) * ThinColumn::full / (2 * GridCell::full);
        return {x, coverage, choose(last.coverage > first.coverage, last.value, first.value)};
    }

    if (cells.empty())
        return {x, 0, 0};
    double covered = 0;
    for (const GridCell& cell : cells)
        covered += cell.coverage;
    const double share = covered / GridCell::full / std::max(double(cells.size()), std::floor(cellsPerPixel));
    return {x, int(std::ceil(share * ThinColumn::full)), std::ranges::max(cells, {}, &GridCell::coverage).value};
}

/// Sums up pieces of spans, in order, into thin columns.
class ColumnSummer {
public:
    /// It needs room for one at each x.
    explicit ColumnSummer(ThinColumn* columns)
        : m_columns(columns)
    {
    }

    void add(int x, int length, std::uint32_t value)
    {
        const bool isNew = x > m_column.x;
        m_count += std::size_t(isNew);
        m_longest = choose(isNew, -1, m_longest);
        m_column.x = std::max(m_column.x, x);
        m_column.coverage = std::min(choose(isNew, 0, m_column.coverage) + length, ThinColumn::full);
        m_column.value = choose(length > m_longest, value, m_column.value);
        m_longest = std::max(m_longest, length);
        m_columns[m_count - 1] = m_column;
    }

    /// For spans that lie within the last column, and are too many to be looked at for their colour.
    void addToLast(double pixels)
    {
        m_column.coverage = int(std::min<double>(m_column.coverage + pixels * ThinColumn::full, ThinColumn::full));
        m_columns[m_count - 1] = m_column;
    }

    int lastX() const { return m_column.x; }
    std::size_t count() const { return m_count; }

private:
    ThinColumn* m_columns;
    std::size_t m_count = 0;
    ThinColumn m_column{-1, 0, 0};
    int m_longest = -1;
};

} // namespace

void TrackPixels::sample(const SpanTrack& track, const PixelScale& scale)
{
    m_wide.clear();
    m_thin.resize(std::max(m_thin.size(), std::size_t(scale.width())));
    m_thinCount = 0;

    const auto visible = track.touching(scale.range());
    const CoverageGrid* grid = visible.size() >= CoverageGrid::worthwhileFrom ? track.grid() : nullptr;
    if (const auto* level = grid ? grid->levelFor(scale.nanosPerPixel()) : nullptr)
        sampleGrid(grid->origin(), *level, scale);
    else
        sampleEach(track, visible, scale);
}

void TrackPixels::sampleGrid(Nanos origin, const CoverageGrid::Level& level, const PixelScale& scale)
{
    const double cellNanos = std::ldexp(1.0, level.shift);
    const double cellsPerPixel = scale.nanosPerPixel() / cellNanos;
    const double cellAtLeft = double(saturatingSum(scale.range().begin, -origin)) / cellNanos;
    const int width = scale.width();
    const auto clamped = [&](double cell) { return std::size_t(std::clamp(cell, 0.0, double(level.cells.size()))); };

    // The view's edges keep whatever cell they touch.
    const std::size_t firstInView = clamped(cellAtLeft);
    const std::size_t endInView = clamped(cellAtLeft + width * cellsPerPixel + 1);
    m_cells.resize(endInView - firstInView);
    GridCell* next = m_cells.data();
    level.cells.forEach(firstInView, endInView, [&](const GridCell& cell) { *next++ = cell; });

    // Any other cell belongs to the column that holds its middle.
    m_columnEnds.resize(std::size_t(width));
    const double firstEdge = cellAtLeft - double(firstInView) + cellsPerPixel + 0.5;
    const auto cellCount = double(m_cells.size());
    for (int x = 0; x < width; ++x)
        m_columnEnds[std::size_t(x)] = int(std::min(std::max(firstEdge + x * cellsPerPixel, 0.0), cellCount));
    m_columnEnds.back() = int(m_cells.size());

    const std::span<const GridCell> cells = m_cells;
    ThinColumn* const columns = m_thin.data();
    for (int x = 0, first = 0; x < width; ++x) {
        const int end = m_columnEnds[std::size_t(x)];
        columns[x] = columnOfCells(x, cells.subspan(std::size_t(first), std::size_t(end - first)), cellsPerPixel);
        first = end;
    }

    std::size_t count = 0;
    for (const ThinColumn column : std::span(columns, std::size_t(width))) {
        columns[count] = column;
        count += std::size_t(column.coverage > 0);
    }
    m_thinCount = count;
}

[[gnu::flatten]] void TrackPixels::sampleEach(const SpanTrack& track, SpanRange<> spans, const PixelScale& scale)
{
    constexpr int full = ThinColumn::full;
    const int width = scale.width();
    const auto placeOf = [scale, width](Nanos time) {
        return std::int64_t(std::clamp(scale.xOf(time), 0.0, double(width)) * full);
    };

    // The places of several spans are worked out first, so that no division waits for the sum before it.
    struct Placed {
        std::int64_t from;
        std::int64_t to;
        std::uint32_t value;
    };
    constexpr std::size_t spansAtOnce = 32;
    std::array<Placed, spansAtOnce> placed;

    ColumnSummer summer(m_thin.data());
    const auto addAll = [&](const SpanRange<>& some) {
        std::size_t count = 0;
        some.forEach([&](const Span& span) { placed[count++] = {placeOf(span.start), placeOf(span.end), span.value}; });
        for (std::size_t index = 0; index < count; ++index) {
            const auto [from, to, value] = placed[index];
            // The view's last instant belongs to its last column.
            const int left = std::min(int(from >> ThinColumn::fullBits), width - 1);
            const auto right = int(to >> ThinColumn::fullBits);
            if (right - left >= 2) {
                m_wide.push_back({left, right, 1, value, *some.begin().next(index)});
                continue;
            }

            const auto beyondColumn = int(std::max<std::int64_t>(0, to - std::int64_t(left + 1) * full));
            summer.add(left, int(to - from) - beyondColumn, value);
            summer.add(left + int(beyondColumn > 0), beyondColumn, value);
        }
    };

    while (!spans.empty()) {
        const int columnBefore = summer.lastX();
        const std::size_t wideBefore = m_wide.size();
        addAll(spans.first(spansAtOnce));
        spans = spans.after(spansAtOnce);
        if (summer.lastX() != columnBefore || m_wide.size() != wideBefore)
            continue;

        // However many more the column has, they cost one search. The last of them may reach into the next.
        SpanCursor<> next = spans.begin();
        const Nanos endOfColumn = std::max(scale.timeAt(columnBefore + 1), scale.timeAt(columnBefore) + 1);
        next.seek(columnBefore + 1 == width ? scale.range().end + 1 : endOfColumn);
        if (const std::size_t inColumn = next.index() - spans.begin().index(); inColumn > 1) {
            summer.addToLast(double(track.timeOf(spans.first(inColumn - 1))) / scale.nanosPerPixel());
            spans = spans.after(inColumn - 1);
        }
    }
    m_thinCount = summer.count();
}

void sampleSpans(const SpanTrack& track, const PixelScale& scale, std::vector<PixelRun>& runs)
{
    runs.clear();
    thread_local TrackPixels pixels;
    pixels.sample(track, scale);

    auto thin = pixels.thin().begin();
    for (PixelRun wide : pixels.wide()) {
        for (; thin != pixels.thin().end() && thin->x <= wide.left; ++thin)
            addColumn(runs, thin->toRun());
        wide.left = std::max(wide.left, runs.empty() ? 0 : runs.back().right);
        runs.push_back(wide);
    }
    for (; thin != pixels.thin().end(); ++thin)
        addColumn(runs, thin->toRun());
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
