#include "trackers/system/legends.h"

#include "base/text.h"

#include <fmt/format.h>

#include <algorithm>

namespace tickscope::kernel {

namespace {

std::string cpuLabel(std::uint32_t cpu)
{
    return fmt::format("cpu{}", cpu);
}

std::string priorityText(int priority)
{
    return priority == unknownPriority ? "not recorded" : std::to_string(priority);
}

std::string stateText(char state)
{
    switch (state) {
    case stillRunning:
        return "not known: it was still running";
    case unknownTaskState:
        return "not known";
    case 'P':
        return "P (parked)";
    case taskstate::runnable:
        return "R (preempted, still runnable)";
    case taskstate::asleep:
        return "S (asleep)";
    case taskstate::blocked:
        return "D (blocked, uninterruptible)";
    case taskstate::idle:
        return "I (idle kernel thread)";
    case 'Z':
    case taskstate::exited:
    case 'x':
        return fmt::format("{} (exited)", state);
    default:
        return {state};
    }
}

/// An RTOS has no letters for its states.
std::string_view taskStateText(char state)
{
    switch (state) {
    case stillRunning:
        return "not known: it was still running";
    case taskstate::runnable:
        return "preempted, still ready";
    case taskstate::blocked:
        return "blocked";
    case taskstate::exited:
        return "ended";
    default:
        return "not known";
    }
}

/// A part of the text of the events that begin runs, waits and blocks. An RTOS has no such word in common.
std::string schedulerHint(const Records& records, std::string_view ofLinux)
{
    return std::string(records.profile->hasTracepoints ? ofLinux : "");
}

Description describeRun(const Trace& trace, const Records& records, const Run& run)
{
    const Thread& thread = records.threads[run.thread];
    const std::string state =
        records.profile->hasTracepoints ? stateText(run.endState) : std::string(taskStateText(run.endState));
    Description description{
        thread.title(trace.names),
        {{"Running on", cpuLabel(run.cpu)}, {"Priority", priorityText(run.priority)}, {"Left in state", state}},
        run.cpu,
        schedulerHint(records, "sched_switch")};
    if (const Nanos interrupted = thread.interrupted.timeIn(run.range()); interrupted > 0)
        description.facts.push_back({"Interrupted for", formatDuration(interrupted, trace.unit)});
    if (thread.tgid != 0)
        description.facts.push_back({"Process", std::to_string(thread.tgid)});
    for (const NameId name : thread.formerNames)
        description.facts.push_back({"Earlier name", std::string(trace.names[name])});
    return description;
}

Description describeWait(const Trace& trace, const Records& records, const Wait& wait)
{
    Description description{.title = "Waiting for a CPU until the trace's end",
                            .eventHint = schedulerHint(records, "sched_")};
    if (wait.cpu)
        description.title = "Waiting for " + cpuLabel(*wait.cpu);
    if (!wait.wakeup) {
        description.facts.push_back({"Began", "when it was preempted"});
        return description;
    }
    const Wakeup wakeup = records.wakeups[*wait.wakeup];
    const std::string waker = fmt::format("{} on cpu{}", records.wakerTitle(wakeup, trace.names), wakeup.wakerCpu);
    description.facts.push_back({"Woken by", waker});
    description.facts.push_back({"Priority", priorityText(wakeup.priority)});
    if (wakeup.timerLateness >= 0)
        description.facts.push_back({"Timer late by", formatDuration(wakeup.timerLateness)});
    return description;
}

Description describeOnCpu(std::string_view name, const Records& records, CpuId cpu)
{
    Description description{std::string(name)};
    if (records.namesCpus) {
        description.facts.push_back({"On", cpuLabel(cpu)});
        description.cpu = cpu;
    }
    return description;
}

Fact unmatchedFact()
{
    return {"Unmatched", "its end is not in the trace, so it takes no time"};
}

Description describeActivity(const Trace& trace, const Records& records, const ActivitySpan& span)
{
    return describeOnCpu(trace.names[records.activities[span.activity].name], records, span.cpu);
}

Description describeMarker(const Trace& trace, const Records& records, const MarkerSpan& span)
{
    Description description = describeOnCpu(trace.names[span.name], records, span.cpu);
    if (!span.isMatched)
        description.facts.push_back(unmatchedFact());
    return description;
}

Description describeSoftirqPiece(const Trace& trace, const Records& records, const ActivitySpan& piece)
{
    Description description = describeActivity(trace, records, piece);
    const auto earlier = records.activities[piece.activity].preemptedIn({trace.range.begin, piece.start});
    const auto holdsPiece = [&](const Interrupt& softirq) {
        return softirq.span.cpu == piece.cpu && softirq.span.end >= piece.end;
    };
    const auto softirq = std::ranges::find_if(earlier.rbegin(), earlier.rend(), holdsPiece);
    if (softirq != earlier.rend()) {
        const std::string time = formatDuration(softirq->duration, trace.unit);
        description.facts.push_back({"Preempted", fmt::format("its pieces had the CPU for {} in all", time)});
    }
    return description;
}

Description describeUnmatched(const Trace& trace, const Records& records, const ActivitySpan& entry)
{
    Description description = describeActivity(trace, records, entry);
    description.facts.push_back(unmatchedFact());
    return description;
}

Description describeBoost(const Span& span)
{
    const Boost boost = Boost::from(span);
    return {.title = "Priority inheritance",
            .facts = {{"Boosted to", std::to_string(boost.lentPriority)},
                      {"Own priority", std::to_string(boost.ownPriority)}},
            .eventHint = "sched_pi_setprio"};
}

Description describeBlock(const Trace& trace, const Records& records, const Block& block)
{
    if (records.profile->blocksToSleep) {
        const std::string_view cause = block.function != emptyName ? trace.names[block.function] : "not recorded";
        return {.title = "Blocked", .facts = {{"Blocked on", std::string(cause)}}};
    }
    Description description{.title = "Blocked (state D)", .eventHint = "sched_switch", .stack = block.stack};
    if (block.function != emptyName)
        description.title = fmt::format("Blocked in {} (state D)", trace.names[block.function]);
    return description;
}

Description describeSample(const Trace& trace, const Records&, const StackSample& sample)
{
    const auto frames = trace.stacks.frames(sample.stack);
    const bool isNamed = !frames.empty() && frames.front().function != emptyName;
    const std::string function(isNamed ? trace.names[frames.front().function] : unknownFrame);
    return {
        .title = "Sample in " + function, .eventHint = std::string(trace.names[sample.type]), .stack = sample.stack};
}

/// Makes a Legend::describe of a function that takes a typed span.
template <typename Item>
auto describer(const Trace& trace, const Records& records,
               Description (*describe)(const Trace&, const Records&, const Item&))
{
    return [&trace, &records, describe](const Span& span) { return describe(trace, records, Item::from(span)); };
}

const Legend* stateLegend(TraceBuilder& trace, std::int32_t state, std::int32_t deepest)
{
    const std::string name = state == activeState ? "active" : fmt::format("state {}", state);
    const auto describe = [state, name](const Span& stay) {
        Description description{.title = state == activeState ? "Active" : "Idle, in " + name, .eventHint = "state="};
        if (Stay::from(stay).isCutOff)
            description.facts.push_back({"Cut off", "by lost events, the CPU going down or the trace's end"});
        return description;
    };
    return trace.addLegend({.style = state == activeState ? SpanStyle::Active : SpanStyle::Idle,
                            .depth = deepest > 0 ? float(std::max(0, state)) / float(deepest) : 1.0F,
                            .label = [name](const Span&) -> const std::string& { return name; },
                            .describe = describe});
}

} // namespace

Legends::Legends(TraceBuilder& builder, const Records& records)
{
    const Trace& trace = builder.draft();
    const auto threadName = [&](ThreadId id) { return std::string(trace.names[records.threads[id].name]); };
    const auto threadTitle = [&](ThreadId id) { return records.threads[id].title(trace.names); };
    const auto activityName = [&](ActivityId id) { return std::string(trace.names[records.activities[id].name]); };
    const auto threadOfRun = [threadName](const Span& span) { return threadName(Run::from(span).thread); };
    const auto cpuOfRun = [](const Span& span) { return cpuLabel(Run::from(span).cpu); };
    const auto cpuOfActivity = [](const Span& span) { return cpuLabel(ActivitySpan::from(span).cpu); };
    const auto ofRun = describer(trace, records, describeRun);
    const auto ofActivity = describer(trace, records, describeActivity);
    const auto ofPiece = describer(trace, records, describeSoftirqPiece);

    runOnCpu = builder.addLegend({.colourName = threadTitle, .label = threadOfRun, .describe = ofRun});
    runOfThread = builder.addLegend({.style = SpanStyle::Running, .label = cpuOfRun, .describe = ofRun});
    interrupted = builder.addLegend({.style = SpanStyle::Interrupted});
    wait = builder.addLegend({.style = SpanStyle::Waiting, .describe = describer(trace, records, describeWait)});
    const auto functionOfBlock = [&](const Span& span) { return std::string(trace.names[Block::from(span).function]); };
    const SpanStyle ofBlock = records.profile->blocksToSleep ? SpanStyle::Asleep : SpanStyle::Blocked;
    blocked = builder.addLegend(
        {.style = ofBlock, .label = functionOfBlock, .describe = describer(trace, records, describeBlock)});
    sample = builder.addLegend({.style = SpanStyle::Tick, .describe = describer(trace, records, describeSample)});
    boost = builder.addLegend({.style = SpanStyle::Boosted, .describe = describeBoost});

    interruptOnCpu = builder.addLegend({.colourName = activityName, .describe = ofActivity});
    irq = builder.addLegend({.style = SpanStyle::Irq, .label = cpuOfActivity, .describe = ofActivity});
    softirq = builder.addLegend({.style = SpanStyle::Softirq, .label = cpuOfActivity, .describe = ofActivity});
    softirqPiece = builder.addLegend({.style = SpanStyle::Softirq, .label = cpuOfActivity, .describe = ofPiece});
    activity = builder.addLegend({.colourName = activityName, .label = cpuOfActivity, .describe = ofActivity});
    const auto nameOf = [&](NameId name) { return std::string(trace.names[name]); };
    const auto labelOfMarker = [&](const Span& span) {
        return std::string(after(trace.names[MarkerSpan::from(span).name], ":").value_or(""));
    };
    marker = builder.addLegend(
        {.colourName = nameOf, .label = labelOfMarker, .describe = describer(trace, records, describeMarker)});
    tick = builder.addLegend({.style = SpanStyle::Tick, .describe = ofActivity});
    unmatched = builder.addLegend({.style = SpanStyle::Tick, .describe = describer(trace, records, describeUnmatched)});

    unknown = builder.addPlainLegend(SpanStyle::Unknown, "unknown");
    switching = builder.addPlainLegend(SpanStyle::Unknown, "switching");
    gap = builder.addPlainLegend(SpanStyle::Gap, "events lost");
    offline = builder.addPlainLegend(SpanStyle::Named, "offline");
    suspended = builder.addPlainLegend(SpanStyle::Named, "suspended");

    for (const auto& [id, cpu] : records.cpus) {
        for (const auto& [state, track] : cpu.power.states)
            states[state] = nullptr;
    }
    for (auto& [state, legend] : states)
        legend = stateLegend(builder, state, states.rbegin()->first);
}

} // namespace tickscope::kernel
