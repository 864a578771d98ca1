#include "common/theme.h"
#include "timeline/timeline.h"
#include "window/docks.h"
#include "window/menus/menus.h"
#include "window/menus/settingchoices.h"
#include "workspace/navigation.h"

#include <QAction>
#include <QMenu>

namespace tickscope {

namespace {

constexpr double zoomStep = 1.5;

/// A fraction of the view's width.
constexpr double panStep = 0.15;

/// The time that stays in place during a zoom: the pointer's, or else the selection's, if it is in view.
Nanos zoomAnchor(const Session& session)
{
    const TimeRange view = session.viewport.range();
    const auto hovered = session.selection.hover();
    if (hovered && view.contains(*hovered))
        return *hovered;
    const auto selected = selectedTime(session);
    if (selected && view.contains(selected->middle()))
        return selected->middle();
    return view.middle();
}

void zoomBy(Session& session, double factor)
{
    session.viewport.zoom(factor, zoomAnchor(session));
}

void zoomToSelection(const WindowParts& parts)
{
    if (const auto range = selectedTime(parts.session))
        parts.session.viewport.frame(*range);
    else
        emit parts.session.messages.status("First select a range or an item");
}

void selectRangeOfItem(const WindowParts& parts)
{
    Session& session = parts.session;
    const auto& item = session.selection.item();
    if (item && item->location.range.length() > 0)
        session.selection.setRange(session.workspace.rangeOf(*item));
}

void moveKeyboard(const WindowParts& parts)
{
    if (!parts.docks.focusNext())
        parts.timeline.setFocus();
}

} // namespace

const ActionSpec zoomInAction{
    .label = "Zoom &in",
    .keys = {"W", "+", "="},
    .run = [](const WindowParts& parts) { zoomBy(parts.session, zoomStep); },
};

const ActionSpec zoomOutAction{
    .label = "Zoom &out",
    .keys = {"S", "-"},
    .run = [](const WindowParts& parts) { zoomBy(parts.session, 1 / zoomStep); },
};

const ActionSpec panLeftAction{
    .label = "Pan &left",
    .keys = {"A", "Left"},
    .run = [](const WindowParts& parts) { parts.session.viewport.pan(-panStep); },
};

const ActionSpec panRightAction{
    .label = "Pan &right",
    .keys = {"D", "Right"},
    .run = [](const WindowParts& parts) { parts.session.viewport.pan(panStep); },
};

const ActionSpec fitAction{
    .label = "&Fit the whole trace",
    .keys = {"0"},
    .run = [](const WindowParts& parts) { parts.session.viewport.jumpTo(parts.session.viewport.bounds()); },
};

const ActionSpec zoomToSelectionAction{
    .label = "&Zoom to selection",
    .keys = {"F"},
    .run = zoomToSelection,
};

const ActionSpec selectViewAction{
    .label = "Select what is in &view",
    .keys = {"V"},
    .run = [](const WindowParts& parts) { parts.session.selection.setRange(parts.session.viewport.range()); },
};

const ActionSpec selectItemRangeAction{
    .label = "&Make the item the range",
    .keys = {"M"},
    .run = selectRangeOfItem,
};

/// The window carries it out, as its key first cancels work, dismisses a notice or leaves a field.
const ActionSpec clearSelectionAction{
    .label = "&Clear the selection",
    .keys = {"Esc"},
    .isEnabled = alwaysEnabled,
};

const ActionSpec movePanelsAction{
    .label = "Show title bars, to move panels",
};

const ActionSpec resetLayoutAction{
    .label = "Reset the layout",
    .run = [](const WindowParts& parts) { parts.docks.resetLayout(); },
};

const ActionSpec nextPanelAction{
    .label = "&Next panel",
    .keys = {"Ctrl+PgDown"},
    .run = [](const WindowParts& parts) { parts.docks.raiseNeighbour(1); },
};

const ActionSpec previousPanelAction{
    .label = "Pr&evious panel",
    .keys = {"Ctrl+PgUp"},
    .run = [](const WindowParts& parts) { parts.docks.raiseNeighbour(-1); },
};

const ActionSpec moveKeyboardAction{
    .label = "Move the &keyboard: timeline, panel, details",
    .keys = {"F6"},
    .run = moveKeyboard,
};

namespace {

void fillPanelsMenu(QMenu& menu, Commands& commands)
{
    Docks& docks = commands.parts().docks;
    docks.fillMenu(menu);
    menu.addSeparator();

    QAction* movable = commands.add(menu, movePanelsAction);
    movable->setCheckable(true);
    QObject::connect(movable, &QAction::toggled, &docks, &Docks::setMovable);
    commands.add(menu, resetLayoutAction);

    const Workspace& workspace = commands.parts().session.workspace;
    menu.setEnabled(false);
    QObject::connect(&workspace, &Workspace::tracesChanged, &menu,
                     [&menu, &workspace] { menu.setEnabled(!workspace.isEmpty()); });
}

void fillThemeMenu(QMenu& menu)
{
    auto* choices = new SettingChoices(menu, "theme");
    const auto add = [&](const QString& label, const QString& theme) {
        QObject::connect(choices->add(label, theme), &QAction::triggered, &menu, [theme] { applyTheme(theme); });
    };
    add("&System", "system");
    add("&Light", "light");
    add("&Dark", "dark");
}

} // namespace

void fillViewMenu(QMenu& menu, Commands& commands)
{
    commands.add(menu, zoomInAction);
    commands.add(menu, zoomOutAction);
    commands.add(menu, panLeftAction);
    commands.add(menu, panRightAction);
    commands.add(menu, fitAction);
    commands.add(menu, zoomToSelectionAction);
    menu.addSeparator();

    commands.add(menu, selectViewAction);
    commands.add(menu, selectItemRangeAction);
    commands.add(menu, clearSelectionAction);
    menu.addSeparator();

    fillPanelsMenu(*menu.addMenu("&Panels"), commands);
    commands.add(menu, nextPanelAction);
    commands.add(menu, previousPanelAction);
    commands.add(menu, moveKeyboardAction);
    fillThemeMenu(*menu.addMenu("&Theme"));
}

} // namespace tickscope
