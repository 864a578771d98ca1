#include "analysis/power/idlestates.h"
#include "catalog/formats.h"
#include "catalog/tables.h"
#include "panels/charts.h"
#include "panels/eventspanel.h"
#include "ui/user.h"
#include "window/samples.h"
#include "window/searchbar.h"
#include "workspace/navigation.h"
#include "workspace/settings.h"

#include <QAbstractSpinBox>
#include <QBarCategoryAxis>
#include <QChart>
#include <QChartView>
#include <QClipboard>
#include <QComboBox>
#include <QDir>
#include <QFile>
#include <QGuiApplication>
#include <QImage>
#include <QLabel>
#include <QLineEdit>
#include <QObject>
#include <QSize>
#include <QString>
#include <QTableView>
#include <QTemporaryDir>
#include <QTest>
#include <QWidget>

#include <sys/stat.h>

#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

namespace tickscope {

namespace {

std::string kernelTrace(int irqEnd = 2500, int pid = 1)
{
    return Script()
        .change(0, 0, 0, 'R', pid)
        .irq(1000, irqEnd, 0)
        .change(10'000, 0, pid, 'S', 0)
        .event(10'000, 0, pid, "task_rename: oldcomm=t" + std::to_string(pid) + " newcomm=pump oom_score_adj=0")
        .text();
}

constexpr std::string_view firmwareLog =
    "[   50.000000] <err> ipc: comp:0 0x4 xrun\n[   50.004000] <inf> ipc: resumed\n";

} // namespace

class TestCases : public QObject {
    Q_OBJECT

private slots:
    void init() { User::forgetSettings(); }

    void aBadFileLeavesTheOpenTrace()
    {
        User user;
        user.dropBytes("good", kernelTrace());
        writeBytes(user.folder.filePath("empty"), "");
        writeBytes(user.folder.filePath("letter"), "<b>Dear diary");
        for (const auto& [name, cause] : {std::pair{"none", "No such file"},
                                          {".", "is a folder"},
                                          {"empty", "is empty"},
                                          {"letter", "<b>Dear diary"}}) {
            user.drop({user.folder.filePath(name)});
            User::settle();
            user.answer("Replace");
            VERIFY_HAS(user.notice(), cause);
            QCOMPARE(user.session.workspace.traces().at(0).name(), "good");
        }
    }

    void aLoadIsCancelledReplacedOrClosedOn()
    {
        auto user = std::make_unique<User>();
        const QString pipe = user->folder.filePath("pipe");
        QCOMPARE(mkfifo(qPrintable(pipe), 0600), 0);
        user->drop({pipe});
        QTRY_COMPARE(user->status(), "Loading pipe…");
        user->answer("Cancel");
        QCOMPARE(user->status(), "Cancelled");
        user->drop({pipe});
        QTRY_COMPARE(user->status(), "Loading pipe…");
        user->dropBytes("second", kernelTrace());
        QCOMPARE(user->session.workspace.traces().at(0).name(), "second");
        user->window.opener().open({pipe}, Opener::Mode::Replace);
        QTRY_COMPARE(user->status(), "Loading pipe…");
        user.reset();
        QTRY_VERIFY(!Job::anyRunning());
    }

    void everySampleOpensFromTheWelcomeScreen()
    {
        User user;
        std::set<std::string> opened;
        for (const Sample& sample : samples()) {
            user.answer(sample.title);
            if (user.notice().contains("is not a trace that Tickscope recognises")) {
                user.answer("Describe this log");
                user.answer("Open");
            }
            QVERIFY2(user.session.workspace.traces().size() == 1, qPrintable(sample.title + ": " + user.notice()));
            opened.emplace(user.session.workspace.traces().front().trace->format);
            QVERIFY(Settings().recentFiles().first().endsWith(sample.fileNames.first()));
            user.press("Ctrl+W");
        }

        QCOMPARE(opened.size(), formats().size());
    }

    void theEventsAndTheTimelineFollowEachOther()
    {
        User user;
        user.dropBytes("t", kernelTrace());
        user.window.docks().raise("Events");
        User::settle();
        auto* events = user.window.findChild<EventListView*>();
        QTRY_COMPARE(events->cellsAt(1).join('|'), "1.001000 s|0|pump:1|d..2.|irq_handler_entry|irq=9 name=dev");
        user.click(user.pointAt("irq9:dev", Script::time(2000)));
        events->setFocus();
        user.press("Down");
        VERIFY_HAS(user.details(), "irq_handler_exit");
        user.press("Ctrl+G");
        user.answerText("+500us to 1.003");
        QCOMPARE(events->count(), 2U);
        user.window.docks().raise("Events");
        user.press("Ctrl+E");
        user.answerFile(user.folder.filePath("events.csv"));
        const QStringList lines = QString::fromStdString(contentOf(user.folder.filePath("events.csv"))).split('\n');
        QCOMPARE(lines.size(), 4);
        QCOMPARE(lines[0], "time_s,cpu,task,name,text");
        QCOMPARE(lines[1], "1.001000000,0,pump:1,irq_handler_entry,irq=9 name=dev");
    }

    void searchCountsAndSteps()
    {
        User user;
        user.dropBytes("t", kernelTrace());
        user.press("Ctrl+F");
        user.type(user.window.focusWidget(), "irq=9");
        QCOMPARE(user.status(), "Match 1 of 2");
        user.press("F3");
        VERIFY_HAS(user.details(), "irq_handler_exit");
        user.answer("Regular expression");
        user.type(user.window.findChild<SearchBar*>()->findChild<QLineEdit*>(), "irq=(");
        VERIFY_HAS(user.window.findChild<SearchBar*>()->findChild<QLabel*>()->text(), "not a regular expression");
    }

    void twoTracesAreAlignedBookmarkedSavedAndReopened()
    {
        User user;
        user.dropBytes("kernel.txt", kernelTrace());
        user.dropBytes("mtrace.txt", firmwareLog);
        user.answer("Add");
        user.answer("Align the starts");
        QCOMPARE(user.session.workspace.traces().at(1).offset, -49 * nanosPerSecond);
        user.click(user.pointAt("irq9:dev", Script::time(2000)));
        user.press("T");
        user.click(user.pointAt("ipc", Script::time(4000)));
        user.press("T");
        QCOMPARE(user.session.workspace.traces().at(1).offset, -49'003'000'000);

        user.press("P");
        user.press("Ctrl+G");
        user.answerText("1.001 to 1.002000001");
        user.press("B");
        user.answerText("the <xrun>");
        const TimeRange zoom = user.session.viewport.range();
        QVERIFY(!user.window.close());
        user.answer("Save the view");
        user.answerFile(user.folder.filePath("case"));
        QVERIFY(user.window.isHidden());

        // Relative paths let the folder move.
        User other;
        QVERIFY(QDir().rename(user.folder.path(), other.folder.filePath("moved")));
        other.drop({other.folder.filePath("moved/case.tickscope")});
        User::settle();
        QCOMPARE(other.notice(), "");
        QCOMPARE(other.session.workspace.traces().at(1).offset, -49'003'000'000);
        QCOMPARE(other.session.workspace.bookmarks(),
                 (std::vector<Bookmark>{{{1'001'000'000, 1'002'000'001}, "the <xrun>"}}));
        QCOMPARE(other.session.selection.range(), user.session.selection.range());
        QCOMPARE(other.session.viewport.range(), zoom);
        QCOMPARE(other.rowNames().at(0), "ipc");
    }

    void aStepAlongARowStartsFromAnItemOfAnotherTrace()
    {
        User user;
        user.dropBytes("kernel.txt", kernelTrace());
        user.dropBytes("mtrace.txt", firmwareLog);
        user.answer("Add");
        user.answer("Align the starts");
        SelectionModel& selection = user.session.selection;
        user.click(user.pointAt("ipc", Script::time(4000)));
        const std::optional<Item> resumed = selection.item();
        const std::vector<RowReference> ipc = selection.rows();
        QVERIFY(resumed.has_value());

        user.click(user.pointAt("irq9:dev", Script::time(2000)));
        selection.setRowsBesideItem(ipc);
        user.choose("Next on the row");
        QVERIFY(selection.item() == resumed);
    }

    void aBookmarkMovesWithTheOnlyTraceBeneathIt()
    {
        User user;
        user.dropBytes("kernel.txt", kernelTrace());
        user.dropBytes("mtrace.txt", firmwareLog);
        user.answer("Add");
        Workspace& workspace = user.session.workspace;
        const TimeRange kernel = workspace.traces().at(0).range();
        const TimeRange firmware = workspace.traces().at(1).range();
        workspace.setBookmarks({{kernel, "stays"}, {firmware, "moves"}});
        workspace.setOffset(1, 5 * nanosPerSecond);
        QCOMPARE(workspace.bookmarks(),
                 (std::vector<Bookmark>{{kernel, "stays"}, {firmware.shifted(5 * nanosPerSecond), "moves"}}));
        QCOMPARE(user.notice(), "");
    }

    void aCutFileIsAnnounced()
    {
        User user;
        QFile sample(samplePath("kernel.txt.xz"));
        QVERIFY(sample.open(QFile::ReadOnly));
        user.dropBytes("cut.xz", sample.read(sample.size() / 2).toStdString());
        QCOMPARE(user.session.workspace.traces().size(), 1U);
        VERIFY_HAS(user.notice(), "cut.xz: ");
    }

    void aVersionOneViewOpensWhole()
    {
        User user;
        user.drop({sourcePath("tests/data/version-1.tickscope")});
        User::settle();
        QCOMPARE(user.notice(), "");
        QCOMPARE(user.session.workspace.traces().at(0).offset, 500'000'000);
        QCOMPARE(user.session.workspace.options().values().at("irq-threshold"), "250");
        QCOMPARE(user.session.viewport.range(), (TimeRange{1'500'010'000, 1'500'250'000}));
        QCOMPARE(user.session.selection.range(), (TimeRange{1'500'020'000, 1'500'030'000}));
        QCOMPARE(user.session.workspace.bookmarks().at(0).note, "the flush");
        QCOMPARE(user.rowNames().join(','), "pump:11,Threads,boss:10,Work, timers and power");
    }

    void aFaultyViewSaysWhatIsWrong()
    {
        User user;
        const QString good = QString::fromStdString(contentOf(sourcePath("tests/data/version-1.tickscope")));
        const auto noticeFor = [&](const QString& text) {
            user.dropBytes("v.tickscope", text.toStdString());
            return user.notice();
        };

        VERIFY_HAS(noticeFor(good), "has been moved or deleted");
        VERIFY_HAS(noticeFor(good.left(200)), "damaged view file: line");
        VERIFY_HAS(noticeFor(QString(good).replace("\"version\": 1", "\"version\": 3")), "newer Tickscope");
        writeBytes(user.folder.filePath("every-event.txt"), kernelTrace());
        VERIFY_HAS(noticeFor(good), "has changed since");
    }

    void reloadKeepsTheLayoutThoughPidsChange()
    {
        User user;
        const QString path = user.dropBytes("t", kernelTrace());
        user.click({100, user.pointAt("pump:1", 0).y()});
        user.press("P");
        writeBytes(path, kernelTrace(1200, 5));
        QTRY_VERIFY(user.notice().contains("has changed on disk"));
        user.press("F5");
        QCOMPARE(user.rowNames().at(0), "pump:5");
        QCOMPARE(User::cell(user.table("irqs"), 0, "Longest run"), "200.0 µs");
    }

    void aBaselineTurnsSummariesIntoComparisons()
    {
        User user;
        const QString after = user.dropBytes("after", kernelTrace(2500));
        writeBytes(user.folder.filePath("before"), kernelTrace(2000));
        user.choose("Compare with");
        user.answerFile(user.folder.filePath("before"));
        QTableView* irqs = user.table("irqs");
        QCOMPARE(User::cell(irqs, 0, "Total time\nchange"), "▲ +500.0 µs (+50 %)");
        QCOMPARE(
            user.exported(irqs),
            runCli({"compare", user.folder.filePath("before"), after, "--table", "irqs", "--format", "csv"}).output);
        user.choose("Stop comparing");
        QCOMPARE(User::cell(irqs, 0, "Interrupt"), "irq9:dev");
    }

    void residencyBarsShowEveryCpuOfBothSides()
    {
        User user;
        user.drop({samplePath("kernel.txt.xz")});
        User::settle();
        user.press("Ctrl+B");
        QTableView* cstates = user.table("cstates");
        QCOMPARE(User::cell(cstates, 0, "Name"), "CPU 0, C-state 0");
        QCOMPARE(User::cell(cstates, 0, "Residency\nchange"), "=");
        const QChart* chart =
            user.window.findChild<QWidget*>("cstates")->findChild<BarsChart*>()->findChild<QChartView*>()->chart();
        const auto* bars = qobject_cast<QBarCategoryAxis*>(chart->axes(Qt::Vertical).at(0));
        QCOMPARE(bars->max() + " to " + bars->min(), "cpu0 before to cpu3 after");
    }

    void theTimelineAndTheReportExport()
    {
        User user;
        user.dropBytes("t", kernelTrace());
        for (const auto& [command, name, mark] : {std::tuple{"Export timeline", "t.png", "PNG"},
                                                  {"Export timeline", "t.svg", "irq9:dev"},
                                                  {"Export timeline", "t.pdf", "%PDF"},
                                                  {"Export report", "t.html", "data:image/png"}}) {
            user.choose(command);
            user.answerFile(user.folder.filePath(name));
            VERIFY_HAS(contentOf(user.folder.filePath(name)).c_str(), mark);
        }

        user.choose("Copy timeline as image");
        QCOMPARE(QGuiApplication::clipboard()->image().size(), user.timeline.scene().size);
        user.session.save(user.folder.filePath("t"), "oops");
        User::settle();
        QCOMPARE(contentOf(user.folder.filePath("t")), kernelTrace());
    }

    void versionOneSettingsAreKept()
    {
        QDir(qEnvironmentVariable("XDG_CONFIG_HOME")).mkpath("tickscope");
        writeBytes(qEnvironmentVariable("XDG_CONFIG_HOME") + "/tickscope/tickscope.ini",
                   contentOf(sourcePath("tests/data/version-1.ini")));
        User user;
        user.dropBytes("t", kernelTrace());
        QCOMPARE(Settings().earlierValues(idleStatesOption), QStringList{"POLL,C1:2"});
        QVERIFY(user.session.workspace.highlightedItems().empty());
        QCOMPARE(user.session.rows.state().order, RowArrangement::Order::Pid);
        QCOMPARE(Settings().recentFiles().size(), 3);
    }

    void everyControlHasAName()
    {
        User user;
        user.dropBytes("t", specimens().at("ftrace"));
        for (const Analysis* analysis : offeredAnalyses(user.session.workspace.traces())) {
            user.window.docks().raise(*analysis);
            User::settle();
        }
        for (QWidget* widget : user.window.findChildren<QWidget*>()) {
            const bool isField = qobject_cast<QLineEdit*>(widget) || qobject_cast<QAbstractSpinBox*>(widget)
                              || qobject_cast<QTableView*>(widget) || qobject_cast<QComboBox*>(widget);
            const bool isPartOfField =
                qobject_cast<QAbstractSpinBox*>(widget->parent()) || qobject_cast<QComboBox*>(widget->parent());
            if (isField && !isPartOfField)
                QVERIFY2(!widget->accessibleName().isEmpty(), widget->metaObject()->className());
        }
    }

    void theProgramTakesAScreenshot()
    {
        const QTemporaryDir folder;
        const QStringList arguments{samplePath("kernel.txt.xz"), "--from", "7.3",    "--to",     "7.4",
                                    "--irq-threshold",           "200",    "--size", "1366x768", "--screenshot",
                                    folder.filePath("s.png")};
        QCOMPARE(runProcess("tickscope", arguments).status, 0);
        QCOMPARE(QImage(folder.filePath("s.png")).size(), QSize(1366, 768));
        QCOMPARE(runProcess("tickscope", {folder.filePath("none"), "--screenshot", folder.filePath("none.png")}).status,
                 3);
        QVERIFY(!QFile::exists(folder.filePath("none.png")));

        writeBytes(folder.filePath("t"), kernelTrace());
        for (const auto& [name, start] : {std::pair{"s.svg", "<?xml"}, {"s.pdf", "%PDF"}}) {
            runProcess("tickscope", {folder.filePath("t"), "--screenshot", folder.filePath(name)});
            QVERIFY(contentOf(folder.filePath(name)).starts_with(start));
        }
    }

    void aBudgetsOffenderIsSelected()
    {
        User user;
        user.dropBytes("t", kernelTrace());
        selectByPath(user.session, "thread/pump:1");
        User::settle();
        QVERIFY(user.details().startsWith("pump:1"));

        const TimeRange irq{Script::time(1000), Script::time(2500)};
        user.session.selection.setRange(irq);
        selectByPath(user.session, "irq/irq9:dev");
        QCOMPARE(user.session.selection.item().value_or(Item{}).location.range, irq);
        VERIFY_HAS(failureOf([&] { selectByPath(user.session, "irq/none"); }), "there is no row 'irq/none'");
    }

    void theWorstWaitIsTheLatestCycle()
    {
        User user;
        user.drop({samplePath("kernel.txt.xz")});
        User::settle();
        selectByPath(user.session, "thread/cyclictest:165");
        user.press("L");
        QVERIFY(user.session.selection.item().value_or(Item{}).location.range.touches({7'357'000'000, 7'365'000'000}));

        const QStringList stages{"report", samplePath("kernel.txt.xz"), "--table", "wait-stages", "--pid", "165"};
        VERIFY_HAS(runCli(stages).output, "timer");
        QCOMPARE(runCli(stages + QStringList{"--at", "7.360"}).output, runCli(stages).output);
    }
};

const Suite<TestCases> caseSuite("cases");

} // namespace tickscope

#include "tst_cases.moc"
