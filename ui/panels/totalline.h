#pragma once

#include "table/table.h"

#include <QPaintEvent>
#include <QStringList>
#include <QWidget>

class QHeaderView;

namespace tickscope {

/// The sums of a table's columns, under them.
class TotalLine : public QWidget {
public:
    TotalLine(const QHeaderView* header, QWidget* parent);

    /// An empty `total` hides the line, and `table` may then be null.
    void setTotal(const Table* table, const Cells& total);
    QString textOf(int column) const { return m_texts.value(column); }

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    const QHeaderView* m_header;
    QStringList m_texts;
};

} // namespace tickscope
