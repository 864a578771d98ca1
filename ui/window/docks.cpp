#include "window/docks.h"

#include "common/strings.h"
#include "panels/analysispanel.h"
#include "panels/bookmarkspanel.h"
#include "panels/detailspanel.h"
#include "panels/eventspanel.h"
#include "panels/scenarioinspector.h"

#include <QAction>
#include <QApplication>
#include <QDockWidget>
#include <QLayoutItem>
#include <QMainWindow>
#include <QMenu>
#include <QStringList>
#include <QTabWidget>
#include <QVBoxLayout>

#include <algorithm>
#include <memory>
#include <span>

namespace tickscope {

namespace {

constexpr int layoutVersion = 1;

void showTabsWithData(QTabWidget& tabs, std::span<const Analysis* const> offered)
{
    const auto isOffered = [&](int tab) {
        return std::ranges::any_of(offered, [&](const Analysis* analysis) {
            return toDisplayText(analysis->name) == tabs.widget(tab)->objectName();
        });
    };
    bool isAny = false;
    for (int tab = 0; tab < tabs.count(); ++tab)
        isAny = isAny || isOffered(tab);
    // A panel that the user opens though it has no data says in each table what to record.
    for (int tab = 0; tab < tabs.count(); ++tab)
        tabs.setTabVisible(tab, isOffered(tab) || !isAny);
}

} // namespace

Docks::Docks(QMainWindow& window, Session& session)
    : m_window(window)
    , m_session(session)
{
    QStringList names;
    for (const Analysis* analysis : analyses())
        names << toDisplayText(analysis->panel);
    names.removeAll("");
    names.removeDuplicates();
    names.insert(names.size() - 1, "Events");
    for (const QString& name : names << "Bookmarks")
        m_docks.push_back(addDock(name));
    m_details = addDock("Details");

    window.setDockOptions(QMainWindow::AllowTabbedDocks | QMainWindow::AllowNestedDocks);
    window.setTabPosition(Qt::AllDockWidgetAreas, QTabWidget::North);
    window.setDocumentMode(true);
    resetLayout();
    setMovable(false);
    connect(&session.workspace, &Workspace::tracesChanged, this, &Docks::showThoseWithData);
    connect(&session.workspace, &Workspace::tracesAboutToChange, this, [this] { m_layout = savedLayout(); });
    connect(&session.workspace, &Workspace::bookmarksChanged, this,
            [this] { m_docks.back()->setVisible(!m_session.workspace.bookmarks().empty()); });
}

QDockWidget* Docks::addDock(const QString& name)
{
    auto* dock = new QDockWidget(name, &m_window);
    dock->setObjectName(name);
    auto* holder = new QWidget;
    (new QVBoxLayout(holder))->setContentsMargins({});
    holder->setMinimumSize(200, 120);
    dock->setWidget(holder);
    connect(dock, &QDockWidget::visibilityChanged, this, [this, dock](bool isVisible) {
        if (isVisible)
            fill(*dock);
        // A dock behind another tab still counts as shown, and its tables would go on following the selection.
        if (QLayoutItem* panel = dock->widget()->layout()->itemAt(0))
            panel->widget()->setVisible(isVisible);
    });
    return dock;
}

void Docks::fill(QDockWidget& dock)
{
    if (dock.widget()->layout()->count() > 0)
        return;
    QWidget* panel = makePanel(dock.objectName());
    dock.widget()->layout()->addWidget(panel);
    dock.setFocusProxy(panel);
}

QWidget* Docks::makePanel(const QString& name)
{
    if (name == "Details")
        return new DetailsPanel(m_session);
    if (name == "Events")
        return new EventsPanel(m_session);
    if (name == "Bookmarks")
        return new BookmarksPanel(m_session);
    auto* tabs = new QTabWidget;
    tabs->setDocumentMode(true);
    tabs->setTabBarAutoHide(true);
    for (const Analysis* analysis : analyses()) {
        if (toDisplayText(analysis->panel) != name)
            continue;
        QWidget* side = analysis->name == "scenarios" ? new ScenarioInspector(m_session) : nullptr;
        tabs->setTabToolTip(tabs->addTab(new AnalysisPanel(m_session, *analysis, side), toDisplayText(analysis->title)),
                            toDisplayText(analysis->help));
    }

    const auto update = [this, tabs] { showTabsWithData(*tabs, offeredAnalyses(m_session.workspace.traces())); };
    connect(&m_session.workspace, &Workspace::tracesChanged, tabs, update);
    update();
    return tabs;
}

void Docks::showThoseWithData()
{
    const Workspace& workspace = m_session.workspace;
    const auto offered = offeredAnalyses(workspace.traces());
    const bool wasHidden = m_details->isHidden();
    const bool isRestored = wasHidden && !workspace.isEmpty() && m_window.restoreState(m_layout, layoutVersion);
    std::vector<QDockWidget*> wanted;
    bool isSame = true;
    for (QDockWidget* dock : m_docks) {
        const QString name = dock->objectName();
        const bool hasData = name == "Events"    ? !workspace.isEmpty()
                           : name == "Bookmarks" ? !workspace.bookmarks().empty()
                                                 : std::ranges::any_of(offered, [&](const Analysis* analysis) {
                                                       return toDisplayText(analysis->panel) == name;
                                                   });
        isSame = isSame && hasData != dock->isHidden();
        dock->setVisible(hasData);
        if (hasData)
            wanted.push_back(dock);
    }

    m_details->setVisible(!workspace.isEmpty());
    if (!isSame && !wanted.empty())
        wanted.front()->raise();
    if (wasHidden && !isRestored)
        shareHeight();
}

void Docks::shareHeight()
{
    const auto first = std::ranges::find_if(m_docks, [](const QDockWidget* dock) { return !dock->isHidden(); });
    if (first == m_docks.end())
        return;
    const int details = std::max(300, m_window.width() * 24 / 100);
    m_window.resizeDocks({*first, m_details}, {m_window.width() - details, details}, Qt::Horizontal);
    // A trace of a few rows leaves the tables more.
    std::size_t rows = 0;
    for (const PlacedTrace& placed : m_session.workspace.traces())
        rows += placed.trace->rows.size();
    m_window.resizeDocks({m_details}, {std::max(270, m_window.height() * (rows <= 4 ? 52 : 37) / 100)}, Qt::Vertical);
}

void Docks::resetLayout()
{
    m_layout.clear();
    for (QDockWidget* dock : m_docks)
        m_window.removeDockWidget(dock);
    m_window.removeDockWidget(m_details);
    for (QDockWidget* dock : {m_docks.front(), m_details}) {
        dock->setFloating(false);
        m_window.addDockWidget(Qt::BottomDockWidgetArea, dock, Qt::Horizontal);
    }

    for (std::size_t index = 1; index < m_docks.size(); ++index) {
        m_docks[index]->setFloating(false);
        m_window.tabifyDockWidget(m_docks[index - 1], m_docks[index]);
    }

    m_details->hide();
    showThoseWithData();
}

void Docks::restoreLayout(const QByteArray& state)
{
    m_layout = state;
}

QByteArray Docks::savedLayout() const
{
    return m_session.workspace.isEmpty() ? m_layout : m_window.saveState(layoutVersion);
}

void Docks::setMovable(bool isMovable)
{
    for (QDockWidget* dock : m_window.findChildren<QDockWidget*>()) {
        const std::unique_ptr<QWidget> old(dock->titleBarWidget());
        dock->setTitleBarWidget(isMovable || dock->isFloating() ? nullptr : new QWidget);
    }
}

void Docks::fillMenu(QMenu& menu)
{
    for (QDockWidget* dock : m_window.findChildren<QDockWidget*>())
        connect(menu.addAction(dock->objectName()), &QAction::triggered, this,
                [this, dock] { raise(dock->objectName()); });
}

QDockWidget* Docks::frontDock() const
{
    const auto front = std::ranges::find_if(
        m_docks, [](const QDockWidget* dock) { return dock->focusProxy() && dock->focusProxy()->isVisible(); });
    return front == m_docks.end() ? nullptr : *front;
}

void Docks::raiseNeighbour(int step)
{
    QDockWidget* front = frontDock();
    auto* tabs = front ? qobject_cast<QTabWidget*>(front->focusProxy()) : nullptr;
    for (int tab = tabs ? tabs->currentIndex() + step : -1; tabs && tab >= 0 && tab < tabs->count(); tab += step) {
        if (tabs->isTabVisible(tab)) {
            tabs->setCurrentIndex(tab);
            raise(front->objectName());
            return;
        }
    }
    std::vector<QDockWidget*> open;
    std::ranges::remove_copy_if(m_docks, std::back_inserter(open), &QWidget::isHidden);
    if (!open.empty())
        raise(open[std::size_t((std::ranges::find(open, front) - open.begin() + std::ssize(open) + step)
                               % std::ssize(open))]
                  ->objectName());
}

bool Docks::exportCurrentTable() const
{
    const auto tryToExport = [](QWidget* widget) {
        auto* table = qobject_cast<TableView*>(widget);
        auto* events = qobject_cast<EventsPanel*>(widget);
        if (table)
            table->exportCsv();
        else if (events)
            events->exportCsv();
        return table || events;
    };

    for (QWidget* widget = QApplication::focusWidget(); widget; widget = widget->parentWidget()) {
        if (tryToExport(widget))
            return true;
    }
    return std::ranges::any_of(m_window.findChildren<QWidget*>(),
                               [&](QWidget* widget) { return widget->isVisible() && tryToExport(widget); });
}

bool Docks::focusNext()
{
    const QDockWidget* front = frontDock();
    if (m_details->isAncestorOf(m_window.focusWidget()))
        return false;
    raise((front && !front->isAncestorOf(m_window.focusWidget()) ? front : m_details)->objectName());
    return true;
}

void Docks::raise(const QString& name)
{
    auto* dock = m_window.findChild<QDockWidget*>(name);
    dock->show();
    dock->raise();
    fill(*dock);
    dock->focusProxy()->show();
    const auto* tabs = qobject_cast<QTabWidget*>(dock->focusProxy());
    (tabs ? tabs->currentWidget() : dock)->setFocus();
}

} // namespace tickscope
