#include "symbols/symbols.h"

#include "base/text.h"
#include "io/input.h"

#include <cxxabi.h>
#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

namespace tickscope {

const OptionSpec symbolsOption{.name = "symbols",
                               .type = OptionType::Files,
                               .label = "Symbols",
                               .help = "An ELF file, nm output, System.map or kallsyms that names addresses; "
                                       "FILE@0xOFFSET if it was loaded elsewhere; repeatable"};

namespace {

std::string demangled(std::string_view name)
{
    // The demangler takes time and stack that grow much faster than the name.
    constexpr std::size_t longestDemangled = 1024;
    std::string mangled(name);
    if (!name.starts_with("_Z") || name.size() > longestDemangled)
        return mangled;
    const std::unique_ptr<char, void (*)(void*)> plain(abi::__cxa_demangle(mangled.c_str(), nullptr, nullptr, nullptr),
                                                       std::free);
    return plain ? std::string(plain.get()) : mangled;
}

/// "libc" for "/lib/libc.so.6".
std::string_view stemOf(std::string_view path)
{
    return before(FolderFile::baseNameOf(path), ".");
}

/// Two files that claim one address would give it the name of whichever came first.
void refuseOverlap(std::span<const ListedFunction> known, const ListedFunction& added)
{
    const auto next = std::ranges::upper_bound(known, added.start, {}, &ListedFunction::start);
    if (next == known.begin())
        return;
    const ListedFunction& other = *std::prev(next);
    const bool isSame = other.start == added.start && demangled(other.name) == demangled(added.name);
    if (other.hasSize && added.hasSize && added.start < other.end && !isSame)
        throw FileError(fmt::format("has {} at 0x{:x}, where an earlier file has {}: give the address at which each "
                                    "was loaded, as FILE@0xOFFSET",
                                    excerpt(added.name), added.start, excerpt(other.name)));
}

} // namespace

bool isSymbolFile(std::string_view head)
{
    return isElf(head) || isSymbolListing(head);
}

Symbols::Symbols(const Options& options, Progress& progress)
{
    for (const std::string_view item : options.list(symbolsOption)) {
        Source& source = m_sources.emplace_back();
        source.file = FileAtOffset::parse(item);
        try {
            const std::vector<ListedFunction> added = read(source, progress);
            for (const ListedFunction& function : added)
                refuseOverlap(m_functions, function);
            m_functions.insert(m_functions.end(), added.begin(), added.end());
            settleFunctions(m_functions);
        } catch (const FileError& error) {
            throw FileError(fmt::format("its symbol file {}: {}", source.file.path, error.what()));
        }
    }
    for (const ListedFunction& function : m_functions)
        m_starts.push_back(function.start);
}

std::vector<ListedFunction> Symbols::read(Source& source, Progress& progress)
{
    Input input(source.file.path, {.keepContent = true}, progress);
    const bool isBinary = input.head().find('\0') != npos;
    if (isBinary && !isElf(input.head()))
        throw FileError("is no ELF file. A .bin or .hex image has no symbols: give the file as the linker made it");

    const std::shared_ptr<const File> content = input.wholeContent();

    // With some functions missing, their addresses would get the names of their neighbours.
    input.refuseIfDamaged();

    if (!isBinary) {
        source.listing.resize(content->size());
        source.listing.resize(content->readAt(0, source.listing.data(), source.listing.size()));
    }
    std::vector<ListedFunction> functions =
        isBinary ? source.elf.emplace(content).functions() : parseSymbolListing(source.listing);
    for (ListedFunction& function : functions) {
        function.start += source.file.offset;
        function.end += source.file.offset;
    }
    return functions;
}

std::optional<std::size_t> Symbols::find(std::uint64_t address) const
{
    const auto next = std::size_t(std::ranges::upper_bound(m_starts, address) - m_starts.begin());
    if (next == 0 || address >= m_functions[next - 1].end)
        return std::nullopt;
    return next - 1;
}

std::string Symbols::nameOf(std::size_t function) const
{
    return demangled(m_functions[function].name);
}

bool Symbols::hasLibrary(std::string_view path) const
{
    const auto isThatLibrary = [path](const Source& source) { return stemOf(source.file.path) == stemOf(path); };
    return std::ranges::any_of(m_sources, isThatLibrary);
}

std::string Symbols::sourceLineAt(std::uint64_t address, std::string_view function) const
{
    const auto found = find(address);
    if (!found)
        return {};

    // Other tools leave out a C++ function's parameters.
    const std::string own = nameOf(*found);
    if (own != function && !own.starts_with(std::string(function) + '('))
        return {};

    for (const Source& source : m_sources) {
        std::string line = source.elf ? source.elf->sourceLineAt(address - source.file.offset) : "";
        if (!line.empty())
            return line;
    }
    return {};
}

} // namespace tickscope
