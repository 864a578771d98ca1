#include "base/text.h"
#include "firmware/tsc/records.h"
#include "formats/format.h"
#include "formats/linereader.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

namespace tickscope {

namespace tsc {
namespace {

constexpr RowKind tscRow{"tsc"};

/// A pair of events on the timeline.
struct PairSpan : Interval {
    /// An index into Records::transitions, and one into that transition's pairs.
    std::uint32_t transition = 0;
    std::uint32_t pair = 0;

    static PairSpan from(const Span& span) { return {{span.start, span.end}, span.value, span.detail}; }
    Span toSpan() const { return {start, end, transition, pair}; }
};

std::string titleOf(const Transition& transition)
{
    return transition.start + " -> " + transition.end;
}

Description describePair(const Records& records, const PairSpan& span)
{
    const Transition& transition = records.transitions[span.transition];
    const std::string delta = formatDuration(transition.pairs[span.pair].delta, TimeUnit::Ticks);
    return {.title = titleOf(transition), .facts = {{"Net delta", delta}}, .eventHint = transition.start};
}

Legend legendOfPairs(const Records& records)
{
    const auto title = [&records](std::uint32_t transition) { return titleOf(records.transitions[transition]); };
    return {.colourName = title,
            .label = [title](const Span& span) { return title(PairSpan::from(span).transition); },
            .describe = [&records](const Span& span) { return describePair(records, PairSpan::from(span)); }};
}

struct EventLine {
    std::string_view thread;
    std::string_view name;
    std::uint64_t ticks;
};

/// "0<TAB>CALL_START_EVAL<TAB>42602597860025", or the same with no thread.
std::optional<EventLine> parseLine(std::string_view line)
{
    line = trimmed(line);
    Scanner scanner(line);
    scanner.skip('-');
    const bool hasThread = !scanner.takeWhile(isDigit).empty();
    const std::string_view thread = line.substr(0, line.size() - scanner.rest().size());
    const bool isLoneMinus = !hasThread && !thread.empty();
    if (isLoneMinus)
        return std::nullopt;
    if (hasThread && !scanner.skip('\t'))
        return std::nullopt;

    const std::string_view name =
        scanner.takeWhile([](char c) { return (c >= 'A' && c <= 'Z') || c == '_' || isDigit(c); });
    const auto ticks = scanner.field<std::uint64_t>("\t");
    if (!ticks || !scanner.atEnd() || name.empty() || !isLetter(name[0]))
        return std::nullopt;
    return EventLine{hasThread ? thread : "0", name, *ticks};
}

struct Meaning {
    /// Unset for an event in no category.
    std::optional<std::size_t> category;
    bool isStart = false;
};

Meaning meaningOf(std::string_view name)
{
    for (std::size_t index = 0; index < categories.size(); ++index) {
        if (name.starts_with(categories[index].start) || name.starts_with(categories[index].end))
            return {index, name.starts_with(categories[index].start)};
    }

    return {};
}

/// An event in no category whose name is "X_START" or "X_END".
struct OwnEdge {
    std::string_view span;
    bool isStart = false;
};

std::optional<OwnEdge> ownEdgeOf(std::string_view name)
{
    for (const std::string_view suffix : {"_START", "_END"}) {
        if (name.ends_with(suffix))
            return OwnEdge{name.substr(0, name.size() - suffix.size()), suffix == "_START"};
    }
    return std::nullopt;
}

/// Tells a torn event from the program's own output, which shares the log.
bool isPartOfEvent(const Line& line)
{
    Scanner scanner(line.text);
    const bool beginsWithNumber = scanner.integer<std::uint64_t>().has_value();
    const bool mayBeThreadColumn = !line.isEnded || scanner.skip('\t');
    if (beginsWithNumber && mayBeThreadColumn)
        return true;
    return std::ranges::any_of(categories, [&](const Category& category) {
        return contains(line.text, category.start) || contains(line.text, category.end);
    });
}

class LogReader {
public:
    LogReader(TraceBuilder& trace, std::int64_t hertz)
        : m_trace(trace)
        , m_hertz(hertz)
        , m_names(trace.names())
        , m_records(trace.addRecords<Records>())
    {
    }

    void take(const Line& line)
    {
        const auto event = parseLine(line.text);
        const std::string_view text = trimmed(line.text);
        if (event && (line.isEnded || hasAllDigits(event->ticks))) {
            takeEvent(*event, line.offset);
        } else if (event) {
            m_trace.problems().noteLoss({problem::cutLine, Loss::AfterLastEvent(), line.number},
                                        "the last line has no line end and its number seems cut, so it was skipped");
        } else if (text.empty() || text == "event\ttime") {
            ++m_trace.lines().structure;
        } else {
            m_trace.problems().skipLine(line.number, line.text);
            if (isPartOfEvent(line))
                m_trace.problems().addLoss({problem::skippedLine, extentOfDamage(line), line.number});
        }
    }

    void finish()
    {
        const Legend* missed = m_trace.addNameLegend(SpanStyle::Warning);
        const Legend* legend = m_trace.addLegend(legendOfPairs(m_records));
        const Legend* own = m_trace.addNameLegend(SpanStyle::Named);
        for (Thread& thread : m_threads) {
            const RowId group = m_trace.addGroup("Thread " + thread.name);
            auto& rows = m_records.rows.emplace_back();
            for (std::size_t category = 0; category < categories.size(); ++category) {
                if (const auto& open = thread.open[category])
                    miss(thread, open->name, MissReason::NoEnd, open->time);
                if (thread.spans[category].exists())
                    rows[category] =
                        m_trace.addRow({.kind = tscRow,
                                        .name = fmt::format("{} ({})", categories[category].name, thread.name),
                                        .parent = group,
                                        .layers = {{&thread.spans[category].untyped(), legend}}});
            }

            addOwnSpanRows(thread, group, own);
            if (thread.missed)
                m_trace.addRow({.kind = tscRow,
                                .name = fmt::format("missed events ({})", thread.name),
                                .parent = group,
                                .layers = {{thread.missed, missed}}});
        }

        m_trace.addFact("threads", std::to_string(m_threads.size()));
    }

private:
    /// The start or the end of a pair.
    struct Stamp {
        NameId name;
        Nanos time;
        /// Its ticks less the flushes until then, plus what has been deducted since. Arithmetic wraps.
        std::uint64_t netTicks;
    };

    /// The spans of one X_START and X_END, which may nest.
    struct OwnSpans {
        std::vector<Nanos> openStarts;
        Column<Span> closed;
    };

    struct Thread {
        std::string name;
        std::array<std::optional<Stamp>, categories.size()> open;
        std::array<Track<PairSpan>, categories.size()> spans;
        SpanTrack* missed = nullptr;
        std::map<std::string_view, OwnSpans> ownSpans;
    };

    /// What is known of an event's name.
    struct EventType {
        Meaning meaning;
        MissedEvent* missed = nullptr;
        /// If it is an end, the indexes of the transitions to it, by the name of their start.
        std::unordered_map<NameId, std::uint32_t> transitions;
    };

    /// A number that has lost a digit is a tenth of the one before it at most.
    bool hasAllDigits(std::uint64_t ticks) const { return m_lastTicks && ticks > *m_lastTicks / 2; }

    Thread& threadOf(std::string_view name)
    {
        if (m_thread < m_threads.size() && m_threads[m_thread].name == name)
            return m_threads[m_thread];
        const auto [entry, isNew] = m_threadIds.try_emplace(std::string(name), std::uint32_t(m_threads.size()));
        if (isNew) {
            TraceBuilder::checkRowCount(2 * m_threads.size());
            m_threads.push_back({std::string(name)});
        }

        m_thread = entry->second;
        return m_threads[m_thread];
    }

    void takeEvent(const EventLine& event, Place place)
    {
        m_firstTicks = m_firstTicks.value_or(event.ticks);
        m_lastTicks = event.ticks;
        const Nanos time = ticksToNanos(std::int64_t(event.ticks - *m_firstTicks), m_hertz);
        const NameId name = m_names.intern(event.name);
        m_trace.events().append(time, place, name);
        while (m_eventTypes.size() <= name)
            m_eventTypes.push_back({meaningOf(m_names[NameId(m_eventTypes.size())])});
        const auto [category, isStart] = m_eventTypes[name].meaning;
        Thread& thread = threadOf(event.thread);
        if (!category) {
            // The report of `tsc` counts these as missed, as tsc_stats.py does.
            const auto edge = ownEdgeOf(m_names[name]);
            if (edge && pairOwn(thread, *edge, time))
                countMiss(name, MissReason::Unknown, time);
            else
                miss(thread, name, MissReason::Unknown, time);
            return;
        }

        const Stamp stamp{name, time, event.ticks - m_flushed};
        const auto open = std::exchange(thread.open[*category], std::nullopt);
        if (isStart) {
            if (open)
                miss(thread, open->name, MissReason::NoEnd, open->time);
            thread.open[*category] = stamp;
        } else if (open) {
            close(thread, *category, *open, stamp);
        } else {
            miss(thread, name, MissReason::NoStart, time);
        }
    }

    void close(Thread& thread, std::size_t category, const Stamp& start, const Stamp& end)
    {
        const std::uint64_t delta = end.netTicks - start.netTicks;

        // The time spent flushing the log counts for no pair, and that spent compiling not for the call around it.
        if (category == FlushCategory)
            m_flushed += delta;
        auto& call = thread.open[CallCategory];
        if (call && category == EvalCompileCategory)
            call->netTicks += delta;

        const auto [entry, isNew] =
            m_eventTypes[end.name].transitions.try_emplace(start.name, std::uint32_t(m_records.transitions.size()));
        if (isNew)
            m_records.transitions.push_back(
                {category, std::string(m_names[start.name]), std::string(m_names[end.name])});
        Column<TimedPair>& pairs = m_records.transitions[entry->second].pairs;
        const TimeRange range{start.time, std::max(start.time, end.time)};
        m_trace.addIfMissing(thread.spans[category])
            .append({{range.begin, range.end}, entry->second, std::uint32_t(pairs.size())});
        pairs.append({range, std::int64_t(delta), m_thread});
    }

    /// Returns false for an end that has no start.
    bool pairOwn(Thread& thread, const OwnEdge& edge, Nanos time)
    {
        const auto known = thread.ownSpans.find(edge.span);
        if (edge.isStart) {
            TraceBuilder::checkRowCount(thread.ownSpans.size());
            thread.ownSpans[edge.span].openStarts.push_back(time);
            return true;
        }
        if (known == thread.ownSpans.end() || known->second.openStarts.empty())
            return false;

        OwnSpans& spans = known->second;
        const Nanos start = spans.openStarts.back();
        spans.openStarts.pop_back();
        spans.closed.append(
            AsyncSpan{{start, std::max(start, time)}, m_names.intern(edge.span), time >= start}.toSpan());
        return true;
    }

    void addOwnSpanRows(Thread& thread, RowId group, const Legend* legend)
    {
        for (auto& [name, spans] : thread.ownSpans) {
            for (const Nanos start : spans.openStarts)
                spans.closed.append(AsyncSpan{{start, start}, m_names.intern(name), false}.toSpan());
            Row row{.kind = rowkind::async, .name = fmt::format("{} ({})", name, thread.name), .parent = group};
            for (SpanTrack& lane : packIntoLanes(std::move(spans.closed)))
                row.layers.push_back({&m_trace.addSpans(std::move(lane)), legend});
            m_trace.addRow(std::move(row));
        }
    }

    void countMiss(NameId name, MissReason reason, Nanos time)
    {
        MissedEvent*& missed = m_eventTypes[name].missed;
        if (!missed)
            missed = &m_records.missed.try_emplace(std::string(m_names[name]), MissedEvent{reason}).first->second;
        missed->times.push_back(time);
    }

    void miss(Thread& thread, NameId name, MissReason reason, Nanos time)
    {
        countMiss(name, reason, time);
        if (!thread.missed)
            thread.missed = &m_trace.addSpans();
        thread.missed->appendTick(time, name);
    }

    TraceBuilder& m_trace;
    std::int64_t m_hertz;
    NameTable& m_names;
    Records& m_records;
    std::vector<EventType> m_eventTypes;
    std::vector<Thread> m_threads;
    std::unordered_map<std::string, std::uint32_t> m_threadIds;
    /// The index of the last event's thread.
    std::uint32_t m_thread = 0;
    std::optional<std::uint64_t> m_firstTicks;
    std::optional<std::uint64_t> m_lastTicks;
    /// The ticks that all flushes so far have taken.
    std::uint64_t m_flushed = 0;
};

bool recognises(std::string_view head)
{
    const std::size_t known = countLines(head, [](std::string_view line) {
        const auto event = parseLine(line);
        return event && (meaningOf(event->name).category || ownEdgeOf(event->name));
    });
    const bool isOnlyLine = known == 1 && !contains(trimmed(head), "\n");
    return known >= 2 || isOnlyLine;
}

class EventParser : public LineParser {
public:
    EventText text(std::string_view line) override { return {std::to_string(eventOf(line).ticks)}; }

    EventFields fields(std::string_view line) override
    {
        const EventLine event = eventOf(line);
        m_fields.clear();
        m_fields.addNumber("ticks", event.ticks);
        return {.task = m_fields.keep(fmt::format("thread {}", event.thread)), .own = &m_fields};
    }

private:
    static EventLine eventOf(std::string_view line) { return parseLine(line).value_or(EventLine{}); }

    FieldList m_fields;
};

void read(Input& input, const ReadRequest& request, TraceBuilder& trace)
{
    const auto hertz = request.options.hertz(clockHzOption);
    trace.draft().unit = hertz ? TimeUnit::Nanoseconds : TimeUnit::Ticks;
    readLines(input, LogReader(trace, hertz.value_or(nanosPerSecond)), trace, {makeLineParser<EventParser>});
}

} // namespace

} // namespace tsc

extern const Format tscFormat{.name = "tsc",
                              .title = "TSC event log",
                              .expects = "lines of a thread, an event and ticks, parted by tabs",
                              .recognises = tsc::recognises,
                              .read = tsc::read,
                              .options = {&clockHzOption}};

} // namespace tickscope
