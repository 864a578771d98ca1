#include "formats/perfetto/bundledecoder.h"

#include "formats/ftrace/flags.h"
#include "formats/perfetto/packet.h"
#include "trackers/linux/rules.h"
#include "trackers/linux/taskstate.h"

#include <utility>

namespace tickscope::perfetto {

using namespace kernel;

namespace {

Event lossOn(CpuId cpu, Nanos time)
{
    return {.time = time, .context = {.cpu = cpu}, .payload = LostEvents{}};
}

EventPid checkedPid(std::uint64_t number)
{
    if (!std::in_range<EventPid>(number))
        throw OutOfRange();
    return EventPid(number);
}

/// A deadline task's is -1.
std::int16_t priorityOf(std::uint64_t number)
{
    const auto priority = std::int32_t(number);
    return std::in_range<std::int16_t>(priority) ? std::int16_t(priority) : unknownPriority;
}

} // namespace

std::vector<Event> BundleDecoder::decode(const Bundle& bundle, Faults& faults)
{
    const Address address = bundle.packet.address;
    PacketState state = m_recording.stateAt(bundle.sequence, address);
    std::vector<Event> events;
    try {
        readEvents(bundle, state, events);
    } catch (const perfetto::Malformed& fault) {
        faults.noteMalformed(address, fault);
        return {lossOn(bundle.cpu, m_recording.startOf(bundle))};
    }

    const Nanos start = events.empty() ? m_recording.startOf(bundle) : events.front().time;
    for (std::size_t count = state.unknownIds() + m_unknownNames; count > 0; --count)
        faults.note(unknownId, address, "refers to a name or a kernel symbol that the file does not have", start);
    if (!m_recording.clocks.canConvert(clock::boot))
        faults.note(
            unconvertedStamp, address,
            "is in boot time, which no snapshot relates to the trace's clock, so its stamps were used as they are",
            start);
    if (m_events.wasOutOfOrder())
        faults.note(problem::outOfOrder, address, "has stamps that step back; the events were sorted", start);
    if (m_events.hasUnequalLists()) {
        // The events after the first that is missing would be taken for those of the wrong thread.
        faults.note(unequalLists, address, "has compact lists of unequal lengths, so its events were skipped", start);
        return {lossOn(bundle.cpu, start)};
    }

    if (bundle.followsGap)
        events.insert(events.begin(), lossOn(bundle.cpu, start));
    return events;
}

void BundleDecoder::readEvents(const Bundle& bundle, PacketState& state, std::vector<Event>& events)
{
    m_events.read(Packet(m_reader.read(bundle.packet)).payload);
    m_unknownNames = 0;
    m_compactNames.clear();
    for (const std::string_view name : m_events.compact().names)
        m_compactNames.push_back(m_names.intern(name));

    using Form = BundleEvents::Entry::Form;
    // The cache is larger than the processor's, so asking for all the slots at once saves a wait for each.
    m_slots.clear();
    for (const BundleEvents::Entry& entry : m_events.entries()) {
        if (entry.form == Form::Plain && !entry.isPlainSwitch())
            m_slots.push_back(m_payloads.prefetch(entry.payload, entry.type));
    }

    auto slot = m_slots.begin();
    events.reserve(m_events.entries().size() + 1);
    for (const BundleEvents::Entry& entry : m_events.entries()) {
        Event& event = events.emplace_back();
        event.time = m_recording.timeOf(bundle, entry.stamp);
        event.place = bundle.packet.address + events.size() - 1;
        event.context.cpu = bundle.cpu;
        event.context.pid = entry.hasPid() ? entry.pid : runningTask;
        if (entry.isPlainSwitch())
            readPlainSwitch(entry, state, event);
        else if (entry.form == Form::Plain)
            readPlain(entry, *slot++, state, event);
        else if (entry.form == Form::CompactSwitch)
            readCompactSwitch(entry.index, event);
        else
            readCompactWaking(entry.index, event);
    }
}

inline void BundleDecoder::readPlain(const BundleEvents::Entry& entry, std::size_t slot, PacketState& state,
                                     Event& event)
{

    const auto take = [&](const Interpretation& interpreted) {
        event.payload = interpreted.payload;
        event.type = interpreted.type;
    };
    if (!m_usesFastPath) {
        take(interpret(entry, state));
        return;
    }

    // A kernel symbol's id means another function later on, so a payload that has one cannot be remembered.
    std::optional<Interpretation> withSymbols;
    const auto interpretToRemember = [&]() -> std::optional<Interpretation> {
        const Interpretation interpreted = interpret(entry, state);
        if (!m_fields.hasSymbols())
            return interpreted;
        withSymbols = interpreted;
        return std::nullopt;
    };

    if (const auto& remembered = m_payloads.get(slot, entry.payload, interpretToRemember, entry.type))
        take(*remembered);
    else
        take(withSymbols ? *withSymbols : interpret(entry, state));
}

/// There are too many different switches for the cache to hold.
inline void BundleDecoder::readPlainSwitch(const BundleEvents::Entry& entry, PacketState& state, Event& event)
{
    event.type = m_switchType;
    if (!m_usesFastPath || !readUsualSwitch(entry.payload, event.payload.emplace<Switch>()))
        event.payload = interpret(entry, state).payload;
}

/// Returns false for one that is left to the rule.
[[gnu::flatten]] bool BundleDecoder::readUsualSwitch(std::string_view payload, Switch& change)
{
    // The kernel's order, in which every writer has them.
    enum : std::uint8_t { PrevName = 1, PrevPid, PrevPriority, PrevState, NextName, NextPid, NextPriority };
    constexpr std::uint64_t highestPriority = 139;

    protozero::pbf_reader reader(payload.data(), payload.size());
    bool isUsual = true;
    const auto isNext = [&](std::uint32_t id, protozero::pbf_wire_type type) {
        isUsual = isUsual && reader.next() && reader.tag_and_type() == protozero::tag_and_type(id, type);
        return isUsual;
    };
    const auto name = [&](std::uint32_t id) {
        const auto view =
            isNext(id, protozero::pbf_wire_type::length_delimited) ? reader.get_view() : protozero::data_view();
        const std::string_view text(view.data(), view.size());
        isUsual = isUsual && !text.empty() && !text.ends_with('\n');
        return isUsual ? m_names.intern(text) : emptyName;
    };
    const auto number = [&](std::uint32_t id, std::uint64_t greatest) {
        const std::uint64_t value = isNext(id, protozero::pbf_wire_type::varint) ? reader.get_uint64() : 0;
        isUsual = isUsual && value <= greatest;
        return value;
    };

    change.prevName = name(PrevName);
    change.prevPid = EventPid(number(PrevPid, std::numeric_limits<EventPid>::max()));
    change.prevPriority = std::int16_t(number(PrevPriority, highestPriority));
    change.prevState = letterOf(number(PrevState, m_letters.size()));
    change.nextName = name(NextName);
    change.nextPid = EventPid(number(NextPid, std::numeric_limits<EventPid>::max()));
    change.nextPriority = std::int16_t(number(NextPriority, highestPriority));
    return isUsual && !reader;
}

Interpretation BundleDecoder::interpret(const BundleEvents::Entry& entry, PacketState& state)
{
    m_fields.read(entry.type, entry.payload, state);
    const tracepoint::Input input{m_fields.name(), m_fields.fields(), m_names};
    return {tracepoint::interpret(tracepoint::findRule(m_fields.name()), input), m_names.intern(m_fields.title())};
}

void BundleDecoder::readCompactSwitch(std::uint32_t index, Event& event)
{
    const BundleEvents::Compact& lists = m_events.compact();
    event.type = m_switchType;
    event.payload = Switch{.prevPid = runningTask,
                           .nextPid = checkedPid(lists.nextPids[index]),
                           .prevName = none,
                           .nextName = compactName(lists.nextNames[index]),
                           .prevPriority = unknownPriority,
                           .nextPriority = priorityOf(lists.nextPriorities[index]),
                           .prevState = letterOf(lists.prevStates[index])};
}

void BundleDecoder::readCompactWaking(std::uint32_t index, Event& event)
{
    const BundleEvents::Compact& lists = m_events.compact();
    const std::uint64_t target = lists.targetCpus[index];
    event.type = m_wakingType;
    event.payload = Wake{.pid = checkedPid(lists.wokenPids[index]),
                         .name = compactName(lists.wokenNames[index]),
                         .priority = priorityOf(lists.wokenPriorities[index]),
                         .kind = WakeKind::Waking,
                         .success = true,
                         .targetCpu = target < limits::cpus ? std::optional(CpuId(target)) : std::nullopt};
    if (!lists.wakingFlags.empty())
        event.context.level = ftrace::levelOfFlags(lists.wakingFlags[index]);
}

NameId BundleDecoder::compactName(std::uint64_t index)
{
    if (index < m_compactNames.size()) [[likely]]
        return m_compactNames[index];
    ++m_unknownNames;
    return m_names.intern(unnamedThread);
}

char BundleDecoder::letterOf(std::uint64_t state)
{
    const auto workOut = [&] { return tracepoint::stateLetter(m_recording.states.textOf(state)); };
    if (state >= m_letters.size())
        return workOut();
    if (m_letters[state] == 0)
        m_letters[state] = workOut();
    return m_letters[state];
}

} // namespace tickscope::perfetto
