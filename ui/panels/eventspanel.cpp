#include "panels/eventspanel.h"

#include "common/strings.h"
#include "panels/eventmenu.h"
#include "panels/eventtypelist.h"
#include "panels/filteredit.h"
#include "panels/panelspec.h"

#include <QHBoxLayout>
#include <QLabel>
#include <QMenu>
#include <QSplitter>
#include <QToolButton>
#include <QVBoxLayout>

namespace tickscope {

extern const PanelSpec eventsPanelSpec{
    .id = "Events",
    .title = "Events",
    .make = [](Session& session) { return new EventsPanel(session); },
};

EventsPanel::EventsPanel(Session& session, QWidget* parent)
    : QWidget(parent)
    , m_session(session)
    , m_list(new EventListView(session))
    , m_types(new EventTypeList(session))
    , m_filter(new FilterEdit([this] {
        QStringList names;
        for (const std::string& name : m_types->catalog()->fieldNames(m_session.workspace.options().list(eventOption)))
            names << QString::fromStdString(name);
        return names;
    }))
    , m_complaint(new QLabel)
{
    m_complaint->setObjectName("filter-complaint");
    m_complaint->setTextFormat(Qt::PlainText);
    m_complaint->setIndent(6);
    m_complaint->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);

    constexpr int typesWidthInCharacters = 34;
    const int typesWidth = typesWidthInCharacters * fontMetrics().averageCharWidth();
    auto* splitter = new QSplitter;
    splitter->addWidget(m_types);
    splitter->addWidget(m_list);
    splitter->setStretchFactor(1, 1);
    splitter->setCollapsible(1, false);
    splitter->setSizes({typesWidth, typesWidth});

    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addWidget(makeBar());
    layout->addWidget(m_complaint);
    layout->addWidget(splitter, 1);
    setFocusProxy(m_list);

    constexpr int pauseMilliseconds = 500;
    m_typingPause.setSingleShot(true);
    m_typingPause.setInterval(pauseMilliseconds);
    connect(&m_typingPause, &QTimer::timeout, this, &EventsPanel::storeFilter);
    connect(m_filter, &QLineEdit::textEdited, &m_typingPause, qOverload<>(&QTimer::start));
    connect(m_filter, &QLineEdit::returnPressed, this, &EventsPanel::storeFilter);
    connect(m_list, &EventListView::menuWanted, this, &EventsPanel::openMenu);
    connect(&session.workspace, &Workspace::tracesChanged, this, &EventsPanel::showOptions);
    connect(&session.workspace, &Workspace::optionChanged, this, [this](const OptionSpec* option) {
        if (option == &whereOption)
            showOptions();
    });
    connect(&session.filter, &EventFilter::changed, this, &EventsPanel::showOutcome);
    showOptions();
}

QWidget* EventsPanel::makeBar()
{
    auto* bar = new QWidget;
    auto* layout = new QHBoxLayout(bar);
    layout->setContentsMargins(2, 2, 2, 2);
    layout->setSpacing(3);
    layout->addWidget(m_filter, 1);

    const auto addButton = [&](const QString& text, const QString& tip, auto run) {
        auto* button = new QToolButton;
        button->setText(text);
        button->setToolTip(tip);
        connect(button, &QToolButton::clicked, this, run);
        layout->addWidget(button);
        return button;
    };
    m_showAll = addButton("Show all", "Clear the filter and the ticks", [this] {
        m_session.workspace.setOption(eventOption, {});
        m_session.workspace.setOption(whereOption, {});
        showOptions();
    });
    addButton("Plot…", "Plot a field as a row. You can also right-click it in the list",
              [this] { askForPlot(this, m_session, m_types->catalog(), currentType()); });
    addButton("Make spans…", "Pair a begin event with its end. You can also right-click either in the list",
              [this] { askForPair(this, m_session, m_types->catalog(), currentType()); });
    return bar;
}

void EventsPanel::storeFilter()
{
    m_typingPause.stop();
    if (m_filter->isCompleting())
        return;

    const QString cause = m_filter->checkSyntax();
    if (!cause.isEmpty()) {
        complain("Not applied: " + cause);
        return;
    }

    m_session.workspace.setOption(whereOption,
                                  m_filter->text().trimmed().isEmpty() ? "" : m_filter->text().toStdString());
    showOutcome();
}

void EventsPanel::showOptions()
{
    const bool isOfLinux = sharedProfile(m_session.workspace.traces()).hasTracepoints;
    m_filter->setPlaceholderText(isOfLinux ? R"(Filter, such as  prev_state == "D" && cpu != 0)"
                                           : R"(Filter, such as  comm ~ "motor*" && cpu == 0)");

    const QString stored = QString::fromStdString(std::string(m_session.workspace.options().text(whereOption)));
    if (m_filter->text() != stored)
        m_filter->setText(stored);
    showOutcome();
}

void EventsPanel::showOutcome()
{
    const Options& options = m_session.workspace.options();
    m_showAll->setEnabled(!options.text(eventOption).empty() || !options.text(whereOption).empty());

    // A text that has been edited since is judged once the typing pauses.
    if (m_filter->text().trimmed().toStdString() != trimmed(options.text(whereOption)))
        return;
    m_filter->markFault(m_session.filter.faultPlace());
    complain(m_session.filter.failure());
}

void EventsPanel::complain(const QString& cause)
{
    m_complaint->setText("⚠ " + cause.left(1).toUpper() + cause.mid(1));
    m_complaint->setVisible(!cause.isEmpty());
}

void EventsPanel::openMenu(const EventListView::Target& target, QPoint onScreen)
{
    auto* menu = new QMenu(this);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    fillEventMenu(*menu, m_session, m_types->catalog(), target);
    menu->popup(onScreen);
}

std::string EventsPanel::currentType() const
{
    if (const EventLine* line = m_list->currentLine())
        return line->details.name;
    const auto ticked = m_session.workspace.options().list(eventOption);
    return ticked.empty() ? "" : std::string(ticked.front());
}

} // namespace tickscope
