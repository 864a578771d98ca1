#include "panels/tablemodel.h"

#include "common/strings.h"

#include <QFont>

#include <algorithm>

namespace tickscope {

namespace {

QVariant alignmentOf(const TableColumn& column)
{
    return int((column.unit == Unit::Text ? Qt::AlignLeft : Qt::AlignRight) | Qt::AlignVCenter);
}

} // namespace

void TableModel::setContent(Content content)
{
    beginResetModel();
    m_content = std::move(content);
    m_recentRows.clear();
    endResetModel();
}

int TableModel::rowCount(const QModelIndex& parent) const
{
    return parent.isValid() ? 0 : int(std::min(m_content.size(), mostRows));
}

int TableModel::columnCount(const QModelIndex& parent) const
{
    return parent.isValid() || !m_content.table ? 0 : int(m_content.table->columns.size());
}

const Cells& TableModel::cellsAt(int row) const
{
    constexpr std::size_t mostRemembered = 256;
    if (const auto known = m_recentRows.find(row); known != m_recentRows.end())
        return known->second;
    if (m_recentRows.size() >= mostRemembered)
        m_recentRows.clear();
    return m_recentRows[row] = m_content.table->row(m_content.tableRow(std::size_t(row)));
}

TableModel::Fold TableModel::foldAt(int row) const
{
    const Table& table = *m_content.table;
    const std::uint32_t own = m_content.tableRow(std::size_t(row));
    const std::size_t depth = table.tree.value_or(TreeHint{}).depth;
    if (own + 1 == table.rowCount || table.row(own + 1)[depth] <= cellsAt(row)[depth])
        return Leaf;
    return m_content.folded.contains(own) ? Folded : Open;
}

QVariant TableModel::data(const QModelIndex& index, int role) const
{
    if (!index.isValid())
        return {};
    const Table& table = *m_content.table;
    const auto column = std::size_t(index.column());
    const Cells& cells = cellsAt(index.row());
    const bool isTreeLabel = table.tree && table.tree->label == column;
    switch (role) {
    case Qt::DisplayRole:
        return toDisplayText(table.readableText(cells, column)).left(1000);
    case ExactRole:
        return toDisplayText(table.exactText(cells[column], column));
    case Qt::ToolTipRole:
        return cells[column].index() == 0
                 ? QVariant()
                 : plainTip(
                     toDisplayText(table.heading(column) + ": " + table.exactText(cells[column], column)).left(1000));
    case Qt::TextAlignmentRole:
        return alignmentOf(table.columns[column]);
    case Qt::FontRole: {
        QFont bold;
        bold.setBold(true);
        return table.isMarked && table.isMarked(cells) ? bold : QVariant();
    }

    case PercentRole:
        return table.columns[column].unit == Unit::Percent ? table.number(cells[column], column).value_or(0)
                                                           : QVariant();
    case DepthRole:
        return isTreeLabel ? qint64(std::get<std::int64_t>(cells[table.tree->depth])) : QVariant();
    case FoldRole:
        return isTreeLabel ? int(foldAt(index.row())) : QVariant();
    default:
        return {};
    }
}

QVariant TableModel::headerData(int section, Qt::Orientation orientation, int role) const
{
    if (orientation != Qt::Horizontal || section < 0 || section >= columnCount())
        return {};
    const auto column = std::size_t(section);
    if (role == Qt::TextAlignmentRole)
        return alignmentOf(m_content.table->columns[column]);
    if (role == Qt::ToolTipRole)
        return "Exported as " + toDisplayText(m_content.table->heading(column));
    return role == Qt::DisplayRole ? toDisplayText(m_content.table->readableHeading(column)) : QVariant();
}

} // namespace tickscope
