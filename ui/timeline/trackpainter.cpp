#include "timeline/trackpainter.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <span>

namespace tickscope {

namespace {

constexpr int narrowestLabel = 30;
constexpr int labelMargin = 3;
constexpr std::size_t mostLabels = 1500;

/// The layers of one row overlap. The label of the wider span, or else of the upper, keeps its room, since a span
/// that lies within another cannot be told from it.
void partLabels(std::span<LabelCache::Label> labels)
{
    std::ranges::reverse(labels);
    std::ranges::stable_sort(labels, std::greater(), [](const LabelCache::Label& label) { return label.box.width(); });
    for (std::size_t index = 1; index < labels.size(); ++index) {
        QRect& box = labels[index].box;
        for (const LabelCache::Label& wider : labels.first(index)) {
            if (!box.intersects(wider.box))
                continue;
            if (box.left() < wider.box.left())
                box.setRight(wider.box.left() - labelMargin);
            else
                box.setLeft(std::min(wider.box.right() + labelMargin, box.right() + 1));
        }
    }
}

bool isState(SpanStyle ink)
{
    return ink == SpanStyle::Idle || ink == SpanStyle::Active;
}

} // namespace

void Canvas::fill(const QRect& area, QRgb colour)
{
    const int left = std::clamp(column(area.left()), 0, image.width());
    const int right = std::clamp(column(area.right() + 1), left, image.width());
    for (int y = std::max(0, row(area.top())); y < std::min(image.height(), row(area.bottom() + 1)); ++y)
        std::fill_n(reinterpret_cast<QRgb*>(image.scanLine(y)) + left, right - left, colour);
}

template <typename NameOf>
QRgb TrackPainter::colourOf(const void* owner, std::uint32_t value, NameOf nameOf)
{
    constexpr std::uint32_t mostRemembered = 1 << 22;
    if (value >= mostRemembered)
        return m_theme.named(nameOf(value)).rgb();
    if (m_colours.empty() || owner != m_lastOwner)
        m_lastColours = &m_colours[m_lastOwner = owner];
    std::vector<QRgb>& colours = *m_lastColours;
    if (value >= colours.size())
        colours.resize(value + 1);
    if (colours[value] == 0)
        colours[value] = m_theme.named(nameOf(value)).rgb();
    return colours[value];
}

void TrackPainter::paint(Canvas& canvas, const PlacedLine& placed, RowReference reference, QRgb background)
{
    const Workspace& workspace = m_scene.session.workspace;
    const TimeRange view = m_scene.session.viewport.range().shifted(-workspace.traces()[reference.trace].offset);
    const int width = canvas.image.width() - canvas.column(m_scene.labelWidth);
    if (width <= 0)
        return;
    Lane lane{canvas,     reference,  workspace.row(reference), PixelScale(view, width),
              background, placed.top, placed.line->height};
    if (lane.row.counter) {
        paintCounter(lane);
    } else if (lane.row.calls) {
        lane.height = m_scene.unit;
        const auto levels = std::min<std::size_t>(placed.line->levels, lane.row.calls->lanes().size());
        for (lane.depth = std::uint32_t(std::max(0, canvas.top - placed.top) / lane.height); lane.depth < levels;
             ++lane.depth) {
            lane.top = placed.top + int(lane.depth) * lane.height;
            if (canvas.row(lane.top) >= canvas.image.height())
                break;
            paintCalls(lane);
        }
    } else if (!lane.row.layers.empty()) {
        paintLayers(lane);
    }
}

void TrackPainter::paintLayers(const Lane& lane)
{
    const std::size_t firstLabel = lane.canvas.labels.size();
    const bool sharesColumns = std::ranges::any_of(
        lane.row.layers, [](const Layer& layer) { return layer.legend->style == SpanStyle::Active; });
    m_strip.clear(lane.scale.width(), lane.background);
    for (const Layer& layer : lane.row.layers)
        addLayer(lane, layer, sharesColumns && isState(layer.legend->style));
    if (lane.row.layers.size() > 1)
        partLabels(std::span(lane.canvas.labels).subspan(firstLabel));
    addHighlights(lane);
    finishStrip(lane, firstLabel);
}

void TrackPainter::addLayer(const Lane& lane, const Layer& layer, bool sharesColumns)
{
    const Legend& legend = *layer.legend;
    const QRgb colour = m_theme.ink(legend.style, legend.depth).rgb();
    const Strip::Shape shape = Strip::shapeOf(legend.style);
    const bool isTick =
        legend.style == SpanStyle::Tick || legend.style == SpanStyle::Warning || legend.style == SpanStyle::Error;
    sampleSpans(*layer.track, lane.scale, m_runs);
    for (const PixelRun& run : m_runs) {
        if (legend.style == SpanStyle::Named)
            addNamedRun(run, colourOf(&legend, run.value, legend.colourName), lane.background);
        else if (sharesColumns)
            m_strip.addShare(run, colour);
        else if (isTick)
            m_strip.fill(run.left - (legend.style == SpanStyle::Tick ? 0 : 1),
                         run.right + (legend.style == SpanStyle::Tick ? 0 : 1), colour, shape);
        else
            m_strip.add(run, colour, shape);
        if (legend.style == SpanStyle::Unknown || legend.style == SpanStyle::Gap)
            m_strip.hatch(run, legend.style == SpanStyle::Gap ? m_theme.mark.rgb()
                                                              : m_theme.tinted(m_theme.text, 0.32).rgb());
        if (legend.label && hasRoomForLabel(lane, run))
            addLabel(lane, run, legend.label(*run.span));
    }
}

void TrackPainter::addNamedRun(const PixelRun& run, QRgb colour, QRgb background)
{
    // Names are told apart by hue, which needs more of the colour than the other inks do.
    m_strip.add({run.left, run.right, std::max(run.coverage, 0.4F)}, colour, {});
    // Parts it from a neighbour of the same name.
    if (run.span && run.right - run.left > 4)
        m_strip.fill(run.right - 1, run.right, blend(colour, background, 150), {});
}

void TrackPainter::paintCalls(const Lane& lane)
{
    const std::size_t firstLabel = lane.canvas.labels.size();
    const NameTable& names = m_scene.session.workspace.traces()[lane.reference.trace].trace->names;
    const CallTrack& calls = *lane.row.calls;
    m_strip.clear(lane.scale.width(), lane.background);
    sampleSpans(calls.lanes()[lane.depth], lane.scale, m_runs);
    for (PixelRun& run : m_runs) {
        // Short calls far apart, as a handler's are, would otherwise hardly show.
        run.coverage = std::max(run.coverage, 0.8F);
        addNamedRun(run, colourOf(&names, run.value, [&](NameId name) { return names[name]; }), lane.background);
        if (hasRoomForLabel(lane, run))
            addLabel(lane, run,
                     std::string(names[run.value].substr(0, 200))
                         + (calls.calls()[run.span->detail].complete ? "" : " (incomplete)"));
    }

    for (const Layer& layer : lane.row.layers)
        addLayer(lane, layer, false);
    if (const SpanTrack* incomplete = calls.incompleteAt(lane.depth)) {
        sampleSpans(*incomplete, lane.scale, m_runs);
        for (const PixelRun& run : m_runs)
            m_strip.hatch(run, m_theme.background.rgb());
    }

    finishStrip(lane, firstLabel);
}

bool TrackPainter::hasRoomForLabel(const Lane& lane, const PixelRun& run) const
{
    return run.span && run.right - run.left >= narrowestLabel * lane.canvas.ratio && lane.height >= m_scene.unit
        && lane.canvas.labels.size() < mostLabels;
}

void TrackPainter::addLabel(const Lane& lane, const PixelRun& run, std::string text)
{
    const double ratio = lane.canvas.ratio;
    const QRect box(m_scene.labelWidth + int(run.left / ratio) + labelMargin, lane.top,
                    int((run.right - run.left) / ratio) - labelMargin - 1, std::min(lane.height, m_scene.unit));
    lane.canvas.labels.push_back({std::move(text), box, 0, LabelCache::Style::Small});
}

void TrackPainter::addHighlights(const Lane& lane)
{
    const Highlights* highlights = m_scene.session.workspace.highlights(lane.reference.trace);
    if (!highlights || !highlights->byRow.contains(lane.reference.row))
        return;
    sampleSpans(highlights->byRow.at(lane.reference.row), lane.scale, m_runs);
    const int narrowest = lane.canvas.column(2);
    for (const PixelRun& run : m_runs)
        m_strip.fill(std::min(run.left, lane.scale.width() - narrowest), std::max(run.right, run.left + narrowest),
                     m_theme.highlight.rgb(), {});
}

void TrackPainter::finishStrip(const Lane& lane, std::size_t firstLabel)
{
    Canvas& canvas = lane.canvas;
    if (const auto& sampleMarks = m_scene.session.selection.sampleMarks()) {
        const RowReference subject = m_scene.session.workspace.subjectOf(lane.reference);
        const bool isOfCalls = m_scene.session.workspace.row(subject).calls != nullptr;
        const auto tracks = sampleMarks->distribution.trace == subject.trace
                              ? sampleMarks->tracksAt(isOfCalls ? subject.row : lane.reference.row, lane.depth)
                              : std::array<const SpanTrack*, 2>{};
        std::vector<PixelRun> lit;
        for (const SpanTrack* track : tracks) {
            if (track) {
                sampleSpans(*track, lane.scale, m_runs);
                lit.insert(lit.end(), m_runs.begin(), m_runs.end());
            }
        }
        // The other rows are the context in which the lit ones are read.
        if (tracks[0] || tracks[1] || (isOfCalls && sampleMarks->distribution.isOfCalls))
            m_strip.dimExcept(lit, lane.background);
    }

    const int left = canvas.column(m_scene.labelWidth);
    for (LabelCache::Label& label : std::span(canvas.labels).subspan(firstLabel))
        label.colour =
            Theme::textOn(m_strip.colourAt(std::min(canvas.column(label.box.left()) - left, lane.scale.width() - 1)))
                .rgb();
    m_strip.copyTo(canvas.image, left, canvas.row(lane.top + 1), canvas.row(lane.top + lane.height - 1));
}

ValueRange TrackPainter::axisOf(const CounterTrack& counter)
{
    ValueRange axis = counter.extremes();
    axis.include({0, 0});
    return axis;
}

void TrackPainter::paintCounter(const Lane& lane)
{
    Canvas& canvas = lane.canvas;
    if (!lane.row.layers.empty()) {
        const std::size_t firstLabel = canvas.labels.size();
        m_strip.clear(lane.scale.width(), lane.background);
        for (const Layer& layer : lane.row.layers)
            addLayer(lane, layer, false);
        finishStrip(lane, firstLabel);
    }

    const ValueRange axis = axisOf(*lane.row.counter);
    const int top = canvas.row(lane.top + 2);
    const int bottom = canvas.row(lane.top + lane.height - 2);
    const int thickness = std::max(1, canvas.column(1));
    const auto rowOf = [&](double value) {
        const double height = axis.high > axis.low ? (value / 2 - axis.low / 2) / (axis.high / 2 - axis.low / 2) : 0;
        return bottom - int(height * (bottom - top));
    };

    // Each column's line runs from `high` down to `low`, with the fill below it. Nothing is known past the trace's end.
    const auto width = std::size_t(lane.scale.width());
    const int end =
        int(std::clamp(lane.scale.xOf(m_scene.session.workspace.traces()[lane.reference.trace].trace->range.end) + 1,
                       0.0, double(width)));
    std::vector<int> high(width, bottom + 1);
    std::vector<int> low(width, bottom + 1);
    sampleCounter(*lane.row.counter, lane.scale, m_steps);
    // A value does not hold across a gap.
    m_runs.clear();
    for (const Layer& layer : lane.row.layers) {
        if (layer.legend->style == SpanStyle::Gap)
            sampleSpans(*layer.track, lane.scale, m_runs);
    }
    for (std::size_t index = 0; index < m_steps.size() && m_steps[index].x < end; ++index) {
        const CounterStep& step = m_steps[index];
        const int right = index + 1 < m_steps.size() ? std::min(end, m_steps[index + 1].x) : end;
        const bool holdsValue = !std::isnan(step.last);
        if (holdsValue) {
            std::fill(high.begin() + step.x, high.begin() + right, rowOf(step.last));
            std::fill(low.begin() + step.x, low.begin() + right, rowOf(step.last) + thickness);
        }
        if (!step.values.empty()) {
            high[std::size_t(step.x)] = rowOf(step.values.high);
            low[std::size_t(step.x)] = rowOf(step.values.low) + thickness;
        }
        const auto gap = std::ranges::upper_bound(m_runs, step.x, {}, &PixelRun::right);
        const int labelEnd = gap == m_runs.end() ? right : std::min(right, gap->left);
        if (const Span any; holdsValue && hasRoomForLabel(lane, {step.x, labelEnd, 1, 0, &any})) {
            addLabel(lane, {step.x, labelEnd}, formatValue(step.last, lane.row.unit));
            LabelCache::Label& label = canvas.labels.back();
            label.colour = m_theme.text.rgb();
            label.mayBeElided = false;
            label.box.translate(0, rowOf(step.last) < (top + bottom) / 2 ? lane.height - m_scene.unit + 1 : -1);
        }
    }

    for (const PixelRun& gap : m_runs)
        std::fill(high.begin() + gap.left, high.begin() + gap.right, bottom + 1);

    m_strip.clear(int(width), m_theme.ink(SpanStyle::Named, 0.8F).rgb());
    addHighlights(lane);
    std::vector<QRgb> line(width);
    std::vector<QRgb> fill(width);
    for (std::size_t x = 0; x < width; ++x) {
        line[x] = m_strip.colourAt(int(x));
        fill[x] = blend(lane.background, line[x], line[x] == m_theme.highlight.rgb() ? 190 : 56);
    }

    for (int y = std::max(0, top); y <= std::min(bottom, canvas.image.height() - 1); ++y) {
        QRgb* pixels = reinterpret_cast<QRgb*>(canvas.image.scanLine(y)) + canvas.column(m_scene.labelWidth);
        for (std::size_t x = 0; x < width; ++x)
            pixels[x] = y < high[x] ? pixels[x] : y < low[x] ? line[x] : fill[x];
    }
}

} // namespace tickscope
