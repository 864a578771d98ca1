#include "window/help.h"
#include "window/manual.h"
#include "window/menus/menus.h"

#include <QMainWindow>

namespace tickscope {

const ActionSpec manualAction{
    .label = "&Manual",
    .keys = {"F1"},
    .isEnabled = alwaysEnabled,
    .run = [](const WindowParts& parts) { showManual(parts.window); },
};

const ActionSpec keysAction{
    .label = "&Keys and gestures",
    .keys = {"?"},
    .isEnabled = alwaysEnabled,
    .run = [](const WindowParts& parts) { showKeys(&parts.window, *parts.window.menuBar()); },
};

const ActionSpec recordingHelpAction{
    .label = "How to &record",
    .isEnabled = alwaysEnabled,
    .run = [](const WindowParts& parts) { showManual(parts.window, "docs/recording.md"); },
};

const ActionSpec aboutAction{
    .label = "&About Tickscope",
    .isEnabled = alwaysEnabled,
    .run = [](const WindowParts& parts) { showAbout(&parts.window); },
};

void fillHelpMenu(QMenu& menu, Commands& commands)
{
    commands.add(menu, manualAction);
    commands.add(menu, keysAction);
    commands.add(menu, recordingHelpAction);
    commands.add(menu, aboutAction);
}

} // namespace tickscope
