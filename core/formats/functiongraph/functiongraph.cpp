#include "base/limits.h"
#include "base/text.h"
#include "formats/format.h"
#include "formats/ftrace/bodyreader.h"
#include "formats/ftrace/machineheader.h"
#include "formats/ftrace/notices.h"
#include "formats/ftrace/prefix.h"
#include "formats/ftrace/stackframe.h"
#include "formats/functiongraph/graphline.h"
#include "formats/functiongraph/graphparser.h"
#include "formats/functiongraph/reconstructedclock.h"
#include "formats/kernelloader.h"
#include "formats/linesource.h"
#include "formats/losses.h"
#include "formats/parsecache.h"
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

/// Which columns a trace has, as its first lines show.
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
        const bool hasBody = isCall(line) || line.comment();
        const bool hasColumn = line.cpu || line.duration || line.task;
        if (!hasBody || !hasColumn)
            return;

        ++layout.calls;
        layout.hasTimes |= line.time.has_value();
        layout.hasTasks |= line.task.has_value();
        layout.hasDurations |= line.duration.has_value();
        layout.hasCpus |= line.cpu.has_value();
    });
    return layout;
}

bool recognises(std::string_view head)
{
    const std::size_t calls = layoutOf(head).calls;
    const bool looksLikeGraph = calls >= 2 || contains(head, "# tracer: function_graph");
    return looksLikeGraph && calls >= countLines(head, parsePrefix);
}

class GraphReader {
public:
    GraphReader(TraceBuilder& trace, Layout layout, KernelLoader& loader, bool usesFastPath)
        : m_trace(trace)
        , m_layout(layout)
        , m_usesFastPath(usesFastPath)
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
        if (m_stack && isStackFrame(text.text)) {
            takeFrame(text.text);
            return;
        }
        m_stack.reset();
        if (const auto prefix = m_layout.hasTimes ? prefixOfStack(text.text) : std::nullopt) {
            takeStack(*prefix, text);
            return;
        }

        const GraphLine line = parseGraphLine(text.text);
        if (const auto change = line.taskChange()) {
            m_current[cpuOf(line)] = contextOf(change->second);
            noteMixedCpus(line, text.number);
            ++m_trace.lines().structure;
            return;
        }

        if (line.isDecoration()) {
            ++m_trace.lines().structure;
            return;
        }

        const auto interpreted = fitsLayout(line, text) ? interpret(line) : std::nullopt;
        if (interpreted)
            takeEvent(line, text, *interpreted);
        else
            takeNonEvent(text);
    }

    void finish()
    {
        if (!m_layout.hasTimes)
            std::ranges::stable_sort(m_batch.events, {}, &Event::time);
        for (const CpuId cpu : m_cpusInGap)
            m_batch.events.push_back({.context = {.cpu = cpu}, .payload = LostEvents{}});
        m_loader.add(m_batch);
        m_loader.finish(m_tasks);
    }

private:
    /// A change of task names its CPU even where the calls do not.
    std::uint32_t cpuOf(const GraphLine& line) const { return m_layout.hasCpus ? line.cpu.value_or(0) : 0; }

    bool fitsLayout(const GraphLine& line, const Line& text) const
    {
        if (text.text.starts_with('#'))
            return false;
        return cpuOf(line) < limits::cpus && line.time.has_value() == m_layout.hasTimes;
    }

    void takeEvent(const GraphLine& line, const Line& text, const Interpretation& interpreted)
    {
        if (!text.isEnded)
            noteCutLine(text.number, m_trace.problems());

        const std::uint32_t cpu = cpuOf(line);
        Context context = line.task ? contextOf(*line.task) : currentOn(cpu);
        context.level = line.level;
        context.cpu = CpuId(cpu);
        context.followsGap = m_cpusInGap.erase(context.cpu) > 0;
        add({line.time.value_or(0), text.offset, std::uint32_t(text.number), interpreted.type, context,
             interpreted.payload});
    }

    void takeStack(const Prefix& prefix, const Line& text)
    {
        const Interpretation interpreted = m_bodies.interpret(prefix.body);
        Context context = contextOf({prefix.task, prefix.pid});
        context.cpu = CpuId(prefix.cpu.value_or(0));
        context.level = prefix.level;
        context.followsGap = m_cpusInGap.erase(context.cpu) > 0;
        add({prefix.stamp, text.offset, std::uint32_t(text.number), interpreted.type, context, interpreted.payload});
        m_stack = text.offset;
    }

    void takeFrame(std::string_view line)
    {
        const PrintedFrame frame = parseFrame(line);
        m_batch.frames.entries.push_back({m_stack.value_or(0), {frame.address, m_names.intern(frame.function)}});
        ++m_trace.lines().structure;
    }

    /// "# tgid : 412 400" is a line of tracefs's saved_tgids, which the recorder adds for want of a column.
    void takeTgid(std::string_view line)
    {
        const auto comment = KeyedComment::parse(line);
        if (!comment || comment->key != "tgid")
            return;
        const auto pid = parseInteger<EventPid>(firstWord(comment->value));
        const auto tgid = integerAfter<EventPid>(comment->value, " ");
        if (pid > 0 && tgid > 0)
            m_tasks.push_back({pid.value_or(0), tgid.value_or(0)});
    }

    void takeNonEvent(const Line& text)
    {
        takeTgid(text.text);
        EventBatch other;
        takeOtherLine(text, other);
        m_trace.lines().structure += other.lines.structure;
        m_trace.problems().merge(other.problems, 0);
        for (const Event& loss : other.events)
            m_cpusInGap.insert(loss.context.cpu);
    }

    void noteMixedCpus(const GraphLine& change, std::uint64_t number)
    {
        const auto last = std::exchange(m_lastChangeCpu, change.cpu);
        const bool isAnotherCpu = last && last != change.cpu;
        if (isAnotherCpu && !m_layout.hasCpus && !m_layout.hasTasks)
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

    Interpretation interpretComment(std::string_view comment)
    {
        // Markers and trace_printk have no name here, and a lone word is no line of the function tracer.
        const std::string_view name = splitBody(comment).name;
        const Interpretation interpreted = m_bodies.interpret(comment);
        const auto* tick = std::get_if<Tick>(&interpreted.payload);
        const bool isLoneWord = tick && tick->kind == Kind::Function;
        const bool isMarker = name.empty() && (isLoneWord || std::holds_alternative<Malformed>(interpreted.payload));

        // Without stamps, whatever is measured between two events would be made up, as their times are.
        if (isMarker)
            return {tracepoint::interpretMarker(m_layout.hasTimes ? comment : "", m_names),
                    m_names.intern(markerEvent)};
        if (m_layout.hasTimes)
            return interpreted;
        return {tracepoint::eventTick(m_names[interpreted.type], m_names), interpreted.type};
    }

    std::optional<Interpretation> interpret(const GraphLine& line)
    {
        if (const auto comment = line.comment())
            return interpretComment(*comment);
        return interpretCall(line.body, line.duration.value_or(GraphDuration{}).nanos);
    }

    /// The same calls come again and again with other durations, so each is remembered as one that took no time.
    std::optional<Interpretation> interpretCall(std::string_view text, std::optional<Nanos> duration)
    {
        if (!m_usesFastPath)
            return m_bodies.interpretGraphCall(text, duration);

        const auto interpretUntimed = [&] {
            return m_bodies.interpretGraphCall(text, duration ? std::optional<Nanos>(0) : std::nullopt);
        };
        std::optional<Interpretation> interpreted = m_calls.get(text, interpretUntimed, duration.has_value());

        auto* call = interpreted ? std::get_if<GraphCall>(&interpreted->payload) : nullptr;
        if (call && duration && call->duration != GraphCall::noDuration)
            call->duration = *duration;
        return interpreted;
    }

    void add(Event event)
    {
        if (!m_layout.hasTimes)
            reconstructTime(event);
        m_batch.events.push_back(event);

        // Reconstructed times are not in order, so those events wait for finish() to sort them.
        constexpr std::size_t batchSize = 4096;
        if (m_layout.hasTimes && m_batch.events.size() == batchSize)
            m_loader.add(m_batch);
    }

    void reconstructTime(Event& event)
    {
        event.time = m_clock.timeOf(event);

        // No event marks the end of a leaf call, and the trace must still reach it.
        const auto* call = std::get_if<GraphCall>(&event.payload);
        if (call && call->step == GraphCall::Step::Leaf) {
            const Nanos end = event.time + std::max<Nanos>(0, call->duration);
            m_trace.extendRange({event.time, std::min(limits::nanos, end)});
        }
    }

    TraceBuilder& m_trace;
    Layout m_layout;
    bool m_usesFastPath;
    NameTable& m_names;
    BodyReader m_bodies{m_names};
    ParseCache<std::optional<Interpretation>, 72, 4096> m_calls;
    KernelLoader& m_loader;
    ReconstructedClock m_clock;
    /// The task that runs on each CPU, for a trace with no task column.
    std::unordered_map<std::uint32_t, Context> m_current;
    std::optional<std::uint32_t> m_lastChangeCpu;
    std::set<CpuId> m_cpusInGap;
    /// The stack trace whose frames may follow.
    std::optional<Place> m_stack;
    std::vector<KnownTask> m_tasks;
    EventBatch m_batch;
};

void readEvents(Input& input, const ReadRequest& request, TraceBuilder& trace, KernelLoader& loader)
{
    const Layout layout = layoutOf(input.head());
    trace.addFact("tracer", "function_graph");
    trace.draft().hasStamps = layout.hasTimes;
    if (!layout.hasDurations)
        trace.draft().callTicksPerSecond.reset();

    readMachineHeader(input.head(), trace, loader);
    GraphReader reader(trace, layout, loader, request.usesFastPath);
    if (!layout.hasTasks)
        reader.findFirstTasks(input);
    trace.lines().total = forEachLine(input, [&](const Line& line) { reader.take(line); });
    reader.finish();
}

void read(Input& input, const ReadRequest& request, TraceBuilder& trace)
{
    const auto readAll = [&](KernelLoader& loader) { readEvents(input, request, trace, loader); };
    loadKernelTrace(trace, nullptr, readAll, [&] { input.restart(); });
    if (input.keepsContent())
        trace.draft().source = std::make_unique<LineSource>(input.content(), graphLineSyntax());
}

} // namespace

extern const Format functionGraphFormat{.name = "function_graph",
                                        .title = "function_graph text",
                                        .expects = "lines like \" 0)   1.312 us    |  kfree();\"",
                                        .recognises = recognises,
                                        .read = read};

} // namespace tickscope
