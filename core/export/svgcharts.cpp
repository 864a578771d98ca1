#include "export/svgcharts.h"

#include "export/escaping.h"
#include "table/histogram.h"

#include <fmt/format.h>

#include <algorithm>
#include <string_view>
#include <vector>

namespace tickscope {

namespace {

// All lengths are in pixels.
constexpr int pictureWidth = 900;

struct Rectangle {
    double x;
    double y;
    double width;
    double height;
};

/// `y` is the text's baseline. `anchor` says which part of it is at `x`: "start", "middle" or "end".
std::string label(double x, double y, std::string_view anchor, std::string_view text)
{
    return fmt::format("<text x=\"{:.1f}\" y=\"{:.1f}\" text-anchor=\"{}\">{}</text>\n", x, y, anchor,
                       abridgedMarkup(text));
}

std::string box(const Rectangle& area, std::string_view colour, std::string_view toolTip)
{
    return fmt::format(
        "<rect x=\"{:.1f}\" y=\"{:.1f}\" width=\"{:.1f}\" height=\"{:.1f}\" fill=\"{}\"><title>{}</title></rect>\n",
        area.x, area.y, area.width, area.height, colour, abridgedMarkup(toolTip));
}

std::string picture(double height, const std::string& content)
{
    return fmt::format(
        "<svg class=\"chart\" role=\"img\" width=\"{0}\" height=\"{1:.0f}\" viewBox=\"0 0 {0} {1:.0f}\">\n{2}</svg>\n",
        pictureWidth, height, content);
}

std::string colourOf(const Bars::Series& series)
{
    if (series.style == SpanStyle::Active)
        return "#f0c987";
    if (series.style == SpanStyle::Unknown)
        return "#c4c7cc";

    // The steps of a scale share a hue, and each is darker than the one before.
    constexpr int blue = 215;
    constexpr int green = 150;
    constexpr float lightestPercent = 82;
    constexpr float darkestPercent = 26;
    const int hue = series.style == SpanStyle::Idle ? blue : green;
    const float lightness = lightestPercent - (lightestPercent - darkestPercent) * series.depth;
    return fmt::format("hsl({},60%,{:.0f}%)", hue, lightness);
}

/// Draws from top to bottom: a line for each category's bar, then the axis, then the legend.
class BarChart {
public:
    explicit BarChart(const Bars& bars)
        : m_bars(bars)
    {
    }

    std::string draw()
    {
        for (std::size_t category = 0; category < m_bars.categories.size(); ++category) {
            drawBar(category);
            nextLine();
        }

        drawAxis();
        nextLine();

        drawLegend();
        nextLine();

        if (m_bars.omitted > 0) {
            const std::string remark = fmt::format("{} more are not drawn.", m_bars.omitted);
            m_svg += label(leftMargin, m_lineTop + baseline, "start", remark);
            nextLine();
        }
        return picture(m_lineTop, m_svg);
    }

private:
    static constexpr double topMargin = 4;
    static constexpr double leftMargin = 110;
    static constexpr double rightMargin = 20;
    static constexpr double barLength = pictureWidth - leftMargin - rightMargin;
    static constexpr double barHeight = 16;
    static constexpr double lineHeight = 20;

    /// How far below the top of its line a text stands.
    static constexpr double baseline = 12;

    void nextLine() { m_lineTop += lineHeight; }

    void drawBar(std::size_t category)
    {
        constexpr double labelGap = 6;
        m_svg += label(leftMargin - labelGap, m_lineTop + baseline, "end", m_bars.categories[category]);

        double x = leftMargin;
        for (const Bars::Series& series : m_bars.series) {
            const double percent = series.values[category];
            const double width = percent / 100 * barLength;
            if (percent > 0) {
                const std::string toolTip = fmt::format("{}: {:.2f} %", series.name, percent);
                m_svg += box({x, m_lineTop, width, barHeight}, colourOf(series), toolTip);
            }
            x += width;
        }
    }

    void drawAxis()
    {
        constexpr int percentStep = 25;
        constexpr double axisBaseline = 10;
        for (int percent = 0; percent <= 100; percent += percentStep) {
            const double x = leftMargin + percent * barLength / 100;
            m_svg += label(x, m_lineTop + axisBaseline, "middle", fmt::format("{} %", percent));
        }
    }

    void drawLegend()
    {
        constexpr std::size_t entriesPerLine = 8;
        constexpr double swatchTop = 2;
        constexpr double swatchSize = 11;
        constexpr double nameIndent = 15;
        for (std::size_t index = 0; index < m_bars.series.size(); ++index) {
            const std::size_t placeInLine = index % entriesPerLine;
            if (index > 0 && placeInLine == 0)
                nextLine();

            const Bars::Series& series = m_bars.series[index];
            const double x = leftMargin + double(placeInLine) * barLength / entriesPerLine;
            m_svg += box({x, m_lineTop + swatchTop, swatchSize, swatchSize}, colourOf(series), series.name);
            m_svg += label(x + nameIndent, m_lineTop + baseline, "start", series.name);
        }
    }

    const Bars& m_bars;
    std::string m_svg;
    double m_lineTop = topMargin;
};

std::size_t greatestCount(const Histogram& histogram)
{
    std::size_t greatest = 1;
    for (const Histogram::Bin& bin : histogram.bins)
        greatest = std::max(greatest, std::ranges::max(bin.counts));
    return greatest;
}

/// Draws a bin's bars side by side, one for each distribution. A bar of `fullCount` is as tall as the area.
std::string binSvg(const Histogram::Bin& bin, const Rectangle& area, std::size_t fullCount)
{
    constexpr std::string_view grey = "#a5abb5";
    constexpr std::string_view blue = "#3b74c4";
    constexpr double padding = 2;
    constexpr double leastHeight = 2;
    constexpr double labelGap = 3;
    const double width = (area.width - 2 * padding) / double(bin.counts.size());
    const double bottom = area.y + area.height;

    std::string svg;
    for (std::size_t side = 0; side < bin.counts.size(); ++side) {
        const std::size_t count = bin.counts[side];
        if (count == 0)
            continue;

        const double height = std::max(leastHeight, area.height * double(count) / double(fullCount));
        const Rectangle bar{area.x + padding + double(side) * width, bottom - height, width, height};
        const bool isBefore = side + 1 < bin.counts.size();
        svg += box(bar, isBefore ? grey : blue, std::to_string(count));
        svg += label(bar.x + width / 2, bar.y - labelGap, "middle", std::to_string(count));
    }
    return svg;
}

} // namespace

std::string barsSvg(const Bars& bars)
{
    if (bars.categories.empty())
        return {};
    return BarChart(bars).draw();
}

std::string histogramSvg(std::span<const Distribution> distributions)
{
    constexpr double sideMargin = 30;
    constexpr double widestBin = 90;
    constexpr double titleBaseline = 14;
    constexpr double barsTop = 40;
    constexpr double barsHeight = 110;
    constexpr double axisBaseline = 164;
    constexpr double pictureHeight = 172;

    std::vector<const Distribution*> sides;
    for (const Distribution& distribution : distributions)
        sides.push_back(&distribution);
    const Histogram histogram = makeHistogram(sides);
    if (histogram.bins.empty())
        return {};

    std::string title = distributions.back().title;
    if (sides.size() > 1)
        title += " (left, grey: before; right, blue: after)";
    std::string svg = label(0, titleBaseline, "start", title);

    const SampleScale unit = distributions.back().unit;
    const std::size_t fullCount = greatestCount(histogram);
    const double binWidth = std::min(widestBin, (pictureWidth - 2 * sideMargin) / double(histogram.bins.size()));
    double x = sideMargin;
    for (const Histogram::Bin& bin : histogram.bins) {
        svg += label(x, axisBaseline, "middle", unit.roundText(bin.low));
        svg += binSvg(bin, {x, barsTop, binWidth, barsHeight}, fullCount);
        x += binWidth;
    }
    svg += label(x, axisBaseline, "middle", unit.roundText(histogram.bins.back().high));
    return picture(pictureHeight, svg);
}

} // namespace tickscope
