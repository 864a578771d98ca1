#include "formats/tracedat/printk.h"

#include "base/text.h"
#include "formats/tracedat/conversion.h"

#include <fmt/format.h>

#include <algorithm>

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

    std::int64_t takeSigned(std::size_t size) { return std::int64_t(extendBits(takeUnsigned(size), size, true)); }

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
            return printError(arguments.takeSigned(dat.longSize));
        return arguments.takeString();
    };

    std::string text;
    for (const Conversion& conversion : parsePrintf(format, dat.longSize)) {
        Layout layout{conversion.width, conversion.precision};
        if (conversion.takesWidth)
            layout.width = arguments.takeSigned(4);
        if (conversion.takesPrecision)
            layout.precision = arguments.takeSigned(4);

        text += conversion.before;
        if (conversion.letter == 's')
            text += printString(conversion, layout, arguments.takeString());
        else if (conversion.letter == 'c')
            text += printString(conversion, layout, std::string(1, char(arguments.takeUnsigned(1))));
        else if (conversion.letter == 'p')
            text += pointerText(conversion.pointerKind);
        else if (conversion.isOfInteger())
            text += printInteger(conversion, layout, arguments.takeUnsigned(conversion.size));
    }
    return text;
}

} // namespace tickscope::tracedat
