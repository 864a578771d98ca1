#include "timeline/trackpainter.h"

#include "base/limits.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <span>

namespace tickscope {

namespace {

constexpr int narrowestLabel = 30;
constexpr int labelMargin = 3;
constexpr float shadeOfCurves = 0.8F;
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
    const int first = std::max(0, row(area.top()));
    const int end = std::min(image.height(), row(area.bottom() + 1));
    if (first >= end)
        return;

    // Copying a scanline is several times faster than filling one.
    const auto pixelsOf = [&](int y) { return reinterpret_cast<QRgb*>(image.scanLine(y)) + left; };
    std::fill_n(pixelsOf(first), right - left, colour);
    for (int y = first + 1; y < end; ++y)
        std::copy_n(pixelsOf(first), right - left, pixelsOf(y));
}

template <typename FindColour>
QRgb TrackPainter::colourOf(const void* owner, std::uint32_t value, FindColour findColour)
{
    constexpr std::uint32_t mostRemembered = 1 << 22;
    if (value >= mostRemembered)
        return QColor(findColour()).rgb();
    if (m_colours.empty() || owner != m_lastOwner) {
        m_lastOwner = owner;
        m_lastColours = &m_colours[owner];
    }

    std::vector<QRgb>& colours = *m_lastColours;
    if (value >= colours.size())
        colours.resize(value + 1);
    if (colours[value] == 0)
        colours[value] = QColor(findColour()).rgb();
    return colours[value];
}

void TrackPainter::paint(Canvas& canvas, const PlacedLine& placed, RowReference reference, QRgb background)
{
    const Workspace& workspace = m_scene.session.workspace;
    const TimeRange view = m_scene.session.viewport.range().shifted(-workspace.traces()[reference.trace].offset);
    const int width = canvas.image.width() - canvas.column(m_scene.labelWidth);
    if (width <= 0)
        return;
    const Lane lane{canvas,     reference,       workspace.row(reference), PixelScale(view, width),
                    background, placed.ownTop(), placed.line->ownHeight()};
    if (lane.row.cpu)
        paintCpu(lane, *placed.line);
    else if (lane.row.counter)
        paintCounter(lane);
    else if (lane.row.calls)
        paintLevels(lane, *placed.line);
    else if (!lane.row.layers.empty())
        paintLayers(lane);
}

/// `line` is the lane of the whole line that the band is in.
TrackPainter::Lane TrackPainter::laneOf(const Lane& line, const RowBand& band) const
{
    const RowReference reference{line.reference.trace, band.row};
    return {line.canvas,         reference,  m_scene.session.workspace.row(reference), line.scale, line.background,
            line.top + band.top, band.height};
}

void TrackPainter::paintCpu(const Lane& lane, const RowLine& line)
{
    const CpuSummary& cpu = *lane.row.cpu;
    const auto laneIfShown = [&](std::optional<RowId> row) {
        const RowBand* band = row ? line.bandOf(*row) : nullptr;
        return band ? std::optional(laneOf(lane, *band)) : std::nullopt;
    };

    const auto runs = laneIfShown(cpu.runs);
    const auto interrupts = laneIfShown(cpu.interrupts);
    if (runs) {
        const std::size_t firstLabel = lane.canvas.labels.size();
        m_strip.clear(lane.scale.width(), lane.background);
        for (const Layer& layer : runs->row.layers)
            addLayer(*runs, layer, false);
        partLabels(std::span(lane.canvas.labels).subspan(firstLabel));

        // Interrupts look as they do on a thread's row, since the colours of their names would read as more threads.
        if (interrupts) {
            constexpr Strip::Shape lowerEdge{4, 4};
            m_pixels.sample(*interrupts->row.layers.front().track, lane.scale);
            const QRgb colour = m_theme.colourOf(SpanStyle::Interrupted).rgb();
            for (const PixelRun& run : m_pixels.wide())
                m_strip.add(run, colour, lowerEdge);
            m_strip.add(m_pixels.thin(), lowerEdge, 0, [colour](std::uint32_t) { return colour; });
            addHighlights(*interrupts, shapeOf(SpanStyle::Interrupted), lowerEdge);
        }
        finishStrip(*runs, firstLabel);
    } else if (interrupts) {
        paintLayers(*interrupts);
    }

    if (const auto states = laneIfShown(cpu.states))
        paintLayers(*states);

    constexpr unsigned lineOpacity = 170;
    if (const auto frequency = laneIfShown(cpu.frequency))
        paintLine(*frequency, traceOwnCurve(*frequency, false), m_theme.text.rgb(), lineOpacity);
}

void TrackPainter::paintLevels(Lane lane, const RowLine& line)
{
    const int top = lane.top;
    lane.top = top - line.roomAbove;
    for (const RowBand& strip : line.bands)
        paintLayers(laneOf(lane, strip));

    const Canvas& canvas = lane.canvas;
    lane.height = m_scene.unit;
    const auto levels = std::min<std::size_t>(line.levels, lane.row.calls->lanes().size());
    lane.lastDepth = std::uint32_t(std::max<std::size_t>(levels, 1) - 1);
    const auto firstInView = std::uint32_t(std::max(0, canvas.top - top) / lane.height);
    for (lane.depth = firstInView; lane.depth < levels; ++lane.depth) {
        lane.top = top + int(lane.depth) * lane.height;
        if (canvas.row(lane.top) >= canvas.image.height())
            break;
        paintCalls(lane);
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
    const Strip::Shape shape = shapeOf(legend.style);

    // A warning or an error is a tick that is drawn wider, so as to be noticed.
    const bool isAlert = legend.style == SpanStyle::Warning || legend.style == SpanStyle::Error;
    const bool isTick = isAlert || legend.style == SpanStyle::Tick;
    const int widening = isAlert ? 1 : 0;

    const bool isHatched = legend.style == SpanStyle::Unknown || legend.style == SpanStyle::Gap;
    QRgb hatchColour = m_theme.mark.rgb();
    if (legend.style == SpanStyle::Unknown)
        hatchColour = m_theme.tinted(m_theme.text, 0.32).rgb();

    const Colouring& colouring = m_scene.session.workspace.colouring();
    const auto colourOfName = [&](std::uint32_t value) {
        return colourOf(&legend, value, [&] { return colouring.of(legend, value); });
    };
    const auto addRun = [&](const PixelRun& run) {
        if (legend.style == SpanStyle::Named)
            addNamedRun(run, colourOfName(run.value), lane.background);
        else if (sharesColumns)
            m_strip.addShare(run, colour);
        else if (isTick)
            m_strip.fill(run.left - widening, run.right + widening, colour, shape);
        else
            m_strip.add(run, colour, shape);

        if (isHatched)
            m_strip.hatch(run, hatchColour);
    };

    m_pixels.sample(*layer.track, lane.scale);
    for (const PixelRun& run : m_pixels.wide()) {
        addRun(run);
        if (!legend.label || !run.span || !hasRoomForLabel(lane, run))
            continue;
        std::string label = legend.label(*run.span);
        if (label.empty())
            continue;
        addLabel(lane, run, std::move(label));
        if (legend.style == SpanStyle::Blocked || legend.style == SpanStyle::Asleep)
            lane.canvas.labels.back().backdrop = m_theme.colourOf(legend.style).rgb();
    }

    // Names are told apart by hue, which needs more of the colour than the other styles do.
    constexpr float leastOfName = 0.4F;
    if (legend.style == SpanStyle::Named) {
        m_strip.add(m_pixels.thin(), {}, leastOfName, colourOfName);
    } else if (sharesColumns || isHatched || isAlert) {
        for (const ThinColumn& column : m_pixels.thin())
            addRun(column.toRun());
    } else {
        m_strip.add(m_pixels.thin(), shape, isTick ? 1 : 0, [colour](std::uint32_t) { return colour; });
    }
}

void TrackPainter::addNamedRun(const PixelRun& run, QRgb colour, QRgb background)
{
    m_strip.fill(run.left, run.right, colour, {});
    // Parts it from a neighbour of the same name.
    if (run.right - run.left > 4)
        m_strip.fill(run.right - 1, run.right, blend(colour, background, 150), {});
}

void TrackPainter::paintCalls(const Lane& lane)
{
    const std::size_t firstLabel = lane.canvas.labels.size();
    const NameTable& names = m_scene.session.workspace.traces()[lane.reference.trace].trace->names;
    const CallTrack& calls = *lane.row.calls;
    m_strip.clear(lane.scale.width(), lane.background);
    const auto colourOfName = [&](NameId name) {
        return colourOf(&names, name, [&] { return m_scene.session.workspace.colouring().of(names[name]); });
    };
    m_pixels.sample(calls.lanes()[lane.depth], lane.scale);
    for (const PixelRun& run : m_pixels.wide()) {
        addNamedRun(run, colourOfName(run.value), lane.background);
        if (run.span && hasRoomForLabel(lane, run)) {
            const CallSpan span = CallSpan::from(*run.span);
            std::string label(names[span.name].substr(0, longestName));
            if (!calls.call(span.call).complete)
                label += " (incomplete)";
            addLabel(lane, run, std::move(label));
        }
    }

    // Short calls far apart, as a handler's are, would otherwise hardly show.
    constexpr float leastOfCall = 0.8F;
    m_strip.add(m_pixels.thin(), {}, leastOfCall, colourOfName);

    for (const Layer& layer : lane.row.layers)
        addLayer(lane, layer, false);
    if (const SpanTrack* incomplete = calls.incompleteAt(lane.depth)) {
        sampleSpans(*incomplete, lane.scale, m_runs);
        for (const PixelRun& run : m_runs)
            m_strip.hatch(run, m_theme.background.rgb());
    }

    markSlowCalls(lane);

    finishStrip(lane, firstLabel);
}

/// A call that was red all over would lose its name's colour, so the mark runs along its top. One that is deeper than
/// the levels shown is marked on the last of them.
void TrackPainter::markSlowCalls(const Lane& lane)
{
    const auto& findings = m_scene.session.workspace.findings();
    if (!findings)
        return;

    for (const Finding& finding : findings->all) {
        const auto& call = finding.location;
        const bool isOnRow = call && finding.trace == lane.reference.trace && call->row == lane.reference.row;
        if (!isOnRow || !call->range.touches(lane.scale.range()))
            continue;

        const std::uint32_t markedDepth = std::min(call->depth.value_or(0), lane.lastDepth);
        if (markedDepth != lane.depth)
            continue;

        const auto columnOf = [&](Nanos time) {
            return int(std::clamp<double>(lane.scale.xOf(time), 0, lane.scale.width()));
        };
        const int left = columnOf(call->range.begin);
        const int right = columnOf(call->range.end);
        const int narrowest = lane.canvas.column(3);
        const bool isNarrow = right - left < narrowest;
        m_strip.fill(left, std::max(right, left + narrowest), m_theme.highlight.rgb(),
                     isNarrow ? Strip::Shape{} : Strip::Shape{0, 0});
    }
}

bool TrackPainter::hasRoomForLabel(const Lane& lane, const PixelRun& run) const
{
    const bool isWideEnough = run.right - run.left >= narrowestLabel * lane.canvas.ratio;
    return isWideEnough && lane.height >= m_scene.unit - labelMargin && lane.canvas.labels.size() < mostLabels;
}

void TrackPainter::addLabel(const Lane& lane, const PixelRun& run, std::string text)
{
    const double ratio = lane.canvas.ratio;
    const QRect box(m_scene.labelWidth + int(run.left / ratio) + labelMargin, lane.top,
                    int((run.right - run.left) / ratio) - labelMargin - 1, std::min(lane.height, m_scene.unit));
    lane.canvas.labels.push_back({std::move(text), box, 0, LabelCache::Style::Small});
}

/// The worst highlights, and any that the zoom has made wide, fill `shape`. The others are paler and fill `ofLesser`,
/// so that thousands of them neither hide the row nor drown the worst.
void TrackPainter::addHighlights(const Lane& lane, Strip::Shape shape, Strip::Shape ofLesser)
{
    const Highlights* highlights = m_scene.session.workspace.highlights(lane.reference.trace);
    if (!highlights || !highlights->byRow.contains(lane.reference.row))
        return;

    const auto fill = [&](const PixelRun& run, int narrowest, QRgb colour, Strip::Shape bands) {
        m_strip.fill(std::min(run.left, lane.scale.width() - narrowest), std::max(run.right, run.left + narrowest),
                     colour, bands);
    };
    const Highlights::Tracks& tracks = highlights->byRow.at(lane.reference.row);
    const QRgb red = m_theme.highlight.rgb();
    const QRgb paleRed = m_theme.lesserHighlight.rgb();
    const int wide = lane.canvas.column(8);

    sampleSpans(tracks.all, lane.scale, m_runs);
    for (const PixelRun& run : m_runs) {
        const bool isWide = run.span && run.right - run.left >= wide;
        fill(run, lane.canvas.column(2), isWide ? red : paleRed, isWide ? shape : ofLesser);
    }

    sampleSpans(tracks.worst, lane.scale, m_runs);
    for (const PixelRun& run : m_runs)
        fill(run, lane.canvas.column(3), red, shape);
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
        label.colour = Theme::textOn(label.backdrop.value_or(m_strip.colourAt(column))).rgb();
    }
    m_strip.copyTo(canvas.image, left, canvas.row(lane.top + 1), canvas.row(lane.top + lane.height - 1));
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

    const Curve curve = traceOwnCurve(lane, true);
    paintCurve(lane, curve);
    paintBaselineCurve(lane, curve);
    paintLimit(lane, curve);
}

/// A dashed line, if the counter has a limit that lies within its row.
void TrackPainter::paintLimit(const Lane& lane, const Curve& own)
{
    const Highlights* highlights = m_scene.session.workspace.highlights(lane.reference.trace);
    if (!highlights || !highlights->limits.contains(lane.reference.row))
        return;
    const double limit = highlights->limits.at(lane.reference.row);
    if (limit < own.axis.low || limit > own.axis.high)
        return;

    constexpr std::size_t dash = 6;
    constexpr unsigned opacity = 230;
    const int scanline = own.scanlineOf(limit);
    const int noLine = own.bottom + 1;
    Curve line = own;
    for (std::size_t x = 0; x < line.high.size(); ++x) {
        const bool isInDash = x / dash % 2 == 0;
        line.high[x] = isInDash ? scanline : noLine;
        line.low[x] = isInDash ? scanline + 1 : noLine;
    }
    paintLine(lane, line, m_theme.text.rgb(), opacity);
}

/// It lies over the own curve's fill, and beneath its line.
void TrackPainter::paintBaselineCurve(const Lane& lane, const Curve& own)
{
    const auto baseline = m_scene.baselineCurves.behind(m_scene.session, lane.reference);
    if (!baseline)
        return;

    Lane earlier = lane;
    earlier.scale = lane.scale.shifted(-baseline->shift);
    constexpr unsigned opacity = 230;
    paintLine(lane, traceCurve(earlier, *baseline->counter, baseline->range, false), m_theme.baseline.rgb(), opacity);
    paintLine(lane, own, m_theme.colourOf(SpanStyle::Named, shadeOfCurves).rgb(), opacity);
}

int TrackPainter::Curve::scanlineOf(double value) const
{
    if (axis.high <= axis.low)
        return bottom;

    // Halving first keeps the difference of two huge values finite.
    const double height = (value / 2 - axis.low / 2) / (axis.high / 2 - axis.low / 2);
    return bottom - int(height * (bottom - top));
}

TrackPainter::Curve TrackPainter::traceOwnCurve(const Lane& lane, bool isLabelled)
{
    // Nothing is known past the trace's end.
    const Nanos traceEnd = m_scene.session.workspace.traces()[lane.reference.trace].trace->range.end;
    return traceCurve(lane, *lane.row.counter, {-limits::nanos, traceEnd}, isLabelled);
}

/// Works out where a counter's line is in each column, as far as it is `known`.
TrackPainter::Curve TrackPainter::traceCurve(const Lane& lane, const CounterTrack& counter, TimeRange known,
                                             bool isLabelled)
{
    const Canvas& canvas = lane.canvas;
    const int width = lane.scale.width();
    const int thickness = std::max(1, canvas.column(1));

    Curve curve{m_scene.baselineCurves.axisOf(lane.row), canvas.row(lane.top + 2),
                canvas.row(lane.top + lane.height - 2)};
    const int noLine = curve.bottom + 1;
    curve.high.assign(std::size_t(width), noLine);
    curve.low.assign(std::size_t(width), noLine);

    const int begin = int(std::clamp(lane.scale.xOf(known.begin), 0.0, double(width)));
    const int end = int(std::clamp(lane.scale.xOf(known.end) + 1, 0.0, double(width)));

    // A value does not hold across a gap. The row's gaps say nothing of the baseline's counter.
    std::vector<PixelRun>& gaps = m_runs;
    gaps.clear();
    for (const Layer& layer : lane.row.layers) {
        if (layer.legend->style == SpanStyle::Gap && &counter == lane.row.counter)
            sampleSpans(*layer.track, lane.scale, gaps);
    }

    sampleCounter(counter, lane.scale, m_steps);
    for (std::size_t index = 0; index < m_steps.size() && m_steps[index].x < end; ++index) {
        const CounterStep& step = m_steps[index];
        const int right = index + 1 < m_steps.size() ? std::min(end, m_steps[index + 1].x) : end;
        if (!std::isnan(step.last)) {
            const int scanline = curve.scanlineOf(step.last);
            std::fill(curve.high.begin() + step.x, curve.high.begin() + right, scanline);
            std::fill(curve.low.begin() + step.x, curve.low.begin() + right, scanline + thickness);

            const auto gap = std::ranges::upper_bound(gaps, step.x, {}, &PixelRun::right);
            const int labelEnd = gap == gaps.end() ? right : std::min(right, gap->left);
            if (isLabelled)
                addValueLabel(lane, curve, step, labelEnd);
        }
        if (!step.values.empty()) {
            curve.high[std::size_t(step.x)] = curve.scanlineOf(step.values.high);
            curve.low[std::size_t(step.x)] = curve.scanlineOf(step.values.low) + thickness;
        }
    }

    std::fill_n(curve.high.begin(), begin, noLine);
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
    m_strip.clear(lane.scale.width(), m_theme.colourOf(SpanStyle::Named, shadeOfCurves).rgb());
    addHighlights(lane, {}, {});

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

/// Draws the line alone, over whatever is there.
void TrackPainter::paintLine(const Lane& lane, const Curve& curve, QRgb colour, unsigned opacity)
{
    QImage& image = lane.canvas.image;
    const int left = image.width() - lane.scale.width();
    const int lastScanline = std::min(curve.bottom, image.height() - 1);
    auto* pixels = reinterpret_cast<QRgb*>(image.bits()) + left;
    const auto stride = image.bytesPerLine() / qsizetype(sizeof(QRgb));
    for (std::size_t x = 0; x < curve.high.size(); ++x, ++pixels) {
        for (int y = std::max(0, curve.high[x]); y < curve.low[x] && y <= lastScanline; ++y)
            pixels[y * stride] = blend(pixels[y * stride], colour, opacity);
    }
}

} // namespace tickscope
