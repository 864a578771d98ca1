#include "base/limits.h"
#include "base/text.h"
#include "trackers/linux/rules.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <vector>

namespace tickscope::tracepoint {

using namespace kernel;

namespace {

namespace field {
const FieldName irq{"irq"};
const FieldName name{"name"};
const FieldName vec{"vec"};
const FieldName action{"action"};
const FieldName reason{"reason"};
const FieldName vector{"vector"};
const FieldName cpu{"cpu"};
const FieldName cpumask{"cpumask"};
const FieldName targetCpus{"target_cpus"};
} // namespace field

/// By the name that the kernel gives a handler or a vector.
Purpose purposeOf(std::string_view name)
{
    if (name == "IPI")
        return Purpose::IpiHandler;
    const bool isIpi = name.starts_with("reschedule") || name.starts_with("call_function");
    return isIpi ? Purpose::Ipi : Purpose::Other;
}

Meaning enterHandler(const Input& event)
{
    const auto irq = event.fields.number<std::int32_t>(field::irq);
    if (!irq)
        return std::nullopt;

    // Older NuttX gives only the number.
    const auto name = event.fields.text(field::name);
    const std::string row = name ? fmt::format("irq{}:{}", *irq, trimmedEnd(*name)) : fmt::format("irq{}", *irq);
    const Purpose purpose = purposeOf(trimmedEnd(name.value_or("")));
    return IrqEdge{IrqSource::Handler, Edge::Begin, std::uint32_t(*irq), event.names.intern(row), purpose};
}

Meaning leaveHandler(const Input& event)
{
    const auto irq = event.fields.number<std::int32_t>(field::irq);
    if (!irq)
        return std::nullopt;
    return IrqEdge{IrqSource::Handler, Edge::End, std::uint32_t(*irq), emptyName};
}

/// The text names the action, but a record has only its number.
std::string_view softirqAction(const Input& event, std::uint32_t number)
{
    const std::string_view printed = firstWord(event.fields.text(field::action).value_or(""));
    if (!printed.empty())
        return printed;
    const std::string_view name = softirqName(number);
    return name.empty() ? "unknown" : name;
}

template <Edge edge>
Meaning softirq(const Input& event)
{
    const auto number = event.fields.number<std::uint32_t>(field::vec);
    if (!number)
        return std::nullopt;
    const std::string row = fmt::format("softirq{}:{}", *number, softirqAction(event, *number));
    return IrqEdge{IrqSource::Softirq, edge, *number, event.names.intern(row)};
}

template <Edge edge>
Meaning ipi(const Input& event)
{
    const auto reason = event.fields.text(field::reason);
    if (!reason)
        return std::nullopt;

    // An IPI has no number, so its exit finds its entry by the name of its row.
    const NameId row = event.names.intern("ipi:", *reason);
    return IrqEdge{IrqSource::Ipi, edge, row, row, Purpose::IpiReason};
}

/// Any other event with such a name is a tick, as it has more fields than the vector.
Meaning vectorEdge(const Input& event)
{
    const auto vector = event.fields.size() == 1 ? event.fields.number<std::uint32_t>(field::vector) : std::nullopt;
    if (!vector)
        return eventTick(event);

    const Edge edge = event.type.ends_with("_entry") ? Edge::Begin : Edge::End;
    const std::string_view name = event.type.substr(0, event.type.rfind('_'));
    const NameId row = event.names.intern(fmt::format("vector{}:", *vector), name);
    return IrqEdge{IrqSource::Vector, edge, *vector, row, purposeOf(name)};
}

/// "00000000" and "0000000c", the highest CPUs first.
std::vector<std::uint32_t> cpusOfHexWords(const std::vector<std::string_view>& words)
{
    constexpr std::size_t cpusInWord = 32;
    std::vector<std::uint32_t> cpus;
    for (std::size_t index = 0; index < words.size() && cpus.size() < limits::cpus; ++index) {
        const auto firstCpu = std::uint32_t(cpusInWord * (words.size() - 1 - index));
        for (auto bits = parseInteger<std::uint32_t>(words[index], 16).value_or(0); bits != 0; bits &= bits - 1)
            cpus.push_back(firstCpu + std::uint32_t(std::countr_zero(bits)));
    }
    std::erase_if(cpus, [](std::uint32_t cpu) { return cpu >= limits::cpus; });
    return cpus;
}

/// "0" and "2-3". Empty if an item is anything else.
std::vector<std::uint32_t> cpusOfList(const std::vector<std::string_view>& items)
{
    std::vector<std::uint32_t> cpus;
    for (const std::string_view item : items) {
        if (cpus.size() >= limits::cpus)
            break;
        const auto first = parseInteger<std::uint32_t>(before(item, "-"));
        const auto last = parseInteger<std::uint32_t>(after(item, "-").value_or(item));
        if (!first || !last)
            return {};
        for (std::uint32_t cpu = *first; cpu <= *last && cpu < limits::cpus; ++cpu)
            cpus.push_back(cpu);
    }
    return cpus;
}

/// The kernel writes a mask as words of eight hex digits, and libtraceevent as a list.
std::vector<std::uint32_t> cpusOfMask(std::string_view mask)
{
    const auto isHexWord = [](std::string_view item) { return item.size() == 8 && !contains(item, "-"); };
    const auto items = split(firstWord(mask), ',');
    return std::ranges::all_of(items, isHexWord) ? cpusOfHexWords(items) : cpusOfList(items);
}

/// Of a mask, the 64 CPUs from its lowest on are kept.
Meaning sendIpi(const Input& event)
{
    const Tick tick = eventTick(event);
    if (const auto onlyTarget = cpuIn(event, field::cpu))
        return IpiSend{.targets = 1, .firstCpu = *onlyTarget, .row = tick.row};

    const FieldName& mask = event.fields.has(field::targetCpus) ? field::targetCpus : field::cpumask;
    const auto cpus = cpusOfMask(event.fields.text(mask).value_or(""));
    if (cpus.empty())
        return tick;

    IpiSend send{.targets = 0, .firstCpu = CpuId(std::ranges::min(cpus)), .row = tick.row};
    for (const std::uint32_t cpu : cpus) {
        if (cpu - send.firstCpu < 64)
            send.targets |= std::uint64_t{1} << (cpu - send.firstCpu);
    }
    return send;
}

constexpr std::array rules{
    Rule{"irq_handler_entry", enterHandler},
    Rule{"irq_handler_exit", leaveHandler},
    Rule{"softirq_entry", softirq<Edge::Begin>},
    Rule{"softirq_exit", softirq<Edge::End>},
    Rule{"ipi_entry", ipi<Edge::Begin>},
    Rule{"ipi_exit", ipi<Edge::End>},
    Rule{"ipi_raise", sendIpi},
    Rule{"ipi_send_cpu", sendIpi},
    Rule{"ipi_send_cpumask", sendIpi},
};

} // namespace

std::span<const Rule> interruptRules()
{
    return rules;
}

std::string_view softirqName(std::uint32_t number)
{
    constexpr std::array<std::string_view, 10> names{"HI",       "TIMER",   "NET_TX", "NET_RX",  "BLOCK",
                                                     "IRQ_POLL", "TASKLET", "SCHED",  "HRTIMER", "RCU"};
    return number < names.size() ? names[number] : "";
}

const Rule& vectorRule()
{
    static constexpr Rule rule{.interpret = vectorEdge};
    return rule;
}

} // namespace tickscope::tracepoint
