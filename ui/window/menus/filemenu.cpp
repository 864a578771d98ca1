#include "catalog/formats.h"
#include "common/filedialogs.h"
#include "common/strings.h"
#include "timeline/timeline.h"
#include "window/dialogs.h"
#include "window/docks.h"
#include "window/exports.h"
#include "window/menus/menus.h"
#include "window/recording/recordingbar.h"
#include "workspace/clipboard.h"
#include "workspace/opener.h"
#include "workspace/settings.h"

#include <QAction>
#include <QClipboard>
#include <QFileInfo>
#include <QGuiApplication>
#include <QImage>
#include <QMainWindow>
#include <QMenu>

namespace tickscope {

namespace {

/// A trace may have any name, so all files are shown at first.
QStringList traceFilters()
{
    QStringList filters{"All files (*)"};
    for (const Format* format : formats()) {
        // The second pattern is for a file that has been compressed.
        QStringList patterns;
        for (const std::string_view name : format->fileNames)
            patterns << toDisplayText(name) << toDisplayText(name) + ".*";
        if (!patterns.isEmpty())
            filters << QString("%1 (%2)").arg(toDisplayText(format->title), patterns.join(' '));
    }

    return filters;
}

void openFiles(const WindowParts& parts)
{
    Opener& opener = parts.opener;
    askWhatToOpen(
        &parts.window, "Open traces or a view",
        [&opener](const QStringList& paths) { opener.open(paths, Opener::Mode::Replace); }, traceFilters());
}

void openFolder(const WindowParts& parts)
{
    Opener& opener = parts.opener;
    askWhichFolder(&parts.window, "Open a CTF trace's folder",
                   [&opener](const QString& path) { opener.open({path}, Opener::Mode::Replace); });
}

void addFiles(const WindowParts& parts)
{
    Opener& opener = parts.opener;
    askWhatToOpen(
        &parts.window, "Add to the timeline",
        [&opener](const QStringList& paths) { opener.open(paths, Opener::Mode::Add); }, traceFilters());
}

void openBaseline(const WindowParts& parts)
{
    Opener& opener = parts.opener;
    const QFileInfo open(shownPath(parts.session.workspace.traces().front().trace->path));
    const QString folder = open.exists() ? open.absolutePath() : QString();
    askWhatToOpen(
        &parts.window, "Compare with an earlier trace",
        [&opener](const QStringList& paths) { opener.openBaseline(paths); }, traceFilters(), folder);
}

void keepBaseline(const WindowParts& parts)
{
    Workspace& workspace = parts.session.workspace;
    workspace.setBaseline(TraceScope{workspace.traces(), parts.session.selection.range()}, workspace.options());
}

void exportTable(const WindowParts& parts)
{
    if (!parts.docks.exportCurrentTable())
        emit parts.session.messages.status("First bring a table to the front");
}

void copyTimeline(const WindowParts& parts)
{
    const QImage image = QImage::fromData(parts.timeline.picture("timeline.png"));
    QGuiApplication::clipboard()->setImage(image);
    emit parts.session.messages.status("Copied the timeline");
}

void listRecentFiles(QMenu& menu, Opener& opener)
{
    menu.clear();
    for (const QString& path : Settings().recentFiles()) {
        const QAction* entry = menu.addAction(QString(path).replace('&', "&&"));
        QObject::connect(entry, &QAction::triggered, &opener,
                         [&opener, path] { opener.open({path}, Opener::Mode::Replace); });
    }
    if (menu.isEmpty())
        menu.addAction("None yet")->setEnabled(false);
}

void fillRecentMenu(QMenu& menu, Opener& opener)
{
    QObject::connect(&menu, &QMenu::aboutToShow, &opener, [&menu, &opener] { listRecentFiles(menu, opener); });
}

} // namespace

const ActionSpec openAction{
    .label = "&Open…",
    .keys = {"Ctrl+O"},
    .isEnabled = alwaysEnabled,
    .run = openFiles,
};

const ActionSpec openFolderAction{
    .label = "Open a folder…",
    .isEnabled = alwaysEnabled,
    .run = openFolder,
};

const ActionSpec addFilesAction{
    .label = "&Add…",
    .keys = {"Ctrl+Shift+O"},
    .run = addFiles,
};

const ActionSpec recordAction{
    .label = "Record…",
    .keys = {"Ctrl+Shift+R"},
    .isEnabled = alwaysEnabled,
    .run = [](const WindowParts& parts) { parts.recording.askWhatToRecord(); },
};

const ActionSpec recordAgainAction{
    .label = "Record a&gain",
    .keys = {"Shift+F5"},
    .isEnabled = alwaysEnabled,
    .run = [](const WindowParts& parts) { parts.recording.recordAgain(); },
};

const ActionSpec reloadAction{
    .label = "&Reload",
    .keys = {"F5"},
    .run = [](const WindowParts& parts) { parts.opener.reload(); },
};

const ActionSpec offsetsAction{
    .label = "Traces and o&ffsets…",
    .run = [](const WindowParts& parts) { showTracesDialog(&parts.window, parts.session, parts.opener); },
};

const ActionSpec describeLogAction{
    .label = "&Describe this log…",
    .isEnabled = Opener::hasOwnLog,
    .run = [](const WindowParts& parts) { parts.opener.describeOpenLog(); },
};

const ActionSpec optionsAction{
    .label = "O&ptions…",
    .keys = {"Ctrl+,"},
    .run = [](const WindowParts& parts) { showOptionsDialog(&parts.window, parts.session); },
};

const ActionSpec compareAction{
    .label = "&Compare with…",
    .run = openBaseline,
};

const ActionSpec keepBaselineAction{
    .label = "&Keep selection as baseline",
    .keys = {"Ctrl+B"},
    .run = keepBaseline,
};

const ActionSpec stopComparingAction{
    .label = "Stop co&mparing",
    .isEnabled = [](const Session& session) { return session.workspace.baseline().has_value(); },
    .run = [](const WindowParts& parts) { parts.session.workspace.setBaseline(std::nullopt); },
};

const ActionSpec saveViewAction{
    .label = "&Save view…",
    .keys = {"Ctrl+S"},
    .run = [](const WindowParts& parts) { saveView(parts.timeline, parts.session); },
};

const ActionSpec saveSelectionAction{
    .label = "Save selectio&n as trace…",
    .run = [](const WindowParts& parts) { saveSelectionAsTrace(&parts.window, parts.session); },
};

const ActionSpec exportTableAction{
    .label = "Export ta&ble…",
    .keys = {"Ctrl+E"},
    .run = exportTable,
};

const ActionSpec exportReportAction{
    .label = "&Export report…",
    .keys = {"Ctrl+Shift+E"},
    .run = [](const WindowParts& parts) { exportReport(parts.timeline, parts.session); },
};

const ActionSpec exportTimelineAction{
    .label = "Export t&imeline…",
    .run = [](const WindowParts& parts) { exportTimeline(parts.timeline, parts.session); },
};

const ActionSpec copyTimelineAction{
    .label = "Cop&y timeline as image",
    .keys = {"Ctrl+Shift+C"},
    .run = copyTimeline,
};

const ActionSpec copyExplanationAction{
    .label = "Copy the e&xplanation",
    .keys = {"Y"},
    .run = [](const WindowParts& parts) { copyExplanation(parts.session); },
};

const ActionSpec copyPictureAction{
    .label = "Copy its pict&ure",
    .keys = {"Shift+Y"},
    .run = [](const WindowParts& parts) { copyPicture(parts.session); },
};

const ActionSpec closeAction{
    .label = "C&lose",
    .keys = {"Ctrl+W"},
    .run = [](const WindowParts& parts) { parts.opener.close(); },
};

const ActionSpec quitAction{
    .label = "&Quit",
    .keys = {"Ctrl+Q"},
    .isEnabled = alwaysEnabled,
    .run = [](const WindowParts& parts) { parts.window.close(); },
};

void fillFileMenu(QMenu& menu, Commands& commands)
{
    commands.add(menu, openAction);
    commands.add(menu, openFolderAction);
    fillRecentMenu(*menu.addMenu("Open recen&t"), commands.parts().opener);
    commands.add(menu, addFilesAction);
    commands.add(menu, reloadAction);
    commands.add(menu, offsetsAction);
    commands.add(menu, describeLogAction);
    commands.add(menu, optionsAction);
    menu.addSeparator();

    commands.add(menu, recordAction);
    commands.add(menu, recordAgainAction);
    menu.addSeparator();

    commands.add(menu, compareAction);
    commands.add(menu, keepBaselineAction);
    commands.add(menu, stopComparingAction);
    menu.addSeparator();

    commands.add(menu, saveViewAction);
    commands.add(menu, saveSelectionAction);
    commands.add(menu, exportTableAction);
    commands.add(menu, exportReportAction);
    commands.add(menu, exportTimelineAction);
    commands.add(menu, copyTimelineAction);
    commands.add(menu, copyExplanationAction);
    commands.add(menu, copyPictureAction);
    menu.addSeparator();

    commands.add(menu, closeAction);
    commands.add(menu, quitAction);
}

} // namespace tickscope
