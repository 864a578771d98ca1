#include "panels/lazypanel.h"

#include <QMetaObject>
#include <QVBoxLayout>

namespace tickscope {

void LazyPanel::invalidate()
{
    if (m_isStale)
        return;
    m_isStale = true;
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
    if (!isVisible() || !m_isStale)
        return;
    m_isStale = false;
    refresh();
}

} // namespace tickscope
