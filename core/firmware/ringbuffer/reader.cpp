#include "base/limits.h"
#include "base/text.h"
#include "firmware/ringbuffer/dumpline.h"
#include "formats/addressnames.h"
#include "formats/format.h"
#include "formats/linereader.h"
#include "trackers/slices/slicetracker.h"

#include <fmt/format.h>

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

namespace tickscope {

using namespace ringbuffer;

namespace {

constexpr std::int64_t defaultHertz = 240'000'000;
constexpr RowKind noticesRow{"notices"};

constexpr ProblemKind tornLine{"torn-line"};
constexpr ProblemKind reboot{"reboot"};
constexpr ProblemKind overwrittenEvents{"overwritten-events"};
constexpr ProblemKind otherEvent{"other-event"};
constexpr ProblemKind otherCore{"other-core"};
constexpr ProblemKind shortDump{"short-dump"};

/// Makes a 32-bit cycle counter run on.
class Unwrapper {
public:
    /// Whether the count is too far behind to be jitter, and not far enough for a wrap.
    bool isOfOtherCore(std::uint64_t count) const
    {
        constexpr std::uint64_t halfPeriod = std::uint64_t{1} << 31;
        return count < m_accepted && m_accepted - count > jitter && m_accepted - count < halfPeriod;
    }

    /// Time stands still, and goes on from that count.
    void changeCore(std::uint64_t count) { m_accepted = count; }

    std::int64_t unwrap(std::uint64_t count)
    {
        if (count < m_accepted && m_accepted - count <= jitter)
            return m_cycles;
        m_cycles += std::uint32_t(count - m_accepted);
        m_accepted = count;
        return m_cycles;
    }

private:
    static constexpr std::uint64_t jitter = 65'536;

    std::uint64_t m_accepted = 0;
    std::int64_t m_cycles = 0;
};

class DumpReader {
public:
    DumpReader(TraceBuilder& trace, std::int64_t hertz, const Symbols* symbols)
        : m_trace(trace)
        , m_hertz(hertz)
        , m_names(trace.names())
        , m_symbols(symbols)
        , m_addresses(symbols, trace.names())
        , m_records(trace.addRecords<Records>())
        , m_noticeLegend(trace.addNameLegend(SpanStyle::Warning))
    {
    }

    void take(const Line& line)
    {
        const auto event = parseEventLine(line.text);
        const std::string_view text = trimmed(line.text);
        if (auto header = parseHeader(line.text)) {
            beginDump(std::move(*header), line.number);
            ++m_trace.lines().structure;
        } else if (event && m_dump && m_dump->seen < m_header.lines) {
            takeEvent(*m_dump, *event, line);
        } else if (text.empty() || text.starts_with("cpu cycles") || text.starts_with("-----")) {
            ++m_trace.lines().structure;
        } else if (!event && m_dump && isDigit(text[0])) {
            notice(tornLine, line.number, "a line stops before its call site, and is no event");
            m_trace.problems().addLoss({tornLine, extentOfDamage(line), line.number});
        } else {
            m_trace.problems().skipLine(line.number, line.text);
            // Only a damaged event or header is a loss. Any other line is the firmware's own output.
            if (event || contains(text, "Dump iteration"))
                m_trace.problems().addLoss({problem::skippedLine, extentOfDamage(line), line.number});
        }
    }

    void finish()
    {
        endDump(true);
        addRunRows();
        m_addresses.noteUnnamed(m_trace.problems());
        const bool isAssumed = m_trace.draft().cycleClock && m_trace.draft().cycleClock->isAssumed;
        const std::string rate = formatValue(double(m_hertz), ValueUnit::Hertz);
        m_trace.addFact("dumps", std::to_string(m_records.dumps));
        m_trace.addFact("clock", isAssumed ? rate + ", assumed; --clock-hz sets it" : rate);

        m_trace.draft().isOfDumps = true;
        m_trace.finishTracks();
        showFirstDumpFirst();
    }

private:
    struct Dump {
        /// The line of its header.
        std::uint64_t line;
        /// The sequence number from which events are new.
        std::int64_t firstNew;
        std::uint32_t firstCall;
        /// How many of its events have been read.
        std::int64_t seen = 0;
        std::optional<std::int64_t> firstCycles;
        std::int64_t lastCycles = 0;
        bool followsLoss = false;
        bool mixesCores = false;
    };

    /// Where the pauses between the dumps leave only slivers of them, the whole trace shows nothing.
    void showFirstDumpFirst()
    {
        constexpr Nanos squashedBy = 50;
        Trace& trace = m_trace.draft();
        const auto hasDumps = [](const Row& row) { return row.calls && !row.calls->batches().empty(); };
        const auto run = std::ranges::find_if(trace.rows, hasDumps);
        if (run == trace.rows.end())
            return;

        const TimeRange dump = run->calls->batches().front().range;
        if (dump.length() > 0 && dump.length() < trace.range.length() / squashedBy)
            trace.busyRange = {dump.begin, dump.end + dump.length() / 10};
    }

    void beginRun(const std::string& function)
    {
        addRunRows();
        const int repeat = ++m_runsOf[function];
        m_runName = repeat == 1 ? function : fmt::format("{} #{}", function, repeat);
        m_calls.emplace(m_trace.addCalls());
        m_notices = &m_trace.addSpans();
        m_clock = {};
        m_now.reset();
    }

    void addRunRows()
    {
        if (!m_calls)
            return;
        placeNotices();
        m_trace.addRow({.kind = rowkind::calls, .name = m_runName, .calls = &m_calls->track(), .showsLoad = true});
        if (!m_notices->empty())
            m_trace.addRow(
                {.kind = noticesRow, .name = m_runName + " problems", .layers = {{m_notices, m_noticeLegend}}});
    }

    void beginDump(Header header, std::uint64_t line)
    {
        endDump(false);
        const bool isNewRun =
            !m_calls || header.function != m_header.function || header.iteration <= m_header.iteration;
        if (isNewRun)
            beginRun(header.function);
        m_dump = {line, isNewRun ? 0 : m_header.total, m_calls->track().size()};
        m_header = std::move(header);
        ++m_records.dumps;
    }

    /// Only the dump's first event can tell whether the target has started again.
    void checkContinuity(Dump& dump, std::uint64_t firstCount)
    {
        const bool totalHasDropped = m_header.total < dump.firstNew;
        // Until the ring wraps, every dump begins with the same event.
        const bool firstEventHasChanged = m_header.total == m_header.lines && firstCount != m_firstCount;
        if (dump.firstNew > 0 && (totalHasDropped || firstEventHasChanged)) {
            dump.firstNew = 0;
            m_trace.draft().clockBreaks.push_back(m_now.value_or(0));
            noticeAhead(reboot, dump.line, "the target rebooted, so the time since the last dump is unknown");
        }

        m_firstCount = firstCount;
        if (const std::int64_t lost = m_header.total - m_header.lines - dump.firstNew; lost > 0) {
            noticeAhead(overwrittenEvents, dump.line,
                        fmt::format("{} events were overwritten before dump {}", lost, m_records.dumps));
            dump.followsLoss = true;
        }
    }

    void takeEvent(Dump& dump, const EventLine& event, const Line& line)
    {
        if (dump.seen == 0)
            checkContinuity(dump, event.cycles);
        const std::int64_t sequenceNumber = m_header.total - m_header.lines + dump.seen;
        ++dump.seen;
        if (sequenceNumber < dump.firstNew) {
            ++m_trace.lines().structure;
            return;
        }

        if (event.type != 'E' && event.type != 'X') {
            m_trace.problems().note(otherEvent, line.number, "an event that is neither E nor X was ignored", m_now);
            return;
        }

        const Nanos now = advanceTime(dump, event.cycles, line.number);
        m_trace.events().append(now, line.offset, m_names.intern(event.type == 'E' ? "entry" : "exit"));
        const NameId name = nameOf(event.function, line.number);
        if (event.type == 'X') {
            leave(name, dump.lastCycles, now, line.number);
            return;
        }

        m_calls->begin({.start = now, .name = name, .line = line.number, .ticks = dump.lastCycles});
        m_calls->track().setCallSite(callSiteOf(event.callSite));
    }

    /// Returns the time of a new event with that count, and gives it to the problems that were waiting for one.
    Nanos advanceTime(Dump& dump, std::uint64_t count, std::uint64_t line)
    {
        if (dump.firstCycles && m_clock.isOfOtherCore(count))
            changeCore(dump, count, line);
        dump.lastCycles = m_clock.unwrap(count);
        dump.firstCycles = dump.firstCycles.value_or(dump.lastCycles);

        const Nanos previous = m_now.value_or(-limits::nanos);
        const Nanos now = ticksToNanos(dump.lastCycles, m_hertz);
        m_now = now;
        if (std::exchange(dump.followsLoss, false))
            m_trace.problems().addLoss({overwrittenEvents, TimeRange{previous, now + 1}, dump.line});
        placeNotices();
        return now;
    }

    NameId nameOf(std::string_view function, std::uint64_t line)
    {
        const auto address = parseAddress(function);
        const NameId named = address ? m_addresses.functionAt(*address, line) : emptyName;
        return m_names.intern(functionName(named != emptyName ? m_names[named] : function));
    }

    /// As gdb would have printed it: "dwt_isr()+173".
    NameId callSiteOf(std::string_view site)
    {
        const auto address = m_symbols ? parseAddress(site) : std::nullopt;
        const auto caller = address ? m_symbols->find(*address) : std::nullopt;
        if (!caller)
            return m_names.intern(site);
        const NameId name = m_addresses.functionAt(*address, 0);
        return m_names.intern(fmt::format("{}+{}", m_names[name], *address - m_symbols->startOf(*caller)));
    }

    /// Each core has a counter of its own, so nothing can be measured from before this event to after it.
    void changeCore(Dump& dump, std::uint64_t count, std::uint64_t line)
    {
        notice(otherCore, line,
               fmt::format("the counter drops within dump {}, so it is the other core's; the calls open there and the "
                           "dump have no duration",
                           m_records.dumps));
        while (m_calls->hasOpenCalls())
            loseExit(m_calls->cutOff(m_now.value_or(0)));
        m_clock.changeCore(count);
        m_trace.draft().clockBreaks.push_back(m_now.value_or(0));
        dump.mixesCores = true;
    }

    void leave(NameId name, std::int64_t cycles, Nanos now, std::uint64_t line)
    {
        if (!m_calls->isOpen(name)) {
            notice(problem::unmatchedExit, line,
                   fmt::format("{} exits with no entry, which was ignored", m_names[name]));
            return;
        }

        m_calls->cutOffWithin(name, now, [this](const OpenCall& call) { loseExit(call); });
        m_calls->end(now, cycles - m_calls->innermost().ticks);
    }

    void loseExit(const OpenCall& call) { noteLostExit(m_trace, call, call.line); }

    void noteShortDump(const Dump& dump, bool isLast)
    {
        notice(shortDump, dump.line,
               fmt::format("dump {} has {} of its {} events", m_records.dumps, dump.seen, m_header.lines));

        // A line that is missing makes the later ones seem old, so the whole dump is in doubt.
        const Nanos start = ticksToNanos(dump.firstCycles.value_or(0), m_hertz);
        const Nanos doubtFrom = dump.firstCycles ? start - 1 : m_now.value_or(-limits::nanos);
        const Nanos doubtUntil = isLast ? limits::nanos : m_now.value_or(0) + 1;
        m_trace.problems().addLoss({shortDump, TimeRange{doubtFrom, doubtUntil}, dump.line});
    }

    void endDump(bool isLast)
    {
        const auto dump = std::exchange(m_dump, std::nullopt);
        if (!dump)
            return;
        if (dump->seen < m_header.lines)
            noteShortDump(*dump, isLast);
        if (!dump->firstCycles)
            return;

        const TimeRange range{ticksToNanos(*dump->firstCycles, m_hertz), ticksToNanos(dump->lastCycles, m_hertz)};
        while (m_calls->hasOpenCalls()) {
            const OpenCall call = m_calls->cutOff(range.end);
            noteMissingExit(m_trace, call, call.line);
        }
        const auto span = dump->mixesCores ? std::nullopt : std::optional(dump->lastCycles - *dump->firstCycles);
        if (const auto end = m_calls->track().size(); end > dump->firstCall)
            m_calls->track().addBatch({dump->firstCall, end, range, span, std::uint32_t(m_records.dumps)});
    }

    /// Notes a problem at the time of the last event, or of the next if there has been none.
    void notice(ProblemKind kind, std::uint64_t line, std::string message)
    {
        noticeAhead(kind, line, std::move(message));
        if (m_now)
            placeNotices();
    }

    /// Notes a problem that gets the time of the next event.
    void noticeAhead(ProblemKind kind, std::uint64_t line, std::string message)
    {
        m_pending.push_back({kind, 1, line, std::move(message)});
    }

    void placeNotices()
    {
        for (Problem& problem : m_pending) {
            problem.time = m_now;
            if (m_now)
                m_notices->appendTick(*m_now, m_names.intern(problem.message));
            m_trace.problems().add(std::move(problem));
        }

        m_pending.clear();
    }

    TraceBuilder& m_trace;
    std::int64_t m_hertz;
    NameTable& m_names;
    /// May be null.
    const Symbols* m_symbols;
    AddressNames m_addresses;
    Records& m_records;
    const Legend* m_noticeLegend;

    std::map<std::string, int> m_runsOf;
    std::string m_runName;
    std::optional<SliceTracker> m_calls;
    SpanTrack* m_notices = nullptr;
    Unwrapper m_clock;
    std::optional<Nanos> m_now;

    Header m_header;
    std::optional<Dump> m_dump;
    std::uint64_t m_firstCount = 0;

    std::vector<Problem> m_pending;
};

class EventParser : public LineParser {
public:
    explicit EventParser(std::shared_ptr<const Symbols> symbols)
        : m_symbols(std::move(symbols))
    {
    }

    EventText text(std::string_view line) override
    {
        const EventLine event = eventOf(line);
        return {fmt::format("{}, from {}, at cycle {}", event.function, event.callSite, event.cycles)};
    }

    EventFields fields(std::string_view line) override
    {
        const EventLine event = eventOf(line);
        m_fields.clear();
        m_fields.add("function", event.function);
        m_fields.add("call_site", event.callSite);
        m_fields.addNumber("cycles", event.cycles);
        return {.function = functionName(event.function), .address = m_address, .own = &m_fields};
    }

    std::string_view searchedText(std::string_view line) override
    {
        if (!m_symbols)
            return line;
        m_searched = fmt::format("{} {}", line, eventOf(line).function);
        return m_searched;
    }

private:
    EventLine eventOf(std::string_view line)
    {
        EventLine event = parseEventLine(line).value_or(EventLine{});
        m_address = m_symbols ? parseAddress(event.address) : std::nullopt;
        const bool isUnnamed = m_address && event.function == event.address;
        if (const auto function = isUnnamed ? m_symbols->find(*m_address) : std::nullopt) {
            m_function = m_symbols->nameOf(*function);
            event.function = m_function;
        }
        return event;
    }

    /// May be null.
    std::shared_ptr<const Symbols> m_symbols;
    std::optional<std::uint64_t> m_address;
    std::string m_function;
    std::string m_searched;

    FieldList m_fields;
};

void read(Input& input, const ReadRequest& request, TraceBuilder& trace)
{
    const auto given = request.options.hertz(clockHzOption);
    const std::int64_t hertz = given.value_or(defaultHertz);
    trace.draft().cycleClock = {hertz, !given};
    trace.draft().callTicksPerSecond = hertz;
    const auto makeParser = [symbols = request.symbols] { return std::make_unique<EventParser>(symbols); };
    readLines(input, DumpReader(trace, hertz, request.symbols.get()), trace, {makeParser});
}

} // namespace

extern const Format ringBufferFormat{
    .name = "ring-buffer",
    .title = "ring-buffer dump",
    .expects = "a line like \"Dump iteration 1 for function 'f': Dumping 8 events (total events recorded = 8)\"",
    .recognises = [](std::string_view head) { return countLines(head, parseHeader) > 0; },
    .read = read,
    .options = {&clockHzOption, &symbolsOption}};

} // namespace tickscope
