#include "window/dialogs.h"

#include "catalog/loader.h"
#include "common/strings.h"
#include "formats/format.h"
#include "panels/optioneditor.h"
#include "workspace/navigation.h"

#include <QDialog>
#include <QDialogButtonBox>
#include <QFormLayout>
#include <QHBoxLayout>
#include <QInputDialog>
#include <QLabel>
#include <QLineEdit>
#include <QMessageBox>
#include <QObject>
#include <QPushButton>
#include <QRegularExpression>
#include <QWidget>

#include <algorithm>
#include <string>

namespace tickscope {

namespace {

QFormLayout* makeForm(QWidget* parent, const QString& title)
{
    auto* dialog = new QDialog(parent);
    dialog->setWindowTitle(title);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    return new QFormLayout(dialog);
}

void openForm(QFormLayout& form)
{
    auto* dialog = qobject_cast<QDialog*>(form.parentWidget());
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Close);
    QObject::connect(buttons, &QDialogButtonBox::rejected, dialog, &QDialog::accept);
    form.addRow(buttons);
    dialog->setMinimumWidth(dialog->fontMetrics().averageCharWidth() * 70);
    dialog->open();
}

void askForText(QWidget* parent, const QString& title, const QString& label,
                const std::function<void(const QString&)>& take)
{
    auto* dialog = new QInputDialog(parent);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setWindowTitle(title);
    dialog->setLabelText(label);
    QObject::connect(dialog, &QInputDialog::textValueSelected, parent, take);
    dialog->open();
}

} // namespace

void showOptionsDialog(QWidget* parent, Session& session)
{
    QFormLayout* form = makeForm(parent, "Options");
    std::vector<const OptionSpec*> shownOptions;
    const auto add = [&](const OptionSpec* option) {
        if (std::ranges::count(shownOptions, option) == 0)
            form->addRow(option->type == OptionType::Flag ? QString() : toDisplayText(option->label),
                         makeOptionEditor(session, *option));
        shownOptions.push_back(option);
    };

    form->addRow(new QLabel("<b>These act at once</b>"));
    for (const Analysis* analysis : analyses()) {
        if (!analysis->panel.empty())
            std::ranges::for_each(analysis->options, add);
    }

    form->addRow(new QLabel("<b>These load the trace again</b>"));
    std::ranges::for_each(loadOptions(), add);
    openForm(*form);
}

void showTracesDialog(QWidget* parent, Session& session, Opener& opener)
{
    QFormLayout* form = makeForm(parent, "Traces and offsets");
    auto* dialog = qobject_cast<QDialog*>(form->parentWidget());
    QObject::connect(&session.workspace, &Workspace::tracesAboutToChange, dialog, &QDialog::accept);
    form->addRow(new QLabel("An offset, in seconds, is added to every time of its trace."));
    const auto& traces = session.workspace.traces();
    for (std::size_t trace = 0; trace < traces.size(); ++trace) {
        auto* name = new QLabel(toDisplayText(traces[trace].name()));
        name->setTextFormat(Qt::PlainText);
        auto* offset = new QLineEdit(toDisplayText(formatScaled(traces[trace].offset, 9)));
        offset->setAccessibleName("Offset of " + name->text());
        QObject::connect(offset, &QLineEdit::editingFinished, dialog, [&session, offset, trace] {
            const std::string text = offset->text().trimmed().remove(QRegularExpression("^\\+")).toStdString();
            const auto nanos = parseDuration(text) ? parseDuration(text) : parseScaled(text, 9);
            if (trace >= session.workspace.traces().size() || !offset->isModified())
                return;
            if (nanos)
                session.workspace.setOffset(trace, *nanos);
            else
                emit session.messages.notice("'" + offset->text()
                                             + "' is not an offset: give seconds (-1.25), or a unit (300ms).");
            offset->setText(toDisplayText(formatScaled(session.workspace.traces()[trace].offset, 9)));
        });
        auto* remove = new QPushButton("Remove");
        remove->setAutoDefault(false);
        remove->setEnabled(traces.size() > 1);
        QObject::connect(remove, &QPushButton::clicked, dialog, [&opener, trace] { opener.remove(trace); });
        auto* line = new QHBoxLayout;
        line->addWidget(offset);
        line->addWidget(remove);
        form->addRow(name, line);
    }

    openForm(*form);
}

void askForTime(QWidget* parent, Session& session)
{
    const QString label = session.workspace.unit() == TimeUnit::Ticks ? "Ticks (1500), or from the start (+200)."
                                                                      : "Seconds (6.5014), or from the start (+250ms).";
    askForText(parent, "Go to a time", label + "\nTwo times, with \"to\" between them, select a range.",
               [&session](const QString& text) {
                   const Workspace& workspace = session.workspace;
                   try {
                       const auto timeOf = [&](int part) {
                           return parseTime(
                               text.section("to", part, part).remove(QRegularExpression(" s *$")).toStdString(),
                               workspace.range().begin, workspace.unit());
                       };
                       const TimeRange range{std::min(timeOf(0), timeOf(-1)), std::max(timeOf(0), timeOf(-1))};
                       if (!range.touches(workspace.range()))
                           throw UsageError("That is outside the trace, which runs from "
                                            + rangeText(workspace.range(), workspace.unit()).toStdString() + ".");
                       if (range.length() > 0)
                           session.selection.setRange(range);
                       else
                           session.selection.setItem(Item{0, {range.shifted(-workspace.traces().front().offset)}});
                       session.viewport.frame(range);
                   } catch (const UsageError& error) {
                       emit session.messages.notice(toDisplayText(error.what()));
                   }
               });
}

void askForBookmark(QWidget* parent, Session& session)
{
    const Nanos time = session.selection.hover().value_or(session.viewport.range().middle());
    const TimeRange range = selectedTime(session).value_or(TimeRange{time, time});
    askForText(parent, "Add a bookmark", "A note for " + rangeText(range, session.workspace.unit()) + ':',
               [&session, range](const QString& note) {
                   std::vector<Bookmark> bookmarks = session.workspace.bookmarks();
                   bookmarks.push_back({range, note});
                   session.workspace.setBookmarks(std::move(bookmarks));
               });
}

void ask(QWidget* parent, const QString& question, const Answers& answers)
{
    auto* box = new QMessageBox(QMessageBox::Question, "Tickscope", question, QMessageBox::Cancel, parent);
    box->setAttribute(Qt::WA_DeleteOnClose);
    for (const auto& [label, act] : answers) {
        QPushButton* button = box->addButton(label, QMessageBox::AcceptRole);
        QObject::connect(button, &QPushButton::clicked, parent, act, Qt::QueuedConnection);
        if (!box->defaultButton())
            box->setDefaultButton(button);
    }

    box->open();
}

} // namespace tickscope
