#include "formats/perfetto/packetcursor.h"

#include "base/errors.h"
#include "formats/perfetto/frameevent.h"
#include "io/file.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace tickscope::perfetto {
namespace {

const FieldName typeField{"type"};
const FieldName trackField{"track"};
const FieldName categoryField{"cat"};
const FieldName valueField{"value"};
const FieldName stepField{"increase"};
const FieldName phaseField{"ph"};
const FieldName durationField{"dur"};
const FieldName idField{"id"};

} // namespace

const PacketCursor::OpenPacket& PacketCursor::open(Address address, std::string_view bytes)
{
    // There is always room for a few of the largest, so that they do not push each other out at every event.
    m_mostOpenBytes = std::max(m_mostOpenBytes, 4 * bytes.size());
    m_openBytes += bytes.size();
    if (m_openBytes > m_mostOpenBytes) {
        m_open.clear();
        m_openBytes = bytes.size();
    }

    OpenPacket& opened = m_open[address];
    opened.bytes = bytes;
    const Packet packet(opened.bytes);
    if (packet.kind == Payload::AndroidLog)
        opened.messages = readLogMessages(packet.payload);
    else
        opened.counterEvents = readCounterEvents(packet, m_recording.railNames);
    return opened;
}

const EventFields& PacketCursor::fields(const EventPacket& where, Place place)
{
    m_own.clear();
    m_fields = {.own = &m_own};

    const Address address = where.packet.address;
    if (const auto found = m_open.find(address); found != m_open.end()) {
        readItem(found->second, place - address);
        return m_fields;
    }

    const std::string_view bytes = m_reader.read(where.packet);
    const Packet packet(bytes);
    if (packet.kind == Payload::TrackEvent)
        readTrackEvent(where, packet.payload);
    else if (packet.kind == Payload::Frame)
        readFrame(packet.payload);
    else
        readItem(open(address, bytes), place - address);
    return m_fields;
}

void PacketCursor::readItem(const OpenPacket& packet, std::size_t item)
{
    if (item < packet.messages.size())
        readLogMessage(packet.messages[item]);
    else if (item < packet.counterEvents.size())
        readCounters(packet.counterEvents[item]);
    else
        throw FileError(fileHasChanged);
}

void PacketCursor::readTrackEvent(const EventPacket& where, std::string_view payload)
{
    constexpr std::array typeNames{"", "begin", "end", "instant", "counter", "unknown"};

    const Descriptors& descriptors = m_recording.descriptors;
    PacketState state = m_recording.stateAt(where.sequence, where.packet.address);
    const TrackEvent event(payload, state);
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

void PacketCursor::readFrame(std::string_view payload)
{
    const FrameEvent event(payload);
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
