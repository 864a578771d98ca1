#include "timeline/scene.h"

#include "timeline/picking.h"

#include <cstdint>

namespace tickscope {

QRect Scene::pinnedArea() const
{
    constexpr int divider = 3;
    const int height = layout.pinned.height() == 0 ? 0 : layout.pinned.height() + divider;
    return {0, rulerHeight, size.width(), std::min(height, (size.height() - rulerHeight) * 4 / 5)};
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
    std::vector<PlacedLine> placed;
    for (const RowLine& line : (arePinned ? layout.pinned : layout.scrolling).between(first, first + area.height()))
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
    const auto tolerance = Nanos(scale().nanosPerPixel() * 2.5);

    // A highlight is drawn over everything, so it is hit first.
    const Highlights* highlights = workspace.highlights(reference->trace);
    if (highlights && highlights->byRow.contains(reference->row)) {
        const auto near = highlights->byRow.at(reference->row).touching({time - tolerance, time + tolerance});
        const TimeRange hit = near.empty() ? TimeRange{} : std::ranges::max(near, {}, &Span::duration).range();
        for (auto location = std::ranges::lower_bound(highlights->all, hit.begin, {},
                                                      [](const Location& other) { return other.range.begin; });
             !near.empty() && location != highlights->all.end() && location->range.begin <= hit.end; ++location) {
            if (location->row == reference->row && location->range.touches({time - tolerance, time + tolerance}))
                return Item{reference->trace, *location};
        }
    }
    const auto depth = std::uint32_t((position.y() - placed->top) / unit);
    const auto location = pickAt(workspace.row(*reference), reference->row, depth, time, tolerance);
    return location ? std::optional(Item{reference->trace, *location}) : std::nullopt;
}

std::optional<QRectF> Scene::boxOf(const Item& item) const
{
    const auto row = item.row();
    const auto placed = row ? find(*row) : std::nullopt;
    const auto depth = item.location.depth;
    if (!placed || (depth && *depth >= placed->line->levels))
        return std::nullopt;
    const TimeRange range = session.workspace.rangeOf(item);
    return QRectF(xOf(range.begin), placed->top + int(depth.value_or(0)) * unit, xOf(range.end) - xOf(range.begin),
                  depth ? unit : placed->line->height);
}

} // namespace tickscope
