#include "panels/diagramview.h"

#include "analysis/calls/diagram.h"
#include "common/filedialogs.h"
#include "common/picturefile.h"
#include "common/strings.h"
#include "common/theme.h"
#include "export/graphviz.h"

#include <QBuffer>
#include <QPaintDevice>
#include <QPainter>
#include <QPdfWriter>
#include <QRectF>
#include <QStringList>
#include <QTransform>

#include <algorithm>
#include <array>
#include <cmath>
#include <string>
#include <utility>

namespace tickscope {

namespace {

/// The factor of one notch of the wheel, or one key.
constexpr double zoomStep = 1.2;

/// What is exported is for paper, whatever the window's theme.
Theme paperTheme()
{
    QPalette palette;
    palette.setColor(QPalette::Base, Palette().background);
    palette.setColor(QPalette::Text, Palette().text);
    return Theme(palette);
}

/// A page for each scenario, of the size that its diagram needs.
QByteArray pdfOfAll(const ScenarioSet& scenarioSet, const Colouring& colouring, const QFont& font, const Theme& theme,
                    const Progress& progress)
{
    constexpr std::size_t mostPages = 2000;
    constexpr int dotsPerInch = 96;
    if (scenarioSet.scenarios.size() > mostPages) {
        throw UsageError(
            "There are more than " + groupDigits(mostPages)
            + " scenarios, which is the limit of one PDF: select a range, or set Root, Depth or Fold repeats");
    }

    QBuffer file;
    file.open(QIODevice::WriteOnly);
    QPdfWriter pdf(&file);
    pdf.setResolution(dotsPerInch);
    pdf.setPageMargins({});

    QPainter painter;
    for (const std::uint32_t scenario : scenarioSet.inOrder()) {
        progress.throwIfCancelled();
        const DiagramSheet sheet(makeDiagram(scenarioSet, scenario, DiagramSheet::mostBoxes), colouring, font);
        pdf.setPageSize(QPageSize(sheet.size() / dotsPerInch, QPageSize::Inch, {}, QPageSize::ExactMatch));
        if (painter.isActive())
            pdf.newPage();
        else
            painter.begin(&pdf);
        sheet.paint(painter, theme);
    }
    painter.end();
    return file.data();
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
    setViewportUpdateMode(FullViewportUpdate);
    setAlignment(Qt::AlignLeft | Qt::AlignTop);
}

void DiagramView::setDiagram(ScenarioSetPointer scenarioSet, std::uint32_t scenario, Diagram diagram,
                             const QString& whyNone)
{
    m_whyNone = whyNone;
    viewport()->update();
    if (scenarioSet == m_scenarioSet && scenario == m_scenario)
        return;

    m_scenario = scenario;
    m_scenarioSet = std::move(scenarioSet);
    m_markedNode.reset();
    m_sheet.reset();
    if (m_scenarioSet)
        m_sheet.emplace(std::move(diagram), m_session.workspace.colouring(), font());

    m_scene.setSceneRect({{}, m_sheet ? m_sheet->size() : QSizeF(1, 1)});
    m_needsFit = true;
    if (isVisible())
        fit();
}

void DiagramView::markNode(std::optional<std::uint32_t> node)
{
    m_markedNode = node;
    viewport()->update();
}

void DiagramView::drawBackground(QPainter* painter, const QRectF& area)
{
    const Theme theme(palette());
    painter->fillRect(area, theme.background);
    if (m_sheet) {
        m_sheet->paint(*painter, theme, m_markedNode);
        return;
    }

    painter->save();
    painter->resetTransform();
    painter->setPen(theme.faintText);
    painter->drawText(viewport()->rect(), Qt::AlignCenter | Qt::TextWordWrap, m_whyNone);
    painter->restore();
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
    if (const auto node = m_sheet ? m_sheet->nodeAt(mapToScene(event->position().toPoint())) : std::nullopt)
        emit nodeChosen(*node);
}

void DiagramView::exportDiagram()
{
    if (!m_scenarioSet)
        return;

    const auto save = [this](const QString& path) {
        if (!m_scenarioSet)
            return;
        if (path.endsWith(".dot") || path.endsWith(".gv"))
            saveGraphviz(path);
        else
            savePicture(path);
    };
    const QString name = m_session.suggestName(QString("scenario%1").arg(m_scenarioSet->scenarios[m_scenario].number));
    askWhereToSave(this, "Export the diagram", name, {"PDF (*.pdf)", "SVG (*.svg)", "Graphviz (*.dot)"}, save);
}

void DiagramView::exportAll()
{
    if (!m_scenarioSet)
        return;

    const auto write = [scenarioSet = m_scenarioSet, colouring = m_session.workspace.colouring(), font = font(),
                        theme = paperTheme()](Output& output, const Progress& progress) {
        output.write(pdfOfAll(*scenarioSet, colouring, font, theme, progress).toStdString());
    };
    askWhereToSave(this, "Export all the diagrams", m_session.suggestName("scenarios"), {"PDF (*.pdf)"},
                   [this, write](const QString& path) { m_session.save(path, write); });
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
    const auto draw = [this](QPaintDevice& device) {
        QPainter painter(&device);
        painter.fillRect(m_scene.sceneRect(), paperTheme().background);
        m_sheet->paint(painter, paperTheme());
    };
    m_session.save(path, renderPicture(path, m_sheet->size().toSize(), draw));
}

} // namespace tickscope
