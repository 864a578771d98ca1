#include "timeline/gestures.h"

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
    return x > left && x < right && (!fillsView || position.y() < m_scene.rulerHeight) ? Drag::RangeBody : Drag::Range;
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

void Gestures::press(const QMouseEvent& event)
{
    m_start = m_last = event.position().toPoint();
    m_hasMoved = false;
    m_anchor = m_scene.timeAt(m_start.x());
    m_drag = event.button() == Qt::MiddleButton ? Drag::Pan
           : event.button() == Qt::LeftButton   ? dragFrom(m_start)
                                                : Drag::None;
    if (m_drag != Drag::Pan && m_drag != Drag::None && m_start.x() >= m_scene.labelWidth
        && event.modifiers().testFlag(Qt::ShiftModifier))
        m_drag = Drag::Range;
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
    m_session.selection.setHover(position.x() >= m_scene.labelWidth ? std::optional(m_scene.timeAt(position.x()))
                                                                    : std::nullopt);
}

void Gestures::drag(QPoint position)
{
    const Nanos time = m_scene.timeAt(position.x());
    const TimeRange bounds = m_session.viewport.bounds();
    const auto moved = [&](Nanos by) {
        return m_held.shifted(std::clamp(by, std::min<Nanos>(0, bounds.begin - m_held.begin),
                                         std::max<Nanos>(0, bounds.end - m_held.end)));
    };
    if ((m_drag == Drag::Range || m_drag == Drag::RangeEdge) && time != m_anchor) {
        m_session.selection.setRange(TimeRange{std::min(time, m_anchor), std::max(time, m_anchor)});
    } else if (m_drag == Drag::RangeBody) {
        m_session.selection.setRange(moved(time - m_anchor));
    } else if (m_drag == Drag::Pan) {
        m_session.viewport.setRange(moved(
            std::llround(std::clamp((m_start.x() - position.x()) * m_scene.scale().nanosPerPixel(), -9e18, 9e18))));
        m_host.scrollBy(m_last.y() - position.y());
    } else if (m_drag == Drag::LabelEdge) {
        m_host.setLabelWidth(position.x() + grip / 2);
    }
}

void Gestures::release(const QMouseEvent& event)
{
    const QPoint position = event.position().toPoint();
    const Drag drag = std::exchange(m_drag, Drag::None);
    if (drag == Drag::Name && m_hasMoved) {
        const auto from = m_scene.lineAt(m_start.y());
        const auto to = m_scene.lineAt(position.y());
        const auto row = from ? from->line->reference() : std::nullopt;
        if (row && to && position.y() < m_scene.scrollingArea().top())
            m_session.rows.movePinned(*row, std::size_t(to->line - m_scene.layout.pinned.lines().data()));
    } else if (drag == Drag::Name) {
        clickName(position, event.modifiers());
    } else if (!m_hasMoved && drag != Drag::None && drag != Drag::Pan && drag != Drag::LabelEdge) {
        const auto item = m_scene.itemAt(position);
        if (!item && drag == Drag::Range)
            m_session.selection.setRange(std::nullopt);
        m_session.selection.setItem(item);
    }
}

void Gestures::clickName(QPoint position, Qt::KeyboardModifiers modifiers)
{
    const auto placed = m_scene.lineAt(position.y());
    if (!placed)
        return;
    const RowLine line = *placed->line;
    const auto row = line.reference();
    const bool isHeading = !row || m_session.workspace.row(*row).isGroup();
    if (RowsPainter::deeperLevelsButton(m_scene, *placed).contains(position)) {
        m_session.rows.toggle(fullDepthKey(line));
    } else if (!line.foldKey.empty() && (isHeading || position.x() < RowsPainter::indentOf(line) + 12)) {
        m_session.rows.toggle(line.foldKey);
    } else if (row) {
        std::vector<RowReference> rows =
            modifiers.testFlag(Qt::ControlModifier) ? m_session.selection.rows() : std::vector<RowReference>();
        if (std::erase(rows, *row) == 0)
            rows.push_back(*row);
        m_session.selection.setItem(std::nullopt);
        m_session.selection.setRows(std::move(rows));
    }
}

void Gestures::doubleClick(const QMouseEvent& event)
{
    const auto item = event.button() == Qt::LeftButton ? m_scene.itemAt(event.position().toPoint()) : std::nullopt;
    if (!item || item->location.range.length() == 0) {
        press(event);
        return;
    }

    m_session.selection.setItem(item);
    m_session.selection.setRange(m_session.workspace.rangeOf(*item));
}

void Gestures::wheel(const QWheelEvent& event)
{
    constexpr double notch = 120;
    const QPointF turns = QPointF(event.angleDelta()) / notch;
    if (event.modifiers().testFlag(Qt::ControlModifier))
        m_session.viewport.zoom(std::pow(1.35, turns.y()), m_scene.timeAt(event.position().x()));
    else if (event.modifiers().testFlag(Qt::ShiftModifier) || std::abs(turns.x()) > std::abs(turns.y()))
        m_session.viewport.pan(-(turns.x() + turns.y()) / 10);
    else
        m_host.scrollBy(-int(std::lround(turns.y() * 3 * m_scene.unit)));
}

} // namespace tickscope
