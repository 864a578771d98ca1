#include "panels/totalline.h"

#include "common/strings.h"

#include <QFont>
#include <QHeaderView>
#include <QPainter>
#include <QRect>

namespace tickscope {

namespace {

/// The word "total" stands in the first column, which names the rows and has no sum.
constexpr int labelColumn = 0;

/// These line a sum up with the cells above it.
constexpr int leftMargin = 3;
constexpr int rightMargin = 7;

} // namespace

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
    for (std::size_t column = 0; column < total.size(); ++column) {
        if (column == labelColumn)
            m_texts << "total";
        else
            m_texts << toDisplayText(table->formatOf(column).readableText(total[column]));
    }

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

    for (int column = 0; column < m_texts.size(); ++column) {
        const QRect section(m_header->sectionViewportPosition(column), 0, m_header->sectionSize(column), height());
        const Qt::Alignment side = column == labelColumn ? Qt::AlignLeft : Qt::AlignRight;
        const int flags = int(side | Qt::AlignVCenter) | Qt::TextDontClip;
        painter.drawText(section.adjusted(leftMargin, 0, -rightMargin, 0), flags, m_texts[column]);
    }
}

} // namespace tickscope
