#include "analysis/kernel/common.h"
#include "analysis/power/idlestates.h"
#include "base/text.h"
#include "table/statistics.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

namespace tickscope {

using namespace kernel;

namespace {

const std::vector<TableColumn> columns{{"cpu", Unit::Id, Role::Key},
                                       {"state", Unit::Id, Role::Key},
                                       {"cause", Unit::Text, Role::Key},
                                       {"detail", Unit::Text, Role::Key},
                                       {"count", Unit::Count, Role::Sum},
                                       {"rate_hz", Unit::Real, Role::Sum},
                                       {"mean_stay_us", Unit::Duration, Role::Mean}};

/// Interrupts that follow each other this closely were pending together.
constexpr Nanos burstGap = 100'000;
/// A CPU that slept with interrupts off takes the one that woke it within this time.
constexpr Nanos latestAfterExit = 1'000'000;

const std::vector<TableColumn> optionalColumns{{"name"}};

struct Cause {
    /// An interrupt's name, "wakeup" for a thread woken from another CPU with no interrupt, or "unknown".
    std::string_view name = "unknown";
    std::string detail;
};

bool namesIpi(std::string_view name)
{
    return name.starts_with("ipi:") || name.ends_with(":IPI") || contains(name, ":reschedule")
        || contains(name, ":call_function");
}

class CauseFinder {
public:
    CauseFinder(const Trace& trace, const Cpu& cpu)
        : m_trace(trace)
        , m_records(kernelRecords(trace))
        , m_cpu(cpu)
    {
    }

    /// `awake` is the active stretch that follows the stay.
    Cause causeOf(const Span& stay, TimeRange awake) const
    {
        const auto runs = m_cpu.runs.beginningIn(awake);
        const Wakeup* remote = runs.empty() ? nullptr : remoteWakeup(runs.front(), stay);
        const Nanos latest =
            std::min({awake.end, stay.end + latestAfterExit, runs.empty() ? awake.end : runs.front().start});
        const Span* irq = irqWithin(stay);
        if (!irq) {
            irq = firstIrq(m_cpu.interrupts.beginningIn({stay.end, latest}));
            // A polling CPU sees the wakeup by itself, and whatever interrupt comes next is chance.
            if (remote && !(irq && isIpi(*irq)))
                irq = nullptr;
        }

        if (irq)
            return {reasonOf(*irq), detailOf(*irq, stay, remote)};
        return remote ? Cause{"wakeup", describe(*remote)} : Cause{};
    }

private:
    std::string_view nameOf(ActivityId id) const { return m_trace.names[m_records.activities[id].name]; }

    bool isSoftirq(const Span& piece) const { return m_records.activities[piece.value].kind == Kind::Softirq; }
    bool isIpi(const Span& irq) const { return namesIpi(nameOf(irq.value)); }

    const Span* firstIrq(std::span<const Span> interrupts) const
    {
        const auto found = std::ranges::find_if(
            interrupts, [&](const Span& span) { return m_records.activities[span.value].kind == Kind::Irq; });
        return found == interrupts.end() ? nullptr : &*found;
    }

    /// The first of the stay's last burst: the CPU evidently slept on after earlier ones.
    const Span* irqWithin(const Span& stay) const
    {
        auto interrupts = m_cpu.interrupts.beginningIn(stay.range());
        while (!interrupts.empty() && interrupts.front().end <= stay.start)
            interrupts = interrupts.subspan(1);
        if (interrupts.empty() || stay.end - interrupts.back().end > latestAfterExit)
            return nullptr;
        std::size_t first = interrupts.size() - 1;
        while (first > 0 && interrupts[first].start - interrupts[first - 1].end < burstGap)
            --first;
        return firstIrq(interrupts.subspan(first));
    }

    const Wakeup* remoteWakeup(const Span& run, const Span& stay) const
    {
        for (const Span& wait : m_records.threads[run.value].waits.touching({run.start, run.start})) {
            if (wait.end == run.start && wait.value != none && wait.start <= stay.end
                && m_records.wakeups[wait.value].wakerCpu != m_cpu.id)
                return &m_records.wakeups[wait.value];
        }

        return nullptr;
    }

    std::string_view wokenBy(const Wakeup& wakeup) const
    {
        return m_trace.names[m_records.threads[wakeup.thread].name];
    }
    std::string describe(const Wakeup& remote) const
    {
        return fmt::format("{} woke {}", m_records.wakerName(remote, m_trace.names), wokenBy(remote));
    }

    /// The pieces of the interrupt, of the softirqs that follow it at once, and of whatever nests in them.
    std::span<const Span> handlingOf(const Span& irq) const
    {
        // Keeps the work for each exit bounded, in a storm of interrupts.
        constexpr std::ptrdiff_t mostPieces = 64;
        const Span* next = &irq + 1;
        for (; next != m_cpu.interrupts.all().end() && next - &irq < mostPieces; ++next) {
            const Nanos pause = next->start - (next - 1)->end;
            if (pause > 0 && !(isSoftirq(*next) && pause < burstGap))
                break;
        }
        return {&irq, next};
    }

    /// On arm64, an IPI's reason is an event within a handler that is only called "IPI".
    std::string_view reasonOf(const Span& irq) const
    {
        const auto pieces = handlingOf(irq);
        const bool isWrapper =
            pieces.size() > 1 && nameOf(irq.value).ends_with(":IPI") && nameOf(pieces[1].value).starts_with("ipi:");
        return nameOf(pieces[isWrapper ? 1 : 0].value);
    }

    std::string detailOf(const Span& irq, const Span& stay, const Wakeup* remote) const
    {
        if (isIpi(irq)) {
            if (remote)
                return describe(*remote);
            if (const auto sent = m_cpu.ipis.beginningIn({stay.start, irq.start}); !sent.empty())
                return sent.front().value == none
                         ? fmt::format("sent by cpu{}", sent.front().detail)
                         : fmt::format("sent by {}", m_trace.names[m_records.threads[sent.front().value].name]);
        }

        const auto pieces = handlingOf(irq);
        const TimeRange handling{irq.start, pieces.back().end};
        const auto timers = m_cpu.timers.beginningIn(handling);
        if (!timers.empty() && nameOf(timers.front().value) != "timer:hrtimer_wakeup")
            return std::string(nameOf(timers.front().value));
        for (const Wakeup& wakeup : m_records.wakeupsIn(handling)) {
            if (wakeup.wakerCpu == m_cpu.id)
                return fmt::format("{} {}", timers.empty() ? "woke" : "timer of", wokenBy(wakeup));
        }

        if (!timers.empty())
            return std::string(nameOf(timers.front().value));
        const auto softirq = std::ranges::find_if(pieces, [this](const Span& piece) { return isSoftirq(piece); });
        return softirq != pieces.end() ? fmt::format("ran {}", nameOf(softirq->value)) : "";
    }

    const Trace& m_trace;
    const Records& m_records;
    const Cpu& m_cpu;
};

struct Exits {
    const Cpu* cpu;
    std::int32_t state;
    Cause cause;
    Summary stays;
    TimeRange longest;

    bool isByIpi() const { return namesIpi(cause.name); }
};

/// Calls `visit(stay, cause)` for each stay that begins in the range and that the CPU woke from.
template <typename Visitor>
void forEachExit(const Trace& trace, const Cpu& cpu, std::int32_t state, TimeRange range, const Progress& progress,
                 Visitor visit)
{
    const auto active = cpu.power.states.find(activeState);
    if (active == cpu.power.states.end() || state == activeState)
        return;
    const CauseFinder finder(trace, cpu);
    for (const Span& stay : cpu.power.states.at(state)->beginningIn(range)) {
        progress.throwIfCancelled();
        if (const auto awake = active->second->beginningIn({stay.end, stay.end}); !awake.empty() && stay.detail == 0)
            visit(stay, finder.causeOf(stay, awake.front().range()));
    }
}

std::vector<Exits> findExits(const Query& query)
{
    std::vector<Exits> all;
    for (const auto& entry : kernelRecords(query.trace).cpus) {
        const Cpu& cpu = entry.second;
        for (const auto& stays : cpu.power.states) {
            std::map<std::pair<std::string_view, std::string>, Exits> byCause;
            forEachExit(
                query.trace, cpu, stays.first, query.range, query.progress, [&](const Span& stay, const Cause& cause) {
                    Exits& exits =
                        byCause.try_emplace({cause.name, cause.detail}, Exits{&cpu, stays.first, cause}).first->second;
                    if (stay.duration() > exits.stays.greatest)
                        exits.longest = stay.range();
                    exits.stays.add(stay.duration());
                });
            for (auto& [cause, exits] : byCause)
                all.push_back(std::move(exits));
        }
    }
    // Deep states first, and the unknown last, so that a polling state's many exits do not bury the rest.
    std::ranges::stable_sort(all, {}, [](const Exits& exits) {
        return std::tuple(exits.cause.name == "unknown", -exits.state, -exits.stays.count);
    });
    return all;
}

Table compute(const Query& query)
{
    const Trace& trace = query.trace;
    const TimeRange range = query.range;
    Table table{.columns = columns, .weight = 4};
    const auto described = parseIdleStates(query.options.text(idleStatesOption));
    const bool hasNames = !described.empty();
    table.leadingColumns = {0, 1, 4};
    if (hasNames) {
        table.leadingColumns = {0, 1, table.columns.size(), 4};
        table.columns = joined(columns, optionalColumns);
    }
    const bool hasRate = range.length() > 0 && trace.unit == TimeUnit::Nanoseconds;
    const auto& items = table.setItems(findExits(query), [=](const Exits& exits) {
        Cells cells{integerCell(exits.cpu->id),
                    integerCell(exits.state),
                    textCell(exits.cause.name),
                    exits.cause.detail,
                    exits.stays.count,
                    hasRate ? Cell(double(exits.stays.count) * 1e9 / double(range.length())) : Cell(),
                    exits.stays.mean()};
        if (hasNames)
            cells.emplace_back(idleStateAt(described, exits.state).name);
        return cells;
    });
    table.link = [&items](std::size_t row) { return Link{items[row].cpu->idleRow, items[row].longest}; };
    table.distribution = [&items, &trace, range, options = query.options](std::size_t row, const Progress& progress) {
        const Exits& exits = items[row];
        Distribution stays{fmt::format("Stays of cpu{} in {} ended by {}", exits.cpu->id,
                                       stateTitle(options, exits.state), exits.cause.name),
                           trace.unit};
        forEachExit(trace, *exits.cpu, exits.state, range, progress, [&](const Span& stay, const Cause& cause) {
            if (cause.name == exits.cause.name && cause.detail == exits.cause.detail)
                stays.samples.push_back({stay.duration(), {stay.range(), exits.cpu->idleRow}});
        });
        return stays;
    };

    if (!items.empty() && !hasInterrupts(trace))
        table.note = "To name the causes, record the irq, irq_vectors (x86) or ipi, and timer events.";
    else if (std::ranges::any_of(items, &Exits::isByIpi)
             && std::ranges::all_of(kernelRecords(trace).cpus, [](const auto& cpu) { return cpu.second.ipis.empty(); }))
        table.note = "To name the senders of IPIs, record ipi:ipi_send_cpu and ipi_send_cpumask (or ipi_raise).";
    return table;
}

} // namespace

extern const Analysis idleWakeupsAnalysis{.name = "idle-wakeups",
                                          .title = "What ends idle",
                                          .panel = "CPU power",
                                          .help = "what ended each CPU's stays in each C-state",
                                          .appliesTo = isKernelTrace,
                                          .hasData = hasIdleEvents,
                                          .compute = compute,
                                          .columns = joined(columns, optionalColumns),
                                          .options = {&idleStatesOption},
                                          .hint = idleHint};

} // namespace tickscope
