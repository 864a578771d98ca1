#include "formats/format.h"
#include "formats/linereader.h"
#include "formats/sof/logline.h"
#include "model/limits.h"
#include "model/text.h"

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

class LogReader {
public:
    LogReader(Trace& trace, const std::map<ComponentId, std::string>& widgets, bool skipsStale)
        : m_trace(trace)
        , m_widgets(widgets)
        , m_names(trace.names)
        , m_isSkipping(skipsStale)
    {
    }

    void take(const Line& line)
    {
        const auto record = parseLogRecord(line.text);
        if (!record && (trimmed(line.text).empty() || line.text.starts_with("*** Booting"))) {
            ++m_trace.lines.structure;
            return;
        }

        if (!record) {
            m_trace.problems.skipLine(line.number, line.text);
            return;
        }

        m_isSkipping = m_isSkipping && record->printedTime >= nanosPerSecond;
        if (m_isSkipping) {
            m_trace.problems.note("stale-record", line.number, "dropped as the rest of an earlier test, as was asked");
            return;
        }

        const Nanos time = correct(record->printedTime, line.number);
        m_trace.events.append(time, line.offset);
        if (record->followsTornText)
            m_trace.problems.note("torn-record", line.number, "text before the line's last record was dropped", time);
        if (!line.isEnded)
            m_trace.problems.note(problem::cutLine, line.number, "the last line has no line end, and may have been cut",
                                  time);
        if (auto perf = parsePerfRecord(record->text)) {
            perf->second.time = time;
            m_components[perf->first].append(perf->second);
        } else {
            addMessage(record->module(), record->level, time, record->text);
        }

        Trace::checkRowCount(3 * m_components.size() + m_modules.size());
    }

    void finish()
    {
        Records& records = m_trace.addRecords<Records>();
        std::optional<std::uint32_t> pipeline;
        RowId group = 0;
        for (auto& [id, perf] : m_components) {
            if (std::exchange(pipeline, id.first) != id.first)
                group = m_trace.addGroup(fmt::format("Pipeline {}", id.first));
            Component component{fmt::format("{}-0x{:06x}", id.first, id.second),
                                m_widgets.contains(id) ? m_widgets.at(id) : "", std::move(perf)};
            component.row = addCounter(component, "average", &PerfRecord::averageMcps, group);
            addCounter(component, "peak", &PerfRecord::peakMcps, group);
            records.components.push_back(std::move(component));
        }

        std::ranges::sort(records.components, {}, &Component::key);
        m_trace.facts.push_back({"components", std::to_string(records.components.size())});
        addMessageRows();
    }

private:
    static constexpr std::array inks{Ink::Tick, Ink::Warning, Ink::Error};

    Nanos correct(Nanos printed, std::uint64_t line)
    {
        // A 32-bit timer at 38.4 MHz.
        constexpr Nanos timerPeriod = 111'848'106'667;
        constexpr Nanos latestBeforeWrap = 111'850'000'000;
        const Nanos previous = std::exchange(m_previous, printed);
        if (previous - printed > nanosPerSecond) {
            const bool hasWrapped = previous - printed > 50 * nanosPerSecond && previous <= latestBeforeWrap;
            m_shift = std::min(limits::nanos, m_shift + (hasWrapped ? timerPeriod : previous - printed));
            const Nanos time = std::min(limits::nanos, printed + m_shift);
            const std::string_view message = hasWrapped ? "the timer wrapped; later times were corrected"
                                                        : "the firmware reloaded; how long that took is unknown";
            m_trace.problems.note(hasWrapped ? "timer-wrap" : "firmware-reload", line, message, time);
            addMessage("wraps and reloads", "wrn", time, message);
        }

        return std::min(limits::nanos, printed + m_shift);
    }

    void addMessage(std::string_view module, std::string_view level, Nanos time, std::string_view text)
    {
        auto known = m_modules.find(module);
        if (known == m_modules.end())
            known = m_modules.emplace(module, std::array{&m_trace.addSpans(), &m_trace.addSpans(), &m_trace.addSpans()})
                        .first;
        known->second[level == "err"   ? 2
                      : level == "wrn" ? 1
                                       : 0]
            ->appendTick(time, m_names.intern(text), level == "dbg" ? 1 : 0);
    }

    RowId addCounter(const Component& component, std::string_view what, double (PerfRecord::*mcps)() const, RowId group)
    {
        CounterTrack& track = m_trace.addCounter();
        for (const PerfRecord& record : component.records)
            track.append(record.time, (record.*mcps)());
        return m_trace.addRow(
            {.kind = "counter",
             .name = fmt::format("{} {}", component.name.empty() ? component.key : component.name, what),
             .parent = group,
             .counter = &track,
             .unit = "MCPS"});
    }

    void addMessageRows()
    {
        std::array<const Legend*, inks.size()> legends{};
        for (std::size_t level = 0; level < inks.size(); ++level) {
            legends[level] =
                m_trace.addLegend({.ink = inks[level], .describe = [&names = m_trace.names, level](const Span& tick) {
                                       const std::string text(names[tick.value]);
                                       return Description{level == 2         ? "Error"
                                                          : level == 1       ? "Warning"
                                                          : tick.detail != 0 ? "Debug message"
                                                                             : "Message",
                                                          {{"Text", text}},
                                                          std::nullopt,
                                                          text};
                                   }});
        }

        const auto group = m_modules.empty() ? std::nullopt : std::optional(m_trace.addGroup("Log messages"));
        for (const auto& [module, tracks] : m_modules) {
            Row row{.kind = "log", .name = module, .parent = group};
            for (std::size_t level = 0; level < inks.size(); ++level)
                row.layers.push_back({tracks[level], legends[level]});
            m_trace.addRow(std::move(row));
        }
    }

    Trace& m_trace;
    const std::map<ComponentId, std::string>& m_widgets;
    NameCache m_names;
    bool m_isSkipping;
    Nanos m_previous = 0;
    Nanos m_shift = 0;
    std::map<ComponentId, Column<PerfRecord>> m_components;
    std::map<std::string, std::array<SpanTrack*, inks.size()>, std::less<>> m_modules;
};

bool recognises(std::string_view head)
{
    const auto hasId = [](std::string_view line, std::string_view key) {
        for (auto rest = after(line, key); rest; rest = after(*rest, key)) {
            if (Scanner scanner(*rest); scanner.integer<std::uint32_t>() && scanner.skip(" 0x"))
                return true;
        }

        return false;
    };

    return countLines(head, parseLogRecord) > 0 && countLines(head, [&](std::string_view line) {
                                                       return hasId(line, "comp:") || hasId(line, "pipe:")
                                                           || contains(line, "ll_schedule:");
                                                   }) > 0;
}

void splitLine(EventText& event)
{
    if (const auto record = parseLogRecord(event.source)) {
        event.task = record->module();
        event.name = record->level;
        event.text = record->text;
    }
}

std::unique_ptr<Trace> read(Input& input, const ReadRequest& request)
{
    auto trace = std::make_unique<Trace>();
    const std::string kernelLog(request.options.text(kernelLogOption));
    const auto names =
        kernelLog.empty() ? std::map<ComponentId, std::string>() : readComponentNames(kernelLog, input.progress());
    if (!kernelLog.empty() && names.empty())
        trace->problems.note("no-names", 0,
                             "the kernel log names no widget: record it with the snd_sof modules' debug messages on");
    readLines(input, LogReader(*trace, names, request.options.flag(skipOption)), *trace, splitLine);
    return trace;
}

} // namespace

} // namespace sof

extern const Format sofFormat{"sof",
                              "SOF mtrace",
                              "records like \"[    4.612041] <inf> component: ...\"",
                              sof::recognises,
                              sof::read,
                              {&sof::kernelLogOption, &sof::skipOption},
                              sof::isKernelLog,
                              &sof::kernelLogOption};

} // namespace tickscope
