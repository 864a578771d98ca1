#include "formats/tracedat/conversion.h"

#include "base/text.h"

#include <arpa/inet.h>
#include <fmt/format.h>
#include <fmt/printf.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <span>

namespace tickscope::tracedat {

namespace {

constexpr std::size_t ipv4Bytes = 4;
constexpr std::size_t ipv6Bytes = 16;
/// A damaged format must not ask for gigabytes of padding.
constexpr std::int64_t widest = 1024;

std::int64_t takeCount(Scanner& format)
{
    return parseInteger<std::int64_t>(format.takeWhile(isDigit)).value_or(0);
}

std::size_t takeSize(Scanner& format, std::size_t longSize)
{
    const std::string_view length = format.takeWhile([](char c) { return isOneOf(c, "hlLzZt"); });
    if (length.empty())
        return 4;
    if (length == "h")
        return 2;
    if (length == "hh")
        return 1;
    return length == "ll" || length == "L" ? 8 : longSize;
}

/// Each flag is kept once, as fmt would take a long run of zeros for a width that is too great.
std::string takeFlags(Scanner& format)
{
    std::string flags;
    for (const char flag : format.takeWhile([](char c) { return isOneOf(c, "-+ #0"); })) {
        if (!isOneOf(flag, flags))
            flags += flag;
    }
    return flags;
}

/// Reads what follows a percent sign.
void takeSpecification(Scanner& format, std::size_t longSize, Conversion& conversion)
{
    conversion.flags = takeFlags(format);
    conversion.takesWidth = format.skip('*');
    conversion.width = takeCount(format);
    if (format.skip('.')) {
        conversion.takesPrecision = format.skip('*');
        conversion.precision = takeCount(format);
    }
    conversion.size = takeSize(format, longSize);
    conversion.letter = format.peek();
    format.skip(conversion.letter);
    if (conversion.letter == 'p')
        conversion.pointerKind = format.takeWhile([](char c) { return isLetter(c) || isDigit(c); });
}

/// The flags, the width and the precision, as "%-#8.3".
std::string layoutText(const Conversion& conversion, Layout layout)
{
    std::string text = '%' + conversion.flags;
    if (layout.width != 0)
        text += std::to_string(std::clamp(layout.width, -widest, widest));
    if (layout.precision)
        text += fmt::format(".{}", std::clamp<std::int64_t>(*layout.precision, 0, widest));
    return text;
}

bool isPlain(const Conversion& conversion, Layout layout)
{
    return conversion.flags.empty() && layout.width == 0 && !layout.precision;
}

/// That many bytes from there on, filled up with zeros if the record has fewer.
std::string bytesAt(std::string_view bytes, std::size_t start, std::size_t count)
{
    std::string part(bytes.substr(std::min(start, bytes.size()), count));
    part.resize(count);
    return part;
}

std::string addressText(int family, const std::string& bytes)
{
    std::array<char, INET6_ADDRSTRLEN> text{};
    return inet_ntop(family, bytes.data(), text.data(), text.size());
}

std::string ipv6Text(std::string_view kind, const std::string& bytes)
{
    if (contains(kind, "c"))
        return addressText(AF_INET6, bytes);

    std::vector<std::string> groups;
    for (std::size_t at = 0; at < ipv6Bytes; at += 2)
        groups.push_back(hexDump(bytes.substr(at, 2), ""));
    return fmt::format("{}", fmt::join(groups, ":"));
}

/// A sockaddr: its family in the kernel's byte order, its port, and its address.
std::string socketText(std::string_view kind, std::string_view bytes)
{
    constexpr std::size_t ipv4At = 4;
    constexpr std::size_t ipv6At = 8;
    constexpr char linuxIpv6 = 10;
    const std::string head = bytesAt(bytes, 0, ipv4At);
    const bool isIpv6 = head[0] == linuxIpv6 || head[1] == linuxIpv6;
    std::string address = isIpv6 ? ipv6Text(kind, bytesAt(bytes, ipv6At, ipv6Bytes))
                                 : addressText(AF_INET, bytesAt(bytes, ipv4At, ipv4Bytes));
    if (!contains(kind, "p"))
        return address;

    const unsigned port = unsigned(std::uint8_t(head[2])) << 8 | std::uint8_t(head[3]);
    return isIpv6 ? fmt::format("[{}]:{}", address, port) : fmt::format("{}:{}", address, port);
}

std::string uuidText(std::string_view kind, std::string_view bytes)
{
    constexpr std::array<std::size_t, 5> lengths{4, 2, 2, 2, 6};
    constexpr std::size_t swappedParts = 3;
    const bool isLittleEndian = kind == "Ul" || kind == "UL";
    std::vector<std::string> parts;
    std::size_t at = 0;
    for (const std::size_t length : lengths) {
        std::string part = bytesAt(bytes, at, length);
        if (isLittleEndian && parts.size() < swappedParts)
            std::ranges::reverse(part);
        parts.push_back(hexDump(part, ""));
        at += length;
    }
    return fmt::format("{}", fmt::join(parts, "-"));
}

std::string_view separatorOfDump(std::string_view kind)
{
    if (kind == "hC")
        return ":";
    if (kind == "hD")
        return "-";
    return kind == "hN" ? "" : " ";
}

} // namespace

bool Conversion::isOfInteger() const
{
    return isOneOf(letter, "diuoxX");
}

std::vector<Conversion> parsePrintf(std::string_view format, std::size_t longSize)
{
    std::vector<Conversion> conversions(1);
    Scanner scanner(format);
    while (true) {
        Conversion& last = conversions.back();
        last.before += scanner.takeWhile([](char c) { return c != '%'; });
        if (!scanner.skip('%'))
            return conversions;

        Conversion next{.before = std::move(last.before)};
        takeSpecification(scanner, longSize, next);
        if (next.isOfInteger() || isOneOf(next.letter, "scp")) {
            last = std::move(next);
            conversions.emplace_back();
        } else {
            last.before = std::move(next.before) + '%';
        }
    }
}

std::uint64_t extendBits(std::uint64_t bits, std::size_t size, bool isSigned)
{
    const std::size_t unused = 64 - 8 * std::clamp<std::size_t>(size, 1, 8);
    return isSigned ? std::uint64_t(std::int64_t(bits << unused) >> unused) : bits << unused >> unused;
}

std::string printInteger(const Conversion& conversion, Layout layout, std::uint64_t bits)
{
    const bool isSigned = isOneOf(conversion.letter, "di");
    bits = extendBits(bits, conversion.size, isSigned);
    if (isSigned && isPlain(conversion, layout))
        return std::to_string(std::int64_t(bits));
    if (isSigned)
        return fmt::sprintf(layoutText(conversion, layout) + "lld", std::int64_t(bits));
    return fmt::sprintf(layoutText(conversion, layout) + "ll" + conversion.letter, bits);
}

std::string printString(const Conversion& conversion, Layout layout, std::string_view text)
{
    if (layout.precision)
        text = text.substr(0, std::size_t(std::max<std::int64_t>(0, *layout.precision)));

    // The kernel counts bytes, where fmt would count what it takes for characters.
    const auto width = std::size_t(std::abs(std::clamp(layout.width, -widest, widest)));
    const std::string padding(width - std::min(width, text.size()), ' ');
    const bool padsRight = layout.width < 0 || contains(conversion.flags, "-");
    return padsRight ? std::string(text) + padding : padding + std::string(text);
}

std::string printError(std::int64_t pointer)
{
    constexpr std::int64_t lastError = 4095;
    if (pointer >= 0 || pointer < -lastError)
        return fmt::format("0x{:x}", std::uint64_t(pointer));
    const char* name = strerrorname_np(int(-pointer));
    return name ? fmt::format("-{}", name) : std::to_string(pointer);
}

bool printsPointee(std::string_view kind)
{
    constexpr std::array<std::string_view, 18> kinds{"I4", "I6", "I6c", "IS", "ISc", "ISp", "ISpc", "M",  "m",
                                                     "U",  "Ub", "UB",  "Ul", "UL",  "h",   "hC",   "hD", "hN"};
    return std::ranges::count(kinds, kind) > 0;
}

std::string printPointee(const Conversion& conversion, Layout layout, std::string_view bytes)
{
    constexpr std::size_t macBytes = 6;
    constexpr std::int64_t longestDump = 64;
    const std::string_view kind = conversion.pointerKind;
    if (kind == "I4")
        return addressText(AF_INET, bytesAt(bytes, 0, ipv4Bytes));
    if (kind.starts_with("I6"))
        return ipv6Text(kind, bytesAt(bytes, 0, ipv6Bytes));
    if (kind.starts_with("IS"))
        return socketText(kind, bytes);
    if (kind == "M" || kind == "m")
        return hexDump(bytes.substr(0, macBytes), kind == "M" ? ":" : "");
    if (kind.starts_with('U'))
        return uuidText(kind, bytes);

    const std::int64_t count = conversion.takesWidth || layout.width > 0 ? layout.width : 1;
    return hexDump(bytes.substr(0, std::size_t(std::clamp<std::int64_t>(count, 0, longestDump))),
                   separatorOfDump(kind));
}

std::string hexDump(std::string_view bytes, std::string_view separator)
{
    const std::span values(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
    return fmt::format("{:02x}", fmt::join(values, separator));
}

} // namespace tickscope::tracedat
