#include "export/htmlreport.h"

#include "export/svgcharts.h"
#include "export/tableformats.h"
#include "table/bars.h"
#include "table/compare.h"
#include "table/keyedrows.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <optional>
#include <string_view>

namespace tickscope {

namespace {

constexpr std::size_t mostRows = 60;
constexpr std::size_t mostBars = 64;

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
    if (range.length() == 0)
        return formatTime(range.begin, unit);
    return fmt::format("{} to {} ({})", formatTime(range.begin, unit), formatTime(range.end, unit),
                       formatDuration(range.length(), unit));
}

std::string factRow(std::string_view name, std::string_view value)
{
    return fmt::format("<tr><th>{}</th><td>{}</td></tr>\n", markupText(name), markupText(value));
}

std::string factsHtml(const TraceScope& scope)
{
    std::string html;
    for (const PlacedTrace& placed : scope.traces) {
        const TimeUnit unit = placed.trace->unit;
        const std::string covered = scope.range ? rangeText(*scope.range, unit) : "the whole trace";

        html += "<table>\n";
        html += factRow("file", placed.name());
        for (const Fact& fact : describeTrace(*placed.trace))
            html += factRow(fact.name, fact.value);
        if (placed.offset != 0)
            html += factRow("offset", formatTime(placed.offset, unit));
        html += factRow("tables cover", covered);
        html += "</table>\n";
    }
    return html;
}

/// The style sheet aligns the class "n" to the right.
std::string_view classAttribute(const TableColumn& column)
{
    return column.unit == Unit::Text ? "" : " class=\"n\"";
}

std::string headingsHtml(const Table& table)
{
    std::string html = "<tr>";
    for (std::size_t column = 0; column < table.columns.size(); ++column) {
        const std::string heading = markupText(table.readableHeading(column));
        html += fmt::format("<th{}>{}</th>", classAttribute(table.columns[column]), heading);
    }
    return html + "</tr>\n";
}

std::string rowHtml(const Table& table, std::size_t row)
{
    const Cells cells = table.row(row);
    std::string html = table.rows->isMarked(row) ? "<tr class=\"marked\">" : "<tr>";
    for (std::size_t column = 0; column < cells.size(); ++column) {
        const std::string text = markupText(table.readableText(row, column, cells[column]));
        html += fmt::format("<td{}>{}</td>", classAttribute(table.columns[column]), text);
    }
    return html + "</tr>\n";
}

std::string tableHtml(const Table& table)
{
    const std::size_t rowCount = table.rowCount();
    if (rowCount == 0)
        return note(table.note.empty() ? "Nothing in this range." : table.note);

    std::string html = note(table.note) + note(table.caveat);
    html += "<div class=\"scroll\"><table>\n";
    html += headingsHtml(table);
    for (std::size_t row = 0; row < std::min(rowCount, mostRows); ++row)
        html += rowHtml(table, row);
    html += "</table></div>\n";

    if (rowCount > mostRows)
        html += note(
            fmt::format("Cut to the first {} of {} rows. The table's CSV export has them all.", mostRows, rowCount));
    return html;
}

std::size_t rowWithGreatest(const Table& table, std::size_t column)
{
    std::size_t greatest = 0;
    for (std::size_t row = 1; row < table.rowCount(); ++row) {
        if (table.row(row)[column] > table.row(greatest)[column])
            greatest = row;
    }
    return greatest;
}

/// Draws a histogram of the row with the worst case. It is empty unless the table is one of latencies.
std::string latencyChart(const Table& table, const Table* before, const Progress& progress)
{
    const auto column = table.layout.worstCase;
    if (!column || table.timeUnit != TimeUnit::Nanoseconds || table.rowCount() == 0)
        return {};

    const std::size_t worst = rowWithGreatest(table, *column);
    if (!before)
        return histogramSvg(std::array{table.rows->distribution(worst, progress)});

    const std::string key = keyOf(table, worst);
    const std::array distributions{distributionOfKey(*before, key, progress), distributionOfKey(table, key, progress)};
    return histogramSvg(distributions);
}

std::string sectionHtml(const Analysis& analysis, const ReportContent& content, const Progress& progress)
{
    const Table table = computeTable(analysis, content.scope, content.options, progress);
    std::optional<Table> baselineTable;
    if (content.baseline && isComparable(analysis, *content.baseline))
        baselineTable = computeTable(analysis, *content.baseline, content.options, progress);
    const Table* before = baselineTable ? &*baselineTable : nullptr;

    std::string html = fmt::format("<h2 id=\"{}\">{}</h2>\n", analysis.name, analysis.title);
    html += note(fmt::format("{}: {}", analysis.name, analysis.help));
    html += barsSvg(makeBars(table, before, mostBars));
    html += latencyChart(table, before, progress);
    html += tableHtml(before ? compareTables(*before, table) : table);
    return html;
}

std::string titleOf(const ReportContent& content)
{
    std::string title = content.scope.traces.front().name();
    if (content.baseline)
        title += ", compared with " + content.baseline->traces.front().name();
    return title;
}

std::string navigationHtml(const ReportContent& content)
{
    std::string html = "<nav>";
    for (const Analysis* analysis : content.tables)
        html += fmt::format("<a href=\"#{}\">{}</a> ", analysis->name, analysis->title);
    return html + "</nav>\n";
}

std::string bookmarksHtml(const ReportContent& content)
{
    const TimeUnit unit = sharedUnit(content.scope.traces);
    std::string html = "<h2>Bookmarks</h2>\n<table>\n";
    for (const ReportContent::Note& bookmark : content.notes)
        html += factRow(rangeText(bookmark.range, unit), bookmark.text);
    return html + "</table>\n";
}

} // namespace

std::string htmlReport(const ReportContent& content, const Progress& progress)
{
    const std::string title = markupText(titleOf(content));
    std::string html(pageStart);
    html += fmt::format("<title>{0} - Tickscope report</title></head><body>\n<h1>{0}</h1>\n", title);
    html += navigationHtml(content);

    html += factsHtml(content.scope);
    for (const auto& [option, value] : content.options.values())
        html += note(fmt::format("--{} {}", option, value));
    if (content.baseline)
        html += "<h2>Compared with (before)</h2>\n" + factsHtml(*content.baseline);

    if (!content.picture.empty()) {
        html += "<h2>Timeline</h2>\n";
        html += fmt::format("<p><img alt=\"The timeline\" src=\"data:image/png;base64,{}\"></p>\n", content.picture);
    }
    if (!content.notes.empty())
        html += bookmarksHtml(content);

    for (const Analysis* analysis : content.tables)
        html += sectionHtml(*analysis, content, progress);
    return html + "</body></html>\n";
}

} // namespace tickscope
