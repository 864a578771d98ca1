#include "analysis/scheduling/threadtime.h"

#include "analysis/kernel/common.h"
#include "analysis/scheduling/waits.h"
#include "base/text.h"

#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <utility>

namespace tickscope {

using namespace kernel;

namespace {

const TableColumns columns{{"state", {"State", "What the thread was doing"}, Unit::Text, Role::Key},
                           {"kind", {"Kind", "What the other party is"}, Unit::Text, Role::Key},
                           {"comm", {"Name", "Who interrupted it, held it up or woke it"}, Unit::Text, Role::Key},
                           pidColumn,
                           {"time_us", {"Time", "The time in that state"}, Unit::Duration, Role::Sum},
                           {"pct", {"Share", "Its time, as a share of the range"}, Unit::Percent, Role::Sum}};

/// What a thread was, having left its CPU in that state. `comesBack` says whether it ever runs or waits again.
ThreadState stateAfter(char letter, bool comesBack)
{
    if (letter == taskstate::blocked)
        return ThreadState::Blocked;
    // Older tools print a parked task's state with the letter of a dead one.
    return isOneOf(letter, "ZXx") && !comesBack ? ThreadState::Exited : ThreadState::Asleep;
}

/// Accounts for every moment of a range, given a thread's runs and waits in time order.
class ThreadAccount {
public:
    ThreadAccount(const Trace& trace, const Thread& thread, TimeRange range)
        : m_trace(trace)
        , m_records(kernelRecords(trace))
        , m_thread(thread)
        , m_range(range)
        , m_accountedUntil(range.begin)
    {
    }

    void addRun(const Run& run)
    {
        const TimeRange piece = advanceOver(run);
        const Cpu& cpu = m_records.cpus.at(run.cpu);
        const Nanos own = piece.length() - cpu.interrupts.timeIn(piece);

        Shares& running = sharesOf(ThreadState::Running);
        running.add(running.shareOf(m_thread, own, run.range()));
        sharesOf(ThreadState::Interrupted).addInterrupts(cpu, piece);
    }

    void addWait(const Wait& wait)
    {
        const TimeRange piece = advanceOver(wait);
        sharesOf(ThreadState::Waiting).addWait(m_thread, wait, piece);
    }

    std::vector<StateShare> finish()
    {
        addAbsencesUntil(m_range.end);
        std::vector<StateShare> all;
        for (const auto& [state, shares] : m_states) {
            for (const Share& share : shares.sorted())
                all.push_back({state, share});
        }

        return all;
    }

private:
    Shares& sharesOf(ThreadState state) { return m_states.try_emplace(state, m_trace).first->second; }

    /// Accounts for the time before a run or a wait, and returns the part of it that is left to account for.
    TimeRange advanceOver(const Interval& span)
    {
        addAbsencesUntil(std::min(span.start, m_range.end));
        const TimeRange piece{m_accountedUntil, std::clamp(span.end, m_accountedUntil, m_range.end)};
        m_accountedUntil = piece.end;
        return piece;
    }

    /// Accounts for time in which it neither ran nor waited, in one piece between each two stray departures.
    void addAbsencesUntil(Nanos until)
    {
        const Column<Departure>& strays = m_thread.strayDepartures;
        while (m_accountedUntil < until) {
            const std::size_t next =
                strays.partitionPoint([&](const Departure& stray) { return stray.time <= m_accountedUntil; });
            const auto nextStray = next < strays.size() ? std::optional(strays[next].time) : std::nullopt;
            const Nanos end = std::min(until, nextStray.value_or(until));
            const TimeRange piece{m_accountedUntil, end};
            const Departure lastStray = next > 0 ? strays[next - 1] : Departure{m_trace.range.begin};
            m_accountedUntil = end;
            addAbsence(piece, lastStray, nextStray);
        }
    }

    /// The departure before it says why, and the wait after it who ended it.
    void addAbsence(TimeRange piece, Departure left, std::optional<Nanos> nextStray)
    {
        const auto nextRun = firstRunEndingAfter(piece.begin);
        if (!nextRun.atStart()) {
            const Run lastRun = *nextRun.previous();
            if (lastRun.end >= left.time)
                left = {lastRun.end, lastRun.endState};
        }

        const Nanos runStart = nextRun.atEnd() ? m_trace.range.end : (*nextRun).start;
        const auto nextWait = m_thread.waits.seek(piece.end);
        std::optional<Wait> wait;
        if (!nextWait.atEnd() && (*nextWait).start <= runStart)
            wait = *nextWait;

        const TimeRange away{left.time, wait ? wait->start : runStart};
        const bool isKnownToSleep =
            left.state != stillRunning && left.state != taskstate::runnable && left.state != unknownTaskState;
        const bool isSeenMeanwhile = nextStray && *nextStray <= away.end;
        if (!isKnownToSleep || isSeenMeanwhile || mayHaveRunIn(away)) {
            sharesOf(ThreadState::Unknown).addUnknown(piece);
            return;
        }

        const bool comesBack = wait || !nextRun.atEnd();
        Shares& shares = sharesOf(stateAfter(left.state, comesBack));
        const auto wakeup = wait ? m_records.wakeupOf(*wait) : std::nullopt;
        if (wakeup)
            shares.addWaker(*wakeup, piece);
        else
            shares.addUnknown(piece);
    }

    SpanCursor<Run> firstRunEndingAfter(Nanos time) const
    {
        return m_thread.runs.touching({time + 1, time + 1}).begin();
    }

    /// A run whose end is missing goes to no one, but its switch in still counts.
    bool mayHaveRunIn(TimeRange range) const
    {
        const PackedColumn<Nanos>& entries = m_thread.switchIns;
        const std::size_t next = entries.seekPast(range.begin);
        const bool wasSwitchedIn = next < entries.size() && entries[next] < range.end;
        return wasSwitchedIn || m_records.gaps.cutsInto(range);
    }

    const Trace& m_trace;
    const Records& m_records;
    const Thread& m_thread;
    TimeRange m_range;
    Nanos m_accountedUntil;
    std::map<ThreadState, Shares> m_states;
};

Table compute(const Query& query)
{
    const auto threads = chosenThreads(query);
    const auto runningTime = [&](const Thread* thread) { return thread->runs.timeIn(query.range); };
    const Thread& busiest = **std::ranges::max_element(threads, {}, runningTime);
    const std::vector<StateShare> shares = threadTime(query.trace, busiest, query.range, query.progress);

    Table table = tableOfThreadTime(query.trace, shares, query.range);
    if (threads.size() > 1)
        table.note = "Several threads had this pid; this is the one that ran longest in the range.";
    return table;
}

} // namespace

std::string_view stateName(ThreadState state)
{
    constexpr std::array<std::string_view, 7> names{"running", "interrupted", "waiting", "blocked",
                                                    "asleep",  "exited",      "unknown"};
    return names[std::size_t(state)];
}

std::vector<StateShare> threadTime(const Trace& trace, const Thread& thread, TimeRange range, const Progress& progress)
{
    ThreadAccount account(trace, thread, range);
    auto waits = thread.waits.touching(range);
    for (const Run& run : thread.runs.touching(range)) {
        progress.throwIfCancelled();
        for (; !waits.empty() && waits.front().end <= run.start; waits = waits.after(1))
            account.addWait(waits.front());
        account.addRun(run);
    }

    for (const Wait& wait : waits)
        account.addWait(wait);
    return account.finish();
}

Table tableOfThreadTime(const Trace& trace, const std::vector<StateShare>& shares, TimeRange range)
{
    std::vector<Cells> rows;
    for (const auto& [state, share] : shares)
        rows.push_back({textCell(stateName(state)), textCell(kindName(share.kind)), textCell(share.name),
                        integerCell(share.pid), share.time, percentOf(share.time, range.length())});

    Table table{.name = "thread-time", .columns = columns, .timeUnit = trace.unit};
    table.setRows(std::move(rows));
    return table;
}

extern const Analysis threadTimeAnalysis{
    .name = "thread-time",
    .title = "Where its time went",
    .help = "with --pid: running, interrupted, waiting, blocked and asleep, and through whom",
    .appliesTo = isKernelTrace,
    .hasData = hasSwitches,
    .compute = compute,
    .columns = columns,
    .options = {&pidOption},
    .hint = wakeupHint,
    .doubtedBy = Loss::Of::Waits};

} // namespace tickscope
