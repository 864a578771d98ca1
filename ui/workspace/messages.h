#pragma once

#include "common/job.h"
#include "table/analysis.h"

#include <QObject>
#include <QString>

#include <functional>

namespace tickscope {

/// How any part tells the user something, without knowing where it will be shown.
class Messages : public QObject {
    Q_OBJECT

public:
    /// A button beside a notice.
    struct Offer {
        QString label;
        std::function<void()> accept;
    };

    /// Shows a failure as the notice "`what`: the cause", for a job whose result has no place of its own.
    Job::Failure noticeOfFailure(const QString& what)
    {
        return [this, what](const QString& cause) { emit notice(what + ": " + cause); };
    }

signals:
    /// A notice stays until it is dismissed.
    void notice(const QString& text, const tickscope::Messages::Offer& offer = {});
    /// A line for the status bar.
    void status(const QString& text);
    /// Asks for that table to be brought to the front.
    void tableWanted(const tickscope::Analysis* analysis);

    /// Asks for the panel of plots and pairs to be brought to the front.
    void questionsWanted();

    /// Long work has begun, for which the window shows progress and Cancel.
    void workBegan(const QString& text, tickscope::Job* job);
};

} // namespace tickscope
