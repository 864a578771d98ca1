#pragma once

#include "workspace/session.h"

#include <QPointer>
#include <QStatusBar>
#include <QString>
#include <QTimer>
#include <QWidget>

#include <vector>

class QLabel;
class QProgressBar;
class QToolButton;

namespace tickscope {

/// The last message or the progress of long work; then the cursor, the selection, the events and the problems.
class StatusLine : public QStatusBar {
    Q_OBJECT

public:
    explicit StatusLine(Session& session, QWidget* parent = nullptr);

    /// Returns whether there was any.
    bool cancelWork();

signals:
    void problemsWanted();

private:
    void watch(const QString& text, Job* job);
    void showProgress();
    void showCounts();
    void showCursor();

    Session& m_session;
    QLabel* m_message;
    QProgressBar* m_progress;
    QToolButton* m_cancel;
    QLabel* m_cursor;
    QLabel* m_counts;
    QToolButton* m_baseline;
    QToolButton* m_problems;
    std::vector<std::pair<QString, QPointer<Job>>> m_work;
    QTimer m_poll;
};

} // namespace tickscope
