#pragma once

#include "analysis/events/eventlist.h"
#include "analysis/events/filter.h"
#include "workspace/messages.h"
#include "workspace/workspace.h"

#include <QObject>
#include <QString>
#include <QTimer>

#include <memory>
#include <optional>

namespace tickscope {

/// Finds, in the background, the events that the options `event` and `where` choose.
class EventFilter : public QObject {
    Q_OBJECT

public:
    EventFilter(const Workspace& workspace, Messages& messages);

    /// Null if every event is chosen, and while isAnswered() is false.
    const std::shared_ptr<const EventMatches>& matches() const { return m_result.matches; }

    /// False while the work is under way, and if it failed.
    bool isAnswered() const { return !m_job.isRunning() && m_result.failure.isEmpty(); }
    const QString& failure() const { return m_result.failure; }

    /// Where in the option `where` that failure is, if it is there.
    const std::optional<TextPlace>& faultPlace() const { return m_result.place; }

signals:
    void changed();

private:
    struct Result {
        std::shared_ptr<const EventMatches> matches;
        QString failure;
        std::optional<TextPlace> place;
    };

    void restart();
    void take(Result result);

    const Workspace& m_workspace;
    Result m_result;

    /// Only a filter that takes long gets a progress bar.
    QTimer m_patience;
    Job m_job;
};

} // namespace tickscope
