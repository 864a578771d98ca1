#include "formats/perfetto/sequence.h"

#include "formats/perfetto/wire.h"

namespace tickscope::perfetto {

namespace {

enum EntryField : std::uint8_t { Id = 1, Text = 2 };
enum DefaultsField : std::uint8_t { OfTrackEvents = 11, Clock = 58 };
enum EventDefaultsField : std::uint8_t { Track = 11, Counters = 31, RealCounters = 45 };

std::optional<Interned> kindOfField(std::uint32_t id)
{
    switch (id) {
    case 1:
        return Interned::Category;
    case 2:
        return Interned::EventName;
    case 3:
        return Interned::AnnotationName;
    case 26:
        return Interned::KernelSymbol;
    case 29:
        return Interned::AnnotationText;
    default:
        return std::nullopt;
    }
}

} // namespace

void Sequence::addInterned(Address packet, std::string_view bytes)
{
    for (const Field& field : Message(bytes)) {
        if (const auto kind = kindOfField(field.id())) {
            const Message entry(field);
            const NameId text = m_texts.intern(entry.text(Text));
            m_interned[{*kind, entry.number(Id)}].set(packet, text);
        }
    }
}

void Sequence::setDefaults(Address packet, std::string_view bytes)
{
    const Message message(bytes);
    Defaults defaults{.clock = std::uint32_t(message.number(Clock))};
    for (const Field& field : message.message(OfTrackEvents)) {
        if (field.id() == Track)
            defaults.track = field.number();
        else if (field.id() == Counters)
            field.forEachVarint([&](std::uint64_t uuid) { defaults.counters.push_back(uuid); });
        else if (field.id() == RealCounters)
            field.forEachVarint([&](std::uint64_t uuid) { defaults.realCounters.push_back(uuid); });
    }
    m_defaults.set(packet, std::move(defaults));
}

void Sequence::describeThread(Address packet, DescribedThread thread)
{
    // A thread that is described again without a start goes on counting.
    thread.startGivenAt = packet;
    if (const auto* earlier = m_threads.at(packet); earlier && !thread.startMicros) {
        thread.startMicros = earlier->value.startMicros;
        thread.startGivenAt = earlier->value.startGivenAt;
    }

    m_threads.set(packet, thread);
}

Address Sequence::clearedAt(Address packet) const
{
    const auto* clearing = m_clearings.at(packet);
    return clearing ? clearing->from : 0;
}

std::optional<std::string_view> Sequence::text(Address packet, Interned kind, std::uint64_t id) const
{
    const auto found = m_interned.find({kind, id});
    const auto* version = found == m_interned.end() ? nullptr : found->second.at(packet);
    if (!version || version->from < clearedAt(packet))
        return std::nullopt;
    return m_texts[version->value];
}

const Defaults& Sequence::defaults(Address packet) const
{
    static const Defaults none;
    const auto* version = m_defaults.at(packet);
    return version && version->from >= clearedAt(packet) ? version->value : none;
}

} // namespace tickscope::perfetto
