#include "export/svgcharts.h"

#include "export/tableformats.h"
#include "table/statistics.h"

#include <fmt/format.h>

#include <algorithm>
#include <string_view>
#include <vector>

namespace tickscope {

namespace {

constexpr int width = 900;

std::string colourOf(const Bars::Series& series)
{
    if (series.style == SpanStyle::Active || series.style == SpanStyle::Unknown)
        return series.style == SpanStyle::Active ? "#f0c987" : "#c4c7cc";
    return fmt::format("hsl({},60%,{:.0f}%)", series.style == SpanStyle::Idle ? 215 : 150, 82 - 56 * series.depth);
}

std::string text(double x, double y, std::string_view anchor, std::string_view content)
{
    return fmt::format("<text x=\"{:.1f}\" y=\"{:.1f}\" text-anchor=\"{}\">{}</text>\n", x, y, anchor,
                       markupText(content));
}

std::string box(double x, double y, double across, double down, std::string_view colour, std::string_view title)
{
    return fmt::format(
        "<rect x=\"{:.1f}\" y=\"{:.1f}\" width=\"{:.1f}\" height=\"{:.1f}\" fill=\"{}\"><title>{}</title></rect>\n", x,
        y, across, down, colour, markupText(title));
}

std::string picture(double height, const std::string& content)
{
    return fmt::format("<svg role=\"img\" width=\"{0}\" height=\"{1:.0f}\" viewBox=\"0 0 {0} {1:.0f}\">\n{2}</svg>\n",
                       width, height, content);
}

} // namespace

std::string barsSvg(const Bars& bars)
{
    constexpr double left = 110;
    constexpr double pitch = 20;
    constexpr double length = width - left - 20;
    if (bars.categories.empty())
        return {};
    std::string svg;
    double y = 4;
    for (std::size_t category = 0; category < bars.categories.size(); ++category, y += pitch) {
        svg += text(left - 6, y + 12, "end", bars.categories[category]);
        double x = left;
        for (const Bars::Series& series : bars.series) {
            const double share = series.values[category];
            svg += share > 0 ? box(x, y, share / 100 * length, pitch - 4, colourOf(series),
                                   fmt::format("{}: {:.2f} %", series.name, share))
                             : "";
            x += share / 100 * length;
        }
    }
    for (int percent = 0; percent <= 100; percent += 25)
        svg += text(left + percent * length / 100, y + 10, "middle", fmt::format("{} %", percent));
    y += pitch;
    constexpr std::size_t perLine = 8;
    for (std::size_t index = 0; index < bars.series.size(); ++index) {
        const double x = left + double(index % perLine) * length / perLine;
        y += index > 0 && index % perLine == 0 ? pitch : 0;
        svg += box(x, y + 2, 11, 11, colourOf(bars.series[index]), bars.series[index].name)
             + text(x + 15, y + 12, "start", bars.series[index].name);
    }

    if (bars.omitted > 0)
        svg += text(left, (y += pitch) + 12, "start", fmt::format("{} more are not drawn.", bars.omitted));
    return picture(y + pitch, svg);
}

std::string histogramSvg(std::span<const Distribution> distributions)
{
    constexpr double base = 150;
    constexpr double tallest = 110;
    std::vector<const Distribution*> sides;
    for (const Distribution& distribution : distributions)
        sides.push_back(&distribution);
    const Histogram histogram = makeHistogram(sides);
    if (histogram.bins.empty())
        return {};
    std::size_t most = 1;
    for (const Histogram::Bin& bin : histogram.bins)
        most = std::max(most, std::ranges::max(bin.counts));

    const Distribution& last = distributions.back();
    std::string svg =
        text(0, 14, "start", last.title + (sides.size() > 1 ? " (left, grey: before; right, blue: after)" : ""));
    const double pitch = std::min(90.0, (width - 60.0) / double(histogram.bins.size()));
    const double across = (pitch - 4) / double(sides.size());
    double x = 30;
    for (const Histogram::Bin& bin : histogram.bins) {
        svg += text(x, base + 14, "middle", formatRoundDuration(bin.low, last.unit));
        for (std::size_t side = 0; side < sides.size(); ++side) {
            const std::size_t count = bin.counts[side];
            const double height = std::max(2.0, tallest * double(count) / double(most));
            const double from = x + 2 + double(side) * across;
            if (count > 0)
                svg += box(from, base - height, across, height, side + 1 < sides.size() ? "#a5abb5" : "#3b74c4",
                           std::to_string(count))
                     + text(from + across / 2, base - height - 3, "middle", std::to_string(count));
        }

        x += pitch;
    }

    return picture(base + 22,
                   svg + text(x, base + 14, "middle", formatRoundDuration(histogram.bins.back().high, last.unit)));
}

} // namespace tickscope
