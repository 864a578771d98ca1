#include "cut/openspans.h"

#include "analysis/kernel/common.h"
#include "base/hash.h"
#include "trackers/linux/rules.h"

#include <algorithm>
#include <map>
#include <set>
#include <unordered_map>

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

std::optional<SpanEnd> spanEndOf(const Payload& payload, std::uint32_t cpu)
{
    const std::size_t type = payload.index();
    if (const auto* irq = std::get_if<IrqEdge>(&payload))
        return SpanEnd{irq->edge, irq->row, combineHashes(type, irq->source, irq->number, cpu)};
    if (const auto* timer = std::get_if<TimerEdge>(&payload))
        return SpanEnd{timer->edge, timer->row, combineHashes(type, timer->kind, cpu)};
    if (const auto* step = std::get_if<SuspendStep>(&payload))
        return SpanEnd{step->edge, step->row, combineHashes(type, step->row)};
    if (const auto* span = std::get_if<SpanEdge>(&payload)) {
        const std::uint32_t boundCpu = span->kind == Kind::Timer ? cpu : 0;
        return SpanEnd{span->edge, span->row, combineHashes(type, span->kind, span->pairing, span->key, boundCpu)};
    }
    return std::nullopt;
}

/// A track does not say which events it came from, so this asks the rules again, of the events with the right stamp.
class MeaningReader {
public:
    explicit MeaningReader(const Trace& trace)
        : m_trace(trace)
        , m_event(trace)
    {
    }

    Payload meaningOf(std::size_t index)
    {
        m_event.moveTo(index);
        const std::string_view type = m_event.typeName() == markerEvent ? "print" : m_event.typeName();
        const tracepoint::Input input{type, *m_event.fields().own, m_names};
        return tracepoint::interpret(tracepoint::findRule(type), input);
    }

    /// Of the event that was read last.
    std::uint32_t cpu() { return m_event.fields().cpu.value_or(0); }

    /// For a name in one of its payloads.
    std::string_view name(NameId id) const { return m_names[id]; }

    std::vector<KernelLine> linesOf(const std::set<std::size_t>& indexes)
    {
        std::vector<KernelLine> lines;
        for (const std::size_t index : indexes) {
            m_event.moveTo(index);
            lines.push_back(lineOf(m_trace, m_event));
        }
        return lines;
    }

private:
    const Trace& m_trace;
    EventView m_event;

    /// The trace's own table cannot take new names.
    NameTable m_names;
};

class EdgeFinder {
public:
    explicit EdgeFinder(const Trace& trace)
        : m_trace(trace)
        , m_reader(trace)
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
                        find(activity.name, span.range(), span.cpu);
                }
            }
            for (const Interrupt& interrupt : activity.preempted) {
                if (isOpen(interrupt.span))
                    find(activity.name, interrupt.span.range(), interrupt.span.cpu);
            }
        }
        for (const MarkerLane& lane : kernelRecords(m_trace).markerLanes) {
            for (const MarkerSpan& span : lane.spans.touching({time, time})) {
                if (span.isMatched && isOpen(span))
                    find(span.name, span.range(), span.cpu);
            }
        }
    }

    std::vector<KernelLine> linesOf(Edge edge) { return m_reader.linesOf(edge == Edge::Begin ? m_begins : m_ends); }

private:
    struct Candidate {
        std::size_t index = 0;
        std::uint64_t key = 0;
    };
    using Candidates = std::unordered_map<std::uint64_t, std::vector<Candidate>>;

    /// The events with one stamp that have not been taken yet.
    struct Stamp {
        /// By their row and CPU.
        Candidates begins;

        /// By their key.
        Candidates ends;
    };

    static std::uint64_t placeOf(std::string_view row, std::uint32_t cpu) { return combineHashes(hashText(row), cpu); }

    Stamp& stampAt(Nanos time)
    {
        const auto [entry, isNew] = m_stamps.try_emplace(time);
        Stamp& stamp = entry->second;
        if (!isNew)
            return stamp;

        const auto [first, last] = m_trace.events.indexesIn({time, time});
        for (std::size_t index = first; index < last; ++index) {
            const Payload payload = m_reader.meaningOf(index);
            const std::uint32_t cpu = m_reader.cpu();
            const auto end = spanEndOf(payload, cpu);
            if (end && end->edge == Edge::Begin)
                stamp.begins[placeOf(m_reader.name(end->row), cpu)].push_back({index, end->key});
            else if (end)
                stamp.ends[end->key].push_back({index, end->key});
        }
        return stamp;
    }

    /// Takes the last, as the earlier were of spans of no length. Returns its key.
    static std::optional<std::uint64_t> take(std::vector<Candidate>& candidates, std::set<std::size_t>& taken)
    {
        if (candidates.empty())
            return std::nullopt;

        const Candidate last = candidates.back();
        candidates.pop_back();
        taken.insert(last.index);
        return last.key;
    }

    void find(NameId name, TimeRange span, CpuId cpu)
    {
        const std::uint64_t place = placeOf(m_trace.names[name], cpu);
        if (const auto key = take(stampAt(span.begin).begins[place], m_begins))
            take(stampAt(span.end).ends[*key], m_ends);
    }

    const Trace& m_trace;
    MeaningReader m_reader;
    std::map<Nanos, Stamp> m_stamps;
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
        line.pid = runs.empty() ? 0 : std::max<Pid>(0, kernelRecords(trace).threads[runs.front().thread].pid);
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

std::vector<KernelLine> findCounterValuesAt(const Trace& trace, Nanos time)
{
    std::set<Nanos> stamps;
    for (const Row& row : trace.rows) {
        const std::size_t earlier = row.kind == rowkind::counter && row.counter ? row.counter->seek(time) : 0;
        if (earlier > 0)
            stamps.insert(row.counter->point(earlier - 1).time);
    }

    MeaningReader reader(trace);
    std::map<std::pair<NameId, Pid>, std::size_t> lastEvents;
    for (const Nanos stamp : stamps) {
        const auto [first, last] = trace.events.indexesIn({stamp, stamp});
        for (std::size_t index = first; index < last; ++index) {
            // A latency that a tracer measured is of its moment, and does not hold until the next.
            const Payload payload = reader.meaningOf(index);
            const auto* sample = std::get_if<Sample>(&payload);
            if (sample && sample->unit != SampleUnit::NanosOnCpu)
                lastEvents[{sample->row, sample->owner}] = index;
        }
    }

    std::set<std::size_t> indexes;
    for (const auto& [counter, index] : lastEvents)
        indexes.insert(index);
    return reader.linesOf(indexes);
}

} // namespace tickscope
