#include "symbols/functionlist.h"

#include "base/errors.h"
#include "base/text.h"
#include "io/lines.h"

#include <algorithm>
#include <limits>
#include <optional>
#include <tuple>

namespace tickscope {

namespace {

/// A listing without sizes does not say where its last function ends, nor one that is followed by a hole.
constexpr std::uint64_t longestUnsizedFunction = 64 << 10;

struct ListedSymbol {
    std::uint64_t address = 0;
    std::optional<std::uint64_t> size;
    char type = 0;
    std::string_view name;

    /// The linker's marks for the end of the code have the type of code.
    bool isFunction() const
    {
        const bool marksEnd = name == "etext" || name.ends_with("_etext") || name == "_einittext";
        return isOneOf(type, "TtWwi") && !marksEnd;
    }
};

/// "08000134 T main", with a size after the address from `nm -S`, and a tab and more after the name from kallsyms.
std::optional<ListedSymbol> parseSymbol(std::string_view line)
{
    constexpr std::size_t fewestDigits = 4;
    Scanner scanner(trimmed(line));
    const std::string_view digits = scanner.word();
    const auto address = parseInteger<std::uint64_t>(digits, 16);
    if (!address || digits.size() < fewestDigits || !scanner.skipBlanks())
        return std::nullopt;

    ListedSymbol symbol{*address};
    std::string_view type = scanner.word();
    if (type.size() == digits.size()) {
        symbol.size = parseInteger<std::uint64_t>(type, 16);
        scanner.skipBlanks();
        type = scanner.word();
    }
    if (type.size() != 1 || !isLetter(type.front()) || !scanner.skipBlanks())
        return std::nullopt;
    symbol.type = type.front();
    symbol.name = before(scanner.rest(), "\t");
    return symbol;
}

/// Some tools print ARM's functions with the Thumb bit set. In any other 32-bit code, few begin at an odd address.
void dropThumbBits(std::vector<ListedFunction>& functions)
{
    const auto isThumb = [](const ListedFunction& function) {
        return function.start % 2 == 1 && function.start <= std::numeric_limits<std::uint32_t>::max();
    };
    if (4 * std::ranges::count_if(functions, isThumb) < 3 * std::ssize(functions))
        return;
    for (ListedFunction& function : functions) {
        if (!isThumb(function))
            continue;
        --function.start;
        if (function.hasSize)
            --function.end;
    }
}

/// `others` are the addresses of whatever is no function, at which the function before it has ended.
void endAtOtherSymbols(std::vector<ListedFunction>& functions, std::vector<std::uint64_t> others)
{
    std::ranges::sort(others);
    for (ListedFunction& function : functions) {
        const auto next = std::ranges::upper_bound(others, function.start);
        if (!function.hasSize && next != others.end())
            function.end = std::min(function.end, *next);
    }
}

ListedFunction functionOf(const ListedSymbol& symbol, std::string_view name)
{
    const bool hasSize = symbol.size.value_or(0) > 0;
    const std::uint64_t length = hasSize ? symbol.size.value_or(0) : longestUnsizedFunction;
    const bool isWeak = lowerLetter(symbol.type) == 'w';
    const auto rank = isWeak ? ListedFunction::Rank::Weak : ListedFunction::Rank::Global;
    return {symbol.address, symbol.address + length, name, hasSize, rank};
}

} // namespace

void settleFunctions(std::vector<ListedFunction>& functions)
{
    std::ranges::stable_sort(functions, {}, [](const ListedFunction& function) {
        return std::tuple(function.start, !function.hasSize, function.rank);
    });

    std::size_t kept = 0;
    for (const ListedFunction function : functions) {
        if (kept > 0) {
            ListedFunction& last = functions[kept - 1];
            const bool isWithinLast = last.hasSize && function.start < last.end;
            if (function.start == last.start || isWithinLast)
                continue;
            last.end = std::min(last.end, function.start);
        }
        functions[kept++] = function;
    }
    functions.resize(kept);
}

bool isSymbolListing(std::string_view head)
{
    std::size_t lines = 0;
    std::string types;
    forEachLine(head, 0, 0, [&](const Line& line) {
        if (!trimmed(line.text).empty())
            ++lines;
        if (const auto symbol = parseSymbol(line.text))
            types += symbol->type;
    });

    // A log with a stamp, a letter and a name on each line looks alike, but its letters are those of entry and exit.
    const bool isMostlySymbols = 2 * types.size() > lines;
    const bool hasCode = types.find_first_of("Tt") != npos;
    const bool hasEntriesOrExits = types.find_first_of("EX") != npos;
    return isMostlySymbols && hasCode && !hasEntriesOrExits;
}

std::vector<ListedFunction> parseSymbolListing(std::string_view text)
{
    std::vector<ListedFunction> functions;
    std::vector<std::uint64_t> others;
    bool hasAddresses = false;
    forEachLine(text, 0, 0, [&](const Line& line) {
        const auto symbol = parseSymbol(line.text);

        // Absolute symbols are constants, and ARM's "$t" and "$d" only say what kind of bytes follow.
        if (!symbol || lowerLetter(symbol->type) == 'a' || symbol->name.starts_with('$'))
            return;
        hasAddresses = hasAddresses || symbol->address != 0;

        // A line that was cleaned is gone once the next is read, so the name is taken from the text itself.
        const std::string_view source = before(text.substr(line.offset), "\n");
        const std::size_t nameAt = source.rfind(symbol->name);
        if (symbol->isFunction() && nameAt != npos)
            functions.push_back(functionOf(*symbol, source.substr(nameAt, symbol->name.size())));
        else
            others.push_back(symbol->address);
    });

    if (functions.empty())
        throw FileError(
            "is no ELF file, and lists no function as nm, System.map and kallsyms do (\"08000134 T main\")");
    if (!hasAddresses)
        throw FileError("has only zeros for addresses: copy /proc/kallsyms as root");
    dropThumbBits(functions);
    endAtOtherSymbols(functions, std::move(others));
    return functions;
}

} // namespace tickscope
