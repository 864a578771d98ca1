#include "formats/perfetto/trackcollector.h"

#include "base/hash.h"
#include "base/text.h"

#include <algorithm>

namespace tickscope::perfetto {
namespace {

constexpr Nanos nanosPerMicro = 1000;

Phase phaseOf(const TrackEvent& event)
{
    switch (event.type) {
    case TrackEvent::Type::Legacy:
        return phaseOfLetter(event.legacy.phase);
    case TrackEvent::Type::Begin:
        return Phase::Begin;
    case TrackEvent::Type::End:
        return Phase::End;
    case TrackEvent::Type::Instant:
        return Phase::Instant;
    case TrackEvent::Type::Counter:
        return Phase::Counter;
    case TrackEvent::Type::Unknown:
        break;
    }

    return Phase::Other;
}

/// Chrome leaves out the duration of what was still running, or gives it -1.
bool hasDuration(const TrackEvent& event)
{
    return event.legacy.durationMicros.value_or(-1) >= 0;
}

void addLossEdge(EventTrack& track, Nanos time, std::uint32_t sequence)
{
    track.slices.addEdge(
        {.time = time, .name = emptyName, .step = SliceEdge::Step::Loss, .line = 0, .writer = sequence});
}

FlowSteps::Role roleOf(const TrackEvent::FlowStep& step)
{
    if (step.begins)
        return FlowSteps::Role::Start;
    return step.ends ? FlowSteps::Role::End : FlowSteps::Role::Middle;
}

} // namespace

void TrackCollector::add(const EventPacket& where, const Packet& packet)
{
    const Address address = where.packet.address;
    PacketState state = m_recording.stateAt(where.sequence, address);
    const TrackEvent event(packet.payload, state);
    m_annotations.clear();
    event.addAnnotationsTo(m_annotations, state);

    const Phase phase = phaseOf(event);
    const Nanos time = timeOf(event, where, state);
    const std::int64_t micros = phase == Phase::Complete && hasDuration(event) ? *event.legacy.durationMicros : 0;
    const TimeRange range{time, checkedTime(time + Wide(micros) * nanosPerMicro)};
    const Placed placed{event, where, event.trackIn(m_recording.descriptors, state, where.sequence),
                        phase, range, m_log.names().intern(event.name)};

    for (std::size_t count = state.unknownIds() + event.straySamples; count > 0; --count)
        m_log.faults().note(unknownId, address, "refers to a name or a counter that the file does not have", time);

    const NameId type = m_log.names().intern(event.title(m_recording.descriptors));
    if (phase == Phase::Metadata || phase == Phase::Other)
        m_log.addUndrawn(where, time, type);
    else
        m_log.add(where, range, type);

    draw(placed);
    addSamples(placed, state);
    for (const TrackEvent::FlowStep& step : event.flows)
        m_flows.add({time, step.id, roleOf(step), &trackOf(placed).row});
}

Nanos TrackCollector::timeOf(const TrackEvent& event, const EventPacket& where, const PacketState& state)
{
    const auto ofMicros = [&](Wide micros) {
        return m_log.timeOf({checkedTime(micros * nanosPerMicro), clock::monotonic}, where);
    };
    if (!event.addedMicros)
        return event.micros ? ofMicros(*event.micros) : m_log.timeOf(where.stamp, where);

    Writer& writer = m_writers[where.sequence];
    if (const auto* thread = state.thread(); thread && thread->value.startGivenAt != writer.startGivenAt) {
        writer.startGivenAt = thread->value.startGivenAt;
        writer.micros = thread->value.startMicros.value_or(0);
    }

    writer.micros += *event.addedMicros;
    return ofMicros(writer.micros);
}

EventTrack& TrackCollector::trackOf(const Placed& placed)
{
    TraceBuilder::checkRowCount(m_tracks.ofEvents.size());
    EventTrack& track = m_tracks.ofEvents[placed.key];
    if (track.firstName == emptyName) {
        track.firstTime = placed.range.begin;
        track.firstName = placed.name;
    }

    return track;
}

/// The name, with the value of the annotation that calls are grouped by. Empty if the event in hand lacks that.
NameId TrackCollector::groupedName(NameId name)
{
    const auto value = m_groupedBy.text().empty() ? std::nullopt : m_annotations.text(m_groupedBy);
    if (!value)
        return emptyName;

    m_hasGrouped = true;
    return m_log.names().intern(fmt::format("{}: {}", m_log.names()[name], *value));
}

void TrackCollector::draw(const Placed& placed)
{
    const Nanos time = placed.range.begin;
    switch (placed.phase) {
    case Phase::Begin:
    case Phase::End:
        addEdge(placed);
        break;
    case Phase::Complete:
        addComplete(placed);
        break;
    case Phase::Instant:
        trackOf(placed).instants.append(
            {time, time, placed.name != emptyName ? placed.name : m_log.names().intern(unnamedEvent)});
        break;
    case Phase::Counter:
        if (placed.event.type == TrackEvent::Type::Legacy)
            addLegacyCounters(placed);
        break;
    case Phase::AsyncBegin:
    case Phase::AsyncEnd:
    case Phase::FlowStart:
    case Phase::FlowStep:
    case Phase::FlowEnd:
        addLegacyStep(placed);
        break;
    case Phase::Metadata:
        addMetadata(placed);
        break;
    case Phase::Other:
        m_log.faults().note(otherPhase, placed.where.packet.address,
                            "has an event of a type or a phase that is listed, but not drawn", time);
        break;
    }
}

void TrackCollector::addEdge(const Placed& placed)
{
    EventTrack& track = trackOf(placed);
    const std::uint32_t sequence = placed.where.sequence;
    SliceEdge edge{.time = placed.range.begin,
                   .name = placed.name,
                   .step = sliceStepOf(placed.phase),
                   .line = 0,
                   .writer = sequence};
    if (edge.isBegin()) {
        edge.title = groupedName(placed.name);
    } else if (placed.event.type == TrackEvent::Type::End) {
        // It ends the innermost call, whatever it is called itself.
        edge.name = emptyName;
    }

    // Edges are sorted by time, and a loss must stay between those that were written before it and after it.
    Writer& writer = m_writers[sequence];
    if (const auto loss = writer.losses.extract(&track))
        addLossEdge(track, std::clamp(edge.time, loss.mapped().begin, loss.mapped().end), sequence);

    Nanos& lastEdge = writer.lastEdges.try_emplace(&track, edge.time).first->second;
    lastEdge = std::max(lastEdge, edge.time);
    track.slices.addEdge(edge);
}

void TrackCollector::addComplete(const Placed& placed)
{
    NameId name = groupedName(placed.name);
    if (name == emptyName)
        name = placed.name != emptyName ? placed.name : m_log.names().intern(unnamedCall);

    const bool isComplete = hasDuration(placed.event);
    trackOf(placed).slices.addWhole({placed.range.begin, isComplete ? placed.range.end : Slice::unclosed, name});
    if (!isComplete)
        m_log.faults().note(problem::incompleteCall, placed.where.packet.address,
                            "has a call with no duration, which is in no statistic", placed.range.begin);
}

void TrackCollector::addLegacyStep(const Placed& placed)
{
    const TrackEvent& event = placed.event;
    const Nanos time = placed.range.begin;
    const std::int64_t pid = placed.key.owner.pid.value_or(Tracks::noProcess);
    const std::uint64_t key =
        combineHashes(hashText(event.categories), event.legacy.id.value_or(0), event.legacy.isIdLocal ? pid : 0);

    if (placed.phase == Phase::AsyncBegin) {
        const NameId name = placed.name != emptyName ? placed.name : m_log.names().intern(unnamedCall);
        m_tracks.asyncSpans.add({time, key, name, groupedName(name), pid, true});
    } else if (placed.phase == Phase::AsyncEnd) {
        m_tracks.asyncSpans.add({time, key, placed.name, emptyName, pid, false});
    } else {
        m_flows.add({time, combineHashes(key, hashText(event.name)), flowRoleOf(placed.phase), &trackOf(placed).row});
    }
}

void TrackCollector::addLegacyCounters(const Placed& placed)
{
    for (std::size_t index = 0; index < m_annotations.size(); ++index) {
        const auto value = m_annotations.valueAt(index);
        if (!value) {
            m_log.faults().note(problem::malformedEvent, placed.where.packet.address,
                                "has a counter's value that is no number, which was skipped", placed.range.begin);
            continue;
        }

        CounterKey key{{placed.key.owner.pid}, std::string(placed.event.name)};
        if (const auto id = placed.event.legacy.id)
            key.name += fmt::format("[{}]", *id);
        if (m_annotations.nameAt(index) != "value")
            key.name += fmt::format(" {}", m_annotations.nameAt(index));
        appendSample(counterOf(key), placed.range.begin, double(*value));
    }
}

void TrackCollector::addMetadata(const Placed& placed)
{
    static const FieldName nameField{"name"};

    const std::string_view name = m_annotations.text(nameField).value_or("");
    const auto& [pid, tid] = placed.key.owner;
    if (placed.event.name == "process_name" && pid)
        m_recording.descriptors.nameProcess(*pid, name);
    else if (placed.event.name == "thread_name" && pid && tid)
        m_recording.descriptors.nameThread(*pid, *tid, name);
}

void TrackCollector::addSamples(const Placed& placed, const PacketState& state)
{
    const Descriptors& descriptors = m_recording.descriptors;
    for (const auto& [uuid, given] : placed.event.samples) {
        const TrackDescriptor& described = descriptors.track(uuid);
        double value = given * double(described.multiplier);
        if (described.isIncremental) {
            Writer& writer = m_writers[placed.where.sequence];
            if (std::exchange(writer.clearedAt, state.clearedAt()) != state.clearedAt())
                writer.sums.clear();
            writer.sums[uuid] += value;
            value = writer.sums[uuid];
        }

        CounterTrack*& counter = m_countersByUuid[uuid];
        if (!counter) {
            const std::string name = described.name.empty() ? fmt::format("counter {}", uuid) : described.name;
            counter = &counterOf({descriptors.ownerOf(uuid), name, uuid});
        }

        appendSample(*counter, placed.range.begin, value);
    }
}

CounterTrack& TrackCollector::counterOf(const CounterKey& key)
{
    CounterTrack*& counter = m_tracks.counters[key];
    if (!counter) {
        TraceBuilder::checkRowCount(m_tracks.counters.size());
        counter = &m_trace.addCounter();
    }

    return *counter;
}

void TrackCollector::addLoss(std::uint32_t sequence, Nanos time)
{
    Writer& writer = m_writers[sequence];
    for (const auto& [track, lastEdge] : std::exchange(writer.lastEdges, {}))
        writer.losses[track] = {lastEdge, std::max(lastEdge, time)};
}

void TrackCollector::addRows(Nanos traceEnd, ProcessRows& processes)
{
    for (const auto& [pid, name] : m_recording.descriptors.processNames())
        processes.suggestName(pid, name);
    for (const auto& [sequence, writer] : m_writers) {
        for (const auto& [track, loss] : writer.losses)
            addLossEdge(*track, loss.end, sequence);
    }

    for (auto& [key, track] : m_tracks.ofEvents)
        track.slices.sortEdgesStably();

    addTrackRows(m_tracks, m_recording, traceEnd, processes, m_trace);
    m_flows.addArrows(m_trace);
}

} // namespace tickscope::perfetto
