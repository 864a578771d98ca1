#include "catalog/loader.h"
#include "common/picturefile.h"
#include "common/strings.h"
#include "common/theme.h"
#include "io/output.h"
#include "tracearguments.h"
#include "window/application.h"
#include "window/mainwindow.h"
#include "workspace/navigation.h"
#include "workspace/settings.h"

#include <QCoreApplication>
#include <QObject>
#include <QPainter>
#include <QSize>
#include <QString>
#include <QTimer>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdlib>
#include <functional>
#include <string>
#include <vector>

namespace tickscope {
namespace {

constexpr const char* noDisplay =
    "there is no display to open a window on; tickscope-cli and --screenshot work without one";

struct WindowArguments : TraceArguments {
    std::string selected;
    std::string theme;
    std::string screenshot;
    std::string size;
};

void declare(WindowArguments& own, Arguments& arguments)
{
    own.declareFiles(arguments);
    own.declareQuery(arguments);
    own.declareLoading(arguments);
    arguments.add("--select", own.selected, "KIND/TITLE",
                  "Select a row, like thread/sshd:412, and what on it lasts from --from to --to");
    arguments.addChoice("--theme", own.theme, {"light", "dark", "system"}, "Colours, instead of the setting");
    arguments.add(
        "--screenshot", own.screenshot, "OUT",
        "Save a picture of the window once the traces are shown, and exit; a PNG unless OUT ends in .svg or .pdf");
    arguments.add("--size", own.size, "WxH", "The window's size, like 1366x768");
    arguments.setExamples({"tickscope trace.dat", "tickscope trace.txt mtrace.txt --offset mtrace.txt=1.25",
                           "tickscope trace.txt --from 6.5 --to 6.6 --irq-threshold 200 --screenshot slow.png"});
}

/// A result can start more work, so one quiet moment is not enough.
void whenAllIsDrawn(QObject* context, const std::function<void()>& act, int quietTurns = 0)
{
    constexpr int enoughQuietTurns = 6;
    constexpr int turnMilliseconds = 15;
    if (quietTurns == enoughQuietTurns) {
        act();
        return;
    }
    QTimer::singleShot(turnMilliseconds, context, [=] {
        const int quietSoFar = Job::anyRunning() ? 0 : quietTurns + 1;
        whenAllIsDrawn(context, act, quietSoFar);
    });
}

void saveScreenshot(MainWindow& window, const std::string& path)
{
    try {
        const Workspace& workspace = window.session().workspace;
        for (const PlacedTrace& placed : workspace.traces()) {
            for (const std::string& input : inputFiles(*placed.trace, workspace.options()))
                refuseToOverwrite(input, path);
        }

        const QByteArray picture = renderPicture(shownPath(path), window.size(), [&](QPaintDevice& device) {
            QPainter painter(&device);
            painter.drawPixmap(window.rect(), window.grab());
        });
        writeFile(path, picture.toStdString());
        QCoreApplication::exit(Done);
    } catch (const FileError& error) {
        printMessage(error.what());
        QCoreApplication::exit(FileFailed);
    }
}

void selectRange(Session& session, const WindowArguments& arguments)
{
    try {
        if (const auto range = parseRange(arguments.from, arguments.to, session.workspace.traces())) {
            session.selection.setRange(range);
            session.viewport.frame(*range);
        }
        if (!arguments.selected.empty())
            selectByPath(session, arguments.selected);
    } catch (const UsageError& error) {
        printMessage(error.what());
        emit session.messages.notice(toDisplayText(error.what()));
        if (!arguments.screenshot.empty())
            QCoreApplication::exit(WrongUsage);
    }
}

void openFiles(MainWindow& window, const WindowArguments& arguments)
{
    const std::vector<Nanos> offsets = arguments.parsedOffsets();
    const std::string format = arguments.formatToRead();
    std::vector<View::Source> sources;
    for (const std::string& file : arguments.files)
        sources.push_back({file, format, offsets[sources.size()]});

    // The connections end with the first outcome, as files that are opened later have nothing to do with the arguments.
    auto* listener = new QObject(&window);
    QObject::connect(&window.opener(), &Opener::opened, listener, [&, listener] {
        listener->deleteLater();
        selectRange(window.session(), arguments);
    });
    QObject::connect(&window.opener(), &Opener::failed, listener, [&, listener](const QString& message) {
        listener->deleteLater();
        printMessage(message.toStdString());
        if (!arguments.screenshot.empty())
            QCoreApplication::exit(FileFailed);
    });
    window.opener().open(sources, arguments.options, Opener::Mode::Replace);
}

void printQtMessage(QtMsgType type, const QMessageLogContext&, const QString& message)
{
    // Where no display answers, Qt would abort and advise the user to install the program again.
    if (type == QtFatalMsg && message.contains("no Qt platform plugin")) {
        printMessage(noDisplay);
        std::_Exit(WrongUsage);
    }

    // Without a display, Qt warns at each change of the layout that it has no window manager to tell.
    if (!message.contains("propagateSizeHints"))
        printMessage(message.toStdString());
}

/// Empty for the size that the window last had.
QSize sizeOf(const WindowArguments& arguments)
{
    constexpr QSize largest(8192, 8192);
    constexpr QSize ofScreenshot(1366, 800);
    const std::string& given = arguments.size;
    if (given.empty())
        return arguments.screenshot.empty() ? QSize() : ofScreenshot;

    const QString text = toDisplayText(given);
    const QSize size(text.section('x', 0, 0).toInt(), text.section('x', 1).toInt());
    const bool isAllowed = !size.isEmpty() && size.boundedTo(largest) == size;
    if (!isAllowed)
        throw UsageError("--size takes a width and a height of up to 8192, like 1366x768");
    return size;
}

bool hasDisplay()
{
    return !std::ranges::all_of(std::array{"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"},
                                qEnvironmentVariableIsEmpty);
}

/// A screenshot is drawn in memory. The display that the environment names may be gone, as in an old tmux session, and
/// a desktop's theme plugin would connect to it too.
void leaveTheDisplayAlone()
{
    for (const char* variable : {"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORMTHEME"})
        qunsetenv(variable);
    qputenv("QT_QPA_PLATFORM", "offscreen");
}

int runWindow(const WindowArguments& arguments, char* programName)
{
    const QSize size = sizeOf(arguments);
    if (!arguments.screenshot.empty())
        leaveTheDisplayAlone();
    else if (!hasDisplay())
        throw UsageError(noDisplay);

    // A reader that goes away must be an error of the export, not the end of the program.
    std::signal(SIGPIPE, SIG_IGN);

    qInstallMessageHandler(printQtMessage);
    int argumentCount = 1;
    const Application application(argumentCount, &programName);
    QApplication::setApplicationName("tickscope");
    QApplication::setApplicationVersion(toDisplayText(programVersion()));
    QApplication::setDesktopFileName("org.tickscope.Tickscope");
    if (!arguments.screenshot.empty())
        Settings::stopWriting();
    applyTheme(arguments.theme.empty() ? Settings().value("theme").toString() : toDisplayText(arguments.theme));

    const auto waitForJobs = qScopeGuard(Job::waitForAll);
    MainWindow window;
    if (!size.isEmpty()) {
        window.setWindowState(Qt::WindowNoState);
        window.resize(size);
    }
    window.show();
    if (!arguments.files.empty())
        openFiles(window, arguments);
    if (!arguments.screenshot.empty())
        whenAllIsDrawn(&window, [&] { saveScreenshot(window, arguments.screenshot); });
    return QApplication::exec();
}

} // namespace

} // namespace tickscope

int main(int argc, char** argv)
{
    using namespace tickscope;
    WindowArguments arguments;
    const Program program{.name = "tickscope",
                          .help = "Shows Linux, RTOS and firmware traces, or a saved view of them.",
                          .declare = [&](Arguments& line) { declare(arguments, line); },
                          .run = [&] { return runWindow(arguments, argv[0]); }};
    return runProgram(program, argc, argv);
}
