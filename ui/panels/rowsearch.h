#pragma once

#include "base/progress.h"
#include "panels/tablemodel.h"
#include "workspace/selectionmodel.h"

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

/// Searches of a table's rows. A table can have millions, so each search belongs in a Job, and owns what it reads.
namespace tickscope {

using RowTest = std::function<bool(std::uint32_t row)>;

/// The rows of a TableView at one moment. A search returns a row of the table, not of the view.
struct ShownRows {
    TableModel::Content content;
    std::optional<std::uint32_t> current;

    std::optional<std::uint32_t> findFirst(const RowTest& matches, const Progress& progress) const;

    /// Prefers the current row, so that the selection does not jump between rows that match alike.
    std::optional<std::uint32_t> findToSelect(const RowTest& matches, const Progress& progress) const;
};

/// The timeline's row that a link leads to as a whole. Unset if it leads to none, or to one level of calls.
std::optional<RowReference> wholeRowOf(const Link& link);

/// Tells whether a row of the table stands for what the user has selected.
struct SelectedRowTest {
    TablePointer table;
    bool isList = false;
    std::optional<Item> item;
    std::optional<CallChoice> call;

    /// The last of the timeline's rows to be selected.
    std::optional<RowReference> timelineRow;

    /// The key of the row that the user chose in this table, or in one before it.
    std::optional<std::string> chosenKey;

    bool canMatch() const { return item || call || timelineRow || chosenKey; }
    bool operator()(std::uint32_t row) const;
};

/// Finds the row of a summary that counts an item of the timeline. Several rows can lead to one row of the timeline,
/// as C-states do, so the item's span decides.
struct ItemRowSearch {
    struct Result {
        std::optional<std::uint32_t> row;

        /// False for a table, like that of P-states, which has nothing to do with any item.
        bool tableHasLinks = false;
    };

    TablePointer table;
    TracePointer trace;
    Item item;

    /// The kind of the timeline's row that the item is on.
    RowKind kind;

    Result run(const Progress& progress) const;
};

bool leadsAnywhere(const Link& link);

} // namespace tickscope
