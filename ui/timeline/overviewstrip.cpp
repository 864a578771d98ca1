#include "timeline/overviewstrip.h"

#include "common/strings.h"
#include "timeline/overview.h"

#include <QColor>
#include <QPainter>
#include <QPalette>
#include <QPen>
#include <QRect>

#include <algorithm>

namespace tickscope {

namespace {

constexpr int markHeight = 6;

} // namespace

OverviewStrip::OverviewStrip(Session& session, QWidget* parent)
    : QWidget(parent)
    , m_session(session)
    , m_job([this](const QString& cause) {
        m_failure = "The load is not shown: " + cause;
        redrawBackdrop();
    })
{
    setAccessibleName("Overview of the whole trace");
    setFixedHeight(2 * fontMetrics().height() + 4);
    setMouseTracking(true);
    setAttribute(Qt::WA_OpaquePaintEvent);
    for (const auto changed : {&Workspace::tracesChanged, &Workspace::offsetsChanged})
        connect(&session.workspace, changed, this, &OverviewStrip::findLoad);
    for (const auto changed :
         {&Workspace::highlightsChanged, &Workspace::bookmarksChanged, &Workspace::baselineChanged})
        connect(&session.workspace, changed, this, &OverviewStrip::redrawBackdrop);
    for (const auto changed : {&SelectionModel::sampleMarksChanged, &SelectionModel::searchResultChanged})
        connect(&session.selection, changed, this, &OverviewStrip::redrawBackdrop);
    connect(&session.filter, &EventFilter::changed, this, &OverviewStrip::redrawBackdrop);
    connect(&session.selection, &SelectionModel::rangeChanged, this, qOverload<>(&QWidget::update));
    connect(&session.viewport, &Viewport::changed, this, qOverload<>(&QWidget::update));
}

void OverviewStrip::setEdges(int left, int right)
{
    if (left == m_left && right == m_right)
        return;
    m_left = left;
    m_right = right;
    findLoad();
}

void OverviewStrip::findLoad()
{
    const auto work = [traces = m_session.workspace.traces(), scale = scale()](Progress&) {
        std::vector<float> load(std::size_t(scale.width()));
        for (const PlacedTrace& placed : traces)
            std::ranges::transform(load, loadProfile(*placed.trace, scale.shifted(-placed.offset)), load.begin(),
                                   [](float a, float b) { return std::max(a, b); });
        return load;
    };

    m_job.start(work, [this](std::vector<float> load) {
        m_load = std::move(load);
        redrawBackdrop();
    });
    m_load.clear();
    m_failure.clear();
    redrawBackdrop();
}

void OverviewStrip::redrawBackdrop()
{
    m_backdrop = {};
    update();
}

void OverviewStrip::changeEvent(QEvent*)
{
    redrawBackdrop();
}

QRectF OverviewStrip::boxOf(TimeRange range) const
{
    const auto xOf = [&](Nanos time) { return m_left + std::clamp<double>(scale().xOf(time), 0, m_right - m_left); };
    const double left = xOf(range.begin);
    const double width = std::max(3.0, xOf(range.end) - left);
    return {std::min(left, m_right - width), 0, width, double(height())};
}

void OverviewStrip::drawBackdrop()
{
    const Theme theme(palette());
    const Workspace& workspace = m_session.workspace;
    m_backdrop = QPixmap(size() * devicePixelRatioF());
    m_backdrop.setDevicePixelRatio(devicePixelRatioF());
    m_backdrop.fill(palette().color(QPalette::Window));
    QPainter painter(&m_backdrop);
    painter.setFont(font());
    painter.setPen(theme.faintText);
    const QString length = toDisplayText(formatDuration(workspace.range().length(), workspace.unit()));
    painter.drawText(QRect(6, 0, m_left - 12, height()), Qt::AlignRight | Qt::AlignVCenter, "whole trace, " + length);
    painter.fillRect(m_left, 0, m_right - m_left, height(), theme.background);

    painter.drawText(QRect(m_left, 0, m_right - m_left, height()), Qt::AlignCenter, m_failure);

    drawLoad(painter, theme);
    drawMarks(painter, theme);
}

void OverviewStrip::drawLoad(QPainter& painter, const Theme& theme) const
{
    for (std::size_t x = 0; x < m_load.size(); ++x) {
        // The view's frame would cover a lower bar.
        const int least = m_load[x] > 0 ? 5 : 0;
        const int bar = std::max(least, int(std::min(1.0F, m_load[x]) * float(height() - markHeight)));
        painter.fillRect(m_left + int(x), height() - bar, 1, bar, theme.tinted(theme.text, 0.42));
    }
}

void OverviewStrip::drawMarks(QPainter& painter, const Theme& theme) const
{
    const Workspace& workspace = m_session.workspace;
    std::vector<PixelRun> runs;
    const auto mark = [&](const SpanTrack& track, Nanos offset, int top, const QColor& colour, int tall = markHeight) {
        sampleSpans(track, scale().shifted(-offset), runs);
        for (const PixelRun& run : runs)
            painter.fillRect(m_left + run.left, top, std::max(2, run.right - run.left), tall, colour);
    };

    for (std::size_t trace = 0; trace < workspace.traces().size(); ++trace) {
        const Nanos offset = workspace.traces()[trace].offset;
        if (const Highlights* highlights = workspace.highlights(trace)) {
            mark(highlights->united.all, offset, 0, theme.lesserHighlight);
            mark(highlights->united.worst, offset, 0, theme.highlight, 2 * markHeight);
        }
    }

    if (const auto& sampleMarks = m_session.selection.sampleMarks())
        mark(sampleMarks->united, workspace.traces()[sampleMarks->distribution.trace].offset, markHeight + 1,
             theme.accent);
    if (const auto& result = m_session.selection.searchResult())
        mark(result->marks, 0, 2 * markHeight + 2, theme.colourOf(SpanStyle::Boosted));
    if (const auto& matches = m_session.filter.matches()) {
        for (const int column : matches->columnsIn(workspace.traces(), workspace.range(), m_right - m_left))
            painter.fillRect(m_left + column, 2 * markHeight + 2, 2, markHeight, theme.colourOf(SpanStyle::Boosted));
    }
    if (const auto baseline = workspace.baselineOnTimeline())
        painter.fillRect(boxOf(*baseline).adjusted(0, height() - markHeight, 0, 0), theme.baseline);
    for (const Bookmark& bookmark : workspace.bookmarks())
        painter.fillRect(boxOf(bookmark.range).adjusted(0, height() - markHeight, 0, 0), theme.mark);
}

void OverviewStrip::paintEvent(QPaintEvent*)
{
    if (m_backdrop.size() != size() * devicePixelRatioF())
        drawBackdrop();
    const Theme theme(palette());
    QPainter painter(this);
    painter.drawPixmap(0, 0, m_backdrop);
    if (const auto& range = m_session.selection.range()) {
        QColor veil = theme.accent;
        veil.setAlpha(70);
        painter.fillRect(boxOf(*range), veil);
    }

    const QRectF handle = boxOf(m_session.viewport.range());
    QColor shade = theme.text;
    shade.setAlpha(26);
    painter.fillRect(QRectF(m_left, 0, handle.left() - m_left, height()), shade);
    painter.fillRect(QRectF(handle.right(), 0, m_right - handle.right(), height()), shade);
    painter.setPen(QPen(theme.accent, 2));
    painter.drawRect(handle.adjusted(0, 1, 0, -1));
}

OverviewStrip::Drag OverviewStrip::dragFrom(double x) const
{
    constexpr double grip = 4;
    const QRectF handle = boxOf(m_session.viewport.range());
    if (m_session.viewport.range() == m_session.viewport.bounds())
        return Drag::NewView;
    const bool isOnEdge = std::abs(x - handle.left()) <= grip || std::abs(x - handle.right()) <= grip;
    return isOnEdge && handle.width() > 4 * grip ? Drag::Edge : Drag::Handle;
}

void OverviewStrip::mousePressEvent(QMouseEvent* event)
{
    const double x = event->position().x();
    Viewport& viewport = m_session.viewport;
    m_drag = dragFrom(x);
    m_anchor = scale().timeAt(x - m_left);
    if (m_drag == Drag::Handle && x >= m_left && !boxOf(viewport.range()).contains(event->position()))
        viewport.jumpTo(viewport.range().shifted(m_anchor - viewport.range().middle()));
    m_held = viewport.range();
    if (m_drag == Drag::Edge)
        m_anchor = m_anchor < m_held.middle() ? m_held.end : m_held.begin;
}

void OverviewStrip::mouseMoveEvent(QMouseEvent* event)
{
    const Nanos time = scale().timeAt(event->position().x() - m_left);
    if (event->buttons() == Qt::NoButton)
        setCursor(dragFrom(event->position().x()) == Drag::Edge ? Qt::SizeHorCursor : Qt::ArrowCursor);
    else if (m_drag == Drag::Handle)
        m_session.viewport.setRange(
            {saturatingSum(m_held.begin, time - m_anchor), saturatingSum(m_held.end, time - m_anchor)});
    else if (time != m_anchor)
        m_session.viewport.setRange({std::min(time, m_anchor), std::max(time, m_anchor)});
}

void OverviewStrip::mouseDoubleClickEvent(QMouseEvent*)
{
    m_session.viewport.jumpTo(m_session.viewport.bounds());
}

void OverviewStrip::wheelEvent(QWheelEvent* event)
{
    constexpr double zoomPerTurn = 1.35;
    const double turns = event->angleDelta().y() / double(QWheelEvent::DefaultDeltasPerStep);
    m_session.viewport.zoom(std::pow(zoomPerTurn, turns), m_session.viewport.range().middle());
}

} // namespace tickscope
