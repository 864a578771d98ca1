#pragma once

#include "model/hash.h"

#include <array>
#include <vector>

namespace tickscope::ftrace {

/// Remembers what a parser made of the short texts that it met lately. Most lines of a trace repeat an earlier
/// one but for the stamp, so this is the whole fast path, and it cannot disagree with the parser.
template <typename Value, std::size_t longestText, std::size_t slots>
class Memo {
public:
    /// The value for the text, from `parse()` unless it is remembered. Valid until the next call.
    template <typename Parse>
    const Value& get(std::string_view text, Parse parse)
    {
        if (text.size() > longestText || text.empty()) [[unlikely]]
            return m_unremembered = parse();
        Entry& entry = m_entries[hashText(text) % slots];
        if (entry.size != text.size() || std::memcmp(entry.text.data(), text.data(), text.size()) != 0) [[unlikely]] {
            entry.value = parse();
            entry.size = text.copy(entry.text.data(), text.size());
        }
        return entry.value;
    }

private:
    struct Entry {
        Value value{};
        std::size_t size = 0;
        std::array<char, longestText> text;
    };

    std::vector<Entry> m_entries = std::vector<Entry>(slots);
    Value m_unremembered{};
};

} // namespace tickscope::ftrace
