#include "model/fields.h"

#include "base/text.h"
#include "model/names.h"

#include <algorithm>
#include <array>

#include <fmt/format.h>

namespace tickscope {

namespace {

NameTable& fieldNames()
{
    static NameTable names;
    return names;
}

/// Where a "name=" is in a text.
struct Key {
    /// Where the value before it ends.
    std::size_t start = 0;
    std::string_view name;
    std::size_t valueStart = 0;
    bool isBracketed = false;
};

/// The first name at or after `from` that begins a word and is followed by '='.
std::optional<Key> findKey(std::string_view text, std::size_t from)
{
    for (std::size_t sign = text.find('=', from); sign != npos; sign = text.find('=', sign + 1)) {
        std::size_t nameStart = sign;
        while (nameStart > from && isWordCharacter(text[nameStart - 1]))
            --nameStart;

        const bool isBracketed = nameStart > from && text[nameStart - 1] == '[';
        const std::size_t start = isBracketed ? nameStart - 1 : nameStart;
        const bool beginsWord = start == 0 || isBlank(text[start - 1]) || text[start - 1] == ',';
        if (nameStart < sign && beginsWord)
            return Key{start, text.substr(nameStart, sign - nameStart), sign + 1, isBracketed};
    }
    return std::nullopt;
}

/// What is between the quotes that a text begins with, as around a kprobe's string.
std::optional<std::string_view> leadingQuotation(std::string_view text)
{
    const std::size_t closing = text.starts_with('"') ? text.find('"', 1) : npos;
    if (closing == npos)
        return std::nullopt;

    const std::string_view rest = text.substr(closing + 1);
    const bool endsValue = rest.empty() || isBlank(rest.front()) || isOneOf(rest.front(), ",;]");
    return endsValue ? std::optional(text.substr(1, closing - 1)) : std::nullopt;
}

/// An event's names are much alike, as "prev_comm", "prev_prio" and "next_prio" are. Their ends tell them apart with
/// no call of memcmp.
bool isSameName(std::string_view a, std::string_view b)
{
    if (a.size() != b.size())
        return false;
    return a.empty() || (a.front() == b.front() && a.back() == b.back() && a == b);
}

/// Whether a number that this follows is still that number, as in "12 [ns]", "12ms" and "12,".
bool isUnitOrNothing(std::string_view rest)
{
    constexpr std::array<std::string_view, 12> units{",", ";",  "%",  "ns", "us",  "ms",
                                                     "s", "kB", "KB", "Hz", "kHz", "MHz"};
    return rest.empty() || isBlank(rest.front()) || std::ranges::count(units, firstWord(rest)) > 0;
}

} // namespace

FieldName::FieldName(std::string_view text)
    : m_id(fieldNames().intern(text))
    , m_text(fieldNames()[m_id])
{
}

std::optional<Number> parseFieldNumber(std::string_view text)
{
    // A pointer is printed in hex with no "0x", and now and then has no letter among its digits.
    constexpr std::size_t digitsOfPointer = 16;
    constexpr std::size_t digitsOfShortPointer = 8;
    const bool isAsLong = text.size() == digitsOfPointer || text.size() == digitsOfShortPointer;
    const bool mayBePointer = isAsLong && (text.front() == '0' || text.front() == 'f');
    if (const auto pointer = mayBePointer ? parseInteger<std::uint64_t>(text, 16) : std::nullopt)
        return Number(*pointer);

    Scanner scanner(text);
    std::optional<Number> number;
    if (scanner.peek() == '-')
        number = scanner.integer<std::int64_t>();
    else
        number = scanner.number<std::uint64_t>();
    if (number && isUnitOrNothing(scanner.rest()))
        return number;

    scanner = Scanner(text);
    const auto real = parseReal(scanner.takeWhile([](char c) { return isDigit(c) || isOneOf(c, "+-.eE"); }));
    const bool looksLikeHex = std::ranges::all_of(text, isHexDigit);
    if (real && !looksLikeHex && isUnitOrNothing(scanner.rest()))
        return *real;
    return std::nullopt;
}

void FieldList::addNumber(std::string_view name, Wide number)
{
    Entry& entry = m_entries.emplace_back();
    entry.name = name;
    entry.number = number;
}

void FieldList::replaceWithWord(std::size_t index, std::string_view word)
{
    m_entries[index].number = numberAt(index);
    m_entries[index].text = word;
}

void FieldList::addPairs(std::string_view text)
{
    for (auto key = findKey(text, 0); key;) {
        const auto quoted = leadingQuotation(text.substr(key->valueStart));
        const auto next = findKey(text, key->valueStart + (quoted ? quoted->size() + 2 : 0));
        const std::size_t end = next ? next->start : text.size();
        std::string_view value = trimmedEnd(text.substr(key->valueStart, end - key->valueStart));
        if (next && (value.ends_with(',') || value.ends_with(';')))
            value.remove_suffix(1);
        add(key->name, quoted.value_or(key->isBracketed ? before(value, "]") : value));
        key = next;
    }
}

void FieldList::rename(std::string_view printed, std::string_view name)
{
    const auto entry = std::ranges::find(m_entries, printed, &Entry::name);
    if (entry != m_entries.end())
        entry->name = name;
}

void FieldList::clear()
{
    m_entries.clear();
    m_kept.clear();
}

std::size_t FieldList::indexOf(const FieldName& name) const
{
    for (std::size_t index = 0; index < m_entries.size(); ++index) {
        if (isSameName(m_entries[index].name, name.text()))
            return index;
    }
    return absent;
}

std::string_view FieldList::textAt(std::size_t index) const
{
    const Entry& entry = m_entries[index];
    return entry.text ? *entry.text : keep(fmt::to_string(*entry.number));
}

/// Flattened, so that the base of the digits is a constant.
[[gnu::flatten]] std::optional<Wide> FieldList::numberAt(std::size_t index) const
{
    const Entry& entry = m_entries[index];
    if (entry.number)
        return entry.number;

    Scanner scanner(*entry.text);
    if (scanner.peek() == '-')
        return scanner.integer<std::int64_t>();
    return scanner.number<std::uint64_t>();
}

std::optional<Number> FieldList::valueAt(std::size_t index) const
{
    const Entry& entry = m_entries[index];
    return entry.number ? Number(*entry.number) : parseFieldNumber(*entry.text);
}

std::optional<std::uint64_t> FieldList::addressAt(std::size_t index) const
{
    return Scanner(textAt(index)).number<std::uint64_t>(16);
}

} // namespace tickscope
