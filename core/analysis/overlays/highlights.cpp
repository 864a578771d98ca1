#include "analysis/overlays/highlights.h"

#include "analysis/rhythm/bounds.h"

#include <algorithm>
#include <iterator>

namespace tickscope {

namespace {

struct RankedItem : SlowItem {
    bool isWorst = false;
};

/// The spans of Highlights::Tracks, which may still overlap.
struct Spans {
    Column<Span> all;
    Column<Span> worst;

    void add(const RankedItem& item)
    {
        const Span span{item.location.range.begin, item.location.range.end};
        all.append(span);
        if (item.isWorst)
            worst.append(span);
    }

    Highlights::Tracks toTracks() && { return {unite(std::move(all)), unite(std::move(worst))}; }
};

void markLongest(std::vector<RankedItem>& items)
{
    constexpr std::size_t mostWorst = 12;
    const auto longest = std::span(items).first(std::min(items.size(), mostWorst));
    std::ranges::partial_sort(items, items.begin() + std::ssize(longest), {}, [](const RankedItem& item) {
        return std::tuple(-item.location.range.length(), item.location.range.begin, item.location.row);
    });
    for (RankedItem& item : longest)
        item.isWorst = true;
}

void addIncident(std::vector<RankedItem>& items, const Location& incident)
{
    // A late wakeup and an inversion can be one wait, and differ only by the timer's lateness at its start.
    const auto known = std::ranges::find_if(items, [&](const RankedItem& item) {
        const Location& other = item.location;
        return other.row == incident.row && other.depth == incident.depth && other.range.end == incident.range.end;
    });
    if (known == items.end())
        items.push_back({{incident}, true});
    else
        known->isWorst = true;
}

} // namespace

Highlights findHighlights(const Query& query, HighlightRules rules, std::span<const Finding> findings)
{
    std::vector<RankedItem> items;
    for (const HighlightRule* rule : rules) {
        for (const SlowItem& item : rule->find(query))
            items.push_back({item});
    }
    query.progress.throwIfCancelled();

    markLongest(items);
    for (const Finding& finding : findings) {
        if (finding.isIncident && finding.location)
            addIncident(items, *finding.location);
    }
    std::ranges::sort(items, {}, [](const RankedItem& item) {
        return std::tuple(item.location.range.begin, -item.location.range.end, item.location.row, item.alsoOn);
    });

    // An interrupt can be over both its threshold and its deadline, and is then one thing to step to.
    const auto isSame = [](const RankedItem& a, const RankedItem& b) {
        return a.location == b.location && a.alsoOn == b.alsoOn;
    };
    for (std::size_t index = items.size(); index-- > 1;) {
        if (items[index].isWorst && isSame(items[index - 1], items[index]))
            items[index - 1].isWorst = true;
    }
    items.erase(std::ranges::unique(items, isSame).begin(), items.end());

    Highlights highlights;
    Spans united;
    std::unordered_map<RowId, Spans> byRow;
    for (const RankedItem& item : items) {
        highlights.all.push_back(item.location);
        united.add(item);
        for (const std::optional<RowId> row : {item.location.row, item.alsoOn}) {
            if (row)
                byRow[*row].add(item);
        }
    }

    highlights.united = std::move(united).toTracks();
    for (auto& [row, spans] : byRow)
        highlights.byRow[row] = std::move(spans).toTracks();

    const std::vector<Limit> limits = limitsIn(query.options);
    for (RowId id = 0; id < query.trace.rows.size(); ++id) {
        const Row& row = query.trace.rows[id];
        if (const auto limit = row.counter ? limitFor(limits, row.name) : std::nullopt)
            highlights.limits[id] = *limit;
    }
    return highlights;
}

std::vector<const OptionSpec*> highlightOptions(const Trace& trace, HighlightRules rules)
{
    std::vector<const OptionSpec*> options;
    for (const HighlightRule* rule : rules) {
        if (rule->options)
            std::ranges::copy(rule->options(trace), std::back_inserter(options));
    }
    return options;
}

} // namespace tickscope
