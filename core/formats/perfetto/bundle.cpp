#include "formats/perfetto/bundle.h"

#include "base/limits.h"

#include <algorithm>
#include <array>
#include <utility>

namespace tickscope::perfetto {

namespace {

enum BundleField : std::uint8_t {
    Cpu = 1,
    Event = 2,
    Lost = 3,
    CompactEvents = 4,
    OtherClock = 5,
    OtherClockReading = 6,
    BootReading = 7,
    PreviousEnd = 10,
    TypeDescription = 11,
};

enum EventField : std::uint8_t { Stamp = 1, Pid = 2 };
enum CompactField : std::uint8_t { SwitchTimes = 1, Names = 5, WakingTimes = 7 };

using Compact = BundleEvents::Compact;

/// By their field numbers.
constexpr std::array<BundleEvents::List Compact::*, 13> compactLists{nullptr,
                                                                     &Compact::switchTimes,
                                                                     &Compact::prevStates,
                                                                     &Compact::nextPids,
                                                                     &Compact::nextPriorities,
                                                                     nullptr,
                                                                     &Compact::nextNames,
                                                                     &Compact::wakingTimes,
                                                                     &Compact::wokenPids,
                                                                     &Compact::targetCpus,
                                                                     &Compact::wokenPriorities,
                                                                     &Compact::wokenNames,
                                                                     &Compact::wakingFlags};

std::optional<std::uint64_t> firstOfList(const Message& compact, std::uint32_t id)
{
    for (const Field& field : compact) {
        if (field.id() != id)
            continue;
        if (!field.isBytes())
            return field.number();
        const std::string_view packed = field.bytes();
        const char* at = packed.data();
        if (!packed.empty())
            return protozero::decode_varint(&at, packed.data() + packed.size());
    }
    return std::nullopt;
}

} // namespace

/// Flattened, as it steps over every event of the file on one core.
[[gnu::flatten]] BundleHeader::BundleHeader(std::string_view bytes, FtraceTypes& types)
{
    const auto noteStamp = [this](std::optional<std::uint64_t> stamp) {
        if (stamp)
            firstStamp = std::min(*stamp, firstStamp.value_or(*stamp));
    };

    bool hasPlainEvent = false;
    bool isOnOtherClock = false;
    Wide offset = 0;
    for (const Field& field : Message(bytes)) {
        switch (field.id()) {
        case Event:
            if (!std::exchange(hasPlainEvent, true))
                noteStamp(Message(field).number(Stamp));
            break;
        case CompactEvents:
            noteStamp(firstOfList(Message(field), SwitchTimes));
            noteStamp(firstOfList(Message(field), WakingTimes));
            break;
        case Cpu:
            if (field.number() >= limits::cpus)
                throw OutOfRange();
            cpu = kernel::CpuId(field.number());
            break;
        case Lost:
            followsOverrun = field.number() != 0;
            break;
        case PreviousEnd:
            hasPredecessor = field.number() != 0;
            break;
        case OtherClock:
            isOnOtherClock = field.number() != 0;
            break;
        case OtherClockReading:
            offset -= field.signedNumber();
            break;
        case BootReading:
            offset += field.signedNumber();
            break;
        case TypeDescription:
            types.describe(field.bytes());
            break;
        default:
            break;
        }
    }
    if (isOnOtherClock)
        toBootTime = checkedTime(offset);
}

void BundleEvents::read(std::string_view bytes)
{
    m_entries.clear();
    m_compact.names.clear();
    for (const auto list : compactLists) {
        if (list)
            (m_compact.*list).clear();
    }
    m_hasUnequalLists = false;

    for (const Field& field : Message(bytes)) {
        if (field.id() == Event)
            addPlain(field);
        else if (field.id() == CompactEvents)
            readCompact(field);
    }
    m_wasOutOfOrder = !std::ranges::is_sorted(m_entries, {}, &Entry::stamp);
    if (m_wasOutOfOrder)
        std::ranges::stable_sort(m_entries, {}, &Entry::stamp);

    const Compact& lists = m_compact;
    const List* flags = lists.wakingFlags.empty() ? &lists.wakingTimes : &lists.wakingFlags;
    addCompact(Entry::Form::CompactWaking, lists.wakingTimes,
               {&lists.wokenPids, &lists.targetCpus, &lists.wokenPriorities, &lists.wokenNames, flags});
    addCompact(Entry::Form::CompactSwitch, lists.switchTimes,
               {&lists.prevStates, &lists.nextPids, &lists.nextPriorities, &lists.nextNames});
}

/// Flattened, as calls would be a large part of the few instructions that an event takes.
[[gnu::flatten]] inline void BundleEvents::addPlain(const Field& event)
{
    using protozero::pbf_wire_type;
    using protozero::tag_and_type;

    Entry& entry = m_entries.emplace_back();
    protozero::pbf_reader reader(event.bytes().data(), event.bytes().size());
    while (reader.next()) {
        if (reader.tag_and_type() == tag_and_type(Stamp, pbf_wire_type::varint)) {
            entry.stamp = reader.get_uint64();
        } else if (reader.tag_and_type() == tag_and_type(Pid, pbf_wire_type::varint)) {
            entry.pid = reader.get_int32();
        } else if (reader.tag() == Stamp || reader.tag() == Pid) {
            throw WrongType();
        } else if (reader.wire_type() == pbf_wire_type::length_delimited && entry.type == 0) {
            entry.type = reader.tag();
            const protozero::data_view payload = reader.get_view();
            entry.payload = {payload.data(), payload.size()};
        } else {
            reader.skip();
        }
    }
}

void BundleEvents::readCompact(const Field& message)
{
    for (const Field& field : Message(message)) {
        if (field.id() == Names) {
            m_compact.names.push_back(field.bytes());
        } else if (field.id() < compactLists.size()) {
            List& list = m_compact.*compactLists[field.id()];
            field.forEachVarint([&](std::uint64_t item) { list.push_back(item); });
        }
    }
}

/// Merges the events of one set of lists in. Of two with one stamp, the one that is there already comes first.
void BundleEvents::addCompact(Entry::Form form, const List& times, std::initializer_list<const List*> others)
{
    const auto fitsTimes = [&](const List* list) { return list->size() == times.size(); };
    if (!std::ranges::all_of(others, fitsTimes))
        m_hasUnequalLists = true;
    if (times.empty() || m_hasUnequalLists)
        return;

    m_merged.clear();
    auto earlier = m_entries.begin();
    std::uint64_t stamp = 0;
    for (std::uint32_t index = 0; index < times.size(); ++index) {
        if (__builtin_add_overflow(stamp, times[index], &stamp))
            throw OutOfRange();
        for (; earlier != m_entries.end() && earlier->stamp <= stamp; ++earlier)
            m_merged.push_back(*earlier);
        m_merged.push_back({.stamp = stamp, .index = index, .form = form});
    }
    m_merged.insert(m_merged.end(), earlier, m_entries.end());
    std::swap(m_entries, m_merged);
}

} // namespace tickscope::perfetto
