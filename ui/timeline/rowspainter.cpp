#include "timeline/rowspainter.h"

#include "base/text.h"

#include <QColor>
#include <QImage>
#include <QLineF>
#include <QPen>
#include <QPointF>
#include <QPolygonF>
#include <QRectF>

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace tickscope {

namespace {

constexpr int foldMarkWidth = 12;

std::optional<QColor> tintOfKind(const Theme& theme, const Row& row)
{
    if (row.layers.empty() || row.kind == rowkind::cpu || row.kind == rowkind::cluster)
        return std::nullopt;
    const SpanStyle ink = row.kind == rowkind::thread ? SpanStyle::Running : row.layers.front().legend->style;
    return ink == SpanStyle::Named ? theme.named(row.kind) : theme.ink(ink);
}

} // namespace

void RowsPainter::paint(QPainter& painter, bool isVector)
{
    painter.save();
    paintArea(painter, true, isVector);
    paintArea(painter, false, isVector);
    if (m_scene.layout.scrolling.lines().empty() && m_scene.layout.pinned.lines().empty()) {
        const RowArrangement::State& rows = m_scene.session.rows.state();
        const bool isNarrowed = !rows.filter.isEmpty() || !rows.hidden.empty() || rows.hidesEmptyRows;
        painter.setPen(m_theme.faintText);
        painter.setFont(m_labels.font(LabelCache::Style::Plain));
        painter.drawText(m_scene.plotArea(), Qt::AlignCenter,
                         isNarrowed ? "No row is left. Clear the filter, or choose Rows > Show all rows."
                                    : "This trace has no events to draw.");
    }

    paintArrows(painter);
    painter.restore();
}

void RowsPainter::paintArea(QPainter& painter, bool arePinned, bool isVector)
{
    const QRect area = arePinned ? m_scene.pinnedArea() : m_scene.scrollingArea();
    if (area.isEmpty())
        return;
    Canvas& canvas = m_canvases[arePinned ? 1 : 0];
    canvas.ratio = isVector ? 2 : painter.device()->devicePixelRatioF();
    canvas.top = area.top();
    canvas.labels.clear();
    if (canvas.image.size() != area.size() * canvas.ratio)
        canvas.image = QImage(area.size() * canvas.ratio, QImage::Format_RGB32);
    canvas.image.setDevicePixelRatio(canvas.ratio);

    const std::vector<PlacedLine> lines = m_scene.visibleLines(arePinned);
    for (const PlacedLine& placed : lines)
        paintLine(canvas, placed);
    const int end = lines.empty() ? area.top() : lines.back().bottom();
    canvas.fill({0, end, area.width() + 1, area.height() + 1},
                (arePinned ? m_theme.faintText : m_theme.background).rgb());
    canvas.fill({m_scene.labelWidth - 1, area.top(), 1, area.height()}, m_theme.tinted(m_theme.text, 0.3).rgb());

    painter.setClipRect(area);
    painter.drawImage(QRectF(area.topLeft(), canvas.image.deviceIndependentSize()), canvas.image);
    for (const LabelCache::Label& label : canvas.labels) {
        // SVG output ignores the clip.
        if (!isVector || area.contains(label.box))
            m_labels.draw(painter, label, isVector);
    }

    for (const PlacedLine& placed : lines)
        paintFoldMark(painter, placed);
}

void RowsPainter::paintLine(Canvas& canvas, const PlacedLine& placed)
{
    const Session& session = m_scene.session;
    const auto reference = placed.line->reference();
    const Row* row = reference ? &session.workspace.row(*reference) : nullptr;
    const Highlights* highlights = session.workspace.highlights(placed.line->trace);
    const bool isHeading = !row || row->isGroup();
    const bool hasHighlight = reference && highlights && highlights->byRow.contains(reference->row);
    const bool isSelected = std::ranges::count(session.selection.rows(), reference) > 0;

    const QColor background = isHeading    ? m_theme.tinted(m_theme.text, row ? 0.08 : 0.13)
                            : hasHighlight ? m_theme.tinted(m_theme.highlight, 0.09)
                            : isSelected   ? m_theme.tinted(m_theme.accent, 0.09)
                                           : m_theme.background;
    const auto kindTint = row ? tintOfKind(m_theme, *row) : std::nullopt;
    const QColor behindName = isSelected   ? m_theme.tinted(m_theme.accent, 0.3)
                            : hasHighlight ? m_theme.tinted(m_theme.highlight, 0.18)
                            : kindTint     ? m_theme.tinted(*kindTint, 0.1)
                                           : background;
    const int height = placed.line->height;
    canvas.fill({0, placed.top, m_scene.labelWidth, height - 1}, behindName.rgb());
    canvas.fill({m_scene.labelWidth, placed.top, m_scene.size.width(), height - 1}, background.rgb());
    canvas.fill({0, placed.bottom() - 1, m_scene.size.width() + 1, 1}, m_theme.line.rgb());
    if (kindTint)
        canvas.fill({0, placed.top, 3, height - 1}, kindTint->rgb());
    addName(canvas, placed, row);
    if (reference)
        m_tracks.paint(canvas, placed, *reference, background.rgb());
}

void RowsPainter::addName(Canvas& canvas, const PlacedLine& placed, const Row* row)
{
    using Style = LabelCache::Style;
    const RowLine& line = *placed.line;
    const bool isHeading = !row || row->isGroup();
    const int left = indentOf(line) + (line.foldKey.empty() ? 0 : foldMarkWidth);
    const int top = std::min(std::max(placed.top, line.levels > 1 ? canvas.top : placed.top),
                             placed.bottom() - std::min(line.height, m_scene.unit));
    QRect box(left, top, m_scene.labelWidth - left - 5, std::min(line.height, m_scene.unit) - 1);
    if (line.totalTime) {
        const std::string time =
            formatDuration(*line.totalTime, m_scene.session.workspace.traces()[line.trace].trace->unit);
        canvas.labels.push_back({time, box, m_theme.faintText.rgb(), Style::Small, Qt::AlignRight, false});
        box.setRight(box.right() - m_labels.widthOf(time, Style::Small) - 4);
    } else if (isHeading) {
        box.setRight(m_scene.size.width());
    }

    canvas.labels.push_back({line.title.empty() && row ? row->title() : line.title, box, m_theme.text.rgb(),
                             isHeading   ? Style::Bold
                             : row->thin ? Style::Small
                                         : Style::Plain});
    if (row && row->counter)
        addCounterAxis(canvas, placed, *row);
    if (const QRect button = deeperLevelsButton(m_scene, placed); row && !button.isEmpty())
        canvas.labels.push_back(
            {fmt::format("show {} deeper levels", groupDigits(std::int64_t(row->calls->lanes().size() - line.levels))),
             button, m_theme.accent.rgb(), Style::Small});
}

void RowsPainter::addCounterAxis(Canvas& canvas, const PlacedLine& placed, const Row& row)
{
    const ValueRange axis = TrackPainter::axisOf(*row.counter);
    const int top = placed.top + m_scene.unit - 3;
    canvas.labels.push_back(
        {formatValue(axis.low, axis.low == 0 ? "" : row.unit) + " to " + formatValue(axis.high, row.unit),
         QRect(6, top, m_scene.labelWidth - 11, placed.bottom() - top - 1), m_theme.faintText.rgb(),
         LabelCache::Style::Small, Qt::AlignRight, false});
}

QRect RowsPainter::deeperLevelsButton(const Scene& scene, const PlacedLine& placed)
{
    const RowLine& line = *placed.line;
    const auto reference = line.reference();
    const CallTrack* calls = reference ? scene.session.workspace.row(*reference).calls : nullptr;
    if (!calls || line.isFolded || calls->lanes().size() <= line.levels)
        return {};
    const int left = indentOf(line) + foldMarkWidth;
    return {left, placed.bottom() - scene.unit, scene.labelWidth - left - 5, scene.unit - 1};
}

void RowsPainter::paintFoldMark(QPainter& painter, const PlacedLine& placed) const
{
    if (placed.line->foldKey.empty())
        return;
    const QPolygonF mark =
        placed.line->isFolded ? QPolygonF({{-2, -4}, {3, 0}, {-2, 4}}) : QPolygonF({{-4, -2}, {4, -2}, {0, 3}});
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(Qt::NoPen);
    painter.setBrush(m_theme.faintText);
    painter.drawPolygon(mark.translated(indentOf(*placed.line) + 4, placed.top + m_scene.unit / 2.0));
    painter.setRenderHint(QPainter::Antialiasing, false);
}

void RowsPainter::paintArrows(QPainter& painter) const
{
    constexpr int pixelsPerArrow = 24;
    const Session& session = m_scene.session;
    const auto limit = std::size_t(m_scene.plotArea().width() / pixelsPerArrow + 1);
    const auto paintFlows = [&](std::size_t trace, std::optional<RowId> row) {
        const PlacedTrace& placed = session.workspace.traces()[trace];
        for (const Flow& flow : placed.trace->findFlows ? placed.trace->findFlows(
                                    session.viewport.range().shifted(-placed.offset), row, limit)
                                                        : std::vector<Flow>())
            paintArrow(painter, trace, flow, !row);
    };

    const auto setColour = [&](const QColor& colour, double width) {
        painter.setPen(QPen(colour, width));
        painter.setBrush(colour);
    };

    painter.setClipRect(m_scene.plotArea());
    painter.setRenderHint(QPainter::Antialiasing);
    setColour(m_theme.tinted(m_theme.text, 0.5), 1);
    for (std::size_t trace = 0; trace < session.workspace.traces().size(); ++trace)
        paintFlows(trace, std::nullopt);
    setColour(m_theme.tinted(m_theme.text, 0.85), 1);
    if (const auto& rows = session.selection.rows(); !rows.empty())
        paintFlows(rows.back().trace, rows.back().row);
    setColour(m_theme.accent, 2);
    for (const Flow& flow : session.selection.chain().arrows)
        paintArrow(painter, session.selection.chain().trace, flow, false);
}

void RowsPainter::paintArrow(QPainter& painter, std::size_t trace, const Flow& flow, bool needsBothEnds) const
{
    const Nanos offset = m_scene.session.workspace.traces()[trace].offset;
    const auto from = m_scene.find({trace, flow.fromRow});
    const auto to = m_scene.find({trace, flow.toRow});
    if (!from || !to || !m_scene.session.viewport.range().touches(TimeRange{flow.from, flow.to}.shifted(offset)))
        return;
    const auto middleOf = [&](const PlacedLine& placed) {
        return placed.top + std::min(placed.line->height, m_scene.unit) / 2;
    };
    const auto isShown = [&](const PlacedLine& placed, RowId row) {
        return m_scene.areaOf({trace, row}).contains(1, middleOf(placed));
    };
    const int shownEnds = int(isShown(*from, flow.fromRow)) + int(isShown(*to, flow.toRow));
    if (shownEnds < (needsBothEnds ? 2 : 1))
        return;

    // An end that is scrolled away lies just past the edge that it went over.
    const auto pointOf = [&](const PlacedLine& placed, RowId row, Nanos time) {
        const QRect area = m_scene.areaOf({trace, row});
        return QPointF(m_scene.xOf(time + offset), std::clamp(middleOf(placed), area.top() - 1, area.bottom() + 8));
    };

    const QLineF shaft(pointOf(*from, flow.fromRow, flow.from), pointOf(*to, flow.toRow, flow.to));
    if (shaft.length() < 1)
        return;
    const QPointF along = (shaft.p2() - shaft.p1()) / shaft.length();
    const QPointF across(-along.y(), along.x());
    painter.drawLine(shaft);
    painter.drawPolygon(
        QPolygonF({shaft.p2(), shaft.p2() - 6 * along + 2.2 * across, shaft.p2() - 6 * along - 2.2 * across}));
}

} // namespace tickscope
