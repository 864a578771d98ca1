#include "analysis/scheduling/threadtime.h"

#include "analysis/kernel/common.h"
#include "analysis/scheduling/waits.h"
#include "base/text.h"

#include <algorithm>
#include <map>
#include <optional>
#include <utility>

namespace tickscope {

using namespace kernel;

namespace {

const std::vector<TableColumn> columns{{"state", Unit::Text, Role::Key},       {"kind", Unit::Text, Role::Key},
                                       {"comm", Unit::Text, Role::Key},        {"pid", Unit::Id},
                                       {"time_us", Unit::Duration, Role::Sum}, {"pct", Unit::Percent, Role::Sum}};

class ThreadAccount {
public:
    ThreadAccount(const Trace& trace, const Thread& thread, TimeRange range)
        : m_trace(trace)
        , m_records(kernelRecords(trace))
        , m_thread(thread)
        , m_range(range)
        , m_done(range.begin)
    {
    }

    void addRun(const Span& run)
    {
        const TimeRange piece = advanceOver(run);
        const Cpu& cpu = m_records.cpus.at(RunDetail::of(run).cpu);
        of("running").add(of("running").shareOf(m_thread, piece.length() - cpu.interrupts.timeIn(piece), run.range()));
        of("interrupted").addInterrupts(cpu, piece);
    }

    void addWait(const Span& wait) { of("waiting").addWait(m_thread, wait, advanceOver(wait)); }

    std::vector<StateShare> finish()
    {
        addAbsence(m_range.end);
        std::vector<StateShare> all;
        for (const std::string_view state :
             {"running", "interrupted", "waiting", "blocked", "asleep", "exited", "unknown"}) {
            for (const Share& share : of(state).sorted())
                all.push_back({state, share});
        }

        return all;
    }

private:
    Shares& of(std::string_view state) { return m_states.try_emplace(state, m_trace).first->second; }

    TimeRange advanceOver(const Span& span)
    {
        addAbsence(std::min(span.start, m_range.end));
        const TimeRange piece{m_done, std::clamp(span.end, m_done, m_range.end)};
        m_done = piece.end;
        return piece;
    }

    /// A stretch in which it neither ran nor waited.
    void addAbsence(Nanos until)
    {
        const Column<Departure>& strays = m_thread.strayDepartures;
        while (m_done < until) {
            const std::size_t next =
                strays.partitionPoint([&](const Departure& stray) { return stray.time <= m_done; });
            const auto nextStray = next < strays.size() ? std::optional(strays[next].time) : std::nullopt;
            const Nanos end = std::min(until, nextStray.value_or(until));
            addAbsence({std::exchange(m_done, end), end}, next > 0 ? strays[next - 1] : Departure{m_trace.range.begin},
                       nextStray);
        }
    }

    /// The departure before it says why, and the wait after it who ended it.
    void addAbsence(TimeRange piece, Departure left, std::optional<Nanos> nextStray)
    {
        const Column<Span>& runs = m_thread.runs.all();
        const Column<Span>& waits = m_thread.waits.all();
        const std::size_t nextRun = runs.partitionPoint([&](const Span& run) { return run.end <= piece.begin; });
        const std::size_t nextWait = waits.partitionPoint([&](const Span& wait) { return wait.start < piece.end; });
        if (nextRun > 0 && runs[nextRun - 1].end >= left.time)
            left = {runs[nextRun - 1].end, RunDetail::of(runs[nextRun - 1]).state};
        const Nanos runStart = nextRun < runs.size() ? runs[nextRun].start : m_trace.range.end;
        const Span* wait = nextWait < waits.size() && waits[nextWait].start <= runStart ? &waits[nextWait] : nullptr;
        const TimeRange away{left.time, wait ? wait->start : runStart};
        const bool isKnownToSleep = left.state != 0 && left.state != 'R' && left.state != unknownTaskState;
        if (!isKnownToSleep || (nextStray && *nextStray <= away.end) || mayHaveRunIn(away)) {
            of("unknown").addUnknown(piece);
            return;
        }

        // Older tools print a parked task's state with the letter of a dead one.
        const bool hasExited = contains("ZXx", {&left.state, 1}) && !wait && nextRun == runs.size();
        Shares& shares = of(left.state == 'D' ? "blocked" : hasExited ? "exited" : "asleep");
        if (wait && wait->value != none)
            shares.addWaker(m_records.wakeups[wait->value], piece);
        else
            shares.addUnknown(piece);
    }

    /// A run whose end is missing goes to no one, but its switch in still counts.
    bool mayHaveRunIn(TimeRange range) const
    {
        const Column<Nanos>& entries = m_thread.switchIns;
        const std::size_t next = entries.partitionPoint([&](Nanos time) { return time <= range.begin; });
        return (next < entries.size() && entries[next] < range.end) || m_records.gaps.cutsInto(range);
    }

    const Trace& m_trace;
    const Records& m_records;
    const Thread& m_thread;
    TimeRange m_range;
    Nanos m_done;
    std::map<std::string_view, Shares> m_states;
};

Table compute(const Query& query)
{
    const auto threads = chosenThreads(query);
    const Thread& busiest =
        **std::ranges::max_element(threads, {}, [&](const Thread* thread) { return thread->runs.timeIn(query.range); });
    Table table =
        tableOfThreadTime(query.trace, threadTime(query.trace, busiest, query.range, query.progress), query.range);
    if (threads.size() > 1)
        table.note = "Several threads had this pid; this is the one that ran longest in the range.";
    return table;
}

} // namespace

std::vector<StateShare> threadTime(const Trace& trace, const Thread& thread, TimeRange range, const Progress& progress)
{
    ThreadAccount account(trace, thread, range);
    auto waits = thread.waits.touching(range);
    for (const Span& run : thread.runs.touching(range)) {
        progress.throwIfCancelled();
        for (; !waits.empty() && waits.front().end <= run.start; waits = waits.subspan(1))
            account.addWait(waits.front());
        account.addRun(run);
    }

    for (const Span& wait : waits)
        account.addWait(wait);
    return account.finish();
}

Table tableOfThreadTime(const Trace& trace, std::vector<StateShare> shares, TimeRange range)
{
    Table table{.name = "thread-time", .columns = columns, .timeUnit = trace.unit};
    table.setItems(std::move(shares), [range](const StateShare& item) {
        const Share& share = item.share;
        return Cells{textCell(item.state),   textCell(share.kind), textCell(share.name),
                     integerCell(share.pid), share.time,           percentOf(share.time, range.length())};
    });
    return table;
}

extern const Analysis threadTimeAnalysis{
    .name = "thread-time",
    .title = "Where its time went",
    .help = "with --pid: running, interrupted, waiting, blocked and asleep, and through whom",
    .appliesTo = isKernelTrace,
    .hasData = [](const Trace& trace) { return kernelRecords(trace).hasSwitches; },
    .compute = compute,
    .columns = columns,
    .options = {&pidOption},
    .hint = wakeupHint};

} // namespace tickscope
