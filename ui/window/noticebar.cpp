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
        // Accepting may post another notice, which replaces m_offer.
        const Messages::Offer offer = std::exchange(m_offer, {});
        offer.accept();
    });
    hide();
}

void NoticeBar::post(const QString& text, const Messages::Offer& offer)
{
    constexpr int mostCharacters = 1500;
    m_offer = offer;
    m_text->setText(text.left(mostCharacters));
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
    constexpr double tint = 0.22;
    constexpr int stripeWidth = 4;
    const Theme theme(palette());
    QPainter painter(this);
    painter.fillRect(rect(), theme.tinted(theme.mark, tint));
    painter.fillRect(0, 0, stripeWidth, height(), theme.mark);
}

} // namespace tickscope
