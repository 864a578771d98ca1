#include "analysis/kernel/common.h"
#include "analysis/spans/latency.h"
#include "analysis/spans/syscallnames.h"
#include "base/text.h"

#include <fmt/format.h>

namespace tickscope {

using namespace kernel;

namespace {

const TableColumns syscallColumns =
    joined({{"name", {"Call", "Its name, or its number where raw_syscalls was recorded"}, Unit::Text, Role::Key},
            {"errors", {"Errors", "The calls that returned an error"}, Unit::Count, Role::Sum},
            {"syscall", {"Name", "Its name, where a number is of a known architecture"}}},
           latency::columns);

const TableColumns blockColumns =
    joined({{"device", {"Disk", "Its major and minor number"}, Unit::Text, Role::Key},
            {"op", {"Operation", "read, write, discard or flush"}, Unit::Text, Role::Key},
            {"bytes", {"Bytes", "The bytes of the requests that were completed"}, Unit::Count, Role::Sum}},
           latency::columns);

const TableColumns deviceColumns =
    joined({{"phase", {"Phase", "The step of suspend or resume in which the callback began"}, Unit::Text, Role::Key},
            {"device", {"Device", "Its driver and its name"}, Unit::Text, Role::Key}},
           latency::columns);

class OperationGroups : public SpanGroups {
public:
    OperationGroups(const Query& query, Family family)
        : m_names(query.trace.names)
        , m_family(family)
        , m_groups(kernelRecords(query.trace).operationsOf(family).groups)
        , m_operations(pairsBeginningIn(kernelRecords(query.trace).operationsOf(family).all, query.range, query.trace))
        , m_syscalls(query)
        , m_sums(m_groups.size())
    {
        for (const Operation& operation : m_operations) {
            if (!operation.isMatched)
                continue;
            if (family != Family::Syscall)
                m_sums[operation.group] += operation.amount;
            else if (operation.amount != 0)
                ++m_sums[operation.group];
        }
    }

    std::size_t count() const override { return m_groups.size(); }

    Cells leadingCells(std::size_t group) const override
    {
        const std::string_view scope = m_names[m_groups[group].scope];
        const std::string_view name = m_names[m_groups[group].name];
        if (m_family == Family::Syscall)
            return {textCell(name), m_sums[group], m_syscalls.nameOf(name)};
        if (m_family == Family::BlockIo)
            return {textCell(scope), textCell(name), m_sums[group]};
        return {textCell(scope), textCell(name)};
    }

    std::string title(std::size_t group) const override
    {
        const std::string_view scope = m_names[m_groups[group].scope];
        const std::string_view name = m_names[m_groups[group].name];
        if (m_family == Family::Syscall)
            return m_syscalls.titleOf(name);
        if (scope.empty())
            return std::string(name);
        return fmt::format("{} {} {}", name, m_family == Family::BlockIo ? "on" : "in", scope);
    }

    bool takesDeadlines() const override { return true; }

    void forEach(const Visitor& visit) const override
    {
        for (const Operation& operation : m_operations)
            visit({operation.group, {operation.range(), operation.row}, operation.isMatched});
    }

private:
    const NameTable& m_names;
    Family m_family;
    const std::vector<Operations::Group>& m_groups;
    std::span<const Operation> m_operations;
    SyscallNames m_syscalls;

    /// Of each group: its errors, or its bytes.
    std::vector<std::int64_t> m_sums;
};

Table computeSyscalls(const Query& query)
{
    Table table = latencyTable(syscallColumns, std::make_shared<OperationGroups>(query, Family::Syscall), query);
    const auto isNumbered = [&](const Operations::Group& group) {
        return isSyscallNumber(query.trace.names[group.name]);
    };
    const bool hasNumbers =
        std::ranges::any_of(kernelRecords(query.trace).operationsOf(Family::Syscall).groups, isNumbered);
    if (hasNumbers && !SyscallNames(query).knowsArchitecture())
        table.note = trimmed("Set the architecture (--arch) to have the numbers named. " + table.note);
    return table;
}

Table computeBlockIo(const Query& query)
{
    return latencyTable(blockColumns, std::make_shared<OperationGroups>(query, Family::BlockIo), query);
}

Table computeDevicePm(const Query& query)
{
    return latencyTable(deviceColumns, std::make_shared<OperationGroups>(query, Family::DevicePm), query);
}

template <Family family>
bool hasOperations(const Trace& trace)
{
    return !kernelRecords(trace).operationsOf(family).all.empty();
}

} // namespace

std::vector<std::shared_ptr<const SpanGroups>> operationGroups(const Query& query)
{
    std::vector<std::shared_ptr<const SpanGroups>> groups;
    if (!isKernelTrace(query.trace))
        return groups;
    for (const Family family : {Family::Syscall, Family::BlockIo, Family::DevicePm})
        groups.push_back(std::make_shared<OperationGroups>(query, family));
    return groups;
}

extern const Analysis syscallsAnalysis{.name = "syscalls",
                                       .title = "System calls",
                                       .panel = &spansPanel,
                                       .help = "each system call's latency and errors",
                                       .appliesTo = isKernelTrace,
                                       .hasData = hasOperations<Family::Syscall>,
                                       .compute = computeSyscalls,
                                       .columns = syscallColumns,
                                       .options = {&archOption},
                                       .hint = "Record the events of raw_syscalls or of syscalls to fill this table."};

extern const Analysis blockIoAnalysis{
    .name = "block-io",
    .title = "Disks",
    .panel = &spansPanel,
    .help = "each disk's requests, from issue to completion",
    .appliesTo = isKernelTrace,
    .hasData = hasOperations<Family::BlockIo>,
    .compute = computeBlockIo,
    .columns = blockColumns,
    .hint = "Record block:block_rq_issue and block:block_rq_complete to fill this table."};

extern const Analysis devicePmAnalysis{.name = "device-pm",
                                       .title = "Suspend and resume",
                                       .panel = &spansPanel,
                                       .help = "each device's callbacks in suspend and resume",
                                       .appliesTo = isKernelTrace,
                                       .hasData = hasOperations<Family::DevicePm>,
                                       .compute = computeDevicePm,
                                       .columns = deviceColumns,
                                       .hint = "Record power:device_pm_callback_start, power:device_pm_callback_end "
                                               "and power:suspend_resume to fill this table."};

} // namespace tickscope
