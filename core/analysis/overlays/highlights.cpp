#include "analysis/overlays/highlights.h"

#include <algorithm>
#include <iterator>

namespace tickscope {

Highlights findHighlights(const Query& query, HighlightRules rules)
{
    std::vector<SlowItem> items;
    for (const HighlightRule* rule : rules)
        std::ranges::copy(rule->find(query), std::back_inserter(items));
    query.progress.throwIfCancelled();
    std::ranges::stable_sort(items, {}, [](const SlowItem& item) { return item.location.range.begin; });

    Highlights highlights;
    Column<Span> all;
    std::unordered_map<RowId, Column<Span>> byRow;
    for (const auto& [location, alsoOn] : items) {
        const Span span{location.range.begin, location.range.end};
        highlights.all.push_back(location);
        all.append(span);
        for (const std::optional<RowId> row : {location.row, alsoOn}) {
            if (row)
                byRow[*row].append(span);
        }
    }

    highlights.united = unite(std::move(all));
    for (auto& [row, spans] : byRow)
        highlights.byRow[row] = unite(std::move(spans));
    return highlights;
}

std::vector<const OptionSpec*> highlightOptions(const Trace& trace, HighlightRules rules)
{
    std::vector<const OptionSpec*> options;
    for (const HighlightRule* rule : rules)
        std::ranges::copy(rule->options(trace), std::back_inserter(options));
    return options;
}

} // namespace tickscope
