#include "panels/diagramview.h"

#include "analysis/calls/diagram.h"
#include "common/filedialogs.h"
#include "common/strings.h"
#include "common/theme.h"
#include "export/graphviz.h"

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
#include <QStringList>
#include <QTransform>
#include <QVariant>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <string>
#include <utility>

namespace tickscope {

namespace {

constexpr double padding = 6;
constexpr double columnGap = 44;
constexpr double rowGap = 26;
constexpr QRgb inkColour = 0x1d232b;
constexpr QRgb orderColour = 0x1746c9;

constexpr double margin = 10;
constexpr double arrowLength = 7;
constexpr double arrowHalfWidth = 3;
constexpr double edgeWidth = 1.2;
constexpr double markedFrameWidth = 3.5;

/// The factor of one notch of the wheel, or one key.
constexpr double zoomStep = 1.2;

/// The key under which a box's item keeps its node.
constexpr int nodeKey = 0;

void addArrow(QGraphicsScene& scene, const QPainterPath& path, QPointF direction, const QPen& pen)
{
    const QPointF tip = path.currentPosition();
    const QPointF across(-direction.y(), direction.x());
    const QPointF base = tip - arrowLength * direction;
    const QPolygonF head({tip, base + arrowHalfWidth * across, base - arrowHalfWidth * across});
    scene.addPath(path, pen);
    scene.addPolygon(head, Qt::NoPen, pen.color());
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
    addHeading();
    for (const Diagram::Box& box : m_diagram.boxes)
        addBox(box);
    placeBoxes();
    addEdges();
    m_scene.setSceneRect(m_scene.itemsBoundingRect().adjusted(-margin, -margin, margin, margin));

    m_needsFit = true;
    if (isVisible())
        fit();
}

void DiagramView::addHeading()
{

    QString title = toDisplayText(m_diagram.title) + '\n' + toDisplayText(m_diagram.figures);
    if (!m_diagram.caveat.empty())
        title += '\n' + toDisplayText(m_diagram.caveat);
    if (m_diagram.folded > 0)
        title += "\nToo large to read: " + countText(m_diagram.folded)
               + " calls are folded. The call tree and the DOT export have them all.";

    QGraphicsSimpleTextItem* heading = m_scene.addSimpleText(title, font());
    heading->setBrush(QColor(inkColour));
    heading->setPos(0, -heading->boundingRect().height() - margin);
}

void DiagramView::addBox(const Diagram::Box& box)
{
    // The name's hue on the timeline, but always pale, as the page is white in either theme.
    constexpr int saturation = 160;
    constexpr int lightness = 195;
    const ScenarioNode& node = m_scenarioSet->nodesOf(m_scenario)[box.node];
    const int hue = Theme(palette()).named(m_scenarioSet->nameOf(node)).hslHue();
    QGraphicsRectItem* frame = m_scene.addRect({}, QPen(inkColour), QColor::fromHsl(hue, saturation, lightness));
    frame->setData(nodeKey, box.node);
    m_boxes.push_back(frame);

    QStringList lines;
    for (const std::string& line : box.lines)
        lines << toDisplayText(excerpt(line));
    auto* text = new QGraphicsSimpleTextItem(lines.join('\n'), frame);
    text->setFont(font());
    text->setBrush(QColor(inkColour));
    text->setPos(padding, padding);
    frame->setRect(text->boundingRect().adjusted(0, 0, 2 * padding, 2 * padding));
}

void DiagramView::placeBoxes()
{
    // The boxes of one depth share a width, and all share a height.
    std::vector<double> widths;
    double height = 0;
    for (std::size_t index = 0; index < m_boxes.size(); ++index) {
        const std::size_t depth = m_diagram.boxes[index].depth;
        const QRectF needed = m_boxes[index]->rect();
        widths.resize(std::max(widths.size(), depth + 1));
        widths[depth] = std::max(widths[depth], needed.width());
        height = std::max(height, needed.height());
    }

    // A first child stands beside its parent, and every other box on a line of its own.
    double y = 0;
    for (std::size_t index = 0; index < m_boxes.size(); ++index) {
        const Diagram::Box& box = m_diagram.boxes[index];
        if (box.previousSibling)
            y += height + rowGap;
        const double x = std::accumulate(widths.begin(), widths.begin() + box.depth, box.depth * columnGap);
        m_boxes[index]->setRect(0, 0, widths[box.depth], height);
        m_boxes[index]->setPos(x, y);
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
            addArrow(m_scene, call, {1, 0}, QPen(QColor(inkColour), edgeWidth));
        }

        if (box.previousSibling) {
            QPainterPath order({own.center().x(), areaOf(*box.previousSibling).bottom()});
            order.lineTo(own.center().x(), own.top());
            addArrow(m_scene, order, {0, 1}, QPen(QColor(orderColour), edgeWidth, Qt::DashLine));
            QGraphicsSimpleTextItem* number = m_scene.addSimpleText(QString::number(box.position), font());
            number->setBrush(QColor(orderColour));
            number->setPos(own.center().x() + 6, own.top() - number->boundingRect().height() - 4);
        }
    }
}

void DiagramView::markNode(std::optional<std::uint32_t> node)
{
    for (QGraphicsRectItem* box : m_boxes) {
        const bool isMarked = box->data(nodeKey).toUInt() == node;
        box->setPen(QPen(QColor(inkColour), isMarked ? markedFrameWidth : 1));
    }
}

void DiagramView::fit()
{
    constexpr double smallestReadable = 0.6;
    constexpr int border = 4;
    const QRectF all = m_scene.sceneRect();
    const double toFit = std::min((width() - border) / all.width(), (height() - border) / all.height());
    const double factor = std::clamp(toFit, smallestReadable, 1.0);
    setTransform(QTransform::fromScale(factor, factor));
    centerOn(all.topLeft());
    m_needsFit = false;
}

void DiagramView::zoom(double factor)
{
    constexpr double smallest = 0.02;
    constexpr double largest = 4;
    const double current = transform().m11();
    const double allowed = std::clamp(current * factor, smallest, largest) / current;
    scale(allowed, allowed);
}

void DiagramView::showEvent(QShowEvent* event)
{
    QGraphicsView::showEvent(event);
    if (m_needsFit)
        fit();
}

void DiagramView::wheelEvent(QWheelEvent* event)
{
    const double notches = event->angleDelta().y() / double(QWheelEvent::DefaultDeltasPerStep);
    zoom(std::pow(zoomStep, notches));
}

void DiagramView::keyPressEvent(QKeyEvent* event)
{
    if (event->key() == Qt::Key_PageUp)
        zoom(zoomStep);
    else if (event->key() == Qt::Key_PageDown)
        zoom(1 / zoomStep);
    else
        QGraphicsView::keyPressEvent(event);
}

void DiagramView::mousePressEvent(QMouseEvent* event)
{
    QGraphicsView::mousePressEvent(event);
    const QGraphicsItem* item = itemAt(event->position().toPoint());
    if (!item)
        return;

    const QVariant node = item->topLevelItem()->data(nodeKey);
    if (node.isValid())
        emit nodeChosen(node.toUInt());
}

void DiagramView::exportDiagram()
{
    if (!m_scenarioSet)
        return;

    const auto save = [this](const QString& path) {
        const bool isGraphviz = path.endsWith(".dot") || path.endsWith(".gv");
        if (isGraphviz && m_scenarioSet)
            saveGraphviz(path);
        else
            savePicture(path);
    };
    const QString name = m_session.suggestName(QString("scenario%1").arg(m_diagram.scenario + 1));
    askWhereToSave(this, "Export the diagram", name, {"PDF (*.pdf)", "SVG (*.svg)", "Graphviz (*.dot)"}, save);
}

void DiagramView::saveGraphviz(const QString& path)
{
    // The diagram on screen may have calls folded away, and the file has them all.
    m_session.save(path, [scenarioSet = m_scenarioSet, scenario = m_scenario](Output& output, const Progress&) {
        const std::array diagrams{makeDiagram(*scenarioSet, scenario)};
        output.write(graphvizSource(diagrams));
    });
}

void DiagramView::savePicture(const QString& path)
{
    const QRectF all = m_scene.sceneRect();
    const auto draw = [&](QPaintDevice& device) {
        QPainter painter(&device);
        painter.setRenderHint(QPainter::Antialiasing);
        m_scene.render(&painter, QRectF({}, all.size()), all);
    };
    m_session.save(path, renderPicture(path, all.size().toSize(), draw));
}

} // namespace tickscope
