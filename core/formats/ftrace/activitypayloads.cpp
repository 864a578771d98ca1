#include "formats/ftrace/payloads.h"

#include "base/hash.h"

namespace tickscope::ftrace {

using namespace kernel;

namespace {

/// After "function=", "function " or "func=".
std::string_view functionOf(Body event)
{
    for (const std::string_view key : {"function=", "function ", "func="}) {
        if (const auto symbol = after(event.fields, key))
            return bareSymbol(*symbol);
    }
    return {};
}

std::optional<Payload> parseWork(Body event, NameCache& names)
{
    // "work struct 00000000aaaa0001: ...", or the raw "work=0xffff8881".
    const std::string_view pointer = wordAfter(event.fields, event.fields.starts_with("work=") ? "=" : "struct ");
    const std::uint64_t item = hashText(before(pointer, ":"));
    if (event.name == "workqueue_execute_end")
        return SpanEdge{Kind::Work, Pairing::PerThread, false, emptyName, item};
    const std::string_view function = functionOf(event);
    if (function.empty())
        return std::nullopt;
    const NameId row = names.intern("work:", function);
    if (event.name == "workqueue_execution")
        return Tick{Kind::Work, row};
    return SpanEdge{Kind::Work, Pairing::PerThread, true, row, item};
}

/// "spi0.1 ffff8881 [len=4/4]", or the raw "bus_num=0 chip_select=1 msg=0xffff8881".
std::optional<Payload> parseSpiMessage(Body event, NameCache& names)
{
    Scanner scanner(event.fields);
    std::string device(scanner.word());
    scanner.skipBlanks();
    std::string_view message = scanner.word();
    if (device.starts_with("bus_num=")) {
        device = "spi" + device.substr(8) + '.' + std::string(wordAfter(event.fields, "chip_select="));
        message = wordAfter(event.fields, "msg=");
    }
    if (!device.starts_with("spi"))
        return std::nullopt;
    return SpanEdge{Kind::Spi, Pairing::Queue, event.name == "spi_message_start", names.intern("spi:", device),
                    mixHash(hashText(device), hashText(message))};
}

std::uint64_t timerPointer(Body event)
{
    Scanner scanner(wordAfter(event.fields, "timer="));
    scanner.skip("0x");
    return scanner.integer<std::uint64_t>(16).value_or(0);
}

bool endsSleep(std::string_view function)
{
    return function == "hrtimer_wakeup";
}

std::optional<Payload> parseTimerStart(Body event, NameCache& names)
{
    const Tick tick = eventTick(event.name, names);
    const auto expires = endsSleep(functionOf(event)) ? integerAfter<Nanos>(event.fields, " expires=") : std::nullopt;
    if (!expires)
        return tick;
    return SleepTimer{*expires, timerPointer(event), tick.row};
}

std::optional<Payload> parseTimerExpiry(Body event, NameCache& names)
{
    const bool isHighResolution = event.name.starts_with("hr");
    if (event.name.ends_with("_exit"))
        return TimerEdge{0, 0, emptyName, false, isHighResolution, false};
    const std::string_view function = functionOf(event);
    if (function.empty())
        return std::nullopt;
    const auto now = integerAfter<Nanos>(event.fields, "now=");
    return TimerEdge{now.value_or(0),  timerPointer(event),       names.intern("timer:", function), true,
                     isHighResolution, now && endsSleep(function)};
}

std::optional<Payload> parseSilent(Body, NameCache&)
{
    return Silent{};
}

/// trace-cmd's "function: kfree <-- bus_irq", its indented default with no caller, and the raw "ip=kfree
/// parent_ip=bus_irq".
std::optional<Payload> parseFunction(Body event, NameCache& names)
{
    Scanner scanner(event.fields);
    const std::string_view caller =
        scanner.skip("ip=") ? wordAfter(event.fields, "parent_ip=") : wordAfter(event.fields, "<-- ");
    return functionCall(bareSymbol(scanner.rest()), bareSymbol(caller), names);
}

} // namespace

Payload functionCall(std::string_view function, std::string_view caller, NameCache& names)
{
    if (function == "spi_async" && caller == "spi_sync")
        return Silent{};
    // One queue serves all buses, as the function tracer does not say which a call is for.
    if (function == "spi_sync" || function == "spi_async")
        return SpanEdge{Kind::Spi, Pairing::Queue, true, names.intern("spi:", caller.empty() ? "unknown" : caller), 0};
    if (function == "spi_complete")
        return SpanEdge{Kind::Spi, Pairing::Queue, false, emptyName, 0};
    return Tick{Kind::Function, names.intern("kernel function:", function)};
}

std::span<const EventParser> activityParsers()
{
    static constexpr std::array<EventParser, 13> parsers{{{"workqueue_execute_start", parseWork},
                                                          {"workqueue_execute_end", parseWork},
                                                          {"workqueue_execution", parseWork},
                                                          {"spi_message_start", parseSpiMessage},
                                                          {"spi_message_done", parseSpiMessage},
                                                          {"hrtimer_start", parseTimerStart},
                                                          {"hrtimer_expire_entry", parseTimerExpiry},
                                                          {"hrtimer_expire_exit", parseTimerExpiry},
                                                          {"timer_expire_entry", parseTimerExpiry},
                                                          {"timer_expire_exit", parseTimerExpiry},
                                                          {"kernel_stack", parseSilent},
                                                          {"user_stack", parseSilent},
                                                          {"function", parseFunction}}};
    return parsers;
}

} // namespace tickscope::ftrace
