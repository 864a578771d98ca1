#include "formats/tracedat/printk.h"

#include "base/text.h"

#include <fmt/format.h>
#include <fmt/printf.h>

#include <algorithm>
#include <cstring>

namespace tickscope::tracedat {

namespace {

/// The arguments as vbin_printf() lays them out: strings in place, and numbers aligned to at most four bytes.
class PackedArguments {
public:
    PackedArguments(std::string_view bytes, bool isBigEndian)
        : m_bytes(bytes)
        , m_isBigEndian(isBigEndian)
    {
    }

    std::uint64_t takeUnsigned(std::size_t size)
    {
        const std::size_t alignment = std::min<std::size_t>(size, 4);
        const std::size_t start = (m_next + alignment - 1) / alignment * alignment;
        m_next = start + size;
        if (m_next > m_bytes.size())
            return 0;
        return loadNumber(m_bytes.data() + start, size, m_isBigEndian);
    }

    std::int64_t takeSigned(std::size_t size)
    {
        const std::size_t unusedBits = 64 - 8 * size;
        return std::int64_t(takeUnsigned(size) << unusedBits) >> unusedBits;
    }

    std::string takeString()
    {
        const std::string_view text = untilNul(m_bytes.substr(std::min(m_next, m_bytes.size())));
        m_next += text.size() + 1;
        return std::string(text);
    }

private:
    std::string_view m_bytes;
    bool m_isBigEndian;
    std::size_t m_next = 0;
};

/// The flags, the width and the precision, as "%-#8.3", with any "*" filled in.
std::string takeLayout(Scanner& format, PackedArguments& arguments)
{
    // A damaged format must not ask for gigabytes of padding.
    constexpr std::int64_t widest = 1024;
    const auto takeCount = [&]() -> std::int64_t {
        const std::int64_t count = format.skip('*') ? arguments.takeSigned(4)
                                                    : parseInteger<std::int64_t>(format.takeWhile(isDigit)).value_or(0);
        return std::clamp(count, -widest, widest);
    };

    std::string layout = "%";
    layout += format.takeWhile([](char flag) { return isOneOf(flag, "-+ #0"); });
    if (const std::int64_t width = takeCount(); width != 0)
        layout += std::to_string(width);
    if (format.skip('.'))
        layout += fmt::format(".{}", std::max<std::int64_t>(0, takeCount()));
    return layout;
}

std::size_t takeSize(Scanner& format, std::size_t longSize)
{
    const std::string_view length = format.takeWhile([](char c) { return isOneOf(c, "hlLzt"); });
    if (length.empty())
        return 4;
    if (length == "h")
        return 2;
    if (length == "hh")
        return 1;
    return length == "ll" || length == "L" ? 8 : longSize;
}

/// "-EINVAL" for a pointer that holds an error.
std::string errorText(std::int64_t pointer)
{
    constexpr std::int64_t lastError = 4095;
    if (pointer >= 0 || pointer < -lastError)
        return fmt::format("0x{:x}", std::uint64_t(pointer));
    const char* name = strerrorname_np(int(-pointer));
    return name ? fmt::format("-{}", name) : std::to_string(pointer);
}

} // namespace

std::string expandPrintk(const DatFile& dat, std::string_view format, std::string_view packed,
                         const std::function<std::string(std::uint64_t)>& symbolAt)
{
    PackedArguments arguments(packed, dat.isBigEndian);
    // The kinds of %p that would have to follow the pointer were printed at once, and saved as strings.
    const auto pointerText = [&](std::string_view kind) {
        if (kind.empty() || kind[0] == 'x' || kind[0] == 'K')
            return fmt::format("0x{:x}", arguments.takeUnsigned(dat.longSize));
        if (isOneOf(kind[0], "sSfF"))
            return symbolAt(arguments.takeUnsigned(dat.longSize));
        if (kind[0] == 'e')
            return errorText(arguments.takeSigned(dat.longSize));
        return arguments.takeString();
    };

    std::string text;
    Scanner scanner(format);
    while (true) {
        text += scanner.takeWhile([](char c) { return c != '%'; });
        if (!scanner.skip('%'))
            break;

        const std::string layout = takeLayout(scanner, arguments);
        const std::size_t size = takeSize(scanner, dat.longSize);
        const char conversion = scanner.peek();
        scanner.skip(conversion);

        if (conversion == 's')
            text += fmt::sprintf(layout + 's', arguments.takeString());
        else if (conversion == 'c')
            text += fmt::sprintf(layout + 's', std::string(1, char(arguments.takeUnsigned(1))));
        else if (conversion == 'p')
            text += pointerText(scanner.takeWhile([](char c) { return isLetter(c) || isDigit(c); }));
        else if (conversion == 'd' || conversion == 'i')
            text += fmt::sprintf(layout + "lld", arguments.takeSigned(size));
        else if (isOneOf(conversion, "uoxX"))
            text += fmt::sprintf(layout + "ll" + conversion, arguments.takeUnsigned(size));
        else
            text += '%';
    }
    return text;
}

} // namespace tickscope::tracedat
