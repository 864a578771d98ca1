#include "base/limits.h"
#include "base/text.h"
#include "firmware/sof/logline.h"
#include "firmware/sof/totals.h"
#include "formats/format.h"
#include "formats/linereader.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace tickscope {

namespace sof {

const OptionSpec kernelLogOption{.name = "kmsg",
                                 .type = OptionType::File,
                                 .label = "SOF kernel log",
                                 .help = "The kernel log that names a SOF trace's components"};
const OptionSpec skipOption{.name = "skip-to-first-trace",
                            .type = OptionType::Flag,
                            .label = "Skip what an earlier SOF test left",
                            .help = "Drop a SOF trace's records before the first whose time is under 1 s",
                            .shortFlag = 's'};

namespace {

constexpr RowKind logRow{"log"};

constexpr ProblemKind staleRecord{"stale-record"};
constexpr ProblemKind tornRecord{"torn-record"};
constexpr ProblemKind timerWrap{"timer-wrap"};
constexpr ProblemKind firmwareReload{"firmware-reload"};
constexpr ProblemKind noNames{"no-names"};

/// A tick for a message that is no perf record.
struct MessageTick : Interval {
    NameId text = emptyName;
    LogLevel level = LogLevel::Info;

    static MessageTick from(const Span& span) { return {{span.start, span.end}, span.value, LogLevel(span.detail)}; }
    Span toSpan() const { return {start, end, text, std::uint32_t(level)}; }
};

/// A module's messages. Warnings and errors have tracks of their own, so that zooming out never hides one.
struct ModuleTracks {
    Track<MessageTick> plain;
    Track<MessageTick> warnings;
    Track<MessageTick> errors;

    Track<MessageTick>& of(LogLevel level)
    {
        if (level == LogLevel::Error)
            return errors;
        return level == LogLevel::Warning ? warnings : plain;
    }
};

Description describeMessage(const NameTable& names, const MessageTick& message)
{
    constexpr std::array titleByLevel{"Debug message", "Message", "Warning", "Error"};
    const std::string text(names[message.text]);
    return {.title = titleByLevel[std::size_t(message.level)], .facts = {{"Text", text}}, .eventHint = text};
}

/// The other wordings of "perf comp_copy", and a period of 0, are whole messages that give no load.
bool beginsPerfMessage(std::string_view text)
{
    return contains(text, " perf comp_copy samples") && !contains(text, " period 0 ");
}

/// What the record shows to have been lost, or nothing if all is well.
std::optional<std::string_view> describeLoss(const LogRecord& record, const std::optional<PerfMessage>& perf,
                                             bool isLineEnded)
{
    if (record.followsTornText)
        return "text before the line's last record was dropped";
    if (perf && perf->isTorn)
        return "a perf record is torn within its last number, and does not count";
    if (!perf && isLineEnded && beginsPerfMessage(record.text))
        return "a perf record lacks some of its figures, and does not count";
    if (contains(record.text, "messages dropped ---"))
        return "the firmware dropped messages here";
    return std::nullopt;
}

class LogReader {
public:
    LogReader(TraceBuilder& trace, const Widgets& widgets, bool skipsStale)
        : m_trace(trace)
        , m_widgets(widgets)
        , m_names(trace.names())
        , m_isSkipping(skipsStale)
    {
    }

    void take(const Line& line)
    {
        const auto record = parseLogRecord(line.text);
        m_hasBooted = m_hasBooted || contains(line.text, "*** Booting");
        if (!record) {
            takeOtherLine(line);
            return;
        }

        m_isSkipping = m_isSkipping && record->printedTime >= nanosPerSecond;
        if (m_isSkipping) {
            m_trace.problems().note(staleRecord, line.number, "dropped as the rest of an earlier test, as was asked");
            return;
        }

        const Nanos time = correct(record->printedTime, line.number);
        m_trace.events().append(time, line.offset, m_names.intern(levelTag(record->level)));
        const auto perf = parsePerfMessage(record->text);
        if (const auto loss = describeLoss(*record, perf, line.isEnded))
            m_trace.problems().noteLoss({tornRecord, Loss::moment(time), line.number}, *loss, time);
        if (!line.isEnded)
            m_trace.problems().noteLoss({problem::cutLine, Loss::AfterLastEvent(), line.number},
                                        "the last line has no line end, and may have been cut", time);

        const bool isWholePerfRecord = perf && !perf->isTorn && (line.isEnded || !seemsCut(*perf));
        if (isWholePerfRecord) {
            PerfRecord timed = perf->record;
            timed.time = time;
            m_components[perf->component].append(timed);
            m_goesOnAfterPeak = perf->goesOnAfterPeak;
        } else {
            addMessage(record->module(), record->level, time, record->text);
        }
        constexpr std::size_t mostRowsPerComponent = 3;
        TraceBuilder::checkRowCount(mostRowsPerComponent * m_components.size() + m_modules.size());
    }

    void finish()
    {
        Records& records = m_trace.addRecords<Records>();
        std::optional<std::uint32_t> pipeline;
        RowId group = 0;
        for (auto& [id, perf] : m_components) {
            if (pipeline != id.first)
                group = m_trace.addGroup(fmt::format("Pipeline {}", id.first));
            pipeline = id.first;

            const Widget widget = m_widgets.contains(id) ? m_widgets.at(id) : Widget();
            Component component{.key = fmt::format("{}-0x{:06x}", id.first, id.second),
                                .name = widget.name,
                                .records = std::move(perf),
                                .pipeline = id.first,
                                .core = widget.core};
            addCounter(component, "average", &PerfRecord::averageMcps, group);
            component.peakRow = addCounter(component, "peak", &PerfRecord::peakMcps, group);
            records.components.push_back(std::move(component));
        }

        std::ranges::sort(records.components, {}, &Component::key);
        m_trace.addFact("components", std::to_string(records.components.size()));
        addTotals(records, m_trace);
        addMessageRows();
        m_trace.shareAxis(rowkind::counter, ValueUnit::Mcps);
        m_trace.shareAxis(totalRow, ValueUnit::Mcps);
    }

private:
    void takeOtherLine(const Line& line)
    {
        if (trimmed(line.text).empty() || line.text.starts_with("*** Booting")) {
            ++m_trace.lines().structure;
            return;
        }
        m_trace.problems().skipLine(line.number, line.text);
        const bool isPartOfRecord = contains(line.text, " cpu avg ") || (!line.isEnded && line.text.starts_with("[ "));
        if (!m_isSkipping && (isPartOfRecord || contains(line.text, "messages dropped")))
            m_trace.problems().addLoss({problem::skippedLine, extentOfDamage(line), line.number});
    }

    /// Whether the peak has lost digits, on a last line that has no end.
    bool seemsCut(const PerfMessage& perf) const
    {
        return !perf.goesOnAfterPeak && (m_goesOnAfterPeak || perf.record.peakCycles < perf.record.averageCycles);
    }

    /// Makes time run on where the printed time falls back, because the timer wrapped or the firmware reloaded.
    Nanos correct(Nanos printed, std::uint64_t line)
    {
        const Nanos previous = std::exchange(m_previous, printed);
        const bool hasBooted = std::exchange(m_hasBooted, false);
        const Nanos drop = previous - printed;
        const Nanos toleratedDrop = hasBooted ? 0 : nanosPerSecond;
        if (drop <= toleratedDrop)
            return shifted(printed);

        // The timer has 32 bits, and runs at 38.4 MHz.
        constexpr Nanos timerPeriod = 111'848'106'667;
        constexpr Nanos latestBeforeWrap = 111'850'000'000;
        constexpr Nanos leastDropOfWrap = 50 * nanosPerSecond;
        const bool hasWrapped = !hasBooted && drop > leastDropOfWrap && previous <= latestBeforeWrap;
        m_shift = std::min(limits::nanos, m_shift + (hasWrapped ? timerPeriod : drop));

        const Nanos time = shifted(printed);
        if (hasWrapped)
            noteJump(timerWrap, line, time, "the timer wrapped; later times were corrected");
        else
            noteJump(firmwareReload, line, time,
                     "the firmware reloaded, and how long that took is unknown; -s drops what an earlier test left");
        return time;
    }

    Nanos shifted(Nanos printed) const { return std::min(limits::nanos, printed + m_shift); }

    void noteJump(ProblemKind kind, std::uint64_t line, Nanos time, std::string_view message)
    {
        m_trace.problems().note(kind, line, message, time);
        addMessage("wraps and reloads", LogLevel::Warning, time, message);
    }

    void addMessage(std::string_view module, LogLevel level, Nanos time, std::string_view text)
    {
        auto known = m_modules.find(module);
        if (known == m_modules.end())
            known = m_modules.emplace(module, ModuleTracks()).first;
        m_trace.addIfMissing(known->second.of(level)).append({{time, time}, m_names.intern(text), level});
    }

    RowId addCounter(const Component& component, std::string_view what, double (PerfRecord::*mcps)() const, RowId group)
    {
        CounterTrack& track = m_trace.addCounter();
        std::optional<Nanos> previous;
        component.forEachWindow([&](TimeRange window, const PerfRecord& record) {
            if (previous && window.begin != *previous)
                track.appendEnd(*previous);
            track.append(window.begin, (record.*mcps)());
            previous = window.end;
        });
        track.appendEnd(previous.value_or(0));
        return m_trace.addRow({.kind = rowkind::counter,
                               .name = fmt::format("{} {}", component.nameOrKey(), what),
                               .parent = group,
                               .counter = &track,
                               .unit = ValueUnit::Mcps,
                               .looksBack = true});
    }

    void addMessageRows()
    {
        if (m_modules.empty())
            return;

        const auto describe = [&names = m_trace.names()](const Span& tick) {
            return describeMessage(names, MessageTick::from(tick));
        };
        const Legend* plain = m_trace.addLegend({.style = SpanStyle::Tick, .describe = describe});
        const Legend* warning = m_trace.addLegend({.style = SpanStyle::Warning, .describe = describe});
        const Legend* error = m_trace.addLegend({.style = SpanStyle::Error, .describe = describe});

        const RowId group = m_trace.addGroup("Log messages");
        for (const auto& [module, tracks] : m_modules) {
            const std::vector<Layer> layers{{&tracks.plain.untyped(), plain},
                                            {&tracks.warnings.untyped(), warning},
                                            {&tracks.errors.untyped(), error}};
            m_trace.addRow({.kind = logRow, .name = module, .parent = group, .layers = layers});
        }
    }

    TraceBuilder& m_trace;
    const Widgets& m_widgets;
    NameTable& m_names;
    bool m_isSkipping;
    /// Whether a boot banner has come since the last record.
    bool m_hasBooted = false;
    /// Whether the last perf record had more after its peak, as all of one firmware's have or none.
    bool m_goesOnAfterPeak = false;
    /// The time that the last record printed.
    Nanos m_previous = 0;
    /// What is added to printed times, for the wraps and reloads so far.
    Nanos m_shift = 0;
    std::map<ComponentId, Column<PerfRecord>> m_components;
    std::map<std::string, ModuleTracks, std::less<>> m_modules;
};

bool recognises(std::string_view head)
{
    const auto hasId = [](std::string_view line, std::string_view key) {
        for (auto rest = after(line, key); rest; rest = after(*rest, key)) {
            if (Scanner scanner(*rest); takeComponentId(scanner))
                return true;
        }

        return false;
    };

    // Any Zephyr log has such records, so SOF must show itself too.
    const auto isOfSof = [&](std::string_view line) {
        return hasId(line, "comp:") || hasId(line, "pipe:") || contains(line, "ll_schedule:");
    };
    return countLines(head, parseLogRecord) > 0 && countLines(head, isOfSof) > 0;
}

class RecordParser : public LineParser {
public:
    EventText text(std::string_view line) override { return {std::string(recordOf(line).text)}; }

    EventFields fields(std::string_view line) override
    {
        const LogRecord record = recordOf(line);
        m_fields.clear();
        m_fields.add("message", record.text);
        if (const auto perf = parsePerfMessage(record.text); perf && !perf->isTorn) {
            m_fields.add("comp", trimmed(before(after(record.text, "comp:").value_or(""), "perf")));
            m_fields.addNumber("avg", perf->record.averageCycles);
            m_fields.addNumber("peak", perf->record.peakCycles);
        }
        m_fields.addPairs(record.text);
        return {.task = record.module(), .own = &m_fields};
    }

private:
    static LogRecord recordOf(std::string_view line) { return parseLogRecord(line).value_or(LogRecord{}); }

    FieldList m_fields;
};

void read(Input& input, const ReadRequest& request, TraceBuilder& trace)
{
    const std::string kernelLog(request.options.text(kernelLogOption));
    const Widgets widgets = kernelLog.empty() ? Widgets() : readWidgets(kernelLog, input.progress());
    if (!kernelLog.empty() && widgets.empty())
        trace.problems().note(noNames, 0,
                              "the kernel log names no widget: record it with the snd_sof modules' debug messages on");
    readLines(input, LogReader(trace, widgets, request.options.flag(skipOption)), trace,
              {makeLineParser<RecordParser>});
}

} // namespace

} // namespace sof

extern const Format sofFormat{.name = "sof",
                              .title = "SOF mtrace",
                              .expects = "records like \"[    4.612041] <inf> component: ...\"",
                              .recognises = sof::recognises,
                              .read = sof::read,
                              .options = {&sof::kernelLogOption, &sof::skipOption},
                              .recognisesCompanion = sof::isKernelLog,
                              .companionOption = &sof::kernelLogOption};

} // namespace tickscope
