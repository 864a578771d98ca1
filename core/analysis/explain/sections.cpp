#include "analysis/explain/sections.h"

#include <fmt/format.h>

#include <memory>
#include <utility>

namespace tickscope {

namespace {

std::string priorityText(const Share& share)
{
    if (!share.priorities)
        return "";

    const Priorities& priorities = *share.priorities;
    if (priorities.least == priorities.greatest)
        return fmt::format(" at priority {}", priorities.least);
    return fmt::format(" at priorities {} to {}", priorities.least, priorities.greatest);
}

} // namespace

Explanation::Part partOf(const Share& share)
{
    const std::string name(share.name);
    Explanation::Part part{.label = name, .time = share.time, .location = share.location, .colourName = name};
    if (share.kind == ShareKind::Thread)
        part.label = fmt::format("{}:{}{}", share.name, share.pid, priorityText(share));
    else if (share.kind == ShareKind::Idle)
        part.style = SpanStyle::Idle;
    else if (share.kind == ShareKind::Unknown)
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

void attachTable(Explanation::Section& section, Table table, const Trace& trace)
{
    table.trace = trace.shared_from_this();
    if (section.hint.empty())
        section.hint = table.note;
    section.table = std::make_shared<const Table>(std::move(table));
}

} // namespace tickscope
