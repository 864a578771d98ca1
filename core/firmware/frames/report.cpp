#include "firmware/frames/report.h"

#include "base/text.h"
#include "export/tableformats.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <string_view>
#include <vector>

namespace tickscope {

using namespace frames;

namespace {

/// Its first row is the headings.
struct Grid {
    std::vector<std::vector<std::string>> rows;
    /// The one column of text, and the most of it that is printed.
    std::size_t textColumn;
    std::size_t longestText;
};

Grid scopesOf(const Recording& recording)
{
    Grid grid{{{"scope", "count", "total_ms", "mean_ms", "max_ms", "per_frame", "per_tick_ms"}}, 0, 40};
    for (const Scope& scope : recording.scopes)
        grid.rows.push_back(
            {scope.name, std::to_string(scope.count), fmt::format("{:.1f}", scope.totalMs),
             fmt::format("{:.3f}", scope.count == 0 ? 0 : scope.totalMs / double(scope.count)),
             fmt::format("{:.3f}", scope.maxMs), fmt::format("{:.2f}", recording.perFrame(scope)),
             recording.isPerTick(scope) ? fmt::format("{:.3f}", scope.totalMs / double(recording.ticks)) : "-"});
    return grid;
}

Grid worstFramesOf(const Recording& recording)
{
    Grid grid{{{"frame", "at_s", "frame_ms", "ticks", "longest scopes (ms)"}}, 4, 72};
    for (const WorstFrame& frame : recording.worstFrames) {
        std::vector<std::string> longest;
        for (const auto& [name, milliseconds] : frame.longest)
            longest.push_back(fmt::format("{} {:.1f}", name, milliseconds));
        grid.rows.push_back({std::to_string(frame.frame), fmt::format("{:.2f}", frame.atSeconds),
                             fmt::format("{:.2f}", frame.frameMs), std::to_string(frame.ticks),
                             fmt::format("{}", fmt::join(longest, ", "))});
    }

    return grid;
}

std::string aligned(Grid grid, std::size_t mostRows)
{
    grid.rows.resize(std::min(grid.rows.size() - 1, mostRows) + 1);
    if (grid.rows.size() == 1)
        return "(none)\n";
    std::vector<std::size_t> widths(grid.rows.front().size());
    for (auto& row : grid.rows) {
        std::string& text = row[grid.textColumn] = printable(row[grid.textColumn]);
        if (codePointCount(text) > grid.longestText)
            text = std::string(firstCodePoints(text, grid.longestText - 1)) + '~';
        std::ranges::transform(row, widths, widths.begin(), [](const std::string& cell, std::size_t width) {
            return std::max(width, codePointCount(cell));
        });
    }

    std::string text;
    for (const auto& row : grid.rows) {
        std::string line;
        for (std::size_t column = 0; column < row.size(); ++column) {
            const std::string padding(widths[column] - codePointCount(row[column]), ' ');
            line += (column == grid.textColumn ? row[column] + padding : padding + row[column]) + "  ";
        }

        text.append(trimmedEnd(line)).push_back('\n');
    }

    return text;
}

std::string ascii(std::string_view text)
{
    std::string plain;
    for (const char c : validUtf8(text)) {
        if (const auto byte = static_cast<unsigned char>(c); byte < 0x80 || byte >= 0xc0)
            plain += byte < 0x80 ? c : '?';
    }

    return plain;
}

std::string csvOf(Grid grid)
{
    std::string text;
    for (auto& row : grid.rows) {
        row[grid.textColumn] = csvText(row[grid.textColumn]);
        text += fmt::format("{}\r\n", fmt::join(row, ","));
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

std::string headerOf(const FrameReport& report)
{
    const Recording& recording = report.recording;
    const Part& first = recording.parts.front();
    const std::string& reason = recording.parts.back().stopReason;
    std::vector<std::string> lines{
        "halo profile summary, format 1",
        fmt::format("recording: {}, {} ({})", recording.name,
                    recording.parts.size() == 1 ? fmt::format("part {}", recording.firstPart)
                                                : fmt::format("parts {}-{}", recording.firstPart, recording.lastPart),
                    recording.isComplete ? "complete" : "incomplete"),
        fmt::format("build: {}, platform: {}, role: {}, own_machine: {}", first.build, first.platform, first.role,
                    first.ownMachine < 0 ? "-" : std::to_string(first.ownMachine)),
        fmt::format("map: {}, players: {} at start, {} most", first.map, first.players, recording.mostPlayers),
        fmt::format("recorded: {} UTC, {:.1f} s, {} ticks, {} frames, stopped: {}", first.startUtc, recording.seconds,
                    recording.ticks, recording.frames, reason.empty() ? "-" : reason)};
    if (report.from || report.to)
        lines.push_back(
            fmt::format("window: {:.1f} s selected (seconds {:g} to {}); the cpu tables, ticks and frames cover the "
                        "whole recording",
                        recording.secondsWithin(report.from.value_or(0),
                                                report.to.value_or(std::numeric_limits<double>::infinity())),
                        report.from.value_or(0), report.to ? fmt::format("{:g}", *report.to) : "end"));
    std::vector<std::string_view> problems;
    std::ranges::transform(recording.problems, std::back_inserter(problems), &RecordingProblem::message);
    lines.push_back(problems.empty() ? "problems: none" : fmt::format("problems: {}", fmt::join(problems, "; ")));
    lines.emplace_back("units: ms = milliseconds");
    std::string text;
    for (const std::string& line : lines)
        text += "# " + printable(line) + '\n';
    return text;
}

} // namespace

std::string FrameReport::text(std::size_t top) const
{
    const std::string_view whole = from || to ? ", whole recording" : "";
    const std::size_t scopes = recording.scopes.size();
    std::string text = fmt::format("{}\n## columns\n{}{}\n## cpu scopes (top {} by total_ms{})\n{}", headerOf(*this),
                                   scopes == 0 ? "" : scopeGlossary, recording.worstFrames.empty() ? "" : frameGlossary,
                                   top, whole, aligned(scopesOf(recording), top));
    if (top > 0 && top < scopes)
        text += fmt::format("... {} more rows (net_report.py --top N)\n", scopes - top);
    return text
         + fmt::format("\n## worst frames (10{})\n{}", whole,
                       aligned(worstFramesOf(recording), recording.worstFrames.size()));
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
