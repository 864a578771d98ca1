#include "window/recording/recordingbar.h"

#include "common/strings.h"
#include "common/theme.h"
#include "record/tracefile.h"
#include "window/help.h"
#include "window/recording/recorddialog.h"
#include "workspace/settings.h"

#include <QFileInfo>
#include <QHBoxLayout>
#include <QInputDialog>
#include <QLabel>
#include <QPainter>
#include <QPushButton>
#include <QRegularExpression>

namespace tickscope {

using namespace record;

namespace {

/// This machine may be the target, and each refresh wakes a CPU.
constexpr int refreshMilliseconds = 500;

/// A name that we made gets the new time, and one of the user's a number.
QString pathOfRepeat(const QString& first)
{
    static const QRegularExpression datedName(R"(^trace-\d{8}-\d{6}(-\d+)?\.txt$)");
    const QFileInfo file(first);
    const bool hasDateInName = file.fileName().contains(datedName);
    return shownPath(hasDateInName ? newTracePath(nativePath(file.path())) : unusedPathLike(nativePath(first)));
}

} // namespace

RecordingBar::RecordingBar(Session& session, Opener& opener, QWidget* parent)
    : QFrame(parent)
    , m_session(session)
    , m_opener(opener)
    , m_text(new QLabel)
    , m_stop(new QPushButton("Stop"))
    , m_giveUp(new QPushButton("Give up the rest"))
{
    m_text->setObjectName("recording-status");
    m_text->setTextFormat(Qt::PlainText);
    m_text->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);

    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins(12, 5, 5, 5);
    layout->addWidget(m_stop);
    layout->addWidget(m_text, 1);
    layout->addWidget(m_giveUp);

    m_refresh.setInterval(refreshMilliseconds);
    connect(&m_refresh, &QTimer::timeout, this, &RecordingBar::showStatus);
    connect(m_stop, &QPushButton::clicked, this, [this] { m_thread->stop(); });
    connect(m_giveUp, &QPushButton::clicked, this, [this] { m_thread->abandon(); });
    connect(&opener, &Opener::opened, this, &RecordingBar::postRemark, Qt::QueuedConnection);
    hide();
}

bool RecordingBar::refuseIfBusy()
{
    if (isBusy())
        emit m_session.messages.status("A recording is under way");
    return isBusy();
}

void RecordingBar::askWhatToRecord()
{
    if (refuseIfBusy())
        return;
    const auto startAnew = [this](const RecordChoice& choice) {
        choice.remember();
        m_lastChoice = choice;
        m_lastRecording.clear();
        start(choice);
    };
    (new RecordDialog(startAnew, window()))->open();
}

void RecordingBar::recordAgain()
{
    if (!m_lastChoice) {
        askWhatToRecord();
    } else if (!refuseIfBusy()) {
        RecordChoice repeat = *m_lastChoice;
        repeat.path = pathOfRepeat(repeat.path);
        start(repeat);
    }
}

void RecordingBar::start(const RecordChoice& choice)
{
    m_thread = std::make_unique<RecordingThread>(choice.request(), nativePath(choice.path));
    connect(m_thread.get(), &RecordingThread::passwordWanted, this, &RecordingBar::askPassword);
    // Queued, as it deletes the sender.
    connect(m_thread.get(), &RecordingThread::ended, this, &RecordingBar::finish, Qt::QueuedConnection);

    m_refresh.start();
    showStatus();
    show();
    emit started();
}

void RecordingBar::showStatus()
{
    const Status status = m_thread->status();
    m_text->setText(toDisplayText(status.text(m_thread->request().target)));
    m_stop->setEnabled(status.stage != Status::Stage::Fetching);
    m_giveUp->setVisible(status.stage == Status::Stage::Fetching);
}

void RecordingBar::saveForQuitting()
{
    m_isQuitting = true;
    m_thread->stop();
}

void RecordingBar::askPassword()
{
    auto* dialog = new QInputDialog(window());
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setWindowTitle("Record");
    dialog->setLabelText("Password for sudo on " + toDisplayText(m_thread->request().target.title()) + ':');
    dialog->setTextEchoMode(QLineEdit::Password);

    RecordingThread* thread = m_thread.get();
    connect(dialog, &QInputDialog::textValueSelected, thread,
            [thread](const QString& password) { thread->givePassword(password.toStdString()); });
    connect(dialog, &QDialog::rejected, thread, [thread] { thread->givePassword(std::nullopt); });
    dialog->open();
}

void RecordingBar::finish(const RecordingThread::Outcome& outcome)
{
    m_refresh.stop();
    m_thread.reset();
    hide();

    // A failure must be seen, so the window then stays.
    if (std::exchange(m_isQuitting, false) && outcome.failure.isEmpty()) {
        if (outcome.recording)
            Settings().addRecentFile(shownPath(outcome.recording->path));
        emit settled();
    } else if (outcome.recording) {
        m_remark = remarkOn(*outcome.recording, outcome);
        m_lastRecording = m_remark->path;
        emit m_session.messages.status("Saved " + m_lastRecording);
        m_opener.open({m_lastRecording}, Opener::Mode::Replace);
    } else if (outcome.failure.isEmpty()) {
        emit m_session.messages.status(outcome.notes.join(' '));
    } else {
        emit m_session.messages.notice(inWordsOfDialog(outcome.failure), offerOfOutput(outcome.printed));
    }
}

RecordingBar::Remark RecordingBar::remarkOn(const Recording& recording, const RecordingThread::Outcome& outcome)
{
    const QString path = shownPath(recording.path);
    QStringList sentences = QStringList{"Saved " + path + '.', toDisplayText(recording.remark())} + outcome.notes;
    sentences.removeAll("");
    Remark remark{path, sentences.join(' '), offerOfOutput(outcome.printed)};

    if (!m_lastRecording.isEmpty()) {
        const auto compare = [this, baseline = m_lastRecording] { m_opener.openBaseline({baseline}); };
        remark.offer = {"Compare with the last recording", compare};
    }
    return remark;
}

Messages::Offer RecordingBar::offerOfOutput(const QString& printed)
{
    if (printed.trimmed().isEmpty())
        return {};
    return {"Show what was printed", [this, printed] { showSource(window(), "What was printed", printed); }};
}

void RecordingBar::postRemark()
{
    const auto& traces = m_session.workspace.traces();
    const auto remark = std::exchange(m_remark, {});
    if (remark && !traces.empty() && shownPath(traces.front().trace->path) == remark->path)
        emit m_session.messages.notice(remark->text, remark->offer);
}

void RecordingBar::paintEvent(QPaintEvent*)
{
    constexpr double tint = 0.22;
    const Theme theme(palette());
    QPainter(this).fillRect(rect(), theme.tinted(theme.accent, tint));
}

} // namespace tickscope
