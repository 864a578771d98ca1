#pragma once

#include "model/problems.h"
#include "table/cell.h"

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tickscope {

/// What a column is to a comparison or a budget. A metric also says how rows that share a key become one.
enum class Role : std::uint8_t { Note, Key, Sum, Least, Greatest, Mean, Unmergeable };

/// What people read of a column.
struct ColumnWords {
    /// With the unit, unless each cell carries its own.
    std::string title;
    std::string definition;

    /// A line above the title, which several columns share.
    std::string group;
};

/// A column's declaration. A table's file keeps as a constant each one that code must find again, and that constant is
/// the handle for Table::indexOf().
struct TableColumn {
    /// As CSV and budgets have it.
    std::string name;
    ColumnWords words;
    Unit unit = Unit::Text;
    Role role = Role::Note;

    /// Whether a comparison leads with this figure, and puts a large change of it into a sentence.
    bool isHeadline = false;

    /// Whether 0 stands for none, as a pid does in the row of an interrupt. People then see an empty cell.
    bool isNoneAtZero = false;

    /// Whether it is the count by which the Role::Mean columns are weighed, when rows are merged.
    bool weighsMeans = false;

    /// Whether it counts a clock's cycles, and so holds whatever rate is assumed for that clock.
    bool countsCycles = false;

    /// The losses that bear on this figure, where those are not its table's.
    std::optional<Loss::Of> doubtedBy;

    /// Completes "3 rows have no such figure, as ...", where the cause is not that it went unrecorded.
    std::string_view whyEmpty;

    /// Whether it holds a thread's id, which in an RTOS is an address.
    bool isPid() const { return name == "pid" || name.ends_with("_pid"); }
    bool isMetric() const { return role != Role::Note && role != Role::Key; }
    bool isTime() const { return unit == Unit::Duration || unit == Unit::Timestamp; }

    /// Its name, which ends in _ticks instead of _us or _s if the clock has no unit.
    std::string heading(TimeUnit timeUnit) const;
};

using TableColumns = std::vector<TableColumn>;

TableColumns joined(TableColumns columns, const TableColumns& more);

/// The thread that a row is about. It is no key, as pids differ between runs.
inline const TableColumn pidColumn{
    .name = "pid", .words = {"Pid", "The thread's id"}, .unit = Unit::Id, .isNoneAtZero = true};

/// The trace that a row is from, in a table of several.
inline const TableColumn sourceColumn{"source", {"Trace", "The file that the row is from"}, Unit::Text, Role::Key};

} // namespace tickscope
