#pragma once

#include "common/theme.h"
#include "table/diagram.h"
#include "timeline/colouring.h"

#include <QFont>
#include <QRectF>
#include <QStringList>

#include <optional>
#include <vector>

class QPainter;

namespace tickscope {

/// A scenario's call tree laid out as boxes that grow to the right, under a title and a legend. Any thread may make
/// and paint one.
class DiagramSheet {
public:
    /// With more, a picture cannot be read.
    static constexpr std::size_t mostBoxes = 300;

    DiagramSheet(Diagram diagram, const Colouring& colouring, const QFont& font);

    /// It begins at (0, 0).
    QSizeF size() const { return m_size; }
    std::optional<std::uint32_t> nodeAt(QPointF point) const;

    /// The background is left to the caller.
    void paint(QPainter& painter, const Theme& theme, std::optional<std::uint32_t> markedNode = {}) const;

private:
    struct Box {
        QRectF area;
        QString text;
        QColor colour;
    };

    void placeBoxes(double top);
    QFont titleFont() const;
    void paintLegend(QPainter& painter, const Theme& theme) const;
    void paintEdges(QPainter& painter, const Theme& theme, std::size_t index) const;

    Diagram m_diagram;
    QFont m_font;
    QString m_title;
    QStringList m_remarks;
    std::vector<Box> m_boxes;
    double m_legendTop = 0;
    QSizeF m_size;
};

} // namespace tickscope
