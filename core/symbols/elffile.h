#pragma once

#include "io/file.h"
#include "symbols/functionlist.h"

#include <memory>
#include <mutex>

struct Dwarf;
struct Elf;

namespace tickscope {

bool isElf(std::string_view head);

/// An ELF file of any architecture. Any thread may ask.
class ElfFile {
public:
    /// Throws FileError.
    explicit ElfFile(std::shared_ptr<const File> file);

    /// Their names last as long as this does. Throws FileError if it has none.
    std::vector<ListedFunction> functions() const;
    /// "main.c:42", with whatever folder the file gives. Empty without debug information for that address.
    std::string sourceLineAt(std::uint64_t address) const;

private:
    std::shared_ptr<const File> m_file;
    std::unique_ptr<Elf, int (*)(Elf*)> m_elf;
    /// Guards libelf and libdw, which read on demand.
    mutable std::mutex m_mutex;
    /// It is opened at the first question, as debug information is many times the size of the symbols.
    mutable std::unique_ptr<Dwarf, int (*)(Dwarf*)> m_dwarf;
};

} // namespace tickscope
