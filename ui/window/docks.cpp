#include "window/docks.h"

#include "common/strings.h"
#include "panels/csvexporter.h"
#include "panels/registry.h"

#include <QAction>
#include <QApplication>
#include <QDockWidget>
#include <QLayoutItem>
#include <QMainWindow>
#include <QMenu>
#include <QTabWidget>
#include <QVBoxLayout>

#include <algorithm>
#include <iterator>
#include <memory>

namespace tickscope {

namespace {

constexpr int layoutVersion = 1;

/// The side's share of the window's width, and the docks' share of its height.
constexpr int sideWidthPercent = 24;
constexpr int heightPercent = 37;
constexpr int leastSideWidth = 300;
constexpr int leastHeight = 270;

/// A trace of a few rows leaves the tables more.
constexpr std::size_t fewRows = 4;
constexpr int heightPercentWithFewRows = 52;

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

std::vector<QDockWidget*> withoutHidden(std::vector<QDockWidget*> docks)
{
    std::erase_if(docks, [](const QDockWidget* dock) { return dock->isHidden(); });
    return docks;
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

    window.setDockOptions(QMainWindow::AllowTabbedDocks | QMainWindow::AllowNestedDocks);
    window.setTabPosition(Qt::AllDockWidgetAreas, QTabWidget::North);
    window.setDocumentMode(true);
    resetLayout();
    setMovable(false);

    connect(&session.workspace, &Workspace::tracesChanged, this, &Docks::showThoseWithData);
    connect(&session.workspace, &Workspace::tracesAboutToChange, this, [this] { m_layout = savedLayout(); });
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

    const std::vector<QDockWidget*> tabsBefore = withoutHidden(docksIn(DockArea::Tabs));
    for (const Dock& dock : m_docks)
        dock.widget->setVisible(dock.spec->hasData(workspace));

    // The user's tab stays in front for as long as the tabs are the same.
    const std::vector<QDockWidget*> tabs = withoutHidden(docksIn(DockArea::Tabs));
    if (tabs != tabsBefore && !tabs.empty())
        tabs.front()->raise();
    if (wereHidden && !isRestored)
        shareRoom();
}

void Docks::shareRoom()
{
    const std::vector<QDockWidget*> tabs = withoutHidden(docksIn(DockArea::Tabs));
    if (tabs.empty())
        return;

    const int sideWidth = std::max(leastSideWidth, m_window.width() * sideWidthPercent / 100);
    m_window.resizeDocks({tabs.front(), sideDock()}, {m_window.width() - sideWidth, sideWidth}, Qt::Horizontal);

    std::size_t rows = 0;
    for (const PlacedTrace& placed : m_session.workspace.traces())
        rows += placed.trace->rows.size();
    const int percent = rows <= fewRows ? heightPercentWithFewRows : heightPercent;
    const int height = std::max(leastHeight, m_window.height() * percent / 100);
    m_window.resizeDocks({sideDock()}, {height}, Qt::Vertical);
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
        // Qt draws its own title bar for null, and an empty widget takes no room.
        const bool hasTitleBar = isMovable || dock->isFloating();
        dock->setTitleBarWidget(hasTitleBar ? nullptr : new QWidget);
    }
}

void Docks::fillMenu(QMenu& menu)
{
    for (QDockWidget* dock : m_window.findChildren<QDockWidget*>()) {
        const QAction* action = menu.addAction(dock->windowTitle());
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
