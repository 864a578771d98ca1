#pragma once

#include <QApplication>

namespace tickscope {

/// Outlives a lack of memory on the GUI thread, so that the open trace and its bookmarks are not lost with it.
class Application : public QApplication {
    Q_OBJECT

public:
    Application(int& argumentCount, char** arguments)
        : QApplication(argumentCount, arguments)
    {
    }

    bool notify(QObject* receiver, QEvent* event) override;

signals:
    /// What an event was to do has been left undone.
    void memoryRanOut();
};

} // namespace tickscope
