#include "support/perfettowriter.h"

#include "analysis/events/eventview.h"
#include "base/text.h"
#include "model/kernel/records.h"
#include "support/proto.h"

#include <algorithm>
#include <map>
#include <vector>

namespace tickscope {
namespace {

/// The numbers here are the format's, and are kept apart from the reader's so that the two check each other.
struct NumberedType {
    std::uint32_t number;
    /// From field 1 on.
    std::vector<FieldName> fields;
};

const std::map<std::string_view, NumberedType>& numberedTypes()
{
    const auto type = [](std::uint32_t number, std::string_view fields) {
        NumberedType result{number};
        for (const std::string_view field : split(fields, ' '))
            result.fields.emplace_back(field);
        return result;
    };

    static const std::map<std::string_view, NumberedType> types{
        {markerEvent, type(3, "- buf")},
        {"sched_switch", type(4, "prev_comm prev_pid prev_prio prev_state next_comm next_pid next_prio")},
        {"cpu_frequency", type(11, "state cpu_id")},
        {"cpu_idle", type(13, "state cpu_id")},
        {"sched_wakeup", type(17, "comm pid prio success target_cpu")},
        {"sched_waking", type(20, "comm pid prio success target_cpu")},
        {"softirq_entry", type(24, "vec")},
        {"softirq_exit", type(25, "vec")},
        {"irq_handler_entry", type(36, "irq name")},
        {"irq_handler_exit", type(37, "irq ret")},
        {"sched_wakeup_new", type(114, "comm pid prio success target_cpu")}};
    return types;
}

/// As kernels from 4.14 on have them.
std::int64_t numberOfState(std::string_view state)
{
    constexpr std::string_view letters = "SDTtXZPI";
    if (state.starts_with('R'))
        return state == "R" ? 0 : 1 << letters.size();
    return 1 << letters.find(state.front());
}

std::int64_t numberOf(const Fields& fields, const FieldName& name)
{
    if (name.text() == "prev_state")
        return numberOfState(fields.text(name).value_or("R"));
    if (name.text() == "ret")
        return fields.text(name) == "handled" ? 1 : 0;
    return fields.number<std::int64_t>(name).value_or(0);
}

Proto numberedPayload(const NumberedType& type, const Fields& fields)
{
    Proto payload;
    std::uint32_t id = 0;
    for (const FieldName& name : type.fields) {
        ++id;
        const auto text = fields.text(name);
        const bool isText = name.text().ends_with("comm") || name.text() == "name" || name.text() == "buf";
        if (text && isText)
            payload.text(id, *text);
        else if (text)
            payload.number(id, numberOf(fields, name));
    }

    return payload;
}

Proto genericPayload(std::string_view name, const Fields& fields)
{
    Proto payload;
    payload.text(1, name);
    for (std::size_t index = 0; index < fields.size(); ++index) {
        const std::string_view text = fields.textAt(index);
        const auto number = parseInteger<std::int64_t>(text);
        Proto field;
        field.text(1, fields.nameAt(index));
        if (number && std::to_string(*number) == text)
            field.number(4, *number);
        else
            field.text(3, text);
        payload.message(2, field);
    }

    return payload;
}

/// The events of one CPU that are not written yet.
class PendingBundle {
public:
    std::size_t size() const { return m_size; }

    void add(Nanos time, std::string_view name, const EventFields& event, bool isCompact)
    {
        ++m_size;
        const Fields& fields = *event.own;
        const auto numbered = numberedTypes().find(name);
        if (isCompact && name == "sched_switch") {
            const std::vector<FieldName>& names = numbered->second.fields;
            m_lists[1].push_back(time - std::exchange(m_lastSwitch, time));
            m_lists[2].push_back(numberOf(fields, names[3]));
            m_lists[3].push_back(numberOf(fields, names[5]));
            m_lists[4].push_back(numberOf(fields, names[6]));
            m_lists[6].push_back(indexOfName(fields.text(names[4]).value_or("")));
        } else if (isCompact && name == "sched_waking") {
            const std::vector<FieldName>& names = numbered->second.fields;
            m_lists[7].push_back(time - std::exchange(m_lastWaking, time));
            m_lists[8].push_back(numberOf(fields, names[1]));
            m_lists[9].push_back(numberOf(fields, names[4]));
            m_lists[10].push_back(numberOf(fields, names[2]));
            m_lists[11].push_back(indexOfName(fields.text(names[0]).value_or("")));
        } else {
            Proto plain;
            plain.number(1, time).number(2, event.pid.value_or(0));
            if (numbered != numberedTypes().end())
                plain.message(numbered->second.number, numberedPayload(numbered->second, fields));
            else
                plain.message(327, genericPayload(name, fields));
            m_bundle.message(2, plain);
        }
    }

    std::string packetOn(std::uint32_t cpu) const
    {
        Proto compact;
        for (const std::string& name : m_names)
            compact.text(5, name);
        for (const auto& [id, list] : m_lists)
            compact.packed(id, list);

        Proto bundle = m_bundle;
        bundle.number(1, cpu);
        if (!m_lists.empty())
            bundle.message(4, compact);
        return Proto().message(1, bundle).number(10, 2).asPacket();
    }

private:
    std::int64_t indexOfName(std::string_view name)
    {
        const auto index = std::ranges::find(m_names, name) - m_names.begin();
        if (index == std::ssize(m_names))
            m_names.emplace_back(name);
        return index;
    }

    std::size_t m_size = 0;
    Proto m_bundle;
    std::vector<std::string> m_names;
    /// By their fields' numbers.
    std::map<std::uint32_t, std::vector<std::int64_t>> m_lists;
    Nanos m_lastSwitch = 0;
    Nanos m_lastWaking = 0;
};

std::string processTreeOf(const Trace& trace)
{
    Proto tree;
    for (const kernel::Thread& thread : trace.records<kernel::Records>()->threads)
        tree.message(2, Proto().number(1, thread.pid).text(2, trace.names[thread.name]).number(3, thread.tgid));
    return Proto().message(2, tree).number(10, 3).asPacket();
}

std::string framePacket(Nanos time, std::uint32_t kind, const Proto& frame)
{
    return Proto().number(8, time).number(10, 4).message(76, Proto().message(kind, frame)).asPacket();
}

} // namespace

void writeAsPerfetto(const Trace& trace, const PerfettoForm& form, Output& output)
{
    std::map<std::uint32_t, PendingBundle> pending;
    std::map<std::uint32_t, std::string> heldBack;
    const auto flush = [&](std::uint32_t cpu) {
        std::string packet = std::exchange(pending[cpu], {}).packetOn(cpu);
        if (form.usesZlib)
            packet = zlibPacket(packet);
        if (form.isCpuByCpu)
            heldBack[cpu] += packet;
        else
            output.write(packet);
    };

    output.write(Proto().message(45, Proto().message(1, Proto().text(3, "6.1.0"))).number(10, 1).asPacket());
    EventView event(trace);
    for (std::size_t index = 0; index < trace.events.size(); ++index) {
        event.moveTo(index);
        const std::uint32_t cpu = event.fields().cpu.value_or(0);
        pending[cpu].add(event.time(), event.typeName(), event.fields(), form.isCompact);
        if (pending[cpu].size() == form.eventsInBundle)
            flush(cpu);
    }

    for (const auto& [cpu, bundle] : pending)
        flush(cpu);
    for (const auto& [cpu, packets] : heldBack)
        output.write(packets);
    output.write(processTreeOf(trace));
}

std::string asPerfetto(const Trace& trace, const PerfettoForm& form)
{
    StringOutput output;
    writeAsPerfetto(trace, form, output);
    return std::move(output.text);
}

std::string framePacketsOf(const Trace& trace)
{
    constexpr Nanos allowed = 33'333'333;
    constexpr std::int64_t onTime = 1;
    constexpr std::int64_t appWasLate = 64;
    const FieldName message{"buf"};

    std::string packets;
    std::map<std::int64_t, Nanos> starts;
    EventView event(trace);
    for (std::size_t index = 0; index < trace.events.size(); ++index) {
        event.moveTo(index);
        const std::string_view marker = event.fields().own->text(message).value_or("");
        const auto token = integerAfter<std::int64_t>(marker, "|frame in flight|");
        if (token && marker.starts_with('S'))
            starts[*token] = event.time();
        if (!token || !marker.starts_with('F') || !starts.contains(*token))
            continue;

        const Nanos start = starts[*token];
        const auto frame = [&](std::int64_t cookie) {
            return Proto()
                .number(1, cookie)
                .number(2, *token)
                .number(4, integerAfter<std::int64_t>(marker, "|").value_or(0))
                .text(5, "main window");
        };
        packets += framePacket(start, 3, frame(2 * *token));
        packets += framePacket(start + allowed, 5, Proto().number(1, 2 * *token));
        packets += framePacket(start, 4,
                               frame(2 * *token + 1).number(9, event.time() - start > allowed ? appWasLate : onTime));
        packets += framePacket(event.time(), 5, Proto().number(1, 2 * *token + 1));
    }

    return packets;
}

std::string appPackets(Nanos start)
{
    std::string packets;
    Nanos time = start;
    const auto add = [&](Proto packet) {
        time += 10'000;
        packets += packet.number(8, time).number(10, 5).asPacket();
    };
    const auto reading = [](std::int64_t clock, Nanos value) { return Proto().number(1, clock).number(2, value); };
    const auto interned = [](std::string_view text) { return Proto().number(1, 1).text(2, text); };
    constexpr Nanos bootedAt = 1'700'000'000 * nanosPerSecond;

    add(Proto().message(6, Proto().message(1, reading(6, 0)).message(1, reading(1, bootedAt))));
    add(Proto()
            .number(13, 1)
            .message(12, Proto().message(2, interned("decode")).message(3, interned("size")))
            .message(59, Proto().message(11, Proto().number(11, 2))));
    add(Proto().message(60, Proto().number(1, 1).message(3, Proto().number(1, 900).text(6, "player"))));
    add(Proto().message(
        60, Proto().number(1, 2).number(5, 1).message(4, Proto().number(1, 900).number(2, 901).text(5, "decoder"))));
    add(Proto().message(60, Proto().number(1, 3).number(5, 1).text(2, "queued").message(8, Proto().number(5, 1))));
    add(Proto().message(40, Proto().message(1, Proto().number(1, 0).text(2, "panel"))));

    for (std::int64_t round = 1; round <= 6; ++round) {
        const Proto size = Proto().number(1, 1).message(11, Proto().text(10, "bytes").number(3, 100 * round));
        add(Proto().number(13, 2).message(11, Proto().number(9, 1).number(10, 1).message(4, size).fixed(47, 7)));
        add(Proto().message(11, Proto().number(9, 3).text(23, "underrun")));
        add(Proto().message(11, Proto().number(9, 2).number(12, round).number(31, 3)));
        add(Proto().message(11, Proto().text(23, "fetch").message(6, Proto().number(2, 'b').number(6, round))));
        add(Proto().message(11, Proto().text(23, "mix").message(6, Proto().number(2, 'X').number(3, 5))));
        add(Proto().message(11, Proto().text(23, "fetch").message(6, Proto().number(2, 'e').number(6, round))));
        add(Proto().message(7, Proto().message(1, Proto().number(1, 2).number(2, 5000 - round))));
        add(Proto().message(38, Proto().number(3, -1000 * round)));
        add(Proto().message(40, Proto().message(2, Proto().number(1, 0).number(3, 70 * round))));
        add(Proto().message(39, Proto().message(1, Proto()
                                                       .number(2, 900)
                                                       .number(3, 901)
                                                       .number(5, bootedAt + time)
                                                       .text(6, "Player")
                                                       .number(7, round + 1)
                                                       .text(8, "playing"))));
    }

    return packets;
}

} // namespace tickscope
