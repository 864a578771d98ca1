#include "workspace/eventfilter.h"

#include "common/strings.h"

#include <utility>

namespace tickscope {

EventFilter::EventFilter(const Workspace& workspace, Messages& messages)
    : m_workspace(workspace)
    , m_job([this](const QString& cause) { take({.failure = cause}); })
{
    constexpr int patienceMilliseconds = 300;
    m_patience.setSingleShot(true);
    m_patience.setInterval(patienceMilliseconds);
    connect(&m_patience, &QTimer::timeout, this, [this, &messages] {
        if (m_job.isRunning())
            emit messages.workBegan("Filtering the events", &m_job);
    });

    connect(&m_job, &Job::cancelled, this, [this] { take({.failure = "Filtering was cancelled"}); });
    connect(&workspace, &Workspace::tracesAboutToChange, this, [this] { m_result = {}; });
    connect(&workspace, &Workspace::tracesChanged, this, &EventFilter::restart);
    connect(&workspace, &Workspace::optionChanged, this, [this](const OptionSpec* option) {
        if (option == &eventOption || option == &whereOption)
            restart();
    });
}

void EventFilter::restart()
{
    const Options& options = m_workspace.options();
    if (options.text(eventOption).empty() && options.text(whereOption).empty()) {
        const QSignalBlocker isNotUsersCancel(m_job);
        m_job.cancel();
        take({});
        return;
    }

    const auto work = [traces = m_workspace.traces(), options](Progress& progress) -> Result {
        try {
            return {findMatches(traces, options, progress)};
        } catch (const FilterError<MissingName>& error) {
            return {.failure = toDisplayText(error.cause), .place = error.place};
        }
    };
    m_job.start(work, [this](Result result) { take(std::move(result)); });
    m_patience.start();
    take({});
}

void EventFilter::take(Result result)
{
    m_result = std::move(result);
    emit changed();
}

} // namespace tickscope
