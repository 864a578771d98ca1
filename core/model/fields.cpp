#include "model/fields.h"

#include "base/text.h"
#include "model/names.h"

#include <algorithm>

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
        const bool beginsWord = start == 0 || isBlank(text[start - 1]);
        if (nameStart < sign && beginsWord)
            return Key{start, text.substr(nameStart, sign - nameStart), sign + 1, isBracketed};
    }
    return std::nullopt;
}

/// An event's names are much alike, as "prev_comm", "prev_prio" and "next_prio" are. Their ends tell them apart with
/// no call of memcmp.
bool isSameName(std::string_view a, std::string_view b)
{
    if (a.size() != b.size())
        return false;
    return a.empty() || (a.front() == b.front() && a.back() == b.back() && a == b);
}

} // namespace

FieldName::FieldName(std::string_view text)
    : m_id(fieldNames().intern(text))
    , m_text(fieldNames()[m_id])
{
}

FieldList FieldList::copyOf(const Fields& fields)
{
    FieldList copy;
    for (std::size_t index = 0; index < fields.size(); ++index) {
        const std::string_view name = copy.keep(std::string(fields.nameAt(index)));
        const std::string_view text = copy.keep(std::string(fields.textAt(index)));
        copy.m_entries.push_back({name, text, fields.numberAt(index)});
    }
    return copy;
}

void FieldList::addNumber(std::string_view name, std::int64_t number)
{
    Entry& entry = m_entries.emplace_back();
    entry.name = name;
    entry.number = number;
}

void FieldList::addPairs(std::string_view text)
{
    for (auto key = findKey(text, 0); key;) {
        const auto next = findKey(text, key->valueStart);
        const std::size_t end = next ? next->start : text.size();
        const std::string_view value = trimmedEnd(text.substr(key->valueStart, end - key->valueStart));
        add(key->name, key->isBracketed ? before(value, "]") : value);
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
    return entry.text ? *entry.text : keep(std::to_string(std::int64_t(*entry.number)));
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

std::optional<std::uint64_t> FieldList::addressAt(std::size_t index) const
{
    return Scanner(textAt(index)).number<std::uint64_t>(16);
}

} // namespace tickscope
