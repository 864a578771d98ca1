#include "timeline/arrowpainter.h"

#include <QLineF>
#include <QPainter>
#include <QPen>
#include <QPointF>
#include <QPolygonF>

#include <algorithm>
#include <cstdint>
#include <optional>

namespace tickscope {

namespace {

/// Which ends of an arrow must be scrolled into view for it to be drawn.
enum class Ends : std::uint8_t { Either, Both };

class Arrows {
public:
    Arrows(QPainter& painter, const Scene& scene)
        : m_painter(painter)
        , m_scene(scene)
        , m_session(scene.session)
    {
    }

    void setColour(const QColor& colour, double lineWidth)
    {
        m_painter.setPen(QPen(colour, lineWidth));
        m_painter.setBrush(colour);
    }

    /// Draws the flows of one row or of all, unless they are too many to tell apart.
    void paintFlows(std::size_t trace, std::optional<RowId> row, Ends needed)
    {
        const PlacedTrace& placed = m_session.workspace.traces()[trace];
        if (!placed.trace->findFlows)
            return;

        constexpr int pixelsPerArrow = 24;
        const auto limit = std::size_t(m_scene.plotArea().width() / pixelsPerArrow + 1);
        const TimeRange view = m_session.viewport.range().shifted(-placed.offset);
        for (const Flow& flow : placed.trace->findFlows(view, row, limit))
            paintFlow(trace, flow, needed);
    }

    void paintFlow(std::size_t trace, const Flow& flow, Ends needed)
    {
        const TimeRange time = TimeRange{flow.from, flow.to}.shifted(m_session.workspace.traces()[trace].offset);
        if (!m_session.viewport.range().touches(time))
            return;

        const auto from = endAt({trace, flow.fromRow}, time.begin);
        const auto to = endAt({trace, flow.toRow}, time.end);
        if (!from || !to)
            return;

        const bool areBothShown = from->isShown && to->isShown;
        const bool isEitherShown = from->isShown || to->isShown;
        if (needed == Ends::Both ? areBothShown : isEitherShown)
            paintArrow({from->point, to->point});
    }

private:
    struct End {
        QPointF point;
        bool isShown = false;
    };

    /// Unset if the row has no line. An end that is scrolled away lies just past the edge that it went over.
    std::optional<End> endAt(RowReference row, Nanos time) const
    {
        const auto placed = m_scene.find(row);
        if (!placed)
            return std::nullopt;

        constexpr int roomForHead = 8;
        const QRect area = m_scene.areaOf(row);
        const int middle = placed->ownTop() + std::min(placed->line->ownHeight(), m_scene.unit) / 2;
        const int y = std::clamp(middle, area.top() - 1, area.bottom() + roomForHead);
        return End{QPointF(m_scene.xOf(time), y), area.contains(1, middle)};
    }

    void paintArrow(const QLineF& shaft)
    {
        if (shaft.length() < 1)
            return;

        constexpr double headLength = 6;
        constexpr double headHalfWidth = 2.2;
        const QPointF along = (shaft.p2() - shaft.p1()) / shaft.length();
        const QPointF across(-along.y(), along.x());
        const QPointF base = shaft.p2() - headLength * along;

        m_painter.drawLine(shaft);
        m_painter.drawPolygon(QPolygonF({shaft.p2(), base + headHalfWidth * across, base - headHalfWidth * across}));
    }

    QPainter& m_painter;
    const Scene& m_scene;
    const Session& m_session;
};

} // namespace

void paintArrows(QPainter& painter, const Scene& scene, const Theme& theme)
{
    const SelectionModel& selection = scene.session.selection;
    painter.setClipRect(scene.plotArea());
    painter.setRenderHint(QPainter::Antialiasing);
    Arrows arrows(painter, scene);

    arrows.setColour(theme.tinted(theme.text, 0.5), 1);
    for (std::size_t trace = 0; trace < scene.session.workspace.traces().size(); ++trace)
        arrows.paintFlows(trace, std::nullopt, Ends::Both);

    arrows.setColour(theme.tinted(theme.text, 0.85), 1);
    if (const auto& rows = selection.rows(); !rows.empty())
        arrows.paintFlows(rows.back().trace, rows.back().row, Ends::Either);

    arrows.setColour(theme.accent, 2);
    for (const Flow& flow : selection.chain().arrows)
        arrows.paintFlow(selection.chain().trace, flow, Ends::Either);
}

} // namespace tickscope
