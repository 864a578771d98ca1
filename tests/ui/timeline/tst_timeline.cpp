#include "common/theme.h"
#include "timeline/ruler.h"
#include "ui/user.h"

#include <QAbstractItemModelTester>
#include <QClipboard>
#include <QDockWidget>
#include <QGuiApplication>
#include <QHeaderView>
#include <QImage>
#include <QLineEdit>
#include <QObject>
#include <QPoint>
#include <QRegularExpression>
#include <QSignalSpy>
#include <QString>
#include <QTableView>
#include <QTest>
#include <QToolBar>
#include <QWidget>
#include <QWidgetList>

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

namespace tickscope {

namespace {

/// t1 runs to 4000 with a slow irq in it, then t2, which t1 woke at 3000.
std::string smallTrace()
{
    return Script()
        .change(0, 0, 0, 'R', 1)
        .irq(1000, 2500, 0)
        .wake(3000, 0, 1, 2)
        .change(4000, 0, 1, 'S', 2)
        .irq(5000, 5100, 0, 3)
        .change(10'000, 0, 2, 'S', 0)
        .text();
}

bool isNear(Nanos time, double micros)
{
    return std::abs(time - Script::time(micros)) < 30'000;
}

} // namespace

class TestTimeline : public QObject {
    Q_OBJECT

private slots:
    void fromDropToExportItAgreesWithTheCommandLine()
    {
        User user;
        const QString path = samplePath("kernel.txt.xz");
        user.drop({path});
        User::settle();
        QTableView* processes = user.table("processes");
        const QAbstractItemModelTester tester(processes->model());
        QCOMPARE(User::cell(processes, 0, "Name"), "vector236:local_timer");

        const Nanos whole = user.session.viewport.range().length();
        user.wheel(user.pointAt("cpu1 thread", 8'900'000'000), 4, Qt::ControlModifier);
        QVERIFY(user.session.viewport.range().length() < whole / 3);
        user.drag(user.pointAt("cpu1 thread", 8'800'000'000), user.pointAt("cpu1 thread", 9'000'000'000));
        QCOMPARE(User::cell(processes, 0, "Name"), "hackbench");

        const TimeRange range = user.session.selection.range().value_or(TimeRange{});
        for (const char* table : {"processes", "cstates", "irqs", "wakeups"})
            QCOMPARE(user.exported(user.table(table)),
                     runCli({"report", path, "--table", table, "--format", "csv", "--from",
                             formatScaled(range.begin, 9).c_str(), "--to", formatScaled(range.end, 9).c_str()})
                         .output);

        for (const char* key : {"Esc", "0", "N", "N", "N", "N", "Shift+N"})
            user.press(key);
        QCOMPARE(user.status(), "Highlight 3 of 88");
        user.type(user.window.findChild<QToolBar*>("toolbar")->findChild<QWidget*>("irq-threshold"), "5000");
        const Workspace& workspace = user.session.workspace;
        const auto isOfIrq = [&](const Item& item) { return workspace.row(*item.row()).kind.name() == "irq"; };
        QCOMPARE(qsizetype(std::ranges::count_if(workspace.highlightedItems(), isOfIrq)),
                 runCli({"report", path, "--table", "irq-latency", "--irq-threshold", "5000"}).output.count('\n') - 1);
    }

    void init() { User::forgetSettings(); }

    void aRangeIsDraggedByItsEdgesAndItsBody()
    {
        User user;
        user.dropBytes("t", smallTrace());
        const auto at = [&](double micros) { return user.pointAt("t1:1", Script::time(micros)); };
        const auto range = [&] { return user.session.selection.range().value_or(TimeRange{}); };
        user.drag(at(3000), at(2000));
        user.drag(at(3000), at(5000));
        QVERIFY(isNear(range().begin, 2000) && isNear(range().end, 5000));
        user.drag(at(3000), at(4000));
        QVERIFY(isNear(range().begin, 3000) && isNear(range().end, 6000));
        QTest::mouseDClick(&user.timeline, Qt::LeftButton, {}, user.pointAt("t2:2", Script::time(8000)));
        QCOMPARE(range(), (TimeRange{Script::time(4000), Script::time(10'000)}));
    }

    void theTableFollowsADragBeforeItEnds()
    {
        User user;
        user.dropBytes("t", smallTrace());
        QTableView* processes = user.table("processes");
        QTest::mousePress(&user.timeline, Qt::LeftButton, {}, user.pointAt("t1:1", Script::time(100)));
        QTest::mouseMove(&user.timeline, user.pointAt("t1:1", Script::time(900)));
        User::settle();
        QCOMPARE(User::cell(processes, 0, "CPU share"), "100.00 %");
        QTest::mouseRelease(&user.timeline, Qt::LeftButton);
    }

    void keysZoomToNanosecondsPanAndGoBack()
    {
        User user;
        user.dropBytes("t", smallTrace());
        const Viewport& view = user.session.viewport;
        for (int step = 0; step < 40; ++step)
            user.press("W");
        QCOMPARE(view.range().length(), 10);
        const TimeRange before = view.range();
        user.press("D");
        QVERIFY(view.range().begin > before.begin);
        user.press("A");
        user.press("0");
        QCOMPARE(view.range(), view.bounds());
        user.press("Alt+Left");
        QCOMPARE(view.range(), before);
        user.drag({600, 100}, {1200, 100}, Qt::MiddleButton);
        QVERIFY(view.range().begin < before.begin);
    }

    void downGoesToACalleeAndNotIntoTheNextCall()
    {
        User user;
        user.dropBytes("t.json", R"([{"ph":"X","pid":1,"tid":1,"name":"a","ts":100,"dur":10},
                                     {"ph":"X","pid":1,"tid":1,"name":"b","ts":110,"dur":10},
                                     {"ph":"X","pid":1,"tid":1,"name":"c","ts":110,"dur":5}])");
        const std::vector<Row>& rows = user.session.workspace.traces().at(0).trace->rows;
        const auto calls = std::ranges::find_if(rows, [](const Row& row) { return row.calls != nullptr; });
        QVERIFY(calls != rows.end());
        const auto call = [&](TimeRange range, std::uint32_t depth) {
            return Item{0, {range, RowId(calls - rows.begin()), depth}};
        };
        const Item c = call({110'000, 115'000}, 1);

        user.session.selection.setItem(call({100'000, 110'000}, 0));
        user.choose("Select the row below");
        QVERIFY(user.session.selection.item() != c);
        user.session.selection.setItem(call({110'000, 120'000}, 0));
        user.choose("Select the row below");
        QVERIFY(user.session.selection.item() == c);
    }

    void wideLabelsGiveWayInANarrowWindow()
    {
        User user;
        user.dropBytes("t", smallTrace());
        const Scene& scene = user.timeline.scene();
        user.drag({scene.labelWidth - 2, 100}, {950, 100});
        QVERIFY(scene.labelWidth >= 950);

        user.window.resize(900, 950);
        User::settle();
        QVERIFY(scene.labelWidth <= user.timeline.width() * 2 / 3);
    }

    void aClickIsExplained()
    {
        User user;
        user.dropBytes("t", smallTrace());
        user.click(user.pointAt("t2:2", Script::time(3500)));
        for (const char* part : {"Waited 1.000 ms for cpu0", "t1:1 at priority 120", "sched_waking: comm=t2"})
            VERIFY_HAS(user.details(), part);
        user.press("K");
        QCOMPARE(user.session.workspace.row(user.session.selection.rows().at(0)).name, "t1");
        user.press("0");
        user.click(user.pointAt("irq9:dev", Script::time(2000)));
        VERIFY_HAS(user.details(), "It interrupted");
        user.click(user.pointAt("cpu0 thread", Script::time(500)));
        VERIFY_HAS(user.details(), "S (asleep)");
        user.click({100, user.pointAt("cpu0 thread", 0).y()});
        VERIFY_HAS(user.details(), "10.00 ms of cpu0");
    }

    void theWakeChainIsDrawnWithoutDetails()
    {
        Session session;
        Timeline timeline(session);
        timeline.resize(1000, 400);
        timeline.show();
        session.workspace.setTraces({{loadBytes(smallTrace(), {.keepsSource = true})}}, {});
        session.viewport.jumpTo(session.viewport.bounds());
        User::settle();

        const std::vector<Row>& rows = session.workspace.traces().front().trace->rows;
        const auto woken = std::ranges::find(rows, "thread/t2:2", &Row::path);
        QVERIFY(woken != rows.end());
        const Location wait{{Script::time(3000), Script::time(4000)}, RowId(woken - rows.begin())};

        const QSignalSpy finished(&session.explainer, &ItemExplainer::finished);
        session.selection.setItem(Item{0, wait});
        User::settle();
        QCOMPARE(finished.size(), 1);
        QVERIFY(session.explainer.result().has_value());
        QCOMPARE(session.selection.chain().arrows.size(), 1U);

        // The item stays selected, so the arrow is all that the two pictures can differ in.
        const QImage withChain = timeline.grab().toImage();
        session.selection.setChain({});
        User::settle();
        QVERIFY(timeline.grab().toImage() != withChain);

        session.selection.setItem(std::nullopt);
        QVERIFY(!session.explainer.result().has_value());
    }

    void rowsAndTheTableSelectEachOther()
    {
        User user;
        user.dropBytes("t", smallTrace());
        QTableView* processes = user.table("processes");
        user.clickRow(processes, 1);
        QCOMPARE(user.session.workspace.row(user.session.selection.rows().at(0)).name, "t1");

        processes->setFocus();
        user.press("Up");
        QCOMPARE(user.session.workspace.row(user.session.selection.rows().at(0)).name, "t2");
        user.press("End");
        QCOMPARE(processes->currentIndex().row(), 3);
        user.press("Home");
        user.click({100, user.pointAt("irq3:dev", 0).y()});
        QCOMPARE(User::cell(processes, processes->currentIndex().row(), "Name"), "irq3:dev");
    }

    void aSpanSelectsTheRowThatCountsIt()
    {
        User user;
        user.dropBytes(
            "t", Script().idle(0, 0, -1).idle(100, 0, 1).idle(200, 0, -1).idle(300, 0, 2).idle(400, 0, -1).text());
        QTableView* states = user.table("cstates");
        for (const auto& [micros, state] : {std::pair{350, "2"}, {150, "1"}, {250, "active"}}) {
            user.click(user.pointAt("cpu0 C-state", Script::time(micros)));
            QCOMPARE(User::cell(states, states->currentIndex().row(), "C-state"), state);
        }
    }

    void aPanelThatIsCoveredLeavesTheKeyboardToTheTimeline()
    {
        User user;
        user.dropBytes("t", smallTrace());
        user.clickRow(user.table("processes"), 0);
        user.window.findChild<QDockWidget*>("Interrupts")->raise();
        User::settle();
        QCOMPARE(user.window.focusWidget(), &user.timeline);
    }

    void aThresholdActsWhileItIsTyped()
    {
        User user;
        user.dropBytes("t", smallTrace());
        auto* field = user.window.findChild<QToolBar*>("toolbar")->findChild<QWidget*>("irq-threshold");
        QTest::keySequence(field, QKeySequence::SelectAll);
        QTest::keyClicks(field, "0.05");
        QCOMPARE(user.session.workspace.options().values().at("irq-threshold"), "0.05");
    }

    void detailsListsTheLargestParts()
    {
        Script script;
        script.change(0, 0, 0, 'R', 1);
        for (int irq = 1; irq <= 15; ++irq)
            script.irq(20 * irq, 20 * irq + irq, 0, irq);
        User user;
        user.dropBytes("t", script.change(400, 0, 1, 'S', 0).irq(5390, 5400, 0).text());
        user.click({100, user.pointAt("t1:1", 0).y()});
        VERIFY_HAS(user.details(), "5.000 ms asleep");
        VERIFY_HAS(user.details(), "and 15.00 µs in 5 more");
    }

    void enterChoosesTheRowThatItGoesTo()
    {
        User user;
        user.dropBytes("t", smallTrace());
        QTableView* latencies = user.table("wakeup-latency");
        latencies->setFocus(Qt::TabFocusReason);
        user.press("Return");
        QCOMPARE(latencies->selectionModel()->selectedRows().size(), 1);
        VERIFY_HAS(user.details(), "Waited 1.000 ms");
    }

    void tabGoesRoundTheWholeWindow()
    {
        User user;
        user.dropBytes("t", smallTrace());
        QTableView* processes = user.table("processes");
        user.timeline.setFocus();
        QWidgetList stops;
        do {
            user.press("Tab");
            stops << user.window.focusWidget();
        } while (stops.back() != &user.timeline && stops.size() < 50);
        QCOMPARE(stops.back(), &user.timeline);
        // Between the two is the button that copies Details.
        QCOMPARE(stops.value(stops.indexOf(processes) + 2)->accessibleName(), "Details");
        QVERIFY(stops.contains(user.window.findChild<QWidget*>("processes")->findChild<QLineEdit*>()));
    }

    void theTimelinesKeyboardExportsTheTableInSight()
    {
        User user;
        user.dropBytes("t", smallTrace());
        user.type(user.table("processes")->window()->findChild<QWidget*>("processes")->findChild<QLineEdit*>(), "pid2");
        user.timeline.setFocus();
        user.press("Ctrl+E");
        user.answerFile(user.folder.filePath("t.csv"));
        VERIFY_HAS(user.status(), "Saved");
        QCOMPARE(QString::fromStdString(contentOf(user.folder.filePath("t.csv"))).section('\n', 1),
                 "thread,t2,2,5900.000,59.000,100.000,1000.000,1,,0.000\n");
    }

    void rowsAreFilteredFoldedHiddenAndPinned()
    {
        User user;
        user.dropBytes("t", smallTrace());
        QCOMPARE(user.rowNames().join(','), "CPUs,cpu0,Worth a look,irq9:dev,Threads,t2:2,t1:1,Interrupts,irq3:dev");
        user.click({40, user.pointAt("CPUs", 0).y()});
        user.choose("Name");
        user.click({100, user.pointAt("irq3:dev", 0).y()});
        user.press("H");
        user.click({100, user.pointAt("t2:2", 0).y()});
        user.press("P");
        QCOMPARE(user.rowNames().join(','), "t2:2,CPUs,Worth a look,irq9:dev,Threads,t1:1");
        user.click({100, user.pointAt("t1:1", 0).y()});
        user.press("I");
        QCOMPARE(user.rowNames().join(','), "t2:2,Threads,t1:1");
        user.press("U");
        user.press("/");
        user.type(user.window.focusWidget(), "IRQ");
        QCOMPARE(user.rowNames().join(','), "t2:2,Interrupts,irq3:dev,irq9:dev");
        user.session.viewport.jumpTo({Script::time(4500), Script::time(6000)});
        user.press("E");
        QCOMPARE(user.rowNames().join(','), "t2:2,Interrupts,irq3:dev");
    }

    void aHighlightIsRedAtAnyZoom()
    {
        User user;
        Script script;
        for (int time = 0; time < 1'000'000'000; time += 100'000)
            script.irq(time, time + (time == 500'000'000 ? 1001 : 900), 0);
        user.dropBytes("t", script.text());
        const QPoint point = user.pointAt("irq9:dev", Script::time(500'000'000));
        const QImage image = user.timeline.grab().toImage();
        QCOMPARE(image.pixelColor(point), Theme(user.timeline.palette()).highlight);
        QVERIFY(image.pixelColor(point + QPoint(6, 0)) != image.pixelColor(point));
    }

    void amongThousandsOfHighlightsNoneVanishesAndTheWorstStandsOut()
    {
        User user;
        Script script;
        for (int time = 0; time < 500'000'000; time += 100'000)
            script.irq(time, time + (time == 400'000'000 ? 50'000 : 1001), 0);
        user.dropBytes("t", script.text());
        const QPoint worst = user.pointAt("irq9:dev", Script::time(400'000'000)) + QPoint(1, 4);
        const QPoint other = user.pointAt("irq9:dev", Script::time(250'000'000)) + QPoint(0, 4);
        const QImage image = user.timeline.grab().toImage();
        const Theme theme(user.timeline.palette());
        QCOMPARE(image.pixelColor(worst), theme.highlight);
        QCOMPARE(image.pixelColor(other - QPoint(0, 7)), theme.lesserHighlight);
        QVERIFY(image.pixelColor(other) != theme.highlight && image.pixelColor(other) != theme.lesserHighlight);
    }

    void aCpuIsOneLineThatAClickUnfolds()
    {
        User user;
        user.dropBytes("t", smallTrace());
        user.click(user.pointAt("cpu0 thread", Script::time(7000)));
        VERIFY_HAS(user.details(), "t2:2");
        user.click(user.pointAt("cpu0 interrupts", Script::time(2000)));
        VERIFY_HAS(user.details(), "irq9:dev ran for 1.500 ms on cpu0, and interrupted t1:1.");

        user.click({100, user.pointAt("cpu0", 0).y()});
        QCOMPARE(user.rowNames().mid(0, 4).join(','), "CPUs,cpu0,cpu0 thread,cpu0 interrupts");
        user.click({100, user.pointAt("cpu0", 0).y()});
        QCOMPARE(user.rowNames().mid(0, 3).join(','), "CPUs,cpu0,Worth a look");
    }

    void threadsAreOnTheFirstScreenHoweverManyTheCpus()
    {
        for (const int cpus : {8, 48, 256}) {
            Script script;
            for (int cpu = 0; cpu < cpus; ++cpu)
                script.idle(0, cpu, 1).change(1, cpu, 0, 'R', cpu + 1).change(1000 + cpu, cpu, cpu + 1, 'S', 0);

            User user;
            user.window.resize(1366, 768);
            user.dropBytes("t", script.text());
            const QStringList names = user.rowNames();
            const auto busiest = names.indexOf(QString("t%1:%1").arg(cpus));
            QCOMPARE(names.value(busiest - 1), "Threads");
            QVERIFY(busiest + 3 < std::ssize(user.timeline.scene().visibleLines(false)));
            QVERIFY(names.contains(QString("cpu%1").arg(cpus - 1)));

            // Going to a CPU that is left out brings the others back.
            user.pointAt("cpu0 thread", 0);
            QVERIFY(user.rowNames().contains("cpu1"));
        }
    }

    void theTotalsAreOfThreadsAndOfInterrupts()
    {
        User user;
        user.dropBytes("t", smallTrace() + Script().change(10'000, 1, 0, 'R', 3).text());
        QCOMPARE(User::cell(user.table("processes"), 2, "Pid"), "");
        const auto* totals = user.window.findChild<QWidget*>("processes")->findChild<QWidget*>("totals");
        VERIFY_HAS(totals->accessibleName(),
                   QRegularExpression("^Threads: 42.0 % of 2 CPUs 8.400 ms.* Interrupts: 8.0 %"));
    }

    void theRulerStaysShortOnAnEpochClock()
    {
        const Ruler plain = makeRuler({6'490'000'000, 7'600'000'000}, TimeUnit::Nanoseconds, 3);
        QCOMPARE(plain.marks.at(0).label, "6.5 s");
        const Ruler epoch = makeRuler({1'790'000'000'000'000'015, 1'790'000'000'000'000'100}, TimeUnit::Nanoseconds, 5);
        QCOMPARE(epoch.origin, 1'790'000'000'000'000'000);
        QCOMPARE(epoch.marks.at(0).label, "+20 ns");
    }

    void aTableSortsFiltersAndCopies()
    {
        User user;
        user.dropBytes("t", smallTrace());
        QTableView* irqs = user.table("irqs");
        QTest::mouseClick(irqs->horizontalHeader()->viewport(), Qt::LeftButton, {}, {15, 5});
        User::settle();
        QCOMPARE(User::cell(irqs, 0, "Interrupt"), "irq3:dev");
        user.type(user.window.findChild<QWidget*>("irqs")->findChild<QLineEdit*>(), "irq9");
        irqs->setFocus();
        user.press("Ctrl+C");
        QCOMPARE(QGuiApplication::clipboard()->text().section('\n', 1),
                 "irq9:dev\t1\t1500.000\t1500.000\t1500.000\t1500.000\t1500.000\t1\t1500.000\n");
        user.session.viewport.jumpTo({Script::time(8000), Script::time(8010)});
        user.clickRow(user.table("irq-latency"), 0, true);
        QVERIFY(user.session.viewport.range().contains(Script::time(1000)));
    }
};

const Suite<TestTimeline> timelineSuite("timeline");

} // namespace tickscope

#include "tst_timeline.moc"
