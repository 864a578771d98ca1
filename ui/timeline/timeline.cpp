#include "timeline/timeline.h"

#include "analysis/scheduling/processes.h"
#include "common/picturefile.h"
#include "common/strings.h"
#include "timeline/foldkeys.h"
#include "timeline/picking.h"

#include <QHelpEvent>
#include <QInternal>
#include <QMouseEvent>
#include <QNativeGestureEvent>
#include <QPaintDevice>
#include <QRect>
#include <QScrollBar>
#include <QSize>
#include <QToolTip>
#include <QWheelEvent>

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace tickscope {

Timeline::Timeline(Session& session, QWidget* parent)
    : QWidget(parent)
    , m_session(session)
    , m_scene(session)
    , m_theme(palette())
    , m_rows(m_scene, m_theme)
    , m_plot(this, m_scene, m_theme, m_rows)
    , m_scrollBar(new QScrollBar(Qt::Vertical, this))
    , m_gestures(m_scene, {[this](int pixels) { scrollBy(pixels); }, [this](int width) { setLabelWidth(width); }})
    , m_layoutJob([this](const QString& cause) {
        showInPlaceOfRows("The rows are not listed, so filter them to fewer. " + cause);
    })
{
    setAccessibleName("Timeline");
    setFocusPolicy(Qt::StrongFocus);
    setMouseTracking(true);
    setMinimumSize(400, 110);
    m_scrollBar->setAccessibleName("Scroll the rows");
    m_scrollBar->setCursor(Qt::ArrowCursor);
    connect(m_scrollBar, &QScrollBar::valueChanged, this, [this](int value) {
        m_scene.scroll = value;
        m_session.rows.scroll = value;
        invalidate(Stale::Rows);
    });
    m_drawTimer.setSingleShot(true);
    connect(&m_drawTimer, &QTimer::timeout, this, &Timeline::flush);
    m_layoutTimer.setSingleShot(true);
    constexpr int restMilliseconds = 120;
    m_layoutTimer.setInterval(restMilliseconds);
    connect(&m_layoutTimer, &QTimer::timeout, this, &Timeline::layOut);
    watchSession();
    applyLook();
}

void Timeline::watchSession()
{
    const Workspace* workspace = &m_session.workspace;
    const SelectionModel* selection = &m_session.selection;
    const auto redrawRows = [this] { invalidate(Stale::Rows); };
    const auto redrawOverlay = [this] { invalidate(Stale::Overlay); };
    connect(workspace, &Workspace::tracesAboutToChange, this, [this] { m_gestures.cancel(); });
    connect(workspace, &Workspace::tracesChanged, this, [this] {
        m_rows.forgetColours();
        m_layoutJob.cancel();
        m_reveal.reset();
        m_wantedScroll.reset();
        Job::release(std::make_shared<RowLayout>(std::exchange(m_scene.layout, {})));
        m_scrollBar->setValue(0);
        layOut();
        if (m_layoutJob.isRunning())
            showInPlaceOfRows("Arranging the rows…");
    });
    connect(workspace, &Workspace::derivedRowsChanged, this, [this](bool areOthers) {
        m_rows.forgetColours();
        if (areOthers)
            layOut();
        else
            invalidate(Stale::Rows);
    });
    connect(workspace, &Workspace::optionChanged, this, [this](const OptionSpec* option) {
        if (option == &groupThreadsOption)
            layOut();
    });
    connect(workspace, &Workspace::offsetsChanged, this, &Timeline::layOut);
    connect(&m_session.rows, &RowArrangement::changed, this, &Timeline::layOut);
    connect(&m_session.viewport, &Viewport::changed, this, [this] {
        if (m_session.rows.state().hidesEmptyRows)
            m_layoutTimer.start();
        invalidate(Stale::Rows);
    });
    connect(&m_session.rows, &RowArrangement::scrollRequested, this, &Timeline::scrollOnceLaidOut);

    // The findings come with the highlights, and move rows to the top.
    connect(workspace, &Workspace::highlightsChanged, this, &Timeline::layOut);
    connect(workspace, &Workspace::baselineChanged, this, [this] {
        m_scene.baselineCurves = BaselineCurves(m_session.workspace);
        invalidate(Stale::Rows);
    });
    connect(selection, &SelectionModel::rangeChanged, this, [this] {
        if (!m_scene.baselineCurves.empty())
            invalidate(Stale::Rows);
    });
    connect(workspace, &Workspace::bookmarksChanged, this, redrawOverlay);
    connect(&m_session.filter, &EventFilter::changed, this, redrawOverlay);
    for (const auto changed :
         {&SelectionModel::rowsChanged, &SelectionModel::sampleMarksChanged, &SelectionModel::chainChanged})
        connect(selection, changed, this, redrawRows);
    for (const auto changed : {&SelectionModel::rangeChanged, &SelectionModel::itemChanged,
                               &SelectionModel::eventChanged, &SelectionModel::hoverChanged})
        connect(selection, changed, this, redrawOverlay);
    connect(selection, &SelectionModel::revealRequested, this, &Timeline::reveal);
}

void Timeline::invalidate(Stale stale)
{
    m_stale = std::max(m_stale, stale);
    if (!m_drawTimer.isActive())
        m_drawTimer.start(0);
}

void Timeline::flush()
{
    const Stale stale = std::exchange(m_stale, Stale::Nothing);
    if (stale == Stale::Rows)
        m_plot.drawAll();
    else if (stale == Stale::Overlay)
        m_plot.drawOverlay();
}

void Timeline::layOut()
{
    LayoutRequest request(m_session, m_scene.unit, height());
    if (request.isSmall()) {
        m_layoutJob.cancel();
        takeLayout(layOutRows(request, {}));
        return;
    }

    const auto work = [request = std::move(request)](Progress& progress) { return layOutRows(request, progress); };
    m_layoutJob.start(work, [this](RowLayout layout) { takeLayout(std::move(layout)); });
}

std::optional<RowReference> Timeline::selectedRowInSight() const
{
    const auto& selected = m_session.selection.rows();
    const RowLine* line = selected.empty() ? nullptr : m_scene.layout.scrolling.find(selected.front());
    const bool isInSight = line && line->top >= m_scene.scroll && line->top < m_scene.scroll + m_scrollBar->pageStep();
    return isInSight ? std::optional(selected.front()) : std::nullopt;
}

void Timeline::takeLayout(RowLayout layout)
{
    // The line at the top stays there, whatever comes or goes above it.
    const auto atTop = m_scene.layout.scrolling.between(m_scene.scroll, m_scene.scroll + 1);
    const auto anchor = atTop.empty() || m_scene.scroll == 0 ? std::nullopt : atTop.front().reference();
    const int within = anchor ? m_scene.scroll - atTop.front().top : 0;
    const std::optional<RowReference> watched = selectedRowInSight();

    Job::release(std::make_shared<RowLayout>(std::exchange(m_scene.layout, std::move(layout))));
    place();
    if (const auto scroll = std::exchange(m_wantedScroll, std::nullopt)) {
        m_scrollBar->setValue(*scroll);
    } else if (const RowLine* line = anchor ? m_scene.layout.scrolling.find(*anchor) : nullptr) {
        m_scrollBar->setValue(line->top + std::min(within, line->height - 1));

        // A new limit or deadline can move the selected row up among those with a finding, and the view goes with it.
        const RowLine* moved = watched ? m_scene.layout.scrolling.find(*watched) : nullptr;
        if (moved && moved->top + moved->height <= m_scene.scroll)
            scrollToLine(*moved, 0);
    }

    emit rowsLaidOut();
    goOnRevealing();
}

void Timeline::showInPlaceOfRows(const QString& text)
{
    m_scene.layout = {};
    m_scene.layout.scrolling.append({.title = text.toStdString(), .height = m_scene.unit});
    place();
}

void Timeline::scrollOnceLaidOut(int pixels)
{
    if (m_layoutJob.isRunning())
        m_wantedScroll = pixels;
    else
        m_scrollBar->setValue(pixels);
}

int Timeline::heightOfContent() const
{
    // Rows that are too many to be laid out at once need all the room that there is.
    if (m_layoutJob.isRunning())
        return QWIDGETSIZE_MAX;
    return m_scene.rulerHeight + m_scene.layout.pinned.height() + m_scene.layout.scrolling.height() + m_scene.unit;
}

void Timeline::place()
{
    const int barWidth = m_scrollBar->sizeHint().width();
    m_scene.size = {width() - barWidth, height()};
    m_scene.labelWidth = std::min(m_wantedLabelWidth, width() * 2 / 3);
    m_plot.widget()->setGeometry(QRect({}, m_scene.size));
    m_scrollBar->setGeometry(m_scene.size.width(), m_scene.rulerHeight, barWidth, height() - m_scene.rulerHeight);
    const int page = m_scene.scrollingArea().height();
    m_scrollBar->setRange(0, std::max(0, m_scene.layout.scrolling.height() - page));
    m_scrollBar->setPageStep(page);
    m_scrollBar->setSingleStep(m_scene.unit);
    emit plotMoved(m_scene.labelWidth, m_scene.size.width());
    invalidate(Stale::Rows);
}

void Timeline::scrollBy(int pixels)
{
    m_scrollBar->setValue(m_scrollBar->value() + pixels);
}

void Timeline::setLabelWidth(int labelWidth)
{
    constexpr int narrowest = 80;
    m_wantedLabelWidth = std::max(narrowest, labelWidth);
    place();
}

void Timeline::applyLook()
{
    m_theme = Theme(palette());
    m_rows.setFont(font());
    m_rows.forgetColours();
    m_scene.unit = fontMetrics().height() + 3;
    m_scene.rulerHeight = 2 * fontMetrics().height() + 7;
    const int longLabelWidth = fontMetrics().horizontalAdvance("vector251:call_function_single 00.00 ms");
    m_wantedLabelWidth = std::max(m_wantedLabelWidth, longLabelWidth);
    layOut();
}

void Timeline::reveal(RowReference row, std::uint32_t depth)
{
    m_reveal = {row, depth};
    if (m_session.rows.state().hidesEmptyRows)
        layOut();
    goOnRevealing();
}

/// A remedy changes the arrangement, and so leads here again once that has been laid out.
void Timeline::goOnRevealing()
{
    if (!m_reveal || m_layoutJob.isRunning())
        return;

    const Reveal wanted = *m_reveal;
    const auto placed = m_scene.find(wanted.row);
    const bool isLaidOut = placed && (wanted.depth == 0 || wanted.depth < placed->line->levels);
    if (!isLaidOut && wanted.remedy == Reveal::Remedy::Uncover) {
        m_reveal->remedy = Reveal::Remedy::ClearFilter;
        m_session.rows.edit(
            [&](RowArrangement::State& state) { uncover(m_session.workspace, state, wanted.row, wanted.depth); });
        return;
    }
    if (!isLaidOut && wanted.remedy == Reveal::Remedy::ClearFilter && !m_session.rows.state().filter.isEmpty()) {
        m_reveal->remedy = Reveal::Remedy::None;
        m_session.rows.edit([](RowArrangement::State& state) { state.filter.clear(); });
        return;
    }

    m_reveal.reset();
    if (placed && !m_scene.layout.pinned.find(wanted.row))
        scrollToLine(*placed->line, wanted.depth);
}

void Timeline::scrollToLine(const RowLine& line, std::uint32_t depth)
{
    const int page = m_scene.scrollingArea().height();
    const int top = line.top + (depth == 0 ? 0 : line.roomAbove + int(depth) * m_scene.unit);
    const int bottom = std::min(line.top + line.height, top + page / 2);
    const int below = bottom - (m_scene.scroll + page);
    // A row just below is brought in by a short scroll, so that the CPUs above it stay in view.
    if (below > 0 && below < page / 2)
        m_scrollBar->setValue(m_scene.scroll + below + m_scene.unit);
    else if (below > 0 || top < m_scene.scroll)
        m_scrollBar->setValue(top - page / 3);
}

void Timeline::selectNeighbour(int step)
{
    std::vector<RowReference> rows;
    for (const LineList* list : {&m_scene.layout.pinned, &m_scene.layout.scrolling}) {
        for (const RowLine& line : list->lines()) {
            if (const auto row = line.reference())
                rows.push_back(*row);
        }
    }
    if (rows.empty() || selectCallerOrCallee(step > 0))
        return;

    const auto& selected = m_session.selection.rows();
    const auto placed = selected.empty() ? std::nullopt : m_scene.find(selected.back());
    const auto current = placed ? std::ranges::find(rows, placed->line->reference()) : rows.end();
    std::ptrdiff_t place = 0;
    if (current != rows.end())
        place = std::clamp<std::ptrdiff_t>(current - rows.begin() + step, 0, std::ssize(rows) - 1);

    const RowReference next = rows[std::size_t(place)];
    m_session.selection.setRows({next});
    reveal(next, 0);
}

/// Within a row of calls, the keys go from a call to its caller and its first callee. Returns whether there was one.
bool Timeline::selectCallerOrCallee(bool isCallee)
{
    const auto item = m_session.selection.item();
    if (!item || !item->location.depth || !item->location.row)
        return false;

    const RowReference reference{item->trace, *item->location.row};
    const Row& row = m_session.workspace.row(reference);
    const std::uint32_t depth = *item->location.depth;
    const TimeRange call = item->location.range;

    std::optional<Location> other;
    if (isCallee)
        other = pickBeside({row, reference.row, depth + 1}, call.begin - 1, true);
    else if (depth > 0)
        other = pickAt({row, reference.row, depth - 1}, call.middle(), 0);
    if (!other || !other->range.touches(call))
        return false;
    // The first callee of the next call can begin just as this one ends.
    if (isCallee && other->range.end > call.end)
        return false;

    m_session.selection.setItem(Item{item->trace, *other});
    reveal(reference, other->depth.value_or(0));
    return true;
}

void Timeline::foldSelected()
{
    if (m_session.selection.rows().empty())
        return;
    RowReference row = m_session.selection.rows().back();
    auto placed = m_scene.find(row);
    const auto parent = m_session.workspace.row(row).parent;
    if (parent && placed && placed->line->foldKey.empty()) {
        row.row = *parent;
        placed = m_scene.find(row);
        m_session.selection.setRows({row});
    }

    if (placed && !placed->line->foldKey.empty())
        m_session.rows.toggle(std::string(placed->line->foldKey));
}

QByteArray Timeline::picture(const QString& path)
{
    return renderPicture(path, m_scene.size,
                         [this](QPaintDevice& device) { m_plot.drawOn(device, device.devType() != QInternal::Image); });
}

QString Timeline::tipAt(QPoint position) const
{
    const Workspace& workspace = m_session.workspace;
    if (const auto item = m_scene.itemAt(position)) {
        const Trace& trace = *workspace.traces()[item->trace].trace;
        const Description description =
            describeLocation(trace, workspace.row(item->row().value_or(RowReference{})), item->location);
        QString tip = "<p style='white-space:pre'><b>" + escaped(excerpt(description.title)) + "</b><br>"
                    + rangeText(workspace.rangeOf(*item), trace.unit);
        if (const std::string caveat = trace.timeCaveat(); !caveat.empty())
            tip += ", " + escaped(caveat);
        for (const Fact& fact : description.facts)
            tip += "<br>" + escaped(excerpt(fact.name)) + ": " + escaped(excerpt(fact.value));
        return tip + "</p>";
    }

    const auto placed = m_scene.lineAt(position.y());
    const auto row = placed ? placed->line->reference() : std::nullopt;
    if (!row || position.x() >= m_scene.labelWidth)
        return {};
    const Row& named = workspace.row(*row);
    const QString key = "\nThreads, with interrupts along their lower edge, the frequency as a line, and the C-states "
                        "beneath. A click on the name gives each a row.";
    return plainTip(toDisplayText(named.title()) + (named.cpu && placed->line->isFolded ? key : QString()));
}

/// Returns whether it was an event of the mouse or the touchpad that the timeline acts on.
bool Timeline::handlePointer(QEvent& event)
{
    const auto* mouse = dynamic_cast<QMouseEvent*>(&event);
    const auto* pinch = dynamic_cast<QNativeGestureEvent*>(&event);

    if (mouse && event.type() == QEvent::MouseButtonPress) {
        m_gestures.press(*mouse);
    } else if (mouse && event.type() == QEvent::MouseButtonRelease) {
        m_gestures.release(*mouse);
    } else if (mouse && event.type() == QEvent::MouseButtonDblClick) {
        m_gestures.doubleClick(*mouse);
    } else if (mouse && event.type() == QEvent::MouseMove) {
        m_gestures.move(*mouse);
        setCursor(m_gestures.cursorAt(mouse->position().toPoint()));
    } else if (const auto* wheel = dynamic_cast<QWheelEvent*>(&event)) {
        m_gestures.wheel(*wheel);
    } else if (pinch && pinch->gestureType() == Qt::ZoomNativeGesture) {
        m_session.viewport.zoom(std::exp(pinch->value()), m_scene.timeAt(pinch->position().x()));
    } else if (const auto* help = dynamic_cast<QHelpEvent*>(&event)) {
        // The tip goes as soon as the mouse leaves this square, since the next item may be a pixel away.
        const QRect square(help->pos() - QPoint(2, 2), QSize(5, 5));
        QToolTip::showText(help->globalPos(), tipAt(help->pos()), this, square);
    } else {
        return false;
    }
    return true;
}

bool Timeline::event(QEvent* event)
{
    if (handlePointer(*event)) {
        event->accept();
        return true;
    }

    if (event->type() == QEvent::Leave)
        m_session.selection.setHover(std::nullopt);
    else if (event->type() == QEvent::PaletteChange || event->type() == QEvent::FontChange)
        applyLook();
    return QWidget::event(event);
}

void Timeline::resizeEvent(QResizeEvent*)
{
    place();
    flush();
}

void Timeline::keyPressEvent(QKeyEvent* event)
{
    switch (event->key()) {
    case Qt::Key_PageUp:
        m_scrollBar->triggerAction(QScrollBar::SliderPageStepSub);
        break;
    case Qt::Key_PageDown:
        m_scrollBar->triggerAction(QScrollBar::SliderPageStepAdd);
        break;
    case Qt::Key_Home:
        m_scrollBar->triggerAction(QScrollBar::SliderToMinimum);
        break;
    case Qt::Key_End:
        m_scrollBar->triggerAction(QScrollBar::SliderToMaximum);
        break;
    default:
        QWidget::keyPressEvent(event);
    }
}

void Timeline::contextMenuEvent(QContextMenuEvent* event)
{
    const auto placed = event->reason() == QContextMenuEvent::Mouse ? m_scene.lineAt(event->pos().y()) : std::nullopt;
    const auto row = placed ? placed->line->reference() : std::nullopt;
    const auto item = placed ? m_scene.itemAt(event->pos()) : std::nullopt;
    if (item) {
        m_session.selection.setItem(item);
    } else if (row && std::ranges::count(m_session.selection.rows(), *row) == 0) {
        // The menu is for pinning or hiding the row, which must not cost the explanation that is being read.
        m_session.selection.setRowsBesideItem({*row});
    }
    emit menuWanted(event->globalPos());
}

} // namespace tickscope
