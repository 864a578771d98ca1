#include "analysis/rhythm/bounds.h"
#include "formats/format.h"
#include "panels/flameview.h"
#include "panels/overtimepane.h"
#include "ui/user.h"
#include "window/docks.h"

#include <QApplication>
#include <QComboBox>
#include <QContextMenuEvent>
#include <QLabel>
#include <QLineEdit>
#include <QMenu>
#include <QPushButton>
#include <QTabWidget>
#include <QTableView>
#include <QTest>

namespace tickscope {

namespace {

/// Task a runs loop(read, filter) twice, and the second read is the longer. Task b runs chore once.
constexpr std::string_view twoTasks =
    "time_us,event,name,task,value\n"
    "0,E,loop,a\n10,E,read,a\n110,X,read,a\n120,E,filter,a\n170,X,filter,a\n200,X,loop,a\n"
    "300,E,chore,b\n350,level,queue,,3\n400,X,chore,b\n450,level,queue,,9\n"
    "1000,E,loop,a\n1010,E,read,a\n1310,X,read,a\n1320,E,filter,a\n1370,X,filter,a\n1400,X,loop,a\n";

struct FlameUser : User {
    explicit FlameUser(std::string_view trace = twoTasks)
    {
        dropBytes("trace", trace);
        showGraph();
    }

    void showGraph()
    {
        window.docks().raise("Flame graph");
        settle();
        graph = window.findChild<FlameGraphView*>();
    }

    const MergedTree& tree() const { return *graph->look().tree; }
    std::uint32_t nodeOf(const std::vector<std::string>& path) const { return tree().nearest(path); }
    QString label(const char* name) const { return window.findChild<QLabel*>(name)->text(); }
    TimeRange selected() const { return session.selection.item().value_or(Item()).location.range; }

    FlameGraphView* graph = nullptr;
};

/// Right-clicks, and chooses from the menu that opens.
void chooseAt(QWidget* widget, QPoint point, const QString& command)
{
    QContextMenuEvent event(QContextMenuEvent::Mouse, point, widget->mapToGlobal(point));
    QApplication::sendEvent(widget, &event);
    auto* menu = qobject_cast<QMenu*>(QApplication::activePopupWidget());
    QVERIFY(menu);
    const QList<QAction*> actions = menu->actions();
    const auto found = std::ranges::find_if(
        actions, [&](const QAction* action) { return action->text().remove('&').startsWith(command); });
    QVERIFY2(found != actions.end(), qPrintable(command));
    QTest::mouseClick(menu, Qt::LeftButton, {}, menu->actionGeometry(*found).center());
    User::settle();
}

} // namespace

class TestFlame : public QObject {
    Q_OBJECT

private slots:
    void theMouseZoomsPointsAndGoesToTheLongestInstance()
    {
        FlameUser user;
        QWidget* viewport = user.graph->viewport();
        const std::uint32_t read = user.nodeOf({"loop", "read"});
        QVERIFY(std::abs(user.graph->boxOf(read).width() - viewport->width() * 4 / 7) <= 2);

        QTest::mouseMove(viewport, user.graph->boxOf(read).center());
        QTRY_COMPARE(user.label("flame-figures"), "read: 400.0 µs (57.1 %), 400.0 µs of its own, in 2 calls");
        QTest::mouseClick(viewport, Qt::LeftButton, {}, user.graph->boxOf(read).center());
        QCOMPARE(user.graph->boxOf(read).width(), viewport->width() - 1);
        QVERIFY(user.graph->boxOf(user.nodeOf({"chore"})).isEmpty());

        QTest::mouseDClick(viewport, Qt::LeftButton, {}, user.graph->boxOf(read).center());
        User::settle();
        QCOMPARE(user.selected(), (TimeRange{1'010'000, 1'310'000}));
        QCOMPARE(user.status(), "read: 2 of 2");

        // The instance's row is selected with it, which must not narrow the graph to that thread.
        QCOMPARE(user.tree().nodes.front().total, 700'000);
    }

    void theKeyboardDoesTheSame()
    {
        FlameUser user;
        for (const char* key : {"Down", "Down", "Right", "Space"})
            user.press(key);
        QCOMPARE(user.graph->look().focus, user.nodeOf({"loop", "filter"}));
        user.press("Return");
        QCOMPARE(user.selected(), (TimeRange{120'000, 170'000}));
        user.press("Backspace");
        QCOMPARE(user.graph->look().focus, user.nodeOf({"loop"}));
        user.press("Right");
        QCOMPARE(user.graph->current(), user.nodeOf({"chore"}));
        QVERIFY(!user.graph->boxOf(user.graph->current()).isEmpty());
    }

    void itFollowsTheRangeAndTheThreadsAndLightsASearch()
    {
        FlameUser user;
        user.type(user.window.findChild<QWidget*>("flame-search"), "E");
        QCOMPARE(user.label("flame-matched"), "3 frames match, with 600.0 µs (85.7 %)");

        user.session.selection.setRange(TimeRange{50'000, 350'000});
        User::settle();
        QCOMPARE(user.tree().nodes.front().total, 200'000);
        user.click({20, user.pointAt("b", 0).y()});
        QCOMPARE(user.tree().nodes.size(), 2U);
        QCOMPARE(user.tree().nodes.front().total, 50'000);
    }

    void itExportsAndShowsTheChangeAgainstABaseline()
    {
        FlameUser user;
        user.session.selection.setRange(TimeRange{0, 400'000});
        user.choose("Keep selection as baseline");
        user.session.selection.setRange(TimeRange{1'000'000, 1'400'000});
        user.showGraph();
        VERIFY_HAS(user.label("flame-matched"), "Gone: chore (100.0 µs)");

        chooseAt(user.graph->viewport(), user.graph->boxOf(1).center(), "Export as SVG");
        user.answerFile(user.folder.filePath("flame.svg"));
        VERIFY_HAS(contentOf(user.folder.filePath("flame.svg")).c_str(), ">read  +200 %</text>");
    }

    void theTreesAndAFunctionsNeighboursAreTables()
    {
        FlameUser user;
        chooseAt(user.graph->viewport(), user.graph->boxOf(user.nodeOf({"loop"})).center(), "Callers and callees");
        const auto* neighbours = user.window.findChild<QWidget*>("callers")->findChild<QTableView*>();
        QVERIFY(neighbours->isVisible());
        QCOMPARE(User::cell(neighbours, 0, "Function"), "read");

        QTableView* bottomUp = user.table("bottom-up");
        QCOMPARE(bottomUp->model()->rowCount(), 4);
        user.clickRow(bottomUp, 0, true);
        QCOMPARE(user.selected(), (TimeRange{1'010'000, 1'310'000}));
        QCOMPARE(User::cell(user.table("merged-tree"), 0, "Own time"), "100.0 µs");
    }

    void aSampleIsAMarkWhoseStackIsInDetails()
    {
        FlameUser user("app 7 [000] 1.000000: 1 cpu-clock: \n\t 10 leaf+0x1 (/a)\n\t 20 main+0x2 (/a)\n\n"
                       "app 7 [000] 1.001000: 1 cpu-clock: \n\t 30 twig+0x1 (/a)\n\t 20 main+0x2 (/a)\n\n"
                       "app 7 [000] 1.002000: 1 cpu-clock: \n\t 20 main+0x2 (/a)\n\n");
        user.click(user.pointAt("app:7", 1'001'000'000));
        VERIFY_HAS(user.details(), "Stack\ntwig\nmain");
    }

    void aLimitAndADeadlineAreSetOnTheTimeline()
    {
        FlameUser user;
        chooseAt(&user.timeline, user.pointAt("queue", 400'000), "Set a limit");
        user.answerText("8");
        QCOMPARE(User::cell(user.table("limit-misses"), 0, "Value"), "9.000");

        chooseAt(&user.timeline, user.pointAt("a", 50'000, 1), "Set a deadline");
        user.answerText("0.2ms");
        QCOMPARE(std::string(user.session.workspace.options().text(deadlineOption)).c_str(), "read=0.2ms");
        QCOMPARE(user.session.workspace.highlightedItems().size(), 2U);
    }

    void aRowStaysInSightWhenItsNewLimitMovesItUp()
    {
        User user;
        user.drop({samplePath("sof-mtrace.txt"), samplePath("sof-kmsg.txt")});
        User::settle();
        user.wheel({500, 100}, -20);
        chooseAt(&user.timeline, user.pointAt("core 0 peak", 20 * nanosPerSecond), "Set a limit");
        const Scene& scene = user.timeline.scene();
        const int topBefore = scene.layout.scrolling.find(user.session.selection.rows().at(0))->top;
        QVERIFY(scene.scroll > 0);
        user.answerText("90");

        const int top = scene.layout.scrolling.find(user.session.selection.rows().at(0))->top;
        QVERIFY(top < topBefore);
        QVERIFY(top >= scene.scroll);
    }

    void fromAnUnknownLogAndItsElfToTheLatePeriodAndItsCause()
    {
        User user;
        user.drop({samplePath("motor-console.txt.xz"), samplePath("motor.elf.xz")});
        User::settle();
        VERIFY_HAS(user.notice(), "is not a trace that Tickscope recognises");
        user.answer("Describe this log");
        QWidget* dialog = QApplication::activeModalWidget();
        QVERIFY(dialog);

        auto* rate = dialog->findChild<QLineEdit*>("log-clock-hz");
        QTest::keyClicks(rate, "25M");
        User::settle();
        VERIFY_HAS(dialog->findChild<QLabel*>("log-verdict")->text(), "--clock-hz takes");
        QTest::keyClicks(rate, "Hz");
        User::settle();
        VERIFY_HAS(dialog->findChild<QLineEdit*>("log-flags")->text(),
                   "--columns time=1,event=3,name=4 --call-words IN,OUT --clock-hz 25MHz --symbols ");
        QCOMPARE(User::cell(dialog->findChild<QTableView*>("log-preview"), 0, "Name"), "control_loop");
        QTest::keyClick(rate, Qt::Key_Return);
        User::settle();

        QCOMPARE(User::cell(user.table("functions"), 0, "Function"), "control_loop");
        auto* chart = user.window.findChild<QWidget*>("functions")->findChild<OverTimePane*>();
        qobject_cast<QTabWidget*>(chart->parentWidget()->parentWidget())->setCurrentWidget(chart);
        chooseAt(chart, chart->rect().center(), "Set a deadline");
        user.answerText("500");
        QCOMPARE(chart->title(), "control_loop: 1 of 250 over the deadline of 500 µs");

        QTest::mouseClick(chart, Qt::LeftButton, {},
                          chart->positionOf(*std::ranges::find(chart->plot()->points, true, &TimePlot::Point::isMiss)));
        User::settle();
        VERIFY_HAS(user.details().replace(QChar::Nbsp, ' '), "wait_for_bus itself had 410.8 µs of it");
        VERIFY_HAS(user.details(), "motor.c:");

        // The click has given the chart the keyboard.
        user.press("Right");
        VERIFY_HAS(user.details(), "0.138");
        user.press("Up");
        VERIFY_HAS(user.details(), "0.137000600");

        // The view keeps the description, the symbols and the deadline.
        user.choose("Save view");
        user.answerFile(user.folder.filePath("motor.tickscope"));
        user.choose("Close");
        user.drop({user.folder.filePath("motor.tickscope")});
        User::settle();
        QCOMPARE(User::cell(user.table("deadlines"), 0, "Misses"), "1");
    }

    void anElfThatIsDroppedLaterNamesTheOpenLog()
    {
        FlameUser user("ticks,event,address\n0,>,0x531\n9,<,0x531\n");
        QCOMPARE(user.tree().nameOf(1).c_str(), "0x531");
        user.drop({samplePath("motor.elf.xz")});
        User::settle();
        user.showGraph();
        QCOMPARE(user.tree().nameOf(1).c_str(), "control_loop");

        user.choose("Describe this log");
        QApplication::activeModalWidget()->findChild<QComboBox*>("log-unit")->setCurrentText("Microseconds");
        User::settle();
        user.answer("Open");
        QCOMPARE(User::cell(user.table("functions"), 0, "Total time"), "9.000 µs");
    }
};

const Suite<TestFlame> flameSuite("flame");

} // namespace tickscope

#include "tst_flame.moc"
