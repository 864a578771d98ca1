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

    /// Cancels the work whose progress is shown. False if there is none.
    bool cancelWork();

signals:
    void problemsWanted();

private:
    struct Work {
        QString text;
        QPointer<Job> job;
    };

    void addWidgets();
    void watch(const QString& text, Job* job);
    void showProgress();
    void showCounts();
    void showProblems();
    void showBaseline();
    void showCursor();

    Session& m_session;
    QLabel* m_message;
    QProgressBar* m_progress;
    QToolButton* m_cancel;
    QLabel* m_cursor;
    QLabel* m_counts;
    QToolButton* m_baseline;
    QToolButton* m_problems;
    std::vector<Work> m_work;
    QTimer m_poll;
};

} // namespace tickscope
