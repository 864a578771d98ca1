#include "formats/perfetto/trackevent.h"

#include "formats/perfetto/annotations.h"
#include "model/events.h"

#include <algorithm>
#include <bit>

namespace tickscope::perfetto {
namespace {

enum EventField : std::uint8_t {
    AddedMicros = 1,
    CategoryIds = 3,
    Annotation = 4,
    LegacyEvent = 6,
    EventKind = 9,
    NameById = 10,
    TrackUuid = 11,
    ExtraValues = 12,
    Micros = 16,
    Category = 22,
    Name = 23,
    CounterValue = 30,
    ExtraTracks = 31,
    OldFlows = 36,
    OldEndingFlows = 42,
    RealCounterValue = 44,
    ExtraRealTracks = 45,
    ExtraRealValues = 46,
    Flows = 47,
    EndingFlows = 48,
};

namespace oflegacy {
enum : std::uint8_t {
    NameById = 1,
    Phase = 2,
    DurationMicros = 3,
    Id = 6,
    FlowId = 8,
    LocalId = 10,
    GlobalId = 11,
    FlowDirection = 13,
    Pid = 18,
    Tid = 19,
};
enum Direction : std::uint8_t { In = 1, Out = 2 };
} // namespace oflegacy

} // namespace

/// Values and their tracks are in separate fields, which may come in any order.
struct TrackEvent::Values {
    double own = 0;
    std::vector<double> whole;
    std::vector<double> real;
    std::vector<std::uint64_t> wholeTracks;
    std::vector<std::uint64_t> realTracks;
};

TrackEvent::TrackEvent(std::string_view payload, PacketState& state)
{
    Values values;
    for (const Field& field : Message(payload))
        take(field, state, values);

    const Defaults& defaults = state.defaults();
    if (!track)
        track = defaults.track;
    else if (*track == 0 && type == Type::Legacy)
        track.reset();

    if (type == Type::Counter)
        addSamples({values.own}, track ? std::vector{*track} : std::vector<std::uint64_t>());
    addSamples(values.whole, values.wholeTracks.empty() ? defaults.counters : values.wholeTracks);
    addSamples(values.real, values.realTracks.empty() ? defaults.realCounters : values.realTracks);
}

void TrackEvent::take(const Field& field, PacketState& state, Values& values)
{
    const auto addFlow = [&](std::uint64_t id) {
        flows.push_back({.id = id, .ends = field.id() == EndingFlows || field.id() == OldEndingFlows});
    };

    switch (field.id()) {
    case EventKind:
        type = Type(std::min(field.number(), std::uint64_t(Type::Unknown)));
        break;
    case TrackUuid:
        track = field.number();
        break;
    case Name:
        name = field.bytes();
        break;
    case NameById:
        name = state.text(Interned::EventName, field.number()).value_or("");
        break;
    case Category:
        addCategory(field.bytes());
        break;
    case CategoryIds:
        field.forEachVarint([&](std::uint64_t id) { addCategory(state.text(Interned::Category, id).value_or("")); });
        break;
    case Annotation:
        annotations.push_back(field.bytes());
        break;
    case LegacyEvent:
        readLegacy(Message(field), state);
        break;
    case Micros:
        micros = field.signedNumber();
        break;
    case AddedMicros:
        addedMicros = field.signedNumber();
        break;
    case CounterValue:
        values.own = double(field.signedNumber());
        break;
    case RealCounterValue:
        values.own = field.real();
        break;
    case ExtraValues:
        field.forEachVarint([&](std::uint64_t value) { values.whole.push_back(double(std::int64_t(value))); });
        break;
    case ExtraRealValues:
        field.forEachFixed64([&](std::uint64_t bits) { values.real.push_back(std::bit_cast<double>(bits)); });
        break;
    case ExtraTracks:
        field.forEachVarint([&](std::uint64_t uuid) { values.wholeTracks.push_back(uuid); });
        break;
    case ExtraRealTracks:
        field.forEachVarint([&](std::uint64_t uuid) { values.realTracks.push_back(uuid); });
        break;
    case Flows:
    case EndingFlows:
        field.forEachFixed64(addFlow);
        break;
    case OldFlows:
    case OldEndingFlows:
        field.forEachVarint(addFlow);
        break;
    default:
        break;
    }
}

void TrackEvent::readLegacy(const Message& message, PacketState& state)
{
    std::optional<std::uint64_t> flow;
    std::uint64_t direction = 0;
    for (const Field& field : message) {
        switch (field.id()) {
        case oflegacy::NameById:
            name = state.text(Interned::EventName, field.number()).value_or("");
            break;
        case oflegacy::Phase:
            legacy.phase = char(field.number());
            break;
        case oflegacy::DurationMicros:
            legacy.durationMicros = field.signedNumber();
            break;
        case oflegacy::Id:
        case oflegacy::LocalId:
        case oflegacy::GlobalId:
            legacy.id = field.number();
            legacy.isIdLocal = field.id() == oflegacy::LocalId;
            break;
        case oflegacy::FlowId:
            flow = field.number();
            break;
        case oflegacy::FlowDirection:
            direction = field.number();
            break;
        case oflegacy::Pid:
            legacy.pid = field.signedNumber();
            break;
        case oflegacy::Tid:
            legacy.tid = field.signedNumber();
            break;
        default:
            break;
        }
    }

    if (flow && direction != 0)
        flows.push_back({.id = *flow, .begins = direction == oflegacy::Out, .ends = direction == oflegacy::In});
}

void TrackEvent::addCategory(std::string_view category)
{
    // An id of one byte can stand for a text of any length.
    constexpr std::size_t longest = 1024;

    if (categories.size() >= longest)
        return;
    if (!categories.empty())
        categories += ',';
    categories += category.substr(0, longest);
}

void TrackEvent::addSamples(const std::vector<double>& values, const std::vector<std::uint64_t>& tracks)
{
    const std::size_t count = std::min(values.size(), tracks.size());
    for (std::size_t index = 0; index < count; ++index)
        samples.push_back({tracks[index], values[index]});
    straySamples += values.size() - count;
}

TrackKey TrackEvent::trackIn(const Descriptors& descriptors, const PacketState& state, std::uint32_t sequence) const
{
    const auto ofUuid = [&](std::uint64_t uuid) { return TrackKey{uuid, descriptors.ownerOf(uuid)}; };
    const auto ofThread = [&](const Owner& thread) {
        const auto uuid = descriptors.trackOf(thread);
        return uuid ? ofUuid(*uuid) : TrackKey{.owner = thread};
    };

    TrackKey key{.sequence = sequence};
    if (track)
        key = ofUuid(*track);
    else if (const auto* described = state.thread(); described && described->value.track)
        key = ofUuid(*described->value.track);
    else if (described)
        key = ofThread({described->value.pid, described->value.tid});

    if (type == Type::Legacy && (legacy.pid || legacy.tid))
        return ofThread({legacy.pid ? legacy.pid : key.owner.pid, legacy.tid});
    return key;
}

std::string_view TrackEvent::title(const Descriptors& descriptors) const
{
    if (type == Type::Counter && track && !descriptors.track(*track).name.empty())
        return descriptors.track(*track).name;
    if (!name.empty())
        return name;
    const bool isEnd = type == Type::End || legacy.phase == 'E' || legacy.phase == 'e';
    return isEnd ? "slice_end" : unnamedEvent;
}

void TrackEvent::addAnnotationsTo(FieldList& fields, PacketState& state) const
{
    for (const std::string_view annotation : annotations)
        addAnnotation(fields, annotation, state);
}

} // namespace tickscope::perfetto
