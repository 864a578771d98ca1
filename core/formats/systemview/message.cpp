#include "formats/systemview/message.h"

#include "base/text.h"
#include "model/kernel/profile.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

namespace tickscope::systemview {

namespace {

/// What follows a percent sign, like "-8.3ld".
struct Conversion {
    std::string_view flags;
    std::size_t width = 0;
    /// The least number of digits.
    std::optional<std::size_t> precision;
    char letter = 0;

    bool isSigned() const { return letter == 'd' || letter == 'i'; }
    bool hasFlag(char flag) const { return isOneOf(flag, flags); }
};

std::size_t takeWidth(Scanner& scanner)
{
    constexpr std::size_t widest = 64;
    return std::min(scanner.integer<std::size_t>().value_or(0), widest);
}

Conversion takeConversion(Scanner& scanner)
{
    Conversion conversion;
    conversion.flags = scanner.takeWhile([](char c) { return isOneOf(c, "-+#0"); });
    conversion.width = takeWidth(scanner);
    if (scanner.skip('.'))
        conversion.precision = takeWidth(scanner);
    scanner.takeWhile([](char c) { return isOneOf(c, "lh"); });
    conversion.letter = scanner.peek();
    scanner.skip(conversion.letter);
    return conversion;
}

std::string_view signOf(const Conversion& conversion, std::uint32_t argument)
{
    if (!conversion.isSigned())
        return "";
    if (std::int32_t(argument) < 0)
        return "-";
    return conversion.hasFlag('+') ? "+" : "";
}

std::string withoutSign(const Conversion& conversion, std::uint32_t argument)
{
    const std::size_t digits = conversion.precision.value_or(0);
    switch (conversion.letter) {
    case 'd':
    case 'i':
        return fmt::format("{:0>{}}", std::int32_t(argument) < 0 ? 0 - argument : argument, digits);
    case 'u':
        return fmt::format("{:0>{}}", argument, digits);
    case 'x':
        return fmt::format("{:0>{}x}", argument, digits);
    case 'X':
        return fmt::format("{:0>{}X}", argument, digits);
    case 'c':
        return {char(argument)};
    default:
        return kernel::addressText(argument);
    }
}

std::string convert(const Conversion& conversion, std::uint32_t argument)
{
    const std::string sign(signOf(conversion, argument));
    const std::string text = withoutSign(conversion, argument);
    const std::size_t padding = conversion.width - std::min(conversion.width, sign.size() + text.size());
    if (conversion.hasFlag('-'))
        return sign + text + std::string(padding, ' ');
    if (conversion.hasFlag('0') && !conversion.precision)
        return sign + std::string(padding, '0') + text;
    return std::string(padding, ' ') + sign + text;
}

} // namespace

std::string formatMessage(std::string_view format, PayloadReader& reader)
{
    std::uint64_t arguments = reader.number();
    // A message with no arguments was formatted on the target, and its percent signs are its own.
    if (arguments == 0)
        return std::string(format);

    std::string message;
    Scanner scanner(format);
    while (!scanner.atEnd()) {
        if (!scanner.skip('%')) {
            message += scanner.takeWhile([](char c) { return c != '%'; });
        } else if (scanner.skip('%') || arguments == 0 || reader.atEnd()) {
            // It is "%%", or a conversion whose argument is missing, which stays as it is written.
            message += '%';
        } else {
            message += convert(takeConversion(scanner), std::uint32_t(reader.number()));
            --arguments;
        }
    }
    return message;
}

} // namespace tickscope::systemview
