#include "window/statusline.h"

#include "common/strings.h"

#include <QLabel>
#include <QProgressBar>
#include <QSizePolicy>
#include <QStringList>
#include <QToolButton>
#include <QWidgetList>

#include <cstdint>
#include <optional>

namespace tickscope {

StatusLine::StatusLine(Session& session, QWidget* parent)
    : QStatusBar(parent)
    , m_session(session)
    , m_message(new QLabel)
    , m_progress(new QProgressBar)
    , m_cancel(new QToolButton)
    , m_cursor(new QLabel)
    , m_counts(new QLabel)
    , m_baseline(new QToolButton)
    , m_problems(new QToolButton)
{
    setSizeGripEnabled(false);
    m_message->setObjectName("status");
    m_message->setTextFormat(Qt::PlainText);
    m_message->setIndent(4);
    m_message->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    m_progress->setFixedSize(220, fontMetrics().height() + 2);
    m_progress->setAccessibleName("Progress");
    m_cancel->setText("Cancel");
    m_baseline->setAutoRaise(true);
    m_baseline->setToolTip("Stop comparing");
    m_problems->setAutoRaise(true);
    m_problems->setToolTip("List what was skipped, lost or repaired");
    m_counts->setIndent(12);
    m_counts->setTextFormat(Qt::PlainText);
    for (QWidget* widget : QWidgetList{m_progress, m_cancel, m_message, m_cursor, m_counts, m_baseline, m_problems})
        addPermanentWidget(widget, widget == m_message ? 1 : 0);

    m_poll.setInterval(100);
    connect(&m_poll, &QTimer::timeout, this, &StatusLine::showProgress);
    connect(m_cancel, &QToolButton::clicked, this, &StatusLine::cancelWork);
    connect(m_problems, &QToolButton::clicked, this, &StatusLine::problemsWanted);
    connect(m_baseline, &QToolButton::clicked, this, [this] { m_session.workspace.setBaseline(std::nullopt); });
    connect(&session.messages, &Messages::status, m_message, &QLabel::setText);
    connect(&session.messages, &Messages::workBegan, this, &StatusLine::watch);
    connect(&session.selection, &SelectionModel::itemChanged, m_message, &QLabel::clear);
    connect(&session.selection, &SelectionModel::hoverChanged, this, &StatusLine::showCursor);
    connect(&session.selection, &SelectionModel::rangeChanged, this, &StatusLine::showCounts);
    for (const auto changed : {&Workspace::tracesChanged, &Workspace::offsetsChanged, &Workspace::highlightsChanged,
                               &Workspace::baselineChanged})
        connect(&session.workspace, changed, this, &StatusLine::showCounts);
    showProgress();
    showCounts();
}

void StatusLine::watch(const QString& text, Job* job)
{
    m_work.emplace_back(text, job);
    connect(job, &Job::runningChanged, this, &StatusLine::showProgress, Qt::UniqueConnection);
    m_poll.start();
    showProgress();
}

void StatusLine::showProgress()
{
    if (std::erase_if(m_work, [](const auto& work) { return !work.second || !work.second->isRunning(); }) > 0)
        m_message->clear();
    m_progress->setVisible(!m_work.empty());
    m_cancel->setVisible(!m_work.empty());
    if (m_work.empty()) {
        m_poll.stop();
        return;
    }

    const auto& [text, job] = m_work.back();
    const auto fraction = job->progress()->fraction();
    const std::uint64_t megabytes = job->progress()->done() / 1'000'000;
    m_progress->setMaximum(fraction ? 100 : 0);
    m_progress->setValue(int(fraction.value_or(0) * 100));
    m_message->setText(text + (fraction || megabytes == 0 ? "…" : ", " + countText(megabytes) + " MB so far…"));
}

bool StatusLine::cancelWork()
{
    if (m_work.empty())
        return false;
    if (const QPointer<Job> job = m_work.back().second)
        job->cancel();
    m_message->setText("Cancelled");
    return true;
}

void StatusLine::showCursor()
{
    const auto& time = m_session.selection.hover();
    m_cursor->setText(time ? toDisplayText(formatTime(*time, m_session.workspace.unit())) : QString());
}

void StatusLine::showCounts()
{
    const Workspace& workspace = m_session.workspace;
    const auto& range = m_session.selection.range();
    std::size_t problems = 0;
    for (const PlacedTrace& placed : workspace.traces())
        problems += placed.trace->problems.total();
    QStringList parts;
    if (range)
        parts << "selection " + toDisplayText(formatDuration(range->length(), workspace.unit()));
    parts << counted(EventList(workspace.traces(), range.value_or(workspace.range())).size(), "event");
    if (const std::string caveat = workspace.timeCaveat(); !caveat.empty())
        parts << toDisplayText(caveat);
    if (!workspace.whyNoHighlights().isEmpty())
        parts << workspace.whyNoHighlights();
    else if (!workspace.highlightedItems().empty())
        parts << counted(workspace.highlightedItems().size(), "highlight");
    m_counts->setText(workspace.isEmpty() ? QString() : parts.join("  ·  "));
    m_problems->setText(problems == 0 ? "no problems" : "⚠ " + counted(problems, "problem"));
    m_problems->setVisible(!workspace.isEmpty());

    const auto& baseline = workspace.baseline();
    m_baseline->setVisible(baseline.has_value());
    if (baseline)
        m_baseline->setText(
            "baseline: " + toDisplayText(excerpt(baseline->traces.front().name())).replace('&', "&&")
            + (baseline->range ? ", " + toDisplayText(formatDuration(baseline->range->length(), workspace.unit())) : "")
            + "  ✕");
}

} // namespace tickscope
