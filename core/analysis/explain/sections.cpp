#include "analysis/explain/sections.h"

#include <fmt/format.h>

#include <algorithm>
#include <memory>
#include <utility>

namespace tickscope {

std::string priorityText(const std::optional<Priorities>& priorities)
{
    if (!priorities)
        return "";
    if (priorities->least == priorities->greatest)
        return fmt::format(" at priority {}", priorities->least);
    return fmt::format(" at priorities {} to {}", priorities->least, priorities->greatest);
}

Explanation::Part partOf(const Share& share)
{
    const std::string name = titleOf(share);
    Explanation::Part part{.label = name, .time = share.time, .location = share.location, .colourName = name};
    if (share.kind == ShareKind::Thread)
        part.label += priorityText(share.priorities);
    else if (share.kind == ShareKind::Idle)
        part.style = SpanStyle::Idle;
    else if (share.kind == ShareKind::Unknown || share.kind == ShareKind::Switch)
        part.style = SpanStyle::Unknown;
    return part;
}

std::vector<Explanation::Part> partsOf(const std::vector<Share>& shares)
{
    std::vector<Explanation::Part> parts;
    for (const Share& share : shares)
        parts.push_back(partOf(share));
    return parts;
}

void addToCast(Explanation& explanation, std::optional<RowId> row)
{
    if (row && std::ranges::count(explanation.cast, *row) == 0)
        explanation.cast.push_back(*row);
}

void addLargestToCast(Explanation& explanation, const std::vector<Share>& shares)
{
    const bool hasOwnRow =
        !shares.empty() && shares.front().kind != ShareKind::Idle && shares.front().kind != ShareKind::Unknown;
    if (hasOwnRow)
        addToCast(explanation, shares.front().location.row);
}

void attachTable(Explanation::Section& section, Table table, const Trace& trace)
{
    table.trace = trace.shared_from_this();
    if (section.hint.empty())
        section.hint = table.note;
    section.table = std::make_shared<const Table>(std::move(table));
}

} // namespace tickscope
