#include "cut/openspans.h"

#include "analysis/kernel/common.h"
#include "base/hash.h"
#include "trackers/linux/rules.h"

#include <algorithm>
#include <set>

namespace tickscope {

using namespace kernel;

namespace {

/// What an event is to the span that it begins or ends.
struct SpanEnd {
    Edge edge = Edge::Begin;

    /// Of a begin.
    NameId row = emptyName;

    /// A begin and its end have the same.
    std::uint64_t key = 0;
};

std::optional<SpanEnd> spanEndOf(const Payload& payload, const EventFields& event)
{
    const std::size_t type = payload.index();
    const std::uint32_t cpu = event.cpu.value_or(0);
    if (const auto* irq = std::get_if<IrqEdge>(&payload))
        return SpanEnd{irq->edge, irq->row, combineHashes(type, irq->source, irq->number, cpu)};
    if (const auto* timer = std::get_if<TimerEdge>(&payload))
        return SpanEnd{timer->edge, timer->row, combineHashes(type, timer->kind)};
    if (const auto* step = std::get_if<SuspendStep>(&payload))
        return SpanEnd{step->edge, step->row, combineHashes(type, step->row)};
    if (const auto* span = std::get_if<SpanEdge>(&payload))
        return SpanEnd{span->edge, span->row, combineHashes(type, span->kind, span->pairing, span->key)};
    return std::nullopt;
}

/// A track does not say which events its spans came from, so this asks the rules again, of the events with the right
/// stamp.
class EdgeFinder {
public:
    explicit EdgeFinder(const Trace& trace)
        : m_trace(trace)
        , m_event(trace)
    {
    }

    /// Both events of each span that `isOpen` accepts at that time. Either may be missing.
    template <typename Test>
    void findAll(Nanos time, Test isOpen)
    {
        for (const Activity& activity : kernelRecords(m_trace).activities) {
            for (const Activity::Lane& lane : activity.lanes) {
                for (const ActivitySpan& span : lane.spans.touching({time, time})) {
                    if (!lane.holdsPieces && isOpen(span))
                        find(activity, span);
                }
            }
            for (const Interrupt& interrupt : activity.preempted) {
                if (isOpen(interrupt.span))
                    find(activity, interrupt.span);
            }
        }
    }

    std::vector<KernelLine> linesOf(Edge edge)
    {
        std::vector<KernelLine> lines;
        for (const std::size_t index : edge == Edge::Begin ? m_begins : m_ends) {
            m_event.moveTo(index);
            lines.push_back(lineOf(m_trace, m_event));
        }
        return lines;
    }

private:
    std::optional<SpanEnd> meaningOf(std::size_t index)
    {
        m_event.moveTo(index);
        const std::string_view type = m_event.typeName() == markerEvent ? "print" : m_event.typeName();
        const tracepoint::Input input{type, *m_event.fields().own, m_names};
        return spanEndOf(tracepoint::interpret(tracepoint::findRule(type), input), m_event.fields());
    }

    /// The last event with that stamp that is accepted, of those not taken yet. The earlier were of spans of no length.
    template <typename Test>
    std::optional<SpanEnd> take(Nanos time, std::set<std::size_t>& taken, Test accepts)
    {
        const auto [first, last] = m_trace.events.indexesIn({time, time});
        for (std::size_t index = last; index-- > first;) {
            const auto meaning = taken.contains(index) ? std::nullopt : meaningOf(index);
            if (meaning && accepts(*meaning)) {
                taken.insert(index);
                return meaning;
            }
        }
        return std::nullopt;
    }

    void find(const Activity& activity, const ActivitySpan& span)
    {
        const auto begin = take(span.start, m_begins, [&](const SpanEnd& end) {
            const bool isOfRow = m_names[end.row] == m_trace.names[activity.name];
            return end.edge == Edge::Begin && isOfRow && m_event.fields().cpu.value_or(0) == span.cpu;
        });
        if (!begin)
            return;

        take(span.end, m_ends, [&](const SpanEnd& end) {
            const bool isOnItsCpu = activity.kind != Kind::Timer || m_event.fields().cpu.value_or(0) == span.cpu;
            return end.edge == Edge::End && end.key == begin->key && isOnItsCpu;
        });
    }

    const Trace& m_trace;
    EventView m_event;

    /// The trace's own table cannot take new names.
    NameTable m_nameTable;
    NameCache m_names{m_nameTable};
    std::set<std::size_t> m_begins;
    std::set<std::size_t> m_ends;
};

} // namespace

KernelLine lineOf(const Trace& trace, EventView& event)
{
    const EventFields& fields = event.fields();
    KernelLine line{.cpu = CpuId(fields.cpu.value_or(0)), .flags = std::string(fields.flags)};
    if (fields.pid) {
        line.pid = Pid(*fields.pid);
    } else if (const auto cpu = kernelRecords(trace).cpus.find(line.cpu); cpu != kernelRecords(trace).cpus.end()) {
        // The source does not say who logged it, but the switches do. A switch is logged by the thread that it ends.
        const auto runs = cpu->second.runs.touching({event.time(), event.time()});
        line.pid = runs.empty() ? 0 : std::max(0, kernelRecords(trace).threads[runs.front().thread].pid);
    }
    line.text = event.words().kernelText;
    return line;
}

std::vector<KernelLine> findBeginsOpenAt(const Trace& trace, Nanos time)
{
    EdgeFinder finder(trace);
    finder.findAll(time, [time](const Interval& span) { return span.start < time && time <= span.end; });
    return finder.linesOf(Edge::Begin);
}

std::vector<KernelLine> findEndsOpenAt(const Trace& trace, Nanos time)
{
    EdgeFinder finder(trace);
    finder.findAll(time, [time](const Interval& span) { return span.start <= time && time < span.end; });
    return finder.linesOf(Edge::End);
}

} // namespace tickscope
