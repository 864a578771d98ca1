#include "formats/json/collector.h"

#include "base/limits.h"
#include "formats/losses.h"

#include <fmt/format.h>

#include <algorithm>

namespace tickscope::json {

namespace {

constexpr ProblemKind summaryRow{"summary-row"};

/// Clang ends its file with a sum for each name, as a slice from the start on a thread of its own.
bool isClangTotal(const TraceEvent& event)
{
    return event.name.starts_with("\"Total ") && contains(event.arguments, "\"count\"")
        && contains(event.arguments, "\"avg ");
}

/// The member with that key, or else one that dots lead to, as in "data.url". Empty if there is none.
std::string_view findArgument(std::string_view object, std::string_view wanted)
{
    std::string_view found;
    scanObject(object, [&](std::string_view key, std::string_view value) {
        if (key == wanted)
            found = value;
        else if (found.empty() && value.starts_with('{') && wanted.starts_with(std::string(key) + '.'))
            found = findArgument(value, wanted.substr(key.size() + 1));
    });
    return found;
}

std::string_view unquoted(std::string_view value)
{
    return value.starts_with('"') ? value.substr(1, value.size() - 2) : value;
}

std::optional<Nanos> microsecondsOf(std::string_view value)
{
    return parseScaled(unquoted(value), 3);
}

/// Chrome leaves out the duration of what was still running, and others give it -1.
bool hasDuration(const TraceEvent& event)
{
    return !event.duration.empty() && !unquoted(event.duration).starts_with('-');
}

/// The sum of ts and dur, rounded once. Rounded apart, a child that ends with its parent could outlast it.
Nanos endOf(const TraceEvent& event, Nanos start, Nanos duration)
{
    const auto isFinerThanNanos = [](std::string_view number) {
        const std::size_t point = number.find('.');
        const std::size_t decimals = point == npos ? 0 : number.size() - point - 1;
        const bool hasExponent = std::ranges::any_of(number, isLetter);
        return decimals > 3 || hasExponent;
    };
    if (!isFinerThanNanos(event.time) && !isFinerThanNanos(event.duration))
        return start + duration;

    constexpr int decimals = 12;
    constexpr Wide unitsInNanosecond = 1'000'000'000;
    const Wide end = parseScaledWide(unquoted(event.time), decimals).value_or(0)
                   + parseScaledWide(unquoted(event.duration), decimals).value_or(0);
    return std::max(start, roundedRatio(end, unitsInNanosecond));
}

} // namespace

bool Collector::readList(JsonStream& stream, std::size_t file)
{
    stream.skip('[');
    bool isWithinDamage = false;
    TraceEvent event;
    while (!stream.skip(']')) {
        if (stream.peek() == 0)
            return false;
        const Place place = JsonSource::placeOf(file, stream.offset());
        std::size_t length = 0;
        const auto scan = [&](std::string_view text) {
            length = event.scan(text);
            return length;
        };
        const bool isObject = stream.take(scan).has_value();

        // After damage, an object without a phase is among the damaged event's own arguments.
        const bool beginsEvent = !isWithinDamage || !event.phase.empty();
        if (isObject && beginsEvent) {
            add(event, place, stream);
            isWithinDamage = false;
            continue;
        }

        // Events may be in any order, so nothing says when the lost ones were.
        const bool isNewDamage = !isObject && beginsEvent;
        isWithinDamage = true;
        if (length == incomplete)
            m_trace.problems().noteLoss({problem::cutLine, Loss::Anywhere(), stream.line()},
                                        "the file ends within an event, which was dropped");
        if (isNewDamage && length != incomplete)
            skipUnreadable(stream);
        else
            stream.skipToNextObject();
    }
    return true;
}

/// What is not JSON is a damaged event, unless it is the last thing in a file with no closing bracket: a prompt.
void Collector::skipUnreadable(JsonStream& stream)
{
    const Loss loss{problem::skippedLine, Loss::Anywhere(), stream.line()};
    const bool beginsObject = stream.peek() == '{';
    m_trace.problems().note(loss.kind, loss.line, "this is not JSON, and was skipped up to the next event");
    stream.skipToNextObject();
    if (beginsObject || stream.peek() != 0)
        m_trace.problems().addLoss(loss);
}

void Collector::findThread(const TraceEvent& event)
{
    if (m_thread && event.pid == m_lastPid && event.tid == m_lastTid)
        return;
    m_lastPid = event.pid;
    m_lastTid = event.tid;
    const std::string pid = textOf(event.pid);
    const std::string tid = textOf(event.tid);
    auto& [process, thread] = m_threadByKey[pid + '\n' + tid];
    if (!thread) {
        TraceBuilder::checkRowCount(m_threadByKey.size());
        Process*& known = m_processByPid[pid];
        if (!known)
            known = &m_processes.emplace_back(Process{pid, std::ssize(m_processes)});
        process = known;
        thread = &process->threads.emplace_back(Thread{tid});
    }

    m_process = process;
    m_thread = thread;
}

void Collector::add(const TraceEvent& event, Place place, JsonStream& stream)
{
    findThread(event);
    const Phase phase = event.parsePhase();
    if (phase == Phase::Metadata) {
        m_undrawn.push_back({{-limits::nanos, place}, typeCalled(nameOf(event))});
        addMetadata(event);
        return;
    }

    if (phase == Phase::Other) {
        addUndrawn(event, place, stream);
        return;
    }

    if (phase == Phase::Complete && isClangTotal(event)) {
        m_undrawn.push_back({{-limits::nanos, place}, nameOf(event)});
        m_trace.problems().note(summaryRow, stream.line(),
                                fmt::format("{} is clang's own sum, and no call", excerpt(event.name)));
        return;
    }

    const auto time = microsecondsOf(event.time);
    const bool hasEnd = phase == Phase::Complete && hasDuration(event);
    const auto duration = hasEnd ? microsecondsOf(event.duration) : 0;
    if (!time || !duration || *time + *duration > limits::nanos) {
        m_trace.problems().noteLoss({problem::malformedEvent, Loss::Anywhere(), stream.line()},
                                    "an event has no usable ts or dur, and was skipped");
        return;
    }

    const TimeRange range{*time, hasEnd ? endOf(event, *time, *duration) : *time};
    m_range = range.united(m_range.value_or(range));
    const NameId name = nameOf(event);
    m_trace.events().append(*time, place, typeCalled(name));
    addTimed(event, phase, name, range, stream);
}

void Collector::addUndrawn(const TraceEvent& event, Place place, JsonStream& stream)
{
    m_undrawn.push_back({{microsecondsOf(event.time).value_or(-limits::nanos), place}, typeCalled(nameOf(event))});
    const std::string phase = event.phase.empty() ? "(none)" : excerpt(event.phase);
    m_trace.problems().note(otherPhase, stream.line(), fmt::format("events of phase {} are not drawn", phase));
}

void Collector::addTimed(const TraceEvent& event, Phase phase, NameId name, TimeRange range, JsonStream& stream)
{
    switch (phase) {
    case Phase::Complete:
        addComplete(event, name, range, stream);
        break;
    case Phase::Begin:
    case Phase::End:
        m_thread->slices.addEdge({range.begin, name, sliceStepOf(phase), stream.line(), groupedName(event, name)});
        break;
    case Phase::Instant:
        addInstant(range.begin, name);
        break;
    case Phase::Counter:
        addCounter(event, range.begin);
        break;
    case Phase::AsyncBegin:
    case Phase::AsyncEnd:
    case Phase::FlowStart:
    case Phase::FlowStep:
    case Phase::FlowEnd:
        addStep(event, phase, name, range.begin);
        break;
    case Phase::Metadata:
    case Phase::Other:
        break;
    }
}

NameId Collector::groupedName(const TraceEvent& event, NameId name)
{
    const std::string_view value =
        m_groupedBy.empty() || event.arguments.empty() ? "" : findArgument(event.arguments, m_groupedBy);
    if (value.empty())
        return emptyName;
    m_hasGrouped = true;
    return m_names.intern(fmt::format("{}: {}", m_names[name], textOf(value, m_scratch)));
}

void Collector::addComplete(const TraceEvent& event, NameId name, TimeRange range, JsonStream& stream)
{
    if (const NameId grouped = groupedName(event, name); grouped != emptyName)
        name = grouped;
    if (name == emptyName)
        name = m_names.intern(unnamedCall);
    if (hasDuration(event)) {
        m_thread->slices.addWhole({range.begin, range.end, name});
        return;
    }

    m_thread->slices.addWhole({range.begin, Slice::unclosed, name});
    const std::string message = fmt::format("{} has no duration, and is in no statistic", m_names[name]);
    m_trace.problems().note(problem::incompleteCall, stream.line(), message, range.begin);
}

void Collector::addInstant(Nanos time, NameId name)
{
    if (!m_thread->instants)
        m_thread->instants = &m_trace.addSpans();
    m_thread->instants->appendTick(time, name);
}

void Collector::addStep(const TraceEvent& event, Phase phase, NameId name, Nanos time)
{
    // An id such as {"local": "0x1"} means something only within its process.
    const std::uint64_t scope = contains(event.id, "local") ? hashText(m_process->pid) : 0;
    const std::uint64_t id = hashText(textOf(event.id, m_scratch));
    const std::uint64_t key = combineHashes(hashText(event.category), hashText(event.name), id, scope);

    if (phase == Phase::AsyncBegin || phase == Phase::AsyncEnd)
        m_asyncSpans.add({time, key, name, groupedName(event, name), m_process->number, phase == Phase::AsyncBegin});
    else
        m_flows.add({time, key, flowRoleOf(phase), &m_thread->row});
}

void Collector::addMetadata(const TraceEvent& event)
{
    if (textOf(event.name, m_scratch) == problem::lostInOriginal.name())
        noteLossInOriginal(0, m_trace.problems());

    std::string* named = nullptr;
    if (event.name == "\"thread_name\"")
        named = &m_thread->name;
    else if (event.name == "\"process_name\"")
        named = &m_process->name;
    else
        return;

    scanObject(event.arguments, [&](std::string_view key, std::string_view value) {
        if (key == "name")
            *named = textOf(value);
    });
}

void Collector::addCounter(const TraceEvent& event, Nanos time)
{
    scanObject(event.arguments, [&](std::string_view key, std::string_view text) {
        const auto value = parseReal(textOf(text, m_scratch));
        if (!value) {
            m_trace.problems().note(problem::malformedEvent, 0, "a counter's value is no number, and was skipped",
                                    time);
            return;
        }

        std::string name = textOf(event.name);
        if (!event.id.empty())
            name += '[' + textOf(event.id) + ']';
        if (key != "value")
            name += ' ' + std::string(key);

        CounterTrack*& track = m_process->counters[name];
        if (!track) {
            TraceBuilder::checkRowCount(m_process->counters.size());
            track = &m_trace.addCounter();
        }

        track->append(time, *value);
    });
}

bool Collector::isInOrderOfEnding() const
{
    return std::ranges::all_of(m_threadByKey, [](const auto& entry) {
        const auto& [process, thread] = entry.second;
        return thread->slices.areInOrderOfEnding();
    });
}

void Collector::addThreadRows(Thread& thread, RowId group, const Legend* instant, bool laterIsParent)
{
    const std::string title = thread.name.empty() ? "thread " + thread.tid : thread.name;
    const auto pid = thread.name.empty() ? std::nullopt : parseInteger<std::int64_t>(thread.tid);
    const Nanos traceEnd = m_range.value_or(TimeRange{}).end;

    std::size_t lane = 0;
    for (CallTrack& track : thread.slices.nest(m_trace, traceEnd, laterIsParent)) {
        const RowId row = m_trace.addRow({.kind = rowkind::calls,
                                          .name = lane == 0 ? title : fmt::format("{} (overlapping {})", title, lane),
                                          .pid = pid,
                                          .parent = group,
                                          .calls = &m_trace.addCalls(std::move(track)),
                                          .showsLoad = lane == 0});
        thread.row = thread.row.value_or(row);
        ++lane;
    }

    if (thread.instants) {
        const RowId row = m_trace.addRow({.kind = rowkind::instants,
                                          .name = title + " instants",
                                          .parent = group,
                                          .layers = {{thread.instants, instant}}});
        thread.row = thread.row.value_or(row);
    }
}

void Collector::addRows()
{
    if (!m_range)
        return;
    m_trace.extendRange(*m_range);
    for (const auto& [entry, type] : m_undrawn)
        m_trace.events().append(std::clamp(entry.time, m_range->begin, m_range->end), entry.place, type);
    const Legend* instant = m_trace.addNameLegend(SpanStyle::Tick);
    const Legend* async = m_trace.addNameLegend(SpanStyle::Named);
    auto asyncSpans = m_asyncSpans.pair(m_trace);
    const bool laterIsParent = isInOrderOfEnding();
    for (Process& process : m_processes) {
        const std::string title =
            process.name.empty() ? "Process " + process.pid : fmt::format("{} ({})", process.name, process.pid);
        const RowId group = m_trace.addGroup(title);
        for (Thread& thread : process.threads)
            addThreadRows(thread, group, instant, laterIsParent);
        for (auto& [name, spans] : asyncSpans[process.number])
            addLaneRows(m_trace, {.kind = rowkind::async, .name = std::string(name), .parent = group}, std::move(spans),
                        async);
        for (const auto& [name, track] : process.counters)
            m_trace.addRow({.kind = rowkind::counter, .name = name, .parent = group, .counter = track});

        const bool isGroupEmpty = group + 1 == m_trace.draft().rows.size();
        if (isGroupEmpty)
            m_trace.draft().rows.pop_back();
    }

    m_flows.addArrows(m_trace);
}

ThreadNames Collector::threadNames() const
{
    ThreadNames names;
    for (const Process& process : m_processes) {
        for (const Thread& thread : process.threads)
            names[{process.pid, thread.tid}] = thread.name;
    }
    return names;
}

} // namespace tickscope::json
