#include "analysis/profile/pathtables.h"
#include "catalog/tables.h"
#include "common/theme.h"
#include "panels/charts.h"
#include "panels/diagramview.h"
#include "ui/user.h"

#include <QAbstractAxis>
#include <QApplication>
#include <QBarSeries>
#include <QBarSet>
#include <QChart>
#include <QChartView>
#include <QLabel>
#include <QObject>
#include <QPointF>
#include <QRegularExpression>
#include <QScopeGuard>
#include <QSpinBox>
#include <QString>
#include <QTabWidget>
#include <QTableView>
#include <QTest>
#include <QWidget>

#include <cstdlib>
#include <string>

namespace tickscope {

namespace {

/// a(b) three times, the last of them slow, and then a(c).
std::string callTrace()
{
    return Script()
        .calls(0, 7, "a(b)")
        .calls(10, 7, "a(b)")
        .calls(20, 7, "a(b(")
        .calls(60, 7, "))")
        .calls(70, 7, "a(c)")
        .calls(100, 7, "z")
        .text();
}

QTableView* treeOf(const User& user)
{
    return user.window.findChild<QWidget*>("scenario-tree")->findChild<QTableView*>();
}

template <typename Widget>
Widget* showBesideScenarios(const User& user)
{
    auto* widget = user.window.findChild<QWidget*>("scenarios")->findChild<Widget*>();
    qobject_cast<QTabWidget*>(widget->parent()->parent())->setCurrentWidget(widget);
    User::settle();
    return widget;
}

std::size_t litCount(const User& user)
{
    const auto& sampleMarks = user.session.selection.sampleMarks();
    return sampleMarks ? sampleMarks->distribution.samples.size() : 0;
}

} // namespace

class TestCalls : public QObject {
    Q_OBJECT

private slots:
    void aScenarioLeadsToItsCalls()
    {
        User user;
        user.dropBytes("t", callTrace());
        user.clickRow(user.table("scenarios"), 0);
        QCOMPARE(litCount(user), 3U);
        QCOMPARE(User::cell(treeOf(user), 1, "Function"), "b");
        user.clickRow(treeOf(user), 1);
        user.press("]");
        user.press("]");
        QCOMPARE(user.status(), "b in scenario 1: 2 of 3");

        auto* chart = showBesideScenarios<HistogramChart>(user)->findChild<QChartView*>();
        auto* bars = qobject_cast<QBarSeries*>(chart->chart()->series().at(0));
        QTest::mouseClick(
            chart->viewport(), Qt::LeftButton, {},
            chart->chart()->mapToPosition(QPointF(bars->barSets().at(0)->count() - 1, 0.5), bars).toPoint());
        User::settle();
        QCOMPARE(litCount(user), 1U);
        QCOMPARE(user.session.selection.item().value_or(Item{}).location.range.begin, Script::time(21));
    }

    void aHistogramsCountsNeverRunTogether()
    {
        HistogramChart::Data data;
        for (Nanos low = 1; low <= 12; ++low)
            data.histogram.bins.push_back({.low = low, .high = low + 1, .counts = {150, 210}});
        HistogramChart histogram;
        histogram.setData(data);
        histogram.resize(1200, 200);
        histogram.show();

        const QChart* chart = histogram.findChild<QChartView*>()->chart();
        const auto* bars = qobject_cast<QBarSeries*>(chart->series().at(0));
        const QAbstractAxis* counts = chart->axes(Qt::Vertical).at(0);
        QTRY_VERIFY(bars->isLabelsVisible() && !counts->isVisible());
        histogram.resize(300, 200);
        QTRY_VERIFY(!bars->isLabelsVisible() && counts->isVisible());
    }

    void aCallLeadsToItsScenarioAndNode()
    {
        User user;
        user.dropBytes("t", callTrace());
        QTableView* scenarios = user.table("scenarios");
        user.click(user.pointAt("t7:7", Script::time(71.5), 1, "calls"));
        QCOMPARE(User::cell(scenarios, scenarios->currentIndex().row(), "Shape"), "a(c)");
        QCOMPARE(User::cell(treeOf(user), treeOf(user)->currentIndex().row(), "Function"), "c");
        user.click(user.pointAt("scenarios", Script::time(40)));
        QCOMPARE(scenarios->currentIndex().row(), 0);
    }

    void theSlowestRunIsExplained()
    {
        User user;
        user.dropBytes("t", callTrace());
        user.clickRow(user.table("scenarios"), 0);
        user.answer("Go to slowest");
        QCOMPARE(User::cell(treeOf(user), 1, "Remark"), "largest excess");
        user.type(user.window.findChild<QWidget*>("scenario-tree")->findChild<QSpinBox*>(), "2");
        QCOMPARE(User::cell(treeOf(user), 1, "Remark"), "only in 2");
    }

    void aRangeLeavesTheScenariosTheirNumbers()
    {
        User user;
        user.dropBytes("t", callTrace());
        user.clickRow(user.table("scenarios"), 1);
        auto* beside = user.window.findChild<QWidget*>("scenario-tree")->findChild<QSpinBox*>();
        user.type(beside, "3");
        user.session.selection.setRange(TimeRange{Script::time(65), Script::time(101)});
        User::settle();
        QCOMPARE(beside->value(), 3);
        QCOMPARE(User::cell(user.table("scenarios"), 0, "Scenario"), "2");
        QCOMPARE(User::cell(treeOf(user), 0, "Remark"), "only in 3");
        user.click(user.pointAt("scenarios", Script::time(71)));
        VERIFY_HAS(user.details(), "Scenario 2");
    }

    void aRangeLeavesTheScenariosTheirColours()
    {
        User user;
        user.dropBytes("t", callTrace());
        const QPoint first = user.pointAt("scenarios", Script::time(50));
        const auto colour = [&] { return user.timeline.grab().toImage().pixelColor(first).hslHue(); };
        const int before = colour();
        QVERIFY(before > 0);
        user.session.selection.setRange(TimeRange{Script::time(65), Script::time(101)});
        User::settle();
        QVERIFY(std::abs(colour() - before) < 10);
    }

    void theRangeAndTheOptionsRestrictThePanels()
    {
        User user;
        user.dropBytes("t", callTrace());
        QTableView* scenarios = user.table("scenarios");
        user.type(user.window.findChild<QWidget*>("scenarios")->findChild<QWidget*>("depth"), "1");
        QCOMPARE(User::cell(scenarios, 0, "Runs"), "4");
        user.drag(user.pointAt("scenarios", Script::time(5)), user.pointAt("scenarios", Script::time(65)));
        QCOMPARE(User::cell(scenarios, 0, "Runs"), "2");
        user.clickRow(user.table("functions"), 0);
        QCOMPARE(litCount(user), 2U);
    }

    void theDiagramExportsWithoutGraphviz()
    {
        User user;
        user.dropBytes("t", callTrace());
        user.clickRow(user.table("scenarios"), 0);
        showBesideScenarios<DiagramView>(user);
        for (const auto& [name, mark] :
             {std::pair{"d.pdf", "%PDF"}, {"d.svg", ">Scenario 1"}, {"d.dot", "s1_n0 -> s1_n1"}}) {
            user.answer("Export diagram");
            user.answerFile(user.folder.filePath(name));
            VERIFY_HAS(contentOf(user.folder.filePath(name)).c_str(), mark);
        }
    }

    void allScenariosExportToOnePdf()
    {
        User user;
        user.dropBytes("t", callTrace());
        user.table("scenarios");
        user.answer("All");
        user.answerFile(user.folder.filePath("all.pdf"));
        VERIFY_HAS(QString::fromLatin1(QByteArray::fromStdString(contentOf(user.folder.filePath("all.pdf")))),
                   "/Count 3");
    }

    void theDiagramFollowsTheThemeAndLeadsToItsNodes()
    {
        User user;
        user.dropBytes("t", callTrace());
        user.table("scenarios");
        auto* view = showBesideScenarios<DiagramView>(user);
        applyTheme("dark");
        const auto restoreTheme = qScopeGuard([] { applyTheme({}); });
        User::settle();
        QCOMPARE(view->viewport()->grab().toImage().pixelColor(1, 1), Theme(view->palette()).background);
        QVERIFY(Theme(view->palette()).isDark);

        // The sheet ends with a margin around its only row of boxes, the last of which is the callee.
        const QSizeF size = view->sheet()->size();
        QTest::mouseClick(view->viewport(), Qt::LeftButton, {}, view->mapFromScene(QPointF(220, size.height() - 20)));
        User::settle();
        QCOMPARE(user.session.selection.call().value_or(CallChoice{}).position.node, 1U);
    }

    void aDumpOpensOnItsFirstScenarioWithTheRoomThatTheTimelineSpares()
    {
        User user;
        user.window.resize(1366, 768);
        user.drop({samplePath("ring-buffer.txt.xz")});
        User::settle();
        QVERIFY(treeOf(user)->isVisible());
        QCOMPARE(User::cell(treeOf(user), 0, "Function"), "tx_done");
        QCOMPARE(user.session.workspace.traces().at(0).trace->problems.total(), 0U);
        QCOMPARE(user.rowNames(), QStringList{"radio_isr"});
        QVERIFY(user.timeline.height() < 200);

        const QTableView* scenarios = user.table("scenarios");
        const TableColumns& columns = findAnalysis("scenarios")->columns;
        const int shape = int(std::ranges::find(columns, "shape", &TableColumn::name) - columns.begin());
        const QRect cell = scenarios->visualRect(scenarios->model()->index(0, shape));
        QCOMPARE(scenarios->currentIndex().row(), 0);
        QVERIFY(scenarios->viewport()->rect().contains(cell));
        QVERIFY(cell.width() > scenarios->fontMetrics().horizontalAdvance(User::cell(scenarios, 0, "Shape")));

        // The next trace needs the room, and gets it back.
        user.drop({samplePath("kernel.txt.xz")});
        User::settle();
        user.answer("Replace");
        QVERIFY(user.timeline.height() > 300);
    }

    void aRangeInsideACallNamesItAndOffersIt()
    {
        User user;
        user.dropBytes("t", callTrace());
        user.session.selection.setRange(TimeRange{Script::time(30), Script::time(40)});
        const QTableView* functions = user.table("functions");
        VERIFY_HAS(functions->findChild<QLabel*>()->text(), "inside b, which took 39.00 µs");
        user.answer("Select the whole call");
        QCOMPARE(User::cell(functions, 0, "Function"), "a");
    }

    void aScenarioThatIsGoneShowsItsTree()
    {
        User user;
        user.dropBytes("t", callTrace());
        user.session.selection.setRange(TimeRange{Script::time(65), Script::time(80)});
        user.press("Ctrl+B");
        user.session.selection.setRange(TimeRange{Script::time(0), Script::time(64)});
        QTableView* scenarios = user.table("scenarios");
        const int gone = User::cell(scenarios, 0, "Name") == "a(c)" ? 0 : 1;
        QCOMPARE(User::cell(scenarios, gone, "Runs per second\nchange"), "gone");
        user.clickRow(scenarios, gone);
        QCOMPARE(User::cell(treeOf(user), 1, "Function"), "c");
    }

    void everyFormatGoesFromDropToExport()
    {
        for (const auto& [format, bytes] : specimens()) {
            User user;
            const QString path = user.dropBytes("trace", bytes);
            for (const Analysis* analysis : offeredAnalyses(user.session.workspace.traces())) {
                if (analysis == &findingsAnalysis || analysis->panel == &flamePanel)
                    continue;

                const QString name = QString::fromStdString(std::string(analysis->name));
                QTableView* table = user.table(name);
                if (analysis == &mainAnalysis(user.session.workspace.traces()))
                    QCOMPARE(user.exported(table), runCli({"report", path, "--table", name, "--format", "csv"}).output);
                if (table->model()->rowCount() > 0)
                    user.clickRow(table, 0, true);
            }

            QVERIFY(!user.rowNames().isEmpty());
            QCOMPARE(user.notice(), "");
        }
    }

    void aKernelLogNamesTheComponentsLater()
    {
        User user;
        user.drop({samplePath("sof-mtrace.txt")});
        User::settle();
        QCOMPARE(User::cell(user.table("sof"), 0, "Component"), "");
        user.drop({samplePath("sof-kmsg.txt")});
        User::settle();
        VERIFY_HAS(User::cell(user.table("sof"), 0, "Component"), QRegularExpression("^[a-z]"));
    }

    void aClockRateTurnsTicksIntoTime()
    {
        User user;
        user.dropBytes("t", specimens().at("tsc"));
        const Nanos ticks = user.session.workspace.range().length();
        user.choose("Options");
        user.type(QApplication::activeModalWidget()->findChild<QWidget*>("clock-hz"), "500000000");
        QCOMPARE(user.session.workspace.unit(), TimeUnit::Nanoseconds);
        QCOMPARE(user.session.workspace.range().length(), 2 * ticks);
    }
};

const Suite<TestCalls> callSuite("calls");

} // namespace tickscope

#include "tst_calls.moc"
