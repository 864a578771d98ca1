#pragma once

#include "formats/format.h"
#include "formats/ownlog/layout.h"
#include "io/lines.h"
#include "model/trace.h"

namespace tickscope::ownlog {

/// One line of a log, with its texts interned and nothing yet made of them.
struct Entry {
    /// Nanoseconds, or ticks.
    std::int64_t time = 0;
    Place place = 0;
    /// Not a number if the line has none.
    double value = 0;
    std::uint32_t line = 0;
    NameId event = emptyName;
    NameId name = emptyName;
    NameId task = emptyName;
    std::uint16_t cpu = 0;
    /// Whether the clock did not run on from the entry before.
    bool followsBreak = false;
};

/// What a part of a log held. Its lines are counted from 1.
struct EntryBatch {
    std::vector<Entry> entries;
    ProblemLog problems;
    LineTally lines;
};

/// Turns lines into entries. One for each thread.
class EntryParser {
public:
    /// `timeBefore` is that of the last entry above the text, and is needed only for a last line with no line end.
    EntryParser(const Layout& layout, NameTable& names, std::optional<std::int64_t> timeBefore = std::nullopt)
        : m_layout(layout)
        , m_names(names)
        , m_timeBefore(timeBefore)
    {
    }

    /// `text` is whole lines, from that offset of the log.
    void parse(std::string_view text, std::uint64_t offset, EntryBatch& batch);

private:
    void take(const Line& line, EntryBatch& batch);
    void takeOtherLine(const Line& line, bool isSplit, EntryBatch& batch) const;
    bool settleExtraCells(std::string_view line);
    bool isTimeCut(const Line& line, std::int64_t time, const EntryBatch& batch) const;
    NameId intern(Part part);

    const Layout& m_layout;
    NameTable& m_names;
    std::optional<std::int64_t> m_timeBefore;
    LineCells m_cells;
};

/// Reads all of a log, in the file's order. Throws FileError.
Column<Entry> readEntries(Input& input, const Layout& layout, const ReadRequest& request, TraceBuilder& trace);

} // namespace tickscope::ownlog
