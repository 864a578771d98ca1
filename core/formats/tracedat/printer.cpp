#include "formats/tracedat/printer.h"

#include "base/limits.h"
#include "base/text.h"
#include "formats/tracedat/printk.h"
#include "io/lines.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <span>

namespace tickscope::tracedat {

Printer::Printer(const DatFile& dat)
    : m_dat(dat)
{
    for (const EventFormat& format : dat.formats) {
        m_formats.resize(std::max<std::size_t>(m_formats.size(), format.id + 1));
        m_formats[format.id] = format.id == 0 ? nullptr : &format;
    }

    // 0xffffffff8230e5a1 : "Rescheduling interrupts"
    for (const std::string_view line : split(dat.printkFormats, '\n')) {
        const auto address = Scanner(line).field<std::uint64_t>("0x", 16);
        if (const auto text = after(line, ": \""); address && text)
            m_strings[*address] = text->substr(0, text->rfind('"'));
    }

    for (const std::string_view line : split(dat.taskNames, '\n')) {
        Scanner scanner(line);
        if (const auto pid = scanner.integer<std::int32_t>(); pid && scanner.skip(' ') && scanner.rest() != "<...>")
            m_tasks[*pid] = scanner.rest();
    }
}

void Printer::readSymbols() const
{
    // ffffffffc0a01000 t virtnet_poll	[virtio_net]
    for (const std::string_view line : split(m_dat.symbols, '\n')) {
        Scanner scanner(line);
        const auto start = scanner.integer<std::uint64_t>(16);
        const std::string_view type = scanner.skipBlanks() ? scanner.word() : "";
        if (!start || *start == 0 || type == "A" || type == "a" || !scanner.skipBlanks() || scanner.peek() == '$')
            continue;
        m_symbols.emplace_back(*start, scanner.word());
        if (m_symbols.back().second == "_etext")
            m_textEnd = *start;
    }

    const auto startOf = [](const auto& entry) { return entry.first; };
    if (!std::ranges::is_sorted(m_symbols, {}, startOf))
        std::ranges::stable_sort(m_symbols, {}, startOf);
}

std::string Printer::symbol(std::uint64_t recorded, const Record& record) const
{
    constexpr std::uint64_t longestFunction = 1 << 20;
    std::call_once(m_symbolsRead, [this] { readSymbols(); });
    const std::uint64_t address = recorded - record.relocation;
    // An earlier boot's modules were elsewhere, and not by the same distance as its kernel.
    const bool isInOldModule = record.relocation != 0 && m_textEnd != 0 && address >= m_textEnd;
    const auto next = std::ranges::upper_bound(m_symbols, address, {}, [](const auto& entry) { return entry.first; });
    if (isInOldModule || next == m_symbols.begin() || address - std::prev(next)->first > longestFunction)
        return fmt::format("0x{:x}", recorded);
    // Of several names for one address, the kernel prints the first.
    return std::string(std::ranges::lower_bound(m_symbols, std::prev(next)->first, {}, [](const auto& entry) {
                           return entry.first;
                       })->second);
}

std::string_view Printer::taskName(std::int32_t pid) const
{
    const auto found = m_tasks.find(pid);
    return found == m_tasks.end() ? std::string_view() : found->second;
}

bool Printer::countsTicks() const
{
    // Any other, such as counter, uptime, x86-tsc, ppc-tb or s390-tod, has a unit of its own.
    constexpr std::array<std::string_view, 9> inNanoseconds{"",         "local", "global", "perf",    "mono",
                                                            "mono_raw", "boot",  "tai",    "tsc2nsec"};
    return m_dat.tscMultiplier == 0 && std::ranges::count(inNanoseconds, m_dat.clock) == 0;
}

Nanos Printer::convertedTime(std::uint64_t stamp) const
{
    const Wide scaled = m_dat.tscMultiplier != 0  ? Wide(stamp) * m_dat.tscMultiplier >> m_dat.tscShift
                      : m_hertz != nanosPerSecond ? ticksToNanos(stamp, m_hertz)
                                                  : Wide(stamp);
    return Nanos(std::clamp<Wide>(scaled + m_dat.timeOffset, -limits::nanos, limits::nanos));
}

std::string Printer::value(const Field& field, const Record& record) const
{
    const std::string_view data = record.data(field);
    std::string text;
    switch (field.type) {
    case Field::Type::Number:
        return field.isSigned ? std::to_string(record.number(field)) : std::to_string(record.bits(field));
    case Field::Type::Text:
        text = record.text(field);
        return text.erase(text.find_last_not_of('\n') + 1);
    case Field::Type::Pointer:
        if (const auto known = m_strings.find(record.bits(field) - record.relocation); known != m_strings.end())
            return std::string(known->second);
        if (field.name.ends_with("ip") || contains(field.name, "fun") || field.name.starts_with("call"))
            return symbol(record.bits(field), record);
        return fmt::format("0x{:x}", record.bits(field));
    case Field::Type::Mask:
        for (std::size_t word = data.size() / m_dat.longSize; word-- > 0;) {
            const std::uint64_t bits =
                loadNumber(data.data() + word * m_dat.longSize, m_dat.longSize, record.isBigEndian);
            text += m_dat.longSize == 8 ? fmt::format(",{:08x},{:08x}", bits >> 32, bits & 0xffffffff)
                                        : fmt::format(",{:08x}", bits);
        }

        return text.empty() ? text : text.substr(1);
    default:
        if (field.name != "caller")
            return fmt::format(
                "[{:02x}]",
                fmt::join(std::span(reinterpret_cast<const unsigned char*>(data.data()), data.size()), " "));
        // A stack runs on past its declared length.
        for (std::size_t at = field.offset; at + m_dat.longSize <= record.bytes.size(); at += m_dat.longSize)
            text += "\n => " + symbol(loadNumber(record.bytes.data() + at, m_dat.longSize, record.isBigEndian), record);
        return text;
    }
}

std::string Printer::fields(const EventFormat& format, const Record& record) const
{
    if (format.name == "bprint" || format.name == "bputs")
        return printk(format, record);
    std::string text;
    for (const Field& field : format.fields)
        text.append(text.empty() ? "" : " ").append(field.name).append("=").append(value(field, record));
    return text;
}

/// trace_printk keeps the address of its format, and its arguments in binary.
std::string Printer::printk(const EventFormat& format, const Record& record) const
{
    const Field* caller = format.find("ip");
    const Field* address = format.find(format.name == "bputs" ? "str" : "fmt");
    const Field* arguments = format.find("buf");
    if (!caller || !address)
        return {};
    const auto known = m_strings.find(record.bits(*address) - record.relocation);
    const auto symbolAt = [&](std::uint64_t function) { return symbol(function, record); };
    std::string text(known == m_strings.end() ? "(its format is not in the file)" : known->second);
    if (known != m_strings.end() && arguments)
        text = expandPrintk(
            m_dat, text, record.bytes.substr(std::min<std::size_t>(arguments->offset, record.bytes.size())), symbolAt);
    if (text.ends_with("\\n"))
        text.resize(text.size() - 2);
    return symbolAt(record.bits(*caller)) + ": " + text;
}

} // namespace tickscope::tracedat
