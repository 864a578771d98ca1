#include "symbols/kallsyms.h"

#include "base/text.h"

#include <algorithm>
#include <iterator>

namespace tickscope {

std::optional<Kallsyms::Location> Kallsyms::locate(std::uint64_t address) const
{
    constexpr std::uint64_t longestFunction = 1 << 20;
    readOnce();
    const auto next = std::ranges::upper_bound(m_symbols, address, {}, &Symbol::start);
    if (next == m_symbols.begin())
        return std::nullopt;

    const std::uint64_t start = std::prev(next)->start;
    if (address - start > longestFunction)
        return std::nullopt;
    // Of several names for one address, the kernel prints the first.
    return Location{std::ranges::lower_bound(m_symbols, start, {}, &Symbol::start)->name, address - start};
}

bool Kallsyms::isInModule(std::uint64_t address) const
{
    readOnce();
    return m_kernelEnd && address >= *m_kernelEnd;
}

void Kallsyms::readOnce() const
{
    std::call_once(m_hasRead, [this] { read(); });
}

/// Each line is like "ffffffffc0a01000 t virtnet_poll [virtio_net]".
void Kallsyms::read() const
{
    for (const std::string_view line : split(m_text, '\n')) {
        Scanner scanner(line);
        const std::uint64_t start = scanner.integer<std::uint64_t>(16).value_or(0);
        const std::string_view type = scanner.skipBlanks() ? scanner.word() : "";
        if (start == 0 || !scanner.skipBlanks())
            continue;

        // Absolute symbols are constants, and ARM's "$x" and "$d" only say what kind of bytes follow.
        const std::string_view name = scanner.word();
        if (type == "A" || type == "a" || name.starts_with('$'))
            continue;

        m_symbols.push_back({start, name});
        if (name == "_etext")
            m_kernelEnd = start;
    }
    if (!std::ranges::is_sorted(m_symbols, {}, &Symbol::start))
        std::ranges::stable_sort(m_symbols, {}, &Symbol::start);
}

} // namespace tickscope
