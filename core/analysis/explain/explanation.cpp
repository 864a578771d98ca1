#include "analysis/explain/explanation.h"

#include "analysis/interrupts/irqeffects.h"
#include "analysis/kernel/common.h"
#include "analysis/power/idlestates.h"
#include "analysis/scheduling/priorities.h"
#include "analysis/scheduling/threadtime.h"
#include "analysis/scheduling/waits.h"
#include "base/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <memory>
#include <span>

namespace tickscope {

using namespace kernel;

namespace {

using Part = Explanation::Part;
using Section = Explanation::Section;

const Thread* threadOfRow(const Trace& trace, std::optional<RowId> row)
{
    if (!row || *row >= trace.rows.size() || !isKernelTrace(trace) || !kernelRecords(trace).hasSwitches)
        return nullptr;
    const auto own = trace.rows[*row].calls ? trace.rows[*row].parent : row;
    const auto& threads = kernelRecords(trace).threads;
    const auto found = std::ranges::find(threads, own, &Thread::row);
    return found == threads.end() ? nullptr : &*found;
}

std::string priorityText(const Share& share)
{
    if (!share.priorities)
        return "";
    const auto [longest, least, greatest] = *share.priorities;
    return least == greatest ? fmt::format(" at priority {}", least)
                             : fmt::format(" at priorities {} to {}", least, greatest);
}

Part partOf(const Share& share)
{
    Part part{std::string(share.name), share.time, share.location, SpanStyle::Named, std::string(share.name)};
    if (share.kind == "thread")
        part.label = fmt::format("{}:{}{}", share.name, share.pid, priorityText(share));
    else if (share.kind == "idle" || share.kind == "unknown")
        part.style = share.kind == "idle" ? SpanStyle::Idle : SpanStyle::Unknown;
    return part;
}

std::vector<Part> partsOf(const std::vector<Share>& shares)
{
    std::vector<Part> parts;
    std::ranges::transform(shares, std::back_inserter(parts), partOf);
    return parts;
}

class Explainer {
public:
    explicit Explainer(const Query& query)
        : m_query(query)
        , m_trace(query.trace)
        , m_records(kernelRecords(query.trace))
    {
    }

    Explanation take() { return std::move(m_explanation); }

    void explainWait(const Thread& thread, const Span& wait)
    {
        const Wakeup* wakeup = wait.value == none ? nullptr : &m_records.wakeups[wait.value];
        if (stagesOfWait(m_records, wait).size() > 1)
            addStages(thread, wait);
        if (wakeup && wakeup->timerLateness > 0)
            addTimerLateness(*wakeup);
        addOccupancy(thread, wait);
        addChain(thread, wait);
    }

    void explainRun(const Span& run)
    {
        const Thread& thread = m_records.threads[run.value];
        for (const Span& wait : thread.waits.touching({run.start, run.start})) {
            if (wait.end != run.start)
                continue;
            add({.title = "Before it ran",
                 .parts = {{wait.value == none ? "waiting, after a preemption" : "waiting, after a wakeup",
                            wait.duration(), Location{wait.range(), thread.row}, SpanStyle::Waiting}}});
            addChain(thread, wait);
            break;
        }

        if (thread.interrupted.timeIn(run.range()) > 0)
            explainThread(thread, run.range());
    }

    void explainThread(const Thread& thread, TimeRange range)
    {
        std::vector<StateShare> shares = threadTime(m_trace, thread, range, m_query.progress);
        Section section{.title = "Where the time went",
                        .sentence =
                            fmt::format("{} of {}:{}", time(range.length()), m_trace.names[thread.name], thread.pid),
                        .isWhole = true};
        for (const auto& [state, share] : shares) {
            Part& part = section.parts.emplace_back(partOf(share));
            const bool isKnown = share.kind != "unknown";
            if (state == "running")
                part = {"running", part.time, part.location, SpanStyle::Running};
            else if (state == "interrupted")
                part = {"interrupted by " + part.label, part.time, part.location, SpanStyle::Interrupted};
            else if (state == "waiting")
                part = {share.kind == "idle" ? "waiting while its CPU was idle" : "waiting behind " + part.label,
                        part.time, part.location, SpanStyle::Waiting};
            else if (state != "unknown")
                part = {fmt::format("{}{}{}", state, isKnown ? " until woken by " : "", isKnown ? part.label : ""),
                        part.time, part.location, state == "blocked" ? SpanStyle::Blocked : SpanStyle::Active};
        }

        attach(section, tableOfThreadTime(m_trace, std::move(shares), range));
        add(std::move(section));
    }

    void explainIrq(const Span& irq)
    {
        const IrqEffects effects = effectsOf(m_trace, irq);
        Section beneath{.title = "It interrupted", .parts = partsOf(effects.interrupted)};
        attach(beneath, tableOfEffects(m_trace, irq, effects));
        add(std::move(beneath));
        if (!effects.nested.empty())
            add({.title = "Nested in it", .parts = partsOf(effects.nested)});
        if (m_records.hasSwitches)
            add({.title = fmt::format("Waiting for cpu{} meanwhile", irq.detail),
                 .parts = partsOf(effects.waiting),
                 .hint = effects.waiting.empty() ? "No thread." : ""});
    }

    void explainIdle(const Cpu& cpu, TimeRange range)
    {
        Section section{.title = "Where the time went",
                        .sentence = fmt::format("{} of cpu{}", time(range.length()), cpu.id),
                        .isWhole = true};
        Nanos unknown = range.length();
        for (const auto& [state, track] : cpu.power.states) {
            const Nanos spent = track->timeIn(range);
            unknown -= spent;
            if (spent > 0 && state == activeState)
                section.parts.push_back({"active", spent, {}, SpanStyle::Active});
            else if (spent > 0)
                section.parts.push_back({stateTitle(m_query.options, state),
                                         spent,
                                         {},
                                         SpanStyle::Idle,
                                         {},
                                         float(state) / float(std::max(1, cpu.power.states.rbegin()->first))});
        }
        for (const auto& [name, track] : cpu.power.downtimes()) {
            const Nanos spent = track->timeIn(range);
            unknown -= spent;
            if (spent > 0)
                section.parts.push_back({std::string(name), spent, {}, SpanStyle::Named, std::string(name)});
        }
        if (unknown > 0)
            section.parts.push_back({"unknown", unknown, {}, SpanStyle::Unknown});
        add(std::move(section));
    }

    void explainCpu(const Cpu& cpu, TimeRange range)
    {
        constexpr std::size_t runsBetweenChecks = 4096;
        Shares shares(m_trace);
        const auto runs = cpu.runs.beginningIn(range);
        Nanos from = range.begin;
        for (std::size_t index = runsBetweenChecks; index < runs.size(); index += runsBetweenChecks) {
            m_query.progress.throwIfCancelled();
            shares.addOccupancy(cpu, {from, runs[index].start});
            from = runs[index].start;
        }
        shares.addOccupancy(cpu, {from, range.end});
        add({.title = "Who had the CPU",
             .sentence = fmt::format("{} of cpu{}", time(range.length()), cpu.id),
             .parts = partsOf(shares.sorted()),
             .isWhole = true});
    }

private:
    std::string time(Nanos duration) const { return formatDuration(duration, m_trace.unit); }
    void add(Section section) { m_explanation.sections.push_back(std::move(section)); }

    void attach(Section& section, Table table) const
    {
        table.owners.push_back(m_trace.shared_from_this());
        if (section.hint.empty())
            section.hint = table.note;
        section.table = std::make_shared<const Table>(std::move(table));
    }

    void addStages(const Thread& thread, const Span& wait)
    {
        const auto stages = stagesOfWait(m_records, wait);
        Section section{
            .title = "Stages", .sentence = fmt::format("Late by {} in all", time(totalOf(stages))), .isWhole = true};
        for (const Stage& stage : stages)
            section.parts.push_back({std::string(stage.name), stage.range.length(), Location{stage.range, thread.row},
                                     stage.name == "timer late" ? SpanStyle::Blocked
                                     : stage.name == "delivery" ? SpanStyle::Softirq
                                                                : SpanStyle::Waiting});
        attach(section, tableOfStages(m_trace, thread, wait));
        add(std::move(section));
    }

    /// Goes past "it was idle": in which state it slept through the range.
    std::string describeSleep(const Cpu& cpu, TimeRange range) const
    {
        if (cpu.power.states.empty())
            return "Record power:cpu_idle to see whether it was asleep.";
        std::vector<std::string> stays;
        for (const auto& [state, track] : cpu.power.states) {
            if (state != activeState && track->timeIn(range) > 0)
                stays.push_back(
                    fmt::format("{} in C-{}", time(track->timeIn(range)), stateTitle(m_query.options, state)));
        }

        return stays.empty() ? "It was in no C-state, so the time went to the idle loop and the switch."
                             : fmt::format("cpu{} spent {}.", cpu.id, fmt::join(stays, " and "));
    }

    /// Whether the CPU spent most of the range in a state that takes time to leave. State 0 is polling on x86, and a
    /// plain wait for an interrupt elsewhere.
    bool sleptDeeply(const Cpu& cpu, TimeRange range) const
    {
        const auto described = parseIdleStates(m_query.options.text(idleStatesOption));
        Nanos deep = 0;
        for (const auto& [state, track] : cpu.power.states) {
            if (state > 0 && !contains(lowerCase(idleStateAt(described, state).name), "poll"))
                deep += track->timeIn(range);
        }
        return 2 * deep > range.length();
    }

    void addTimerLateness(const Wakeup& wakeup)
    {
        const Cpu& cpu = m_records.cpus.at(wakeup.wakerCpu);
        TimeRange late = overdueRange(wakeup);
        late.begin = std::min(late.end, std::max(late.begin, m_trace.range.begin));
        Shares shares(m_trace);
        shares.addOccupancy(cpu, late);
        const auto sorted = shares.sorted();
        Section section{
            .title = "While its timer was overdue",
            .sentence = fmt::format("The timer fired {} late on cpu{}, which had", time(wakeup.timerLateness), cpu.id),
            .parts = partsOf(sorted),
            .isWhole = true};
        if (!sorted.empty() && sorted.front().kind == "idle")
            section.hint =
                fmt::format("{} The timer interrupt came late: look at {}the timer's slack, firmware or a hypervisor.",
                            describeSleep(cpu, late), sleptDeeply(cpu, late) ? "that state's exit latency, " : "");
        else if (!sorted.empty() && sorted.front().kind == "thread")
            section.hint = "The timer interrupt did not get through: the thread had interrupts off, or the timer has "
                           "slack, or firmware or a hypervisor had the CPU.";
        add(std::move(section));
    }

    void addOccupancy(const Thread& thread, const Span& wait)
    {
        std::vector<Share> shares = sharesOfWait(m_trace, thread, wait);
        Section section{.title = "Who had the CPU", .parts = partsOf(shares), .isWhole = true};
        if (wait.detail == none) {
            section.sentence = fmt::format("Waited {} until the trace's end, for a CPU that is", time(wait.duration()));
        } else {
            std::vector<std::string> cpus;
            for (const Queueing& queue : thread.queuesOf(wait))
                cpus.push_back(fmt::format("cpu{}", queue.cpu.value_or(0)));
            section.sentence = fmt::format("Waited {} for {}", time(wait.duration()), fmt::join(cpus, ", then "));
            section.hint = remarkOnWait(thread, wait, !shares.empty() && shares.front().kind == "idle");
        }

        if (section.hint.empty() && stagesOfWait(m_records, wait).size() == 1)
            section.hint = tableOfStages(m_trace, thread, wait).note;
        attach(section, tableOfShares(m_trace, std::move(shares), wait.range()));
        add(std::move(section));
    }

    std::string remarkOnWait(const Thread& thread, const Span& wait, bool wasIdle) const
    {
        const Cpu& cpu = m_records.cpus.at(CpuId(wait.detail));
        std::string remark;
        if (const auto inversion = inversionIn(m_records, thread, wait))
            remark = fmt::format("It is real-time (priority {}), and a less urgent thread had the CPU for {}. ",
                                 inversion->waiterPriority, time(inversion->time));
        if (!wasIdle)
            return remark;
        const auto stages = stagesOfWait(m_records, wait);
        const auto delivery = std::ranges::find(stages, "delivery", &Stage::name);
        if (delivery != stages.end() && delivery->range.length() * 2 > wait.duration())
            remark += fmt::format("The wakeup took {} to reach the idle CPU. ", time(delivery->range.length()));
        else if (wait.value == none && thread.queuesOf(wait).size() == 1)
            remark += "It was preempted, and may have queued on another CPU: sched:sched_migrate_task would tell. ";
        return remark + describeSleep(cpu, thread.queuesOf(wait).back().range);
    }

    void addChain(const Thread& thread, const Span& wait)
    {
        constexpr std::size_t mostShown = 200;
        std::vector<const Wakeup*> chain = wakeChain(m_records, thread, wait, m_query.progress);
        if (chain.empty())
            return;
        Section section{.title = "Wake chain"};
        for (const Wakeup* wakeup : std::span(chain).first(std::min(chain.size(), mostShown))) {
            const Thread& woken = m_records.threads[wakeup->thread];
            const Location location{{wakeup->time, wakeup->end}, woken.row};
            section.parts.push_back({fmt::format("wait of {}:{}, woken by {}", m_trace.names[woken.name], woken.pid,
                                                 m_records.wakerName(*wakeup, m_trace.names)),
                                     location.range.length(), location, SpanStyle::Waiting});
            m_explanation.chain.push_back(location);
            if (const auto from = m_records.wakerRow(*wakeup); from && woken.row)
                m_explanation.arrows.push_back({wakeup->time, wakeup->end, *from, *woken.row});
        }

        if (const Wakeup& first = *chain.back(); chain.size() <= mostShown && first.wakerId != none)
            m_explanation.chain.push_back({{first.time, first.time}, m_records.wakerRow(first)});
        attach(section, tableOfChain(m_trace, std::move(chain)));
        add(std::move(section));
    }

    const Query& m_query;
    const Trace& m_trace;
    const Records& m_records;
    Explanation m_explanation;
};

const Span* findExactly(const SpanTrack& track, TimeRange range)
{
    const auto spans = track.beginningIn({range.begin, range.begin});
    const auto found = std::ranges::find(spans, range.end, &Span::end);
    return found == spans.end() ? nullptr : &*found;
}

/// On a CPU's lane, the item is a piece of the interrupt's own time.
const Span* findInterrupt(const Records& records, const Location& item)
{
    const Span* piece = nullptr;
    for (const auto& [id, cpu] : records.cpus)
        piece = cpu.interruptRow == item.row ? cpu.interrupts.at(item.range.middle()) : piece;
    for (const Activity& activity : records.activities) {
        if (!isInterrupt(activity)
            || (piece ? &activity != &records.activities[piece->value] : activity.row != item.row))
            continue;
        for (const Activity::Lane& lane : activity.lanes) {
            const Span* span = piece ? lane.spans.at(item.range.middle()) : findExactly(*lane.spans, item.range);
            if (span && (!piece || span->detail == piece->detail))
                return span;
        }
    }
    return nullptr;
}

} // namespace

Explanation explainItem(const Query& query, const Location& item)
{
    if (!isKernelTrace(query.trace) || !item.row)
        return {};
    const Records& records = kernelRecords(query.trace);
    Explainer explainer(query);
    if (const Thread* thread = threadOfRow(query.trace, item.row)) {
        // A highlight of a late wakeup begins before its wait does.
        const auto ending = thread->waits.touching({item.range.end, item.range.end});
        const auto wait = std::ranges::find(ending, item.range.end, &Span::end);
        const Span* run = findExactly(*thread->runs, item.range);
        const bool isOwnRow = item.row == thread->row;
        if (isOwnRow && run)
            explainer.explainRun(*run);
        else if (isOwnRow && wait != ending.end())
            explainer.explainWait(*thread, *wait);
        else if (item.range.length() > 0)
            explainer.explainThread(*thread, item.range);
    } else if (const Span* irq = findInterrupt(records, item)) {
        explainer.explainIrq(*irq);
    }

    for (const auto& [id, cpu] : records.cpus) {
        if (const Span* run = cpu.runRow == item.row ? findExactly(*cpu.runs, item.range) : nullptr)
            explainer.explainRun(*run);
    }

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
        if (cpu.idleRow == row)
            explainer.explainIdle(cpu, range);
        else if (cpu.runRow == row || cpu.interruptRow == row)
            explainer.explainCpu(cpu, range);
    }
    return explainer.take();
}

std::optional<Location> findWorstWait(const Query& query, RowId row)
{
    const Thread* thread = threadOfRow(query.trace, row);
    const Span* wait = thread ? worstWait(kernelRecords(query.trace), *thread, query.range) : nullptr;
    return wait ? std::optional(Location{delayOf(kernelRecords(query.trace), *wait), thread->row}) : std::nullopt;
}

bool isThreadRow(const Trace& trace, RowId row)
{
    return threadOfRow(trace, row) != nullptr;
}

} // namespace tickscope
