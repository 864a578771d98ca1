#pragma once

#include "base/hash.h"
#include "base/unaligned.h"

#include <array>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <vector>

namespace tickscope {

/// Remembers what a parser made of the short texts that it met lately. An interrupt or a change of C-state is mostly
/// the same as an earlier one, and looking it up is several times faster than its rule, with which it cannot disagree.
template <typename Value, std::size_t longestText, std::size_t slots>
class ParseCache {
public:
    /// The value for the text, from `parse()` unless it is remembered. Texts with different tags are different. Valid
    /// until the next call.
    template <typename Parse>
    const Value& get(std::string_view text, Parse parse, std::uint32_t tag = 0)
    {
        return get(slotOf(text, tag), text, parse, tag);
    }

    /// Starts to bring the text's slot into the processor's cache, for a get() that comes a little later.
    std::size_t prefetch(std::string_view text, std::uint32_t tag = 0) const
    {
        const std::size_t slot = slotOf(text, tag);
        for (std::size_t at = 0; at < sizeof(Entry); at += cacheLine)
            __builtin_prefetch(reinterpret_cast<const char*>(&m_entries[slot]) + at);
        return slot;
    }

    /// As get() above, with the slot that prefetch() returned for the text.
    template <typename Parse>
    const Value& get(std::size_t slot, std::string_view text, Parse parse, std::uint32_t tag = 0)
    {
        if (text.size() > longestText || text.empty()) [[unlikely]] {
            m_unremembered = parse();
            return m_unremembered;
        }

        Entry& entry = m_entries[slot];
        const bool isRemembered =
            entry.size == text.size() && entry.tag == tag && areEqual(entry.text.data(), text.data(), text.size());
        if (!isRemembered) [[unlikely]] {
            entry.value = parse();
            entry.size = std::uint32_t(text.copy(entry.text.data(), text.size()));
            entry.tag = tag;
        }
        return entry.value;
    }

private:
    static constexpr std::size_t cacheLine = 64;

    static std::size_t slotOf(std::string_view text, std::uint32_t tag) { return (hashText(text) + tag) % slots; }

    /// For the sizes of a record's small fields, a call of memcmp would cost more than the comparison.
    static bool areEqual(const char* a, const char* b, std::size_t size)
    {
        if (size == 4)
            return std::memcmp(a, b, 4) == 0;
        if (size == 16)
            return std::memcmp(a, b, 16) == 0;
        return std::memcmp(a, b, size) == 0;
    }

    struct alignas(cacheLine) Entry {
        Value value{};
        std::uint32_t size = 0;
        std::uint32_t tag = 0;
        std::array<char, longestText> text;
    };

    std::vector<Entry> m_entries = std::vector<Entry>(slots);
    Value m_unremembered{};
};

} // namespace tickscope
