#include "panels/totalline.h"

#include "common/strings.h"

#include <QFont>
#include <QHeaderView>
#include <QPainter>
#include <QRect>

namespace tickscope {

TotalLine::TotalLine(const QHeaderView* header, QWidget* parent)
    : QWidget(parent)
    , m_header(header)
{
    setFixedHeight(fontMetrics().height() + 5);
    setToolTip(
        "Of the threads and interrupts shown. The other kinds lie over a thread, whose time is already counted.");
    connect(header, &QHeaderView::sectionResized, this, qOverload<>(&QWidget::update));
    hide();
}

void TotalLine::setTotal(const Table* table, const Cells& total)
{
    m_texts.clear();
    for (std::size_t column = 0; column < total.size(); ++column)
        m_texts << (column == 0 ? "total" : toDisplayText(table->readableText(total[column], column)));
    setAccessibleName(m_texts.join(' ').simplified());
    setVisible(!total.empty());
    update();
}

void TotalLine::paintEvent(QPaintEvent*)
{
    QPainter painter(this);
    QFont bold = font();
    bold.setBold(true);
    painter.setFont(bold);
    for (int column = 0; column < m_texts.size(); ++column)
        painter.drawText(
            QRect(m_header->sectionViewportPosition(column) + 3, 0, m_header->sectionSize(column) - 10, height()),
            int(Qt::AlignVCenter | (column == 0 ? Qt::AlignLeft : Qt::AlignRight)) | Qt::TextDontClip, m_texts[column]);
}

} // namespace tickscope
