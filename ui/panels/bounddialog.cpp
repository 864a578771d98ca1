#include "panels/bounddialog.h"

#include "analysis/rhythm/bounds.h"
#include "analysis/rhythm/timed.h"
#include "base/errors.h"
#include "common/strings.h"

#include <QInputDialog>

namespace tickscope {

namespace {

QString questionFor(const OptionSpec& option, const std::string& name, TimeUnit unit)
{
    const QString subject = "<b>" + escaped(excerpt(name)) + "</b>";
    if (&option == &limitOption)
        return "How high may " + subject + " be? Leave it empty for no limit.";
    const QString form = unit == TimeUnit::Ticks ? "Give ticks, like 800." : "Give microseconds, or a unit: 2.5ms.";
    return "How long may " + subject + " take?<br>" + form + " Leave it empty for no deadline.";
}

void storeBound(Session& session, const OptionSpec& option, const std::string& name, const QString& typed)
{
    Workspace& workspace = session.workspace;
    std::string bound = typed.trimmed().toStdString();

    // The option would read a bare number as microseconds, where the question asked for ticks.
    const bool isBareNumber = !bound.empty() && isDigit(bound.back());
    const bool isInTicks = &option == &deadlineOption && workspace.unit() == TimeUnit::Ticks;
    if (isBareNumber && isInTicks)
        bound += "ticks";

    try {
        workspace.setOption(option, withBound(option, workspace.options(), name, bound));
        if (!bound.empty())
            emit session.messages.status(
                "What misses it is red on the timeline. N steps through those, and Rhythm counts them");
    } catch (const UsageError& error) {
        emit session.messages.notice(toDisplayText(error.what()));
    }
}

} // namespace

void askForBound(QWidget* parent, Session& session, const OptionSpec& option, const std::string& name,
                 const std::string& suggestion)
{
    const Workspace& workspace = session.workspace;
    auto* dialog = new QInputDialog(parent);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setWindowTitle(&option == &limitOption ? "Set a limit" : "Set a deadline");
    dialog->setLabelText(questionFor(option, name, workspace.unit()));
    dialog->setTextValue(
        toDisplayText(suggestion.empty() ? typedBound(option, workspace.options(), name) : suggestion));

    const auto store = [&session, &option, name](const QString& text) { storeBound(session, option, name, text); };
    QObject::connect(dialog, &QInputDialog::textValueSelected, &session, store);
    dialog->open();
}

void askForDeadlineOfItem(QWidget* parent, Session& session)
{
    const auto& item = session.selection.item();
    const auto row = item ? item->row() : std::nullopt;
    if (!item || !row)
        return;

    const Location location{item->location.range, session.workspace.subjectOf(*row).row, item->location.depth};
    const auto work = [trace = session.workspace.traces()[item->trace].trace, location,
                       options = session.workspace.options()](Progress& progress) {
        return timedNameAt(*trace, location, options, progress);
    };
    auto* job = new Job(session.messages.noticeOfFailure("No deadline was set"), parent);
    job->start(work, [parent, &session](const std::string& name) {
        if (name.empty())
            emit session.messages.status("Only a complete call, an interrupt or a span can have a deadline");
        else
            askForBound(parent, session, deadlineOption, name);
    });
    QObject::connect(job, &Job::runningChanged, job, &QObject::deleteLater);
}

} // namespace tickscope
