#include "panels/tablemodel.h"

#include "common/strings.h"

#include <QFont>

#include <algorithm>
#include <limits>
#include <utility>

namespace tickscope {

namespace {

constexpr std::uint32_t notShown = std::numeric_limits<std::uint32_t>::max();
constexpr qsizetype longestText = 1000;

QVariant toolTipOf(const Table& table, const Cell& cell, std::size_t column)
{
    if (isEmpty(cell))
        return {};
    const std::string text = table.heading(column) + ": " + table.exactText(cell, column);
    return plainTip(toDisplayText(text).left(longestText));
}

QFont boldFont()
{
    QFont font;
    font.setBold(true);
    return font;
}

QVariant alignmentOf(const TableColumn& column)
{
    const Qt::Alignment side = column.unit == Unit::Text ? Qt::AlignLeft : Qt::AlignRight;
    return int(side | Qt::AlignVCenter);
}

} // namespace

TableModel::Content TableModel::Content::arranged(const TablePointer& table, const Arrangement& arrangement,
                                                  const Progress& progress)
{
    Content content{.table = table, .arrangement = arrangement};
    if (arrangement.changesNothingOf(*table))
        return content;

    std::vector<std::uint32_t> order = arrangeRows(*table, arrangement, progress);
    std::vector<std::uint32_t> places(table->rowCount(), notShown);
    for (std::uint32_t place = 0; place < order.size(); ++place)
        places[order[place]] = place;

    content.order = std::make_shared<const std::vector<std::uint32_t>>(std::move(order));
    content.places = std::make_shared<const std::vector<std::uint32_t>>(std::move(places));
    return content;
}

std::size_t TableModel::Content::size() const
{
    if (order)
        return order->size();
    return table ? table->rowCount() : 0;
}

std::optional<int> TableModel::Content::shownRow(std::uint32_t tableRow) const
{
    const std::uint32_t place = places ? (*places)[tableRow] : tableRow;
    static_assert(notShown >= mostRows, "one comparison also finds the rows that the filter leaves out");
    if (place >= mostRows)
        return std::nullopt;
    return int(place);
}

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

    Cells cells = m_content.table->row(m_content.tableRow(std::size_t(row)));
    return m_recentRows.emplace(row, std::move(cells)).first->second;
}

TableModel::Fold TableModel::foldAt(int row, const TreeLayout& tree) const
{
    const Table& table = *m_content.table;
    const std::uint32_t own = m_content.tableRow(std::size_t(row));

    // In preorder, a row's first child is the next row.
    const bool isLast = own + 1 == table.rowCount();
    const bool hasChild = !isLast && table.row(own + 1)[tree.depth] > cellsAt(row)[tree.depth];
    if (!hasChild)
        return Leaf;
    return m_content.arrangement.isFolded(tree, own) ? Folded : Open;
}

/// Only the cells that are a tree's labels have a depth and a fold.
QVariant TableModel::treeData(const QModelIndex& index, int role) const
{
    const auto& tree = m_content.table->layout.tree;
    if (!tree || tree->label != std::size_t(index.column()))
        return {};
    if (role == FoldRole)
        return int(foldAt(index.row(), *tree));
    return qint64(std::get<std::int64_t>(cellsAt(index.row())[tree->depth]));
}

QVariant TableModel::data(const QModelIndex& index, int role) const
{
    if (!index.isValid())
        return {};

    const Table& table = *m_content.table;
    const std::uint32_t row = m_content.tableRow(std::size_t(index.row()));
    const auto column = std::size_t(index.column());
    const Cell& cell = cellsAt(index.row())[column];
    switch (role) {
    case Qt::DisplayRole:
        return toDisplayText(table.readableText(row, column, cell)).left(longestText);
    case ExactRole:
        return toDisplayText(table.exactText(cell, column));
    case Qt::ToolTipRole:
        return toolTipOf(table, cell, column);
    case Qt::TextAlignmentRole:
        return alignmentOf(table.columns[column]);
    case Qt::FontRole:
        return table.rows->isMarked(row) ? boldFont() : QVariant();
    case PercentRole:
        // A change can be negative, and so has no bar.
        if (table.columns[column].unit != Unit::Percent || table.exported)
            return {};
        return table.number(cell, column).value_or(0);
    case DepthRole:
    case FoldRole:
        return treeData(index, role);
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
    const Table& table = *m_content.table;
    const ColumnWords& words = table.columns[column].words;
    if (role == Qt::ToolTipRole) {
        const QString inFiles = table.exported ? "" : "\nIn files: " + toDisplayText(table.heading(column));
        return plainTip(toDisplayText(words.definition) + '.' + inFiles);
    }
    if (role != Qt::DisplayRole)
        return {};
    return toDisplayText(words.group) + (words.group.empty() ? "" : "\n") + toDisplayText(words.title);
}

} // namespace tickscope
