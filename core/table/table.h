#pragma once

#include "model/trace.h"
#include "table/tablecolumn.h"
#include "table/tablerows.h"

#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace tickscope {

/// Asks for stacked bars beside the table: one bar for each category, one colour for each series. These are the
/// indexes of columns.
struct ChartLayout {
    std::size_t category = 0;
    std::size_t series = 0;
    std::size_t value = 0;

    /// Whether the series are C-states, which have their own colours on the timeline.
    bool seriesAreStates = false;

    /// The column with the names that the user gave those states.
    std::optional<std::size_t> stateName;
};

/// Says that the rows are a tree in preorder, by the indexes of the columns of its depths and its labels.
struct TreeLayout {
    std::size_t depth = 0;
    std::size_t label = 0;
    /// The rows whose subtrees the window hides until the user asks for them.
    std::set<std::uint32_t> foldedAtFirst;
};

/// How a table is best shown to people. Files ignore it.
struct TableLayout {
    std::optional<ChartLayout> chart;
    std::optional<TreeLayout> tree;

    /// The columns that the window shows first, where the order of the files would scroll them out of sight.
    std::vector<std::size_t> leadingColumns;

    /// In a table of latencies, the column by which a report chooses the row to draw a histogram of.
    std::optional<std::size_t> worstCase;

    /// Whether the chart to show first of a row is of its values over time, and not their histogram.
    bool leadsOverTime = false;
    /// The column that says alone what a row is, where the other keys would only clutter a sentence.
    std::optional<std::size_t> nameColumn;

    /// A column of something that the traced system does not have. The window leaves it out.
    std::optional<std::size_t> unusedColumn;
};

/// For a table that is empty because its range lies inside something: the range of that thing, which would fill it.
struct WiderRange {
    TimeRange range;

    /// Completes "Select ...": "the whole call".
    std::string what;
};

/// The result of an analysis. Any thread may read it.
struct Table {
    std::string name;
    TableColumns columns;
    std::shared_ptr<const TableRows> rows = std::make_shared<PlainRows>(std::vector<Cells>());
    TimeUnit timeUnit = TimeUnit::Nanoseconds;

    /// The range that it covers, unless it is the same for every range.
    std::optional<TimeRange> range;

    /// How much time it stands for, where it has no range.
    std::optional<Nanos> length;

    /// A remark for the reader, such as which events would fill it.
    std::string note;

    std::optional<WiderRange> wider;

    /// What must be said wherever its figures are shown: that they rest on an assumed clock rate.
    std::string caveat;
    TableLayout layout;

    /// Set where the table is only a way to show another to people: that one, which is what files get.
    std::shared_ptr<const Table> exported;

    /// Keeps alive the trace that its rows point into.
    TracePointer trace;

    std::size_t rowCount() const { return rows->size(); }
    Cells row(std::size_t index) const { return rows->cells(index); }
    void setRows(std::vector<Cells> cells) { rows = std::make_shared<PlainRows>(std::move(cells)); }

    /// Unset if the table lacks that column.
    std::optional<std::size_t> find(const TableColumn& column) const;

    /// For a column that the table is known to have.
    std::size_t indexOf(const TableColumn& column) const { return find(column).value(); }

    /// For a heading that a user gave, or that another table has.
    std::optional<std::size_t> findHeading(std::string_view wanted) const;

    /// Sets the layout's leading columns to those of these that the table has.
    void leadWith(const TableColumns& leading);

    std::string heading(std::size_t column) const { return columns[column].heading(timeUnit); }

    CellFormat formatOf(std::size_t column) const { return {columns[column].unit, timeUnit}; }
    std::string exactText(const Cell& cell, std::size_t column) const { return formatOf(column).exactText(cell); }
    std::optional<double> number(const Cell& cell, std::size_t column) const { return formatOf(column).number(cell); }

    /// For people. `cell` is the one at that row and column, which the caller has at hand.
    std::string readableText(std::size_t row, std::size_t column, const Cell& cell) const;
    std::vector<std::string> readableRow(std::size_t row) const;
};

/// Stands in the place of the rows of a table that has none.
std::string whyEmpty(const Table& table);

using TablePointer = std::shared_ptr<const Table>;

} // namespace tickscope
