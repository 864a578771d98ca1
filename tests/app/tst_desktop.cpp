#include "catalog/formats.h"
#include "support/commandtest.h"
#include "support/manual.h"

#include <QCoreApplication>
#include <QDir>
#include <QFile>
#include <QMimeDatabase>
#include <QObject>
#include <QSet>
#include <QTest>

namespace tickscope {

namespace {

QString sourceText(const QString& path)
{
    return QString::fromStdString(contentOf(sourcePath(path)));
}

/// With roff's escapes taken off.
QString manPageOf(const QString& program)
{
    const QString path = QCoreApplication::applicationDirPath() + "/packaging/" + program + ".1";
    return QString::fromStdString(contentOf(path)).replace("\\-", "-").remove("\\&").remove("\\fB");
}

/// What bash offers for the last of the words.
QStringList completionsOf(const QStringList& words)
{
    const QString script = R"(source "$1"; shift; COMP_WORDS=("$0" "$@"); COMP_CWORD=$#
                              _tickscope "$0"; echo "${COMPREPLY[@]}")";
    return inShell(script, QStringList{sourcePath("packaging/completion.bash")} + words).output.simplified().split(' ');
}

/// The name under which a user has a file of that format, where its content alone does not tell a desktop.
QString fileNameOf(std::string_view format)
{
    if (format == "perfetto")
        return "app.pftrace";
    return format == "systemview" ? "motor.SVDat" : "capture";
}

} // namespace

/// What an install gives a desktop and a shell, beside the programs.
class TestDesktop : public CommandTest {
    Q_OBJECT

private slots:
    void initTestCase()
    {
        QVERIFY(QDir().mkpath(folder().filePath("mime/packages")));
        QVERIFY(QFile::copy(sourcePath("packaging/org.tickscope.Tickscope.mime.xml"),
                            folder().filePath("mime/packages/tickscope.xml")));
        const QString merge = "cp /usr/share/mime/packages/freedesktop.org.xml $1/packages && update-mime-database $1";
        QCOMPARE(inShell(merge, {folder().filePath("mime")}).status, 0);
        qputenv("XDG_DATA_HOME", folder().path().toUtf8());
        qputenv("XDG_DATA_DIRS", folder().path().toUtf8());
    }

    void everyCommandHasHelpAManPageAndCompletion()
    {
        const QString page = manPageOf("tickscope-cli");
        QCOMPARE(completionsOf({""}), cliCommands());
        QVERIFY(cliCommands().contains("cut"));
        for (const QString& command : cliCommands()) {
            const QString help = runCli({command, "--help"}).output;
            VERIFY_HAS(help.section("Examples:", 1), "tickscope-cli " + command);
            VERIFY_HAS(page, ".SS " + command + ' ');
            QCOMPARE(completionsOf({command, "--"}), flagsInHelp(help));
            for (const QString& flag : flagsInHelp(help))
                VERIFY_HAS(page, flag);
        }
    }

    void theWindowsManPageHasEveryFlag()
    {
        if (!hasWindowProgram())
            QSKIP("The window is not built.");
        const QStringList flags = flagsInHelp(runProcess("tickscope", {"--help"}).output);
        QVERIFY(flags.contains("--screenshot"));
        for (const QString& flag : flags)
            VERIFY_HAS(manPageOf("tickscope"), flag);
    }

    void anOptionsValuesAreCompleted()
    {
        QCOMPARE(completionsOf({"report", "--table", "irq"}), (QStringList{"irqs", "irq-latency"}));
        QCOMPARE(completionsOf({"report", "--format", ""}), (QStringList{"text", "csv", "json", "html"}));
        QCOMPARE(completionsOf({"info", "--input-format", "trace"}), (QStringList{"trace.dat", "tracex"}));
        QCOMPARE(completionsOf({"record", "--for", "p"}), QStringList{"power"});
    }

    void everyFormatHasItsMimeType()
    {
        const QString launcher = sourceText("packaging/org.tickscope.Tickscope.desktop");
        const QString metainfo = sourceText("packaging/org.tickscope.Tickscope.metainfo.xml");
        QSet<QString> types;
        for (const Format* format : formats()) {
            std::string content = specimens().at(std::string(format->name));
            if (format->name == "ftrace")
                content.insert(0, "# tracer: nop\n");
            else if (format->name == "ctf")
                content = "/* CTF 1.8 */\n";
            else if (format->name == "systrace")
                content = contentOf(samplePath("systrace.html.xz"));

            const QString type = QMimeDatabase().mimeTypeForFile(file(fileNameOf(format->name), content)).name();
            QVERIFY2(launcher.contains(type + ';'), qPrintable(std::string(format->name).c_str() + (": " + type)));
            VERIFY_HAS(metainfo, "<mediatype>" + type + '<');
            types << type;
        }
        QCOMPARE(std::size_t(types.size()), formats().size());
    }

    void otherFilesKeepTheirTypes()
    {
        const auto typeOf = [this](const QString& name, std::string_view content) {
            return QMimeDatabase().mimeTypeForFile(file(name, content)).name();
        };
        QCOMPARE(typeOf("package.json", R"({"name": "x"})"), "application/json");
        QCOMPARE(typeOf("notes.txt", "to do\n"), "text/plain");
        QCOMPARE(typeOf("index.html", "<!DOCTYPE html>\n<html></html>\n"), "text/html");
        QCOMPARE(typeOf("times.csv", "time,name\n1,a\n"), "text/csv");
        QCOMPARE(typeOf("boot.ftrace", ""), "text/x-ftrace");
        QCOMPARE(typeOf("boot.trace.json", "[]"), "application/x-chrome-trace+json");
    }

    void aScreenshotNeedsNoLivingDisplay()
    {
        if (!hasWindowProgram())
            QSKIP("The window is not built.");

        // The display is a socket's path that leads nowhere, so that no real server is ever asked.
        const QString withDeadDisplay =
            "export XDG_CONFIG_HOME=$1 XDG_RUNTIME_DIR=$1 DISPLAY=$1/gone:0 WAYLAND_DISPLAY=gone; ";
        const QStringList arguments{folder().path(), samplePath("chrome.json")};
        for (const QString platform : {"unset QT_QPA_PLATFORM; ", "export QT_QPA_PLATFORM=xcb; "}) {
            QFile::remove(folder().filePath("window.png"));
            const QString window = withDeadDisplay + platform + "${0%-cli} $2";
            QCOMPARE(inShell(window + " --screenshot $1/window.png", arguments).status, 0);
            QVERIFY(contentOf(folder().filePath("window.png")).starts_with("\x89PNG"));

            const Outcome refused = inShell(window, arguments);
            QCOMPARE(refused.status, 2);
            VERIFY_HAS(refused.errors, "there is no display to open a window on");
        }
    }
};

const Suite<TestDesktop> desktopSuite("desktop");

} // namespace tickscope

#include "tst_desktop.moc"
