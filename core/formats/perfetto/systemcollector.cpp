#include "formats/perfetto/systemcollector.h"

#include "base/text.h"
#include "formats/perfetto/androidlog.h"
#include "formats/perfetto/systemcounters.h"

#include <algorithm>

namespace tickscope::perfetto {
namespace {

SpanStyle styleOf(const LogMessage& message)
{
    if (message.priority < LogMessage::warningPriority)
        return SpanStyle::Tick;
    return message.priority == LogMessage::warningPriority ? SpanStyle::Warning : SpanStyle::Error;
}

} // namespace

void SystemCollector::addCounters(const EventPacket& where, const Packet& packet)
{
    std::size_t item = 0;
    for (const CounterEvent& event : readCounterEvents(packet, m_recording.railNames)) {
        const Nanos time = m_log.timeOf(event.stamp.value_or(where.stamp), where);
        m_log.add(where, {time, time}, m_log.names().intern(event.type), item++);

        for (const CounterEvent::Reading& reading : event.readings) {
            Counter& counter = m_counters[reading.counter];
            if (!counter.track) {
                TraceBuilder::checkRowCount(m_counters.size());
                counter = {&m_trace.addCounter(), reading.fieldName()};
            }

            appendSample(*counter.track, time, reading.value);
        }
    }
}

void SystemCollector::addLog(const EventPacket& where, const Packet& packet)
{
    std::size_t item = 0;
    for (const LogMessage& message : readLogMessages(packet.payload)) {
        const Nanos time = m_log.timeOf(message.stamp, where);
        m_log.add(where, {time, time}, m_log.names().intern(LogMessage::type), item++);

        SpanTrack*& ticks = m_messages[styleOf(message)];
        if (!ticks)
            ticks = &m_trace.addSpans();
        ticks->appendTick(time, m_log.names().intern(message.tag.empty() ? LogMessage::type : message.tag));
    }
}

void SystemCollector::addRows()
{
    if (m_counters.empty() && m_messages.empty())
        return;
    const RowId group = m_trace.addGroup("System");

    Row log{.kind = rowkind::instants, .name = "Android log", .parent = group};
    for (const auto& [style, ticks] : m_messages)
        log.layers.push_back({ticks, m_trace.addNameLegend(style)});
    if (!log.layers.empty())
        m_trace.addRow(std::move(log));

    std::vector<Row> rows;
    rows.reserve(m_counters.size());
    for (const auto& [name, counter] : m_counters)
        rows.push_back({.kind = rowkind::counter,
                        .name = name,
                        .parent = group,
                        .counter = counter.track,
                        .eventHint = counter.fieldName});
    std::ranges::sort(rows, naturalLess, &Row::name);
    for (Row& row : rows)
        m_trace.addRow(std::move(row));
}

} // namespace tickscope::perfetto
