#include "formats/ftrace/payloads.h"

#include "base/limits.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <vector>

namespace tickscope::ftrace {

using namespace kernel;

namespace {

bool isEntry(Body event)
{
    return event.name.ends_with("_entry");
}

/// "irq=28 name=radeon", the older "irq=7 handler=touch", or older NuttX's "irq=7".
std::optional<Payload> parseHandler(Body event, NameCache& names)
{
    Scanner scanner(event.fields);
    const auto number = scanner.field<std::int32_t>("irq=");
    if (!number)
        return std::nullopt;
    if (!isEntry(event))
        return IrqEdge{IrqSource::Handler, false, std::uint32_t(*number), emptyName};
    if (trimmed(scanner.rest()).empty())
        return IrqEdge{IrqSource::Handler, true, std::uint32_t(*number), names.intern(fmt::format("irq{}", *number))};
    if (!scanner.skip(" name=") && !scanner.skip(" handler="))
        return std::nullopt;
    return IrqEdge{IrqSource::Handler, true, std::uint32_t(*number),
                   names.intern(fmt::format("irq{}:", *number), trimmedEnd(scanner.rest()))};
}

/// "vec=9 [action=RCU]", "vec=9", or the older "softirq=6 action=TASKLET".
std::optional<Payload> parseSoftirq(Body event, NameCache& names)
{
    Scanner scanner(event.fields);
    auto number = scanner.field<std::uint32_t>("vec=");
    if (!number)
        number = scanner.field<std::uint32_t>("softirq=");
    if (!number)
        return std::nullopt;
    return IrqEdge{IrqSource::Softirq, isEntry(event), *number,
                   names.intern(softirqRow(*number, before(wordAfter(event.fields, "action="), "]")))};
}

/// "(Rescheduling interrupts)", or the raw "reason=Rescheduling interrupts".
std::optional<Payload> parseIpi(Body event, NameCache& names)
{
    Scanner scanner(trimmedEnd(event.fields));
    std::string_view reason;
    if (scanner.skip('(') && scanner.rest().ends_with(')'))
        reason = scanner.rest().substr(0, scanner.rest().size() - 1);
    else if (scanner.skip("reason="))
        reason = scanner.rest();
    else
        return std::nullopt;
    const NameId row = names.intern("ipi:", reason);
    return IrqEdge{IrqSource::Ipi, isEntry(event), row, row};
}

/// The kernel prints a mask as words of eight hex digits, "00000000,0000000c", and libtraceevent as a list, "0,2-3".
/// Empty for anything else.
std::vector<std::uint32_t> parseCpuMask(std::string_view text)
{
    constexpr std::size_t digitsInWord = 8;
    const auto items = split(text, ',');
    const bool isHex = std::ranges::all_of(
        items, [](std::string_view item) { return item.size() == digitsInWord && !contains(item, "-"); });

    std::vector<std::uint32_t> cpus;
    for (std::size_t index = 0; index < items.size() && cpus.size() < limits::cpus; ++index) {
        if (isHex) {
            const auto firstCpu = std::uint32_t(32 * (items.size() - 1 - index));
            for (auto bits = parseInteger<std::uint32_t>(items[index], 16).value_or(0); bits != 0; bits &= bits - 1)
                cpus.push_back(firstCpu + std::uint32_t(std::countr_zero(bits)));
            continue;
        }
        const auto first = parseInteger<std::uint32_t>(before(items[index], "-"));
        const auto last = parseInteger<std::uint32_t>(after(items[index], "-").value_or(items[index]));
        if (!first || !last)
            return {};
        for (std::uint32_t cpu = *first; cpu <= *last && cpu < limits::cpus; ++cpu)
            cpus.push_back(cpu);
    }
    std::erase_if(cpus, [](std::uint32_t cpu) { return cpu >= limits::cpus; });
    return cpus;
}

/// "cpu=3 ..." or "cpumask=...". Of a mask, the 64 CPUs from its lowest on are kept.
std::optional<Payload> parseIpiSend(Body event, NameCache& names)
{
    const Tick tick = eventTick(event.name, names);
    if (const auto cpu = Scanner(event.fields).field<std::uint32_t>("cpu="); cpu && *cpu < limits::cpus)
        return IpiSend{1, CpuId(*cpu), tick.row};

    const auto cpus = parseCpuMask(wordAfter(event.fields, event.fields.starts_with("target_cpus=") ? "=" : "mask="));
    if (cpus.empty())
        return tick;
    IpiSend ipi{0, CpuId(std::ranges::min(cpus)), tick.row};
    for (const std::uint32_t cpu : cpus) {
        if (cpu - ipi.firstCpu < 64)
            ipi.targets |= std::uint64_t{1} << (cpu - ipi.firstCpu);
    }
    return ipi;
}

} // namespace

std::string softirqRow(std::uint32_t number, std::string_view action)
{
    constexpr std::array<std::string_view, 10> actions{"HI",       "TIMER",   "NET_TX", "NET_RX",  "BLOCK",
                                                       "IRQ_POLL", "TASKLET", "SCHED",  "HRTIMER", "RCU"};
    if (action.empty())
        action = number < actions.size() ? actions[number] : "unknown";
    return fmt::format("softirq{}:{}", number, action);
}

std::optional<Payload> parseVectorEvent(Body event, NameCache& names)
{
    Scanner scanner(trimmedEnd(event.fields));
    const auto vector = scanner.field<std::uint32_t>("vector=");
    if (!vector || !scanner.atEnd() || !(isEntry(event) || event.name.ends_with("_exit")))
        return std::nullopt;
    const std::string_view name = event.name.substr(0, event.name.rfind('_'));
    return IrqEdge{IrqSource::Vector, isEntry(event), *vector, names.intern(fmt::format("vector{}:", *vector), name)};
}

std::span<const EventParser> interruptParsers()
{
    static constexpr std::array<EventParser, 9> parsers{{{"irq_handler_entry", parseHandler},
                                                         {"irq_handler_exit", parseHandler},
                                                         {"softirq_entry", parseSoftirq},
                                                         {"softirq_exit", parseSoftirq},
                                                         {"ipi_entry", parseIpi},
                                                         {"ipi_exit", parseIpi},
                                                         {"ipi_raise", parseIpiSend},
                                                         {"ipi_send_cpu", parseIpiSend},
                                                         {"ipi_send_cpumask", parseIpiSend}}};
    return parsers;
}

} // namespace tickscope::ftrace
