#include "panels/optioneditor.h"

#include "common/filedialogs.h"
#include "common/strings.h"
#include "panels/durationbox.h"
#include "workspace/settings.h"

#include <QAction>
#include <QCheckBox>
#include <QComboBox>
#include <QHBoxLayout>
#include <QLabel>
#include <QLineEdit>
#include <QObject>
#include <QRegularExpression>
#include <QSignalBlocker>
#include <QSizePolicy>
#include <QString>
#include <QStringList>
#include <QStyle>
#include <QWidget>

#include <algorithm>
#include <functional>
#include <optional>

namespace tickscope {

namespace {

/// Ties an editor to one option of the workspace.
class Binding {
public:
    Binding(Session& session, const OptionSpec& option)
        : m_session(session)
        , m_option(option)
    {
    }

    void store(const QString& value) const
    {
        try {
            if (value != shownText())
                m_session.workspace.setOption(m_option, storedText(value));
        } catch (const UsageError& error) {
            refuse(toDisplayText(error.what()));
        }
    }

    void refuse(const QString& message) const { emit m_session.messages.notice(message); }
    std::optional<Nanos> duration() const { return m_session.workspace.options().duration(m_option); }

    /// Calls `show(value)` now, and whenever the option may have changed.
    void follow(QWidget* editor, const std::function<void(const QString&)>& show) const
    {
        const auto update = [*this, editor, show] {
            const QSignalBlocker blocker(editor);
            show(shownText());
        };

        QObject::connect(&m_session.workspace, &Workspace::tracesChanged, editor, update);
        QObject::connect(&m_session.workspace, &Workspace::optionChanged, editor,
                         [update, own = &m_option](const OptionSpec* option) {
                             if (option == own)
                                 update();
                         });
        update();
    }

private:
    /// A field has one line, so semicolons stand between the items of an option that has a line for each.
    bool hasLines() const { return m_option.isRepeatable() && m_option.separator() == '\n'; }

    QString shownText() const
    {
        const std::string_view text = m_session.workspace.options().text(m_option);
        if (!hasLines())
            return toDisplayText(text);
        QStringList items;
        for (const std::string_view item : m_session.workspace.options().list(m_option))
            items << toDisplayText(item);
        return items.join("; ");
    }

    std::string storedText(const QString& shown) const
    {
        if (!hasLines())
            return shown.toStdString();
        static const QRegularExpression semicolon(" *; *");
        return shown.trimmed().split(semicolon, Qt::SkipEmptyParts).join('\n').toStdString();
    }

    Session& m_session;
    const OptionSpec& m_option;
};

QWidget* makeMicroseconds(const Binding& binding, const OptionSpec& option)
{
    auto* box = new DurationBox(option);
    binding.follow(box, [box, binding](const QString&) { box->setDuration(binding.duration()); });
    QObject::connect(box, &DurationBox::chosen, box, [binding](const QString& value) { binding.store(value); });
    QObject::connect(box, &DurationBox::refused, box, [binding](const QString& message) { binding.refuse(message); });
    return box;
}

/// A field for a text, which also offers the values that the user gave for other traces.
QWidget* makeOffering(const Binding& binding, const OptionSpec& option)
{
    auto* box = new QComboBox;
    box->setEditable(true);
    box->setInsertPolicy(QComboBox::NoInsert);
    box->setCompleter(nullptr);
    box->lineEdit()->setPlaceholderText(toDisplayText(option.example));
    binding.follow(box, [box, &option](const QString& value) {
        box->clear();
        box->addItems(Settings().earlierValues(option));
        box->setCurrentIndex(box->findText(value));
        box->setEditText(value);
        box->lineEdit()->setCursorPosition(0);
    });

    // Queued, since storing refills the list that the signal is about.
    const auto store = [=] { binding.store(box->currentText()); };
    QObject::connect(box, &QComboBox::activated, box, store, Qt::QueuedConnection);
    QObject::connect(box->lineEdit(), &QLineEdit::editingFinished, box, store, Qt::QueuedConnection);
    return box;
}

QWidget* makeChoice(const Binding& binding, const OptionSpec& option)
{
    auto* box = new QComboBox;
    const QString unset = option.example.empty() ? "nothing" : toDisplayText(option.example);
    box->addItems(QStringList{unset} + toDisplayText(option.choices).split('|'));
    binding.follow(box, [box](const QString& value) { box->setCurrentIndex(std::max(0, box->findText(value))); });
    QObject::connect(box, &QComboBox::currentIndexChanged, box,
                     [=](int index) { binding.store(index == 0 ? QString() : box->currentText()); });
    return box;
}

QWidget* makeFlag(const Binding& binding, const OptionSpec& option)
{
    auto* box = new QCheckBox(toDisplayText(option.label));
    binding.follow(box, [box](const QString& value) { box->setChecked(value == "true"); });
    QObject::connect(box, &QCheckBox::toggled, box, [=](bool isOn) { binding.store(isOn ? "true" : ""); });
    return box;
}

QWidget* makeText(const Binding& binding, const OptionSpec& option)
{
    auto* edit = new QLineEdit;
    edit->setPlaceholderText(toDisplayText(option.example));
    binding.follow(edit, [edit](const QString& value) {
        edit->setText(value);
        edit->setCursorPosition(0);
    });
    QObject::connect(edit, &QLineEdit::editingFinished, edit, [=] { binding.store(edit->text()); });
    if (option.namesFiles()) {
        QAction* browse =
            edit->addAction(edit->style()->standardIcon(QStyle::SP_DirOpenIcon), QLineEdit::TrailingPosition);
        browse->setText("Choose a file");
        QObject::connect(browse, &QAction::triggered, edit,
                         [=, title = toDisplayText(option.label), isRepeatable = option.isRepeatable()] {
                             askWhatToOpen(edit, title, [=](const QStringList& paths) {
                                 binding.store(isRepeatable ? paths.join("; ") : paths.front());
                             });
                         });
    }

    return edit;
}

QWidget* makeEditor(const Binding& binding, const OptionSpec& option)
{
    if (option.type == OptionType::Microseconds)
        return makeMicroseconds(binding, option);
    if (option.type == OptionType::Choice)
        return makeChoice(binding, option);
    if (option.type == OptionType::Flag)
        return makeFlag(binding, option);
    if (option.recall == Recall::Offered)
        return makeOffering(binding, option);
    return makeText(binding, option);
}

/// The least width of an editor, in characters.
int leastCharacters(OptionType type)
{
    if (type == OptionType::Count)
        return 6;
    if (type == OptionType::Hertz)
        return 22;
    return 15;
}

int widthFor(const QWidget& editor, const OptionSpec& option)
{
    const int character = editor.fontMetrics().averageCharWidth();
    const int example = editor.fontMetrics().horizontalAdvance(toDisplayText(option.example));
    const int padding = 4 * character;
    const int arrow = option.recall == Recall::Offered ? 3 * character : 0;
    return std::max(leastCharacters(option.type) * character, example + padding + arrow);
}

} // namespace

QWidget* makeOptionEditor(Session& session, const OptionSpec& option)
{
    QWidget* editor = makeEditor(Binding(session, option), option);
    editor->setObjectName(toDisplayText(option.name));
    editor->setAccessibleName(toDisplayText(option.label));
    editor->setToolTip(plainTip(toDisplayText(option.help) + " (--" + toDisplayText(option.name) + ")"));
    return editor;
}

QWidget* makeLabelledEditor(Session& session, const OptionSpec& option)
{
    auto* pair = new QWidget;
    auto* layout = new QHBoxLayout(pair);
    layout->setContentsMargins(8, 0, 0, 0);
    layout->setSpacing(4);
    QWidget* editor = makeOptionEditor(session, option);
    if (option.type != OptionType::Flag) {
        auto* label = new QLabel;
        Binding(session, option).follow(label, [label, &session, &option](const QString&) {
            const kernel::Profile& profile = sharedProfile(session.workspace.traces());
            label->setText(toDisplayText(profile.inOwnWords(std::string(option.label))));
        });
        layout->addWidget(label);
        editor->setFixedWidth(widthFor(*editor, option));
    }

    layout->addWidget(editor);
    pair->setSizePolicy(QSizePolicy::Fixed, QSizePolicy::Fixed);
    return pair;
}

} // namespace tickscope
