#include "export/htmlreport.h"

#include "base/text.h"
#include "export/escaping.h"
#include "export/storypicture.h"
#include "export/svgcharts.h"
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
body { font: 14px/1.45 system-ui, sans-serif; color: #1d232b; background: #fff; max-width: 1500px; margin: 2em auto; padding: 0 1em }
h2 { margin: 1.8em 0 0; border-bottom: 1px solid #ccd2da }
nav a { margin-right: 1em; white-space: nowrap }
table { border-collapse: collapse; margin: .5em 0; font-variant-numeric: tabular-nums }
th, td { padding: 2px 10px; text-align: left; vertical-align: top }
td { white-space: nowrap }
td.long { white-space: normal; overflow-wrap: anywhere; min-width: 26em }
th { background: #eef1f5 }
tr:nth-child(odd) td { background: #f8f9fb }
.n { text-align: right }
th.group { text-align: center; border-left: 2px solid #fff }
.marked td { font-weight: 600 }
.note { color: #566070; margin: .4em 0 }
.scroll { overflow-x: auto }
h3 { margin: 1.6em 0 0; font-size: 1.05em }
.sections { display: flex; flex-wrap: wrap; gap: .4em 2.5em }
.sections > div { flex: 1 1 22em }
.sections p { margin: .3em 0 }
.sections td { padding: 0 8px 0 0; background: none !important }
.sections td.long { min-width: 0 }
img, svg { max-width: 100%; height: auto }
.chart text { font: 11px system-ui, sans-serif; fill: #1d232b }
</style>
)";

std::string sentenceHtml(std::string_view text)
{
    return markupText(withUnbrokenFigures(abridged(text)));
}

std::string note(std::string_view text)
{
    return text.empty() ? "" : fmt::format("<p class=\"note\">{}</p>\n", sentenceHtml(text));
}

/// Only a long text may be wrapped, and so never a number or an id.
std::string cellHtml(std::string_view text, bool isNumber = false)
{
    constexpr std::size_t longestUnwrapped = 60;
    if (text.size() > longestUnwrapped && !isNumber)
        return fmt::format("<td class=\"long\">{}</td>", sentenceHtml(text));
    return fmt::format("<td{}>{}</td>", isNumber ? " class=\"n\"" : "", abridgedMarkup(text));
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
    return fmt::format("<tr><th>{}</th>{}</tr>\n", abridgedMarkup(name), cellHtml(value));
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

/// The line above the headings, for a table whose columns come in groups.
std::string groupsHtml(const TableColumns& columns)
{
    const auto groupOf = [](const TableColumn& column) { return column.words.group; };
    if (std::ranges::count(columns, "", groupOf) == std::ssize(columns))
        return {};

    std::string html = "<tr>";
    for (auto first = columns.begin(); first != columns.end();) {
        const auto end =
            std::find_if(first, columns.end(), [&](const auto& other) { return groupOf(other) != groupOf(*first); });
        html += fmt::format("<th class=\"group\" colspan=\"{}\">{}</th>", end - first, abridgedMarkup(groupOf(*first)));
        first = end;
    }
    return html + "</tr>\n";
}

std::string headingsHtml(const TableColumns& columns)
{
    std::string html = groupsHtml(columns) + "<tr>";
    for (const TableColumn& column : columns) {
        html += fmt::format("<th{} title=\"{}\">{}</th>", column.unit == Unit::Text ? "" : " class=\"n\"",
                            abridgedMarkup(column.words.definition), abridgedMarkup(column.words.title));
    }
    return html + "</tr>\n";
}

/// The table's rows, of those of its columns that say anything in them.
std::string rowsHtml(const Table& table, const std::vector<std::size_t>& rows)
{
    std::vector<std::vector<std::string>> texts;
    for (const std::size_t row : rows)
        texts.push_back(table.readableRow(row));

    TableColumns shown;
    std::vector<std::string> lines(rows.size());
    for (std::size_t column = 0; column < table.columns.size(); ++column) {
        if (std::ranges::all_of(texts, [column](const auto& line) { return line[column].empty(); }))
            continue;
        shown.push_back(table.columns[column]);
        for (std::size_t line = 0; line < lines.size(); ++line)
            lines[line] += cellHtml(texts[line][column], shown.back().unit != Unit::Text);
    }

    std::string html = headingsHtml(shown);
    for (std::size_t line = 0; line < lines.size(); ++line) {
        const std::string_view start = table.rows->isMarked(rows[line]) ? "<tr class=\"marked\">" : "<tr>";
        html += fmt::format("{}{}</tr>\n", start, lines[line]);
    }
    return fmt::format("<div class=\"scroll\"><table>\n{}</table></div>\n", html);
}

/// Whether the row has times, and all of them are 0. A row of ticks is one: all that it has is a count.
bool isRowOfZeros(const Table& table, const Cells& cells)
{
    bool hasTime = false;
    for (std::size_t column = 0; column < cells.size(); ++column) {
        const auto value = table.number(cells[column], column);
        if (table.columns[column].unit != Unit::Duration || !value)
            continue;
        if (*value != 0)
            return false;
        hasTime = true;
    }
    return hasTime;
}

std::string tableHtml(const Table& table)
{
    if (table.rowCount() == 0)
        return note(whyEmpty(table));

    std::vector<std::size_t> shown;
    std::size_t row = 0;
    for (; row < table.rowCount() && shown.size() < mostRows; ++row) {
        if (!isRowOfZeros(table, table.row(row)))
            shown.push_back(row);
    }

    std::string html = note(table.note) + note(table.caveat);
    if (!shown.empty())
        html += rowsHtml(table, shown);
    if (shown.size() < table.rowCount()) {
        const std::string_view which = row < table.rowCount() ? "the first" : "all that have any time";
        html += note(fmt::format("These are {} of {} rows: {}. The table's CSV export has them all.", shown.size(),
                                 table.rowCount(), which));
    }
    return html;
}

std::size_t rowWithGreatest(const Table& table, std::size_t column)
{
    const auto cellOf = [&](std::size_t row) { return table.row(row)[column]; };
    std::size_t greatest = 0;
    Cell greatestCell = cellOf(0);
    for (std::size_t row = 1; row < table.rowCount(); ++row) {
        if (Cell cell = cellOf(row); cell > greatestCell) {
            greatest = row;
            greatestCell = std::move(cell);
        }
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
    html += tableHtml(before ? compareSideBySide(*before, table) : table);
    return html;
}

std::string sectionHtml(const Explanation::Section& section, TimeUnit unit)
{
    std::string html = fmt::format("<div><p><b>{}</b><br>{}</p><table>\n", abridgedMarkup(section.title),
                                   sentenceHtml(section.sentence));
    const ListedParts listed = listParts(section, unit);
    for (const std::size_t index : listed.indexes) {
        const Explanation::Part& part = section.parts[index];
        html += fmt::format("<tr>{}{}</tr>\n", cellHtml(formatDuration(part.time, unit), true), cellHtml(part.label));
    }
    return html + "</table>\n" + note(listed.rest) + note(section.hint) + "</div>\n";
}

std::string storyHtml(const Finding& finding, const Story& story, const Colouring& colouring)
{
    std::string html = note(finding.location ? whereAndWhen(story) : story.placed.name());
    html += storySvg(story, colouring, Caption::LeftOut);
    html += "<div class=\"sections\">\n";
    for (const Explanation::Section& section : story.explanation.sections)
        html += sectionHtml(section, story.placed.trace->unit);
    return html + "</div>\n";
}

/// Lists them all first, so that the reader need not scroll through the pictures to learn what there is.
std::string findingsHtml(const ReportContent& content)
{
    std::vector<const Trace*> traces;
    for (const PlacedTrace& placed : content.scope.traces)
        traces.push_back(placed.trace.get());
    const Colouring colouring(traces);

    std::string list;
    std::string stories;
    for (std::size_t rank = 1; rank <= content.findings->all.size(); ++rank) {
        const Finding& finding = content.findings->all[rank - 1];
        const std::string sentence = sentenceHtml(finding.text);
        if (rank > content.stories.size()) {
            list += fmt::format("<li>{}: {}</li>\n", finding.rule->title, sentence);
            continue;
        }

        list += fmt::format("<li><a href=\"#finding{}\">{}</a>: {}</li>\n", rank, finding.rule->title, sentence);
        stories += fmt::format("<h3 id=\"finding{0}\">{0}. {1}</h3>\n", rank, sentence);
        stories += storyHtml(finding, content.stories[rank - 1], colouring);
    }

    std::string html =
        fmt::format("<h2 id=\"findings\">Findings{}</h2>\n", content.baseline ? " on the later side" : "");
    if (content.findings->all.size() > 1)
        html += "<ol>\n" + list + "</ol>\n";
    return html + note(content.findings->note) + stories;
}

std::string changesHtml(const ReportContent& content, const Progress& progress)
{
    const auto changes =
        findLargestChanges(content.tables, *content.baseline, content.scope, content.options, progress);
    std::string list;
    for (const LargeChange& change : changes.all) {
        list += fmt::format("<li><a href=\"#{}\">{}</a>: {}</li>\n", change.table->name, change.table->title,
                            sentenceHtml(change.sentence));
    }
    return "<h2>The largest changes</h2>\n" + (list.empty() ? note(changes.note) : "<ul>\n" + list + "</ul>\n");
}

std::string titleOf(const ReportContent& content)
{
    const auto nameOf = [](const TraceScope& scope) {
        const std::string name = scope.traces.front().name();
        return scope.range ? name + " from " + formatTime(scope.range->begin, sharedUnit(scope.traces)) : name;
    };
    return content.baseline ? nameOf(content.scope) + ", compared with " + nameOf(*content.baseline)
                            : nameOf(content.scope);
}

std::string navigationHtml(const ReportContent& content)
{
    std::string html = content.findings ? "<nav><a href=\"#findings\">Findings</a> " : "<nav>";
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
    const std::string title = abridgedMarkup(titleOf(content));
    std::string html(pageStart);
    html += fmt::format("<title>{0} - Tickscope report</title></head><body>\n<h1>{0}</h1>\n", title);
    html += navigationHtml(content);

    if (content.baseline)
        html += changesHtml(content, progress);
    if (content.findings)
        html += findingsHtml(content);

    html += "<h2>What was recorded</h2>\n" + factsHtml(content.scope);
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
