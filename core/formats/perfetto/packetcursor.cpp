#include "formats/perfetto/packetcursor.h"

#include "base/errors.h"
#include "formats/perfetto/frameevent.h"
#include "io/file.h"

#include <fmt/format.h>

#include <array>

namespace tickscope::perfetto {
namespace {

const FieldName typeField{"type"};
const FieldName trackField{"track"};
const FieldName categoryField{"cat"};
const FieldName valueField{"value"};
const FieldName phaseField{"ph"};
const FieldName durationField{"dur"};
const FieldName idField{"id"};

} // namespace

void PacketCursor::open(const EventPacket& where)
{
    if (m_address == where.packet.address)
        return;

    m_address.reset();
    m_messages.clear();
    m_counterEvents.clear();
    const Packet& packet = m_packet.emplace(m_reader.read(where.packet));
    if (packet.kind == Payload::AndroidLog)
        m_messages = readLogMessages(packet.payload);
    else if (packet.kind != Payload::TrackEvent && packet.kind != Payload::Frame)
        m_counterEvents = readCounterEvents(packet, m_recording.railNames);
    m_address = where.packet.address;
}

const EventFields& PacketCursor::fields(const EventPacket& where, Place place)
{
    open(where);
    m_own.clear();
    m_fields = {.own = &m_own};

    const std::size_t item = place - where.packet.address;
    if (m_packet->kind == Payload::TrackEvent)
        readTrackEvent(where);
    else if (m_packet->kind == Payload::Frame)
        readFrame();
    else if (item < m_messages.size())
        readLogMessage(m_messages[item]);
    else if (item < m_counterEvents.size())
        readCounters(m_counterEvents[item]);
    else
        throw FileError(fileHasChanged);
    return m_fields;
}

void PacketCursor::readTrackEvent(const EventPacket& where)
{
    constexpr std::array typeNames{"", "begin", "end", "instant", "counter", "unknown"};

    const Descriptors& descriptors = m_recording.descriptors;
    PacketState state = m_recording.stateAt(where.sequence, where.packet.address);
    const TrackEvent event(m_packet->payload, state);
    const TrackKey key = event.trackIn(descriptors, state, where.sequence);
    const std::string trackName = key.uuid ? descriptors.track(*key.uuid).name : "";
    m_title = event.title(descriptors);

    event.addAnnotationsTo(m_own, state);
    addUnlessAnnotated(typeField, typeNames.at(std::size_t(event.type)));
    if (event.type == TrackEvent::Type::Legacy)
        addLegacyFields(event.legacy);

    // One step of an incremental counter is not the counter's value.
    if (event.type == TrackEvent::Type::Counter && event.track) {
        const TrackDescriptor& counter = descriptors.track(*event.track);
        static const FieldName stepField{"increase"};
        addUnlessAnnotated(counter.isIncremental ? stepField : valueField,
                           fmt::to_string(event.samples.front().value * double(counter.multiplier)));
    }

    addUnlessAnnotated(categoryField, event.categories);
    addUnlessAnnotated(trackField, trackName);

    m_fields.pid = key.owner.tid;
    m_fields.task = key.owner.tid ? descriptors.threadName(key.owner) : m_own.keep(trackName);
    if (!m_recording.kernelThreads.contains(key.owner))
        m_fields.process = m_own.keep(std::to_string(key.owner.pid.value_or(0)));
}

void PacketCursor::addLegacyFields(const TrackEvent::Legacy& legacy)
{
    if (legacy.phase != 0)
        addUnlessAnnotated(phaseField, {legacy.phase});
    if (legacy.durationMicros)
        addUnlessAnnotated(durationField, std::to_string(*legacy.durationMicros));
    if (legacy.id)
        addUnlessAnnotated(idField, fmt::format("{:#x}", *legacy.id));
}

void PacketCursor::addUnlessAnnotated(const FieldName& name, std::string text)
{
    if (!text.empty() && !m_own.has(name))
        m_own.add(name.text(), m_own.keep(std::move(text)));
}

void PacketCursor::readFrame()
{
    const FrameEvent event(m_packet->payload);
    m_title = event.type();
    m_own.addNumber("cookie", event.cookie);
    if (!event.begun)
        return;

    m_own.addNumber("token", event.begun->token);
    m_own.addNumber("tgid", event.begun->pid);
    if (event.begun->isActual)
        m_own.addNumber("jank", event.begun->jank);
    if (event.layer)
        m_own.addNumber("display_token", event.begun->displayToken);
    m_own.add("layer", event.layer.value_or("display"));
}

void PacketCursor::readLogMessage(const LogMessage& message)
{
    m_title = LogMessage::type;
    m_own.addWord("priority", message.priorityLetter(), message.priority);
    m_own.addNumber("tgid", message.pid);
    m_own.add("tag", message.tag);
    m_own.add("message", message.text);
    m_fields.pid = message.tid;
    m_fields.task = m_recording.descriptors.threadName({message.pid, message.tid});
}

void PacketCursor::readCounters(const CounterEvent& event)
{
    m_title = event.type;
    for (const CounterEvent::Reading& reading : event.readings)
        m_own.add(m_own.keep(reading.fieldName()), m_own.keep(fmt::to_string(reading.value)));
}

EventText PacketCursor::text(const EventPacket& where, Place place)
{
    fields(where, place);

    // An id of one byte can stand for a text of any length, so the fields may come to far more than their packet.
    EventText event;
    for (std::size_t index = 0; index < m_own.size() && event.text.size() < limits::lineBytes; ++index)
        event.text += fmt::format("{}{}={}", index == 0 ? "" : " ", m_own.nameAt(index), m_own.textAt(index));

    const std::string thread = m_fields.pid ? fmt::format("{}-{} ", m_fields.task, *m_fields.pid) : "";
    event.source = fmt::format("{}{}: {}", thread, m_title, event.text);
    return event;
}

} // namespace tickscope::perfetto
