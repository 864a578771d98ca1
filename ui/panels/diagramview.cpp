#include "panels/diagramview.h"

#include "common/filedialogs.h"
#include "common/strings.h"
#include "common/theme.h"

#include <QColor>
#include <QGraphicsItem>
#include <QGraphicsRectItem>
#include <QGraphicsSimpleTextItem>
#include <QPaintDevice>
#include <QPainter>
#include <QPainterPath>
#include <QPen>
#include <QPointF>
#include <QPolygonF>
#include <QRectF>
#include <QRgb>
#include <QString>
#include <QStringList>
#include <QTransform>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <string>

namespace tickscope {

namespace {

constexpr double padding = 6;
constexpr double columnGap = 44;
constexpr double rowGap = 26;
constexpr QRgb inkColour = 0x1d232b;
constexpr QRgb orderColour = 0x1746c9;

void addArrow(QGraphicsScene& scene, const QPainterPath& path, QPointF direction, const QPen& pen)
{
    const QPointF tip = path.currentPosition();
    const QPointF across(-direction.y(), direction.x());
    scene.addPath(path, pen);
    scene.addPolygon(QPolygonF({tip, tip - 7 * direction + 3 * across, tip - 7 * direction - 3 * across}), Qt::NoPen,
                     pen.color());
}

} // namespace

DiagramView::DiagramView(Session& session, QWidget* parent)
    : QGraphicsView(parent)
    , m_session(session)
{
    setAccessibleName("Diagram of the call tree");
    setScene(&m_scene);
    setFrameShape(NoFrame);
    setDragMode(ScrollHandDrag);
    setTransformationAnchor(AnchorUnderMouse);
    setRenderHint(QPainter::Antialiasing);
    // It is a sheet of paper in either theme, as it is exported.
    setBackgroundBrush(Qt::white);
}

void DiagramView::setDiagram(ScenarioSetPointer scenarioSet, std::uint32_t scenario, Diagram diagram)
{
    const bool isSame = scenarioSet == m_scenarioSet && scenario == m_scenario;
    m_scenario = scenario;
    m_scenarioSet = std::move(scenarioSet);
    m_diagram = std::move(diagram);
    if (isSame)
        return;
    m_boxes.clear();
    m_scene.clear();
    QString title = toDisplayText(m_diagram.title) + '\n' + toDisplayText(m_diagram.figures);
    if (!m_diagram.caveat.empty())
        title += '\n' + toDisplayText(m_diagram.caveat);
    if (m_diagram.folded > 0)
        title += "\nToo large to read: " + countText(m_diagram.folded)
               + " calls are folded. The call tree and the DOT export have them all.";
    QGraphicsSimpleTextItem* heading = m_scene.addSimpleText(title, font());
    heading->setBrush(QColor(inkColour));
    heading->setPos(0, -heading->boundingRect().height() - 10);
    addBoxes();
    addEdges();
    m_scene.setSceneRect(m_scene.itemsBoundingRect().adjusted(-10, -10, 10, 10));
    m_needsFit = true;
    if (isVisible())
        fit();
}

void DiagramView::addBoxes()
{
    std::vector<double> widths;
    double height = 0;
    for (const Diagram::Box& box : m_diagram.boxes) {
        QStringList lines;
        for (const std::string& line : box.lines)
            lines << toDisplayText(excerpt(line));
        // The name's hue on the timeline, but always pale, as the page is white in either theme.
        const int hue =
            Theme(palette()).named(m_scenarioSet->nameOf(m_scenarioSet->nodesOf(m_scenario)[box.node])).hslHue();
        QGraphicsRectItem* frame =
            m_boxes.emplace_back(m_scene.addRect({}, QPen(inkColour), QColor::fromHsl(hue, 160, 195)));
        frame->setData(0, box.node);
        auto* text = new QGraphicsSimpleTextItem(lines.join('\n'), frame);
        text->setFont(font());
        text->setBrush(QColor(inkColour));
        text->setPos(padding, padding);
        frame->setRect(text->boundingRect().adjusted(0, 0, 2 * padding, 2 * padding));
        widths.resize(std::max<std::size_t>(widths.size(), box.depth + 1));
        widths[box.depth] = std::max(widths[box.depth], frame->rect().width());
        height = std::max(height, frame->rect().height());
    }

    // A first child stands beside its parent, and every other box on a line of its own.
    double y = 0;
    for (std::size_t index = 0; index < m_boxes.size(); ++index) {
        const Diagram::Box& box = m_diagram.boxes[index];
        y += box.previousSibling ? height + rowGap : 0;
        m_boxes[index]->setRect(0, 0, widths[box.depth], height);
        m_boxes[index]->setPos(std::accumulate(widths.begin(), widths.begin() + box.depth, box.depth * columnGap), y);
    }
}

void DiagramView::addEdges()
{
    const auto areaOf = [this](std::size_t box) { return m_boxes[box]->mapRectToScene(m_boxes[box]->rect()); };
    for (std::size_t index = 0; index < m_boxes.size(); ++index) {
        const Diagram::Box& box = m_diagram.boxes[index];
        const QRectF own = areaOf(index);
        if (box.parent) {
            const QRectF parent = areaOf(*box.parent);
            QPainterPath call({parent.right(), parent.center().y()});
            call.lineTo(parent.right() + columnGap / 2, parent.center().y());
            call.lineTo(parent.right() + columnGap / 2, own.center().y());
            call.lineTo(own.left(), own.center().y());
            addArrow(m_scene, call, {1, 0}, QPen(QColor(inkColour), 1.2));
        }

        if (box.previousSibling) {
            QPainterPath order({own.center().x(), areaOf(*box.previousSibling).bottom()});
            order.lineTo(own.center().x(), own.top());
            addArrow(m_scene, order, {0, 1}, QPen(QColor(orderColour), 1.2, Qt::DashLine));
            QGraphicsSimpleTextItem* number = m_scene.addSimpleText(QString::number(box.position), font());
            number->setBrush(QColor(orderColour));
            number->setPos(own.center().x() + 6, own.top() - number->boundingRect().height() - 4);
        }
    }
}

void DiagramView::markNode(std::optional<std::uint32_t> node)
{
    for (QGraphicsRectItem* box : m_boxes)
        box->setPen(QPen(QColor(inkColour), box->data(0).toUInt() == node ? 3.5 : 1));
}

void DiagramView::fit()
{
    constexpr double smallestReadable = 0.6;
    const QRectF all = m_scene.sceneRect();
    const double factor =
        std::clamp(std::min((width() - 4) / all.width(), (height() - 4) / all.height()), smallestReadable, 1.0);
    setTransform(QTransform::fromScale(factor, factor));
    centerOn(all.topLeft());
    m_needsFit = false;
}

void DiagramView::zoom(double factor)
{
    factor = std::clamp(transform().m11() * factor, 0.02, 4.0) / transform().m11();
    scale(factor, factor);
}

void DiagramView::showEvent(QShowEvent* event)
{
    QGraphicsView::showEvent(event);
    if (m_needsFit)
        fit();
}

void DiagramView::wheelEvent(QWheelEvent* event)
{
    zoom(std::pow(1.2, event->angleDelta().y() / 120.0));
}

void DiagramView::keyPressEvent(QKeyEvent* event)
{
    if (event->key() == Qt::Key_PageUp || event->key() == Qt::Key_PageDown)
        zoom(event->key() == Qt::Key_PageUp ? 1.2 : 1 / 1.2);
    else
        QGraphicsView::keyPressEvent(event);
}

void DiagramView::mousePressEvent(QMouseEvent* event)
{
    QGraphicsView::mousePressEvent(event);
    if (const QGraphicsItem* item = itemAt(event->position().toPoint());
        item && item->topLevelItem()->data(0).isValid())
        emit nodeChosen(item->topLevelItem()->data(0).toUInt());
}

void DiagramView::exportDiagram()
{
    if (!m_scenarioSet)
        return;
    askWhereToSave(this, "Export the diagram", m_session.suggestName(QString("scenario%1").arg(m_diagram.scenario + 1)),
                   {"PDF (*.pdf)", "SVG (*.svg)", "Graphviz (*.dot)"}, [this](const QString& path) {
                       if (m_scenarioSet && (path.endsWith(".dot") || path.endsWith(".gv"))) {
                           m_session.save(path, [scenarioSet = m_scenarioSet, scenario = m_scenario](Output& output,
                                                                                                     const Progress&) {
                               output.write(graphvizSource(std::array{makeDiagram(*scenarioSet, scenario)}));
                           });
                           return;
                       }

                       const QRectF all = m_scene.sceneRect();
                       m_session.save(path, renderPicture(path, all.size().toSize(), [&](QPaintDevice& device) {
                                          QPainter painter(&device);
                                          painter.setRenderHint(QPainter::Antialiasing);
                                          m_scene.render(&painter, QRectF({}, all.size()), all);
                                      }));
                   });
}

} // namespace tickscope
