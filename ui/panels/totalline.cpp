#include "panels/totalline.h"

#include "common/strings.h"

#include <QFont>
#include <QHeaderView>
#include <QPainter>
#include <QRect>

namespace tickscope {

namespace {

/// These line a sum up with the cells above it.
constexpr int leftMargin = 9;
constexpr int rightMargin = 7;

} // namespace

TotalLine::TotalLine(const QHeaderView* header, QWidget* parent)
    : QWidget(parent)
    , m_header(header)
{
    setObjectName("totals");
    setToolTip("Of the rows shown. Rows of other kinds lie over a thread, whose time is already counted.");
    QFont bold;
    bold.setBold(true);
    setFont(bold);
    connect(header, &QHeaderView::sectionResized, this, qOverload<>(&QWidget::update));
    hide();
}

void TotalLine::setTotals(const Table* table, const std::vector<Total>& totals)
{
    m_lines.clear();
    QStringList spoken;
    for (const Total& total : totals) {
        Line& line = m_lines.emplace_back(Line{toDisplayText(total.label)});
        for (std::size_t column = 0; column < total.cells.size(); ++column)
            line.sums << toDisplayText(table->formatOf(column).readableText(total.cells[column]));
        spoken << line.label << line.sums;
    }

    setAccessibleName(spoken.join(' ').simplified());
    setFixedHeight(int(totals.size()) * lineHeight() + 2);
    setVisible(!totals.empty());
    update();
}

int TotalLine::widthOf(int column) const
{
    int width = 0;
    for (const Line& line : m_lines)
        width = std::max(width, fontMetrics().horizontalAdvance(line.sums.value(column)));
    return width;
}

void TotalLine::paintEvent(QPaintEvent*)
{
    QPainter painter(this);
    int top = 1;
    for (const Line& line : m_lines) {
        // The label has the room of the columns that name the rows, which have no sums.
        int labelEnd = width();
        for (int column = 0; column < line.sums.size(); ++column) {
            const QRect section(m_header->sectionViewportPosition(column), top, m_header->sectionSize(column),
                                lineHeight());
            painter.drawText(section.adjusted(0, 0, -rightMargin, 0), Qt::AlignRight | Qt::AlignVCenter,
                             line.sums[column]);
            if (!line.sums[column].isEmpty())
                labelEnd = std::min(labelEnd, section.left());
        }

        const QRect room(leftMargin, top, labelEnd - leftMargin, lineHeight());
        painter.drawText(room, Qt::AlignVCenter, fontMetrics().elidedText(line.label, Qt::ElideMiddle, room.width()));
        top += lineHeight();
    }
}

} // namespace tickscope
