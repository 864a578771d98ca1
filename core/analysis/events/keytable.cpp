#include "analysis/events/keytable.h"

#include "analysis/events/questions.h"

namespace tickscope {

std::uint32_t KeyTable::numberOf(std::string_view key)
{
    if (const auto known = m_numbers.find(key); known != m_numbers.end())
        return known->second;

    const auto number = std::uint32_t(m_keys.size());
    m_numbers.emplace(m_keys.emplace_back(key), number);
    return number;
}

std::uint32_t KeyTable::numberOf(EventView& event, const std::optional<FieldReference>& by)
{
    return numberOf(by ? event.text(*by).value_or(keyOfNone) : keyOfAll);
}

std::vector<std::uint32_t> KeyTable::merge(const KeyTable& other)
{
    std::vector<std::uint32_t> numbers;
    for (const std::string& key : other.m_keys)
        numbers.push_back(numberOf(key));
    return numbers;
}

std::optional<FieldReference> findSplitField(const Query& query, const TypeChoice& types, std::string_view whose)
{
    const std::string_view name = query.options.text(byOption);
    if (name.empty())
        return std::nullopt;
    return requireField(query.trace, types, name, whose, query.progress);
}

} // namespace tickscope
