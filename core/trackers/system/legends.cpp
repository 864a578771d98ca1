#include "trackers/system/legends.h"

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
    case 0:
        return "not known: it was still running";
    case unknownTaskState:
        return "not known";
    case 'P':
        return "P (parked)";
    case 'R':
        return "R (preempted, still runnable)";
    case 'S':
        return "S (asleep)";
    case 'D':
        return "D (blocked, uninterruptible)";
    case 'I':
        return "I (idle kernel thread)";
    case 'Z':
    case 'X':
    case 'x':
        return fmt::format("{} (exited)", state);
    default:
        return {state};
    }
}

Description describeRun(const Trace& trace, const Records& records, const Span& run)
{
    const Thread& thread = records.threads[run.value];
    const RunDetail detail = RunDetail::of(run);
    Description description{threadTitle(thread, trace.names),
                            {{"Running on", cpuLabel(detail.cpu)},
                             {"Priority", priorityText(detail.priority)},
                             {"Left in state", stateText(detail.state)}},
                            detail.cpu,
                            "sched_switch"};
    if (const Nanos interrupted = thread.interrupted->timeIn(run.range()); interrupted > 0)
        description.facts.push_back({"Interrupted for", formatDuration(interrupted, trace.unit)});
    if (thread.tgid != 0)
        description.facts.push_back({"Process", std::to_string(thread.tgid)});
    for (const NameId name : thread.formerNames)
        description.facts.push_back({"Earlier name", std::string(trace.names[name])});
    return description;
}

Description describeWait(const Trace& trace, const Records& records, const Span& wait)
{
    Description description{.title = wait.detail == none ? "Waiting for a CPU until the trace's end"
                                                         : "Waiting for " + cpuLabel(wait.detail),
                            .eventHint = "sched_"};
    if (wait.value == none) {
        description.facts.push_back({"Began", "when it was preempted"});
        return description;
    }
    const Wakeup& wakeup = records.wakeups[wait.value];
    description.facts.push_back(
        {"Woken by", fmt::format("{} on cpu{}", records.wakerName(wakeup, trace.names), wakeup.wakerCpu)});
    description.facts.push_back({"Priority", priorityText(wakeup.priority)});
    if (wakeup.timerLateness >= 0)
        description.facts.push_back({"Timer late by", formatDuration(wakeup.timerLateness)});
    return description;
}

const Legend* stateLegend(Trace& trace, std::int32_t state, std::int32_t deepest)
{
    const std::string name = state == activeState ? "active" : fmt::format("state {}", state);
    const auto describe = [state, name](const Span& stay) {
        Description description{.title = state == activeState ? "Active" : "Idle, in " + name, .eventHint = "state="};
        if (stay.detail != 0)
            description.facts.push_back({"Cut off", "by lost events, the CPU going down or the trace's end"});
        return description;
    };
    return trace.addLegend({.ink = state == activeState ? Ink::Active : Ink::Idle,
                            .depth = deepest > 0 ? float(std::max(0, state)) / float(deepest) : 1.0F,
                            .label = [name](const Span&) -> const std::string& { return name; },
                            .describe = describe});
}

} // namespace

std::string threadTitle(const Thread& thread, const NameTable& names)
{
    return fmt::format("{}:{}", names[thread.name], thread.pid);
}

Legends::Legends(Trace& trace, const Records& records)
{
    const auto threadName = [&](std::uint32_t id) { return std::string(trace.names[records.threads[id].name]); };
    const auto activityName = [&](std::uint32_t id) { return std::string(trace.names[records.activities[id].name]); };
    const auto run = [&](const Span& span) { return describeRun(trace, records, span); };
    const auto onCpu = [](const Span& span) { return cpuLabel(span.detail); };
    const auto describeActivity = [activityName, &records](const Span& span) {
        if (!records.namesCpus)
            return Description{activityName(span.value)};
        return Description{activityName(span.value), {{"On", cpuLabel(span.detail)}}, span.detail};
    };
    const auto describePiece = [describeActivity, &trace, &records](const Span& piece) {
        Description description = describeActivity(piece);
        const auto begun = records.activities[piece.value].preemptedIn({trace.range.begin, piece.start});
        const auto whole = std::ranges::find_if(begun.rbegin(), begun.rend(), [&](const Interrupt& interrupt) {
            return interrupt.span.detail == piece.detail && interrupt.span.end >= piece.end;
        });
        if (whole != begun.rend())
            description.facts.push_back({"Preempted", fmt::format("its pieces had the CPU for {} in all",
                                                                  formatDuration(whole->duration, trace.unit))});
        return description;
    };
    const auto describeUnmatched = [describeActivity](const Span& span) {
        Description description = describeActivity(span);
        description.facts.push_back({"Unmatched", "its end is not in the trace, so it takes no time"});
        return description;
    };
    const auto describeBoost = [](const Span& span) {
        return Description{"Priority inheritance",
                           {{"Boosted to", std::to_string(std::int32_t(span.value))},
                            {"Own priority", std::to_string(std::int32_t(span.detail))}},
                           std::nullopt,
                           "sched_pi_setprio"};
    };

    runOnCpu = trace.addLegend({.ink = Ink::Named,
                                .colourName = threadName,
                                .label = [threadName](const Span& span) { return threadName(span.value); },
                                .describe = run});
    runOfThread = trace.addLegend({.ink = Ink::Running,
                                   .label = [](const Span& span) { return cpuLabel(RunDetail::of(span).cpu); },
                                   .describe = run});
    interrupted = trace.addLegend({.ink = Ink::Interrupted});
    wait = trace.addLegend(
        {.ink = Ink::Waiting, .describe = [&](const Span& span) { return describeWait(trace, records, span); }});
    blocked = trace.addLegend({.ink = Ink::Blocked, .describe = [](const Span&) {
                                   return Description{.title = "Blocked (state D)", .eventHint = "sched_"};
                               }});
    boost = trace.addLegend({.ink = Ink::Boosted, .describe = describeBoost});
    interruptOnCpu = trace.addLegend({.ink = Ink::Named, .colourName = activityName, .describe = describeActivity});
    irq = trace.addLegend({.ink = Ink::Irq, .label = onCpu, .describe = describeActivity});
    softirq = trace.addLegend({.ink = Ink::Softirq, .label = onCpu, .describe = describeActivity});
    softirqPiece = trace.addLegend({.ink = Ink::Softirq, .label = onCpu, .describe = describePiece});
    activity =
        trace.addLegend({.ink = Ink::Named, .colourName = activityName, .label = onCpu, .describe = describeActivity});
    tick = trace.addLegend({.ink = Ink::Tick, .describe = describeActivity});
    unmatched = trace.addLegend({.ink = Ink::Tick, .describe = describeUnmatched});
    unknown = trace.addPlainLegend(Ink::Unknown, "unknown");
    gap = trace.addPlainLegend(Ink::Gap, "events lost");
    offline = trace.addPlainLegend(Ink::Named, "offline");
    suspended = trace.addPlainLegend(Ink::Named, "suspended");

    for (const auto& [id, cpu] : records.cpus) {
        for (const auto& [state, track] : cpu.power.states)
            states[state] = nullptr;
    }
    for (auto& [state, legend] : states)
        legend = stateLegend(trace, state, states.rbegin()->first);
}

} // namespace tickscope::kernel
