#include "table/bars.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <tuple>

namespace tickscope {

namespace {

/// Which side of a comparison a bar is of.
enum class Side : std::uint8_t { Only, Before, After };

struct Category {
    /// The trace's name, where one table has several.
    Cell source;
    Cell value;
    Side side = Side::Only;

    auto operator<=>(const Category&) const = default;
};

/// Orders the series: the active state, the steps of the scale, and then the rest by their names.
struct SeriesKey {
    BarPart group = BarPart::Step;
    Cell value;

    auto operator<=>(const SeriesKey&) const = default;
};

struct SeriesValues {
    std::string name;
    BarPart part = BarPart::Step;
    std::map<Category, double> byCategory;
};

struct Collected {
    /// Each with the index of its bar, once those are counted.
    std::map<Category, std::size_t> categories;
    std::map<SeriesKey, SeriesValues> series;
};

/// `earlier` is what the series' other rows have called it. Big and little cores can each have a name for one state.
std::string seriesName(const Table& table, const Cells& cells, BarPart part, const std::string& earlier)
{
    const ChartLayout& chart = *table.layout.chart;
    std::string text = table.formatOf(chart.series).readableText(cells[chart.series]);
    if (!chart.seriesAreStates || part != BarPart::Step)
        return text;

    const std::string given = chart.stateName ? table.exactText(cells[*chart.stateName], *chart.stateName) : "";
    const bool isAgreed = !given.empty() && (earlier.empty() || earlier == given);
    return isAgreed ? given : "state " + text;
}

void collect(const Table& table, Side side, Collected& collected)
{
    const ChartLayout& chart = *table.layout.chart;
    const auto source = side == Side::Only ? table.find(sourceColumn) : std::nullopt;
    for (std::size_t row = 0; row < table.rowCount(); ++row) {
        const Cells cells = table.row(row);
        const Category category{source ? cells[*source] : Cell(), cells[chart.category], side};
        collected.categories.try_emplace(category);

        const BarPart part = table.rows->barPart(row);
        SeriesValues& series = collected.series[{std::min(part, BarPart::Other), cells[chart.series]}];
        series.name = seriesName(table, cells, part, series.name);
        series.part = part;
        series.byCategory[category] = table.number(cells[chart.value], chart.value).value_or(0);
    }
}

bool isStep(const std::pair<const SeriesKey, SeriesValues>& series)
{
    return series.second.part == BarPart::Step;
}

/// Some CPUs run at thousands of frequencies, of which no chart could show each. Neighbours are then joined into bands.
void joinSteps(Collected& collected)
{
    constexpr std::ptrdiff_t mostSteps = 32;
    constexpr std::ptrdiff_t bandCount = 16;
    const auto stepCount = std::ranges::count_if(collected.series, isStep);
    if (stepCount <= mostSteps)
        return;

    auto next = std::ranges::find_if(collected.series, isStep);
    for (std::ptrdiff_t band = 0; band < bandCount; ++band) {
        SeriesValues& joined = next++->second;
        const std::string lowest = joined.name;
        const std::ptrdiff_t steps = (band + 1) * stepCount / bandCount - band * stepCount / bandCount;
        for (std::ptrdiff_t step = 1; step < steps; ++step) {
            joined.name = fmt::format("{} to {}", lowest, next->second.name);
            for (const auto& [category, value] : next->second.byCategory)
                joined.byCategory[category] += value;
            next = collected.series.erase(next);
        }
    }
}

/// "cpu0", "trace.txt cpu0" or "cpu0 before".
std::string labelOf(const Table& table, const Category& category)
{
    const std::size_t column = table.layout.chart->category;
    std::string label = table.columns[column].name + table.exactText(category.value, column);
    if (!isEmpty(category.source))
        label = table.exactText(category.source, column) + ' ' + label;
    if (category.side != Side::Only)
        label += category.side == Side::Before ? " before" : " after";
    return label;
}

SpanStyle styleOf(BarPart part, const ChartLayout& chart)
{
    switch (part) {
    case BarPart::Active:
        return SpanStyle::Active;
    case BarPart::Step:
        return chart.seriesAreStates ? SpanStyle::Idle : SpanStyle::Named;
    case BarPart::Other:
        return SpanStyle::Named;
    default:
        return SpanStyle::Unknown;
    }
}

} // namespace

Bars makeBars(const Table& table, const Table* before, std::size_t mostCategories)
{
    if (!table.layout.chart)
        return {};

    Collected collected;
    if (before)
        collect(*before, Side::Before, collected);
    collect(table, before ? Side::After : Side::Only, collected);
    joinSteps(collected);

    Bars bars;
    for (auto& [category, index] : collected.categories) {
        index = bars.categories.size();
        if (index < mostCategories)
            bars.categories.push_back(labelOf(table, category));
        else
            ++bars.omitted;
    }

    const auto stepCount = std::ranges::count_if(collected.series, isStep);
    float step = 0;
    for (const auto& [key, values] : collected.series) {
        Bars::Series series{.name = values.name, .style = styleOf(values.part, *table.layout.chart)};
        if (values.part == BarPart::Step)
            series.depth = stepCount > 1 ? step++ / float(stepCount - 1) : 1;

        series.values.resize(bars.categories.size());
        for (const auto& [category, value] : values.byCategory) {
            if (const std::size_t index = collected.categories[category]; index < mostCategories)
                series.values[index] = value;
        }
        bars.series.push_back(std::move(series));
    }
    return bars;
}

} // namespace tickscope
