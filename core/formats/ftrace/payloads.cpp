#include "formats/ftrace/payloads.h"

#include "model/hash.h"

#include <unordered_map>

namespace tickscope::ftrace {

using namespace kernel;

namespace {

FieldParser findParser(std::string_view name)
{
    static const auto parsers = [] {
        std::unordered_map<std::string_view, FieldParser, TextHash> all;
        for (const auto group :
             {schedulerParsers(), interruptParsers(), powerParsers(), activityParsers(), callParsers()}) {
            for (const EventParser& parser : group)
                all[parser.name] = parser.parse;
        }
        return all;
    }();
    const auto found = parsers.find(name);
    return found == parsers.end() ? nullptr : found->second;
}

Sample cpuSample(std::string_view name, double nanos, NameCache& names)
{
    return {nanos, names.intern(name), SampleUnit::NanosOnCpu};
}

/// The samples of the timerlat, hwlat and osnoise tracers.
std::optional<Payload> parseLatencySample(std::string_view body, NameCache& names)
{
    if (const auto latency = after(body, "timer_latency"); latency && body.starts_with('#')) {
        if (const auto nanos = Scanner(trimmed(*latency)).integer<std::int64_t>())
            return Sample{double(*nanos),
                          names.intern("timerlat ", Scanner(trimmed(after(body, "context").value_or(""))).word()),
                          SampleUnit::NanosOnCpu};
    }
    if (const auto widths = after(body, "inner/outer(us):"); widths && body.starts_with('#')) {
        Scanner scanner(trimmed(*widths));
        const auto inner = scanner.integer<std::uint32_t>();
        if (const auto outer = scanner.field<std::uint32_t>("/"); inner && outer)
            return cpuSample("hwlat", 1000.0 * std::max(*inner, *outer), names);
    }
    // Runtime and noise in microseconds, the share of the CPU that was available, and counters.
    Scanner scanner(body);
    if (scanner.integer<std::uint64_t>() && scanner.skipBlanks()) {
        const auto noise = scanner.integer<std::uint64_t>();
        if (noise && scanner.skipBlanks() && contains(scanner.word(), "."))
            return cpuSample("osnoise", 1000.0 * double(*noise), names);
    }
    return std::nullopt;
}

/// The wakeup tracers' "0:120:R   + [000]  19: 98:R rcuc/0", with "==>" for a switch. They record one wakeup
/// and not every switch, so as scheduler events they would prove more than they do.
std::optional<Payload> parseWakeupTracer(std::string_view body, NameCache& names)
{
    Scanner scanner(body);
    if (!scanner.integer<Pid>() || !scanner.skip(':'))
        return std::nullopt;
    if (contains(body, " ==> ["))
        return eventTick("context_switch", names);
    return contains(body, " + [") ? std::optional<Payload>(eventTick("wakeup", names)) : std::nullopt;
}

Payload parseNameless(std::string_view body, NameCache& names)
{
    if (body.starts_with("<stack trace>") || body.starts_with("<user stack trace>"))
        return Silent{};
    if (const auto sample = parseLatencySample(body, names))
        return *sample;
    if (const auto tick = parseWakeupTracer(body, names))
        return *tick;

    Scanner scanner(body);
    const std::string_view first = scanner.takeWhile([](char c) { return isWordCharacter(c) || c == '.'; });
    if (first.starts_with("sys_") && (scanner.peek() == '(' || scanner.rest().starts_with(" -> ")))
        return Tick{Kind::Event,
                    names.intern(scanner.peek() == '(' ? "event:sys_enter_" : "event:sys_exit_", first.substr(4))};
    if (const auto caller = after(body, " <-"); caller && !first.empty())
        return functionCall(first, bareSymbol(trimmed(*caller)), names);
    // With the option noprint-parent, a function's line has no caller.
    if (scanner.atEnd() && !first.empty())
        return functionCall(first, {}, names);
    return Malformed{names.intern("event:(unnamed)")};
}

} // namespace

Body splitBody(std::string_view body)
{
    Scanner scanner(body);
    std::string_view name =
        scanner.takeWhile([](char c) { return isWordCharacter(c) || c == '-' || c == '.' || c == '/'; });
    if (name.empty() || !scanner.skip(':'))
        return {{}, body};
    // perf's modifiers, as in "cycles:ppp:".
    if (Scanner ahead = scanner; !ahead.takeWhile(isLetter).empty() && ahead.skip(':'))
        scanner = ahead;
    if ((!scanner.skipBlanks() && !scanner.atEnd())
        || (isDigit(name[0]) && name != "0" && !name.starts_with("0x") && name.find_first_not_of("0123456789") == npos))
        return {{}, body};
    return {name, scanner.rest()};
}

Payload parseBody(std::string_view body, NameCache& names)
{
    const Body event = splitBody(body);
    return event.name.empty() ? parseNameless(body, names) : parseEvent(event, names);
}

Payload parseEvent(Body event, NameCache& names)
{
    if (const FieldParser parse = findParser(event.name)) {
        const auto payload = parse(event, names);
        return payload ? *payload : Malformed{eventTick(event.name, names).row};
    }
    const auto vector = parseVectorEvent(event, names);
    return vector ? *vector : eventTick(event.name, names);
}

bool hasParser(std::string_view name)
{
    return findParser(name) != nullptr;
}

Tick eventTick(std::string_view name, NameCache& names)
{
    return {Kind::Event, names.intern("event:", name)};
}

std::string_view bareSymbol(std::string_view symbol)
{
    return symbol.substr(0, symbol.find_first_of("+/ "));
}

} // namespace tickscope::ftrace
