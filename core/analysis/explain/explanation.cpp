#include "analysis/explain/explanation.h"

#include "analysis/explain/callsection.h"
#include "analysis/explain/framesections.h"
#include "analysis/explain/operationsections.h"
#include "analysis/explain/sections.h"
#include "analysis/explain/threadsections.h"
#include "analysis/explain/waitsections.h"
#include "analysis/interrupts/irqeffects.h"
#include "analysis/kernel/common.h"
#include "analysis/power/idlestates.h"
#include "analysis/rhythm/slowcallee.h"
#include "analysis/scheduling/threadtime.h"
#include "analysis/scheduling/waits.h"
#include "base/text.h"

#include <fmt/format.h>

#include <algorithm>

namespace tickscope {

using namespace kernel;

namespace {

using Part = Explanation::Part;
using Section = Explanation::Section;

/// The thread that has this row, or whose calls are on it. Null if the trace does not say when threads ran.
const Thread* threadOfRow(const Trace& trace, std::optional<RowId> row)
{
    if (!row || *row >= trace.rows.size())
        return nullptr;
    if (!isKernelTrace(trace) || !hasSwitches(trace))
        return nullptr;

    const Row& given = trace.rows[*row];
    const bool isBeneathThread = given.parent && trace.rows[*given.parent].kind == rowkind::thread;
    const auto own = isBeneathThread ? given.parent : row;
    const auto& threads = kernelRecords(trace).threads;
    const auto found = std::ranges::find(threads, own, &Thread::row);
    return found == threads.end() ? nullptr : &*found;
}

Part partOfState(const StateShare& item, const Profile& profile)
{
    Part other = partOf(item.share);
    const auto part = [&](std::string label, SpanStyle style) {
        return Part{std::move(label), other.time, other.location, style};
    };

    switch (item.state) {
    case ThreadState::Running:
        return part("running", SpanStyle::Running);
    case ThreadState::Interrupted:
        return part("interrupted by " + other.label, SpanStyle::Interrupted);
    case ThreadState::Waiting:
        if (item.share.kind == ShareKind::Idle)
            return part("waiting while its CPU was idle", SpanStyle::Waiting);
        return part("waiting behind " + other.label, SpanStyle::Waiting);
    case ThreadState::Unknown:
        return other;
    default:
        break;
    }

    std::string label(stateName(item.state));
    // The idle task wakes nobody of its own accord, so a wake event in its name says nothing of the waker.
    if (item.share.kind != ShareKind::Unknown && item.share.kind != ShareKind::Idle)
        label += " until woken by " + other.label;
    else if (item.share.kind == ShareKind::Idle)
        label += " until woken by something untraced";
    if (item.state != ThreadState::Blocked)
        return part(label, SpanStyle::Active);
    return part(label, profile.blocksToSleep ? SpanStyle::Asleep : SpanStyle::Blocked);
}

Part partOfIdleState(const IdleStateNames& names, const Cpu& cpu, std::int32_t state, Nanos time)
{
    if (state == activeState)
        return {.label = "active", .time = time, .style = SpanStyle::Active};

    const std::int32_t deepest = std::max(1, cpu.power.states.rbegin()->first);
    return {.label = names.title({cpu.id}, state),
            .time = time,
            .style = SpanStyle::Idle,
            .depth = float(state) / float(deepest)};
}

/// Collects the sections of one explanation.
class Explainer {
public:
    explicit Explainer(const Query& query)
        : m_query(query)
        , m_trace(query.trace)
        , m_records(kernelRecords(query.trace))
    {
    }

    Explanation take() { return std::move(m_explanation); }

    void explainWait(const Thread& thread, const Wait& wait) { addWaitSections(m_explanation, m_query, thread, wait); }

    void explainRun(const Run& run)
    {
        const Thread& thread = m_records.threads[run.thread];
        if (const auto wait = thread.waits.endingAt(run.start)) {
            const std::string label = wait->wakeup ? "waiting, after a wakeup" : "waiting, after a preemption";
            const Part waiting{label, wait->duration(), Location{wait->range(), thread.row}, SpanStyle::Waiting};
            add({.title = "Before it ran", .parts = {waiting}});
            addWakeChain(m_explanation, m_query, thread, *wait);
        }
        if (thread.interrupted.timeIn(run.range()) > 0)
            explainThread(thread, run.range());
    }

    void explainThread(const Thread& thread, TimeRange range)
    {
        const std::vector<StateShare> shares = threadTime(m_trace, thread, range, m_query.progress);
        std::string sentence = fmt::format("{} of {}", durationText(range.length()), thread.title(m_trace.names));
        if (isOfRtos(m_trace))
            sentence += priorityOfRuns(thread, range);

        Section section{.title = "Where the time went", .sentence = sentence, .isWhole = true};
        for (const StateShare& share : shares)
            section.parts.push_back(partOfState(share, *m_records.profile));
        attachTable(section, tableOfThreadTime(m_trace, shares, range), m_trace);
        add(std::move(section));

        if (auto blocked = blockedSection(m_query, thread, range))
            add(std::move(*blocked));
        if (auto objects = blockedOnSection(m_query, thread, range))
            add(std::move(*objects));
        if (auto placement = placementSection(m_query, thread, range))
            add(std::move(*placement));
    }

    void explainBlock(const Thread& thread, TimeRange block)
    {
        m_explanation.headline = describeBlock(m_query, thread, block);
        explainThread(thread, block);
    }

    void explainResponse(const Thread& thread, TimeRange response)
    {
        m_explanation.headline = fmt::format("{} took {} from being ready to its next block.",
                                             thread.title(m_trace.names), durationText(response.length()));
        explainThread(thread, response);
    }

    void explainOperation(const FoundOperation& found)
    {
        const Operation& operation = found.operation;
        if (found.family == Family::BlockIo) {
            addRequestSections(m_explanation, m_query, operation);
            return;
        }
        if (found.family == Family::Noise || operation.thread == none)
            return;

        const Thread& thread = m_records.threads[operation.thread];
        if (found.family == Family::Syscall)
            m_explanation.headline =
                fmt::format("{} was in {} for {}.", thread.title(m_trace.names),
                            syscallAround(m_query, thread, operation.range()), durationText(operation.duration()));
        if (m_records.hasSwitches && operation.duration() > 0)
            explainThread(thread, operation.range());
    }

    void explainIrq(const ActivitySpan& irq)
    {
        const IrqEffects effects = effectsOf(m_trace, irq);
        m_explanation.headline = headlineOf(irq, effects);
        addToCast(m_explanation, m_records.activities[irq.activity].row);
        addToCast(m_explanation, m_records.cpus.at(irq.cpu).row);
        addLargestToCast(m_explanation, effects.interrupted);
        addLargestToCast(m_explanation, effects.waiting);
        Section beneath{.title = "It interrupted", .parts = partsOf(effects.interrupted)};
        attachTable(beneath, tableOfEffects(m_trace, irq, effects), m_trace);
        add(std::move(beneath));

        if (!effects.nested.empty())
            add({.title = "Nested in it", .parts = partsOf(effects.nested)});
        if (m_records.hasSwitches)
            add({.title = fmt::format("Waiting for cpu{} meanwhile", irq.cpu),
                 .parts = partsOf(effects.waiting),
                 .hint = effects.waiting.empty() ? m_records.profile->inOwnWords("No thread.") : ""});
    }

    void explainIdle(const Cpu& cpu, TimeRange range)
    {
        Section section{.title = "Where the time went",
                        .sentence = fmt::format("{} of cpu{}", durationText(range.length()), cpu.id),
                        .isWhole = true};

        const IdleStateNames names(m_query.trace, m_query.options);
        Nanos unknown = range.length();
        for (const auto& [state, track] : cpu.power.states) {
            const Nanos spent = track.timeIn(range);
            unknown -= spent;
            if (spent > 0)
                section.parts.push_back(partOfIdleState(names, cpu, state, spent));
        }

        for (const auto& [name, track] : cpu.power.downtimes()) {
            const Nanos spent = track.timeIn(range);
            unknown -= spent;
            if (spent > 0)
                section.parts.push_back({.label = std::string(name), .time = spent, .colourName = std::string(name)});
        }
        if (unknown > 0)
            section.parts.push_back({.label = "unknown", .time = unknown, .style = SpanStyle::Unknown});
        add(std::move(section));
    }

    void explainCpu(const Cpu& cpu, TimeRange range)
    {
        // The range is taken in pieces, so that a long one can be cancelled.
        constexpr std::size_t runsBetweenChecks = 4096;
        Shares shares(m_trace);
        const auto runs = cpu.runs.beginningIn(range);
        Nanos from = range.begin;
        for (std::size_t index = runsBetweenChecks; index < runs.size(); index += runsBetweenChecks) {
            m_query.progress.throwIfCancelled();
            const Nanos until = runs.after(index).front().start;
            shares.addOccupancy(cpu, {from, until});
            from = until;
        }
        shares.addOccupancy(cpu, {from, range.end});

        add({.title = "Who had the CPU",
             .sentence = fmt::format("{} of cpu{}", durationText(range.length()), cpu.id),
             .parts = partsOf(shares.sorted()),
             .isWhole = true});
    }

    void explainWholeCpu(const Cpu& cpu, TimeRange range)
    {
        if (cpu.runRow || cpu.interruptRow)
            explainCpu(cpu, range);
        if (cpu.idleRow)
            explainIdle(cpu, range);
    }

private:
    std::string durationText(Nanos duration) const { return formatDuration(duration, m_trace.unit); }
    std::string headlineOf(const ActivitySpan& irq, const IrqEffects& effects) const
    {
        const std::string_view name = m_trace.names[m_records.activities[irq.activity].name];
        std::string text = fmt::format("{} ran for {}", name, durationText(irq.duration()));
        if (m_records.namesCpus)
            text += fmt::format(" on cpu{}", irq.cpu);

        if (!effects.interrupted.empty() && effects.interrupted.front().kind == ShareKind::Idle)
            text += ", which was idle";
        else if (!effects.interrupted.empty() && effects.interrupted.front().kind != ShareKind::Unknown)
            text += ", and interrupted " + titleOf(effects.interrupted.front());

        if (effects.waiting.size() == 1)
            text += fmt::format(". {} waited for that CPU meanwhile", titleOf(effects.waiting.front()));
        else if (effects.waiting.size() > 1)
            text += fmt::format(". {} {}s waited for that CPU meanwhile", groupDigits(std::ssize(effects.waiting)),
                                m_records.profile->thread());
        return text + '.';
    }

    void add(Section section) { m_explanation.sections.push_back(std::move(section)); }

    const Query& m_query;
    const Trace& m_trace;
    const Records& m_records;
    Explanation m_explanation;
};

/// On a CPU's row, the item is only a piece of an interrupt's own time.
std::optional<ActivitySpan> findInterruptOnCpu(const Records& records, const Cpu& cpu, Nanos time)
{
    const auto piece = cpu.interrupts.at(time);
    if (!piece)
        return std::nullopt;

    for (const Activity::Lane& lane : records.activities[piece->activity].lanes) {
        const auto interrupt = lane.spans.at(time);
        if (interrupt && interrupt->cpu == piece->cpu)
            return interrupt;
    }
    return std::nullopt;
}

std::optional<ActivitySpan> findInterrupt(const Records& records, const Location& item)
{
    for (const auto& [id, cpu] : records.cpus) {
        if (cpu.interruptRow == item.row)
            return findInterruptOnCpu(records, cpu, item.range.middle());
    }

    for (const Activity& activity : records.activities) {
        if (!isInterrupt(activity) || activity.row != item.row)
            continue;
        for (const Activity::Lane& lane : activity.lanes) {
            if (const auto interrupt = lane.spans.withRange(item.range))
                return interrupt;
        }
    }
    return std::nullopt;
}

Explanation explainByScheduler(const Query& query, const Location& item)
{
    if (!isKernelTrace(query.trace) || !item.row)
        return {};

    const Records& records = kernelRecords(query.trace);
    Explainer explainer(query);
    if (const auto operation = findOperation(query.trace, item)) {
        explainer.explainOperation(*operation);
    } else if (const Thread* thread = threadOfRow(query.trace, item.row)) {
        // A highlight of a late wakeup begins before its wait does.
        const auto wait = thread->waits.endingAt(item.range.end);
        const auto run = thread->runs.withRange(item.range);
        const bool isOwnRow = item.row == thread->row;
        if (isOwnRow && run)
            explainer.explainRun(*run);
        else if (isOwnRow && thread->blocked.withRange(item.range))
            explainer.explainBlock(*thread, item.range);
        else if (isOwnRow && thread->responses.withRange(item.range))
            explainer.explainResponse(*thread, item.range);
        else if (isOwnRow && wait)
            explainer.explainWait(*thread, *wait);
        else if (item.range.length() > 0)
            explainer.explainThread(*thread, item.range);
    } else if (const auto irq = findInterrupt(records, item)) {
        explainer.explainIrq(*irq);
    }

    for (const auto& [id, cpu] : records.cpus) {
        if (cpu.row == item.row && item.range.length() > 0)
            explainer.explainWholeCpu(cpu, item.range);
        if (cpu.runRow != item.row)
            continue;
        if (const auto run = cpu.runs.withRange(item.range))
            explainer.explainRun(*run);
    }

    return explainer.take();
}

/// Adds where the time of the thread with its longest call went, or with no calls, that of its process's main thread.
Explanation explainFrameAndThread(const Query& query, const DisplayFrame& frame)
{
    const std::vector<Location> calls = findCallsOfFrame(query, frame);
    Explanation explanation = explainFrame(query, frame, calls);
    const Explanation ofThread =
        calls.empty() ? explainSpanOfThread(query, frame.pid, frame.range) : explainByScheduler(query, calls.front());
    std::ranges::copy(ofThread.sections, std::back_inserter(explanation.sections));
    return explanation;
}

} // namespace

Explanation explainItem(const Query& query, const Location& item)
{
    if (const DisplayFrame* frame = findFrame(query.trace, item))
        return explainFrameAndThread(query, *frame);

    Explanation explanation = explainByScheduler(query, item);
    addCallSection(explanation, query.trace, item);
    if (const auto culprit = findSlowCallee(query.trace, item, query.progress)) {
        const std::string name(culprit->function);
        explanation.sections.push_back(
            {.title = "Slower than usual",
             .parts = {{.label = name, .time = culprit->time, .location = culprit->location, .colourName = name}},
             .hint = fmt::format("That is its own time{}.", againstUsual(*culprit, query.trace.unit))});
    }
    return explanation;
}

Explanation explainSpanOfThread(const Query& query, std::int64_t pid, TimeRange range)
{
    if (!isKernelTrace(query.trace) || !hasSwitches(query.trace) || range.length() == 0)
        return {};

    Explainer explainer(query);
    if (const Thread* thread = kernelRecords(query.trace).threadWithPid(Pid(pid), range.begin))
        explainer.explainThread(*thread, range);
    return explainer.take();
}

Explanation explainRow(const Query& query, RowId row)
{
    if (!isKernelTrace(query.trace) || query.range.overlap(query.trace.range) == 0)
        return {};

    const TimeRange range{std::max(query.range.begin, query.trace.range.begin),
                          std::min(query.range.end, query.trace.range.end)};
    Explainer explainer(query);
    if (const Thread* thread = threadOfRow(query.trace, row))
        explainer.explainThread(*thread, range);
    for (const auto& [id, cpu] : kernelRecords(query.trace).cpus) {
        if (cpu.row == row)
            explainer.explainWholeCpu(cpu, range);
        else if (cpu.idleRow == row)
            explainer.explainIdle(cpu, range);
        else if (cpu.runRow == row || cpu.interruptRow == row)
            explainer.explainCpu(cpu, range);
    }
    return explainer.take();
}

std::optional<Location> findWorstWait(const Query& query, RowId row)
{
    const Thread* thread = threadOfRow(query.trace, row);
    if (!thread)
        return std::nullopt;

    const Records& records = kernelRecords(query.trace);
    const auto wait = worstWait(records, *thread, query.range);
    if (!wait)
        return std::nullopt;
    return Location{delayOf(records, *wait), thread->row};
}

} // namespace tickscope
