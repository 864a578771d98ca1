#include "panels/rowsearch.h"

#include "table/keyedrows.h"
#include "table/samplemarks.h"

#include <algorithm>
#include <vector>

namespace tickscope {

namespace {

/// A search follows every click, so it gives up before its answer would come too late to be of use.
constexpr std::size_t mostShownRowsSearched = 200'000;
constexpr std::size_t mostRowsSearchedForItem = 100'000;

/// Only in a table this short are the samples searched of rows that lead to other rows of the timeline.
constexpr std::size_t mostRowsOfShortTable = 256;

/// A link to a whole scenario stands for each of its nodes too.
bool standsFor(const CallPosition& linked, const CallPosition& selected)
{
    if (linked.shape != selected.shape)
        return false;
    return !linked.node || linked.node == selected.node;
}

} // namespace

std::optional<std::uint32_t> ShownRows::findFirst(const RowTest& matches, const Progress& progress) const
{
    const std::size_t count = std::min(content.size(), mostShownRowsSearched);
    for (std::size_t shownRow = 0; shownRow < count; ++shownRow) {
        progress.throwIfCancelled();
        const std::uint32_t row = content.tableRow(shownRow);
        if (matches(row))
            return row;
    }
    return std::nullopt;
}

std::optional<std::uint32_t> ShownRows::findToSelect(const RowTest& matches, const Progress& progress) const
{
    if (current && matches(*current))
        return current;
    return findFirst(matches, progress);
}

bool leadsAnywhere(const Link& link)
{
    return link.row || link.range || link.position;
}

std::optional<RowReference> wholeRowOf(const Link& link)
{
    if (!link.row || link.depth)
        return std::nullopt;
    return RowReference{link.trace, *link.row};
}

bool SelectedRowTest::operator()(std::uint32_t row) const
{
    const Link link = table->rows->link(row);
    if (isList && link.range)
        return item && item->trace == link.trace && item->location.range == link.range;
    if (link.position)
        return call && call->trace == link.trace && standsFor(*link.position, call->position);

    const auto linkedRow = wholeRowOf(link);
    if (linkedRow && linkedRow != timelineRow)
        return false;

    // Several rows can lead to one place on the timeline, so the one that the user chose goes first.
    if (chosenKey)
        return keyOf(*table, row) == chosenKey;
    return linkedRow.has_value();
}

ItemRowSearch::Result ItemRowSearch::run(const Progress& progress) const
{
    const bool isShort = table->rowCount() <= mostRowsOfShortTable;
    const auto isOfSameKind = [this](RowId row) { return row < trace->rows.size() && trace->rows[row].kind == kind; };

    Result result;
    std::vector<std::uint32_t> candidates;
    std::vector<std::uint32_t> ofOtherRows;
    const std::size_t count = std::min(table->rowCount(), mostRowsSearchedForItem);
    for (std::uint32_t row = 0; row < count; ++row) {
        progress.throwIfCancelled();
        const Link link = table->rows->link(row);
        if (leadsAnywhere(link))
            result.tableHasLinks = true;

        const auto linkedRow = wholeRowOf(link);
        if (!linkedRow || link.position || link.trace != item.trace)
            continue;
        if (linkedRow == item.row())
            candidates.push_back(row);
        else if (isShort && isOfSameKind(linkedRow->row))
            ofOtherRows.push_back(row);
    }

    // The only row that leads to the item's row will do, if none has the item among its samples.
    if (candidates.size() == 1)
        result.row = candidates.front();

    candidates.insert(candidates.end(), ofOtherRows.begin(), ofOtherRows.end());
    if (const auto withSample = findRowWithSample(*table, candidates, item.location, progress))
        result.row = withSample;
    return result;
}

} // namespace tickscope
