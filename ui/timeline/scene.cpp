#include "timeline/scene.h"

#include "timeline/picking.h"

#include <cstdint>

namespace tickscope {

namespace {

/// Of the highlights on a row that touch the range, one that is part of the longest.
std::optional<Location> pickHighlight(const Highlights& highlights, const RowLevel& level, TimeRange range)
{
    const auto track = highlights.byRow.find(level.id);
    if (track == highlights.byRow.end())
        return std::nullopt;
    const auto near = track->second.all.touching(range);
    if (near.empty())
        return std::nullopt;

    const Span longest = std::ranges::max(near, {}, &Span::duration);
    const auto beginOf = [](const Location& location) { return location.range.begin; };
    auto candidate = std::ranges::lower_bound(highlights.all, longest.start, {}, beginOf);
    for (; candidate != highlights.all.end() && candidate->range.begin <= longest.end; ++candidate) {
        const bool isOnLevel = candidate->row == level.id && candidate->depth.value_or(0) == level.depth;
        if (isOnLevel && candidate->range.touches(range))
            return *candidate;
    }
    return std::nullopt;
}

} // namespace

QRect Scene::pinnedArea() const
{
    constexpr int divider = 3;
    const int height = layout.pinned.height() == 0 ? 0 : layout.pinned.height() + divider;
    // However many rows are pinned, some room is left for those that scroll.
    const int mostHeight = (size.height() - rulerHeight) * 4 / 5;
    return {0, rulerHeight, size.width(), std::min(height, mostHeight)};
}

QRect Scene::scrollingArea() const
{
    const int top = rulerHeight + pinnedArea().height();
    return {0, top, size.width(), size.height() - top};
}

std::vector<PlacedLine> Scene::visibleLines(bool arePinned) const
{
    const QRect area = arePinned ? pinnedArea() : scrollingArea();
    const int first = arePinned ? 0 : scroll;
    const LineList& lines = arePinned ? layout.pinned : layout.scrolling;

    std::vector<PlacedLine> placed;
    for (const RowLine& line : lines.between(first, first + area.height()))
        placed.push_back({&line, area.top() + line.top - first});
    return placed;
}

std::optional<PlacedLine> Scene::lineAt(int y) const
{
    for (const PlacedLine& placed : visibleLines(y < scrollingArea().top())) {
        if (y >= rulerHeight && y >= placed.top && y < placed.bottom())
            return placed;
    }

    return std::nullopt;
}

std::optional<PlacedLine> Scene::find(RowReference row) const
{
    if (const RowLine* line = layout.pinned.find(row))
        return PlacedLine{line, rulerHeight + line->top};
    if (const RowLine* line = layout.scrolling.find(row))
        return PlacedLine{line, scrollingArea().top() + line->top - scroll};
    return std::nullopt;
}

double Scene::xOf(Nanos time) const
{
    constexpr double beyond = 20'000;
    return labelWidth + std::clamp(scale().xOf(time), -beyond, size.width() + beyond);
}

std::optional<Item> Scene::itemAt(QPoint position) const
{
    const auto placed = lineAt(position.y());
    const auto reference = placed ? placed->line->reference() : std::nullopt;
    if (!placed || !reference || position.x() < labelWidth)
        return std::nullopt;
    const Workspace& workspace = session.workspace;
    const Nanos offset = workspace.traces()[reference->trace].offset;
    const Nanos time = timeAt(position.x() + 0.5) - offset;
    constexpr double tolerancePixels = 2.5;
    const auto tolerance = Nanos(scale().nanosPerPixel() * tolerancePixels);

    const auto pick = [&](RowId row, std::uint32_t depth) -> std::optional<Item> {
        const RowLevel level{workspace.row({reference->trace, row}), row, depth};
        const Highlights* highlights = workspace.highlights(reference->trace);

        // A highlight is drawn over everything, so it is hit first.
        auto location =
            highlights ? pickHighlight(*highlights, level, {time - tolerance, time + tolerance}) : std::nullopt;
        if (!location)
            location = pickAt(level, time, tolerance);
        return location ? std::optional(Item{reference->trace, *location}) : std::nullopt;
    };

    const int y = position.y() - placed->top;
    for (const RowBand& band : placed->line->bands) {
        const bool isWithin = band.canBeHit && y >= band.top && y < band.top + band.height;
        if (const auto item = isWithin ? pick(band.row, 0) : std::nullopt)
            return item;
    }

    const int ownY = position.y() - placed->ownTop();
    if (ownY < 0 || ownY >= placed->line->ownHeight())
        return std::nullopt;
    return pick(reference->row, placed->line->levels > 0 ? std::uint32_t(ownY / unit) : 0);
}

std::optional<QRectF> Scene::boxOf(const Item& item) const
{
    const auto row = item.row();
    const auto placed = row ? find(*row) : std::nullopt;
    const auto depth = item.location.depth;
    if (!placed || (depth && *depth >= placed->line->levels))
        return std::nullopt;
    const TimeRange range = session.workspace.rangeOf(item);
    const RowBand* band = placed->line->bandOf(row->row);
    const int top = band ? placed->top + band->top : placed->ownTop() + int(depth.value_or(0)) * unit;
    const int ownHeight = depth ? unit : placed->line->ownHeight();
    const int height = band ? band->height : ownHeight;
    return QRectF(xOf(range.begin), top, xOf(range.end) - xOf(range.begin), height);
}

} // namespace tickscope
