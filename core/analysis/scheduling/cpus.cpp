#include "analysis/kernel/common.h"
#include "analysis/scheduling/runqueues.h"

#include <algorithm>

namespace tickscope {

using namespace kernel;

namespace {

const TableColumns columns{
    {"cpu", {"CPU", "The CPU's number"}, Unit::Id, Role::Key},
    {"busy_us", {"Busy", "Its time in a thread other than idle, or in an interrupt"}, Unit::Duration, Role::Sum},
    {.name = "busy_pct",
     .words = {"Load", "Its busy time, as a share of the range"},
     .unit = Unit::Percent,
     .role = Role::Sum,
     .isHeadline = true},
    {"unknown_us", {"Unknown", "The time for which the trace does not say who had it"}, Unit::Duration, Role::Sum},
    {"switches", {"Switches", "How often it went from one thread to another, idle included"}, Unit::Count, Role::Sum}};

struct CpuLoad {
    const Cpu* cpu;
    Cells cells;
};

class LoadRows : public ItemRows<CpuLoad> {
public:
    using ItemRows::ItemRows;
    Cells cells(std::size_t row) const override { return item(row).cells; }
    Link link(std::size_t row) const override { return {.row = item(row).cpu->row}; }
};

Cells cellsOf(const Cpu& cpu, const Query& query)
{
    const TimeRange range = query.range;
    if (!hasSwitches(query.trace))
        return {integerCell(cpu.id), Cell(), Cell(), cpu.unknownTimeIn(range), Cell()};

    const Nanos busy = cpu.busyTimeIn(range);
    return {integerCell(cpu.id), busy, percentOf(busy, query.trace.hasStamps ? range.length() : 0),
            cpu.unknownTimeIn(range), integerCell(cpu.switches.between(range.begin, range.end).size())};
}

Table compute(const Query& query)
{
    const Records& records = kernelRecords(query.trace);
    std::vector<CpuLoad> loads;
    for (const auto& [id, cpu] : records.cpus) {
        query.progress.throwIfCancelled();
        if (cpu.hasEvents && records.namesCpus)
            loads.push_back({&cpu, cellsOf(cpu, query)});
    }

    Table table{.columns = columns, .rows = std::make_shared<LoadRows>(std::move(loads))};
    if (!records.hasSwitches)
        table.note = records.profile->hasTracepoints ? "The CPUs' load is unknown: record sched:sched_switch."
                                                     : "The CPUs' load is unknown, as the recording has no switches.";
    return table;
}

} // namespace

extern const Analysis cpusAnalysis{.name = "cpus",
                                   .title = "Load",
                                   .panel = &cpusPanel,
                                   .help = "each CPU's load and switches",
                                   .appliesTo = isKernelTrace,
                                   .hasData = hasSwitches,
                                   .compute = compute,
                                   .columns = columns,
                                   .hint = "Record the event sched:sched_switch to fill this table."};

} // namespace tickscope
