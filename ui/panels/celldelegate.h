#pragma once

#include <QAbstractItemModel>
#include <QEvent>
#include <QModelIndex>
#include <QPainter>
#include <QStyleOptionViewItem>
#include <QStyledItemDelegate>

namespace tickscope {

/// Draws a percentage over a bar, a tree's label at its depth, and a tint behind a marked row.
class CellDelegate : public QStyledItemDelegate {
    Q_OBJECT

public:
    using QStyledItemDelegate::QStyledItemDelegate;

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override;

    /// The room that the cell's depth takes, its fold mark included.
    static int indentOf(const QModelIndex& index);

signals:
    void foldToggled(int row);

protected:
    bool editorEvent(QEvent* event, QAbstractItemModel* model, const QStyleOptionViewItem& option,
                     const QModelIndex& index) override;
};

} // namespace tickscope
