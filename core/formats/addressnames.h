#pragma once

#include "model/tracebuilder.h"
#include "symbols/symbols.h"

#include <unordered_map>
#include <unordered_set>

namespace tickscope {

/// Names a trace's addresses by the user's symbols, and keeps count of those that nothing names. For one thread.
class AddressNames {
public:
    /// `symbols` may be null.
    AddressNames(const Symbols* symbols, NameTable& names)
        : m_symbols(symbols)
        , m_names(names)
        , m_nameByFunction(symbols ? symbols->size() : 0)
    {
    }

    /// The function that contains the address, or else emptyName. `line` is where the file has it.
    NameId functionAt(std::uint64_t address, std::uint64_t line);
    /// The same, but an address that nothing names is called like "0x40472b".
    NameId nameOrAddress(std::uint64_t address);

    /// Tells the user how many addresses have no name, if any.
    void noteUnnamed(ProblemLog& problems);

private:
    const Symbols* m_symbols;
    NameTable& m_names;
    std::vector<NameId> m_nameByFunction;
    std::unordered_set<std::uint64_t> m_unnamed;
    std::unordered_map<std::uint64_t, NameId> m_nameByAddress;
    std::uint64_t m_firstUnnamed = 0;
    std::uint64_t m_firstLine = 0;
};

/// The number in "0x8000134". Unset for any other text.
std::optional<std::uint64_t> parseAddress(std::string_view text);

} // namespace tickscope
