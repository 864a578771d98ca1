#include "formats/ctf/firmwareevents.h"

#include "base/limits.h"
#include "base/text.h"
#include "formats/addressnames.h"
#include "formats/ctf/capturecheck.h"
#include "formats/ctf/streamreader.h"
#include "formats/ctf/zephyr.h"
#include "trackers/rtos/builder.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <span>
#include <unordered_set>

namespace tickscope::ctf {

using kernel::CpuId;
using rtos::Address;
using Kind = Meaning::Kind;

namespace {

constexpr std::size_t eventsBetweenReports = 1 << 14;

struct KnownType {
    Meaning meaning;
    NameId name = emptyName;
    NameId call = emptyName;
};

/// An event with the values that its meaning needs.
struct Record {
    Nanos time = 0;
    /// Its task; for a call, its object.
    Address address = 0;
    /// The name of a mark or of a function, or a priority.
    std::int32_t value = 0;
    std::uint32_t type = 0;
    CpuId cpu = 0;
    /// An index into Survey::gaps, if events are missing before it.
    std::uint32_t gap = kernel::none;
};

/// A gap in a stream that shares its CPU. It begins at that stream's last event, which need not be the CPU's.
struct StreamGap {
    TimeRange range;
    CpuId cpu = 0;
    Gap gap;
};

/// Names hold throughout a trace, so its events can be folded only once all are read.
struct Survey {
    rtos::Roster roster;
    std::vector<KnownType> types;
    Column<Record> records;
    std::vector<Gap> gaps;
    std::vector<std::pair<CpuId, Gap>> finalGaps;

    /// The gaps of the CPUs that have several streams, by their beginnings.
    std::vector<StreamGap> streamGaps;
    std::map<CpuId, std::size_t> streamsOfCpu;

    bool hasSeveralStreams(CpuId cpu) const { return streamsOfCpu.contains(cpu) && streamsOfCpu.at(cpu) > 1; }

    /// The calls of which there is an end somewhere.
    std::unordered_set<NameId> endedCalls;
};

class Surveyor {
public:
    Surveyor(const Recording& recording, const ReadRequest& request, TraceBuilder& trace)
        : m_trace(trace)
        , m_names(trace.names())
        , m_functions(request.symbols.get(), trace.names())
        , m_survey{.types = std::vector<KnownType>(recording.typeCount())}
    {
        for (const Stream& stream : recording.streams)
            ++m_survey.streamsOfCpu[stream.packets.front().cpu.value_or(0)];
    }

    /// Takes the reader's event, and moves it on.
    void take(StreamReader& reader)
    {
        Column<Record>& records = m_survey.records;
        Record record{.time = reader.stamp(), .type = reader.type(), .cpu = reader.cpu()};
        if (const auto& gap = reader.gap()) [[unlikely]] {
            record.gap = std::uint32_t(m_survey.gaps.size());
            m_survey.gaps.push_back(*gap);
            m_running[record.cpu].reset();
            if (reader.isFirstEvent() && m_survey.hasSeveralStreams(record.cpu))
                m_survey.streamGaps.push_back({{-limits::nanos, record.time}, record.cpu, *gap});
        }
        if (!records.empty() && record.time < records.back().time) [[unlikely]]
            m_trace.problems().note(problem::outOfOrder, 0, "time steps back; the events were sorted", record.time);
        const KnownType& type = typeOf(reader);
        m_trace.events().append(record.time, reader.place(), type.name);
        readValues(record, type, reader);
        records.append(record);

        reader.advance();
        if (const auto& gap = reader.gap()) [[unlikely]] {
            const Nanos until = reader.hasEvent() ? std::max(record.time, reader.stamp()) : limits::nanos;
            if (m_survey.hasSeveralStreams(record.cpu))
                m_survey.streamGaps.push_back({{record.time, until}, record.cpu, *gap});
            else if (!reader.hasEvent())
                m_survey.finalGaps.emplace_back(record.cpu, *gap);
        }
    }

    std::size_t count() const { return m_survey.records.size(); }

    Survey finish() &&
    {
        m_functions.noteUnnamed(m_trace.problems());
        m_trace.events().finish();
        if (m_trace.problems().count(problem::outOfOrder) > 0)
            std::ranges::stable_sort(m_survey.records, {}, &Record::time);
        std::ranges::stable_sort(m_survey.streamGaps, {}, [](const StreamGap& gap) { return gap.range.begin; });
        return std::move(m_survey);
    }

private:
    const KnownType& typeOf(const StreamReader& reader)
    {
        KnownType& type = m_survey.types[reader.type()];
        if (type.name == emptyName) [[unlikely]] {
            const Meaning meaning = Meaning::of(reader.event());
            type = {meaning, m_names.intern(reader.event().name), m_names.intern(meaning.call)};
            if (meaning.kind == Kind::CallEnd)
                m_survey.endedCalls.insert(type.call);
        }
        return type;
    }

    void readValues(Record& record, const KnownType& type, const StreamReader& reader)
    {
        const Meaning& meaning = type.meaning;
        if (meaning.task)
            record.address = reader[*meaning.task].bits;
        if (meaning.task && meaning.taskName)
            nameTask(record.address, reader[*meaning.taskName].text());

        switch (meaning.kind) {
        case Kind::Run:
            m_running[record.cpu] = record.address;
            m_captures.noteSwitch(reader);
            break;
        case Kind::Idle:
            if (const auto running = m_running[record.cpu])
                m_survey.roster.task(*running).wasSeenIdle = true;
            break;
        case Kind::Mark:
            record.value = std::int32_t(m_names.intern(reader[*meaning.subject].text()));
            break;
        case Kind::Priority:
            record.value = std::int32_t(
                std::clamp<Wide>(meaning.subject->numberOf(reader[*meaning.subject].bits), INT32_MIN, INT32_MAX));
            break;
        case Kind::CallBegin:
            record.address = meaning.subject ? reader[*meaning.subject].bits : 0;
            nameObject(record.address, meaning.call);
            break;
        case Kind::FunctionEntry:
        case Kind::FunctionExit:
            record.value = std::int32_t(m_functions.nameOrAddress(reader[*meaning.subject].bits));
            break;
        default:
            break;
        }
    }

    void nameTask(Address address, std::string_view name)
    {
        // Zephyr logs this where it is built without names.
        if (name.empty() || name == "unknown")
            return;
        RecentName& recent = m_recentNames[(address ^ address >> 3 ^ address >> 9) % m_recentNames.size()];
        if (recent.address == address && recent.name == name)
            return;
        const NameId id = m_survey.roster.task(address).name = m_names.intern(name);
        recent = {address, m_names[id]};
    }

    /// Zephyr gives its objects no names, but a call says what kind one is: "semaphore 0x20001a40".
    void nameObject(Address address, std::string_view call)
    {
        if (address == 0)
            return;
        const auto [entry, isNew] = m_survey.roster.objects.try_emplace(address);
        if (!isNew)
            return;
        const std::string_view kind = before(call.starts_with("k_") ? call.substr(2) : call, "_");
        entry->second = m_names.intern(fmt::format("{} {}", kind, kernel::addressText(address)));
    }

    /// Nearly every event repeats its task's name.
    struct RecentName {
        Address address = 0;
        std::string_view name;
    };

    TraceBuilder& m_trace;
    NameTable& m_names;
    std::array<RecentName, 256> m_recentNames;
    AddressNames m_functions;
    Survey m_survey;
    CaptureCheck m_captures;
    kernel::StateTable<std::optional<Address>> m_running;
};

/// Tells the builder what each record means.
class Schedule {
public:
    Schedule(const Survey& survey, TraceBuilder& trace)
        : m_survey(survey)
        , m_builder(trace, survey.roster)
        , m_interruptRow(trace.names().intern("isr"))
    {
    }

    void add(const Record& record)
    {
        const rtos::Moment at{record.time, record.cpu};
        beginStreamGapsBefore(record.time);
        if (record.gap != kernel::none) [[unlikely]]
            endGap(at, m_survey.gaps[record.gap]);
        const KnownType& type = m_survey.types[record.type];
        m_builder.noteEvent(at);

        switch (type.meaning.kind) {
        case Kind::Run:
            m_builder.run(at, record.address);
            break;
        case Kind::Stop:
            if (type.meaning.task)
                m_builder.stop(at, record.address);
            else
                m_builder.stop(at);
            break;
        case Kind::Ready:
            m_builder.ready(at, record.address);
            break;
        case Kind::Block:
            m_builder.block(at, record.address);
            break;
        case Kind::End:
            m_builder.endTask(at, record.address);
            break;
        case Kind::Priority:
            m_builder.setPriority(at, record.address, record.value);
            break;
        case Kind::Enter:
            m_builder.enter(at, std::nullopt, m_interruptRow);
            break;
        case Kind::Exit:
            m_builder.exit(at);
            break;
        case Kind::CallBegin:
            if (m_survey.endedCalls.contains(type.call))
                m_builder.beginCall(at, {type.call, record.address});
            else
                m_builder.addTick(at, type.name);
            break;
        case Kind::CallEnd:
            m_builder.endCall(at, type.call);
            break;
        case Kind::FunctionEntry:
            m_builder.enterFunction(at, record.address, NameId(record.value));
            break;
        case Kind::FunctionExit:
            m_builder.leaveFunction(at, record.address, NameId(record.value));
            break;
        case Kind::Mark:
            m_builder.addMark(at, NameId(record.value));
            break;
        case Kind::Idle:
        case Kind::Tick:
            m_builder.addTick(at, type.name);
            break;
        }
    }

    void finish()
    {
        beginStreamGapsBefore(limits::nanos);
        for (const auto& [cpu, gap] : m_survey.finalGaps)
            m_builder.addFinalGap(cpu, gap.kind, gap.message);
        m_builder.finish();
    }

private:
    void beginStreamGapsBefore(Nanos time)
    {
        while (!m_gapsToBegin.empty() && m_gapsToBegin.front().range.begin < time) {
            const auto& [range, cpu, gap] = m_gapsToBegin.front();
            m_builder.beginGapOfStream(cpu, range, gap.kind, gap.message);
            m_gapsToBegin = m_gapsToBegin.subspan(1);
        }
    }

    void endGap(rtos::Moment at, const Gap& gap)
    {
        if (m_survey.hasSeveralStreams(at.cpu))
            m_builder.endGapOfStream(at);
        else
            m_builder.addGap(at, gap.kind, gap.message);
    }

    const Survey& m_survey;
    std::span<const StreamGap> m_gapsToBegin = m_survey.streamGaps;
    rtos::Builder m_builder;
    NameId m_interruptRow;
};

} // namespace

void loadFirmwareEvents(const Recording& recording, const ReadRequest& request, Progress& progress, TraceBuilder& trace)
{
    MergedStreams streams(recording);
    Surveyor surveyor(recording, request, trace);
    while (streams.takeSome(eventsBetweenReports, progress, [&](StreamReader& reader) { surveyor.take(reader); }))
        checkEventCount(surveyor.count());
    for (const Gap& gap : streams.gapsOfEmptyStreams())
        trace.problems().noteLoss({gap.kind, Loss::Anywhere()}, gap.message);

    Survey survey = std::move(surveyor).finish();
    if (isOfZephyr(recording.domains.front().layout))
        survey.roster.profile = &kernel::profile::zephyr;

    Schedule schedule(survey, trace);
    for (const Record& record : survey.records) {
        progress.throwIfCancelled();
        schedule.add(record);
    }
    // Their memory is free again before the tracks are finished, which is when a load needs the most.
    survey.records = {};
    schedule.finish();
}

} // namespace tickscope::ctf
