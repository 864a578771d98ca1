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
constexpr std::size_t longestName = 200;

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

bool isState(SpanStyle style)
{
    return style == SpanStyle::Idle || style == SpanStyle::Active;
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
    if (m_colours.empty() || owner != m_lastOwner) {
        m_lastOwner = owner;
        m_lastColours = &m_colours[owner];
    }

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
        const auto firstInView = std::uint32_t(std::max(0, canvas.top - placed.top) / lane.height);
        for (lane.depth = firstInView; lane.depth < levels; ++lane.depth) {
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
    const QRgb colour = m_theme.colourOf(legend.style, legend.depth).rgb();
    const Strip::Shape shape = Strip::shapeOf(legend.style);

    // A warning or an error is a tick that is drawn wider, so as to be noticed.
    const bool isAlert = legend.style == SpanStyle::Warning || legend.style == SpanStyle::Error;
    const bool isTick = isAlert || legend.style == SpanStyle::Tick;
    const int widening = isAlert ? 1 : 0;

    const bool isHatched = legend.style == SpanStyle::Unknown || legend.style == SpanStyle::Gap;
    QRgb hatchColour = m_theme.mark.rgb();
    if (legend.style == SpanStyle::Unknown)
        hatchColour = m_theme.tinted(m_theme.text, 0.32).rgb();

    sampleSpans(*layer.track, lane.scale, m_runs);
    for (const PixelRun& run : m_runs) {
        if (legend.style == SpanStyle::Named)
            addNamedRun(run, colourOf(&legend, run.value, legend.colourName), lane.background);
        else if (sharesColumns)
            m_strip.addShare(run, colour);
        else if (isTick)
            m_strip.fill(run.left - widening, run.right + widening, colour, shape);
        else
            m_strip.add(run, colour, shape);

        if (isHatched)
            m_strip.hatch(run, hatchColour);
        if (legend.label && run.span && hasRoomForLabel(lane, run))
            addLabel(lane, run, legend.label(*run.span));
    }
}

void TrackPainter::addNamedRun(const PixelRun& run, QRgb colour, QRgb background)
{
    // Names are told apart by hue, which needs more of the colour than the other styles do.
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
        if (run.span && hasRoomForLabel(lane, run)) {
            const CallSpan span = CallSpan::from(*run.span);
            std::string label(names[span.name].substr(0, longestName));
            if (!calls.call(span.call).complete)
                label += " (incomplete)";
            addLabel(lane, run, std::move(label));
        }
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
    const bool isWideEnough = run.right - run.left >= narrowestLabel * lane.canvas.ratio;
    return isWideEnough && lane.height >= m_scene.unit && lane.canvas.labels.size() < mostLabels;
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

void TrackPainter::dimUnmarked(const Lane& lane, const SampleMarks& marks)
{
    const Workspace& workspace = m_scene.session.workspace;
    const RowReference subject = workspace.subjectOf(lane.reference);
    const bool isOfCalls = workspace.row(subject).calls != nullptr;

    bool hasMarks = false;
    std::vector<PixelRun> lit;
    if (marks.distribution.trace == subject.trace) {
        const RowId row = isOfCalls ? subject.row : lane.reference.row;
        for (const SpanTrack* track : marks.tracksAt(row, lane.depth)) {
            if (!track)
                continue;
            hasMarks = true;
            sampleSpans(*track, lane.scale, m_runs);
            lit.insert(lit.end(), m_runs.begin(), m_runs.end());
        }
    }

    // The other rows stay as they are, being the context in which the marked ones are read.
    if (hasMarks || (isOfCalls && marks.distribution.isOfCalls))
        m_strip.dimExcept(lit, lane.background);
}

/// Copies the strip to the canvas, and gives the labels from `firstLabel` on a colour that stands out from it.
void TrackPainter::finishStrip(const Lane& lane, std::size_t firstLabel)
{
    if (const auto& marks = m_scene.session.selection.sampleMarks())
        dimUnmarked(lane, *marks);

    Canvas& canvas = lane.canvas;
    const int left = canvas.column(m_scene.labelWidth);
    for (LabelCache::Label& label : std::span(canvas.labels).subspan(firstLabel)) {
        const int column = std::min(canvas.column(label.box.left()) - left, lane.scale.width() - 1);
        label.colour = Theme::textOn(m_strip.colourAt(column)).rgb();
    }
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

    paintCurve(lane, traceCurve(lane));
}

int TrackPainter::Curve::scanlineOf(double value) const
{
    if (axis.high <= axis.low)
        return bottom;

    // Halving first keeps the difference of two huge values finite.
    const double height = (value / 2 - axis.low / 2) / (axis.high / 2 - axis.low / 2);
    return bottom - int(height * (bottom - top));
}

/// Works out where the counter's line is in each column, and labels the steps that have room.
TrackPainter::Curve TrackPainter::traceCurve(const Lane& lane)
{
    const Canvas& canvas = lane.canvas;
    const int width = lane.scale.width();
    const int thickness = std::max(1, canvas.column(1));

    Curve curve{axisOf(*lane.row.counter), canvas.row(lane.top + 2), canvas.row(lane.top + lane.height - 2)};
    const int noLine = curve.bottom + 1;
    curve.high.assign(std::size_t(width), noLine);
    curve.low.assign(std::size_t(width), noLine);

    // Nothing is known past the trace's end, and a value does not hold across a gap.
    const Nanos traceEnd = m_scene.session.workspace.traces()[lane.reference.trace].trace->range.end;
    const int end = int(std::clamp(lane.scale.xOf(traceEnd) + 1, 0.0, double(width)));
    std::vector<PixelRun>& gaps = m_runs;
    gaps.clear();
    for (const Layer& layer : lane.row.layers) {
        if (layer.legend->style == SpanStyle::Gap)
            sampleSpans(*layer.track, lane.scale, gaps);
    }

    sampleCounter(*lane.row.counter, lane.scale, m_steps);
    for (std::size_t index = 0; index < m_steps.size() && m_steps[index].x < end; ++index) {
        const CounterStep& step = m_steps[index];
        const int right = index + 1 < m_steps.size() ? std::min(end, m_steps[index + 1].x) : end;
        if (!std::isnan(step.last)) {
            const int scanline = curve.scanlineOf(step.last);
            std::fill(curve.high.begin() + step.x, curve.high.begin() + right, scanline);
            std::fill(curve.low.begin() + step.x, curve.low.begin() + right, scanline + thickness);

            const auto gap = std::ranges::upper_bound(gaps, step.x, {}, &PixelRun::right);
            const int labelEnd = gap == gaps.end() ? right : std::min(right, gap->left);
            addValueLabel(lane, curve, step, labelEnd);
        }
        if (!step.values.empty()) {
            curve.high[std::size_t(step.x)] = curve.scanlineOf(step.values.high);
            curve.low[std::size_t(step.x)] = curve.scanlineOf(step.values.low) + thickness;
        }
    }

    for (const PixelRun& gap : gaps)
        std::fill(curve.high.begin() + gap.left, curve.high.begin() + gap.right, noLine);
    return curve;
}

void TrackPainter::addValueLabel(const Lane& lane, const Curve& curve, const CounterStep& step, int right)
{
    const PixelRun room{step.x, right};
    if (!hasRoomForLabel(lane, room))
        return;

    addLabel(lane, room, formatValue(step.last, lane.row.unit));
    LabelCache::Label& label = lane.canvas.labels.back();
    label.colour = m_theme.text.rgb();
    label.mayBeElided = false;

    // The label goes in the half of the row that the line is not in.
    const bool isLineHigh = curve.scanlineOf(step.last) < (curve.top + curve.bottom) / 2;
    label.box.translate(0, isLineHigh ? lane.height - m_scene.unit + 1 : -1);
}

void TrackPainter::paintCurve(const Lane& lane, const Curve& curve)
{
    // The strip is only used to find each column's colour, which is red under a highlight.
    m_strip.clear(lane.scale.width(), m_theme.colourOf(SpanStyle::Named, 0.8F).rgb());
    addHighlights(lane);

    constexpr unsigned highlightedFill = 190;
    constexpr unsigned plainFill = 56;
    const auto width = std::size_t(lane.scale.width());
    const QRgb highlight = m_theme.highlight.rgb();
    std::vector<QRgb> line(width);
    std::vector<QRgb> fill(width);
    for (std::size_t x = 0; x < width; ++x) {
        line[x] = m_strip.colourAt(int(x));
        fill[x] = blend(lane.background, line[x], line[x] == highlight ? highlightedFill : plainFill);
    }

    Canvas& canvas = lane.canvas;
    const int lastScanline = std::min(curve.bottom, canvas.image.height() - 1);
    for (int y = std::max(0, curve.top); y <= lastScanline; ++y) {
        QRgb* pixels = reinterpret_cast<QRgb*>(canvas.image.scanLine(y)) + canvas.column(m_scene.labelWidth);
        for (std::size_t x = 0; x < width; ++x) {
            const QRgb colour = y < curve.low[x] ? line[x] : fill[x];
            pixels[x] = y < curve.high[x] ? pixels[x] : colour;
        }
    }
}

} // namespace tickscope
