#pragma once

#include "workspace/workspace.h"

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

namespace tickscope {

/// A row that is drawn within another's line: one of a folded CPU's, or the strip along a row of calls.
struct RowBand {
    RowId row = 0;

    /// From the line's top.
    int top = 0;
    int height = 0;

    /// False for one that would be hit wherever there is nothing else.
    bool canBeHit = true;
};

/// One line of the timeline: a row, or the heading of a trace or of a group of threads.
struct RowLine {
    std::size_t trace = 0;
    std::optional<RowId> row;
    /// If it is empty, the line shows its row's title.
    std::string title;
    std::optional<Nanos> totalTime;
    /// The key that folds the line in the RowArrangement. It is empty for a line that does not fold.
    std::string foldKey;
    bool isFolded = false;
    int indent = 0;
    int top = 0;
    int height = 0;
    /// How many levels of a row of calls are shown.
    std::uint32_t levels = 0;

    /// The topmost first.
    std::vector<RowBand> bands;

    /// The room above and below the row's own tracks: for a strip, and for the names of a wait's stages.
    int roomAbove = 0;
    int roomBelow = 0;

    int ownHeight() const { return height - roomAbove - roomBelow; }
    const RowBand* bandOf(RowId id) const;

    std::optional<RowReference> reference() const
    {
        return row ? std::optional(RowReference{trace, *row}) : std::nullopt;
    }
};

/// Lines from top to bottom.
class LineList {
public:
    void append(RowLine line);
    /// Drops the lines from that index on.
    void truncate(std::size_t count);

    const std::vector<RowLine>& lines() const { return m_lines; }
    int height() const { return m_lines.empty() ? 0 : m_lines.back().top + m_lines.back().height; }
    /// The lines with any part in [top, bottom).
    std::span<const RowLine> between(int top, int bottom) const;
    /// The row's own line, or the one in which it is a band.
    const RowLine* find(RowReference row) const;

private:
    std::vector<RowLine> m_lines;
    std::unordered_map<std::uint64_t, std::size_t> m_places;
};

} // namespace tickscope
