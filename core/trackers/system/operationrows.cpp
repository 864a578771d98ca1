#include "trackers/system/operationrows.h"

#include "base/text.h"
#include "model/flows.h"

#include <fmt/format.h>

#include <cstring>

namespace tickscope::kernel {

namespace {

/// What the event that begins one has in its text.
std::string_view eventHintOf(Family family)
{
    switch (family) {
    case Family::Syscall:
        return "sys_";
    case Family::BlockIo:
        return "block_rq_issue";
    case Family::DevicePm:
        return "device_pm_callback_start";
    case Family::Binder:
        return "binder_transaction:";
    case Family::Probe:
        return "(";
    case Family::Noise:
        return " ns";
    }
    return {};
}

RowKind kindBeneathThread(Family family)
{
    if (family == Family::Syscall)
        return rowkind::syscalls;
    return RowKind(family == Family::Binder ? "binder" : "probes");
}

Description describe(const Records& records, const NameTable& names, Family family, const Span& span)
{
    const Operations& operations = records.operationsOf(family);
    const Operation& operation = operations.all[OperationSpan::from(span).operation];
    const Operations::Group group = operations.groups[operation.group];
    Description description{
        .title = std::string(names[group.name]), .cpu = operation.cpu, .eventHint = std::string(eventHintOf(family))};
    std::vector<Fact>& facts = description.facts;

    if (!operation.isMatched)
        facts.push_back({"Unmatched", "the trace does not prove its end, so it is in no statistic"});
    if (group.scope != emptyName)
        facts.push_back({family == Family::BlockIo ? "Disk" : "Phase", std::string(names[group.scope])});
    if (family == Family::BlockIo)
        facts.push_back({"Bytes", groupDigits(operation.amount)});
    if (family == Family::Syscall && operation.amount != 0) {
        const char* error = strerrorname_np(int(operation.amount));
        facts.push_back({"Failed with", error ? error : fmt::format("error {}", operation.amount)});
    }

    if (family == Family::Noise)
        description.eventTime = operation.end;
    else if (operation.thread != none)
        facts.push_back({"Begun by", records.threads[operation.thread].title(names)});
    return description;
}

} // namespace

OperationRows::OperationRows(TraceBuilder& trace, Records& records)
    : m_trace(trace)
    , m_records(records)
{
    for (const Family family : families) {
        m_spanLegends[std::size_t(family)] = addLegend(family, SpanStyle::Named);
        m_tickLegends[std::size_t(family)] = addLegend(family, SpanStyle::Tick);
    }

    for (const Family family : {Family::Syscall, Family::Binder, Family::Probe}) {
        const Column<Operation>& all = records.operationsOf(family).all;
        for (std::uint32_t index = 0; index < all.size(); ++index)
            m_ofThreads[all[index].thread][family].push_back(index);
    }
    for (const Transaction& transaction : records.transactions) {
        m_ofThreads.try_emplace(transaction.sender);
        m_ofThreads.try_emplace(transaction.receiver);
    }
}

const Legend* OperationRows::addLegend(Family family, SpanStyle style)
{
    Legend legend = *m_trace.addNameLegend(style);
    legend.describe = [&records = m_records, &names = m_trace.names(), family](const Span& span) {
        return describe(records, names, family, span);
    };
    return m_trace.addLegend(std::move(legend));
}

RowId OperationRows::addRows(Family family, const Members& members, const Row& row, std::size_t mostRows)
{
    Operations& operations = m_records.operationsOf(family);
    Column<Span> matched;
    SpanTrack unmatched;
    for (const std::uint32_t index : members) {
        const Operation& operation = operations.all[index];
        const OperationSpan span{{operation.start, operation.end}, operations.groups[operation.group].name, index};
        if (operation.isMatched)
            matched.append(span.toSpan());
        else
            unmatched.append(span.toSpan());
    }

    const auto addLayer = [&](RowId id, SpanTrack track, const Legend* legend) {
        for (const Span& span : track.all())
            operations.all[OperationSpan::from(span).operation].row = id;
        track.finish();
        m_trace.draft().rows[id].layers.push_back({&m_trace.addSpans(std::move(track)), legend});
    };

    Row next = row;
    next.isOfLatencies = true;
    const RowId first = m_trace.addRow(next);
    RowId last = first;
    std::size_t lanes = 0;
    for (SpanTrack& lane : packIntoLanes(std::move(matched))) {
        ++lanes;
        if (lanes > 1 && lanes <= mostRows) {
            next.name = fmt::format("{} (lane {})", row.name, lanes);
            last = m_trace.addRow(next);
        }
        addLayer(last, std::move(lane), m_spanLegends[std::size_t(family)]);
    }
    if (!unmatched.empty())
        addLayer(first, std::move(unmatched), m_tickLegends[std::size_t(family)]);
    return first;
}

void OperationRows::addBeneath(ThreadId id)
{
    const auto found = m_ofThreads.find(id);
    if (found == m_ofThreads.end())
        return;

    Thread& thread = m_records.threads[id];
    const Row own = m_trace.draft().rows[thread.row.value()];
    for (const auto& [family, members] : found->second) {
        const Row row{.kind = kindBeneathThread(family), .name = own.name, .pid = own.pid, .parent = thread.row};
        const RowId added = addRows(family, members, row, 1);
        if (family == Family::Syscall)
            thread.syscallRow = added;
    }
}

std::string OperationRows::rowNameOf(Family family, const Operation& operation) const
{
    if (family == Family::BlockIo)
        return fmt::format("disk {}", m_trace.names()[m_records.operationsOf(family).groups[operation.group].scope]);
    return family == Family::Noise ? fmt::format("cpu{} noise", operation.cpu) : "device callbacks";
}

void OperationRows::addGroup(Family family, std::string_view title, RowKind kind)
{
    constexpr std::size_t mostRows = 4;
    const Column<Operation>& all = m_records.operationsOf(family).all;
    if (all.empty())
        return;

    std::map<std::string, Members, decltype(&naturalLess)> byRowName(naturalLess);
    for (std::uint32_t index = 0; index < all.size(); ++index)
        byRowName[rowNameOf(family, all[index])].push_back(index);

    const RowId group = m_trace.addGroup(std::string(title));
    for (const auto& [name, members] : byRowName)
        addRows(family, members, {.kind = kind, .name = name, .parent = group}, family == Family::Noise ? 1 : mostRows);
}

void OperationRows::addGroups()
{
    addGroup(Family::BlockIo, "Disks", RowKind("block-io"));
    addGroup(Family::DevicePm, "Suspend and resume", RowKind("device-pm"));
    addGroup(Family::Noise, "Noise", RowKind("noise"));

    // Idle has no row for these to go beneath.
    if (!involves(none))
        return;
    const RowId group = m_trace.addGroup("Idle tasks");
    for (const auto& [family, members] : m_ofThreads.at(none)) {
        const RowKind kind = kindBeneathThread(family);
        addRows(family, members, {.kind = kind, .name = fmt::format("idle {}", kind.name()), .parent = group}, 1);
    }
}

FlowFinder OperationRows::binderArrows() const
{
    std::vector<Flow> flows;
    for (const Transaction& transaction : m_records.transactions) {
        const RowId from = m_records.threads[transaction.sender].row.value();
        const RowId to = m_records.threads[transaction.receiver].row.value();
        flows.push_back({transaction.start, transaction.end, from, to});
    }
    return flows.empty() ? FlowFinder() : flowFinderOf(std::move(flows));
}

} // namespace tickscope::kernel
