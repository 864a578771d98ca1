#include "trackers/rtos/callpairer.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace tickscope::rtos {

using namespace kernel;

CallPairer::Context& CallPairer::contextOf(const Caller& caller)
{
    if (!m_lastContext || m_lastContext->caller != caller) {
        TraceBuilder::checkRowCount(m_contexts.size());
        m_lastContext = &m_contexts[caller];
        m_lastContext->caller = caller;
    }
    return *m_lastContext;
}

CallPairer::Begin& CallPairer::open(const Caller& caller, NameId name, Nanos time)
{
    Context& context = contextOf(caller);
    Begin& begin = context.begins[name];
    // A second begin replaces the first.
    if (begin.start)
        cutOff(begin, time);
    if (!begin.isListed)
        m_listedBegins.push_back(&begin);
    begin = {.context = &context, .name = name, .start = time, .number = m_begun++, .isListed = true};
    return begin;
}

void CallPairer::cutOff(Begin& begin, Nanos time)
{
    const Nanos start = std::exchange(begin.start, std::nullopt).value_or(time);
    begin.context->slices.addWhole({start, std::max(start, time), begin.name, true});
    noteMissingExit(m_builder.trace(), {start, begin.name}, 0);
}

void CallPairer::begin(const Caller& caller, NameId name, Nanos time)
{
    open(caller, name, time);
}

void CallPairer::end(const Caller& caller, NameId name, Nanos time)
{
    Context& context = contextOf(caller);
    if (const auto start = std::exchange(context.begins[name].start, std::nullopt))
        context.slices.addWhole({*start, time, name});
    else
        noteUnmatchedExit(m_builder.trace(), time, 0);
}

std::vector<CallPairer::MarkerBegin>& CallPairer::openMarkers(NameId name)
{
    std::vector<MarkerBegin>& markers = m_markers[name];
    while (!markers.empty() && !markers.back().isOpen())
        markers.pop_back();
    return markers;
}

void CallPairer::beginMarker(const Caller& caller, NameId name, Nanos time)
{
    Begin& begin = open(caller, name, time);
    openMarkers(name).push_back({&begin, begin.number});
}

void CallPairer::endMarker(const Caller& caller, NameId name, Nanos time)
{
    const std::vector<MarkerBegin>& markers = openMarkers(name);
    if (markers.empty() || contextOf(caller).begins[name].start) {
        end(caller, name, time);
        return;
    }
    Begin& newest = *markers.back().begin;
    newest.context->handedOver.addWhole({std::exchange(newest.start, std::nullopt).value_or(time), time, name});
}

void CallPairer::enterFunction(const Caller& caller, NameId name, Nanos time)
{
    Context& context = contextOf(caller);
    if (!context.functions)
        context.functions.emplace(m_builder.trace().addCalls());
    context.functions->begin({time, name});
    if (!std::exchange(context.hasListedFunctions, true))
        m_listedFunctions.push_back(&context);
}

void CallPairer::leaveFunction(const Caller& caller, NameId name, Nanos time)
{
    if (auto& functions = contextOf(caller).functions)
        endFunction(m_builder.trace(), *functions, name, time);
    else
        noteUnmatchedExit(m_builder.trace(), time, 0);
}

void CallPairer::cutOffAll(Nanos time)
{
    for (Begin* begin : std::exchange(m_listedBegins, {})) {
        begin->isListed = false;
        if (begin->start)
            cutOff(*begin, time);
    }
    for (Context* context : std::exchange(m_listedFunctions, {})) {
        context->hasListedFunctions = false;
        auto& functions = context->functions;
        while (functions && functions->hasOpenCalls())
            noteMissingExit(m_builder.trace(), functions->cutOff(time), 0);
    }
}

void CallPairer::finish(Nanos traceEnd)
{
    cutOffAll(traceEnd);
    for (auto& [caller, context] : m_contexts)
        finish(context, traceEnd);
}

void CallPairer::finish(Context& context, Nanos traceEnd)
{
    TraceBuilder& trace = m_builder.trace();
    std::vector<const CallTrack*>& tracks = context.otherTracks;
    for (Slices* slices : {&context.slices, &context.handedOver}) {
        for (CallTrack& track : slices->nest(trace, traceEnd, false))
            tracks.push_back(&trace.addCalls(std::move(track)));
    }

    const CallTrack* functions = context.functions ? &context.functions->track() : nullptr;
    if (context.caller.type != Caller::Type::Task) {
        if (functions)
            tracks.push_back(functions);
        return;
    }
    CallTracks& own = m_builder.thread(context.caller.id).calls;
    own.functions = functions;
    if (!tracks.empty()) {
        own.markers = tracks.front();
        tracks.erase(tracks.begin());
    }
}

/// A row with no track yet.
Row CallPairer::rowOf(const Caller& caller)
{
    const std::vector<Row>& rows = m_builder.trace().draft().rows;
    if (caller.type == Caller::Type::Task) {
        const Thread& task = m_builder.thread(caller.id);
        const std::string name = fmt::format("{} (overlapping)", m_builder.trace().names()[task.name]);
        return {
            .kind = rowkind::calls, .name = name, .pid = task.pid, .parent = task.row, .hasAddress = task.hasAddress};
    }
    if (caller.type == Caller::Type::Interrupt) {
        const RowId interrupt = m_builder.activity(caller.id).row;
        const bool hasSeveralCpus = m_builder.records().cpus.size() > 1;
        const std::string where = hasSeveralCpus ? fmt::format(" on cpu{}", caller.cpu) : "";
        return {.kind = rowkind::calls, .name = rows[interrupt].name + where, .parent = interrupt};
    }

    const std::optional<RowId>& cpu = m_builder.cpu(caller.cpu).row;
    const std::string name = fmt::format("cpu{} {}calls", caller.cpu, caller.type == Caller::Type::Idle ? "idle " : "");
    return {.kind = rowkind::calls,
            .name = name,
            .parent = cpu ? rows[*cpu].parent : std::nullopt,
            .showsLoad = !m_builder.records().hasSwitches};
}

void CallPairer::addRows()
{
    for (const auto& [caller, context] : m_contexts) {
        for (const CallTrack* track : context.otherTracks) {
            Row row = rowOf(caller);
            row.calls = track;
            m_builder.trace().addRow(std::move(row));
        }
    }
}

} // namespace tickscope::rtos
