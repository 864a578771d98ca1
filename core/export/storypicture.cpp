#include "export/storypicture.h"

#include "base/text.h"
#include "export/escaping.h"
#include "timeline/pixels.h"
#include "timeline/ruler.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <ranges>
#include <utility>

namespace tickscope {

namespace {

// All lengths are in pixels.
constexpr int pictureWidth = 1000;
constexpr int margin = 12;
constexpr int plotLeft = 220;
constexpr int plotWidth = pictureWidth - plotLeft - margin;
constexpr int laneHeight = 22;
constexpr int lineHeight = 18;
constexpr double swatch = 10;
constexpr int plainSize = 12;
constexpr int headlineSize = 15;

constexpr Palette paper;
constexpr Rgb faintInk = 0x566070;
constexpr Rgb ruleColour = 0xdfe3e8;

/// No font is at hand to measure, so this allows for a wide one.
double widthOf(std::string_view text, int size = plainSize)
{
    constexpr double widthPerSize = 0.6;
    return double(codePointCount(text)) * size * widthPerSize;
}

/// Empty if too little of it would fit to be read.
std::string fitted(std::string_view text, double width)
{
    constexpr std::size_t fewestLetters = 6;
    std::string whole = excerpt(text);
    if (widthOf(whole) <= width)
        return whole;
    const auto letters = std::size_t(std::max(0.0, width) / widthOf("x"));
    return letters < fewestLetters ? "" : std::string(firstCodePoints(whole, letters - 1)) + "…";
}

std::vector<std::string> wrapped(std::string_view text, int size)
{
    constexpr std::size_t longestText = 1000;
    std::vector<std::string> lines(1);
    const std::string shown = printable(text.substr(0, longestText));
    for (const std::string_view word : split(shown, ' ')) {
        if (!lines.back().empty() && widthOf(lines.back(), size) + widthOf(word, size) > pictureWidth)
            lines.emplace_back();
        lines.back().append(word).push_back(' ');
    }
    return lines;
}

/// Empty for a style whose spans carry their own names.
std::string_view meaningOf(SpanStyle style)
{
    static const std::map<SpanStyle, std::string_view> meanings{
        {SpanStyle::Running, "running"},         {SpanStyle::Waiting, "waiting for a CPU"},
        {SpanStyle::Blocked, "blocked"},         {SpanStyle::Asleep, "blocked"},
        {SpanStyle::Interrupted, "interrupted"}, {SpanStyle::Boosted, "priority boost"},
        {SpanStyle::Irq, "interrupt"},           {SpanStyle::Softirq, "softirq"},
        {SpanStyle::Active, "CPU awake"},        {SpanStyle::Idle, "CPU idle (darker is deeper)"},
        {SpanStyle::Unknown, "unknown"},         {SpanStyle::Gap, "events lost"}};
    const auto found = meanings.find(style);
    return found == meanings.end() ? "" : found->second;
}

/// The cast, or else the story's own row and those that its parts are on.
std::vector<RowId> rowsOf(const Story& story)
{
    constexpr std::size_t mostRows = 4;
    if (!story.explanation.cast.empty())
        return story.explanation.cast;

    std::vector<RowId> rows{story.location.row.value_or(0)};
    for (const Explanation::Section& section : story.explanation.sections) {
        for (const Explanation::Part& part : section.parts) {
            const auto row = part.location ? part.location->row : std::nullopt;
            if (row && rows.size() < mostRows && std::ranges::count(rows, *row) == 0)
                rows.push_back(*row);
        }
    }
    return rows;
}

/// The story's time with room on both sides. One step of a counter says nothing without many others.
TimeRange viewOf(const Story& story, const std::vector<RowId>& rows)
{
    constexpr Nanos aroundMoment = 50'000;
    constexpr int widerAroundStep = 40;
    const Trace& trace = *story.placed.trace;
    const TimeRange own = story.location.range;
    const bool isLoneStep = rows.size() == 1 && trace.rows[rows.front()].counter;

    Nanos room = own.length() == 0 ? aroundMoment : own.length() / 4;
    if (isLoneStep)
        room = saturate(Wide(room) * widerAroundStep);
    const TimeRange bounds = trace.range.united(own);
    return {std::max(bounds.begin, saturatingSum(own.begin, -room)),
            std::min(bounds.end, saturatingSum(own.end, room))};
}

class StoryPicture {
public:
    StoryPicture(const Story& story, const Colouring& colouring)
        : m_story(story)
        , m_trace(*story.placed.trace)
        , m_colouring(colouring)
        , m_rows(rowsOf(story))
        , m_scale(viewOf(story, m_rows), plotWidth)
    {
    }

    std::string draw(Caption caption)
    {
        if (caption == Caption::Included)
            drawHeadline();
        drawRuler();
        for (const RowId row : m_rows)
            drawRow(row);
        drawArrows();
        drawLegend();

        const int height = m_top + margin;
        return fmt::format("<svg xmlns=\"http://www.w3.org/2000/svg\" role=\"img\" width=\"{0}\" height=\"{1}\" "
                           "viewBox=\"0 0 {0} {1}\" font-family=\"DejaVu Sans, sans-serif\" font-size=\"{2}\">\n"
                           "<rect width=\"{0}\" height=\"{1}\" fill=\"#ffffff\"/>\n{3}{4}</svg>\n",
                           pictureWidth, height, plainSize, m_shapes, m_texts);
    }

private:
    /// A part of the picture's height.
    struct Band {
        double top = 0;
        double height = 0;
    };

    /// An entry of the legend, and how many pixel columns have its colour.
    struct Key {
        Rgb colour = 0;
        double width = 0;
    };

    double xOf(Nanos time) const { return plotLeft + std::clamp<double>(m_scale.xOf(time), 0, plotWidth); }

    void fill(double left, double width, Band band, Rgb colour)
    {
        m_shapes += fmt::format(R"(<rect x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}" fill="#{:06x}"/>)", left,
                                band.top, width, band.height, colour);
    }

    void stroke(std::string_view points, Rgb colour, double width)
    {
        m_shapes += fmt::format(R"(<polyline points="{}" fill="none" stroke="#{:06x}" stroke-width="{}"/>)", points,
                                colour, width);
    }

    /// The text is centred in the band's height.
    void write(double left, Band band, std::string_view text, Rgb colour = paper.text, int size = plainSize)
    {
        const double baseline = band.top + (band.height + size * 0.72) / 2;
        m_texts += fmt::format("<text x=\"{:.1f}\" y=\"{:.1f}\" fill=\"#{:06x}\" font-size=\"{}\">{}</text>\n", left,
                               baseline, colour, size, abridgedMarkup(text));
    }

    Band takeBand(int height) { return {double(std::exchange(m_top, m_top + height)), double(height)}; }

    void drawHeadline()
    {
        for (const std::string& line : wrapped(m_story.headline, headlineSize))
            write(margin, takeBand(laneHeight), line, paper.text, headlineSize);
        write(margin, takeBand(laneHeight), whereAndWhen(m_story), faintInk);
    }

    void drawRuler()
    {
        constexpr int mostMarks = 7;
        constexpr double tickLength = 4;
        const Nanos offset = m_story.placed.offset;
        const Ruler ruler = makeRuler(m_scale.range().shifted(offset), m_trace.unit, mostMarks);
        const Band band = takeBand(laneHeight);
        if (ruler.origin)
            write(margin, band, "from " + formatTime(*ruler.origin, m_trace.unit), faintInk);

        for (const Ruler::Mark& mark : ruler.marks) {
            const double x = xOf(mark.time - offset);
            fill(x, 1, {m_top - tickLength, tickLength}, faintInk);
            if (x + widthOf(mark.label) / 2 < pictureWidth)
                write(x - widthOf(mark.label) / 2, band, mark.label, faintInk);
        }
    }

    void drawRow(RowId id)
    {
        const Row& row = m_trace.rows[id];
        const auto top = double(m_top);
        fill(margin, pictureWidth - 2 * margin, {top, 1}, ruleColour);
        m_top += 3;
        write(margin, {double(m_top), laneHeight}, fitted(row.title(), plotLeft - 2 * margin));

        if (row.cpu)
            drawCpu(*row.cpu);
        else if (row.calls)
            drawCalls(id);
        else if (row.counter)
            drawCounter(row);
        else
            drawLanes(row);

        const Band own{top + 3, m_top - top - 3};
        m_bands[id] = own;
        const bool isOfStory = id == m_story.location.row;
        const bool hasOutlinedCall = row.calls && m_story.location.depth;
        if (isOfStory && !m_story.explanation.stages.empty())
            drawStages(own);
        else if (isOfStory && !hasOutlinedCall)
            outlineStory(own);
        m_top += 3;
    }

    void drawCpu(const CpuSummary& cpu)
    {
        constexpr int thinHeight = 7;
        const auto drawPart = [this](std::optional<RowId> part, Band band) {
            if (part)
                drawLayers(m_trace.rows[*part].layers, band);
        };

        const Band threads = takeBand(laneHeight);
        drawPart(cpu.runs, threads);
        // As on the timeline, interrupts have one colour here, since those of their names would read as more threads.
        const Legend interrupted{.style = SpanStyle::Interrupted};
        if (cpu.interrupts)
            drawLayers(std::array{Layer{m_trace.rows[*cpu.interrupts].layers.front().track, &interrupted}}, threads);
        if (cpu.states)
            drawPart(cpu.states, takeBand(thinHeight));
    }

    /// Layers with one legend hold spans that overlap, such as one interrupt's on several CPUs. They go side by side,
    /// as one on top of another would pass for it.
    void drawLanes(const Row& row)
    {
        constexpr int mostLanes = 4;
        Band band = takeBand(laneHeight);
        const Legend* last = nullptr;
        int lanes = 1;
        for (const Layer& layer : row.layers) {
            if (layer.track->touching(m_scale.range()).empty())
                continue;
            if (layer.legend == last && lanes < mostLanes) {
                band = takeBand(laneHeight);
                ++lanes;
            }
            last = layer.legend;
            drawLayers({&layer, 1}, {band.top, band.height - 1});
        }
    }

    void drawLayers(std::span<const Layer> layers, Band band)
    {
        for (const Layer& layer : layers) {
            const Legend& legend = *layer.legend;
            const SpanShape shape = shapeOf(legend.style);
            const double step = band.height / SpanShape::bandCount;
            const Band own{band.top + double(shape.first) * step, double(shape.last + 1 - shape.first) * step};

            sampleSpans(*layer.track, m_scale, m_runs);
            for (const PixelRun& run : m_runs) {
                if (legend.style != SpanStyle::Named) {
                    drawState(run, own, legend);
                } else if (legend.colourName) {
                    const std::string name = legend.colourName(run.value);
                    drawNamed(run, own, name, m_colouring.of(name));
                }
            }
        }
    }

    void drawState(const PixelRun& run, Band band, const Legend& legend)
    {
        const Rgb colour = paper.colourOf(legend.style, legend.depth);
        fill(plotLeft + run.left, run.right - run.left, band, colour);
        if (legend.label && run.span)
            writeOn(run, band, legend.label(*run.span), colour);
        if (!meaningOf(legend.style).empty())
            m_states.try_emplace(legend.style, colour);
    }

    /// A name that has no room on its span goes to the legend.
    void drawNamed(const PixelRun& run, Band band, std::string_view name, Rgb colour)
    {
        const int width = run.right - run.left;
        const int parting = run.span && width > 4 ? 1 : 0;
        fill(plotLeft + run.left, width - parting, band, colour);
        if (run.span && writeOn(run, band, name, colour))
            return;

        Key& key = m_names[excerpt(name)];
        key = {colour, key.width + width};
    }

    bool writeOn(const PixelRun& run, Band band, std::string_view text, Rgb behind)
    {
        constexpr int inset = 4;
        const std::string shown = band.height < lineHeight ? "" : fitted(text, run.right - run.left - inset);
        if (!shown.empty())
            write(plotLeft + run.left + inset, band, shown, inkOn(behind));
        return !shown.empty();
    }

    void drawCalls(RowId id)
    {
        constexpr std::size_t levelsAbove = 2;
        constexpr std::size_t mostLevels = 8;
        const auto& lanes = m_trace.rows[id].calls->lanes();
        const auto ownDepth = id == m_story.location.row ? m_story.location.depth : std::nullopt;
        const std::size_t first = ownDepth.value_or(0) - std::min<std::size_t>(ownDepth.value_or(0), levelsAbove);

        for (std::size_t depth = first; depth < std::min(lanes.size(), first + mostLevels); ++depth) {
            sampleSpans(lanes[depth], m_scale, m_runs);
            if (m_runs.empty() && depth > first)
                break;

            const Band band = takeBand(laneHeight);
            for (const PixelRun& run : m_runs)
                drawNamed(run, {band.top, band.height - 1}, m_trace.names[run.value],
                          m_colouring.of(m_trace.names[run.value]));
            if (depth == ownDepth)
                outlineStory(band);
        }
    }

    void drawCounter(const Row& row)
    {
        const Band band = takeBand(3 * laneHeight);
        const ValueRange axis = row.axis();
        const std::string scale = formatValue(axis.low, ValueUnit::None) + " to " + formatValue(axis.high, row.unit);
        write(margin, {band.top + laneHeight, laneHeight}, scale, faintInk);

        std::vector<CounterStep> steps;
        sampleCounter(*row.counter, m_scale, steps);
        const auto drawColumns = [&](int left, int right, double value) {
            // Halving first keeps the difference of two huge values finite.
            const double share = (value / 2 - axis.low / 2) / (axis.high / 2 - axis.low / 2);
            if (!std::isfinite(share) || left >= right)
                return;
            const double top = band.top + band.height * (1 - share);
            fill(plotLeft + left, right - left, {top, band.height * share}, paper.colourOf(SpanStyle::Named));
            fill(plotLeft + left, right - left, {top, 1.5}, paper.colourOf(SpanStyle::Named, 1));
        };
        for (std::size_t index = 0; index < steps.size(); ++index) {
            const int right = index + 1 < steps.size() ? steps[index + 1].x : plotWidth;
            drawColumns(steps[index].x, right, steps[index].last);
            drawColumns(steps[index].x, steps[index].x + 1, steps[index].values.high);
        }
    }

    void outlineStory(Band band)
    {
        const double left = xOf(m_story.location.range.begin);
        const double right = xOf(m_story.location.range.end);
        stroke(fmt::format("{0:.1f},{2} {1:.1f},{2} {1:.1f},{3} {0:.1f},{3} {0:.1f},{2}", left, right, band.top,
                           band.top + band.height),
               paper.highlight(), 2);
        m_hasOutline = true;
    }

    /// Paints them over the thread's row, and names each beneath it, as most are too short to carry a name.
    void drawStages(Band row)
    {
        const auto& stages = m_story.explanation.stages;
        std::vector<std::string> labels;
        std::vector<Callout> callouts;
        for (const Explanation::Part& stage : stages) {
            const TimeRange range = stage.location.value_or(m_story.location).range;
            const double width = std::max(1.0, xOf(range.end) - xOf(range.begin));
            fill(xOf(range.begin), width, row, paper.colourOf(stage.style));
            labels.push_back(fmt::format("{} {}", stage.label, formatDuration(stage.time, m_trace.unit)));
            callouts.push_back({xOf(range.begin) + width / 2, widthOf(labels.back()) + 2 * swatch});
        }

        spreadCallouts(callouts, plotLeft, pictureWidth);
        const double bottom = row.top + row.height;
        m_top += 6;
        const Band band = takeBand(lineHeight);
        for (std::size_t index = 0; index < stages.size(); ++index) {
            const auto [point, width, left] = callouts[index];
            const double end = std::clamp(point, left + swatch / 2, left + width - 2 * swatch);
            stroke(fmt::format("{:.1f},{} {:.1f},{}", point, bottom, end, band.top + 2), faintInk, 1);
            fill(left, swatch, {band.top + 4, swatch}, paper.colourOf(stages[index].style));
            write(left + swatch + 4, band, labels[index]);
        }
    }

    void drawArrows()
    {
        for (const Flow& flow : m_story.explanation.arrows) {
            const bool areBothShown = m_bands.contains(flow.fromRow) && m_bands.contains(flow.toRow);
            if (!areBothShown || !m_scale.range().contains(flow.from))
                continue;

            // It leaves from the waker's edge, as it cannot tell in which of several lanes the waker is.
            const Band from = m_bands[flow.fromRow];
            const double x = xOf(flow.to);
            const double y = m_bands[flow.toRow].top + laneHeight / 2.0;
            const double fromY = y < from.top ? from.top : from.top + from.height;
            stroke(fmt::format("{:.1f},{} {:.1f},{}", xOf(flow.from), fromY, x, y), paper.text, 1.5);
            m_shapes += fmt::format(R"(<circle cx="{:.1f}" cy="{}" r="3" fill="#{:06x}"/>)", x, y, paper.text);
            m_hasArrow = true;
        }
    }

    void drawLegend()
    {
        constexpr std::size_t mostNames = 8;
        constexpr double gap = 12;
        fill(margin, pictureWidth - 2 * margin, takeBand(1), ruleColour);
        m_top += 5;

        Band line = takeBand(lineHeight);
        double left = margin;
        const auto add = [&](Rgb colour, std::string_view text, double height = swatch) {
            const double width = swatch + 4 + widthOf(text) + gap;
            if (left + width > pictureWidth) {
                line = takeBand(lineHeight);
                left = margin;
            }
            fill(left, swatch, {line.top + (lineHeight - height) / 2, height}, colour);
            write(left + swatch + 4, line, text, faintInk);
            left += width;
        };

        if (m_hasOutline)
            add(paper.highlight(), "outline: what this is about", 2);
        if (m_hasArrow)
            add(paper.text, "from the waker to the run", 2);
        for (const auto& [style, colour] : m_states)
            add(colour, meaningOf(style));

        std::vector<std::pair<std::string, Key>> names(m_names.begin(), m_names.end());
        std::ranges::stable_sort(names, std::greater(), [](const auto& name) { return name.second.width; });
        for (const auto& [name, key] : names | std::views::take(mostNames))
            add(key.colour, name);
    }

    const Story& m_story;
    const Trace& m_trace;
    const Colouring& m_colouring;
    std::vector<RowId> m_rows;
    PixelScale m_scale;
    std::vector<PixelRun> m_runs;

    /// The texts go over all the shapes.
    std::string m_shapes;
    std::string m_texts;
    int m_top = margin / 2;
    std::map<RowId, Band> m_bands;

    /// What the legend has to explain.
    std::map<SpanStyle, Rgb> m_states;
    std::map<std::string, Key> m_names;
    bool m_hasOutline = false;
    bool m_hasArrow = false;
};

} // namespace

bool hasPicture(const Story& story)
{
    return story.location.row && *story.location.row < story.placed.trace->rows.size();
}

std::string storySvg(const Story& story, const Colouring& colouring, Caption caption)
{
    if (!hasPicture(story))
        return {};
    return StoryPicture(story, colouring).draw(caption);
}

} // namespace tickscope
