#include "formats/ftrace/body.h"

#include "base/text.h"
#include "trackers/linux/rules.h"

#include <algorithm>

namespace tickscope::ftrace {

namespace {

/// What the options sym-offset and sym-addr add to a function's name: "+0x8c/0x1f0 [module] <ffffffff8120>".
void skipSymbolDetails(Scanner& scanner)
{
    if (scanner.field<std::uint64_t>("+0x", 16))
        scanner.field<std::uint64_t>("/0x", 16);

    Scanner module = scanner;
    if (module.skip(" [") && !module.takeWhile(isWordCharacter).empty() && module.skip(']'))
        scanner = module;

    Scanner address = scanner;
    if (address.field<std::uint64_t>(" <", 16) && address.skip('>'))
        scanner = address;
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
    const bool isOfPmu = contains(terms, "event=") || (!contains(terms, "=") && !tracepoint::isListed(name));
    return isOfPmu ? start.substr(0, name.size() + terms.size()) : name;
}

void skipPerfModifiers(Scanner& scanner)
{
    Scanner ahead = scanner;
    if (!ahead.takeWhile(isPerfModifier).empty() && ahead.skip(':'))
        scanner = ahead;
}

/// The wakeup tracers' lines begin with a pid and a priority, "0:120:R". Old markers are named "0" too.
bool isPidAndNoName(std::string_view name, std::string_view body)
{
    if (name == "0")
        return contains(body, "==> [") || contains(body, " + [");
    return std::ranges::all_of(name, isDigit);
}

} // namespace

Body splitBody(std::string_view body)
{
    Scanner scanner(body);
    const std::string_view name = takeEventName(scanner);
    if (name.empty() || !scanner.skip(':') || isPidAndNoName(name, body))
        return {.text = body};

    skipPerfModifiers(scanner);
    // traceconv leaves out the blank.
    scanner.skipBlanks();
    return {name, scanner.rest()};
}

bool isPerfModifier(char letter)
{
    return isOneOf(letter, "ukhpPGHSDIWe");
}

} // namespace tickscope::ftrace
