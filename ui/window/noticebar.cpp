#include "window/noticebar.h"

#include "common/theme.h"

#include <QHBoxLayout>
#include <QLabel>
#include <QPainter>
#include <QPushButton>
#include <QSizePolicy>
#include <QToolButton>

#include <utility>

namespace tickscope {

NoticeBar::NoticeBar(QWidget* parent)
    : QFrame(parent)
    , m_text(new QLabel)
    , m_accept(new QPushButton)
{
    m_text->setTextFormat(Qt::PlainText);
    m_text->setTextInteractionFlags(Qt::TextSelectableByMouse);
    m_text->setWordWrap(true);
    m_text->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    auto* dismiss = new QToolButton;
    dismiss->setIcon(themedIcon("close"));
    dismiss->setAutoRaise(true);
    dismiss->setAccessibleName("Dismiss the message");
    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins(12, 5, 5, 5);
    layout->addWidget(m_text, 1);
    layout->addWidget(m_accept);
    layout->addWidget(dismiss);
    connect(dismiss, &QToolButton::clicked, this, &QWidget::hide);
    connect(m_accept, &QPushButton::clicked, this, [this] {
        hide();
        std::exchange(m_offer, {}).accept();
    });
    hide();
}

void NoticeBar::post(const QString& text, const Messages::Offer& offer)
{
    m_offer = offer;
    m_text->setText(text.left(1500));
    m_accept->setText('&' + offer.label);
    m_accept->setVisible(bool(offer.accept));
    show();
}

QString NoticeBar::text() const
{
    return isHidden() ? QString() : m_text->text();
}

void NoticeBar::paintEvent(QPaintEvent*)
{
    const Theme theme(palette());
    QPainter painter(this);
    painter.fillRect(rect(), theme.tinted(theme.mark, 0.22));
    painter.fillRect(0, 0, 4, height(), theme.mark);
}

} // namespace tickscope
