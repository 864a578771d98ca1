#include "analysis/scheduling/waits.h"

#include "analysis/kernel/common.h"
#include "analysis/kernel/thresholds.h"
#include "base/limits.h"

#include <fmt/format.h>

#include <algorithm>

namespace tickscope {

using namespace kernel;

const OptionSpec pidOption{.name = "pid",
                           .type = OptionType::Count,
                           .label = "Pid",
                           .help = "The thread for explain, wait-stages, wake-chain and thread-time"};
const OptionSpec atOption{.name = "at",
                          .label = "At",
                          .help = "A time within the wait or interrupt to explain; without it, the worst in the range"};

namespace {

const std::vector<TableColumn> chainColumns{{"time_s", Unit::Timestamp}, {"waker"},
                                            {"waker_pid", Unit::Id},     {"comm"},
                                            {"pid", Unit::Id},           {"latency_us", Unit::Duration, Role::Sum}};

const std::vector<TableColumn> stageColumns{{"stage", Unit::Text, Role::Key},
                                            {"start_s", Unit::Timestamp},
                                            {"time_us", Unit::Duration, Role::Sum},
                                            {"pct", Unit::Percent, Role::Sum}};

const std::vector<TableColumn> shareColumns{
    {"kind", Unit::Text, Role::Key},        {"comm", Unit::Text, Role::Key},   {"pid", Unit::Id},
    {"time_us", Unit::Duration, Role::Sum}, {"pct", Unit::Percent, Role::Sum}, {"prio", Unit::Id}};

struct ChosenWait {
    const Thread* thread = nullptr;
    const Span* wait = nullptr;
};

/// The wait that contains the time, or else the one whose timer was overdue then.
const Span* waitAt(const Records& records, const Thread& thread, Nanos time)
{
    if (const Span* wait = thread.waits.at(time))
        return wait;
    const auto later = thread.waits.beginningIn({time, limits::nanos});
    return !later.empty() && delayOf(records, later.front()).contains(time) ? &later.front() : nullptr;
}

ChosenWait chooseWait(const Query& query)
{
    const Records& records = kernelRecords(query.trace);
    const auto time = chosenTime(query);
    ChosenWait chosen;
    for (const Thread* thread : chosenThreads(query)) {
        const Span* wait = time ? waitAt(records, *thread, *time) : worstWait(records, *thread, query.range);
        if (wait && (!chosen.wait || delayOf(records, *wait).length() > delayOf(records, *chosen.wait).length()))
            chosen = {thread, wait};
    }

    if (!chosen.wait)
        throw UsageError(fmt::format(
            "pid {} is not waiting for a CPU {}; without --at, its worst wait is taken", query.options.text(pidOption),
            time ? "at " + formatTime(*time + query.offset, query.trace.unit) : "anywhere in the range"));
    return chosen;
}

/// The last wakeup of a thread that is running at that time, if it has only been preempted since.
const Wakeup* wakeupBefore(const Records& records, const Thread& thread, Nanos time)
{
    const Span* running = thread.runs.at(time);
    if (!running)
        return nullptr;
    for (auto run = std::size_t(running - thread.runs.all().begin());; --run) {
        const Nanos start = (*thread.runs)[run].start;
        const auto waits = thread.waits.touching({start, start});
        const auto wait = std::ranges::find(waits, start, &Span::end);
        if (wait == waits.end())
            return nullptr;
        if (wait->value != none)
            return &records.wakeups[wait->value];
        if (run == 0 || (*thread.runs)[run - 1].end != wait->start)
            return nullptr;
    }
}

Analysis waitAnalysis(std::string_view name, std::string_view title, std::string_view help,
                      Table (*compute)(const Query&), const std::vector<TableColumn>& columns)
{
    return {.name = name,
            .title = title,
            .help = help,
            .appliesTo = isKernelTrace,
            .hasData = [](const Trace& trace) { return kernelRecords(trace).hasSwitches; },
            .compute = compute,
            .columns = columns,
            .options = {&pidOption, &atOption},
            .hint = wakeupHint,
            .isList = true};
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
    const auto pid = query.options.count(pidOption);
    if (!pid)
        throw UsageError("this table is about one thread: name it with --pid");
    std::vector<const Thread*> threads;
    for (const Thread& thread : kernelRecords(query.trace).threads) {
        if (thread.pid == pid)
            threads.push_back(&thread);
    }

    if (threads.empty())
        throw UsageError(fmt::format("the trace has no thread with pid {}", *pid));
    return threads;
}

TimeRange delayOf(const Records& records, const Span& wait)
{
    return wait.value == none ? wait.range() : sufferedDelay(records.wakeups[wait.value]).value_or(wait.range());
}

const Span* worstWait(const Records& records, const Thread& thread, TimeRange range)
{
    const auto rankOf = [&](const Span& wait) {
        const bool isWakeup = wait.value != none && sufferedDelay(records.wakeups[wait.value]);
        return std::pair(isWakeup, delayOf(records, wait).length());
    };
    const auto waits = thread.waits.beginningIn(range);
    return waits.empty() ? nullptr : &*std::ranges::max_element(waits, {}, rankOf);
}

std::vector<Share> sharesOfWait(const Trace& trace, const Thread& thread, const Span& wait)
{
    Shares shares(trace);
    shares.addWait(thread, wait, wait.range());
    return shares.sorted();
}

Table tableOfShares(const Trace& trace, std::vector<Share> shares, TimeRange range)
{
    Table table{.name = "explain", .columns = shareColumns, .timeUnit = trace.unit, .range = range};
    table.setItems(std::move(shares), [range](const Share& share) {
        return Cells{textCell(share.kind),
                     textCell(share.name),
                     integerCell(share.pid),
                     share.time,
                     percentOf(share.time, range.length()),
                     share.priorities ? integerCell(share.priorities->longest) : Cell()};
    });
    return table;
}

TimeRange overdueRange(const Wakeup& wakeup)
{
    const Nanos fired = wakeup.time - wakeup.expiryNanos;
    return {fired - std::min(wakeup.timerLateness, limits::nanos), fired};
}

std::vector<Stage> stagesOfWait(const Records& records, const Span& wait)
{
    if (wait.value == none)
        return {{"preempted", wait.range()}};
    const Wakeup& wakeup = records.wakeups[wait.value];
    std::vector<Stage> stages;
    if (wakeup.timerLateness >= 0)
        stages.push_back({"timer late", overdueRange(wakeup)});
    if (wakeup.deliveryNanos == none) {
        stages.push_back({wakeup.kind == WakeKind::Waking ? "delivery and run queue" : "run queue", wait.range()});
        return stages;
    }

    const Nanos delivered = std::min(wait.end, wait.start + wakeup.deliveryNanos);
    stages.push_back({"delivery", {wait.start, delivered}});
    stages.push_back({"run queue", {delivered, wait.end}});
    return stages;
}

Nanos totalOf(const std::vector<Stage>& stages)
{
    Nanos total = 0;
    for (const Stage& stage : stages)
        total = saturatingSum(total, stage.range.length());
    return total;
}

Table tableOfStages(const Trace& trace, const Thread& thread, const Span& wait)
{
    std::vector<Stage> stages = stagesOfWait(kernelRecords(trace), wait);
    const TimeRange all{stages.front().range.begin, wait.end};
    Table table{.name = "wait-stages", .columns = stageColumns, .timeUnit = trace.unit, .range = all};
    if (wait.value != none && stages.back().range.begin == wait.start
        && kernelRecords(trace).wakeups[wait.value].deliveryNanos == none
        && kernelRecords(trace).wakeups[wait.value].kind != WakeKind::WakeupNew)
        table.note = "Record both sched:sched_waking and sched:sched_wakeup to tell delivery from the run queue.";
    const Nanos total = totalOf(stages);
    if (total < all.length())
        table.note += fmt::format("{}Not counted: {} from the timer's firing to the wakeup.",
                                  table.note.empty() ? "" : " ", formatDuration(all.length() - total, trace.unit));
    const auto& items = table.setItems(std::move(stages), [total](const Stage& stage) {
        return Cells{textCell(stage.name), stage.range.begin, stage.range.length(),
                     percentOf(stage.range.length(), total)};
    });
    table.link = [&items, row = thread.row](std::size_t index) { return Link{row, items[index].range}; };
    return table;
}

std::vector<const Wakeup*> wakeChain(const Records& records, const Thread& thread, const Span& wait,
                                     const Progress& progress)
{
    std::vector<const Wakeup*> chain;
    const Wakeup* wakeup =
        wait.value != none ? &records.wakeups[wait.value] : wakeupBefore(records, thread, wait.start);
    // Each step is an earlier record, so equal stamps cannot make a loop.
    while (wakeup && (chain.empty() || wakeup < chain.back())) {
        progress.throwIfCancelled();
        chain.push_back(wakeup);
        wakeup = wakeup->wakerType == Waker::Type::Thread
                   ? wakeupBefore(records, records.threads[wakeup->wakerId], wakeup->time)
                   : nullptr;
    }

    return chain;
}

Table tableOfChain(const Trace& trace, std::vector<const Wakeup*> chain)
{
    const Records& records = kernelRecords(trace);
    Table table{.name = "wake-chain", .columns = chainColumns, .timeUnit = trace.unit};
    if (chain.empty() || chain.back()->wakerType == Waker::Type::Thread)
        table.note = "The trace does not go further back: it begins, or events were lost.";
    else if (chain.back()->wakerType == Waker::Type::SomeIrq || chain.back()->wakerType == Waker::Type::SomeSoftirq)
        table.note = "The first waker is an interrupt that was not traced. Record the irq and ipi events to name it.";
    else if (chain.back()->wakerType == Waker::Type::Idle)
        table.note = "The first waker is unknown: it ran on an idle CPU. Record the irq and ipi events to name it.";
    table.setItems(std::move(chain), [&](const Wakeup* wakeup) {
        const Thread& thread = records.threads[wakeup->thread];
        return Cells{wakeup->time,
                     textCell(records.wakerName(*wakeup, trace.names)),
                     integerCell(records.wakerPid(*wakeup)),
                     textCell(trace.names[thread.name]),
                     integerCell(thread.pid),
                     wakeup->outcome == Wakeup::Outcome::Ran ? Cell(wakeup->end - wakeup->time) : Cell()};
    });
    return table;
}

extern const Analysis explainAnalysis =
    waitAnalysis("explain", "Who had the CPU", "with --pid and --at: who had the CPU during that wait", computeExplain,
                 shareColumns);
extern const Analysis waitStagesAnalysis =
    waitAnalysis("wait-stages", "Stages", "with --pid and --at: timer lateness, delivery and run queue", computeStages,
                 stageColumns);
extern const Analysis wakeChainAnalysis =
    waitAnalysis("wake-chain", "Wake chain", "with --pid and --at: who woke it, who woke that one, and so on",
                 computeChain, chainColumns);

} // namespace tickscope
