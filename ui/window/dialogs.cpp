#include "window/dialogs.h"

#include "base/errors.h"
#include "catalog/formats.h"
#include "catalog/tables.h"
#include "common/strings.h"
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
#include <optional>
#include <string>
#include <utility>

namespace tickscope {

namespace {

constexpr int nanoDecimals = 9;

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

    constexpr int widthInCharacters = 70;
    dialog->setMinimumWidth(
        std::max(dialog->fontMetrics().averageCharWidth() * widthInCharacters, dialog->sizeHint().width()));
    dialog->open();
}

QFormLayout* makeOptionList(const QString& title, const std::vector<const OptionSpec*>& options, Session& session)
{
    constexpr int widthInCharacters = 30;
    auto* list = new QFormLayout;
    list->addRow(new QLabel("<b>" + title + "</b>"));
    for (const OptionSpec* option : options) {
        QWidget* editor = makeOptionEditor(session, *option);
        editor->setMinimumWidth(editor->fontMetrics().averageCharWidth() * widthInCharacters);

        // A flag's check box carries its own label.
        list->addRow(option->type == OptionType::Flag ? QString() : toDisplayText(option->label), editor);
    }
    return list;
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

QString offsetText(const PlacedTrace& placed)
{
    return toDisplayText(formatScaled(placed.offset, nanoDecimals));
}

/// Takes a duration with a unit, or plain seconds.
std::optional<Nanos> parseOffset(const QString& typed)
{
    const std::string text = typed.trimmed().remove(QRegularExpression("^\\+")).toStdString();
    if (const auto duration = parseDuration(text))
        return duration;
    return parseScaled(text, nanoDecimals);
}

void applyOffset(QLineEdit& field, Session& session, std::size_t trace)
{
    if (trace >= session.workspace.traces().size() || !field.isModified())
        return;

    if (const auto offset = parseOffset(field.text()))
        session.workspace.setOffset(trace, *offset);
    else
        emit session.messages.notice("'" + field.text()
                                     + "' is not an offset: give seconds (-1.25), or a unit (300ms).");
    field.setText(offsetText(session.workspace.traces()[trace]));
}

void addTraceRow(QFormLayout& form, Session& session, Opener& opener, std::size_t trace)
{
    const auto& traces = session.workspace.traces();
    const QWidget* dialog = form.parentWidget();
    auto* name = new QLabel(toDisplayText(traces[trace].name()));
    name->setTextFormat(Qt::PlainText);

    auto* offset = new QLineEdit(offsetText(traces[trace]));
    offset->setAccessibleName("Offset of " + name->text());
    QObject::connect(offset, &QLineEdit::editingFinished, dialog,
                     [&session, offset, trace] { applyOffset(*offset, session, trace); });

    auto* remove = new QPushButton("Remove");
    remove->setAutoDefault(false);
    remove->setEnabled(traces.size() > 1);
    QObject::connect(remove, &QPushButton::clicked, dialog, [&opener, trace] { opener.remove(trace); });

    auto* line = new QHBoxLayout;
    line->addWidget(offset);
    line->addWidget(remove);
    form.addRow(name, line);
}

/// Takes one time, or two with "to" between them, in either order. Throws UsageError.
TimeRange parseTypedRange(const QString& text, const Workspace& workspace)
{
    const auto timeOf = [&](QString part) {
        const std::string withoutUnit = part.remove(QRegularExpression(" s *$")).toStdString();
        return parseTime(withoutUnit, workspace.range().begin, workspace.unit());
    };
    const QStringList parts = text.split("to");
    const Nanos last = timeOf(parts.back());
    const Nanos first = timeOf(parts.front());

    const TimeRange range{std::min(first, last), std::max(first, last)};
    if (!range.touches(workspace.range())) {
        const std::string whole = rangeText(workspace.range(), workspace.unit()).toStdString();
        throw UsageError("That is outside the trace, which runs from " + whole + ".");
    }
    return range;
}

void goToTypedTime(Session& session, const QString& text)
{
    try {
        const TimeRange range = parseTypedRange(text, session.workspace);
        if (range.length() > 0) {
            session.selection.setRange(range);
        } else {
            // An item belongs to a trace, so a bare moment is given to the first.
            const TimeRange onFirstTrace = range.shifted(-session.workspace.traces().front().offset);
            session.selection.setItem(Item{0, {onFirstTrace}});
        }
        session.viewport.frame(range);
    } catch (const UsageError& error) {
        emit session.messages.notice(toDisplayText(error.what()));
    }
}

} // namespace

void showOptionsDialog(QWidget* parent, Session& session)
{
    std::vector<const OptionSpec*> ofTables;
    for (const Analysis* analysis : analyses()) {
        for (const OptionSpec* option : analysis->options) {
            if (analysis->panel && std::ranges::count(ofTables, option) == 0)
                ofTables.push_back(option);
        }
    }

    // Side by side, as one list would not fit a laptop's screen.
    auto* lists = new QHBoxLayout;
    lists->addLayout(makeOptionList("These act at once", ofTables, session));
    lists->addSpacing(parent->fontMetrics().height());
    lists->addLayout(makeOptionList("These load the trace again", loadOptions(), session));
    QFormLayout* form = makeForm(parent, "Options");
    form->addRow(lists);
    openForm(*form);
}

void showTracesDialog(QWidget* parent, Session& session, Opener& opener)
{
    QFormLayout* form = makeForm(parent, "Traces and offsets");
    auto* dialog = qobject_cast<QDialog*>(form->parentWidget());
    QObject::connect(&session.workspace, &Workspace::tracesAboutToChange, dialog, &QDialog::accept);
    form->addRow(new QLabel("An offset, in seconds, is added to every time of its trace."));
    for (std::size_t trace = 0; trace < session.workspace.traces().size(); ++trace)
        addTraceRow(*form, session, opener, trace);
    openForm(*form);
}

void askForTime(QWidget* parent, Session& session)
{
    const QString label = session.workspace.unit() == TimeUnit::Ticks ? "Ticks (1500), or from the start (+200)."
                                                                      : "Seconds (6.5014), or from the start (+250ms).";
    askForText(parent, "Go to a time", label + "\nTwo times, with \"to\" between them, select a range.",
               [&session](const QString& text) { goToTypedTime(session, text); });
}

void askForBookmark(QWidget* parent, Session& session)
{
    const Nanos time = session.selection.hover().value_or(session.viewport.range().middle());
    const TimeRange range = selectedTime(session).value_or(TimeRange{time, time});
    const auto add = [&session, range](const QString& note) {
        std::vector<Bookmark> bookmarks = session.workspace.bookmarks();
        bookmarks.push_back({range, note});
        session.workspace.setBookmarks(std::move(bookmarks));
    };
    askForText(parent, "Add a bookmark", "A note for " + rangeText(range, session.workspace.unit()) + ':', add);
}

void ask(QWidget* parent, const QString& question, const std::vector<Answer>& answers)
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
