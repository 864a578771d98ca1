#include "analysis/events/countersteps.h"
#include "analysis/kernel/common.h"
#include "analysis/scheduling/runqueues.h"

#include <map>

namespace tickscope {

using namespace kernel;

namespace {

const TableColumns columns{
    {"cpu", {"CPU", "The CPU's number"}, Unit::Id, Role::Key},
    {"mean_waiting",
     {"Mean waiting", "The threads that waited for it, averaged over time"},
     Unit::Real,
     Role::Unmergeable},
    {"max_waiting", {"Most waiting", "The most that waited for it at once"}, Unit::Count, Role::Greatest},
    {"contended_us", {"Contended", "The time for which any thread waited for it"}, Unit::Duration, Role::Sum},
    {"idle_while_queued_us",
     {"Idle while queued", "Its idle time while a thread waited for another, busy CPU"},
     Unit::Duration,
     Role::Sum},
    {"migrations_in", {"Migrations in", "Its runs whose thread last ran on another CPU"}, Unit::Count, Role::Sum}};

/// The first three figures, which are empty if the queue is unknown throughout.
Cells depthCells(const CounterTrack& depth, TimeRange range)
{
    Number area = 0;
    Nanos known = 0;
    Nanos contended = 0;
    double most = 0;
    forEachCounterStep(depth, range, range.end, [&](double waiting, TimeRange lasting) {
        const Nanos held = range.overlap(lasting);
        if (held == 0)
            return;

        area += Number(waiting) * Number(held);
        known += held;
        most = std::max(most, waiting);
        if (waiting > 0)
            contended += held;
    });
    return known == 0 ? Cells(3) : Cells{double(area / Number(known)), integerCell(most), contended};
}

std::map<CpuId, std::int64_t> countMigrations(const Query& query)
{
    std::map<CpuId, std::int64_t> counts;
    for (const Thread& thread : kernelRecords(query.trace).threads) {
        query.progress.throwIfCancelled();
        const SpanRange<Run> runs = thread.runs.beginningIn(query.range);
        for (auto run = runs.begin(); run != runs.end(); ++run) {
            if (!run.atStart() && (*run.previous()).cpu != (*run).cpu)
                ++counts[(*run).cpu];
        }
    }
    return counts;
}

struct QueueRow {
    std::optional<RowId> row;
    Cells cells;
};

class QueueRows : public ItemRows<QueueRow> {
public:
    using ItemRows::ItemRows;
    Cells cells(std::size_t row) const override { return item(row).cells; }
    Link link(std::size_t row) const override { return {.row = item(row).row}; }
};

Table compute(const Query& query)
{
    const auto queues = findRunQueues(query.trace, query.progress);
    std::map<CpuId, std::int64_t> migrations = countMigrations(query);
    std::vector<QueueRow> rows;
    for (const auto& [id, queue] : queues->byCpu) {
        query.progress.throwIfCancelled();
        const Cpu& cpu = kernelRecords(query.trace).cpus.at(id);
        Cells cells = depthCells(queue.depth, query.range);
        cells.insert(cells.begin(), integerCell(id));
        if (cpu.hasSwitches())
            cells.insert(cells.end(), {idleWhileQueued(*queues, cpu, query.range), migrations[id]});
        cells.resize(columns.size());
        rows.push_back({cpu.row, std::move(cells)});
    }
    return {.columns = columns, .rows = std::make_shared<QueueRows>(std::move(rows))};
}

} // namespace

extern const Analysis runQueuesAnalysis{.name = "run-queues",
                                        .title = "Run queues",
                                        .panel = &cpusPanel,
                                        .help = "how many threads waited for each CPU",
                                        .appliesTo = isKernelTrace,
                                        .hasData = hasRunQueues,
                                        .compute = compute,
                                        .columns = columns,
                                        .hint = wakeupHint,
                                        .doubtedBy = Loss::Of::Waits};

} // namespace tickscope
