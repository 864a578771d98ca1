#pragma once

#include "formats/ownlog/cells.h"
#include "formats/ownlog/description.h"
#include "formats/ownlog/numbers.h"
#include "io/input.h"

namespace tickscope::ownlog {

/// Where on its lines a log has what.
struct Layout {
    /// Takes a line apart. False if the pattern is not found in it.
    bool split(std::string_view line, LineCells& cells) const;
    /// Empty if the log or the line has no such cell.
    std::string_view textOf(Part part, const LineCells& cells) const
    {
        const std::optional<std::size_t>& index = indexOf(part);
        if (!index || *index >= cells.texts.size())
            return {};
        return separator == ' ' ? withoutPunctuation(cells.texts[*index]) : cells.texts[*index];
    }
    const std::optional<std::size_t>& indexOf(Part part) const { return indexes[std::size_t(part)]; }
    /// Unset for a field.
    std::optional<Part> partAt(std::size_t index) const;
    /// Unset for a name that is no address.
    std::optional<std::uint64_t> addressIn(std::string_view name) const;

    /// With a pattern, the cells are its groups, and there is no separator.
    std::optional<Pattern> pattern;
    char separator = 0;
    /// The header's cells, or the names of the groups. Empty for a log that has neither.
    std::vector<std::string> titles;
    /// The header as its line has it, and that line's number.
    std::string header;
    std::uint64_t headerLine = 0;

    std::array<std::optional<std::size_t>, parts.size()> indexes;
    TimeSyntax time;
    bool namesAreAddresses = false;
    /// How many of the lines that it was found from are events.
    std::size_t eventCount = 0;
};

/// Whether the text has a header that names a time, and an event or a name.
bool hasHeader(std::string_view text);

/// Finds it from the options and the log's first lines. The input is left at its start, with a serial monitor's stamps
/// if those are the log's time. Throws FileError if it is ambiguous, or makes no line an event.
Layout findLayout(Input& input, const Options& options);

/// The input's head, less a last line that only the head's end cuts.
std::string_view wholeLinesOfHead(const Input& input);

} // namespace tickscope::ownlog
