#include "window/toolbar.h"

#include "common/strings.h"
#include "common/theme.h"
#include "formats/format.h"
#include "panels/optioneditor.h"
#include "window/commands.h"

#include <QKeyEvent>
#include <QLineEdit>
#include <QSizePolicy>

#include <algorithm>
#include <utility>

namespace tickscope {

namespace {

/// What stands in the field of the clock rate while the user has given none. Unset if the trace needs no rate.
std::optional<QString> defaultRateOf(const Trace& trace)
{
    if (trace.cycleClock)
        return toDisplayText(formatValue(double(trace.cycleClock->hertz), ValueUnit::Hertz)) + ", assumed";
    const Format* format = findFormat(trace.format);
    if (trace.unit == TimeUnit::Ticks && format && std::ranges::count(format->options, &clockHzOption) > 0)
        return "not known";
    return std::nullopt;
}

} // namespace

MainToolBar::MainToolBar(Session& session, const Commands& commands, QWidget* parent)
    : QToolBar("Toolbar", parent)
    , m_session(session)
    , m_filter(new QLineEdit)
{
    setObjectName("toolbar");
    setMovable(false);
    setIconSize({16, 16});
    setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    toggleViewAction()->setVisible(false);
    const auto add = [&](const char* name, const char* icon, const char* label) {
        QAction* action = commands.action(name);
        action->setIcon(themedIcon(icon));
        action->setIconText(label);
        addAction(action);
    };

    add("Open", "open", "Open");
    add("Reload", "reload", "Reload");
    addSeparator();
    add("Fit the whole trace", "fit", "Fit");
    add("Zoom to selection", "selection", "Zoom to selection");
    add("Find", "find", "Find");
    add("Add a bookmark", "bookmark", "Bookmark");
    addSeparator();
    add("Previous highlight", "previous", "Previous");
    add("Next highlight", "next", "Next highlight");
    auto* space = new QWidget;
    space->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Preferred);
    m_optionsEnd = addWidget(space);

    m_filter->setPlaceholderText("Filter rows (/)");
    m_filter->setAccessibleName("Filter the timeline's rows");
    m_filter->setToolTip("Show the rows with any of these words in their name");
    m_filter->setClearButtonEnabled(true);
    m_filter->setFixedWidth(fontMetrics().averageCharWidth() * 32);
    addWidget(m_filter);
    const auto applyFilter = [this] {
        m_session.rows.edit([this](RowArrangement::State& state) { state.filter = m_filter->text(); });
    };
    connect(m_filter, &QLineEdit::textEdited, this, applyFilter);
    connect(&session.rows, &RowArrangement::changed, this, [this] {
        if (m_filter->text() != m_session.rows.state().filter)
            m_filter->setText(m_session.rows.state().filter);
    });
    connect(&commands, &Commands::rowFilterWanted, this, [this] {
        m_filter->setFocus();
        m_filter->selectAll();
    });
    connect(&session.workspace, &Workspace::tracesChanged, this, &MainToolBar::addOptions);
    addOptions();
}

void MainToolBar::addOptions()
{
    m_filter->setEnabled(!m_session.workspace.isEmpty());
    delete std::exchange(m_threshold, nullptr);
    delete std::exchange(m_clockRate, nullptr);
    for (const PlacedTrace& placed : m_session.workspace.traces()) {
        if (const auto options = highlightOptions(*placed.trace); !options.empty() && !m_threshold)
            m_threshold = insertWidget(m_optionsEnd, makeLabelledEditor(m_session, *options.front()));

        const bool isGiven = !m_session.workspace.options().text(clockHzOption).empty();
        if (const auto rate = defaultRateOf(*placed.trace); !m_clockRate && (rate || isGiven)) {
            QWidget* editor = makeLabelledEditor(m_session, clockHzOption);
            if (rate && !isGiven)
                editor->findChild<QLineEdit*>()->setPlaceholderText(*rate);
            m_clockRate = insertWidget(m_optionsEnd, editor);
        }
    }
}

bool MainToolBar::event(QEvent* event)
{
    const auto* key = dynamic_cast<QKeyEvent*>(event);
    if (key && event->type() == QEvent::KeyPress && (key->key() == Qt::Key_Return || key->key() == Qt::Key_Enter)) {
        emit editingEnded();
        return true;
    }

    return QToolBar::event(event);
}

} // namespace tickscope
