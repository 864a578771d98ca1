#include "timeline/rowspainter.h"

#include "base/text.h"
#include "common/strings.h"
#include "timeline/arrowpainter.h"
#include "timeline/stagepainter.h"

#include <QColor>
#include <QImage>
#include <QPolygonF>
#include <QRectF>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace tickscope {

namespace {

/// What decides the colours behind a line.
struct LineLook {
    /// Null for the heading of a trace or of a group of threads.
    const Row* row = nullptr;
    std::optional<QColor> kindTint;
    bool hasHighlight = false;
    bool isSelected = false;
};

QColor behindTracks(const Theme& theme, const LineLook& look)
{
    if (!look.row)
        return theme.tinted(theme.text, 0.13);
    if (look.row->isGroup())
        return theme.tinted(theme.text, 0.08);
    if (look.hasHighlight && !look.row->calls)
        return theme.tinted(theme.highlight, 0.05);
    if (look.isSelected)
        return theme.tinted(theme.accent, 0.09);
    return theme.background;
}

QColor behindName(const Theme& theme, const LineLook& look)
{
    if (look.isSelected)
        return theme.tinted(theme.accent, 0.3);
    if (look.hasHighlight)
        return theme.tinted(theme.highlight, 0.18);
    if (look.kindTint)
        return theme.tinted(*look.kindTint, 0.1);
    return behindTracks(theme, look);
}

LabelCache::Style nameStyleOf(const Row* row)
{
    if (!row || row->isGroup())
        return LabelCache::Style::Bold;
    return row->thin ? LabelCache::Style::Small : LabelCache::Style::Plain;
}

/// How far below the line's top its name begins: beside the first level of calls, and in the middle of a folded CPU.
int nameOffsetOf(const RowLine& line, int unit)
{
    const bool isFoldedCpu = line.levels == 0 && !line.bands.empty();
    return isFoldedCpu ? (line.height - unit) / 2 : line.roomAbove;
}

/// What stands at the right of a line's name: a CPU's load, or the total time. May be empty.
std::string figureOf(const Workspace& workspace, const RowLine& line, const Row* row)
{
    if (line.totalTime)
        return formatDuration(*line.totalTime, workspace.traces()[line.trace].trace->unit);
    if (!row || !row->cpu || row->cpu->unknown >= 1)
        return {};

    // Time that is unknown may have been busy too.
    constexpr double muchUnknown = 0.05;
    const double percent = 100 * row->cpu->busy;
    if (row->cpu->unknown > muchUnknown)
        return fmt::format("≥ {:.1f} % busy", std::floor(10 * percent) / 10);
    return fmt::format("{:.1f} % busy", percent);
}

/// The colour that tells one kind of row from another. A CPU's rows have many colours, and so have none.
std::optional<QColor> tintOfKind(const Theme& theme, const Row& row)
{
    if (row.layers.empty() || row.kind == rowkind::cpu || row.kind == rowkind::cluster)
        return std::nullopt;
    const SpanStyle style = row.kind == rowkind::thread ? SpanStyle::Running : row.layers.front().legend->style;
    return style == SpanStyle::Named ? theme.faintText : theme.colourOf(style);
}

QString whyEmpty(const Workspace& workspace)
{
    for (const PlacedTrace& placed : workspace.traces()) {
        if (!placed.trace->advice.empty())
            return toDisplayText(placed.trace->advice);
    }

    return "This trace has no events to draw.";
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
        painter.drawText(m_scene.plotArea(), Qt::AlignCenter | Qt::TextWordWrap,
                         isNarrowed ? "No row is left. Clear the filter, or choose Rows > Show all rows."
                                    : whyEmpty(m_scene.session.workspace));
    }

    paintStages(painter, m_scene, m_theme);
    paintArrows(painter, m_scene, m_theme);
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
    // What is left below the pinned lines is the divider.
    const QColor& belowLines = arePinned ? m_theme.faintText : m_theme.background;
    canvas.fill({0, end, area.width() + 1, area.height() + 1}, belowLines.rgb());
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
    const auto isOnLine = [&](RowReference selected) {
        return selected == reference || (selected.trace == placed.line->trace && placed.line->bandOf(selected.row));
    };
    const LineLook look{.row = row,
                        .kindTint = row ? tintOfKind(m_theme, *row) : std::nullopt,
                        .hasHighlight = reference && highlights && highlights->byRow.contains(reference->row),
                        .isSelected = std::ranges::any_of(session.selection.rows(), isOnLine)};
    const QColor background = behindTracks(m_theme, look);

    const int height = placed.line->height;
    canvas.fill({0, placed.top, m_scene.labelWidth, height - 1}, behindName(m_theme, look).rgb());
    canvas.fill({m_scene.labelWidth, placed.top, m_scene.size.width(), height - 1}, background.rgb());
    canvas.fill({0, placed.bottom() - 1, m_scene.size.width() + 1, 1}, m_theme.line.rgb());
    if (look.kindTint)
        canvas.fill({0, placed.top, 3, height - 1}, look.kindTint->rgb());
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
    const int height = std::min(line.height, m_scene.unit);

    // The name of a tall call stack stays in view for as long as any of its levels does.
    const int ownTop = placed.top + nameOffsetOf(line, m_scene.unit);
    const int wantedTop = line.levels > 1 ? std::max(ownTop, canvas.top) : ownTop;
    const int top = std::min(wantedTop, placed.bottom() - height);
    QRect box(left, top, m_scene.labelWidth - left - 5, height - 1);

    if (const std::string figure = figureOf(m_scene.session.workspace, line, row); !figure.empty()) {
        canvas.labels.push_back({figure, box, m_theme.faintText.rgb(), Style::Small, Qt::AlignRight, false});
        box.setRight(box.right() - m_labels.widthOf(figure, Style::Small) - 4);
    } else if (isHeading) {
        box.setRight(m_scene.size.width());
    }

    std::string title = line.title.empty() && row ? row->title() : line.title;
    canvas.labels.push_back({std::move(title), box, m_theme.text.rgb(), nameStyleOf(row)});

    if (row && row->counter)
        addCounterAxis(canvas, placed, *row);
    if (const QRect button = deeperLevelsButton(m_scene, placed); row && !button.isEmpty()) {
        const auto deeper = std::int64_t(row->calls->lanes().size() - line.levels);
        const std::string offer = fmt::format("show {} deeper levels", groupDigits(deeper));
        canvas.labels.push_back({offer, button, m_theme.accent.rgb(), Style::Small});
    }
}

void RowsPainter::addCounterAxis(Canvas& canvas, const PlacedLine& placed, const Row& row)
{
    const ValueRange axis = m_scene.baselineCurves.axisOf(row);
    const ValueUnit unitOfLow = axis.low == 0 ? ValueUnit::None : row.unit;
    std::string text = formatValue(axis.low, unitOfLow) + " to " + formatValue(axis.high, row.unit);

    const int top = placed.top + m_scene.unit - 3;
    const QRect box(6, top, m_scene.labelWidth - 11, placed.bottom() - top - 1);
    if (const auto reference = placed.line->reference(); m_scene.baselineCurves.behind(m_scene.session, *reference)) {
        const QRect key = box.adjusted(indentOf(*placed.line) - box.left(), 0, 0, 0);
        canvas.labels.push_back({"— baseline", key, m_theme.baseline.rgb(), LabelCache::Style::Small});
    }
    canvas.labels.push_back(
        {std::move(text), box, m_theme.faintText.rgb(), LabelCache::Style::Small, Qt::AlignRight, false});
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
    painter.drawPolygon(mark.translated(indentOf(*placed.line) + 4,
                                        placed.top + nameOffsetOf(*placed.line, m_scene.unit) + m_scene.unit / 2.0));
    painter.setRenderHint(QPainter::Antialiasing, false);
}

} // namespace tickscope
