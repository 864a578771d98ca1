#include "trackers/system/rows.h"

#include "base/parallel.h"
#include "base/text.h"
#include "model/flows.h"
#include "trackers/slices/asyncspans.h"
#include "trackers/system/legends.h"
#include "trackers/system/operationrows.h"
#include "trackers/system/wakearrows.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

namespace tickscope::kernel {

namespace {

class RowMaker {
public:
    RowMaker(TraceBuilder& trace, Records& records, ProcessRows* processes)
        : m_trace(trace)
        , m_records(records)
        , m_processes(processes)
        , m_legends(trace, records)
        , m_operations(trace, records)
    {
    }

    void addCpu(Cpu& cpu)
    {
        if (!cpu.power.states.empty())
            cpu.idleRow = addCpuRow(cpu, "C-state", stateRow(cpu));
        if (cpu.power.frequency)
            cpu.summary.frequency = addCpuRow(cpu, "frequency", frequencyRow(cpu));
        if (cpu.hasSwitches() || !cpu.gaps.empty())
            cpu.runRow = addCpuRow(cpu, m_records.profile->thread(), runRow(cpu));
        if (!cpu.interrupts.empty())
            cpu.interruptRow = addCpuRow(cpu, "interrupts", interruptRow(cpu));
        summarise(cpu);

        if (hasCalls(cpu.idleCalls.markers))
            addIdleCallRow(cpu, "idle markers", cpu.idleCalls.markers);
        if (hasCalls(cpu.idleCalls.functions))
            addIdleCallRow(cpu, "idle calls", cpu.idleCalls.functions);
        if (!cpu.idleSamples.empty())
            addIdleSampleRow(cpu);
    }

    OperationRows& operations() { return m_operations; }

    void addThread(ThreadId id)
    {
        Thread& thread = m_records.threads[id];
        Row row{.kind = rowkind::thread, .name = std::string(m_trace.names()[thread.name])};
        // A negative pid only stands for a task that the trace never names.
        if (thread.pid >= 0 || thread.hasAddress)
            row.pid = thread.pid;
        row.hasAddress = thread.hasAddress;
        constexpr std::size_t usualLayers = 2;
        row.layers.reserve(usualLayers);
        addLayer(row, thread.blocked, m_legends.blocked);
        addLayer(row, thread.waits, m_legends.wait);
        addLayer(row, thread.runs, m_legends.runOfThread);
        addLayer(row, thread.interrupted, m_legends.interrupted);
        addLayer(row, thread.boosts, m_legends.boost);
        addSamples(row, thread.samples);

        const bool hasMarkers = hasCalls(thread.calls.markers);
        const bool hasFunctions = hasCalls(thread.calls.functions);
        const bool hasRunOrWaited = !row.layers.empty() || !thread.switchIns.empty();
        if (!hasRunOrWaited && !hasMarkers && !hasFunctions && !m_operations.involves(id))
            return;

        if (m_records.hasSwitches)
            row.totalTime = thread.runs.total() - thread.interrupted.total();
        if (thread.tgid != 0)
            row.processId = thread.tgid;
        row.parent = m_processes ? joinProcess(thread, row) : group(m_records.profile->inOwnWords("Threads"), true);
        for (const NameId name : thread.formerNames)
            row.formerNames.emplace_back(m_trace.names()[name]);
        thread.row = m_trace.addRow(std::move(row));

        // Markers need a kind of their own only to be told from the functions beside them.
        const RowKind markersKind = hasFunctions ? rowkind::markers : rowkind::calls;
        if (hasMarkers)
            addCallRow(*thread.row, markersKind, thread.calls.markers);
        if (hasFunctions)
            addCallRow(*thread.row, rowkind::calls, thread.calls.functions);
        m_operations.addBeneath(id);
    }

    void addActivities(std::string_view groupName, std::initializer_list<Kind> kinds)
    {
        for (Activity& activity : m_records.activities) {
            if (std::ranges::find(kinds, activity.kind) == kinds.end())
                continue;
            // The spans of such a name went to the lanes that its process shares.
            if (activity.kind == Kind::Marker && activity.lanes.empty() && activity.ticks.empty())
                continue;
            const auto process = groupOfProcess(activity.owner);
            addActivity(activity, process ? *process : group(groupName, true));
            if (process)
                m_trace.draft().rows[activity.row].rank = ProcessRows::spansRank;
        }
    }

    void addMarkerLanes()
    {
        std::optional<Pid> owner;
        std::optional<LaneRows> rows;
        for (MarkerLane& lane : m_records.markerLanes) {
            if (std::exchange(owner, lane.owner) != lane.owner)
                rows.emplace(m_trace, markerRowOf(lane.owner));
            lane.row = rows->add({&lane.spans.untyped(), m_legends.marker});
        }
    }

    void addCounters(std::vector<NamedCounter> counters)
    {
        std::ranges::sort(counters, [](const NamedCounter& a, const NamedCounter& b) {
            return a.name == b.name ? a.pid < b.pid : naturalLess(a.name, b.name);
        });
        for (NamedCounter& counter : counters) {
            const auto process = groupOfProcess(counter.pid);
            m_trace.addRow({.kind = rowkind::counter,
                            .name = std::move(counter.name),
                            .pid = counter.pid,
                            .parent = process ? *process : group("Counters", false),
                            .counter = counter.track,
                            .unit = counter.unit,
                            .rank = ProcessRows::countersRank});
        }
    }

private:
    static bool hasCalls(const CallTrack* track) { return track && !track->empty(); }

    std::optional<RowId> groupOfProcess(std::optional<std::int64_t> pid)
    {
        if (!m_processes || !pid || *pid <= 0)
            return std::nullopt;
        return m_processes->groupOf(*pid);
    }

    Row markerRowOf(Pid owner)
    {
        const auto process = groupOfProcess(owner);
        return {.kind = RowKind(kindName(Kind::Marker)),
                .name = owner != 0 && !process ? fmt::format("async markers of {}", owner) : "async markers",
                .parent = process ? *process : group("Async markers", false),
                .rank = ProcessRows::spansRank};
    }

    /// Returns the group for a thread's row, and adds its time to that of its process.
    RowId joinProcess(const Thread& thread, const Row& row)
    {
        const auto process = groupOfProcess(thread.tgid != 0 ? thread.tgid : thread.markedProcess);
        if (!process)
            return m_processes->groupOfAll();
        std::optional<Nanos>& total = m_trace.draft().rows[*process].totalTime;
        if (row.totalTime)
            total = saturatingSum(total.value_or(0), *row.totalTime);
        return *process;
    }

    template <typename Item>
    static void addLayer(Row& row, const Track<Item>& track, const Legend* legend)
    {
        if (!track.empty())
            row.layers.push_back({&track.untyped(), legend});
    }

    void addSamples(Row& row, const Track<StackSample>& samples) const
    {
        addLayer(row, samples, m_legends.sample);
        if (!samples.empty())
            row.samples = &samples.untyped();
    }

    void addDowntime(Row& row, const Cpu& cpu) const
    {
        addLayer(row, cpu.power.offline, m_legends.offline);
        addLayer(row, cpu.power.suspended, m_legends.suspended);
    }

    Row stateRow(const Cpu& cpu) const
    {
        Row row;
        for (const auto& [state, track] : cpu.power.states)
            addLayer(row, track, m_legends.states.at(state));
        addLayer(row, cpu.power.unknownState, m_legends.unknown);
        addDowntime(row, cpu);
        row.showsLoad = !m_records.hasSwitches && cpu.power.states.contains(activeState);
        return row;
    }

    Row frequencyRow(const Cpu& cpu) const
    {
        Row row{.counter = cpu.power.frequency, .unit = ValueUnit::Kilohertz};
        addLayer(row, cpu.power.unknownFrequency, m_legends.unknown);
        return row;
    }

    Row runRow(const Cpu& cpu) const
    {
        Row row{.layers = {{&cpu.runs.untyped(), m_legends.runOnCpu}}, .showsLoad = true};
        addLayer(row, cpu.unknownRuns, m_legends.unknown);
        addLayer(row, cpu.switching, m_legends.switching);
        addDowntime(row, cpu);
        return row;
    }

    Row interruptRow(const Cpu& cpu) const
    {
        return {.layers = {{&cpu.interrupts.untyped(), m_legends.interruptOnCpu}}, .thin = true};
    }

    static void summarise(Cpu& cpu)
    {
        CpuSummary& summary = cpu.summary;
        summary.runs = cpu.runRow;
        summary.interrupts = cpu.interruptRow;
        summary.states = cpu.idleRow;
    }

    /// The CPU's own line is made with the first row beneath it.
    RowId addCpuRow(Cpu& cpu, std::string_view subject, Row row)
    {
        const std::string name = fmt::format("cpu{}", cpu.id);
        if (!cpu.row)
            cpu.row = m_trace.addRow({.kind = rowkind::cpu, .name = name, .parent = cpuGroup(), .cpu = &cpu.summary});

        row.kind = rowkind::cpu;
        row.name = fmt::format("{} {}", name, subject);
        row.parent = cpu.row;
        if (!row.counter)
            addLayer(row, cpu.gaps, m_legends.gap);
        return m_trace.addRow(std::move(row));
    }

    /// Calls do not fit into the CPU's line, so they stay in sight beside it.
    void addIdleCallRow(const Cpu& cpu, std::string_view subject, const CallTrack* calls)
    {
        const std::string name = fmt::format("cpu{} {}", cpu.id, subject);
        m_trace.addRow({.kind = rowkind::cpu, .name = name, .parent = cpuGroup(), .calls = calls});
    }

    void addIdleSampleRow(const Cpu& cpu)
    {
        const std::string name = m_records.namesCpus ? fmt::format("cpu{} idle", cpu.id) : "idle";
        Row row{.kind = rowkind::samples, .name = name, .parent = cpuGroup()};
        addSamples(row, cpu.idleSamples);
        m_trace.addRow(std::move(row));
    }

    RowId cpuGroup() { return group("CPUs", false); }

    void addCallRow(RowId threadRow, RowKind kind, const CallTrack* calls)
    {
        const Row& thread = m_trace.draft().rows[threadRow];
        m_trace.addRow({.kind = kind,
                        .name = thread.name,
                        .pid = thread.pid,
                        .parent = threadRow,
                        .calls = calls,
                        .showsLoad = !m_records.hasSwitches,
                        .hasAddress = thread.hasAddress});
    }

    const Legend* legendOf(Kind kind) const
    {
        switch (kind) {
        case Kind::Irq:
            return m_legends.irq;
        case Kind::Softirq:
            return m_legends.softirq;
        default:
            return m_legends.activity;
        }
    }

    /// A group is made when its first row needs it, so that none is empty. Its rows must be added together.
    RowId group(std::string_view name, bool sortsChildren)
    {
        if (m_trace.draft().rows.empty() || m_trace.draft().rows[m_group].name != name)
            m_group = m_trace.addGroup(std::string(name), std::nullopt, sortsChildren);
        return m_group;
    }

    void addActivity(Activity& activity, RowId parent)
    {
        Row row{.kind = RowKind(kindName(activity.kind)),
                .name = std::string(m_trace.names()[activity.name]),
                .parent = parent};
        for (const Activity::Lane& lane : activity.lanes)
            addLayer(row, lane.spans, lane.holdsPieces ? m_legends.softirqPiece : legendOf(activity.kind));
        if (!activity.lanes.empty())
            row.totalTime = activity.ownTimeIn(m_trace.draft().range);

        // Where there should be spans, a tick is an entry that has no exit.
        const bool isInterrupt = activity.kind == Kind::Irq || activity.kind == Kind::Softirq;
        const bool expectsSpans = isInterrupt || !activity.lanes.empty();
        addLayer(row, activity.ticks, expectsSpans ? m_legends.unmatched : m_legends.tick);
        activity.row = m_trace.addRow(std::move(row));
    }

    TraceBuilder& m_trace;
    Records& m_records;
    /// Null unless rows stand beneath their processes.
    ProcessRows* m_processes;
    Legends m_legends;
    OperationRows m_operations;
    RowId m_group = 0;
};

/// It takes a step for each of a CPU's runs and interrupts, so the CPUs are done side by side.
void measureLoads(Records& records, const Trace& trace)
{
    std::vector<Cpu*> cpus;
    for (auto& [id, cpu] : records.cpus) {
        if (cpu.hasSwitches() && trace.range.length() > 0)
            cpus.push_back(&cpu);
    }
    forEachInParallel(cpus.size(), trace.events.size(), [&](std::size_t index) {
        Cpu& cpu = *cpus[index];
        cpu.summary.busy = double(cpu.busyTimeIn(trace.range)) / double(trace.range.length());
        cpu.summary.unknown = double(cpu.unknownTimeIn(trace.range)) / double(trace.range.length());
    });
}

} // namespace

void addRows(TraceBuilder& trace, Records& records, std::vector<NamedCounter> counters, ProcessRows* processes)
{
    // A process that has no other name goes by its main thread's.
    for (const Thread& thread : records.threads) {
        const std::string_view name = trace.names()[thread.name];
        if (processes && name != unnamedThread)
            processes->suggestName(thread.pid, name);
    }

    constexpr std::size_t rowsPerCpu = 5;
    constexpr std::size_t groups = 8;
    std::vector<Row>& rows = trace.draft().rows;
    rows.reserve(rows.size() + rowsPerCpu * records.cpus.size() + records.threads.size() + records.activities.size()
                 + groups);

    measureLoads(records, trace.draft());
    RowMaker maker(trace, records, processes);
    for (auto& [id, cpu] : records.cpus)
        maker.addCpu(cpu);
    trace.shareAxis(rowkind::cpu, ValueUnit::Kilohertz);

    maker.operations().addGroups();
    for (ThreadId thread = 0; thread < records.threads.size(); ++thread)
        maker.addThread(thread);
    maker.addActivities("Interrupts", {Kind::Irq, Kind::Softirq});
    maker.addActivities(records.profile->hasTracepoints ? "Work, timers and power" : "Timers",
                        {Kind::Work, Kind::Spi, Kind::Timer, Kind::Power});
    maker.addMarkerLanes();
    maker.addCounters(std::move(counters));
    maker.addActivities("Other events", {Kind::Marker, Kind::Function, Kind::Event});
    trace.draft().findFlows = joinedFlowFinder(wakeArrowFinder(records), maker.operations().binderArrows());
}

} // namespace tickscope::kernel
