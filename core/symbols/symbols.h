#pragma once

#include "base/options.h"
#include "base/progress.h"
#include "symbols/elffile.h"

#include <deque>
#include <optional>
#include <span>

namespace tickscope {

extern const OptionSpec symbolsOption;

/// Whether a file that begins like this could be given to --symbols.
bool isSymbolFile(std::string_view head);

/// The functions of the files that --symbols names, by address. Any thread may ask.
class Symbols {
public:
    /// Throws FileError, naming the file.
    Symbols(const Options& options, Progress& progress);

    /// Functions are numbered from 0 up to size().
    std::size_t size() const { return m_functions.size(); }
    /// The number of the function that contains the address.
    std::optional<std::size_t> find(std::uint64_t address) const;
    /// Demangled.
    std::string nameOf(std::size_t function) const;
    std::uint64_t startOf(std::size_t function) const { return m_starts[function]; }
    /// Whether one of the files is that library, by its name.
    bool hasLibrary(std::string_view path) const;

    /// "main.c:42". Empty if it is not known, and where the files have another function there than that one.
    std::string sourceLineAt(std::uint64_t address, std::string_view function) const;

private:
    struct Source {
        FileAtOffset file;
        /// One of these two holds the names.
        std::optional<ElfFile> elf;
        std::string listing;
    };

    static std::vector<ListedFunction> read(Source& source, Progress& progress);

    std::deque<Source> m_sources;
    std::vector<ListedFunction> m_functions;
    /// The functions' starts alone, in which a search stays within the processor's cache.
    std::vector<std::uint64_t> m_starts;
};

} // namespace tickscope
