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

constexpr int indentStep = 12;

/// Deeper levels start again from the left, and the column of depths tells them apart.
constexpr int mostSteps = 24;

/// The room between a bar or a fold mark and what is next to it, in pixels.
constexpr int gap = 2;

void drawPercentBar(QPainter& painter, const QRect& cell, double percent, const Theme& theme)
{
    const int room = cell.width() - 2 * gap;
    const double width = std::max(1.0, room * std::min(1.0, percent / 100));
    const QRectF bar(cell.left() + gap, cell.top() + gap, width, cell.height() - 2 * gap);
    painter.fillRect(bar, theme.tinted(theme.colourOf(SpanStyle::Running), 0.45));
}

/// Draws it to the left of the label's text.
void drawFoldMark(QPainter& painter, const QStyleOptionViewItem& label, bool isOpen)
{
    constexpr int size = 10;
    QStyleOption arrow;
    arrow.palette = label.palette;
    arrow.state = QStyle::State_Enabled;
    arrow.rect = QRect(label.rect.left() - indentStep + 1, label.rect.center().y() - size / 2 + 1, size, size);
    const auto shape = isOpen ? QStyle::PE_IndicatorArrowDown : QStyle::PE_IndicatorArrowRight;
    QApplication::style()->drawPrimitive(shape, &arrow, &painter);
}

} // namespace

int CellDelegate::indentOf(const QModelIndex& index)
{
    const QVariant depth = index.data(TableModel::DepthRole);
    if (!depth.isValid())
        return 0;

    const int steps = int(depth.toLongLong() % mostSteps);
    const int foldMarkWidth = indentStep + gap;
    return steps * indentStep + foldMarkWidth;
}

void CellDelegate::paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const
{
    const Theme theme(option.palette);
    const bool isSelected = option.state.testFlag(QStyle::State_Selected);
    const bool isMarked = index.data(Qt::FontRole).isValid();
    const QRect cell = option.rect;
    if (isSelected)
        painter->fillRect(cell, theme.tinted(theme.accent, 0.3));
    else if (isMarked)
        painter->fillRect(cell, theme.tinted(theme.mark, 0.2));
    if (const double percent = index.data(TableModel::PercentRole).toDouble(); percent > 0)
        drawPercentBar(*painter, cell, percent, theme);

    QStyleOptionViewItem text = option;
    text.state &= ~(QStyle::State_Selected | QStyle::State_HasFocus | QStyle::State_MouseOver);
    text.rect.adjust(std::max(indentOf(index), 3 * gap), 0, -2 * gap, 0);
    QStyledItemDelegate::paint(painter, text, index);

    // Shows where the keyboard is, and which column it would sort by.
    if (option.state.testFlag(QStyle::State_HasFocus)) {
        painter->save();
        painter->setPen(theme.accent);
        painter->drawRect(cell.adjusted(0, 0, -1, -1));
        painter->restore();
    }

    if (const int fold = index.data(TableModel::FoldRole).toInt(); fold != TableModel::Leaf)
        drawFoldMark(*painter, text, fold == TableModel::Open);
}

bool CellDelegate::editorEvent(QEvent* event, QAbstractItemModel*, const QStyleOptionViewItem& option,
                               const QModelIndex& index)
{
    const auto* mouse = dynamic_cast<QMouseEvent*>(event);
    if (!mouse || event->type() != QEvent::MouseButtonPress)
        return false;

    const bool hasFoldMark = index.data(TableModel::FoldRole).toInt() != TableModel::Leaf;
    const bool isInIndent = mouse->position().x() <= option.rect.left() + indentOf(index);
    if (!hasFoldMark || !isInIndent)
        return false;

    emit foldToggled(index.row());
    return true;
}

} // namespace tickscope
