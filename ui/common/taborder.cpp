#include "common/taborder.h"

#include <QWidget>

#include <algorithm>
#include <utility>

namespace tickscope {

namespace {

void addStops(const QWidget& parent, QWidgetList& stops)
{
    QWidgetList children = parent.findChildren<QWidget*>(Qt::FindDirectChildrenOnly);
    children.removeIf(
        [](const QWidget* child) { return child->isWindow() || !child->isVisible() || !child->isEnabled(); });
    std::ranges::stable_sort(children, {}, [](const QWidget* child) { return child->y(); });
    // Neighbours are seldom equally high, so a line is all that begins above the middle of its first widget.
    for (auto line = children.begin(); line != children.end();) {
        const int middle = (*line)->geometry().center().y();
        const auto end =
            std::find_if(line + 1, children.end(), [middle](const QWidget* child) { return child->y() > middle; });
        std::stable_sort(line, end, [](const QWidget* a, const QWidget* b) { return a->x() < b->x(); });
        line = end;
    }
    for (QWidget* child : children) {
        if ((child->focusPolicy() & Qt::TabFocus) != 0 && !child->focusProxy())
            stops << child;
        addStops(*child, stops);
    }
}

} // namespace

QWidget* nextTabStop(const QWidget& window, bool isForward)
{
    QWidgetList stops;
    addStops(window, stops);
    if (!isForward)
        std::ranges::reverse(stops);
    if (stops.isEmpty())
        return nullptr;

    const qsizetype current = stops.indexOf(window.focusWidget());
    return stops[(current + 1) % stops.size()];
}

} // namespace tickscope
