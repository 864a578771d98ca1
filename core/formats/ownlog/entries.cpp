#include "formats/ownlog/entries.h"

#include "base/limits.h"
#include "base/text.h"
#include "formats/format.h"
#include "formats/losses.h"
#include "io/pipeline.h"

#include <fmt/format.h>

#include <limits>

namespace tickscope::ownlog {

namespace {

constexpr ProblemKind unreadableValue{"unreadable-value"};

} // namespace

void EntryParser::parse(std::string_view text, std::uint64_t offset, EntryBatch& batch)
{
    batch.lines.total = forEachLine(text, offset, 0, [&](const Line& line) { take(line, batch); });
}

NameId EntryParser::intern(Part part)
{
    const std::string_view text = m_layout.textOf(part, m_cells);
    return text.empty() ? emptyName : m_names.intern(text);
}

void EntryParser::take(const Line& line, EntryBatch& batch)
{
    const bool isSplit = m_layout.split(line.text, m_cells);
    const auto time = isSplit ? m_layout.time.parse(m_layout.textOf(Part::Time, m_cells)) : std::nullopt;
    if (!time) {
        takeOtherLine(line, isSplit, batch);
        return;
    }
    if (!settleExtraCells(line.text)) {
        skipDamagedEvent(line, "it has more cells than the header", batch.problems);
        return;
    }
    if (isTimeCut(line, *time, batch)) {
        skipDamagedEvent(line, "the last line has no line end, and its time seems cut", batch.problems);
        return;
    }
    const auto cpu = parseCpu(m_layout.textOf(Part::Cpu, m_cells));
    if (!cpu) {
        skipDamagedEvent(line, fmt::format("its CPU is no number below {}", limits::cpus), batch.problems);
        return;
    }

    Entry entry{.time = *time,
                .place = line.offset,
                .value = std::numeric_limits<double>::quiet_NaN(),
                .line = std::uint32_t(line.number),
                .event = intern(Part::Event),
                .name = intern(Part::Name),
                .task = intern(Part::Task),
                .cpu = *cpu};
    if (entry.event == emptyName && entry.name == emptyName) {
        skipDamagedEvent(line, "it has neither an event nor a name", batch.problems);
        return;
    }

    if (const std::string_view text = m_layout.textOf(Part::Value, m_cells); !text.empty()) {
        if (const auto value = parseValue(text, m_layout.time.comma))
            entry.value = *value;
        else
            batch.problems.note(
                unreadableValue, line.number,
                fmt::format("the value '{}' is no number, or has a comma that is ambiguous, so it is no sample",
                            excerpt(text)));
    }
    if (!line.isEnded)
        noteCutLine(line.number, batch.problems);
    batch.entries.push_back(entry);
}

void EntryParser::takeOtherLine(const Line& line, bool isSplit, EntryBatch& batch) const
{
    // A spreadsheet writes an empty row as its separators alone, and a log that is appended to repeats its header.
    const auto isFiller = [this](char c) { return isSpace(c) || c == m_layout.separator; };
    if (std::ranges::all_of(line.text, isFiller) || line.text == m_layout.header) {
        ++batch.lines.structure;
        return;
    }

    // A damaged event is a loss. Any other line is the firmware's own output.
    const std::string_view time = isSplit ? m_layout.textOf(Part::Time, m_cells) : "";
    const bool hasCellsOfEvent =
        m_layout.separator != ' ' && m_cells.texts.size() > 1 && m_cells.texts.size() >= m_layout.titles.size();
    const bool isDamagedEvent = isSplit && (hasCellsOfEvent || (!time.empty() && isDigit(time.front())));
    batch.problems.skipLine(line.number, line.text);
    if (isDamagedEvent)
        batch.problems.addLoss({problem::skippedLine, extentOfDamage(line, true), line.number});
}

/// Returns false if the cells are not where the header says, as when two lines have run together.
bool EntryParser::settleExtraCells(std::string_view line)
{
    std::vector<std::string_view>& texts = m_cells.texts;
    const std::size_t width = m_layout.titles.size();
    if (width == 0 || texts.size() <= width)
        return true;
    if (std::ranges::all_of(std::span(texts).subspan(width), [](std::string_view text) { return text.empty(); }))
        return true;

    // A message or a C++ function's parameters can hold the separator, which does no harm in the last column.
    const auto last = m_layout.partAt(width - 1);
    if (!last)
        return true;
    const std::string_view name = texts[width - 1];
    if (last != Part::Name || contains(line, "\"") || name.find_first_of("(<") == npos)
        return false;
    texts[width - 1] = trimmed(line.substr(std::size_t(name.data() - line.data())));
    return true;
}

/// A time that ends the file and has lost a digit is less than the one before it.
bool EntryParser::isTimeCut(const Line& line, std::int64_t time, const EntryBatch& batch) const
{
    if (line.isEnded)
        return false;
    const std::optional<std::int64_t> before = batch.entries.empty() ? m_timeBefore : batch.entries.back().time;
    return before && time < *before && line.text.ends_with(m_layout.textOf(Part::Time, m_cells));
}

Column<Entry> readEntries(Input& input, const Layout& layout, const ReadRequest& request, TraceBuilder& trace)
{
    struct Work {
        TextChunk chunk;
        EntryBatch batch;

        /// Such a chunk is the last, and is parsed in turn, as its last time is judged by the entries before it.
        bool mayBeCut() const { return !chunk.text().ends_with('\n'); }
    };
    ChunkReader reader(input, request.chunkBytes);
    const auto makeParser = [&] { return EntryParser(layout, trace.names()); };
    const auto fetch = [&](Work& work) { return reader.next(work.chunk); };
    const auto parse = [](EntryParser& parser, Work& work) {
        if (!work.mayBeCut())
            parser.parse(work.chunk.text(), work.chunk.offset, work.batch);
    };

    Column<Entry> entries;
    const auto collect = [&](Work& work) {
        EntryBatch& batch = work.batch;
        if (work.mayBeCut()) {
            const auto timeBefore = entries.empty() ? std::nullopt : std::optional(entries.back().time);
            EntryParser(layout, trace.names(), timeBefore).parse(work.chunk.text(), work.chunk.offset, batch);
        }

        LineTally& lines = trace.lines();
        checkEventCount(entries.size() + batch.entries.size());
        for (Entry& entry : batch.entries) {
            entry.line += std::uint32_t(lines.total);
            entries.append(entry);
        }
        trace.problems().merge(batch.problems, lines.total);
        lines.total += batch.lines.total;
        lines.structure += batch.lines.structure;

        // The entries' memory serves the next piece.
        batch.entries.clear();
        batch.problems = {};
        batch.lines = {};
    };

    runPipeline<Work>(threadsFor(input, request), PieceSupply{makeParser, fetch, parse}, {collect});
    return entries;
}

} // namespace tickscope::ownlog
