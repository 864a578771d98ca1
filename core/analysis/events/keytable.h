#pragma once

#include "analysis/events/choice.h"
#include "base/hash.h"

#include <cstdint>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

namespace tickscope {

/// Numbers the values of the field that --by names, in the order in which they come.
class KeyTable {
public:
    std::uint32_t numberOf(std::string_view key);

    /// Without a field, all events have one key.
    std::uint32_t numberOf(EventView& event, const std::optional<FieldReference>& by);

    /// Takes in another's keys, and returns the number here of each.
    std::vector<std::uint32_t> merge(const KeyTable& other);

    std::vector<std::string> takeKeys() { return std::move(m_keys); }

private:
    std::vector<std::string> m_keys;
    std::unordered_map<std::string, std::uint32_t, TextHash, std::equal_to<>> m_numbers;
};

/// Unset without --by. Throws as requireField() does.
std::optional<FieldReference> findSplitField(const Query& query, const TypeChoice& types, std::string_view whose);

} // namespace tickscope
