#include "timeline/stagepainter.h"

#include "common/strings.h"
#include "timeline/ruler.h"

#include <QPainter>

#include <algorithm>

namespace tickscope {

namespace {

constexpr double swatchSize = 9;
constexpr double swatchGap = 4;
constexpr double labelGap = 14;

/// A stage that is in view.
struct PlacedStage {
    QRectF box;
    QColor colour;
    QString label;
};

void paintNamesWithin(QPainter& painter, const std::vector<PlacedStage>& stages)
{
    for (const PlacedStage& stage : stages) {
        if (painter.fontMetrics().horizontalAdvance(stage.label) + labelGap > stage.box.width())
            continue;
        painter.setPen(Theme::textOn(stage.colour));
        painter.drawText(stage.box, Qt::AlignCenter, stage.label);
    }
}

/// Each name has its stage's colour beside it, and a line that leads up to the stage.
void paintNamesBeneath(QPainter& painter, const std::vector<PlacedStage>& stages, const QRectF& room,
                       const Theme& theme)
{
    std::vector<Callout> callouts;
    for (const PlacedStage& stage : stages) {
        const double textWidth = painter.fontMetrics().horizontalAdvance(stage.label);
        callouts.push_back({stage.box.center().x(), swatchSize + swatchGap + textWidth + labelGap});
    }
    spreadCallouts(callouts, room.left() + swatchGap, room.right());

    const double top = room.bottom() - painter.fontMetrics().height() - 1;
    for (std::size_t index = 0; index < stages.size(); ++index) {
        const auto [point, width, left] = callouts[index];
        const QRectF box(left, top, width, room.bottom() - top);
        const double end = std::clamp(point, left + swatchSize / 2, box.right() - labelGap);

        painter.setPen(theme.faintText);
        painter.drawLine(QLineF(point, room.top(), end, top + 2));
        painter.fillRect(QRectF(left, box.center().y() - swatchSize / 2, swatchSize, swatchSize), stages[index].colour);
        painter.setPen(theme.text);
        painter.drawText(box.adjusted(swatchSize + swatchGap, 0, 0, 0), Qt::AlignVCenter, stages[index].label);
    }
}

/// Veils the rest of the waker's row, where the same interrupt's runs on other CPUs would pass for the waker.
void paintWaker(QPainter& painter, const Scene& scene, const Theme& theme, const Item& waker,
                const Explanation::Part& part)
{
    const auto row = waker.row();
    const auto box = scene.boxOf(waker);
    if (!row || !box || std::ranges::count(scene.session.rows.state().cast, *row) == 0)
        return;

    constexpr int veilOpacity = 190;
    const QRectF plot = scene.areaOf(*row) & scene.plotArea();
    const QRectF run(box->left(), box->top() + 1, std::max(2.0, box->width()), box->height() - 2);
    QColor veil = theme.background;
    veil.setAlpha(veilOpacity);

    painter.save();
    painter.setClipRect(plot);
    painter.fillRect(QRectF(plot.left(), run.top(), plot.width(), run.height()), veil);
    painter.fillRect(run, theme.colourOf(part.style));
    painter.setPen(theme.text);
    const QRectF beside(run.right() + swatchGap, run.top(), plot.width(), run.height());
    painter.drawText(beside, Qt::AlignVCenter, "the waker, on " + toDisplayText(part.label));
    painter.restore();
}

} // namespace

void paintStages(QPainter& painter, const Scene& scene, const Theme& theme)
{
    const Chain& chain = scene.session.selection.chain();
    if (chain.stages.empty())
        return;
    if (chain.waker)
        paintWaker(painter, scene, theme, {chain.trace, chain.waker->location.value_or(Location{})}, *chain.waker);

    const Workspace& workspace = scene.session.workspace;
    const RowReference row{chain.trace, chain.stages.front().location.value_or(Location{}).row.value_or(0)};
    const auto placed = scene.find(row);
    if (!placed)
        return;

    const QRectF plot = scene.areaOf(row) & scene.plotArea();
    std::vector<PlacedStage> stages;
    for (const Explanation::Part& stage : chain.stages) {
        const TimeRange range = workspace.rangeOf({chain.trace, stage.location.value_or(Location{})});
        if (!range.touches(scene.session.viewport.range()))
            continue;

        const double left = std::max(plot.left(), scene.xOf(range.begin));
        const double width = std::max(1.0, std::min(plot.right(), scene.xOf(range.end)) - left);
        const std::string time = formatDuration(stage.time, workspace.traces()[chain.trace].trace->unit);
        stages.push_back({QRectF(left, placed->ownTop() + 1, width, placed->line->ownHeight() - 2),
                          theme.colourOf(stage.style), toDisplayText(stage.label + ' ' + time)});
    }

    painter.save();
    painter.setClipRect(plot);
    for (const PlacedStage& stage : stages)
        painter.fillRect(stage.box, stage.colour);

    painter.setRenderHint(QPainter::Antialiasing);
    if (const int room = placed->line->roomBelow; room > 0)
        paintNamesBeneath(painter, stages, QRectF(plot.left(), placed->bottom() - room, plot.width(), room), theme);
    else
        paintNamesWithin(painter, stages);
    painter.restore();
}

} // namespace tickscope
