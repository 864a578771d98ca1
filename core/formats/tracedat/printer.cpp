#include "formats/tracedat/printer.h"

#include "base/text.h"
#include "formats/ftrace/flags.h"
#include "formats/tracedat/printk.h"

#include <fmt/format.h>

#include <algorithm>
#include <span>

namespace tickscope::tracedat {

namespace {

std::string hexBytes(std::string_view data)
{
    const std::span bytes(reinterpret_cast<const unsigned char*>(data.data()), data.size());
    return fmt::format("[{:02x}]", fmt::join(bytes, " "));
}

} // namespace

Printer::Printer(const DatFile& dat)
    : m_dat(dat)
    , m_symbols(dat.symbols)
{
    for (const EventFormat& format : dat.formats) {
        m_formats.resize(std::max<std::size_t>(m_formats.size(), format.id + 1));
        m_formats[format.id] = format.id == 0 ? nullptr : &format;
    }

    // 0xffffffff8230e5a1 : "Rescheduling interrupts"
    for (const std::string_view line : split(dat.printkFormats, '\n')) {
        const auto address = Scanner(line).field<std::uint64_t>("0x", 16);
        const auto text = after(line, ": \"");
        if (address && text)
            m_strings[*address] = text->substr(0, text->rfind('"'));
    }

    // 1234 bash
    for (const std::string_view line : split(dat.taskNames, '\n')) {
        Scanner scanner(line);
        const auto pid = scanner.integer<std::int32_t>();
        if (pid && scanner.skip(' ') && scanner.rest() != "<...>")
            m_tasks[*pid] = scanner.rest();
    }
}

std::string Printer::fields(const EventFormat& format, const Record& record) const
{
    if (format.printk) {
        const std::uint64_t caller = record.bits(format.fields[format.printk->caller]);
        return symbol(caller, record) + ": " + printkMessage(format, record);
    }

    std::string text;
    for (const Field& field : format.fields) {
        if (!text.empty())
            text += ' ';
        text.append(field.name).append("=").append(value(field, record));
    }
    return text;
}

std::string Printer::value(const Field& field, const Record& record) const
{
    switch (field.type) {
    case Field::Type::Number:
        return field.isSigned ? std::to_string(record.number(field)) : std::to_string(record.bits(field));
    case Field::Type::Text: {
        const std::string_view text = record.text(field);
        return std::string(text.substr(0, text.find_last_not_of('\n') + 1));
    }
    case Field::Type::Pointer:
    case Field::Type::Function:
        return pointer(field, record);
    case Field::Type::Mask:
        return mask(field, record);
    case Field::Type::Stack: {
        std::string lines;
        for (const std::string& frame : stack(field, record))
            lines += "\n => " + frame;
        return lines;
    }
    default:
        return hexBytes(record.data(field));
    }
}

std::string Printer::printkMessage(const EventFormat& format, const Record& record) const
{
    const PrintkFields& printk = *format.printk;
    const auto pattern = constantString(format.fields[printk.pattern], record);
    if (!pattern)
        return "(its format is not in the file)";

    std::string text(*pattern);
    if (printk.arguments) {
        const std::size_t start = std::min<std::size_t>(format.fields[*printk.arguments].offset, record.bytes.size());
        const auto symbolAt = [&](std::uint64_t address) { return symbol(address, record); };
        text = expandPrintk(m_dat, *pattern, record.bytes.substr(start), symbolAt);
    }

    // The file has the format as C source, so its line end is a backslash and an n.
    if (text.ends_with("\\n"))
        text.resize(text.size() - 2);
    return text;
}

std::vector<std::string> Printer::stack(const Field& field, const Record& record) const
{
    // A stack runs on past its declared length.
    std::vector<std::string> frames;
    for (std::size_t at = field.offset; at + m_dat.longSize <= record.bytes.size(); at += m_dat.longSize)
        frames.push_back(symbol(loadNumber(record.bytes.data() + at, m_dat.longSize, record.isBigEndian), record));
    return frames;
}

std::string_view Printer::taskName(std::int32_t pid) const
{
    const auto found = m_tasks.find(pid);
    return found == m_tasks.end() ? std::string_view() : found->second;
}

std::string Printer::symbol(std::uint64_t recorded, const Record& record) const
{
    const std::uint64_t address = recorded - record.relocation;
    // An earlier boot's modules were elsewhere, and not by the same distance as its kernel.
    const bool isInOldModule = record.relocation != 0 && m_symbols.isInModule(address);
    const auto function = isInOldModule ? std::nullopt : m_symbols.functionAt(address);
    return function ? std::string(*function) : fmt::format("0x{:x}", recorded);
}

std::optional<std::string_view> Printer::constantString(const Field& field, const Record& record) const
{
    const auto found = m_strings.find(record.bits(field) - record.relocation);
    return found == m_strings.end() ? std::nullopt : std::optional(found->second);
}

std::string Printer::pointer(const Field& field, const Record& record) const
{
    if (const auto text = constantString(field, record))
        return std::string(*text);
    if (field.type == Field::Type::Function)
        return symbol(record.bits(field), record);
    return fmt::format("0x{:x}", record.bits(field));
}

/// As the kernel prints it: words of 32 bits in hex, the highest first.
std::string Printer::mask(const Field& field, const Record& record) const
{
    const std::string_view data = record.data(field);
    std::vector<std::uint32_t> words;
    for (std::size_t index = data.size() / m_dat.longSize; index-- > 0;) {
        const std::uint64_t bits = loadNumber(data.data() + index * m_dat.longSize, m_dat.longSize, record.isBigEndian);
        if (m_dat.longSize == 8)
            words.push_back(std::uint32_t(bits >> 32));
        words.push_back(std::uint32_t(bits));
    }
    return fmt::format("{:08x}", fmt::join(words, ","));
}

std::string flagLetters(const EventFormat& format, const Record& record)
{
    return ftrace::flagLetters(record.bits(format.flags), record.bits(format.preemptCount));
}

} // namespace tickscope::tracedat
