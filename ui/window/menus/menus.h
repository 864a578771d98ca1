#pragma once

#include "window/commands.h"

#include <QPoint>

class QMenu;

namespace tickscope {

// Each menu has a file, which defines its actions and lists them in its fill function.
void fillFileMenu(QMenu& menu, Commands& commands);
void fillViewMenu(QMenu& menu, Commands& commands);
void fillRowsMenu(QMenu& menu, Commands& commands);
void fillGoMenu(QMenu& menu, Commands& commands);
void fillHelpMenu(QMenu& menu, Commands& commands);

/// Opens the timeline's context menu at a position on the screen.
void showTimelineMenu(const Commands& commands, QPoint position);

// Only the actions that are also used outside their own menu are declared here.
extern const ActionSpec openAction;
extern const ActionSpec recordAction;
extern const ActionSpec reloadAction;
extern const ActionSpec keepBaselineAction;
extern const ActionSpec fitAction;
extern const ActionSpec zoomToSelectionAction;
extern const ActionSpec clearSelectionAction;
extern const ActionSpec filterRowsAction;
extern const ActionSpec pinAction;
extern const ActionSpec hideAction;
extern const ActionSpec isolateAction;
extern const ActionSpec showAllRowsAction;
extern const ActionSpec nextHighlightAction;
extern const ActionSpec previousHighlightAction;
extern const ActionSpec worstWaitAction;
extern const ActionSpec deadlineAction;
extern const ActionSpec limitAction;
extern const ActionSpec findAction;
extern const ActionSpec bookmarkAction;
extern const ActionSpec alignTracesAction;
extern const ActionSpec manualAction;

} // namespace tickscope
