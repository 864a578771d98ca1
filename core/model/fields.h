#pragma once

#include "base/time.h"

#include <cstdint>
#include <forward_list>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tickscope {

/// Holds any whole number of 64 bits exactly, signed or not, and also fractions.
using Number = long double;

/// The number that a text is: decimal or "0x", perhaps with a unit after it. Unset for anything else.
std::optional<Number> parseFieldNumber(std::string_view text);

/// The name of a field that some code asks for. Make it once, and not for each event.
class FieldName {
public:
    explicit FieldName(std::string_view text);

    std::string_view text() const { return m_text; }

    /// A small number that is the same for equal names. A binary format uses it to look a name up only once for each
    /// type of event.
    std::uint32_t id() const { return m_id; }

private:
    std::uint32_t m_id;
    std::string_view m_text;
};

/// An event's own fields, whether they come from a line of text or from a binary record. They have the names that the
/// kernel's format files give them.
class Fields {
public:
    virtual ~Fields() = default;

    virtual std::size_t size() const = 0;
    virtual std::string_view nameAt(std::size_t index) const = 0;

    /// The value in words: a task state's letter, a function's name, or else a number's digits.
    virtual std::string_view textAt(std::size_t index) const = 0;

    /// Wide enough for any signed or unsigned field. Unset if the value is only a word.
    virtual std::optional<Wide> numberAt(std::size_t index) const = 0;

    /// For a field that no rule knows. Unlike numberAt(), it takes fractions, and no text that only begins as a number.
    virtual std::optional<Number> valueAt(std::size_t index) const = 0;

    /// The value as a pointer, which the kernel prints in hex with no "0x". Unset if it hides the pointer.
    virtual std::optional<std::uint64_t> addressAt(std::size_t index) const = 0;

    std::optional<std::size_t> find(const FieldName& name) const
    {
        const std::size_t index = indexOf(name);
        return index == absent ? std::nullopt : std::optional(index);
    }

    bool has(const FieldName& name) const { return find(name).has_value(); }

    std::optional<std::string_view> text(const FieldName& name) const
    {
        const auto index = find(name);
        return index ? std::optional(textAt(*index)) : std::nullopt;
    }

    std::optional<std::uint64_t> address(const FieldName& name) const
    {
        const auto index = find(name);
        return index ? addressAt(*index) : std::nullopt;
    }

    /// Unset if the field is missing, is no number, or does not fit the type.
    template <typename T>
    std::optional<T> number(const FieldName& name) const
    {
        const auto index = find(name);
        const auto value = index ? numberAt(*index) : std::nullopt;
        if (!value || *value < std::numeric_limits<T>::min() || *value > std::numeric_limits<T>::max())
            return std::nullopt;
        return T(*value);
    }

protected:
    static constexpr std::size_t absent = std::numeric_limits<std::size_t>::max();

    /// Returns `absent` and no optional, which GCC would pass through memory for every field of every event.
    virtual std::size_t indexOf(const FieldName& name) const = 0;
};

/// Fields as a list of names and texts. It points into what it is given, unless that has been through keep().
class FieldList final : public Fields {
public:
    FieldList() = default;
    FieldList(FieldList&&) = default;
    FieldList& operator=(FieldList&&) = default;

    void add(std::string_view name, std::string_view text)
    {
        Entry& entry = m_entries.emplace_back();
        entry.name = name;
        entry.text = text;
    }
    void addNumber(std::string_view name, Wide number);

    /// For a number that is printed as a word.
    void addWord(std::string_view name, std::string_view word, Wide number)
    {
        m_entries.push_back({name, word, number});
    }
    void replaceWithWord(std::size_t index, std::string_view word);

    /// Adds each "name=value" or "[name=value]" of the text. A value runs up to the next name.
    void addPairs(std::string_view text);

    /// For a field that one tool or kernel prints under another name than its format's.
    void rename(std::string_view printed, std::string_view name);

    /// Holds a text until clear().
    std::string_view keep(std::string text) const { return m_kept.emplace_front(std::move(text)); }
    void clear();

    std::size_t size() const override { return m_entries.size(); }
    std::string_view nameAt(std::size_t index) const override { return m_entries[index].name; }
    std::string_view textAt(std::size_t index) const override;
    std::optional<Wide> numberAt(std::size_t index) const override;
    std::optional<Number> valueAt(std::size_t index) const override;
    std::optional<std::uint64_t> addressAt(std::size_t index) const override;

private:
    struct Entry {
        std::string_view name;
        /// Unset for a number whose digits are written out only if they are asked for.
        std::optional<std::string_view> text;
        /// Set where the number is known apart from the text.
        std::optional<Wide> number;
    };

    std::size_t indexOf(const FieldName& name) const override;

    std::vector<Entry> m_entries;
    mutable std::forward_list<std::string> m_kept;
};

} // namespace tickscope
