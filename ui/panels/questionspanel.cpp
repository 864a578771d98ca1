#include "common/filedialogs.h"
#include "common/strings.h"
#include "panels/analysispanel.h"
#include "panels/panelspec.h"
#include "table/budget/budget.h"

#include <QClipboard>
#include <QGuiApplication>
#include <QMenu>
#include <QTabBar>
#include <QTabWidget>
#include <QToolButton>

#include <algorithm>
#include <vector>

namespace tickscope {

namespace {

/// A tab for each of the user's plots and pairs, with its table and its histogram.
class QuestionsPanel : public QTabWidget {
public:
    explicit QuestionsPanel(Session& session)
        : m_session(session)
    {
        setObjectName("questions");
        setDocumentMode(true);
        setTabsClosable(true);
        setElideMode(Qt::ElideMiddle);
        connect(this, &QTabWidget::tabCloseRequested, this, [this](int tab) {
            // A copy, as the list changes while it is taken back.
            const Question closed = m_shown[std::size_t(tab)];
            m_session.takeBack(closed);
        });
        for (const auto changed : {&Workspace::tracesChanged, &Workspace::questionsChanged})
            connect(&session.workspace, changed, this, &QuestionsPanel::followQuestions);
        followQuestions();
    }

private:
    void followQuestions()
    {
        const std::vector<Question>& questions = m_session.workspace.questions();
        for (std::size_t tab = m_shown.size(); tab-- > 0;) {
            if (std::ranges::count(questions, m_shown[tab]) > 0)
                continue;
            m_shown.erase(m_shown.begin() + std::ptrdiff_t(tab));
            delete widget(int(tab));
        }

        for (const Question& question : questions) {
            if (std::ranges::count(m_shown, question) == 0)
                add(question);
        }
    }

    void add(const Question& question)
    {
        auto* page = new AnalysisPanel(m_session, question);
        page->addControl(makeBudgetButton(*page, question));
        m_shown.push_back(question);

        const QString title = toDisplayText(question.title());
        const int tab = addTab(page, toDisplayText(excerpt(question.title())).replace('&', "&&"));
        setTabToolTip(tab, plainTip(title));
        setCurrentIndex(tab);
    }

    QToolButton* makeBudgetButton(const AnalysisPanel& page, const Question& question)
    {
        auto* button = new QToolButton;
        button->setText("Budget");
        button->setToolTip("Hold its greatest value in CI, with tickscope-cli check");
        button->setPopupMode(QToolButton::InstantPopup);

        const auto withRule = [this, &page, question](auto use) {
            return [this, &page, question, use] {
                const std::string rule = page.ownTable() ? suggestRule(question, *page.ownTable()) : "";
                if (rule.empty())
                    emit m_session.messages.status("The table has no figure to set a limit by");
                else
                    use(rule);
            };
        };
        auto* menu = new QMenu(button);
        menu->addAction("&Save as a budget…", button, withRule([this](const std::string& rule) { saveBudget(rule); }));
        menu->addAction("&Copy as a rule", button, withRule([this](const std::string& rule) { copyRule(rule); }));
        button->setMenu(menu);
        return button;
    }

    void saveBudget(const std::string& rule)
    {
        const auto save = [&session = m_session, rule](const QString& path) {
            session.save(path, QByteArray::fromStdString(budgetText(rule)));
        };
        askWhereToSave(this, "Save as a budget", m_session.suggestName("budget"), {"Budget (*.toml)"}, save);
    }

    void copyRule(const std::string& rule)
    {
        QGuiApplication::clipboard()->setText(QString::fromStdString(rule));
        emit m_session.messages.status("Copied a rule. Its limit is a quarter above the greatest value here");
    }

    Session& m_session;

    /// One for each tab.
    std::vector<Question> m_shown;
};

} // namespace

extern const PanelSpec questionsPanelSpec{
    .id = questionsPanelId,
    .title = "Plots and pairs",
    .make = [](Session& session) { return new QuestionsPanel(session); },
    .hasData = [](const Workspace& workspace) { return !workspace.questions().empty(); },
    .dataChanged = &Workspace::questionsChanged,
};

} // namespace tickscope
