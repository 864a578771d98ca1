#include "formats/tracedat/printer.h"

#include "base/text.h"
#include "formats/ftrace/flags.h"
#include "formats/tracedat/evaluator.h"
#include "formats/tracedat/printk.h"
#include "trackers/linux/rules.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace tickscope::tracedat {

namespace {

const Field* findStack(const EventFormat& format)
{
    const auto found = std::ranges::find(format.fields, Field::Type::Stack, &Field::type);
    return found == format.fields.end() ? nullptr : &*found;
}

/// The tracers print these themselves, and their `print fmt` leaves out what a reader needs.
bool isOfTracer(const EventFormat& format)
{
    constexpr std::array<std::string_view, 5> names{"funcgraph_entry", "funcgraph_exit", "timerlat", "osnoise",
                                                    "hwlat"};
    return std::ranges::count(names, format.name) > 0;
}

} // namespace

Printer::Printer(const DatFile& dat)
    : m_dat(dat)
    , m_symbols(dat.symbols)
    , m_printFormats(dat.formats.size())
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

const PrintFormat* Printer::printFormatOf(const EventFormat& format) const
{
    LazyPrintFormat& lazy = m_printFormats[std::size_t(&format - m_dat.formats.data())];
    std::call_once(lazy.isCompiled, [&] { lazy.format = compilePrintFormat(format, m_dat.longSize); });
    return lazy.format ? &*lazy.format : nullptr;
}

std::string Printer::text(const EventFormat& format, const Record& record) const
{
    // A stack's format has room for only eight frames.
    if (const Field* frames = findStack(format))
        return fmt::format("=> {}", fmt::join(stack(*frames, record), "\n=> "));

    const PrintFormat* printFormat = format.printk ? nullptr : printFormatOf(format);
    if (!printFormat)
        return fields(format, record);

    const Evaluator evaluator(*this, record);
    std::string text;
    for (const PrintFormat::Piece& piece : printFormat->pieces)
        text.append(piece.conversion.before).append(evaluator.print(piece));
    text.resize(text.find_last_not_of('\n') + 1);
    return text;
}

std::string Printer::kernelText(const EventFormat& format, const Record& record) const
{
    if (const Field* frames = findStack(format)) {
        const std::string_view whose = format.name == "user_stack" ? "user " : "";
        return fmt::format("<{}stack trace>\n => {}", whose, fmt::join(stack(*frames, record), "\n => "));
    }

    const Field* function = format.find("ip");
    const Field* caller = format.find("parent_ip");
    if (format.name == "function" && function && caller)
        return fmt::format("{} <-{}", value(*function, record), value(*caller, record));

    std::string own = isOfTracer(format) ? fields(format, record) : text(format, record);
    const bool isMarker = format.name == "print" && own.starts_with(markerEvent);
    if (isMarker)
        return std::string(before(own, "\n"));
    return fmt::format("{}: {}", format.name, oneLineOf(std::move(own)));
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
        return '[' + hexDump(record.data(field), " ") + ']';
    }
}

std::string Printer::printkMessage(const EventFormat& format, const Record& record) const
{
    const PrintkFields& printk = *format.printk;
    const auto pattern = constantString(record.bits(format.fields[printk.pattern]), record);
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

std::vector<std::uint64_t> Printer::addressesIn(const Field& field, const Record& record) const
{
    // A stack runs on past its declared length.
    std::vector<std::uint64_t> addresses;
    for (std::size_t at = field.offset; at + m_dat.longSize <= record.bytes.size(); at += m_dat.longSize)
        addresses.push_back(loadNumber(record.bytes.data() + at, m_dat.longSize, record.isBigEndian));

    // A user stack is filled up with zeros, and an old kernel ends its own with all ones.
    const std::uint64_t allOnes = ~std::uint64_t{0} >> (64 - 8 * m_dat.longSize);
    while (!addresses.empty() && (addresses.back() == 0 || addresses.back() == allOnes))
        addresses.pop_back();
    return addresses;
}

std::vector<std::string> Printer::stack(const Field& field, const Record& record) const
{
    std::vector<std::string> frames;
    for (const std::uint64_t address : addressesIn(field, record))
        frames.push_back(symbol(address, record));
    return frames;
}

std::vector<std::uint64_t> Printer::stackAddresses(const Record& record) const
{
    const Field* frames = findStack(*formatOf(record));
    return frames ? addressesIn(*frames, record) : std::vector<std::uint64_t>();
}

std::string_view Printer::functionAt(std::uint64_t recorded, const Record& record) const
{
    return locate(recorded, record).value_or(Kallsyms::Location{}).function;
}

std::string_view Printer::taskName(std::int32_t pid) const
{
    const auto found = m_tasks.find(pid);
    return found == m_tasks.end() ? std::string_view() : found->second;
}

std::optional<Kallsyms::Location> Printer::locate(std::uint64_t recorded, const Record& record) const
{
    const std::uint64_t address = recorded - record.relocation;
    // An earlier boot's modules were elsewhere, and not by the same distance as its kernel.
    const bool isInOldModule = record.relocation != 0 && m_symbols.isInModule(address);
    return isInOldModule ? std::nullopt : m_symbols.locate(address);
}

std::string Printer::symbol(std::uint64_t recorded, const Record& record) const
{
    const auto location = locate(recorded, record);
    return location ? std::string(location->function) : fmt::format("0x{:x}", recorded);
}

std::string Printer::symbolWithOffset(std::uint64_t recorded, const Record& record) const
{
    const auto location = locate(recorded, record);
    return location ? fmt::format("{}+0x{:x}", location->function, location->offset) : fmt::format("0x{:x}", recorded);
}

std::optional<std::string_view> Printer::constantString(std::uint64_t recorded, const Record& record) const
{
    const auto found = m_strings.find(recorded - record.relocation);
    return found == m_strings.end() ? std::nullopt : std::optional(found->second);
}

std::string Printer::pointer(const Field& field, const Record& record) const
{
    const std::uint64_t address = record.bits(field);
    if (const auto text = constantString(address, record))
        return std::string(*text);
    // Only the offset tells a probe at a function's entry from one within it.
    if (field.name == tracepoint::probedAddress)
        return symbolWithOffset(address, record);
    if (field.type == Field::Type::Function)
        return symbol(address, record);
    return fmt::format("0x{:x}", address);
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
