#include "trackers/system/rows.h"

#include "base/text.h"
#include "trackers/system/legends.h"

#include <fmt/format.h>

#include <optional>

namespace tickscope::kernel {

namespace {

class RowMaker {
public:
    RowMaker(TraceBuilder& trace, Records& records)
        : m_trace(trace)
        , m_records(records)
        , m_legends(trace, records)
    {
    }

    void addCpu(Cpu& cpu)
    {
        const auto add = [&](std::string_view what, Row row) {
            row.kind = rowkind::cpu;
            row.name = fmt::format("cpu{} {}", cpu.id, what);
            row.parent = group("CPUs", false);
            if (!row.counter && !row.calls)
                addLayer(row, cpu.gaps, m_legends.gap);
            return m_trace.addRow(std::move(row));
        };
        if (!cpu.power.states.empty()) {
            Row row;
            for (const auto& [state, track] : cpu.power.states)
                addLayer(row, track, m_legends.states[state]);
            addLayer(row, cpu.power.unknownState, m_legends.unknown);
            addDowntime(row, cpu);
            row.showsLoad = !m_records.hasSwitches && cpu.power.states.contains(activeState);
            cpu.idleRow = add("C-state", std::move(row));
        }
        if (cpu.power.frequency) {
            Row row{.counter = cpu.power.frequency, .unit = ValueUnit::Kilohertz};
            addLayer(row, cpu.power.unknownFrequency, m_legends.unknown);
            add("frequency", std::move(row));
        }
        if (cpu.hasSwitches || !cpu.gaps.empty()) {
            Row row{.layers = {{&cpu.runs.untyped(), m_legends.runOnCpu}}, .showsLoad = true};
            addLayer(row, cpu.unknownRuns, m_legends.unknown);
            addDowntime(row, cpu);
            cpu.runRow = add("thread", std::move(row));
        }
        if (!cpu.interrupts.empty())
            cpu.interruptRow =
                add("interrupts", {.layers = {{&cpu.interrupts.untyped(), m_legends.interruptOnCpu}}, .thin = true});
        if (hasCalls(cpu.idleCalls.markers))
            add("idle markers", {.calls = cpu.idleCalls.markers});
        if (hasCalls(cpu.idleCalls.functions))
            add("idle calls", {.calls = cpu.idleCalls.functions});
    }

    void addThread(Thread& thread)
    {
        Row row{.kind = rowkind::thread,
                .name = std::string(m_trace.names()[thread.name]),
                .pid = thread.pid < 0 ? std::nullopt : std::optional(thread.pid)};
        addLayer(row, thread.blocked, m_legends.blocked);
        addLayer(row, thread.waits, m_legends.wait);
        addLayer(row, thread.runs, m_legends.runOfThread);
        addLayer(row, thread.interrupted, m_legends.interrupted);
        addLayer(row, thread.boosts, m_legends.boost);
        if (row.layers.empty() && thread.switchIns.empty() && !hasCalls(thread.calls.markers)
            && !hasCalls(thread.calls.functions))
            return;
        row.parent = group("Threads", true);
        if (m_records.hasSwitches)
            row.totalTime = thread.runs.total() - thread.interrupted.total();
        if (thread.tgid != 0)
            row.processId = thread.tgid;
        for (const NameId name : thread.formerNames)
            row.formerNames.emplace_back(m_trace.names()[name]);
        const std::string name = row.name;
        thread.row = m_trace.addRow(std::move(row));
        for (const CallTrack* calls : {thread.calls.markers, thread.calls.functions}) {
            const bool isBesideFunctions = calls == thread.calls.markers && hasCalls(thread.calls.functions);
            if (hasCalls(calls))
                m_trace.addRow({.kind = isBesideFunctions ? rowkind::markers : rowkind::calls,
                                .name = name,
                                .pid = m_trace.draft().rows.back().pid,
                                .parent = thread.row,
                                .calls = calls,
                                .showsLoad = !m_records.hasSwitches});
        }
    }

    void addActivities(std::string_view groupName, std::initializer_list<Kind> kinds)
    {
        for (Activity& activity : m_records.activities) {
            if (std::ranges::find(kinds, activity.kind) != kinds.end())
                addActivity(activity, group(groupName, true));
        }
    }

    void addCounters(std::vector<NamedCounter> counters)
    {
        std::ranges::sort(counters, [](const NamedCounter& a, const NamedCounter& b) {
            return a.name == b.name ? a.pid < b.pid : naturalLess(a.name, b.name);
        });
        for (NamedCounter& counter : counters)
            m_trace.addRow({.kind = rowkind::counter,
                            .name = std::move(counter.name),
                            .pid = counter.pid,
                            .parent = group("Counters", false),
                            .counter = counter.track,
                            .unit = counter.unit});
    }

private:
    static bool hasCalls(const CallTrack* track) { return track && !track->empty(); }

    template <typename Item>
    static void addLayer(Row& row, const Track<Item>& track, const Legend* legend)
    {
        if (!track.empty())
            row.layers.push_back({&track.untyped(), legend});
    }

    void addDowntime(Row& row, const Cpu& cpu) const
    {
        addLayer(row, cpu.power.offline, m_legends.offline);
        addLayer(row, cpu.power.suspended, m_legends.suspended);
    }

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
        const Legend* legend = activity.kind == Kind::Irq     ? m_legends.irq
                             : activity.kind == Kind::Softirq ? m_legends.softirq
                                                              : m_legends.activity;
        for (const Activity::Lane& lane : activity.lanes)
            addLayer(row, lane.spans, lane.holdsPieces ? m_legends.softirqPiece : legend);
        if (!activity.lanes.empty())
            row.totalTime = activity.ownTimeIn(m_trace.draft().range);

        const bool isInterrupt = legend != m_legends.activity;
        addLayer(row, activity.ticks, isInterrupt || !activity.lanes.empty() ? m_legends.unmatched : m_legends.tick);
        activity.row = m_trace.addRow(std::move(row));
    }

    TraceBuilder& m_trace;
    Records& m_records;
    Legends m_legends;
    RowId m_group = 0;
};

FlowFinder wakeArrows(const Records& records)
{
    std::unordered_map<RowId, const Thread*> threadOfRow;
    for (const Thread& thread : records.threads) {
        if (thread.row)
            threadOfRow[*thread.row] = &thread;
    }
    return
        [&records, threadOfRow = std::move(threadOfRow)](TimeRange range, std::optional<RowId> row, std::size_t limit) {
            constexpr std::size_t mostSearched = 50'000;
            std::vector<Flow> flows;
            const auto add = [&](const Wakeup& wakeup) {
                const auto from = records.wakerRow(wakeup);
                const auto to = records.threads[wakeup.thread].row;
                if (from && to && wakeup.outcome == Wakeup::Outcome::Ran)
                    flows.push_back({wakeup.time, wakeup.end, *from, *to});
            };
            const auto wakeups = records.wakeupsIn(range);
            if (!row) {
                if (wakeups.size() <= limit)
                    std::ranges::for_each(wakeups, add);
                return flows;
            }
            // One row always gets arrows: where they are too many, an even sample of them.
            if (const auto thread = threadOfRow.find(*row); thread != threadOfRow.end()) {
                const auto waits = thread->second->waits.touching(range);
                for (std::size_t i = 0; i < waits.size(); i += 1 + waits.size() / limit) {
                    if (const Wakeup* wakeup = records.wakeupOf(waits.after(i).front()))
                        add(*wakeup);
                }
            }
            std::vector<const Wakeup*> caused;
            for (std::size_t i = 0; i < wakeups.size(); i += 1 + wakeups.size() / mostSearched) {
                if (records.wakerRow(wakeups[i]) == row)
                    caused.push_back(&wakeups[i]);
            }
            for (std::size_t i = 0; i < caused.size(); i += 1 + caused.size() / limit)
                add(*caused[i]);
            return flows;
        };
}

} // namespace

void addRows(TraceBuilder& trace, Records& records, std::vector<NamedCounter> counters)
{
    RowMaker maker(trace, records);
    for (auto& [id, cpu] : records.cpus)
        maker.addCpu(cpu);
    maker.addActivities("Interrupts", {Kind::Irq, Kind::Softirq});
    for (Thread& thread : records.threads)
        maker.addThread(thread);
    maker.addActivities("Work, timers and power", {Kind::Work, Kind::Spi, Kind::Timer, Kind::Power});
    maker.addCounters(std::move(counters));
    maker.addActivities("Other events", {Kind::Marker, Kind::Function, Kind::Event});
    trace.draft().findFlows = wakeArrows(records);
}

} // namespace tickscope::kernel
