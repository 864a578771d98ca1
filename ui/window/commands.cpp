#include "window/commands.h"

#include "common/filedialogs.h"
#include "common/strings.h"
#include "common/theme.h"
#include "timeline/timeline.h"
#include "window/dialogs.h"
#include "window/docks.h"
#include "window/exports.h"
#include "window/help.h"
#include "window/searchbar.h"
#include "workspace/navigation.h"
#include "workspace/settings.h"

#include <QAction>
#include <QActionGroup>
#include <QClipboard>
#include <QGuiApplication>
#include <QImage>
#include <QMainWindow>
#include <QMenu>
#include <QMenuBar>

#include <algorithm>
#include <array>
#include <utility>

namespace tickscope {

Commands::Commands(const Parts& parts)
    : QObject(&parts.window)
    , m_parts(parts)
    , m_session(parts.session)
{
    addFileMenu();
    addViewMenu();
    addRowsMenu();
    addGoMenu();
    addHelpMenu();
    connect(&m_parts.timeline, &Timeline::menuWanted, this, &Commands::showContextMenu);
    connect(&m_session.workspace, &Workspace::tracesAboutToChange, this, [this] { m_alignmentMark.reset(); });
    for (const auto changed : {&Workspace::tracesChanged, &Workspace::baselineChanged})
        connect(&m_session.workspace, changed, this, &Commands::updateEnabled);
    for (const auto changed :
         {&SelectionModel::rowsChanged, &SelectionModel::itemChanged, &SelectionModel::eventChanged})
        connect(&m_session.selection, changed, this, &Commands::updateEnabled);
    updateEnabled();
}

QAction* Commands::add(QMenu& menu, const QString& text, const QStringList& keys, const std::function<void()>& act,
                       Needs needs)
{
    auto* action = new QAction(text, this);
    action->setObjectName(QString(text).remove('&').remove(u'…'));
    action->setShortcuts({keys.begin(), keys.end()});
    action->setToolTip(action->objectName() + (keys.isEmpty() ? "" : " (" + keys.front() + ")"));
    connect(action, &QAction::triggered, this, act);
    menu.addAction(action);
    m_actions.emplace_back(action, needs);
    return action;
}

void Commands::addChoices(QMenu& menu, const QString& setting, const QStringList& names,
                          const std::function<void(int)>& choose)
{
    auto* group = new QActionGroup(this);
    for (int index = 0; index < names.size(); ++index) {
        const QString value = QString(names[index]).remove('&').toLower();
        QAction* action = add(
            menu, names[index], {},
            [=] {
                Settings().setValue(setting, value);
                choose(index);
            },
            Needs::Nothing);
        action->setCheckable(true);
        group->addAction(action);
        action->setChecked(index == 0 || Settings().value(setting) == value);
    }
}

void Commands::updateEnabled()
{
    const Workspace& workspace = m_session.workspace;
    for (const auto& [action, needs] : m_actions)
        action->setEnabled(needs == Needs::Row        ? !m_session.selection.rows().empty()
                           : needs == Needs::Baseline ? workspace.baseline().has_value()
                           : needs == Needs::Moment   ? workspace.traces().size() > 1 && selectedMoment()
                                                      : needs == Needs::Nothing || !workspace.isEmpty());
}

void Commands::addFileMenu()
{
    QMainWindow* window = &m_parts.window;
    Opener* opener = &m_parts.opener;
    QMenu& menu = *window->menuBar()->addMenu("&File");
    add(
        menu, "&Open…", {"Ctrl+O"},
        [=] {
            askWhatToOpen(window, "Open traces or a view",
                          [=](const QStringList& paths) { opener->open(paths, Opener::Mode::Replace); });
        },
        Needs::Nothing);
    QMenu* recent = menu.addMenu("Open recen&t");
    connect(recent, &QMenu::aboutToShow, this, [=] {
        recent->clear();
        for (const QString& path : Settings().recentFiles())
            connect(recent->addAction(QString(path).replace('&', "&&")), &QAction::triggered, opener,
                    [=] { opener->open({path}, Opener::Mode::Replace); });
        if (recent->isEmpty())
            recent->addAction("None yet")->setEnabled(false);
    });
    add(menu, "&Add…", {"Ctrl+Shift+O"}, [=] {
        askWhatToOpen(window, "Add to the timeline",
                      [=](const QStringList& paths) { opener->open(paths, Opener::Mode::Add); });
    });
    add(menu, "&Reload", {"F5"}, [=] { opener->reload(); });
    add(menu, "Traces and o&ffsets…", {}, [=, this] { showTracesDialog(window, m_session, *opener); });
    add(menu, "O&ptions…", {"Ctrl+,"}, [=, this] { showOptionsDialog(window, m_session); });
    menu.addSeparator();
    add(menu, "&Compare with…", {}, [=] {
        askWhatToOpen(window, "Compare with an earlier trace",
                      [=](const QStringList& paths) { opener->openBaseline(paths); });
    });
    add(menu, "&Keep selection as baseline", {"Ctrl+B"}, [this] {
        m_session.workspace.setBaseline(TraceScope{m_session.workspace.traces(), m_session.selection.range()},
                                        m_session.workspace.options());
    });
    add(
        menu, "Stop co&mparing", {}, [this] { m_session.workspace.setBaseline(std::nullopt); }, Needs::Baseline);
    menu.addSeparator();
    add(menu, "&Save view…", {"Ctrl+S"}, [this] { saveView(m_parts.timeline, m_session); });
    add(menu, "Export ta&ble…", {"Ctrl+E"}, [this] {
        if (!m_parts.docks.exportCurrentTable())
            emit m_session.messages.status("First bring a table to the front");
    });
    add(menu, "&Export report…", {"Ctrl+Shift+E"}, [this] { exportReport(m_parts.timeline, m_session); });
    add(menu, "Export t&imeline…", {}, [this] { exportTimeline(m_parts.timeline, m_session); });
    add(menu, "Cop&y timeline as image", {"Ctrl+Shift+C"}, [this] {
        QGuiApplication::clipboard()->setImage(QImage::fromData(m_parts.timeline.picture("timeline.png")));
        emit m_session.messages.status("Copied the timeline");
    });
    menu.addSeparator();
    add(menu, "C&lose", {"Ctrl+W"}, [=] { opener->close(); });
    add(
        menu, "&Quit", {"Ctrl+Q"}, [=] { window->close(); }, Needs::Nothing);
}

void Commands::addViewMenu()
{
    Viewport* viewport = &m_session.viewport;
    Docks* docks = &m_parts.docks;
    QMenu& menu = *m_parts.window.menuBar()->addMenu("&View");
    add(menu, "Zoom &in", {"W", "+", "="}, [this] { zoomBy(1.5); });
    add(menu, "Zoom &out", {"S", "-"}, [this] { zoomBy(1 / 1.5); });
    add(menu, "Pan &left", {"A", "Left"}, [=] { viewport->pan(-0.15); });
    add(menu, "Pan &right", {"D", "Right"}, [=] { viewport->pan(0.15); });
    add(menu, "&Fit the whole trace", {"0"}, [=] { viewport->jumpTo(viewport->bounds()); });
    add(menu, "&Zoom to selection", {"F"}, [=, this] {
        if (const auto range = selectedTime(m_session))
            viewport->frame(*range);
        else
            emit m_session.messages.status("First select a range or an item");
    });
    menu.addSeparator();
    add(menu, "Select what is in &view", {"V"}, [=, this] { m_session.selection.setRange(viewport->range()); });
    add(menu, "&Make the item the range", {"M"}, [this] {
        if (const auto& item = m_session.selection.item(); item && item->location.range.length() > 0)
            m_session.selection.setRange(m_session.workspace.rangeOf(*item));
    });
    add(
        menu, "&Clear the selection", {"Esc"}, [this] { emit escapePressed(); }, Needs::Nothing);
    menu.addSeparator();
    QMenu& panels = *menu.addMenu("&Panels");
    docks->fillMenu(panels);
    connect(&m_session.workspace, &Workspace::tracesChanged, &panels,
            [this, &panels] { panels.setEnabled(!m_session.workspace.isEmpty()); });
    panels.setEnabled(false);
    panels.addSeparator();
    QAction* movable = add(panels, "Show title bars, to move panels", {}, [] {});
    movable->setCheckable(true);
    connect(movable, &QAction::toggled, docks, &Docks::setMovable);
    add(panels, "Reset the layout", {}, [=] { docks->resetLayout(); });
    add(menu, "&Next panel", {"Ctrl+PgDown"}, [=] { docks->raiseNeighbour(1); });
    add(menu, "Pr&evious panel", {"Ctrl+PgUp"}, [=] { docks->raiseNeighbour(-1); });
    add(menu, "Move the &keyboard: timeline, panel, details", {"F6"}, [=, this] {
        if (!docks->focusNext())
            m_parts.timeline.setFocus();
    });
    addChoices(*menu.addMenu("&Theme"), "theme", {"&System", "&Light", "&Dark"}, [](int index) {
        applyTheme(index == 0 ? "" : index == 1 ? "light" : "dark");
    });
}

void Commands::addRowsMenu()
{
    using State = RowArrangement::State;
    RowArrangement* rows = &m_session.rows;
    const auto& selected = m_session.selection.rows();
    Timeline* timeline = &m_parts.timeline;
    QMenu& menu = *m_parts.window.menuBar()->addMenu("&Rows");
    add(menu, "&Filter rows", {"/"}, [this] { emit rowFilterWanted(); });
    add(menu, "Select the row &above", {"Up"}, [=] { timeline->selectNeighbour(-1); });
    add(menu, "Select the row &below", {"Down"}, [=] { timeline->selectNeighbour(1); });
    add(
        menu, "Fol&d or unfold", {"C"}, [=] { timeline->foldSelected(); }, Needs::Row);
    menu.addSeparator();
    add(
        menu, "&Pin or unpin", {"P"},
        [rows, &selected] { std::ranges::for_each(selected, [=](RowReference row) { rows->togglePin(row); }); },
        Needs::Row);
    for (const int step : {-1, 1}) {
        add(
            menu, step < 0 ? "Move pinned row &up" : "Move pinned row do&wn", {step < 0 ? "Alt+Up" : "Alt+Down"},
            [rows, &selected, step] {
                const auto& pinned = rows->state().pinned;
                rows->movePinned(selected.back(),
                                 std::size_t(std::ranges::find(pinned, selected.back()) - pinned.begin() + step));
            },
            Needs::Row);
    }

    add(
        menu, "&Hide", {"H"},
        [this, rows, &selected] {
            rows->edit([&](State& state) {
                state.hidden.insert(selected.begin(), selected.end());
                std::erase_if(state.pinned, [&](RowReference row) { return state.hidden.contains(row); });
            });
            m_session.selection.setRows({});
            emit m_session.messages.status(counted(rows->state().hidden.size(), "row") + " hidden; U shows all");
        },
        Needs::Row);
    add(
        menu, "&Isolate", {"I"},
        [this, rows, &selected] {
            rows->edit([&](State& state) { state.isolated = {selected.begin(), selected.end()}; });
            emit m_session.messages.status("Isolated; U shows all rows");
        },
        Needs::Row);
    add(menu, "&Show all rows", {"U"}, [=] { rows->showAll(); });
    menu.addSeparator();
    QAction* hidesEmpty = add(menu, "Hide rows with &nothing in view", {"E"}, [=] {
        rows->edit([](State& state) { state.hidesEmptyRows = !state.hidesEmptyRows; });
        Settings().setValue("hideEmptyRows", rows->state().hidesEmptyRows);
    });
    hidesEmpty->setCheckable(true);
    QMenu* order = menu.addMenu("&Order by");
    addChoices(*order, "rowOrder", {"&Time", "&Pid", "&Name"},
               [=](int index) { rows->edit([=](State& state) { state.order = RowArrangement::Order(index); }); });
    connect(rows, &RowArrangement::changed, this, [=] {
        hidesEmpty->setChecked(rows->state().hidesEmptyRows);
        order->actions()[int(rows->state().order)]->setChecked(true);
    });
    rows->edit([=](State& state) {
        state.hidesEmptyRows = Settings().value("hideEmptyRows").toBool();
        state.order =
            RowArrangement::Order(order->actions().indexOf(order->actions().front()->actionGroup()->checkedAction()));
    });
}

void Commands::addGoMenu()
{
    QMainWindow* window = &m_parts.window;
    QMenu& menu = *window->menuBar()->addMenu("&Go");
    const auto addSteps = [&](const QString& forward, const QString& back, const std::array<QString, 2>& keys,
                              void (*step)(Session&, bool)) {
        add(menu, forward, {keys[0]}, [=, this] { step(m_session, true); });
        add(menu, back, {keys[1]}, [=, this] { step(m_session, false); });
    };

    addSteps("&Next highlight", "&Previous highlight", {"N", "Shift+N"}, stepThroughHighlights);
    addSteps("Next lit &occurrence", "Previous lit occurrence", {"]", "["}, stepThroughSpotlight);
    addSteps("Next on the &row", "Previous on the row", {".", ","}, stepAlongRow);
    addSteps("To the &waker", "Back along the wake chain", {"K", "J"}, stepAlongChain);
    add(
        menu, "Explain the &worst wait", {"L"}, [this] { goToWorstWait(m_session, m_session.selection.rows().back()); },
        Needs::Row);
    menu.addSeparator();
    add(menu, "&Find…", {"Ctrl+F"}, [this] { m_parts.search.begin(); });
    addSteps("Next &match", "Previous match", {"F3", "Shift+F3"}, stepThroughSearchHits);
    add(menu, "Go to a &time…", {"Ctrl+G"}, [=, this] { askForTime(window, m_session); });
    add(menu, "B&ack", {"Alt+Left"}, [this] { m_session.viewport.goBack(); });
    menu.addSeparator();
    add(menu, "Add a &bookmark…", {"B"}, [=, this] { askForBookmark(window, m_session); });
    add(
        menu, "Al&ign two traces by this event", {"T"}, [this] { alignTraces(); }, Needs::Moment);
}

void Commands::addHelpMenu()
{
    QMainWindow* window = &m_parts.window;
    QMenu& menu = *window->menuBar()->addMenu("&Help");
    add(
        menu, "&Keys and gestures", {"?", "F1"}, [=] { showKeys(window, *window->menuBar()); }, Needs::Nothing);
    add(
        menu, "How to &record", {}, [=] { showRecordingHelp(window); }, Needs::Nothing);
    add(
        menu, "&About Tickscope", {}, [=] { showAbout(window); }, Needs::Nothing);
}

void Commands::showContextMenu(QPoint position)
{
    auto* menu = new QMenu(&m_parts.window);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    const auto& rows = m_session.selection.rows();
    if (!rows.empty() && m_session.workspace.row(rows.back()).kind == rowkind::thread)
        menu->addAction(action("Explain the worst wait"));
    for (const char* name :
         {"Zoom to selection", "Add a bookmark", "Keep selection as baseline", "Align two traces by this event", "",
          "Pin or unpin", "Hide", "Isolate", "Show all rows"}) {
        if (*name == 0)
            menu->addSeparator();
        else if (action(name)->isEnabled())
            menu->addAction(action(name));
    }

    menu->popup(position);
}

void Commands::zoomBy(double factor)
{
    const TimeRange view = m_session.viewport.range();
    const Nanos selected = selectedTime(m_session).value_or(view).middle();
    const Nanos fixed = m_session.selection.hover().value_or(selected);
    m_session.viewport.zoom(factor, view.contains(fixed) ? fixed : view.contains(selected) ? selected : view.middle());
}

std::optional<std::pair<std::size_t, Nanos>> Commands::selectedMoment() const
{
    if (const auto& item = m_session.selection.item())
        return std::pair(item->trace, item->location.range.begin);
    if (const auto& event = m_session.selection.currentEvent())
        return std::pair(event->trace, m_session.workspace.traces()[event->trace].trace->events[event->index].time);
    return std::nullopt;
}

void Commands::alignTraces()
{
    const auto moment = selectedMoment();
    const auto mark = std::exchange(m_alignmentMark, moment);
    if (!mark || !moment || mark->first == moment->first) {
        emit m_session.messages.status(
            "Now select the event of another trace that should coincide with it, and press T again");
        return;
    }

    m_alignmentMark.reset();
    const Nanos time = mark->second + m_session.workspace.traces()[mark->first].offset;
    m_session.workspace.setOffset(moment->first, time - moment->second);
    m_session.viewport.bringIntoView({time, time});
    const PlacedTrace& moved = m_session.workspace.traces()[moment->first];
    emit m_session.messages.status(
        toDisplayText(moved.name() + " now has an offset of " + formatTime(moved.offset, moved.trace->unit)));
}

} // namespace tickscope
