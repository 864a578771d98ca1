#include "table/bars.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <tuple>

namespace tickscope {

Bars makeBars(const Table& table, const Table* before, std::size_t mostCategories)
{
    if (!table.chart)
        return {};
    const ChartHint hint = *table.chart;
    const auto source = table.findColumn("source");
    const auto nameOf = [&hint](const Table& side, const Cells& cells) {
        std::string text = side.readableText(cells, hint.series);
        if (!hint.seriesAreStates || !std::holds_alternative<std::int64_t>(cells[hint.series]))
            return text;
        const auto given = side.findColumn("name");
        const std::string name = given ? side.exactText(cells[*given], *given) : "";
        return name.empty() ? "state " + text : name;
    };
    const auto rankOf = [](const Cell& cell) {
        if (cell == Cell("active"))
            return std::pair(0, cell);
        return std::pair(std::holds_alternative<std::string>(cell) ? 2 : 1, cell);
    };
    using Category = std::tuple<Cell, Cell, bool>;
    std::map<Category, std::size_t> categories;
    std::map<std::pair<int, Cell>, std::pair<std::string, std::map<Category, double>>> series;
    for (const Table* side : {before, &table}) {
        for (std::size_t row = 0; side && row < side->rowCount; ++row) {
            const Cells cells = side->row(row);
            const Category category{source && !before ? cells[*source] : Cell(), cells[hint.category], side == &table};
            categories[category] = 0;
            auto& [name, values] = series[rankOf(cells[hint.series])];
            name = nameOf(*side, cells);
            values[category] = side->number(cells[hint.value], hint.value).value_or(0);
        }
    }

    Bars bars;
    for (auto& [category, index] : categories) {
        index = bars.categories.size();
        const auto& [trace, cell, isAfter] = category;
        if (index == mostCategories)
            ++bars.omitted;
        else
            bars.categories.push_back(fmt::format("{}{}{}{}{}", table.exactText(trace, hint.category),
                                                  trace.index() == 0 ? "" : " ", table.columns[hint.category].name,
                                                  table.exactText(cell, hint.category),
                                                  !before   ? ""
                                                  : isAfter ? " after"
                                                            : " before"));
    }

    const auto steps = std::ranges::count_if(series, [](const auto& entry) { return entry.first.first == 1; });
    float step = 0;
    for (const auto& [rank, entry] : series) {
        Bars::Series stack{entry.first, rank.first == 0 ? Ink::Active : Ink::Unknown, 0,
                           std::vector<double>(bars.categories.size())};
        if (rank.first == 1) {
            stack.ink = hint.seriesAreStates ? Ink::Idle : Ink::Named;
            stack.depth = steps > 1 ? step++ / float(steps - 1) : 1;
        }

        if (rank.first == 2 && rank.second != Cell("unknown"))
            stack.ink = Ink::Named;
        for (const auto& [category, value] : entry.second) {
            if (categories[category] < stack.values.size())
                stack.values[categories[category]] = value;
        }

        bars.series.push_back(std::move(stack));
    }

    return bars;
}

} // namespace tickscope
