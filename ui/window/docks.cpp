#include "window/docks.h"

#include "common/strings.h"
#include "panels/csvexporter.h"
#include "panels/registry.h"

#include <QAction>
#include <QApplication>
#include <QChildEvent>
#include <QDataStream>
#include <QDockWidget>
#include <QLayoutItem>
#include <QMainWindow>
#include <QMenu>
#include <QTabBar>
#include <QTabWidget>
#include <QVBoxLayout>

#include <algorithm>
#include <iterator>
#include <memory>
#include <utility>

namespace tickscope {

namespace {

constexpr int layoutVersion = 1;

/// Where the docks' tabs do not fit, they scroll: cut to their first letters, they could not be told apart.
/// The window makes its tab bars as it needs them, so this waits for each.
class WholeTabTitles : public QObject {
public:
    using QObject::QObject;

protected:
    bool eventFilter(QObject* watched, QEvent* event) override
    {
        const auto* change = event->type() == QEvent::ChildPolished ? dynamic_cast<QChildEvent*>(event) : nullptr;
        if (auto* tabs = change ? qobject_cast<QTabBar*>(change->child()) : nullptr)
            tabs->setElideMode(Qt::ElideNone);
        return QObject::eventFilter(watched, event);
    }
};

/// Moves to the nearest visible tab in that direction. False if there is none.
bool stepThroughTabs(QTabWidget& tabs, int step)
{
    for (int tab = tabs.currentIndex() + step; tab >= 0 && tab < tabs.count(); tab += step) {
        if (tabs.isTabVisible(tab)) {
            tabs.setCurrentIndex(tab);
            return true;
        }
    }
    return false;
}

QString titleOf(const PanelSpec& spec, const kernel::Profile& profile)
{
    const bool hasOwnTitle = profile.blocksToSleep && !spec.rtosTitle.empty();
    return toDisplayText(hasOwnTitle ? profile.inOwnWords(std::string(spec.rtosTitle)) : spec.title);
}

std::vector<QDockWidget*> withoutHidden(std::vector<QDockWidget*> docks)
{
    std::erase_if(docks, [](const QDockWidget* dock) { return dock->isHidden(); });
    return docks;
}

/// Qt has no way to ask a saved layout what it holds, but writes each dock's name into it as any other string.
bool mentions(const QByteArray& layout, const QDockWidget& dock)
{
    QByteArray name;
    QDataStream stream(&name, QIODevice::WriteOnly);
    stream << dock.objectName();
    return layout.contains(name);
}

/// The one that has the keyboard, or else one that is in sight. Null if there is none.
CsvExporter* findExporter(const QMainWindow& window)
{
    for (QWidget* widget = QApplication::focusWidget(); widget; widget = widget->parentWidget()) {
        if (auto* exporter = dynamic_cast<CsvExporter*>(widget))
            return exporter;
    }

    for (QWidget* widget : window.findChildren<QWidget*>()) {
        auto* exporter = dynamic_cast<CsvExporter*>(widget);
        if (exporter && widget->isVisible())
            return exporter;
    }
    return nullptr;
}

} // namespace

Docks::Docks(QMainWindow& window, Session& session)
    : m_window(window)
    , m_session(session)
{
    for (const PanelSpec& spec : panelSpecs())
        addDock(spec);
    m_room.emplace(window, *sideDock());

    window.setDockOptions(QMainWindow::AllowTabbedDocks | QMainWindow::AllowNestedDocks);
    window.setTabPosition(Qt::AllDockWidgetAreas, QTabWidget::North);
    window.setDocumentMode(true);
    window.installEventFilter(new WholeTabTitles(this));
    resetLayout();
    setMovable(false);

    connect(&session.workspace, &Workspace::tracesChanged, this, &Docks::showThoseWithData);
    connect(&session.workspace, &Workspace::tracesAboutToChange, this, [this] {
        narrowSide();
        if (!m_session.workspace.isEmpty())
            restoreLayout(savedLayout(), haveSpareHeight());
    });
    connect(&session, &Session::selectionCleared, this, &Docks::narrowSide);
    connect(&session.messages, &Messages::tableWanted, this, [this](const Analysis* analysis) { raise(*analysis); });
    connect(&session.messages, &Messages::questionsWanted, this, [this] { raise(toDisplayText(questionsPanelId)); });
    connect(&session.workspace, &Workspace::baselineChanged, this, [this] {
        // A comparison opens with its largest changes. A reload sets the baseline anew, and must not change the tab.
        const bool isComparing = m_session.workspace.baseline().has_value();
        if (!std::exchange(m_isComparing, isComparing) && isComparing && !m_session.workspace.isEmpty())
            m_docks.front().widget->raise();
    });
    connect(&session.explainer, &ItemExplainer::finished, this, [this] {
        const auto& explained = m_session.explainer.result();
        const bool hasCast = explained && !explained->explanation.cast.empty();
        const bool hasStack = explained && explained->description.stack != noStack;
        if (hasCast || hasStack)
            m_room->widenSide(frontDock());
    });
}

void Docks::addDock(const PanelSpec& spec)
{
    auto* holder = new QWidget;
    auto* layout = new QVBoxLayout(holder);
    layout->setContentsMargins({});
    holder->setMinimumSize(200, 120);

    const Dock dock{&spec, new QDockWidget(toDisplayText(spec.title), &m_window)};
    dock.widget->setObjectName(toDisplayText(spec.id));
    dock.widget->setWidget(holder);
    m_docks.push_back(dock);

    connect(dock.widget, &QDockWidget::visibilityChanged, this, [this, dock, layout](bool isVisible) {
        if (isVisible)
            fill(dock);
        // A dock behind another tab still counts as shown, and its tables would go on following the selection.
        if (QLayoutItem* panel = layout->itemAt(0))
            panel->widget()->setVisible(isVisible);
    });
    if (spec.dataChanged) {
        connect(&m_session.workspace, spec.dataChanged, this,
                [this, dock] { dock.widget->setVisible(dock.spec->hasData(m_session.workspace)); });
    }
}

void Docks::fill(const Dock& dock)
{
    QLayout* layout = dock.widget->widget()->layout();
    if (layout->count() > 0)
        return;

    QWidget* panel = dock.spec->make(m_session);
    layout->addWidget(panel);
    dock.widget->setFocusProxy(panel);
}

std::vector<QDockWidget*> Docks::docksIn(DockArea area) const
{
    std::vector<QDockWidget*> docks;
    for (const Dock& dock : m_docks) {
        if (dock.spec->area == area)
            docks.push_back(dock.widget);
    }
    return docks;
}

void Docks::showThoseWithData()
{
    const Workspace& workspace = m_session.workspace;
    const bool wereHidden = sideDock()->isHidden();
    bool isRestored = false;
    if (wereHidden && !workspace.isEmpty())
        isRestored = m_window.restoreState(m_layout, layoutVersion);

    if (isRestored)
        adoptNewPanels();

    for (const Dock& dock : m_docks) {
        dock.widget->setWindowTitle(titleOf(*dock.spec, sharedProfile(workspace.traces())));
        dock.widget->setVisible(dock.spec->hasData(workspace));
    }

    // The user's tab stays in front for as long as the files are the same.
    std::vector<std::string> paths;
    for (const PlacedTrace& placed : workspace.traces())
        paths.push_back(placed.trace->path);
    if (std::exchange(m_paths, paths) != paths || wereHidden)
        raiseLeadingPanel();

    const std::vector<QDockWidget*> tabs = withoutHidden(docksIn(DockArea::Tabs));
    if (wereHidden && !isRestored && !tabs.empty())
        m_room->useUsualSizes(*tabs.front());
    else if (isRestored && m_layoutHasSpareHeight)
        m_room->useUsualHeight();
}

void Docks::raiseLeadingPanel()
{
    const auto& traces = m_session.workspace.traces();
    const auto leads = [&](const Dock& dock) {
        return dock.spec->leadsFor && traces.size() == 1 && dock.spec->leadsFor(*traces.front().trace);
    };
    const auto leading = std::ranges::find_if(m_docks, leads);
    (leading == m_docks.end() ? m_docks.front() : *leading).widget->raise();
}

/// A layout that was saved before a panel existed has no place for it. It gets its usual one among the tabs.
void Docks::adoptNewPanels()
{
    const std::vector<QDockWidget*> tabs = docksIn(DockArea::Tabs);
    const auto isKnown = [this](const QDockWidget* dock) { return mentions(m_layout, *dock); };
    const auto host =
        std::ranges::find_if(tabs, [&](const QDockWidget* dock) { return isKnown(dock) && !dock->isFloating(); });
    if (host == tabs.end() || std::ranges::all_of(tabs, isKnown))
        return;

    // Only docks that are shown count as tabbed together.
    for (QDockWidget* dock : tabs)
        dock->show();
    const QList<QDockWidget*> besideHost = m_window.tabifiedDockWidgets(*host);
    std::vector<QDockWidget*> group = tabs;
    std::erase_if(group,
                  [&](QDockWidget* dock) { return dock != *host && isKnown(dock) && !besideHost.contains(dock); });

    // A dock that is added goes to the end of the tabs, so adding each in turn puts them in order.
    if (group.front() != *host)
        m_window.tabifyDockWidget(*host, group.front());
    for (std::size_t index = 1; index < group.size(); ++index)
        m_window.tabifyDockWidget(group[index - 1], group[index]);
}

void Docks::shareHeight(int needed)
{
    m_room->shareHeight(needed);
}

bool Docks::haveSpareHeight() const
{
    return m_session.workspace.isEmpty() ? m_layoutHasSpareHeight : m_room->hasSpareHeight();
}

void Docks::narrowSide()
{
    m_room->narrowSide(frontDock());
}

void Docks::resetLayout()
{
    m_layout.clear();
    for (const Dock& dock : m_docks)
        m_window.removeDockWidget(dock.widget);

    const auto addAtRight = [this](QDockWidget* dock) {
        dock->setFloating(false);
        m_window.addDockWidget(Qt::BottomDockWidgetArea, dock, Qt::Horizontal);
    };
    const std::vector<QDockWidget*> tabs = docksIn(DockArea::Tabs);
    addAtRight(tabs.front());
    for (QDockWidget* dock : docksIn(DockArea::Side))
        addAtRight(dock);

    for (std::size_t index = 1; index < tabs.size(); ++index) {
        tabs[index]->setFloating(false);
        m_window.tabifyDockWidget(tabs[index - 1], tabs[index]);
    }

    // With the side hidden, the room is shared out afresh, as for a first trace.
    sideDock()->hide();
    showThoseWithData();
}

void Docks::restoreLayout(const QByteArray& state, bool hadSpareHeight)
{
    m_layout = state;
    m_layoutHasSpareHeight = hadSpareHeight;
}

QByteArray Docks::savedLayout() const
{
    return m_session.workspace.isEmpty() ? m_layout : m_window.saveState(layoutVersion);
}

void Docks::setMovable(bool isMovable)
{
    for (QDockWidget* dock : m_window.findChildren<QDockWidget*>()) {
        const std::unique_ptr<QWidget> old(dock->titleBarWidget());
        // Qt draws its own title bar for null, and an empty widget takes no room.
        const bool hasTitleBar = isMovable || dock->isFloating();
        dock->setTitleBarWidget(hasTitleBar ? nullptr : new QWidget);
    }
}

void Docks::fillMenu(QMenu& menu)
{
    for (QDockWidget* dock : m_window.findChildren<QDockWidget*>()) {
        QAction* action = menu.addAction(dock->windowTitle());
        connect(dock, &QWidget::windowTitleChanged, action, &QAction::setText);
        connect(action, &QAction::triggered, this, [this, dock] { raise(dock->objectName()); });
    }
}

QDockWidget* Docks::frontDock() const
{
    for (QDockWidget* dock : docksIn(DockArea::Tabs)) {
        const QWidget* panel = dock->focusProxy();
        if (panel && panel->isVisible())
            return dock;
    }
    return nullptr;
}

void Docks::raiseNeighbour(int step)
{
    QDockWidget* front = frontDock();
    auto* tables = front ? qobject_cast<QTabWidget*>(front->focusProxy()) : nullptr;
    if (tables && stepThroughTabs(*tables, step)) {
        raise(front->objectName());
        return;
    }

    const std::vector<QDockWidget*> open = withoutHidden(docksIn(DockArea::Tabs));
    if (open.empty())
        return;

    const auto count = std::ssize(open);
    const auto place = std::ranges::find(open, front) - open.begin();
    const auto next = std::size_t((place + count + step) % count);
    raise(open[next]->objectName());
}

bool Docks::exportCurrentTable() const
{
    CsvExporter* exporter = findExporter(m_window);
    if (!exporter)
        return false;
    exporter->exportCsv();
    return true;
}

bool Docks::focusNext()
{
    const QWidget* focused = m_window.focusWidget();
    if (sideDock()->isAncestorOf(focused))
        return false;

    const QDockWidget* front = frontDock();
    const bool isTurnOfFront = front && !front->isAncestorOf(focused);
    const QDockWidget* next = isTurnOfFront ? front : sideDock();
    raise(next->objectName());
    return true;
}

void Docks::raise(const Analysis& analysis)
{
    const QString id = toDisplayText(analysis.panel->id);
    raise(id);

    const QDockWidget* dock = m_window.findChild<QDockWidget*>(id);
    if (auto* tables = qobject_cast<QTabWidget*>(dock->focusProxy())) {
        tables->setCurrentWidget(tables->findChild<QWidget*>(toDisplayText(analysis.name)));
        tables->currentWidget()->setFocus();
    }
}

void Docks::raise(const QString& id)
{
    const auto found = std::ranges::find(m_docks, id, [](const Dock& dock) { return dock.widget->objectName(); });
    Q_ASSERT(found != m_docks.end());
    QDockWidget* dock = found->widget;
    dock->show();
    dock->raise();
    fill(*found);

    QWidget* panel = dock->focusProxy();
    panel->show();
    if (const auto* tables = qobject_cast<QTabWidget*>(panel))
        tables->currentWidget()->setFocus();
    else
        dock->setFocus();
}

} // namespace tickscope
