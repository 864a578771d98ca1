#include "analysis/scheduling/waits.h"

#include "analysis/kernel/common.h"
#include "analysis/kernel/thresholds.h"
#include "base/errors.h"
#include "base/limits.h"
#include "base/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace tickscope {

using namespace kernel;

namespace {

Pid parsePid(std::string_view text)
{
    const std::string lower = lowerCase(trimmed(text));
    Scanner scanner(lower);
    const auto pid = scanner.number<std::uint64_t>();
    if (!pid || !scanner.atEnd())
        throw UsageError(
            fmt::format("--pid takes a whole number, or an address like 0x20000e28, not '{}'", excerpt(text)));
    return Pid(*pid);
}

} // namespace

const OptionSpec pidOption{
    .name = "pid",
    .label = "Pid",
    .help =
        "The thread for explain, wait-stages, wake-chain and thread-time: its pid, or a task's address like 0x20000e28",
    .check = [](std::string_view text) { parsePid(text); },
    .valueName = "P"};
const OptionSpec atOption{.name = "at",
                          .label = "At",
                          .help = "A time within the wait or interrupt to explain; without it, the worst in the range",
                          .valueName = "T"};

namespace {

const TableColumns chainColumns{
    {"time_s", {"Time", "The time of the wake event"}, Unit::Timestamp},
    {"waker", {"Woken by", "The thread or the interrupt that woke it"}},
    {.name = "waker_pid",
     .words = {"Waker's pid", "The id of the thread that woke it"},
     .unit = Unit::Id,
     .isNoneAtZero = true},
    {"comm", {"Name", "The thread or the interrupt"}},
    pidColumn,
    {"latency_us", {"Wait", "From the wake event until it ran"}, Unit::Duration, Role::Sum}};

const TableColumns stageColumns{{"stage", {"Stage", "A part of the delay"}, Unit::Text, Role::Key},
                                {"start_s", {"Start", "When the stage began"}, Unit::Timestamp},
                                {"time_us", {"Time", "Its part of the delay"}, Unit::Duration, Role::Sum},
                                {"pct", {"Share", "Its time, as a share of the whole"}, Unit::Percent, Role::Sum}};

const TableColumns shareColumns{{"kind", {"Kind", "A thread, an interrupt, idle or unknown"}, Unit::Text, Role::Key},
                                {"comm", {"Name", "The thread or the interrupt"}, Unit::Text, Role::Key},
                                pidColumn,
                                {"time_us", {"Time", "Its part of the delay"}, Unit::Duration, Role::Sum},
                                {"pct", {"Share", "Its time, as a share of the whole"}, Unit::Percent, Role::Sum},
                                {"prio", {"Priority", std::string(priorityScale)}, Unit::Id}};

struct ChosenWait {
    const Thread* thread = nullptr;
    std::optional<Wait> wait;
};

/// The wait that contains the time, or else the one whose timer was overdue then.
std::optional<Wait> waitAt(const Records& records, const Thread& thread, Nanos time)
{
    if (const auto wait = thread.waits.at(time))
        return wait;
    const auto later = thread.waits.beginningIn({time, limits::nanos});
    if (later.empty() || !delayOf(records, later.front()).contains(time))
        return std::nullopt;
    return later.front();
}

/// Of the threads that have had the pid, takes the wait with the longest delay.
ChosenWait chooseWait(const Query& query)
{
    const Records& records = kernelRecords(query.trace);
    const auto time = chosenTime(query);
    ChosenWait chosen;
    for (const Thread* thread : chosenThreads(query)) {
        const auto wait = time ? waitAt(records, *thread, *time) : worstWait(records, *thread, query.range);
        if (!wait)
            continue;
        if (!chosen.wait || delayOf(records, *wait).length() > delayOf(records, *chosen.wait).length())
            chosen = {thread, wait};
    }

    if (!chosen.wait) {
        const std::string when =
            time ? "at " + formatTime(*time + query.offset, query.trace.unit) : "anywhere in the range";
        throw UsageError(fmt::format("pid {} is not waiting for a CPU {}; without --at, its worst wait is taken",
                                     query.options.text(pidOption), when));
    }
    return chosen;
}

/// The last wakeup of a thread that is running at that time, if it has only been preempted since.
std::optional<WakeupId> wakeupBefore(const Thread& thread, Nanos time)
{
    const auto running = thread.runs.touching({time, time});
    if (running.empty())
        return std::nullopt;

    for (auto run = running.end().previous();; --run) {
        const auto wait = thread.waits.endingAt((*run).start);
        if (!wait)
            return std::nullopt;
        if (wait->wakeup)
            return wait->wakeup;

        const bool followsRun = !run.atStart() && (*run.previous()).end == wait->start;
        if (!followsRun)
            return std::nullopt;
    }
}

class StageRows : public ItemRows<Stage> {
public:
    StageRows(std::vector<Stage> items, const Thread& thread, Nanos total)
        : ItemRows(std::move(items))
        , m_thread(thread)
        , m_total(total)
    {
    }

    Cells cells(std::size_t row) const override
    {
        const auto [kind, range] = item(row);
        return {textCell(stageName(kind)), range.begin, range.length(), percentOf(range.length(), m_total)};
    }

    Link link(std::size_t row) const override { return {m_thread.row, item(row).range}; }

private:
    const Thread& m_thread;
    Nanos m_total;
};

class ChainRows : public ItemRows<Wakeup> {
public:
    ChainRows(std::vector<Wakeup> items, const Trace& trace)
        : ItemRows(std::move(items))
        , m_trace(trace)
    {
    }

    Cells cells(std::size_t row) const override
    {
        const Records& records = kernelRecords(m_trace);
        const Wakeup& wakeup = item(row);
        const Thread& thread = records.threads[wakeup.thread];
        const bool hasRun = wakeup.outcome == Wakeup::Outcome::Ran;
        return {wakeup.time,
                textCell(records.wakerName(wakeup, m_trace.names)),
                integerCell(records.wakerPid(wakeup)),
                textCell(m_trace.names[thread.name]),
                integerCell(thread.pid),
                hasRun ? Cell(wakeup.end - wakeup.time) : Cell()};
    }

private:
    const Trace& m_trace;
};

/// Fills in what all tables about one wait have in common.
Analysis ofOneWait(Analysis analysis)
{
    analysis.appliesTo = isKernelTrace;
    analysis.hasData = hasSwitches;
    analysis.options = {&pidOption, &atOption};
    analysis.hint = wakeupHint;
    analysis.isList = true;
    return analysis;
}

/// Whether the trace has only one of the two wake events, between which a wakeup is delivered.
bool lacksDeliveryTime(const Wakeup& wakeup)
{
    return wakeup.deliveryNanos == none && wakeup.kind != WakeKind::WakeupNew;
}

/// Says why a wake chain ends where it does, if more events would take it further.
std::string noteOnChain(const std::vector<Wakeup>& chain, const Profile& profile)
{
    if (chain.empty() || chain.back().wakerType == Waker::Type::Thread)
        return "The trace does not go further back: it begins, or events were lost.";

    if (!profile.hasTracepoints)
        return {};

    const Waker::Type firstWaker = chain.back().wakerType;
    if (firstWaker == Waker::Type::SomeIrq || firstWaker == Waker::Type::SomeSoftirq)
        return "The first waker is an interrupt that was not traced. Record the irq and ipi events to name it.";
    if (firstWaker == Waker::Type::Idle)
        return "The first waker is unknown: it ran on an idle CPU. Record the irq and ipi events to name it.";
    return {};
}

Table computeExplain(const Query& query)
{
    const auto [thread, wait] = chooseWait(query);
    return tableOfShares(query.trace, sharesOfWait(query.trace, *thread, *wait), wait->range());
}

Table computeStages(const Query& query)
{
    const auto [thread, wait] = chooseWait(query);
    return tableOfStages(query.trace, *thread, *wait);
}

Table computeChain(const Query& query)
{
    const auto [thread, wait] = chooseWait(query);
    return tableOfChain(query.trace, wakeChain(kernelRecords(query.trace), *thread, *wait, query.progress));
}

} // namespace

std::optional<Nanos> chosenTime(const Query& query)
{
    const std::string_view text = query.options.text(atOption);
    if (text.empty())
        return std::nullopt;
    return parseTime(text, query.trace.range.begin + query.offset, query.trace.unit) - query.offset;
}

std::vector<const Thread*> chosenThreads(const Query& query)
{
    const std::string_view given = query.options.text(pidOption);
    if (given.empty())
        throw UsageError("this table is about one thread: name it with --pid");
    const Pid pid = parsePid(given);
    std::vector<const Thread*> threads;
    for (const Thread& thread : kernelRecords(query.trace).threads) {
        if (thread.pid == pid)
            threads.push_back(&thread);
    }

    if (threads.empty())
        throw UsageError(fmt::format("the trace has no thread with pid {}", given));
    return threads;
}

TimeRange delayOf(const Records& records, const Wait& wait)
{
    if (!wait.wakeup)
        return wait.range();
    return sufferedDelay(records.wakeups[*wait.wakeup]).value_or(wait.range());
}

std::optional<Wait> worstWait(const Records& records, const Thread& thread, TimeRange range)
{
    const auto rankOf = [&](const Wait& wait) {
        const bool isWakeup = wait.wakeup && sufferedDelay(records.wakeups[*wait.wakeup]);
        return std::pair(isWakeup, delayOf(records, wait).length());
    };
    const auto waits = thread.waits.beginningIn(range);
    if (waits.empty())
        return std::nullopt;
    return std::ranges::max(waits, {}, rankOf);
}

std::vector<Share> sharesOfWait(const Trace& trace, const Thread& thread, const Wait& wait)
{
    Shares shares(trace);
    shares.addWait(thread, wait, wait.range());
    return shares.sorted();
}

Table tableOfShares(const Trace& trace, const std::vector<Share>& shares, TimeRange range)
{
    std::vector<Cells> rows;
    for (const Share& share : shares) {
        const Cell priority = share.priorities ? integerCell(share.priorities->longest) : Cell();
        rows.push_back({textCell(kindName(share.kind)), textCell(share.name), integerCell(share.pid), share.time,
                        percentOf(share.time, range.length()), priority});
    }

    Table table{.name = "explain", .columns = shareColumns, .timeUnit = trace.unit, .range = range};
    table.setRows(std::move(rows));
    return table;
}

std::string_view stageName(Stage::Kind kind)
{
    constexpr std::array<std::string_view, 5> names{"timer late", "delivery", "run queue", "delivery and run queue",
                                                    "preempted"};
    return names[std::size_t(kind)];
}

TimeRange overdueRange(const Wakeup& wakeup)
{
    const Nanos fired = wakeup.time - wakeup.expiryNanos;
    return {fired - std::min(wakeup.timerLateness, limits::nanos), fired};
}

std::vector<Stage> stagesOfWait(const Records& records, const Wait& wait)
{
    if (!wait.wakeup)
        return {{Stage::Kind::Preempted, wait.range()}};
    const Wakeup wakeup = records.wakeups[*wait.wakeup];
    std::vector<Stage> stages;
    if (wakeup.timerLateness >= 0)
        stages.push_back({Stage::Kind::TimerLate, overdueRange(wakeup)});
    if (wakeup.deliveryNanos == none) {
        // sched_waking comes before the delivery, and the other wake events after it.
        const auto kind = wakeup.kind == WakeKind::Waking ? Stage::Kind::DeliveryAndRunQueue : Stage::Kind::RunQueue;
        stages.push_back({kind, wait.range()});
        return stages;
    }

    const Nanos delivered = std::min(wait.end, wait.start + wakeup.deliveryNanos);
    stages.push_back({Stage::Kind::Delivery, {wait.start, delivered}});
    stages.push_back({Stage::Kind::RunQueue, {delivered, wait.end}});
    return stages;
}

Nanos totalOf(const std::vector<Stage>& stages)
{
    Nanos total = 0;
    for (const Stage& stage : stages)
        total = saturatingSum(total, stage.range.length());
    return total;
}

std::string describeMainCause(const Trace& trace, const Thread& thread, const Wait& wait)
{
    const Records& records = kernelRecords(trace);
    const Nanos delay = delayOf(records, wait).length();
    const auto part = [&](Nanos time) { return (time == delay ? "all" : formatDuration(time, trace.unit)) + " of it"; };

    const Nanos lateness = delay - wait.duration();
    const std::vector<Share> shares = sharesOfWait(trace, thread, wait);
    if (lateness >= wait.duration() || shares.empty())
        return part(lateness) + " before its timer fired";

    const Share& largest = shares.front();
    const bool hasOneQueue = wait.cpu && thread.queuesOf(wait).size() == 1;
    const std::string cpu = hasOneQueue ? fmt::format("cpu{}", *wait.cpu) : "its CPU";
    // Several interrupts can outweigh the largest share between them.
    const auto isOfInterrupt = [](const Share& share) {
        return share.kind == ShareKind::Irq || share.kind == ShareKind::Softirq;
    };
    Nanos ofInterrupts = 0;
    for (const Share& share : shares)
        ofInterrupts += isOfInterrupt(share) ? share.time : 0;
    if (ofInterrupts > largest.time && !isOfInterrupt(largest))
        return fmt::format("{} behind interrupts on {}", part(ofInterrupts), cpu);

    switch (largest.kind) {
    case ShareKind::Idle:
        return fmt::format("{} while {} was idle", part(largest.time), cpu);
    case ShareKind::Switch:
        return fmt::format("{} while {} was switching to it", part(largest.time), cpu);
    case ShareKind::Unknown:
        return fmt::format("{} while the trace does not say who had {}", part(largest.time), cpu);
    default:
        return fmt::format("{} behind {} on {}", part(largest.time), excerpt(titleOf(largest)), cpu);
    }
}

Table tableOfStages(const Trace& trace, const Thread& thread, const Wait& wait)
{
    std::vector<Stage> stages = stagesOfWait(kernelRecords(trace), wait);
    const TimeRange all{stages.front().range.begin, wait.end};
    Table table{.name = "wait-stages", .columns = stageColumns, .timeUnit = trace.unit, .range = all};

    const auto wakeup = kernelRecords(trace).wakeupOf(wait);
    if (wakeup && lacksDeliveryTime(*wakeup) && profileOf(trace).hasTracepoints)
        table.note = "Record both sched:sched_waking and sched:sched_wakeup to tell delivery from the run queue.";
    const Nanos total = totalOf(stages);
    if (total < all.length()) {
        const std::string uncounted = formatDuration(all.length() - total, trace.unit);
        if (!table.note.empty())
            table.note += ' ';
        table.note += fmt::format("Not counted: {} from the timer's firing to the wakeup.", uncounted);
    }

    table.rows = std::make_shared<StageRows>(std::move(stages), thread, total);
    return table;
}

std::vector<Wakeup> wakeChain(const Records& records, const Thread& thread, const Wait& wait, const Progress& progress)
{
    std::vector<Wakeup> chain;
    std::optional<WakeupId> next = wait.wakeup ? wait.wakeup : wakeupBefore(thread, wait.start);
    // Each step is an earlier record, so equal stamps cannot make a loop.
    for (WakeupId last = none; next && *next < last;) {
        progress.throwIfCancelled();
        last = *next;
        const Wakeup& wakeup = chain.emplace_back(records.wakeups[last]);
        if (wakeup.wakerType != Waker::Type::Thread)
            break;
        next = wakeupBefore(records.threads[wakeup.wakerId], wakeup.time);
    }

    return chain;
}

Table tableOfChain(const Trace& trace, std::vector<Wakeup> chain)
{
    Table table{.name = "wake-chain",
                .columns = chainColumns,
                .timeUnit = trace.unit,
                .note = noteOnChain(chain, profileOf(trace))};
    table.rows = std::make_shared<ChainRows>(std::move(chain), trace);
    return table;
}

extern const Analysis explainAnalysis = ofOneWait({.name = "explain",
                                                   .title = "Who had the CPU",
                                                   .help = "with --pid and --at: who had the CPU during that wait",
                                                   .compute = computeExplain,
                                                   .columns = shareColumns});

extern const Analysis waitStagesAnalysis =
    ofOneWait({.name = "wait-stages",
               .title = "Stages",
               .help = "with --pid and --at: timer lateness, delivery and run queue",
               .compute = computeStages,
               .columns = stageColumns});

extern const Analysis wakeChainAnalysis =
    ofOneWait({.name = "wake-chain",
               .title = "Wake chain",
               .help = "with --pid and --at: who woke it, who woke that one, and so on",
               .compute = computeChain,
               .columns = chainColumns});

} // namespace tickscope
