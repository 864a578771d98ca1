#include "window/help.h"
#include "window/menus/menus.h"

#include <QMainWindow>

namespace tickscope {

const ActionSpec keysAction{
    .label = "&Keys and gestures",
    .keys = {"?", "F1"},
    .isEnabled = alwaysEnabled,
    .run = [](const WindowParts& parts) { showKeys(&parts.window, *parts.window.menuBar()); },
};

const ActionSpec recordingHelpAction{
    .label = "How to &record",
    .isEnabled = alwaysEnabled,
    .run = [](const WindowParts& parts) { showRecordingHelp(&parts.window); },
};

const ActionSpec aboutAction{
    .label = "&About Tickscope",
    .isEnabled = alwaysEnabled,
    .run = [](const WindowParts& parts) { showAbout(&parts.window); },
};

void fillHelpMenu(QMenu& menu, Commands& commands)
{
    commands.add(menu, keysAction);
    commands.add(menu, recordingHelpAction);
    commands.add(menu, aboutAction);
}

} // namespace tickscope
