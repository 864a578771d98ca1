#pragma once

#include "workspace/messages.h"

#include <QFrame>
#include <QPaintEvent>
#include <QString>
#include <QWidget>

class QLabel;
class QPushButton;

namespace tickscope {

/// A message above the timeline. Unlike a dialog, it does not stop the user working in what is open.
class NoticeBar : public QFrame {
    Q_OBJECT

public:
    explicit NoticeBar(QWidget* parent = nullptr);

    void post(const QString& text, const Messages::Offer& offer);
    QString text() const;

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    QLabel* m_text;
    QPushButton* m_accept;
    Messages::Offer m_offer;
};

} // namespace tickscope
