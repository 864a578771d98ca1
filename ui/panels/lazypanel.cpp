#include "panels/lazypanel.h"

#include <QMetaObject>
#include <QVBoxLayout>

#include <utility>

namespace tickscope {

void LazyPanel::invalidate()
{
    if (!std::exchange(m_isStale, true))
        QMetaObject::invokeMethod(this, &LazyPanel::refreshIfStale, Qt::QueuedConnection);
}

void LazyPanel::setContent(QWidget* content)
{
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->addWidget(content);
    setFocusProxy(content);
}

void LazyPanel::showEvent(QShowEvent*)
{
    QMetaObject::invokeMethod(this, &LazyPanel::refreshIfStale, Qt::QueuedConnection);
}

void LazyPanel::refreshIfStale()
{
    if (isVisible() && std::exchange(m_isStale, false))
        refresh();
}

} // namespace tickscope
