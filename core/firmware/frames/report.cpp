#include "firmware/frames/report.h"

#include "base/text.h"
#include "export/escaping.h"
#include "export/tableformats.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <string_view>
#include <utility>
#include <vector>

namespace tickscope {

using namespace frames;

namespace {

using Texts = std::vector<std::string>;

/// One of the report's tables, as the texts of its cells.
struct Grid {
    Texts headings;
    std::vector<Texts> rows;

    /// The one column that is not of numbers. It is aligned to the left, and cut to `longestText` characters.
    std::size_t textColumn = 0;
    std::size_t longestText = 0;

    void addTextColumn(std::string heading, std::size_t longest)
    {
        textColumn = headings.size();
        longestText = longest;
        headings.push_back(std::move(heading));
    }

    void addNumberColumns(const Texts& more) { headings.insert(headings.end(), more.begin(), more.end()); }
};

std::string withDecimals(double value, int decimals)
{
    return fmt::format("{:.{}f}", value, decimals);
}

Grid scopesOf(const Recording& recording)
{
    constexpr std::size_t longestName = 40;
    Grid grid;
    grid.addTextColumn("scope", longestName);
    grid.addNumberColumns({"count", "total_ms", "mean_ms", "max_ms", "per_frame", "per_tick_ms"});

    for (const Scope& scope : recording.scopes) {
        const double meanMs = scope.count == 0 ? 0 : scope.totalMs / double(scope.count);
        std::string perTick = "-";
        if (recording.isPerTick(scope))
            perTick = withDecimals(scope.totalMs / double(recording.ticks), 3);

        grid.rows.push_back({scope.name, std::to_string(scope.count), withDecimals(scope.totalMs, 1),
                             withDecimals(meanMs, 3), withDecimals(scope.maxMs, 3),
                             withDecimals(recording.perFrame(scope), 2), perTick});
    }
    return grid;
}

std::string longestScopesOf(const WorstFrame& frame)
{
    Texts scopes;
    for (const auto& [name, milliseconds] : frame.longest)
        scopes.push_back(fmt::format("{} {:.1f}", name, milliseconds));
    return fmt::format("{}", fmt::join(scopes, ", "));
}

Grid worstFramesOf(const Recording& recording)
{
    constexpr std::size_t longestList = 72;
    Grid grid;
    grid.addNumberColumns({"frame", "at_s", "frame_ms", "ticks"});
    grid.addTextColumn("longest scopes (ms)", longestList);

    for (const WorstFrame& frame : recording.worstFrames)
        grid.rows.push_back({std::to_string(frame.frame), withDecimals(frame.atSeconds, 2),
                             withDecimals(frame.frameMs, 2), std::to_string(frame.ticks), longestScopesOf(frame)});
    return grid;
}

/// A text that is too long is cut, and ends in a tilde.
std::string shortened(std::string text, std::size_t longest)
{
    if (codePointCount(text) <= longest)
        return text;
    return std::string(firstCodePoints(text, longest - 1)) + '~';
}

std::vector<std::size_t> columnWidths(const Grid& grid)
{
    std::vector<std::size_t> widths;
    for (std::size_t column = 0; column < grid.headings.size(); ++column) {
        std::size_t width = codePointCount(grid.headings[column]);
        for (const Texts& row : grid.rows)
            width = std::max(width, codePointCount(row[column]));
        widths.push_back(width);
    }
    return widths;
}

std::string alignedLine(const Texts& cells, const std::vector<std::size_t>& widths, std::size_t textColumn)
{
    std::string line;
    for (std::size_t column = 0; column < cells.size(); ++column) {
        const std::string& cell = cells[column];
        const std::string padding(widths[column] - codePointCount(cell), ' ');
        line += column == textColumn ? cell + padding : padding + cell;
        line += "  ";
    }
    return std::string(trimmedEnd(line)) + '\n';
}

std::string aligned(Grid grid, std::size_t mostRows)
{
    grid.rows.resize(std::min(grid.rows.size(), mostRows));
    if (grid.rows.empty())
        return "(none)\n";

    for (Texts& row : grid.rows)
        row[grid.textColumn] = shortened(printable(row[grid.textColumn]), grid.longestText);

    const std::vector<std::size_t> widths = columnWidths(grid);
    std::string text = alignedLine(grid.headings, widths, grid.textColumn);
    for (const Texts& row : grid.rows)
        text += alignedLine(row, widths, grid.textColumn);
    return text;
}

/// Each character that is not ASCII becomes one question mark, however many bytes it has in UTF-8.
std::string ascii(std::string_view text)
{
    constexpr unsigned char firstNonAscii = 0x80;
    constexpr unsigned char firstLeadByte = 0xc0;

    std::string plain;
    for (const char c : validUtf8(text)) {
        const auto byte = static_cast<unsigned char>(c);
        if (byte < firstNonAscii)
            plain += c;
        else if (byte >= firstLeadByte)
            plain += '?';
    }
    return plain;
}

/// Python's csv module ends its lines with CR LF.
std::string csvLine(const Texts& fields)
{
    return fmt::format("{}\r\n", fmt::join(fields, ","));
}

std::string csvOf(Grid grid)
{
    std::string text = csvLine(grid.headings);
    for (Texts& row : grid.rows) {
        row[grid.textColumn] = csvText(row[grid.textColumn]);
        text += csvLine(row);
    }
    return ascii(text);
}

constexpr std::string_view scopeGlossary =
    R"(scope        CPU scope name (a profile section or frame timer); nested names use "."
count        times the scope ran in the recording
total_ms     summed inclusive time (children included), milliseconds
mean_ms      total_ms / count
max_ms       longest single run; aggregate sections: largest summed time in one frame
per_frame    count / frames recorded
per_tick_ms  total_ms / ticks recorded (game_tick.* and network_distributed_tick* only)
)";
constexpr std::string_view frameGlossary = R"(frame        frame number in the recording
at_s         seconds from the start of the recording to that frame
frame_ms     that frame's duration
ticks        game ticks that frame ran
longest scopes (ms)  the frame's three scopes, at any depth, with the most time of their own (children not counted), name and that time
)";

bool hasWindow(const FrameReport& report)
{
    return report.from || report.to;
}

std::string recordingLine(const Recording& recording)
{
    std::string parts = fmt::format("part {}", recording.firstPart);
    if (recording.parts.size() != 1)
        parts = fmt::format("parts {}-{}", recording.firstPart, recording.lastPart);
    const std::string_view state = recording.isComplete ? "complete" : "incomplete";
    return fmt::format("recording: {}, {} ({})", recording.name, parts, state);
}

std::string buildLine(const Recording& recording)
{
    const Part& first = recording.parts.front();
    const std::string ownMachine = first.ownMachine < 0 ? "-" : std::to_string(first.ownMachine);
    return fmt::format("build: {}, platform: {}, role: {}, own_machine: {}", first.build, first.platform, first.role,
                       ownMachine);
}

std::string mapLine(const Recording& recording)
{
    const Part& first = recording.parts.front();
    return fmt::format("map: {}, players: {} at start, {} most", first.map, first.players, recording.mostPlayers);
}

std::string recordedLine(const Recording& recording)
{
    const Part& first = recording.parts.front();
    const Part& last = recording.parts.back();
    const std::string stopReason = last.stopReason.empty() ? "-" : last.stopReason;
    return fmt::format("recorded: {} UTC, {:.1f} s, {} ticks, {} frames, stopped: {}", first.startUtc,
                       recording.seconds, recording.ticks, recording.frames, stopReason);
}

std::string windowLine(const FrameReport& report)
{
    const double from = report.from.value_or(0);
    const double to = report.to.value_or(std::numeric_limits<double>::infinity());
    const double selected = report.recording.secondsWithin(from, to);
    const std::string toText = report.to ? fmt::format("{:g}", to) : "end";
    return fmt::format("window: {:.1f} s selected (seconds {:g} to {}); the cpu tables, ticks and frames cover the "
                       "whole recording",
                       selected, from, toText);
}

std::string problemsLine(const Recording& recording)
{
    if (recording.problems.empty())
        return "problems: none";

    std::vector<std::string_view> messages;
    for (const RecordingProblem& problem : recording.problems)
        messages.push_back(problem.message);
    return fmt::format("problems: {}", fmt::join(messages, "; "));
}

std::string headerOf(const FrameReport& report)
{
    const Recording& recording = report.recording;
    Texts lines{"halo profile summary, format 1", recordingLine(recording), buildLine(recording), mapLine(recording),
                recordedLine(recording)};
    if (hasWindow(report))
        lines.push_back(windowLine(report));
    lines.push_back(problemsLine(recording));
    lines.emplace_back("units: ms = milliseconds");

    std::string text;
    for (const std::string& line : lines)
        text += "# " + printable(line) + '\n';
    return text;
}

} // namespace

std::string FrameReport::text(std::size_t top) const
{
    const std::string_view coverage = hasWindow(*this) ? ", whole recording" : "";
    const std::size_t scopeCount = recording.scopes.size();
    std::string text = headerOf(*this);

    text += "\n## columns\n";
    if (scopeCount > 0)
        text += scopeGlossary;
    if (!recording.worstFrames.empty())
        text += frameGlossary;

    text += fmt::format("\n## cpu scopes (top {} by total_ms{})\n", top, coverage);
    text += aligned(scopesOf(recording), top);
    if (top > 0 && top < scopeCount)
        text += fmt::format("... {} more rows (net_report.py --top N)\n", scopeCount - top);

    text += fmt::format("\n## worst frames (10{})\n", coverage);
    text += aligned(worstFramesOf(recording), recording.worstFrames.size());
    return text;
}

std::string FrameReport::summaryFile() const
{
    return ascii(text(defaultTopScopes));
}

std::string FrameReport::scopesCsv() const
{
    return csvOf(scopesOf(recording));
}

std::string FrameReport::worstFramesCsv() const
{
    return csvOf(worstFramesOf(recording));
}

} // namespace tickscope
