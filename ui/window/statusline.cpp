#include "window/statusline.h"

#include "analysis/events/eventlist.h"
#include "common/strings.h"

#include <QLabel>
#include <QProgressBar>
#include <QSizePolicy>
#include <QStringList>
#include <QToolButton>
#include <QWidgetList>

#include <cstdint>
#include <optional>
#include <string>

namespace tickscope {

namespace {

constexpr int pollMilliseconds = 100;

QString countsText(const Workspace& workspace, std::optional<TimeRange> selected)
{
    QStringList parts;
    if (selected)
        parts << "selection " + toDisplayText(formatDuration(selected->length(), workspace.unit()));

    const EventList events(workspace.traces(), selected.value_or(workspace.range()));
    parts << counted(events.size(), "event");

    const std::string caveat = workspace.timeCaveat();
    if (!caveat.empty())
        parts << toDisplayText(caveat);

    if (!workspace.whyNoHighlights().isEmpty())
        parts << workspace.whyNoHighlights();
    else if (!workspace.highlightedItems().empty())
        parts << counted(workspace.highlightedItems().size(), "highlight");
    return parts.join("  ·  ");
}

} // namespace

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
    addWidgets();

    m_poll.setInterval(pollMilliseconds);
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

void StatusLine::addWidgets()
{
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
}

void StatusLine::watch(const QString& text, Job* job)
{
    m_work.push_back({text, job});
    connect(job, &Job::runningChanged, this, &StatusLine::showProgress, Qt::UniqueConnection);
    m_poll.start();
    showProgress();
}

void StatusLine::showProgress()
{
    const auto ended = std::erase_if(m_work, [](const Work& work) { return !work.job || !work.job->isRunning(); });
    if (ended > 0)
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

    // Without a known total, the amount read is the only sign of progress.
    if (!fraction && megabytes > 0)
        m_message->setText(text + ", " + countText(megabytes) + " MB so far…");
    else
        m_message->setText(text + "…");
}

bool StatusLine::cancelWork()
{
    if (m_work.empty())
        return false;
    if (const QPointer<Job> job = m_work.back().job)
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
    m_counts->setText(workspace.isEmpty() ? QString() : countsText(workspace, m_session.selection.range()));
    showProblems();
    showBaseline();
}

void StatusLine::showProblems()
{
    std::size_t problems = 0;
    for (const PlacedTrace& placed : m_session.workspace.traces())
        problems += placed.trace->problems.total();
    m_problems->setText(problems == 0 ? "no problems" : "⚠ " + counted(problems, "problem"));
    m_problems->setVisible(!m_session.workspace.isEmpty());
}

void StatusLine::showBaseline()
{
    const auto& baseline = m_session.workspace.baseline();
    m_baseline->setVisible(baseline.has_value());
    if (!baseline)
        return;

    QString text = toDisplayText(excerpt(baseline->traces.front().name())).replace('&', "&&");
    if (baseline->range)
        text += ", " + toDisplayText(formatDuration(baseline->range->length(), sharedUnit(baseline->traces)));
    m_baseline->setText("baseline: " + text + "  ✕");
}

} // namespace tickscope
