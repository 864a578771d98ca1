#pragma once

#include "analysis/events/eventview.h"
#include "base/errors.h"

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tickscope {

/// A part of a filter's text, in bytes.
struct TextPlace {
    std::size_t start = 0;
    std::size_t length = 0;
};

/// What is wrong with a filter, and where.
struct FilterFault {
    std::string cause;
    TextPlace place;

    /// The cause, and the filter with a mark at that place.
    std::string describe(std::string_view filter) const;
};

/// A UsageError, or a MissingName, that also says where in the filter it is.
template <typename Error>
struct FilterError : Error, FilterFault {
    FilterError(FilterFault fault, std::string_view filter)
        : Error(fault.describe(filter))
        , FilterFault(std::move(fault))
    {
    }
};

/// A test of an event's fields, in the syntax of the kernel's own event filters. Any thread may use it.
class Filter {
public:
    enum class Operator : std::uint8_t {
        Equal,
        NotEqual,
        Less,
        LessOrEqual,
        Greater,
        GreaterOrEqual,
        HasBits,
        Matches
    };

    struct Comparison {
        FieldReference field;
        TextPlace fieldPlace;
        Operator test = Operator::Equal;
        std::string text;

        /// Set if the value is a number with no quotes around it.
        std::optional<Number> number;
    };

    struct Node {
        enum class Kind : std::uint8_t { Comparison, Not, All, Any };

        Kind kind = Kind::All;
        std::size_t comparison = 0;
        std::vector<Node> operands;
    };

    /// It accepts every event.
    Filter() = default;

    /// A blank text does too. Throws FilterError<UsageError>.
    explicit Filter(std::string_view text);

    bool accepts(EventView& event) const { return holds(m_root, event); }

    const std::vector<Comparison>& comparisons() const { return m_comparisons; }

private:
    bool holds(const Node& node, EventView& event) const;

    std::vector<Comparison> m_comparisons;
    Node m_root;
};

/// Whether a filter can name the field without quotes. JSON's nested arguments have dots in their names.
bool isFieldCharacter(char c);

/// `prev_state == "D"`, quoted so that any name and any value stay what they are.
std::string equalityText(std::string_view field, std::string_view value, bool isNumber);

/// A filter that accepts what both do.
std::string narrowedFilter(std::string_view filter, std::string_view condition);

} // namespace tickscope
