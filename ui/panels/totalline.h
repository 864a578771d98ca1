#pragma once

#include "table/arrangement.h"

#include <QStringList>
#include <QWidget>

#include <vector>

class QHeaderView;

namespace tickscope {

/// The sums of a table's columns, under them: a line for each group of its rows.
class TotalLine : public QWidget {
public:
    TotalLine(const QHeaderView* header, QWidget* parent);

    /// With no totals it is hidden, and `table` may then be null.
    void setTotals(const Table* table, const std::vector<Total>& totals);

    /// The width that the sums of that column need.
    int widthOf(int column) const;

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    struct Line {
        QString label;
        QStringList sums;
    };

    int lineHeight() const { return fontMetrics().height() + 1; }

    const QHeaderView* m_header;
    std::vector<Line> m_lines;
};

} // namespace tickscope
