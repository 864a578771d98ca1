#include "window/searchbar.h"

#include "common/strings.h"
#include "common/theme.h"
#include "workspace/navigation.h"

#include <QAction>
#include <QCheckBox>
#include <QGuiApplication>
#include <QKeyEvent>
#include <QLabel>
#include <QLineEdit>
#include <QSizePolicy>

#include <memory>
#include <utility>

namespace tickscope {

namespace {

/// The search waits for a pause in the typing.
constexpr int typingPauseMilliseconds = 200;

QString summaryOf(const SearchResult& result)
{
    if (result.hits.empty())
        return "Nothing matches";
    if (result.items.empty())
        return counted(result.hits.size(), "matching event");
    return counted(result.hits.size(), "item") + " on rows of that name";
}

} // namespace

SearchBar::SearchBar(Session& session, QWidget* parent)
    : QToolBar(parent)
    , m_session(session)
    , m_pattern(new QLineEdit)
    , m_isExpression(new QCheckBox("Regular expression"))
    , m_count(new QLabel)
    , m_job([this](const QString& message) { m_count->setText(message); })
{
    setIconSize({16, 16});
    addControls();
    hide();

    m_delay.setSingleShot(true);
    m_delay.setInterval(typingPauseMilliseconds);
    connect(&m_delay, &QTimer::timeout, this, &SearchBar::search);
    connect(m_pattern, &QLineEdit::textChanged, this, &SearchBar::scheduleSearch);
    connect(m_isExpression, &QCheckBox::toggled, this, &SearchBar::scheduleSearch);
    connect(m_pattern, &QLineEdit::returnPressed, this,
            [this] { step(!QGuiApplication::keyboardModifiers().testFlag(Qt::ShiftModifier)); });
    connect(&session.workspace, &Workspace::tracesChanged, this, &SearchBar::scheduleSearch);
    connect(&session.workspace, &Workspace::offsetsChanged, this, &SearchBar::scheduleSearch);
}

void SearchBar::addControls()
{
    constexpr int widthInCharacters = 50;
    m_pattern->setPlaceholderText("Find in the events' text, names and calls");
    m_pattern->setAccessibleName("Text to find");
    m_pattern->setToolTip("Without capitals, it matches either case");
    m_pattern->setFixedWidth(fontMetrics().averageCharWidth() * widthInCharacters);
    m_count->setTextFormat(Qt::PlainText);
    m_count->setIndent(12);
    m_count->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Preferred);
    m_count->setMinimumWidth(1);

    addWidget(m_pattern);
    const QAction* previous = addAction(themedIcon("previous"), "Previous match (Shift+F3)");
    const QAction* next = addAction(themedIcon("next"), "Next match (F3)");
    addWidget(m_isExpression);
    addWidget(m_count);
    const QAction* close = addAction(themedIcon("close"), "Close the search (Esc)");

    connect(previous, &QAction::triggered, this, [this] { step(false); });
    connect(next, &QAction::triggered, this, [this] { step(true); });
    connect(close, &QAction::triggered, this, &SearchBar::end);
}

void SearchBar::begin()
{
    const bool wasHidden = isHidden();
    show();
    m_pattern->setFocus();
    m_pattern->selectAll();
    if (wasHidden)
        scheduleSearch();
}

void SearchBar::end()
{
    hide();
    scheduleSearch();
    emit ended();
}

bool SearchBar::event(QEvent* event)
{
    const auto* key = dynamic_cast<QKeyEvent*>(event);
    if (!key || key->key() != Qt::Key_Escape || event->type() == QEvent::KeyRelease)
        return QToolBar::event(event);

    // Accepting the ShortcutOverride that comes first keeps the key from the menu's action.
    if (event->type() == QEvent::KeyPress)
        end();
    event->accept();
    return true;
}

void SearchBar::scheduleSearch()
{
    m_job.cancel();
    m_pendingStep.reset();
    m_session.selection.setSearchResult(nullptr);

    const bool isWanted = !isHidden() && !m_pattern->text().isEmpty();
    m_count->setText(isWanted ? "Searching…" : "");
    if (isWanted)
        m_delay.start();
    else
        m_delay.stop();
}

void SearchBar::search()
{
    const auto work = [traces = m_session.workspace.traces(), pattern = m_pattern->text().toStdString(),
                       isExpression = m_isExpression->isChecked()](Progress& progress) {
        return std::make_shared<const SearchResult>(tickscope::search(traces, pattern, isExpression, progress));
    };
    m_job.start(work, [this](const std::shared_ptr<const SearchResult>& result) {
        m_count->setText(summaryOf(*result));
        m_session.selection.setSearchResult(result);

        const auto pendingStep = std::exchange(m_pendingStep, std::nullopt);
        if (pendingStep)
            step(*pendingStep);
    });
}

void SearchBar::step(bool isForward)
{
    if (m_delay.isActive()) {
        m_delay.stop();
        search();
    }

    if (m_job.isRunning())
        m_pendingStep = isForward;
    else
        stepThroughSearchHits(m_session, isForward);
}

} // namespace tickscope
