#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace tickscope {

/// A function as a symbol file lists it.
struct ListedFunction {
    /// Of several names for one address, the one whose rank comes first here is taken.
    enum class Rank : std::uint8_t { Global, Local, Weak, Label };

    std::uint64_t start = 0;
    /// Just past its code. Where the file gives no size, this is as far as it could reach.
    std::uint64_t end = 0;
    /// Still mangled. It points into whatever read the file.
    std::string_view name;
    bool hasSize = false;
    Rank rank = Rank::Global;
};

/// Sorts by address, and leaves one function for each address: aliases and labels within a function go.
void settleFunctions(std::vector<ListedFunction>& functions);

/// Whether the text is of `nm`, a System.map or a copy of /proc/kallsyms.
bool isSymbolListing(std::string_view head);
/// The names point into the text. Throws FileError if it gives no function an address.
std::vector<ListedFunction> parseSymbolListing(std::string_view text);

} // namespace tickscope
