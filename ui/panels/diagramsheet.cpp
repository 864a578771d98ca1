#include "panels/diagramsheet.h"

#include "common/strings.h"

#include <QFontMetricsF>
#include <QPainter>
#include <QRegularExpression>

#include <algorithm>
#include <numeric>

namespace tickscope {

namespace {

constexpr double padding = 6;
constexpr double columnGap = 44;
constexpr double rowGap = 26;
constexpr double margin = 10;
constexpr double edgeWidth = 1.2;
constexpr double markedFrameWidth = 3.5;

/// The room of an arrow in the legend, with the gaps on both its sides.
constexpr double sampleWidth = 48;
const QString callMeaning = "calls";
const QString orderMeaning = "is followed by, with its place among the callees";

QPen callPen(const Theme& theme)
{
    return {theme.text, edgeWidth};
}

QPen orderPen(const Theme& theme)
{
    return {theme.accent, edgeWidth, Qt::DashLine};
}

void paintArrow(QPainter& painter, const QPolygonF& path, const QPen& pen)
{
    constexpr double headLength = 7;
    constexpr double headHalfWidth = 3;
    const QLineF last = QLineF(path[path.size() - 2], path.back()).unitVector();
    const QPointF along(last.dx(), last.dy());
    const QPointF across(-along.y(), along.x());
    const QPointF base = path.back() - headLength * along;

    painter.setPen(pen);
    painter.drawPolyline(path);
    painter.setPen(Qt::NoPen);
    painter.setBrush(pen.color());
    painter.drawPolygon(QPolygonF({path.back(), base + headHalfWidth * across, base - headHalfWidth * across}));
}

} // namespace

DiagramSheet::DiagramSheet(Diagram diagram, const Colouring& colouring, const QFont& font)
    : m_diagram(std::move(diagram))
    , m_font(font)
    , m_title(toDisplayText(m_diagram.title + " of " + excerpt(m_diagram.root)))
    , m_remarks{toDisplayText(m_diagram.summary)}
{
    // A size in pixels is the same on every device, so the layout holds on paper too.
    m_font.setPixelSize(QFontInfo(font).pixelSize());
    if (!m_diagram.caveat.empty())
        m_remarks.front() += ". " + toDisplayText(m_diagram.caveat);
    if (m_diagram.folded > 0)
        m_remarks << "Too large to read: " + countText(m_diagram.folded)
                         + " calls are folded. The call tree and the DOT export have them all.";

    const QFontMetricsF metrics(m_font);
    for (const Diagram::Box& box : m_diagram.boxes) {
        QStringList lines;
        for (const std::string& line : box.lines)
            lines << toDisplayText(excerpt(line));
        // The figures are worded for the Graphviz source, which is in ASCII.
        static const QRegularExpression microseconds(" us(?=\n|$)");
        const QString text = lines.front() + '\n' + lines.mid(1).join('\n').replace(microseconds, " µs");
        const QSizeF size = metrics.size(0, text) + QSizeF(2 * padding, 2 * padding);
        m_boxes.push_back({QRectF({}, size), text, colouring.of(box.lines.front())});
    }

    m_legendTop = margin + double(1 + m_remarks.size()) * metrics.lineSpacing() + 2;
    const double boxesTop = m_legendTop + metrics.lineSpacing() + margin;
    placeBoxes(boxesTop);

    const double legendWidth = 2 * sampleWidth + metrics.horizontalAdvance(callMeaning + orderMeaning);
    const double headingWidth = std::max({QFontMetricsF(titleFont()).horizontalAdvance(m_title),
                                          metrics.size(0, m_remarks.join('\n')).width(), legendWidth});
    QRectF all(margin, 0, headingWidth, boxesTop);
    for (const Box& box : m_boxes)
        all |= box.area;
    m_size = {all.right() + margin, all.bottom() + margin};
}

QFont DiagramSheet::titleFont() const
{
    QFont font = m_font;
    font.setBold(true);
    return font;
}

void DiagramSheet::placeBoxes(double top)
{
    // The boxes of one depth share a width, and all share a height.
    std::vector<double> widths;
    double height = 0;
    for (std::size_t index = 0; index < m_boxes.size(); ++index) {
        const std::size_t depth = m_diagram.boxes[index].depth;
        widths.resize(std::max(widths.size(), depth + 1));
        widths[depth] = std::max(widths[depth], m_boxes[index].area.width());
        height = std::max(height, m_boxes[index].area.height());
    }

    // A first child stands beside its parent, and every other box on a line of its own.
    for (std::size_t index = 0; index < m_boxes.size(); ++index) {
        const Diagram::Box& box = m_diagram.boxes[index];
        if (box.previousSibling)
            top += height + rowGap;
        const double left = std::accumulate(widths.begin(), widths.begin() + box.depth, margin + box.depth * columnGap);
        m_boxes[index].area = {left, top, widths[box.depth], height};
    }
}

std::optional<std::uint32_t> DiagramSheet::nodeAt(QPointF point) const
{
    for (std::size_t index = 0; index < m_boxes.size(); ++index) {
        if (m_boxes[index].area.contains(point))
            return m_diagram.boxes[index].node;
    }
    return std::nullopt;
}

void DiagramSheet::paint(QPainter& painter, const Theme& theme, std::optional<std::uint32_t> markedNode) const
{
    const double line = QFontMetricsF(m_font).lineSpacing();
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(theme.text);
    painter.setFont(titleFont());
    painter.drawText(QRectF(margin, margin, m_size.width(), line), Qt::TextDontClip, m_title);
    painter.setFont(m_font);
    painter.drawText(QRectF(margin, margin + line, m_size.width(), line), Qt::TextDontClip, m_remarks.join('\n'));
    paintLegend(painter, theme);

    for (std::size_t index = 0; index < m_boxes.size(); ++index) {
        const Box& box = m_boxes[index];
        painter.setPen(QPen(theme.text, m_diagram.boxes[index].node == markedNode ? markedFrameWidth : 1));
        painter.setBrush(box.colour);
        painter.drawRect(box.area);
        painter.setPen(Theme::textOn(box.colour));
        painter.drawText(box.area.adjusted(padding, padding, 0, 0), Qt::TextDontClip, box.text);
        paintEdges(painter, theme, index);
    }
}

void DiagramSheet::paintLegend(QPainter& painter, const Theme& theme) const
{
    const QFontMetricsF metrics(m_font);
    const double middle = m_legendTop + metrics.height() / 2;
    double left = margin;
    const auto add = [&](const QPen& pen, const QString& meaning) {
        const double textLeft = left + sampleWidth - 2 * padding - 2;
        paintArrow(painter, QPolygonF({QPointF(left, middle), QPointF(textLeft - padding, middle)}), pen);
        painter.setPen(theme.faintText);
        painter.drawText(QPointF(textLeft, m_legendTop + metrics.ascent()), meaning);
        left += sampleWidth + metrics.horizontalAdvance(meaning);
    };
    add(callPen(theme), callMeaning);
    add(orderPen(theme), orderMeaning);
}

void DiagramSheet::paintEdges(QPainter& painter, const Theme& theme, std::size_t index) const
{
    const Diagram::Box& box = m_diagram.boxes[index];
    const QRectF own = m_boxes[index].area;
    if (box.parent) {
        const QRectF parent = m_boxes[*box.parent].area;
        const double turn = parent.right() + columnGap / 2;
        const QPolygonF call({{parent.right(), parent.center().y()},
                              {turn, parent.center().y()},
                              {turn, own.center().y()},
                              {own.left(), own.center().y()}});
        paintArrow(painter, call, callPen(theme));
    }

    if (box.previousSibling) {
        const double x = own.center().x();
        paintArrow(painter, QPolygonF({QPointF(x, m_boxes[*box.previousSibling].area.bottom()), QPointF(x, own.top())}),
                   orderPen(theme));
        painter.setPen(theme.accent);
        painter.drawText(QPointF(x + padding, own.top() - padding), QString::number(box.position));
    }
}

} // namespace tickscope
