#include "timeline/gestures.h"

#include "timeline/foldkeys.h"
#include "timeline/rowspainter.h"

#include <QMouseEvent>
#include <QPointF>
#include <QWheelEvent>

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>
#include <vector>

namespace tickscope {

namespace {

/// How many pixels from an edge it can be taken hold of, and how far the mouse may move in a click.
constexpr int grip = 4;

} // namespace

Gestures::Drag Gestures::dragFrom(QPoint position) const
{
    const int x = position.x();
    if (x >= m_scene.labelWidth - grip && x < m_scene.labelWidth)
        return Drag::LabelEdge;
    if (x < m_scene.labelWidth)
        return Drag::Name;
    const auto& range = m_session.selection.range();
    if (!range)
        return Drag::Range;
    const double left = m_scene.xOf(range->begin);
    const double right = m_scene.xOf(range->end);
    if (std::abs(x - left) <= grip || std::abs(x - right) <= grip)
        return Drag::RangeEdge;
    // Once the view is zoomed to the selection, a drag among the rows must still be able to make a new one.
    const bool fillsView = right - left > 0.8 * m_scene.plotArea().width();
    const bool isAmongRows = position.y() >= m_scene.rulerHeight;
    if (fillsView && isAmongRows)
        return Drag::Range;
    return x > left && x < right ? Drag::RangeBody : Drag::Range;
}

Qt::CursorShape Gestures::cursorAt(QPoint position) const
{
    switch (m_drag == Drag::None ? dragFrom(position) : m_drag) {
    case Drag::LabelEdge:
        return Qt::SplitHCursor;
    case Drag::RangeEdge:
        return Qt::SizeHorCursor;
    case Drag::RangeBody:
        return m_drag == Drag::None ? Qt::OpenHandCursor : Qt::ClosedHandCursor;
    case Drag::Pan:
        return Qt::ClosedHandCursor;
    default:
        return Qt::ArrowCursor;
    }
}

Gestures::Drag Gestures::dragOfPress(const QMouseEvent& event) const
{
    if (event.button() == Qt::MiddleButton)
        return Drag::Pan;
    if (event.button() != Qt::LeftButton)
        return Drag::None;

    // Shift makes a range of its own even within the selected one.
    const QPoint position = event.position().toPoint();
    if (position.x() >= m_scene.labelWidth && event.modifiers().testFlag(Qt::ShiftModifier))
        return Drag::Range;
    return dragFrom(position);
}

void Gestures::press(const QMouseEvent& event)
{
    m_start = event.position().toPoint();
    m_last = m_start;
    m_hasMoved = false;
    m_anchor = m_scene.timeAt(m_start.x());
    m_drag = dragOfPress(event);

    m_held = m_drag == Drag::Pan ? m_session.viewport.range() : m_session.selection.range().value_or(TimeRange{});
    if (m_drag == Drag::RangeEdge)
        m_anchor = m_anchor < m_held.middle() ? m_held.end : m_held.begin;
}

void Gestures::move(const QMouseEvent& event)
{
    const QPoint position = event.position().toPoint();
    m_hasMoved = m_hasMoved || (position - m_start).manhattanLength() > grip;
    if (m_drag != Drag::None && m_hasMoved)
        drag(position);
    m_last = position;

    if (position.x() >= m_scene.labelWidth)
        m_session.selection.setHover(m_scene.timeAt(position.x()));
    else
        m_session.selection.setHover(std::nullopt);
}

void Gestures::drag(QPoint position)
{
    const Nanos time = m_scene.timeAt(position.x());
    const TimeRange bounds = m_session.viewport.bounds();
    const auto moved = [&](Nanos by) {
        const Nanos furthestBack = std::min<Nanos>(0, bounds.begin - m_held.begin);
        const Nanos furthestOn = std::max<Nanos>(0, bounds.end - m_held.end);
        return m_held.shifted(std::clamp(by, furthestBack, furthestOn));
    };
    if ((m_drag == Drag::Range || m_drag == Drag::RangeEdge) && time != m_anchor) {
        m_session.selection.setRange(TimeRange{std::min(time, m_anchor), std::max(time, m_anchor)});
    } else if (m_drag == Drag::RangeBody) {
        m_session.selection.setRange(moved(time - m_anchor));
    } else if (m_drag == Drag::Pan) {
        constexpr double mostNanos = 9e18;
        const double nanos = (m_start.x() - position.x()) * m_scene.scale().nanosPerPixel();
        m_session.viewport.setRange(moved(std::llround(std::clamp(nanos, -mostNanos, mostNanos))));
        m_host.scrollBy(m_last.y() - position.y());
    } else if (m_drag == Drag::LabelEdge) {
        m_host.setLabelWidth(position.x() + grip / 2);
    }
}

void Gestures::release(const QMouseEvent& event)
{
    const QPoint position = event.position().toPoint();
    const Drag drag = std::exchange(m_drag, Drag::None);
    const bool isOnPlot = drag == Drag::Range || drag == Drag::RangeEdge || drag == Drag::RangeBody;
    if (drag == Drag::Name && m_hasMoved)
        dropName(position);
    else if (drag == Drag::Name)
        clickName(position, event.modifiers());
    else if (isOnPlot && !m_hasMoved)
        clickPlot(position, drag);
}

/// Dragging a name reorders the pinned rows.
void Gestures::dropName(QPoint position)
{
    const auto from = m_scene.lineAt(m_start.y());
    const auto to = m_scene.lineAt(position.y());
    const bool isAmongPinned = position.y() < m_scene.scrollingArea().top();
    if (!from || !to || !isAmongPinned)
        return;

    const auto& pinned = m_session.rows.state().pinned;
    const auto place = std::ranges::find(pinned, to->line->reference()) - pinned.begin();
    if (const auto row = from->line->reference())
        m_session.rows.movePinned(*row, std::size_t(place));
}

void Gestures::clickPlot(QPoint position, Drag drag)
{
    const auto item = m_scene.itemAt(position);
    if (!item && drag == Drag::Range)
        m_session.selection.setRange(std::nullopt);
    m_session.selection.setItem(item);
}

void Gestures::clickName(QPoint position, Qt::KeyboardModifiers modifiers)
{
    const auto placed = m_scene.lineAt(position.y());
    if (!placed)
        return;
    const RowLine line = *placed->line;
    const auto row = line.reference();
    const bool isHeading = !row || m_session.workspace.row(*row).isGroup();
    const bool isOnFoldMark = position.x() < RowsPainter::indentOf(line) + RowsPainter::foldMarkWidth;

    if (RowsPainter::deeperLevelsButton(m_scene, *placed).contains(position)) {
        m_session.rows.toggle(fullDepthKey(line.foldKey));
    } else if (!line.foldKey.empty() && (isHeading || isOnFoldMark)) {
        m_session.rows.toggle(line.foldKey);
    } else if (row) {
        selectRow(*row, modifiers.testFlag(Qt::ControlModifier));
        if (m_session.workspace.row(*row).cpu && !line.foldKey.empty() && modifiers == Qt::NoModifier)
            m_session.rows.toggle(line.foldKey);
    }
}

void Gestures::selectRow(RowReference row, bool isAdded)
{
    SelectionModel& selection = m_session.selection;
    std::vector<RowReference> rows = isAdded ? selection.rows() : std::vector<RowReference>();
    if (std::erase(rows, row) == 0)
        rows.push_back(row);

    if (!isAdded && !selection.isItemHeld())
        selection.setItem(std::nullopt);
    selection.setRowsBesideItem(std::move(rows));
}

void Gestures::doubleClick(const QMouseEvent& event)
{
    const auto item = event.button() == Qt::LeftButton ? m_scene.itemAt(event.position().toPoint()) : std::nullopt;
    if (!item || item->location.range.length() == 0) {
        press(event);
        return;
    }

    m_session.selection.setRange(m_session.workspace.rangeOf(*item));
    m_session.show(*item, {}, Session::Zoom::IfItHasCast);
}

void Gestures::wheel(const QWheelEvent& event)
{
    constexpr double zoomPerTurn = 1.35;
    constexpr double turnsPerView = 10;
    constexpr double rowsPerTurn = 3;

    const QPointF turns = QPointF(event.angleDelta()) / double(QWheelEvent::DefaultDeltasPerStep);
    if (event.modifiers().testFlag(Qt::ControlModifier))
        m_session.viewport.zoom(std::pow(zoomPerTurn, turns.y()), m_scene.timeAt(event.position().x()));
    else if (event.modifiers().testFlag(Qt::ShiftModifier) || std::abs(turns.x()) > std::abs(turns.y()))
        m_session.viewport.pan(-(turns.x() + turns.y()) / turnsPerView);
    else
        m_host.scrollBy(-int(std::lround(turns.y() * rowsPerTurn * m_scene.unit)));
}

} // namespace tickscope
