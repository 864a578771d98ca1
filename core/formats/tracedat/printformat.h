#pragma once

#include "formats/tracedat/conversion.h"
#include "formats/tracedat/expression.h"

#include <optional>
#include <span>
#include <string>
#include <vector>

namespace tickscope::tracedat {

/// An event's `print fmt`, ready to be evaluated. It points into its EventFormat.
struct PrintFormat {
    /// A conversion with the arguments that it takes. Those that it does not take are of Expression::Kind::Unknown.
    struct Piece {
        Conversion conversion;
        Expression width;
        Expression precision;
        Expression value;
    };

    /// A value as the text shows it: "D|K" after "prev_state=", or the "254,0" of a field `dev`.
    struct Word {
        std::string name;

        /// The pieces [first, end).
        std::size_t first = 0;
        std::size_t end = 0;

        /// The text's own "0x" before them.
        bool hasHexPrefix = false;

        /// The only field that it is made of; null if there are several.
        const Field* field = nullptr;
    };

    /// The last is only text.
    std::vector<Piece> pieces;
    std::vector<Word> words;

    std::span<const Piece> piecesOf(const Word& word) const
    {
        return std::span(pieces).subspan(word.first, word.end - word.first);
    }
};

/// Unset if it needs something that only the kernel has, such as one of its functions.
std::optional<PrintFormat> compilePrintFormat(const EventFormat& format, std::size_t longSize);

} // namespace tickscope::tracedat
