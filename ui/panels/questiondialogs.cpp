#include "panels/questiondialogs.h"

#include "analysis/events/partners.h"
#include "common/strings.h"
#include "panels/filteredit.h"

#include <QComboBox>
#include <QDialog>
#include <QDialogButtonBox>
#include <QFormLayout>
#include <QLabel>
#include <QPushButton>

#include <algorithm>
#include <functional>

namespace tickscope {

namespace {

QStringList textsOf(const std::vector<std::string>& names)
{
    QStringList texts;
    for (const std::string& name : names)
        texts << QString::fromStdString(name);
    return texts;
}

std::vector<std::string> ownFieldsOf(const TypeSample* type)
{
    std::vector<std::string> names;
    for (std::size_t index = 0; type && index < type->fields.size(); ++index)
        names.push_back(type->fields[index].name);
    return names;
}

/// What both dialogs have: a form of boxes that each give an option, then the split, the filter and the buttons.
class QuestionForm : public QDialog {
public:
    QuestionForm(QWidget* parent, Session& session, CatalogPointer catalog, const Analysis& table)
        : QDialog(parent)
        , m_session(session)
        , m_catalog(std::move(catalog))
        , m_table(table)
        , m_form(new QFormLayout(this))
        , m_complaint(new QLabel)
    {
        constexpr int widthInCharacters = 70;
        setAttribute(Qt::WA_DeleteOnClose);
        setMinimumWidth(fontMetrics().averageCharWidth() * widthInCharacters);
        m_complaint->setTextFormat(Qt::PlainText);
        m_complaint->setWordWrap(true);
        connect(&session.workspace, &Workspace::tracesAboutToChange, this, &QDialog::reject);
    }

    const TypeSample* typeIn(const QComboBox& box) const { return m_catalog->find(box.currentText().toStdString()); }

    /// With a `whenEmpty`, the box may be left empty, which that describes.
    QComboBox* addBox(const OptionSpec& option, const QString& label, const QString& whenEmpty = {})
    {
        auto* box = new QComboBox;
        box->setObjectName(toDisplayText(option.name) + "-box");
        box->setEditable(true);
        box->setInsertPolicy(QComboBox::NoInsert);
        box->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
        box->lineEdit()->setPlaceholderText(whenEmpty);
        box->setToolTip(plainTip(toDisplayText(option.help)));
        m_form->addRow(label, box);
        m_boxes.push_back({&option, box, whenEmpty.isEmpty()});
        return box;
    }

    QComboBox* addEventBox(const OptionSpec& option, const QString& label)
    {
        QComboBox* box = addBox(option, label);
        for (const TypeSample& type : m_catalog->types)
            box->addItem(QString::fromStdString(type.name));
        box->setCurrentIndex(-1);
        return box;
    }

    /// The split and the filter are of the events in that box.
    void finish(QComboBox* events, const QString& verb)
    {
        const auto fieldNames = [this, events] {
            const std::string name = events->currentText().toStdString();
            return textsOf(m_catalog->fieldNames({name}));
        };

        QComboBox* split = addBox(byOption, "&Split by", "nothing");
        const auto offerSplits = [this, events, split] {
            std::vector<std::string> names = ownFieldsOf(typeIn(*events));
            names.insert(names.end(), {"common_cpu", "common_comm", "common_pid"});
            offer(*split, names, {});
        };
        connect(events, &QComboBox::currentTextChanged, this, offerSplits);
        offerSplits();

        m_filter = new FilterEdit(fieldNames);
        m_filter->setText(toDisplayText(m_session.workspace.options().text(whereOption)));
        m_form->addRow("Only &where", m_filter);
        m_form->addRow(m_complaint);

        // A button can be made the default only while it is in its dialog. Otherwise Enter would cancel.
        auto* buttons = new QDialogButtonBox(QDialogButtonBox::Cancel, this);
        buttons->addButton(verb, QDialogButtonBox::AcceptRole)->setDefault(true);
        connect(buttons, &QDialogButtonBox::accepted, this, &QuestionForm::ask);
        connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
        m_form->addRow(buttons);
        open();
    }

    static void offer(QComboBox& box, const std::vector<std::string>& names, const std::string& chosen)
    {
        box.clear();
        box.addItems(textsOf(names));
        box.setCurrentIndex(box.findText(QString::fromStdString(chosen)));
    }

private:
    struct Box {
        const OptionSpec* option;
        QComboBox* widget;
        bool isRequired;
    };

    void ask()
    {
        Question question{&m_table};
        for (const auto& [option, widget, isRequired] : m_boxes) {
            if (isRequired && widget->currentText().trimmed().isEmpty()) {
                m_complaint->setText("Choose the " + toDisplayText(option->name) + '.');
                widget->setFocus();
                return;
            }
            question.options.set(*option, widget->currentText().toStdString());
        }

        m_complaint->setText(m_filter->checkSyntax());
        if (!m_complaint->text().isEmpty())
            return;
        question.options.set(whereOption, m_filter->text().trimmed().toStdString());
        accept();
        m_session.ask(question);
    }

    Session& m_session;
    CatalogPointer m_catalog;
    const Analysis& m_table;
    QFormLayout* m_form;
    QLabel* m_complaint;
    FilterEdit* m_filter = nullptr;
    std::vector<Box> m_boxes;
};

} // namespace

Question plotOf(const Session& session, std::string_view event, std::string_view field, std::string_view by)
{
    Question plot{&fieldAnalysis};
    plot.options.set(eventOption, event);
    plot.options.set(whereOption, session.workspace.options().text(whereOption));
    plot.options.set(fieldOption, field);
    plot.options.set(byOption, by);
    return plot;
}

std::optional<Question> likelyPairOf(const Session& session, const TypeCatalog& catalog, std::string_view event)
{
    const auto [beginName, endName] = findLikelyPair(catalog, event);
    const TypeSample* begin = catalog.find(beginName);
    const TypeSample* end = catalog.find(endName);
    if (!begin || !end)
        return std::nullopt;

    Question pair{&pairLatencyAnalysis};
    pair.options.set(beginOption, beginName);
    pair.options.set(endOption, endName);
    pair.options.set(keyOption, findLikelyKey(*begin, *end));
    // A pair's filter is on its begin, and one that an end has passed may be about a field that the begin lacks.
    if (beginName == event)
        pair.options.set(whereOption, session.workspace.options().text(whereOption));
    return pair;
}

void askForPlot(QWidget* parent, Session& session, const CatalogPointer& catalog, const std::string& event)
{
    auto* form = new QuestionForm(parent, session, catalog, fieldAnalysis);
    form->setWindowTitle("Plot a field");
    QComboBox* events = form->addEventBox(eventOption, "&Event");
    QComboBox* field = form->addBox(fieldOption, "&Field");
    QObject::connect(events, &QComboBox::currentTextChanged, form, [=] {
        const std::vector<std::string> names = ownFieldsOf(form->typeIn(*events));
        QuestionForm::offer(*field, names, {});
    });
    events->setCurrentText(QString::fromStdString(event));
    form->finish(events, "Plot");
}

void askForPair(QWidget* parent, Session& session, const CatalogPointer& catalog, const std::string& event)
{
    auto* form = new QuestionForm(parent, session, catalog, pairLatencyAnalysis);
    form->setWindowTitle("Make spans");
    QComboBox* begins = form->addEventBox(beginOption, "&Begin");
    QComboBox* ends = form->addEventBox(endOption, "&End");
    QComboBox* key = form->addBox(keyOption, "Matched by the &key", "the thread");

    const auto offerKeys = [=] {
        const TypeSample* begin = form->typeIn(*begins);
        const TypeSample* end = form->typeIn(*ends);
        if (!begin || !end)
            return;
        std::vector<std::string> keys = sharedFields(*begin, *end);
        keys.emplace_back("common_cpu");
        QuestionForm::offer(*key, keys, findLikelyKey(*begin, *end));
    };
    QObject::connect(ends, &QComboBox::currentTextChanged, form, offerKeys);
    QObject::connect(begins, &QComboBox::currentTextChanged, form, [=](const QString& name) {
        if (const LikelyPair likely = findLikelyPair(*catalog, name.toStdString());
            likely.begin == name.toStdString() && !likely.end.empty())
            ends->setCurrentText(QString::fromStdString(likely.end));
        offerKeys();
    });

    const auto hasPartner = [&](const TypeSample& type) { return !findLikelyPair(*catalog, type.name).end.empty(); };
    const auto first = std::ranges::find_if(catalog->types, hasPartner);
    const bool needsSuggestion = event.empty() && first != catalog->types.end();
    begins->setCurrentText(
        QString::fromStdString(findLikelyPair(*catalog, needsSuggestion ? first->name : event).begin));
    form->finish(begins, "Make spans");
}

} // namespace tickscope
