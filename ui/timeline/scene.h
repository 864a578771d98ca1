#pragma once

#include "timeline/baselinecurves.h"
#include "timeline/pixels.h"
#include "timeline/rowlayout.h"

#include <QPoint>
#include <QRect>
#include <QRectF>
#include <QSize>

#include <algorithm>
#include <optional>
#include <vector>

namespace tickscope {

/// A line, and where it is on the widget.
struct PlacedLine {
    const RowLine* line = nullptr;
    int top = 0;

    int bottom() const { return top + line->height; }

    /// Where the row's own tracks begin.
    int ownTop() const { return top + line->roomAbove; }
};

/// The timeline's geometry, in the widget's coordinates: what the painters draw and the mouse hits.
class Scene {
public:
    explicit Scene(Session& shared)
        : session(shared)
    {
    }

    Session& session;
    RowLayout layout;
    BaselineCurves baselineCurves;
    QSize size;
    int labelWidth = 0;
    int rulerHeight = 0;
    /// The height of an ordinary row.
    int unit = 0;
    int scroll = 0;

    /// The area right of the labels and below the ruler.
    QRect plotArea() const
    {
        return {labelWidth, rulerHeight, std::max(1, size.width() - labelWidth), size.height() - rulerHeight};
    }
    /// These two include the labels.
    QRect pinnedArea() const;
    QRect scrollingArea() const;
    std::vector<PlacedLine> visibleLines(bool arePinned) const;
    std::optional<PlacedLine> lineAt(int y) const;
    /// The row's line, which may be scrolled out of view.
    std::optional<PlacedLine> find(RowReference row) const;
    QRect areaOf(RowReference row) const { return layout.pinned.find(row) ? pinnedArea() : scrollingArea(); }

    /// Times are on the shared axis. A time far outside the view comes out just outside it.
    double xOf(Nanos time) const;
    Nanos timeAt(double x) const { return scale().timeAt(x - labelWidth); }
    PixelScale scale() const { return {session.viewport.range(), plotArea().width()}; }

    std::optional<Item> itemAt(QPoint position) const;
    std::optional<QRectF> boxOf(const Item& item) const;
};

} // namespace tickscope
