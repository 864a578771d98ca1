#include "firmware/ringbuffer/dumpline.h"

#include "base/text.h"

namespace tickscope::ringbuffer {

namespace {

/// Takes what follows a '<', up to the call site's address. The symbol can have a '>' of its own, as a template's does.
std::optional<std::string_view> takeSymbol(Scanner& scanner)
{
    const std::string_view rest = scanner.rest();
    for (std::size_t end = rest.find('>'); end != npos; end = rest.find('>', end + 1)) {
        scanner = Scanner(rest.substr(end + 1));
        if (scanner.skipBlanks() && scanner.rest().starts_with("0x"))
            return rest.substr(0, end);
    }

    return std::nullopt;
}

} // namespace

std::optional<Header> parseHeader(std::string_view line)
{
    constexpr std::string_view afterName = "': Dumping ";
    Scanner scanner(after(line, "Dump iteration ").value_or(""));
    const auto iteration = scanner.integer<std::uint32_t>();
    if (!iteration || !scanner.skip(" for function '"))
        return std::nullopt;
    const std::size_t nameEnd = scanner.rest().rfind(afterName);
    if (nameEnd == npos)
        return std::nullopt;
    Scanner counts(scanner.rest().substr(nameEnd));
    const auto lines = counts.field<std::uint32_t>(afterName);
    const auto total = counts.field<std::int64_t>(" events (total events recorded = ");
    if (!lines || !total || !counts.skip(')'))
        return std::nullopt;
    // A ring holds no more than was recorded, so one of the counts is damaged, and cannot say which events are new.
    if (*total < *lines)
        return std::nullopt;
    return Header{*iteration, std::string(scanner.rest().substr(0, nameEnd)), *lines, *total};
}

std::optional<EventLine> parseEventLine(std::string_view line)
{
    Scanner scanner(line);
    scanner.skipBlanks();
    const auto cycles = scanner.integer<std::uint32_t>();
    if (!cycles || !scanner.skipBlanks())
        return std::nullopt;
    const std::string_view type = scanner.word();
    if (type.size() != 1 || !scanner.skipBlanks() || !scanner.rest().starts_with("0x"))
        return std::nullopt;
    const std::string_view address = scanner.word();
    EventLine event{*cycles, type[0], address, address};
    scanner.skipBlanks();
    if (scanner.skip('<')) {
        const auto symbol = takeSymbol(scanner);
        if (!symbol)
            return std::nullopt;
        event.function = *symbol;
    }

    if (!scanner.rest().starts_with("0x"))
        return std::nullopt;
    event.callSite = scanner.word();
    if (const std::string_view symbol = trimmed(scanner.rest()); symbol.starts_with('<') && symbol.ends_with('>'))
        event.callSite = symbol.substr(1, symbol.size() - 2);
    return event;
}

std::string_view functionName(std::string_view symbol)
{
    const std::size_t plus = symbol.find_last_not_of("0123456789");
    const bool hasOffset = plus != npos && symbol[plus] == '+' && plus + 1 < symbol.size();
    if (hasOffset)
        symbol = symbol.substr(0, plus);
    const std::size_t close = symbol.rfind(')');
    // In "(anonymous namespace)::f" and "f()::g", more of the name follows.
    if (close == npos || contains(symbol.substr(close), "::"))
        return symbol;
    std::size_t depth = 0;
    for (std::size_t at = close; at > 0; --at) {
        if (symbol[at] == ')')
            ++depth;
        else if (symbol[at] == '(')
            --depth;
        if (depth == 0)
            return symbol.substr(0, at);
    }

    return symbol;
}

} // namespace tickscope::ringbuffer
