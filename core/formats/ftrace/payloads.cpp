#include "formats/ftrace/payloads.h"

#include "base/hash.h"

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
    const bool hasOnlyArguments = scanner.peek() == '(' && body.ends_with(')');
    if ((scanner.atEnd() || hasOnlyArguments) && !first.empty())
        return functionCall(first, {}, names);
    return Malformed{names.intern("event:(unnamed)")};
}

/// What the options sym-offset and sym-addr add to a function's name: "+0x8c/0x1f0 [module] <ffffffff8120>".
void skipSymbolDetails(Scanner& scanner)
{
    if (scanner.field<std::uint64_t>("+0x", 16))
        scanner.field<std::uint64_t>("/0x", 16);
    if (Scanner ahead = scanner; ahead.skip(" [") && !ahead.takeWhile(isWordCharacter).empty() && ahead.skip(']'))
        scanner = ahead;
    if (Scanner ahead = scanner; ahead.field<std::uint64_t>(" <", 16) && ahead.skip('>'))
        scanner = ahead;
}

/// perf puts an event's terms between slashes: "sched_switch/call-graph=no/". Those of a PMU, as in "cpu/cycles/u",
/// are the event itself.
std::string_view takeEventName(Scanner& scanner)
{
    const std::string_view start = scanner.rest();
    const std::string_view name = scanner.takeWhile([](char c) { return isWordCharacter(c) || c == '-' || c == '.'; });
    if (scanner.peek() != '/') {
        skipSymbolDetails(scanner);
        return name;
    }
    const std::string_view terms = scanner.takeWhile([](char c) { return c != ':' && !isBlank(c); });
    const bool isOfPmu = contains(terms, "event=") || (!contains(terms, "=") && !findParser(name));
    return isOfPmu ? start.substr(0, name.size() + terms.size()) : name;
}

/// The option `fields` prints every number twice: "state=0x3 (3)" becomes "state=3".
std::string withPlainNumbers(std::string_view fields)
{
    std::string plain;
    for (auto rest = after(fields, "=0x"); rest; rest = after(fields, "=0x")) {
        plain += before(fields, "=0x");
        Scanner scanner(*rest);
        const bool isTwice = scanner.integer<std::uint64_t>(16) && scanner.skip(" (");
        const std::string_view decimal = scanner.takeWhile([](char c) { return isDigit(c) || c == '-'; });
        if (isTwice && !decimal.empty() && scanner.skip(')')) {
            plain.append("=").append(decimal);
            fields = scanner.rest();
        } else {
            plain += "=0x";
            fields = *rest;
        }
    }
    return plain.append(fields);
}

} // namespace

Body splitBody(std::string_view body)
{
    Scanner scanner(body);
    const std::string_view name = takeEventName(scanner);
    if (name.empty() || !scanner.skip(':'))
        return {{}, body};

    // perf's modifiers, as in "cycles:ppp:".
    const auto isModifier = [](char c) { return contains("ukhpPGHSDIWe", {&c, 1}); };
    if (Scanner ahead = scanner; !ahead.takeWhile(isModifier).empty() && ahead.skip(':'))
        scanner = ahead;
    // traceconv leaves out the blank.
    scanner.skipBlanks();

    // The wakeup tracers' lines begin with a pid and a priority, "0:120:R", and old markers are named "0".
    const bool isNumber = name.find_first_not_of("0123456789") == npos;
    const bool isOldMarker = name == "0" && !contains(body, "==> [") && !contains(body, " + [");
    if (isNumber && !isOldMarker)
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
    std::string plain;
    const bool isUsersText = event.name == "tracing_mark_write" || event.name == "print" || event.name == "0";
    if (!isUsersText && contains(event.fields, " (") && contains(event.fields, "=0x")) {
        plain = withPlainNumbers(event.fields);
        event.fields = plain;
    }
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
    return symbol.substr(0, symbol.find_first_of("+/ ("));
}

} // namespace tickscope::ftrace
