#include "window/application.h"

#include <new>

namespace tickscope {

bool Application::notify(QObject* receiver, QEvent* event)
{
    try {
        return QApplication::notify(receiver, event);
    } catch (const std::bad_alloc&) {
        emit memoryRanOut();
        return true;
    }
}

} // namespace tickscope
