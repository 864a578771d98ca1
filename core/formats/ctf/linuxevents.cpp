#include "formats/ctf/linuxevents.h"

#include "base/limits.h"
#include "base/parallel.h"
#include "base/text.h"
#include "formats/addressnames.h"
#include "formats/ctf/kernelfields.h"
#include "formats/ctf/loggers.h"
#include "formats/ftrace/flags.h"
#include "formats/kernelloader.h"
#include "formats/parsecache.h"
#include "trackers/linux/markers.h"
#include "trackers/linux/rules.h"

#include <algorithm>
#include <set>
#include <utility>

namespace tickscope::ctf {

using namespace kernel;

namespace {

constexpr ProblemKind noThreadContext{"no-thread-context"};

/// How the events of one type are read. It is worked out when the first comes.
struct Reading {
    enum class Kind : std::uint8_t { Tick, Rule, Marker, FunctionEntry, FunctionExit, KnownTask, Fork };

    Kind kind = Kind::Tick;
    bool isOfUser = false;
    /// Whether its payloads are worth remembering.
    bool recurs = false;
    NameId name = emptyName;
    Tick tick{};
    LoggerFields logger;
    KernelType type;
    const tracepoint::Rule* rule = nullptr;

    /// A marker's text, or a function's address.
    const Step* subject = nullptr;
};

void chooseUserReading(Reading& reading, const EventLayout& event)
{
    if (!event.name.starts_with("lttng_ust_cyg_profile"))
        return;
    reading.subject = event.fields.findInteger("addr");
    if (event.name.ends_with(":func_entry") && reading.subject)
        reading.kind = Reading::Kind::FunctionEntry;
    else if (event.name.ends_with(":func_exit"))
        reading.kind = Reading::Kind::FunctionExit;
}

void chooseKernelReading(Reading& reading, const EventLayout& event, const Domain& domain)
{
    reading.type = KernelType::of(event, domain);
    reading.subject = event.name == "lttng_logger" ? event.fields.findText("msg") : nullptr;
    // An event that is declared with no fields has lost none. The entry of a system call needs none.
    const bool canBeRead = !reading.type.fields.empty() || reading.type.name.starts_with("sys_enter_");
    reading.rule = canBeRead ? tracepoint::findRule(reading.type.name) : nullptr;

    if (reading.subject)
        reading.kind = Reading::Kind::Marker;
    else if (event.name == "lttng_statedump_process_state")
        reading.kind = Reading::Kind::KnownTask;
    else if (reading.rule)
        reading.kind = event.name == "sched_process_fork" ? Reading::Kind::Fork : Reading::Kind::Rule;
}

/// A recording's events in order of time, for KernelLoader::addInParallel(). A stream's events can only be found one
/// after another, so they are read as a piece is fetched, while other threads fold the pieces before it.
class Source {
public:
    using Piece = EventBatch;
    struct NoDecoder {};

    Source(const Recording& recording, const ReadRequest& request, Progress& progress, NameTable& names)
        : m_progress(progress)
        , m_eventsInPiece(std::max<std::size_t>(1, request.chunkBytes / sizeof(Event)))
        , m_usesCache(request.usesFastPath)
        , m_streams(recording)
        , m_names(names)
        , m_fields(request.symbols.get())
        , m_functions(request.symbols.get(), names)
        , m_readings(recording.typeCount())
    {
    }

    bool next(Piece& piece)
    {
        return m_streams.takeSome(m_eventsInPiece, m_progress, [&](StreamReader& reader) { take(reader, piece); });
    }

    static NoDecoder makeDecoder() { return {}; }
    static void decode(NoDecoder, Piece& piece, EventBatch& batch) { std::swap(piece, batch); }
    static void review(Piece&, EventBatch&) {}

    /// What is left to say once all events are read.
    EventBatch finish()
    {
        EventBatch batch;
        for (const Gap& gap : m_streams.gapsOfEmptyStreams())
            batch.problems.noteLoss({gap.kind, Loss::Anywhere()}, gap.message);
        for (std::size_t cpu = 0; cpu < m_cpus.size(); ++cpu) {
            if (m_cpus[cpu].isInGap)
                batch.events.push_back({.context = {.cpu = CpuId(cpu)}, .payload = LostEvents{}});
        }
        m_functions.noteUnnamed(batch.problems);
        return batch;
    }

    const std::vector<KnownTask>& tasks() const { return m_tasks; }

private:
    struct CpuState {
        bool isInGap = false;
    };

    const Reading& readingOf(const StreamReader& reader)
    {
        std::unique_ptr<Reading>& reading = m_readings[reader.type()];
        if (reading) [[likely]]
            return *reading;

        const EventLayout& event = reader.event();
        const Domain& domain = *reader.packet().file->domain;
        const std::string_view name = typeNameOf(event, domain.tracer);
        reading = std::make_unique<Reading>(
            Reading{.name = m_names.intern(name),
                    .tick = tracepoint::eventTick(name, m_names),
                    .logger = LoggerFields::of(event, *reader.packet().layout, domain.tracer)});
        reading->isOfUser = domain.tracer == Tracer::LttngUser;
        if (reading->isOfUser)
            chooseUserReading(*reading, event);
        else
            chooseKernelReading(*reading, event, domain);
        // Each of perf's events has its own time and ids among its fields.
        reading->recurs = m_usesCache && reading->kind == Reading::Kind::Rule && domain.tracer != Tracer::Perf
                       && reading->rule->reads != tracepoint::Rule::Reads::UniqueFields;
        return *reading;
    }

    static std::optional<EventPid> pidIn(const StreamReader& reader, const Step* field)
    {
        const Wide pid = field ? field->numberOf(reader[*field].bits) : -1;
        return pid >= 0 && pid <= std::numeric_limits<EventPid>::max() ? std::optional(EventPid(pid)) : std::nullopt;
    }

    void fillInLogger(Context& context, const LoggerFields& logger, const StreamReader& reader)
    {
        context.pid = pidIn(reader, logger.pid).value_or(runningTask);
        if (!logger.ownPid || pidIn(reader, logger.ownPid) == context.pid)
            context.tgid = pidIn(reader, logger.tgid).value_or(0);
        if (logger.name)
            context.task = m_names.intern(reader[*logger.name].text());
        if (logger.flags)
            context.level = ftrace::levelOfFlags(reader[*logger.flags].bits);
    }

    void take(StreamReader& reader, EventBatch& batch)
    {
        const Reading& reading = readingOf(reader);
        const bool isOfUser = reading.isOfUser;
        Event& event = batch.events.emplace_back();
        event.time = reader.stamp();
        event.place = reader.place();
        event.type = reading.name;
        event.context.cpu = reader.cpu();
        fillInLogger(event.context, reading.logger, reader);
        const auto read = [&] { return payloadOf(reading, reader, batch.problems); };
        if (reading.recurs)
            event.payload = m_payloads.get(reader.fieldBytes(), read, reader.type());
        else
            event.payload = read();

        // A CPU can have several streams. A loss in one ends what the CPU was doing where it begins, and again where it
        // ends.
        const bool isFirst = reader.isFirstEvent();
        event.context.followsGap = reader.gap().has_value();
        if (isOfUser)
            event.context.level = Level::Application;
        else if (std::exchange(m_cpus[event.context.cpu].isInGap, false))
            event.context.followsGap = true;
        if (const auto& gap = reader.gap(); gap && isFirst) [[unlikely]]
            batch.problems.noteLoss({gap->kind, TimeRange{-limits::nanos, event.time}}, gap->message, event.time);

        reader.advance();
        if (const auto& gap = reader.gap()) [[unlikely]] {
            batch.problems.noteLoss(
                {gap->kind, TimeRange{event.time, reader.hasEvent() ? reader.stamp() : limits::nanos}}, gap->message,
                event.time);
            if (!isOfUser)
                m_cpus[event.context.cpu].isInGap = true;
        }
    }

    Payload payloadOf(const Reading& reading, const StreamReader& reader, ProblemLog& problems)
    {
        m_fields.bind(reading.type, reader);
        switch (reading.kind) {
        case Reading::Kind::Fork:
            noteTask(m_childTask);
            [[fallthrough]];
        case Reading::Kind::Rule:
            return interpret(reading);
        case Reading::Kind::Marker:
            return tracepoint::interpretMarker(before(reader[*reading.subject].text(), "\n"), m_names);
        case Reading::Kind::FunctionEntry:
        case Reading::Kind::FunctionExit:
            return functionEdge(reading, reader, problems);
        case Reading::Kind::KnownTask:
            noteTask(m_dumpedTask);
            break;
        case Reading::Kind::Tick:
            break;
        }
        return reading.tick;
    }

    Payload interpret(const Reading& reading)
    {
        Payload payload = tracepoint::interpret(reading.rule, {reading.type.name, m_fields, m_names});
        // A row of ticks keeps the name that the recording has.
        if (const auto* tick = std::get_if<Tick>(&payload); tick && tick->kind == Kind::Event)
            payload = reading.tick;
        return payload;
    }

    Payload functionEdge(const Reading& reading, const StreamReader& reader, ProblemLog& problems)
    {
        if (!pidIn(reader, reading.logger.pid)) {
            problems.note(noThreadContext, 0,
                          "a function's entry or exit does not say which thread it is of, so it is only a tick: record "
                          "with lttng add-context -u -t vtid -t procname",
                          reader.stamp());
            return reading.tick;
        }
        const NameId name = reading.subject ? m_functions.nameOrAddress(reader[*reading.subject].bits) : emptyName;
        return FunctionEdge{name, reading.kind == Reading::Kind::FunctionEntry ? Edge::Begin : Edge::End};
    }

    struct TaskFields {
        FieldName pid;
        FieldName tgid;
        FieldName name;
    };
    const TaskFields m_dumpedTask{FieldName("pid"), FieldName("tgid"), FieldName("name")};
    const TaskFields m_childTask{FieldName("child_pid"), FieldName("child_tgid"), FieldName("child_comm")};

    void noteTask(const TaskFields& names)
    {
        if (const auto pid = m_fields.number<EventPid>(names.pid))
            m_tasks.push_back({*pid, m_fields.number<EventPid>(names.tgid).value_or(0),
                               m_names.intern(m_fields.text(names.name).value_or(""))});
    }

    Progress& m_progress;
    std::size_t m_eventsInPiece;
    bool m_usesCache;
    MergedStreams m_streams;
    ParseCache<Payload, 88, 4096> m_payloads;
    NameTable& m_names;
    KernelFields m_fields;
    AddressNames m_functions;
    std::vector<std::unique_ptr<Reading>> m_readings;
    StateTable<CpuState> m_cpus;
    std::vector<KnownTask> m_tasks;
};

bool hasWitnesses(const Stream& stream)
{
    return stream.domain().tracer != Tracer::LttngKernel
        || stream.packets.front().layout->eventContext.findInteger("tid");
}

} // namespace

void loadLinuxEvents(const Recording& recording, const ReadRequest& request, Progress& progress, TraceBuilder& trace)
{
    // One thread reads, and the others can only fold.
    constexpr unsigned mostThreads = 3;
    const unsigned threads = request.threads != 0 ? request.threads : std::min(usableCores(), mostThreads);

    const ProblemLog ofPackets = trace.problems();
    const auto readAll = [&](KernelLoader& loader) {
        trace.problems() = ofPackets;
        Records& records = loader.records();
        records.isOfFtrace = false;
        records.hasWitnesses = std::ranges::all_of(recording.streams, hasWitnesses);
        for (const Domain& domain : recording.domains) {
            if (domain.tracer == Tracer::Perf)
                records.architecture = domain.layout.metadata.environmentOf("machine");
        }

        Source source(recording, request, progress, trace.names());
        loader.addInParallel(source, threads);
        EventBatch last = source.finish();
        loader.add(last);
        // Where a pid was used twice, its thread is the last that had it.
        std::vector<KnownTask> tasks = source.tasks();
        std::ranges::reverse(tasks);
        loader.finish(tasks);
    };
    // Streams are read by their offsets, so there is nothing to rewind.
    loadKernelTrace(trace, nullptr, readAll, [] {});
}

} // namespace tickscope::ctf
