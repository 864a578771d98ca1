#include "base/limits.h"
#include "base/text.h"
#include "formats/format.h"
#include "formats/ftrace/bodyreader.h"
#include "formats/ftrace/notices.h"
#include "formats/ftrace/prefix.h"
#include "formats/functiongraph/graphline.h"
#include "formats/kernelloader.h"
#include "formats/linesource.h"
#include "io/lines.h"
#include "trackers/linux/markers.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <set>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <variant>
#include <vector>

namespace tickscope {

using namespace ftrace;
using namespace kernel;

namespace {

bool isCall(const GraphLine& line)
{
    const std::string_view call = trimmed(before(line.body, " /*"));
    return call == "}" || call.ends_with(");") || call.ends_with(" {");
}

struct Layout {
    std::size_t calls = 0;
    bool hasTimes = false;
    bool hasTasks = false;
    bool hasDurations = false;
    bool hasCpus = false;
};

Layout layoutOf(std::string_view head)
{
    Layout layout;
    forEachLine(head, 0, 0, [&](const Line& text) {
        const GraphLine line = parseGraphLine(text.text);
        if (!(isCall(line) || line.comment()) || !(line.cpu || line.duration || line.task))
            return;
        layout = {layout.calls + 1, layout.hasTimes || line.time, layout.hasTasks || line.task,
                  layout.hasDurations || line.duration, layout.hasCpus || line.cpu};
    });
    return layout;
}

bool recognises(std::string_view head)
{
    const std::size_t calls = layoutOf(head).calls;
    return (calls >= 2 || contains(head, "# tracer: function_graph")) && calls >= countLines(head, parsePrefix);
}

/// Lays calls end to end, for a trace with no time column.
class ReconstructedClock {
public:
    Nanos timeOf(const Event& event)
    {
        // What a call with no duration gets, so that it can be seen.
        constexpr Nanos nominal = 1000;
        Thread& thread =
            m_threads[event.context.pid != 0 ? event.context.pid : -std::int64_t(limits::cpus) - 1 - event.context.cpu];
        const auto* call = std::get_if<GraphCall>(&event.payload);
        if (thread.open.empty())
            thread.now = m_latest;
        const Nanos began = thread.now;
        if (!call)
            return began;
        while (!thread.open.empty()
               && thread.open.back().first >= call->depth + (call->step == GraphCall::Step::Exit ? 1 : 0))
            thread.open.pop_back();
        Nanos start = began;
        if (call->step == GraphCall::Step::Entry) {
            thread.open.emplace_back(call->depth, began);
            return began;
        }

        if (!thread.open.empty() && thread.open.back().first == call->depth) {
            start = thread.open.back().second;
            thread.open.pop_back();
        }

        thread.now = std::clamp(start + (call->duration >= 0 ? call->duration : nominal), thread.now, limits::nanos);
        m_latest = std::max(m_latest, thread.now);
        return call->step == GraphCall::Step::Leaf ? began : thread.now;
    }

private:
    struct Thread {
        Nanos now = 0;
        /// Depth and start.
        std::vector<std::pair<std::int32_t, Nanos>> open;
    };

    std::unordered_map<std::int64_t, Thread> m_threads;
    Nanos m_latest = 0;
};

class GraphReader {
public:
    GraphReader(TraceBuilder& trace, Layout layout, KernelLoader& loader)
        : m_trace(trace)
        , m_layout(layout)
        , m_names(trace.names())
        , m_loader(loader)
    {
    }

    /// Without a task column, a CPU's first task is named only by the first change away from it.
    void findFirstTasks(Input& input)
    {
        forEachLine(input, [&](const Line& text) {
            const GraphLine line = contains(text.text, " => ") ? parseGraphLine(text.text) : GraphLine{};
            if (const auto change = line.taskChange())
                m_current.try_emplace(cpuOf(line), contextOf(change->first));
        });
        input.restart();
    }

    void take(const Line& text)
    {
        const GraphLine line = parseGraphLine(text.text);
        const std::uint32_t cpu = cpuOf(line);
        const bool hasColumns =
            cpu < limits::cpus && line.time.has_value() == m_layout.hasTimes && !text.text.starts_with('#');
        if (const auto change = line.taskChange()) {
            m_current[cpu] = contextOf(change->second);
            noteMixedCpus(line, text.number);
            ++m_trace.lines().structure;
        } else if (line.isDecoration()) {
            ++m_trace.lines().structure;
        } else if (const auto payload = hasColumns ? payloadOf(line) : std::nullopt) {
            if (!text.isEnded)
                noteCutLine(text.number, m_trace.problems());
            Context context = line.task ? contextOf(*line.task) : currentOn(cpu);
            context.level = line.level;
            add({line.time.value_or(0), text.offset, std::uint32_t(text.number), context, *payload}, CpuId(cpu));
        } else {
            EventBatch other;
            takeOtherLine(text, other);
            m_trace.lines().structure += other.lines.structure;
            m_trace.problems().merge(other.problems, 0);
            for (const Event& loss : other.events)
                m_cpusInGap.insert(loss.context.cpu);
        }
    }

    void finish()
    {
        if (!m_layout.hasTimes)
            std::ranges::stable_sort(m_batch.events, {}, &Event::time);
        for (const CpuId cpu : m_cpusInGap)
            m_batch.events.push_back({.context = {.cpu = cpu}, .payload = LostEvents{}});
        m_loader.add(m_batch);
        m_loader.finish();
    }

private:
    /// A change of task names its CPU even where the calls do not.
    std::uint32_t cpuOf(const GraphLine& line) const { return m_layout.hasCpus ? line.cpu.value_or(0) : 0; }

    void noteMixedCpus(const GraphLine& change, std::uint64_t number)
    {
        const auto last = std::exchange(m_lastChangeCpu, change.cpu);
        if (!m_layout.hasCpus && !m_layout.hasTasks && last && last != change.cpu)
            m_trace.problems().note(problem::noCpuColumn, number,
                                    "several CPUs' calls cannot be told apart; record with the option funcgraph-cpu");
    }

    Context contextOf(const GraphLine::Task& task)
    {
        return {.pid = task.pid, .task = isTaskName(task.name) ? m_names.intern(task.name) : emptyName};
    }

    Context currentOn(std::uint32_t cpu)
    {
        const auto [entry, isNew] = m_current.try_emplace(cpu);
        if (isNew)
            entry->second = {.pid = unknownTaskOn(CpuId(cpu)),
                             .task = m_names.intern(fmt::format("a task on cpu{}", cpu))};
        return entry->second;
    }

    Payload payloadOfComment(std::string_view comment)
    {
        // Markers and trace_printk have no name here, and a lone word is no line of the function tracer.
        const std::string_view name = splitBody(comment).name;
        const Payload payload = m_bodies.interpret(comment, m_names);
        const auto* tick = std::get_if<Tick>(&payload);
        const bool isMarker =
            name.empty() && (std::holds_alternative<Malformed>(payload) || (tick && tick->kind == Kind::Function));
        if (m_layout.hasTimes)
            return isMarker ? tracepoint::interpretMarker(comment, m_names) : payload;

        // Whatever is measured between two events would be made up, as their times are.
        if (isMarker)
            return tracepoint::interpretMarker({}, m_names);
        return name.empty() ? payload : tracepoint::eventTick(name, m_names);
    }

    std::optional<Payload> payloadOf(const GraphLine& line)
    {
        if (const auto comment = line.comment())
            return payloadOfComment(*comment);
        return m_bodies.interpretGraphCall(line.body, line.duration.value_or(GraphDuration{}).nanos, m_names);
    }

    void add(Event event, CpuId cpu)
    {
        constexpr std::size_t batchSize = 4096;
        event.context.cpu = cpu;
        event.context.followsGap = m_cpusInGap.erase(cpu) > 0;
        if (!m_layout.hasTimes)
            event.time = m_clock.timeOf(event);
        if (const auto* call = std::get_if<GraphCall>(&event.payload);
            call && call->step == GraphCall::Step::Leaf && !m_layout.hasTimes)
            m_trace.extendRange({event.time, std::min(limits::nanos, event.time + std::max<Nanos>(0, call->duration))});
        m_batch.events.push_back(event);
        if (m_layout.hasTimes && m_batch.events.size() == batchSize) {
            m_loader.add(m_batch);
        }
    }

    TraceBuilder& m_trace;
    Layout m_layout;
    NameCache m_names;
    BodyReader m_bodies;
    KernelLoader& m_loader;
    ReconstructedClock m_clock;
    std::unordered_map<std::uint32_t, Context> m_current;
    std::optional<std::uint32_t> m_lastChangeCpu;
    std::set<CpuId> m_cpusInGap;
    EventBatch m_batch;
};

void splitLine(EventText& event)
{
    const GraphLine line = parseGraphLine(event.source);
    const Body body = splitBody(line.comment().value_or(""));
    event.cpu = line.cpu;
    event.task = line.task ? fmt::format("{}:{}", line.task->name, line.task->pid) : "";
    if (line.task && !isTaskName(line.task->name))
        event.unnamedPid = line.task->pid;
    event.name = line.comment() ? body.name : trimmed(line.body).starts_with('}') ? "return" : "call";
    event.text = line.comment() ? body.text : line.body;
    if (line.duration && line.duration->nanos)
        event.text += "   " + formatDuration(*line.duration->nanos);
}

EventFields readFields(std::string_view source)
{
    const GraphLine line = parseGraphLine(source);
    if (const auto comment = line.comment()) {
        BodyReader reader;
        const TextEvent& event = reader.read(*comment);
        return {.type = std::string(event.type), .fields = FieldList::copyOf(event.fields)};
    }

    TextEvent call;
    readGraphCall(line.body, line.duration.value_or(GraphDuration{}).nanos, call);
    return {.type = std::string(call.type), .fields = FieldList::copyOf(call.fields)};
}

void readEvents(Input& input, TraceBuilder& trace, KernelLoader& loader)
{
    const Layout layout = layoutOf(input.head());
    trace.addFact("tracer", "function_graph");
    trace.draft().hasStamps = layout.hasTimes;
    if (!layout.hasDurations)
        trace.draft().callTicksPerSecond.reset();

    GraphReader reader(trace, layout, loader);
    if (!layout.hasTasks)
        reader.findFirstTasks(input);
    trace.lines().total = forEachLine(input, [&](const Line& line) { reader.take(line); });
    reader.finish();
}

void read(Input& input, const ReadRequest&, TraceBuilder& trace)
{
    const auto readAll = [&](KernelLoader& loader) { readEvents(input, trace, loader); };
    loadKernelTrace(trace, readAll, [&] { input.restart(); });
    if (input.keepsContent()) {
        const LineSyntax syntax{.split = splitLine, .readFields = readFields};
        trace.draft().source = std::make_unique<LineSource>(input.content(), syntax);
    }
}

} // namespace

extern const Format functionGraphFormat{"function_graph", "function_graph text",
                                        "lines like \" 0)   1.312 us    |  kfree();\"", recognises, read};

} // namespace tickscope
