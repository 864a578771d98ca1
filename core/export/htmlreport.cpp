#include "export/htmlreport.h"

#include "export/svgcharts.h"
#include "export/tableformats.h"
#include "timeline/overview.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <optional>
#include <string_view>

namespace tickscope {

namespace {

constexpr std::size_t mostRows = 60;

constexpr std::string_view pageStart = R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<style>
body { font: 14px/1.45 system-ui, sans-serif; color: #1d232b; background: #fff; max-width: 1100px; margin: 2em auto; padding: 0 1em }
h2 { margin: 1.8em 0 0; border-bottom: 1px solid #ccd2da }
nav a { margin-right: 1em; white-space: nowrap }
table { border-collapse: collapse; margin: .5em 0; font-variant-numeric: tabular-nums }
th, td { padding: 2px 10px; text-align: left; vertical-align: top }
td { overflow-wrap: anywhere; min-width: 4em }
th { background: #eef1f5 }
tr:nth-child(odd) td { background: #f8f9fb }
.n { text-align: right; white-space: nowrap }
.marked td { font-weight: 600 }
.note { color: #566070; margin: .4em 0 }
.scroll { overflow-x: auto }
img, svg { max-width: 100%; height: auto }
svg text { font: 11px system-ui, sans-serif; fill: #1d232b }
</style>
)";

std::string note(std::string_view text)
{
    return text.empty() ? "" : fmt::format("<p class=\"note\">{}</p>\n", markupText(text));
}

std::string rangeText(TimeRange range, TimeUnit unit)
{
    return range.length() == 0 ? formatTime(range.begin, unit)
                               : fmt::format("{} to {} ({})", formatTime(range.begin, unit),
                                             formatTime(range.end, unit), formatDuration(range.length(), unit));
}

std::string factRow(std::string_view name, std::string_view value)
{
    return fmt::format("<tr><th>{}</th><td>{}</td></tr>\n", markupText(name), markupText(value));
}

std::string describeSide(const TraceScope& side)
{
    std::string html;
    for (const PlacedTrace& placed : side.traces) {
        html += "<table>\n";
        for (const Fact& fact : describeTrace(*placed.trace))
            html += factRow(fact.name, fact.name == "file" ? placed.name() : fact.value);
        if (placed.offset != 0)
            html += factRow("offset", formatTime(placed.offset, placed.trace->unit));
        html += factRow("tables cover", side.range ? rangeText(*side.range, placed.trace->unit) : "the whole trace")
              + "</table>\n";
    }

    return html;
}

std::string tableHtml(const Table& table)
{
    if (table.rowCount() == 0)
        return note(table.note.empty() ? "Nothing in this range." : table.note);
    const auto style = [&](std::size_t column) {
        return table.columns[column].unit == Unit::Text ? "" : " class=\"n\"";
    };
    std::string html = note(table.note) + note(table.caveat) + "<div class=\"scroll\"><table>\n<tr>";
    for (std::size_t column = 0; column < table.columns.size(); ++column)
        html += fmt::format("<th{}>{}</th>", style(column), markupText(table.readableHeading(column)));
    for (std::size_t row = 0; row < std::min(table.rowCount(), mostRows); ++row) {
        const Cells cells = table.row(row);
        html += table.isMarked && table.isMarked(cells) ? "</tr>\n<tr class=\"marked\">" : "</tr>\n<tr>";
        for (std::size_t column = 0; column < cells.size(); ++column)
            html += fmt::format("<td{}>{}</td>", style(column), markupText(table.readableText(cells, column)));
    }

    html += "</tr>\n</table></div>\n";
    if (table.rowCount() > mostRows)
        html += note(fmt::format("Cut to the first {} of {} rows. The table's CSV export has them all.", mostRows,
                                 table.rowCount()));
    return html;
}

/// Of the row with the worst case, in a table of latencies.
std::string latencyChart(const Table& table, const Table* before, const Progress& progress)
{
    const auto column = table.findColumn("max_us");
    if (!table.distribution || !column || !table.findColumn("p99_us") || table.rowCount() == 0)
        return {};
    std::size_t worst = 0;
    for (std::size_t row = 1; row < table.rowCount(); ++row)
        worst = table.row(row)[*column] > table.row(worst)[*column] ? row : worst;
    if (!before)
        return histogramSvg(std::array{table.distribution(worst, progress)});
    const std::string key = keyOf(table, worst);
    return histogramSvg(std::array{distributionOfKey(*before, key, progress), distributionOfKey(table, key, progress)});
}

std::string section(const Analysis& analysis, const TraceScope& side, const TraceScope* baseline,
                    const Options& options, const Progress& progress)
{
    const Table table = computeTable(analysis, side.traces, side.range, options, progress);
    const auto before = baseline && isComparable(analysis, *baseline)
                          ? std::optional(computeTable(analysis, baseline->traces, baseline->range, options, progress))
                          : std::nullopt;
    const Table* other = before ? &*before : nullptr;
    constexpr std::size_t mostBars = 64;
    return fmt::format("<h2 id=\"{}\">{}</h2>\n", analysis.name, analysis.title)
         + note(fmt::format("{}: {}", analysis.name, analysis.help)) + barsSvg(makeBars(table, other, mostBars))
         + latencyChart(table, other, progress) + tableHtml(other ? compareTables(*other, table) : table);
}

} // namespace

std::string htmlReport(const TraceScope& side, const TraceScope* baseline, std::span<const Analysis* const> tables,
                       const Options& options, const ReportExtras& extras, const Progress& progress)
{
    // Problems come first, and always: they say how far the rest can be trusted.
    std::vector<const Analysis*> ordered{findAnalysis("problems")};
    std::ranges::remove_copy(tables, std::back_inserter(ordered), findAnalysis("problems"));

    const std::string name =
        markupText(side.traces.front().name() + (baseline ? ", compared with " + baseline->traces.front().name() : ""));
    std::string html =
        fmt::format("{}<title>{} - Tickscope report</title></head><body>\n<h1>{}</h1>\n<nav>", pageStart, name, name);
    for (const Analysis* analysis : ordered)
        html += fmt::format("<a href=\"#{}\">{}</a> ", analysis->name, analysis->title);
    html += "</nav>\n" + describeSide(side);
    for (const auto& [option, value] : options.values())
        html += note(fmt::format("--{} {}", option, value));
    if (baseline)
        html += "<h2>Compared with (before)</h2>\n" + describeSide(*baseline);
    if (!extras.picture.empty())
        html += fmt::format("<h2>Timeline</h2>\n<p><img alt=\"The timeline\" src=\"data:image/png;base64,{}\"></p>\n",
                            extras.picture);
    if (!extras.notes.empty()) {
        html += "<h2>Bookmarks</h2>\n<table>\n";
        for (const ReportExtras::Note& bookmark : extras.notes)
            html += factRow(rangeText(bookmark.range, sharedUnit(side.traces)), bookmark.text);
        html += "</table>\n";
    }

    for (const Analysis* analysis : ordered)
        html += section(*analysis, side, baseline, options, progress);
    return html + "</body></html>\n";
}

} // namespace tickscope
