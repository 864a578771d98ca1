#include "model/tracebuilder.h"

#include "base/errors.h"
#include "base/limits.h"
#include "base/parallel.h"

#include <fmt/format.h>
#include <utility>

namespace tickscope {

void TraceBuilder::addFact(std::string name, std::string value)
{
    m_trace->facts.push_back({std::move(name), std::move(value)});
}

RowId TraceBuilder::addRow(Row row)
{
    checkRowCount(m_trace->rows.size());
    m_trace->rows.push_back(std::move(row));
    return RowId(m_trace->rows.size() - 1);
}

RowId TraceBuilder::addGroup(std::string name, std::optional<RowId> parent, bool sortsChildren)
{
    return addRow({.kind = rowkind::group, .name = std::move(name), .parent = parent, .sortsChildren = sortsChildren});
}

void TraceBuilder::checkRowCount(std::size_t count)
{
    if (count >= limits::rows)
        throw FileError(fmt::format("more threads or tracks than the limit of {}", limits::rows));
}

SpanTrack& TraceBuilder::addSpans(SpanTrack track)
{
    const std::scoped_lock lock(m_tracksMutex);
    return m_trace->m_spanTracks.emplace_back(std::move(track));
}

CounterTrack& TraceBuilder::addCounter()
{
    const std::scoped_lock lock(m_tracksMutex);
    return m_trace->m_counterTracks.emplace_back();
}

CallTrack& TraceBuilder::addCalls(CallTrack track)
{
    return m_trace->m_callTracks.emplace_back(std::move(track));
}

const Legend* TraceBuilder::addLegend(Legend legend)
{
    return &m_trace->m_legends.emplace_back(std::move(legend));
}

const Legend* TraceBuilder::addNameLegend(SpanStyle style)
{
    const auto nameOf = [&names = m_trace->names](std::uint32_t value) { return std::string(names[value]); };
    return addLegend({.style = style,
                      .colourName = nameOf,
                      .label = [nameOf](const Span& span) { return nameOf(span.value); },
                      .describe = [nameOf](const Span& span) { return Description{nameOf(span.value)}; }});
}

const Legend* TraceBuilder::addPlainLegend(SpanStyle style, const std::string& title)
{
    return addLegend({.style = style,
                      .colourName = [title](std::uint32_t) { return title; },
                      .label = [title](const Span&) { return title; },
                      .describe = [title](const Span&) { return Description{title}; }});
}

void TraceBuilder::extendRange(TimeRange covered)
{
    m_range = covered.united(m_range.value_or(covered));
}

void TraceBuilder::settleRange()
{
    Trace& trace = *m_trace;
    trace.events.finish();
    if (!trace.events.empty())
        extendRange(trace.events.range());
    trace.range = m_range.value_or(TimeRange{});
    findBusyRange();
}

void TraceBuilder::finishTracks()
{
    if (!m_finished)
        settleRange();
    Trace& trace = *m_trace;
    const TrackCounts done = m_finished.value_or(TrackCounts{});
    const TrackCounts all{trace.m_spanTracks.size(), trace.m_counterTracks.size(), trace.m_callTracks.size()};
    m_finished = all;

    // One list of tasks for all kinds of track keeps every core busy to the end.
    const std::size_t firstCounter = all.spans - done.spans;
    const std::size_t firstCalls = firstCounter + all.counters - done.counters;
    const std::size_t tasks = firstCalls + all.calls - done.calls;
    if (tasks == 0)
        return;
    forEachInParallel(tasks, trace.events.size(), [&](std::size_t task) {
        if (task < firstCounter)
            trace.m_spanTracks[done.spans + task].finishWithoutGrid();
        else if (task < firstCalls)
            trace.m_counterTracks[done.counters + task - firstCounter].finish();
        else
            trace.m_callTracks[done.calls + task - firstCalls].finish(trace.range.end);
    });
}

void TraceBuilder::shareAxis(RowKind kind, ValueUnit unit)
{
    finishTracks();
    const auto sharesIt = [&](const Row& row) { return row.counter && row.kind == kind && row.unit == unit; };

    ValueRange axis;
    for (const Row& row : m_trace->rows) {
        if (sharesIt(row))
            axis.include(row.counter->extremes());
    }
    for (Row& row : m_trace->rows) {
        if (sharesIt(row))
            row.sharedAxis = axis;
    }
}

void TraceBuilder::startOver()
{
    const auto dropped = std::exchange(m_trace, std::make_unique<Trace>());
    for (NameId id = 0; id < dropped->names.size(); ++id)
        m_trace->names.intern(dropped->names[id]);
    m_range.reset();
    m_finished.reset();
}

TracePointer TraceBuilder::finish(const TraceDisposal& dispose) &&
{
    finishTracks();
    if (!dispose)
        return std::move(m_trace);
    return {m_trace.release(), [dispose](const Trace* trace) { dispose(std::unique_ptr<const Trace>(trace)); }};
}

/// Leaves out a few events that are so far from the rest that the rest would be a sliver of the timeline.
void TraceBuilder::findBusyRange()
{
    constexpr std::size_t fewestEvents = 12;
    constexpr std::size_t eventsToEachStray = 1000;
    constexpr Nanos squashedBy = 8;
    constexpr Nanos wildFrom = 200;
    Trace& trace = *m_trace;
    const EventIndex& events = trace.events;
    trace.busyRange = trace.range;
    if (events.size() < fewestEvents)
        return;

    const std::size_t strays = 1 + events.size() / eventsToEachStray;
    const TimeRange core{events[strays].time, events[events.size() - 1 - strays].time};
    if (core.length() == 0 || events.range().length() / squashedBy <= core.length())
        return;

    const auto [first, last] = events.indexesIn({core.begin - core.length(), core.end + core.length()});
    trace.busyRange = {events[first].time, events[last - 1].time};

    // Chrome dates a few events back to before its recording began, which is nothing to warn of.
    if (events.range().length() / wildFrom <= core.length())
        return;

    const Nanos wild = first > 0 ? events.range().begin : events.range().end;
    const auto text = [&](Nanos time) { return formatTime(time, trace.unit); };
    const std::string message = fmt::format("an event at {} is far from the rest ({} to {}), and stretches the trace "
                                            "and its percentages: select a range",
                                            text(wild), text(trace.busyRange.begin), text(trace.busyRange.end));
    const std::size_t count = events.size() - (last - first);
    trace.problems.add({.kind = problem::wildTimestamp, .count = count, .message = message, .time = wild});
}

} // namespace tickscope
