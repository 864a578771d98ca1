#include "symbols/elffile.h"

#include "base/errors.h"

#include <elfutils/libdw.h>
#include <fmt/format.h>
#include <gelf.h>

#include <optional>

namespace tickscope {

namespace {

Elf* openElf(const File& file)
{
    elf_version(EV_CURRENT);
    return elf_begin(file.descriptor(), ELF_C_READ, nullptr);
}

struct Section {
    Elf_Scn* handle = nullptr;
    GElf_Shdr header{};
};

/// By their indexes, of which 0 is no section.
std::vector<Section> sectionsOf(Elf* elf)
{
    std::vector<Section> sections(1);
    while (Elf_Scn* next = elf_nextscn(elf, sections.back().handle)) {
        Section& section = sections.emplace_back(Section{next});
        gelf_getshdr(next, &section.header);
    }
    return sections;
}

/// Turns the entries of a symbol table into functions.
class SymbolReader {
public:
    explicit SymbolReader(Elf* elf)
        : m_elf(elf)
        , m_sections(sectionsOf(elf))
    {
        gelf_getehdr(elf, &m_header);
        elf_getshdrstrndx(elf, &m_sectionNames);
    }

    std::vector<ListedFunction> read() const
    {
        std::vector<ListedFunction> functions;
        for (const Section& table : m_sections) {
            if (table.header.sh_type != SHT_SYMTAB && table.header.sh_type != SHT_DYNSYM)
                continue;
            Elf_Data* entries = elf_getdata(table.handle, nullptr);
            GElf_Sym symbol{};
            for (int index = 0; entries && gelf_getsym(entries, index, &symbol); ++index) {
                if (const auto function = functionOf(symbol, table))
                    functions.push_back(*function);
            }
        }
        return functions;
    }

private:
    /// Each section of an object or a module begins at 0, so only the main one has addresses that an offset can place.
    bool hasAddresses(const Section& section) const
    {
        if (m_header.e_type != ET_REL)
            return true;
        const char* name = elf_strptr(m_elf, m_sectionNames, section.header.sh_name);
        return name && std::string_view(name) == ".text";
    }

    std::optional<ListedFunction> functionOf(const GElf_Sym& symbol, const Section& table) const
    {
        const int type = GELF_ST_TYPE(symbol.st_info);
        const int binding = GELF_ST_BIND(symbol.st_info);
        const bool isInSection = symbol.st_shndx != SHN_UNDEF && symbol.st_shndx < m_sections.size();
        const GElf_Shdr section = isInSection ? m_sections[symbol.st_shndx].header : GElf_Shdr{};

        // A function in a chip's ROM is in no section, and one in assembly is often only a label.
        const bool isFunction = (type == STT_FUNC || type == STT_GNU_IFUNC) && symbol.st_shndx != SHN_UNDEF;
        const bool isLabel = type == STT_NOTYPE && binding != STB_LOCAL && (section.sh_flags & SHF_EXECINSTR) != 0;
        if (!isFunction && !isLabel)
            return std::nullopt;
        if (isInSection && !hasAddresses(m_sections[symbol.st_shndx]))
            return std::nullopt;
        const char* name = elf_strptr(m_elf, table.header.sh_link, symbol.st_name);
        if (!name || *name == '\0')
            return std::nullopt;

        const std::uint64_t thumbBit = m_header.e_machine == EM_ARM ? 1 : 0;
        const std::uint64_t start = symbol.st_value & ~thumbBit;

        // With no size, only the address itself is certain, and the same with the Thumb bit.
        const std::uint64_t length = symbol.st_size > 0 ? symbol.st_size : 1 + thumbBit;
        const bool reachesOn = symbol.st_size == 0 && isInSection;
        return ListedFunction{.start = start,
                              .end = reachesOn ? section.sh_addr + section.sh_size : start + length,
                              .name = name,
                              .hasSize = symbol.st_size > 0,
                              .rank = rankOf(binding, isLabel)};
    }

    static ListedFunction::Rank rankOf(int binding, bool isLabel)
    {
        using Rank = ListedFunction::Rank;
        if (isLabel)
            return Rank::Label;
        if (binding == STB_WEAK)
            return Rank::Weak;
        return binding == STB_LOCAL ? Rank::Local : Rank::Global;
    }

    Elf* m_elf;
    std::vector<Section> m_sections;
    GElf_Ehdr m_header{};
    std::size_t m_sectionNames = 0;
};

} // namespace

bool isElf(std::string_view head)
{
    return head.starts_with(ELFMAG);
}

ElfFile::ElfFile(std::shared_ptr<const File> file)
    : m_file(std::move(file))
    , m_elf(openElf(*m_file), elf_end)
    , m_dwarf(nullptr, dwarf_end)
{
    if (!m_elf || elf_kind(m_elf.get()) != ELF_K_ELF)
        throw FileError("is a cut or damaged ELF file");
}

std::vector<ListedFunction> ElfFile::functions() const
{
    const std::scoped_lock lock(m_mutex);
    std::vector<ListedFunction> functions = SymbolReader(m_elf.get()).read();
    if (functions.empty())
        throw FileError("is an ELF file with no function among its symbols, so it is stripped or cut: give the file as "
                        "the linker made it");
    return functions;
}

std::string ElfFile::sourceLineAt(std::uint64_t address) const
{
    const std::scoped_lock lock(m_mutex);

    // A build that has written over the file has other lines, and an object's are not yet placed.
    GElf_Ehdr header{};
    if (m_file->wasModified() || !gelf_getehdr(m_elf.get(), &header) || header.e_type == ET_REL)
        return {};
    if (!m_dwarf)
        m_dwarf.reset(dwarf_begin_elf(m_elf.get(), DWARF_C_READ, nullptr));

    // Clang writes no index of addresses, so each unit is asked.
    Dwarf_CU* unit = nullptr;
    Dwarf_Die root{};
    while (m_dwarf && dwarf_get_units(m_dwarf.get(), unit, &unit, nullptr, nullptr, &root, nullptr) == 0) {
        Dwarf_Line* line = dwarf_haspc(&root, address) > 0 ? dwarf_getsrc_die(&root, address) : nullptr;
        const char* file = line ? dwarf_linesrc(line, nullptr, nullptr) : nullptr;
        if (int number = 0; file && dwarf_lineno(line, &number) == 0)
            return fmt::format("{}:{}", file, number);
    }
    return {};
}

} // namespace tickscope
