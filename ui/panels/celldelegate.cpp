#include "panels/celldelegate.h"

#include "common/theme.h"
#include "panels/tablemodel.h"

#include <QApplication>
#include <QMouseEvent>
#include <QRect>
#include <QRectF>
#include <QStyle>
#include <QStyleOption>
#include <QVariant>

#include <algorithm>

namespace tickscope {

namespace {

constexpr int step = 12;
/// Deeper levels start again from the left, and the column of depths tells them apart.
constexpr int mostSteps = 24;

} // namespace

int CellDelegate::indentOf(const QModelIndex& index)
{
    const QVariant depth = index.data(TableModel::DepthRole);
    return depth.isValid() ? step * int(depth.toLongLong() % mostSteps) + step + 2 : 0;
}

void CellDelegate::paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const
{
    const Theme theme(option.palette);
    const bool isSelected = option.state.testFlag(QStyle::State_Selected);
    const QRect cell = option.rect;
    if (isSelected)
        painter->fillRect(cell, theme.tinted(theme.accent, 0.3));
    else if (index.data(Qt::FontRole).isValid())
        painter->fillRect(cell, theme.tinted(theme.mark, 0.2));
    if (const double percent = index.data(TableModel::PercentRole).toDouble(); percent > 0)
        painter->fillRect(QRectF(cell.left() + 2, cell.top() + 2,
                                 std::max(1.0, (cell.width() - 4) * std::min(1.0, percent / 100)), cell.height() - 4),
                          theme.tinted(theme.ink(SpanStyle::Running), 0.45));

    QStyleOptionViewItem text = option;
    text.state &= ~(QStyle::State_Selected | QStyle::State_HasFocus | QStyle::State_MouseOver);
    text.rect.adjust(indentOf(index), 0, -4, 0);
    QStyledItemDelegate::paint(painter, text, index);

    // Shows where the keyboard is, and which column it would sort by.
    if (option.state.testFlag(QStyle::State_HasFocus)) {
        painter->save();
        painter->setPen(theme.accent);
        painter->drawRect(cell.adjusted(0, 0, -1, -1));
        painter->restore();
    }

    if (const int fold = index.data(TableModel::FoldRole).toInt(); fold != TableModel::Leaf) {
        QStyleOption arrow;
        arrow.palette = option.palette;
        arrow.state = QStyle::State_Enabled;
        arrow.rect = QRect(text.rect.left() - step + 1, cell.center().y() - 4, 10, 10);
        QApplication::style()->drawPrimitive(
            fold == TableModel::Open ? QStyle::PE_IndicatorArrowDown : QStyle::PE_IndicatorArrowRight, &arrow, painter);
    }
}

bool CellDelegate::editorEvent(QEvent* event, QAbstractItemModel*, const QStyleOptionViewItem& option,
                               const QModelIndex& index)
{
    const auto* mouse = dynamic_cast<QMouseEvent*>(event);
    if (!mouse || event->type() != QEvent::MouseButtonPress
        || index.data(TableModel::FoldRole).toInt() == TableModel::Leaf
        || mouse->position().x() > option.rect.left() + indentOf(index))
        return false;
    emit foldToggled(index.row());
    return true;
}

} // namespace tickscope
