#pragma once

#include "model/hash.h"

#include <array>
#include <cstdint>
#include <cstring>
#include <vector>

namespace tickscope::ftrace {

/// Remembers what a parser made of the short texts that it met lately. Most lines of a trace repeat an earlier
/// one but for the stamp, so this is the whole fast path, and it cannot disagree with the parser.
template <typename Value, std::size_t longestText, std::size_t slots>
class Memo {
public:
    /// The value for the text, from `parse()` unless it is remembered. Texts with different tags are different. Valid
    /// until the next call.
    template <typename Parse>
    const Value& get(std::string_view text, Parse parse, std::uint32_t tag = 0)
    {
        if (text.size() > longestText || text.empty()) [[unlikely]]
            return m_unremembered = parse();
        Entry& entry = m_entries[(hashText(text) + tag) % slots];
        if (entry.size != text.size() || entry.tag != tag || !areEqual(entry.text.data(), text.data(), text.size()))
            [[unlikely]] {
            entry.value = parse();
            entry.size = std::uint32_t(text.copy(entry.text.data(), text.size()));
            entry.tag = tag;
        }
        return entry.value;
    }

private:
    /// For the sizes of a record's small fields, a call of memcmp would cost more than the comparison.
    static bool areEqual(const char* a, const char* b, std::size_t size)
    {
        if (size == 4)
            return std::memcmp(a, b, 4) == 0;
        return size == 16 ? std::memcmp(a, b, 16) == 0 : std::memcmp(a, b, size) == 0;
    }
    struct Entry {
        Value value{};
        std::uint32_t size = 0;
        std::uint32_t tag = 0;
        std::array<char, longestText> text;
    };

    std::vector<Entry> m_entries = std::vector<Entry>(slots);
    Value m_unremembered{};
};

} // namespace tickscope::ftrace
