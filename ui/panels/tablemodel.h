#pragma once

#include "table/arrangement.h"

#include <QAbstractTableModel>
#include <QModelIndex>
#include <QVariant>

#include <cstdint>
#include <memory>
#include <optional>
#include <set>
#include <unordered_map>
#include <vector>

namespace tickscope {

/// A Table's rows in some order, made only as they are looked at.
class TableModel : public QAbstractTableModel {
    Q_OBJECT

public:
    enum Role : std::uint16_t { PercentRole = Qt::UserRole, DepthRole, FoldRole, ExactRole };
    enum Fold : std::uint8_t { Leaf, Open, Folded };

    /// A view's height in pixels must fit an int.
    static constexpr std::size_t mostRows = 20'000'000;

    using RowList = std::shared_ptr<const std::vector<std::uint32_t>>;

    struct Content {
        TablePointer table;

        /// The table's row at each shown row. Null if all the rows are shown as they are.
        RowList order;

        /// The reverse of `order`, so that a row is found without a search. Null if `order` is.
        RowList places;
        Arrangement arrangement;

        /// This goes through every row.
        static Content arranged(const TablePointer& table, const Arrangement& arrangement, const Progress& progress);

        std::size_t size() const;
        std::uint32_t tableRow(std::size_t shownRow) const
        {
            return order ? (*order)[shownRow] : std::uint32_t(shownRow);
        }

        /// Unset for a row that is filtered out or folded away.
        std::optional<int> shownRow(std::uint32_t tableRow) const;
    };

    using QAbstractTableModel::QAbstractTableModel;

    const Content& content() const { return m_content; }
    void setContent(Content content);

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role = Qt::DisplayRole) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role = Qt::DisplayRole) const override;

private:
    const Cells& cellsAt(int row) const;
    Fold foldAt(int row, const TreeLayout& tree) const;
    QVariant treeData(const QModelIndex& index, int role) const;

    Content m_content;
    mutable std::unordered_map<int, Cells> m_recentRows;
};

} // namespace tickscope
