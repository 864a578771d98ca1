#pragma once

#include "base/progress.h"
#include "model/row.h"

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace tickscope {

enum class Unit : std::uint8_t { Text, Id, Count, Duration, Timestamp, Percent, Real };

/// What a column is to a comparison or a budget. A metric also says how rows that share a key become one.
enum class Role : std::uint8_t { Note, Key, Sum, Least, Greatest, Mean, Unmergeable };

struct TableColumn {
    std::string name;
    Unit unit = Unit::Text;
    Role role = Role::Note;

    bool isMetric() const { return role != Role::Note && role != Role::Key; }
};

std::vector<TableColumn> joined(std::vector<TableColumn> columns, const std::vector<TableColumn>& more);

/// Empty, a whole number, a real or a text; any column may hold a text, such as "unknown".
/// In a Duration or Timestamp column, a whole number is nanoseconds, and a real is in the column's own unit.
using Cell = std::variant<std::monostate, std::int64_t, double, std::string>;
using Cells = std::vector<Cell>;

template <typename Number>
Cell whole(Number number)
{
    return std::int64_t(number);
}

inline Cell textCell(std::string_view text)
{
    return std::string(text);
}

inline Cell percentOf(Nanos part, Nanos all)
{
    return all > 0 ? Cell(100.0 * double(part) / double(all)) : Cell();
}

/// A cell that is no number adds nothing.
Cell sumOf(const Cell& a, const Cell& b);

/// A scenario, or one of its nodes. A scenario's number is of one trace, and its shape holds in any.
struct CallPosition {
    std::uint64_t shape = 0;
    std::optional<std::uint32_t> node;

    bool operator==(const CallPosition&) const = default;
};

/// What a table's row stands for on the timeline.
struct Link {
    std::optional<RowId> row;
    /// On the trace's own clock.
    std::optional<TimeRange> range;
    std::optional<std::uint32_t> depth;
    std::optional<CallPosition> position;
    /// Which of the open traces.
    std::size_t trace = 0;
};

/// The values that a row sums up, each with its place, in time order.
struct Distribution {
    struct Sample {
        std::int64_t value;
        Location location;
    };

    std::string title;
    TimeUnit unit = TimeUnit::Nanoseconds;
    std::vector<Sample> samples;
    std::size_t trace = 0;
    /// Lighting calls up dims every other call.
    bool isOfCalls = false;
};

/// Asks for stacked bars beside the table: one bar for each category, one colour for each series.
struct ChartHint {
    std::size_t category;
    std::size_t series;
    std::size_t value;
    /// Whether the series are C-states, which have their own colours on the timeline.
    bool seriesAreStates = false;
};

/// Says that the rows are a tree in preorder, by naming the columns of its depths and its labels.
struct TreeHint {
    std::size_t depth;
    std::size_t label;
};

/// The result of an analysis. A row is made when it is asked for, so a long list costs no more than its index.
/// Any thread may read it. Its functions may point into the trace, which `owners` keeps alive.
struct Table {
    std::string name;
    std::vector<TableColumn> columns;
    std::size_t rowCount = 0;
    std::function<Cells(std::size_t row)> row;

    TimeUnit timeUnit = TimeUnit::Nanoseconds;
    /// The range that it covers, unless it is the same for every range.
    std::optional<TimeRange> range;
    /// How much time it stands for, where it has no range.
    std::optional<Nanos> length;
    /// A remark for the reader, such as which events would fill it.
    std::string note;
    /// What must be said wherever its figures are shown: that they rest on an assumed clock rate.
    std::string caveat;
    std::optional<ChartHint> chart;
    std::optional<TreeHint> tree;
    /// The columns that the window shows first, where the order of the files would scroll them out of sight.
    std::vector<std::size_t> leadingColumns;
    /// The Count column that weighs the Role::Mean columns.
    std::optional<std::size_t> weight;

    /// These may be unset.
    std::function<Link(std::size_t row)> link;
    std::function<Distribution(std::size_t row, const Progress&)> distribution;
    /// What a row is known by in another recording, where its key columns will not do.
    std::function<std::string(std::size_t row)> identity;
    /// Whether a row deserves the reader's eye, like a rare scenario.
    std::function<bool(const Cells&)> isMarked;
    /// Asks for a total on screen, of the rows that it accepts.
    std::function<bool(const Cells&)> countsInTotal;
    /// Replaces readableText(), where a cell's unit depends on its row.
    std::function<std::optional<std::string>(const Cells&, std::size_t column)> readable;

    std::vector<std::shared_ptr<const void>> owners;

    void setRows(std::vector<Cells> rows);
    void setLinks(std::vector<Link> links);

    /// Makes a row of each item, with `cellsOf(item)`, and returns the items, which live as long as the table.
    template <typename Item, typename CellsOf>
    const std::vector<Item>& setItems(std::vector<Item> items, CellsOf cellsOf)
    {
        const auto shared = std::make_shared<const std::vector<Item>>(std::move(items));
        owners.push_back(shared);
        rowCount = shared->size();
        row = [shared, cellsOf](std::size_t index) -> Cells { return cellsOf((*shared)[index]); };
        return *shared;
    }

    /// A column's name, which ends in _ticks instead of _us or _s if the clock has no unit.
    std::string heading(std::size_t column) const;
    /// For people, whose cells carry their own unit: "stime", "stime %".
    std::string readableHeading(std::size_t column) const;
    std::optional<std::size_t> findColumn(std::string_view wanted) const;
    /// As files have it: "1500.000".
    std::string exactText(const Cell& cell, std::size_t column) const;
    /// For people: "1.500 ms".
    std::string readableText(const Cell& cell, std::size_t column) const;
    std::string readableText(const Cells& cells, std::size_t column) const;
    /// In the unit of the column's heading.
    std::optional<double> number(const Cell& cell, std::size_t column) const;
};

using TablePointer = std::shared_ptr<const Table>;

} // namespace tickscope
