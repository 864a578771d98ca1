#include "formats/addressnames.h"

#include "base/text.h"

#include <fmt/format.h>

namespace tickscope {

namespace {

constexpr ProblemKind unnamedAddress{"unnamed-address"};

} // namespace

NameId AddressNames::functionAt(std::uint64_t address, std::uint64_t line)
{
    if (const auto function = m_symbols ? m_symbols->find(address) : std::nullopt) {
        NameId& name = m_nameByFunction[*function];
        if (name == emptyName)
            name = m_names.intern(m_symbols->nameOf(*function));
        return name;
    }
    if (m_unnamed.empty()) {
        m_firstUnnamed = address;
        m_firstLine = line;
    }
    m_unnamed.insert(address);
    return emptyName;
}

NameId AddressNames::nameOrAddress(std::uint64_t address)
{
    NameId& name = m_nameByAddress[address];
    if (name == emptyName)
        name = functionAt(address, 0);
    if (name == emptyName)
        name = m_names.intern(fmt::format("0x{:x}", address));
    return name;
}

void AddressNames::noteUnnamed(ProblemLog& problems)
{
    if (m_unnamed.empty())
        return;
    const bool namesAny = std::ranges::count(m_nameByFunction, emptyName) < std::ssize(m_nameByFunction);
    std::string_view cause = "as no function of the symbol files contains it";
    if (!m_symbols)
        cause = "for want of symbols: drop the ELF file on the window, or pass it with --symbols";
    else if (!namesAny)
        cause = "nor has any other: the symbols are of another build, or need its load address (FILE@0xOFFSET)";
    const std::string message = fmt::format("the address 0x{:x} has no name, {}", m_firstUnnamed, cause);
    problems.add({unnamedAddress, m_unnamed.size(), m_firstLine, message});
}

std::optional<std::uint64_t> parseAddress(std::string_view text)
{
    if (!text.starts_with("0x") && !text.starts_with("0X"))
        return std::nullopt;
    return parseInteger<std::uint64_t>(text.substr(2), 16);
}

} // namespace tickscope
