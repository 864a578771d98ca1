#pragma once

#include "formats/tracedat/datfile.h"
#include "formats/tracedat/printformat.h"
#include "symbols/kallsyms.h"

#include <cstdint>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace tickscope::tracedat {

/// Puts records into words. Any thread may ask.
class Printer {
public:
    explicit Printer(const DatFile& dat);

    /// Null for a type that the file does not describe.
    const EventFormat* formatOf(const Record& record) const
    {
        return record.type() < m_formats.size() ? m_formats[record.type()] : nullptr;
    }

    /// What the kernel would print after the event's name, or else fields().
    std::string text(const EventFormat& format, const Record& record) const;

    /// The whole event as the kernel's text has it after the stamp, where some have no name.
    std::string kernelText(const EventFormat& format, const Record& record) const;

    /// Null if it cannot be evaluated. It is compiled when first asked for, as a file has a thousand that it never
    /// uses.
    const PrintFormat* printFormatOf(const EventFormat& format) const;

    /// "name=value ...", as `trace-cmd report -R` has it, with addresses as their symbols or strings.
    std::string fields(const EventFormat& format, const Record& record) const;

    /// One value of those.
    std::string value(const Field& field, const Record& record) const;

    /// What a record of trace_printk says. It keeps the address of its format, and its arguments in binary.
    std::string printkMessage(const EventFormat& format, const Record& record) const;

    /// The functions in a field of Field::Type::Stack, the innermost first.
    std::vector<std::string> stack(const Field& field, const Record& record) const;

    /// The addresses of a record that is a stack trace, in the same order.
    std::vector<std::uint64_t> stackAddresses(const Record& record) const;
    /// Empty if the file's symbols have no function there.
    std::string_view functionAt(std::uint64_t recorded, const Record& record) const;
    /// Empty if the kernel had forgotten it.
    std::string_view taskName(std::int32_t pid) const;

    /// The function at an address that the record holds, or else the address.
    std::string symbol(std::uint64_t recorded, const Record& record) const;

    /// The same as "f+0x10".
    std::string symbolWithOffset(std::uint64_t recorded, const Record& record) const;
    std::optional<std::string_view> constantString(std::uint64_t recorded, const Record& record) const;
    std::string mask(const Field& field, const Record& record) const;
    std::size_t longSize() const { return m_dat.longSize; }

private:
    struct LazyPrintFormat {
        std::once_flag isCompiled;
        std::optional<PrintFormat> format;
    };

    std::optional<Kallsyms::Location> locate(std::uint64_t recorded, const Record& record) const;
    std::vector<std::uint64_t> addressesIn(const Field& field, const Record& record) const;
    std::string pointer(const Field& field, const Record& record) const;

    const DatFile& m_dat;
    Kallsyms m_symbols;
    std::vector<const EventFormat*> m_formats;
    /// One for each of DatFile::formats.
    mutable std::vector<LazyPrintFormat> m_printFormats;
    std::unordered_map<std::uint64_t, std::string_view> m_strings;
    std::unordered_map<std::int32_t, std::string_view> m_tasks;
};

/// A record's flags as the kernel prints them, like "d.h2.".
std::string flagLetters(const EventFormat& format, const Record& record);

} // namespace tickscope::tracedat
