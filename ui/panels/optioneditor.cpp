#include "panels/optioneditor.h"

#include "common/filedialogs.h"
#include "common/strings.h"

#include <QAction>
#include <QCheckBox>
#include <QComboBox>
#include <QDoubleSpinBox>
#include <QHBoxLayout>
#include <QLabel>
#include <QLineEdit>
#include <QLocale>
#include <QObject>
#include <QSignalBlocker>
#include <QSizePolicy>
#include <QString>
#include <QStringList>
#include <QStyle>
#include <QWidget>

#include <algorithm>
#include <cmath>
#include <functional>

namespace tickscope {

namespace {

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
            m_session.workspace.setOption(m_option, value.toStdString());
        } catch (const UsageError& error) {
            emit m_session.messages.notice(shown(error.what()));
        }
    }

    /// Calls `show(value)` now, and whenever the option may have changed.
    void follow(QWidget* editor, const std::function<void(const QString&)>& show) const
    {
        const auto update = [*this, editor, show] {
            const QSignalBlocker blocker(editor);
            show(shown(m_session.workspace.options().text(m_option)));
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
    Session& m_session;
    const OptionSpec& m_option;
};

/// Steps through 1, 2, 5, 10, as thresholds span orders of magnitude.
class MicrosecondsBox : public QDoubleSpinBox {
public:
    void stepBy(int steps) override
    {
        double next = value();
        for (; steps > 0; --steps)
            next = next < 1 ? 1 : neighbours(next * 1.001).second;
        for (; steps < 0; ++steps)
            next = next <= 1 ? 0 : neighbours(next * 0.999).first;
        setValue(next);
    }

    QString textFromValue(double value) const override
    {
        return QString::number(value, 'f', QLocale::FloatingPointShortest);
    }

private:
    static std::pair<double, double> neighbours(double value)
    {
        const double decade = std::pow(10, std::floor(std::log10(value)));
        return value < 2 * decade ? std::pair(decade, 2 * decade)
             : value < 5 * decade ? std::pair(2 * decade, 5 * decade)
                                  : std::pair(5 * decade, 10 * decade);
    }
};

QWidget* makeMicroseconds(const Binding& binding, const OptionSpec& option)
{
    auto* box = new MicrosecondsBox;
    const bool mayBeOff = option.defaultValue.empty();
    box->setLocale(QLocale::c());
    box->setDecimals(3);
    box->setRange(0, 100'000'000);
    box->setSuffix(" µs");
    box->setSpecialValueText(mayBeOff ? "off" : "");
    binding.follow(box, [box](const QString& value) {
        // Setting the same value would rewrite what the user is typing.
        if (box->value() != value.toDouble())
            box->setValue(value.toDouble());
    });
    QObject::connect(box, &QDoubleSpinBox::valueChanged, box, [=](double value) {
        binding.store(value == 0 && mayBeOff ? QString() : box->textFromValue(value));
    });
    return box;
}

QWidget* makeChoice(const Binding& binding, const OptionSpec& option)
{
    auto* box = new QComboBox;
    box->addItems(QStringList{"nothing"} + shown(option.choices).split('|'));
    binding.follow(box, [box](const QString& value) { box->setCurrentIndex(std::max(0, box->findText(value))); });
    QObject::connect(box, &QComboBox::currentIndexChanged, box,
                     [=](int index) { binding.store(index == 0 ? QString() : box->currentText()); });
    return box;
}

QWidget* makeFlag(const Binding& binding, const OptionSpec& option)
{
    auto* box = new QCheckBox(shown(option.label));
    binding.follow(box, [box](const QString& value) { box->setChecked(value == "true"); });
    QObject::connect(box, &QCheckBox::toggled, box, [=](bool isOn) { binding.store(isOn ? "true" : ""); });
    return box;
}

QWidget* makeText(const Binding& binding, const OptionSpec& option)
{
    auto* edit = new QLineEdit;
    edit->setPlaceholderText(shown(option.example));
    binding.follow(edit, [edit](const QString& value) {
        edit->setText(value);
        edit->setCursorPosition(0);
    });
    QObject::connect(edit, &QLineEdit::editingFinished, edit, [=] { binding.store(edit->text()); });
    if (option.type == OptionType::File) {
        QAction* browse =
            edit->addAction(edit->style()->standardIcon(QStyle::SP_DirOpenIcon), QLineEdit::TrailingPosition);
        browse->setText("Choose a file");
        QObject::connect(browse, &QAction::triggered, edit, [=, title = shown(option.label)] {
            askWhatToOpen(edit, title, [=](const QStringList& paths) { binding.store(paths.front()); });
        });
    }

    return edit;
}

} // namespace

QWidget* makeOptionEditor(Session& session, const OptionSpec& option)
{
    const auto make = option.type == OptionType::Microseconds ? makeMicroseconds
                    : option.type == OptionType::Choice       ? makeChoice
                    : option.type == OptionType::Flag         ? makeFlag
                                                              : makeText;
    QWidget* editor = make(Binding(session, option), option);
    editor->setObjectName(shown(option.name));
    editor->setAccessibleName(shown(option.label));
    editor->setToolTip(plainTip(shown(option.help) + " (--" + shown(option.name) + ")"));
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
        layout->addWidget(new QLabel(shown(option.label)));
        const int character = editor->fontMetrics().averageCharWidth();
        const int example = editor->fontMetrics().horizontalAdvance(shown(option.example));
        editor->setFixedWidth(option.type == OptionType::Count ? 6 * character
                                                               : std::max(15 * character, example + 4 * character));
    }

    layout->addWidget(editor);
    pair->setSizePolicy(QSizePolicy::Fixed, QSizePolicy::Fixed);
    return pair;
}

} // namespace tickscope
