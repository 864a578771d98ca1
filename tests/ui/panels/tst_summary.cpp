#include "common/theme.h"
#include "ui/user.h"

#include <QClipboard>
#include <QDir>
#include <QDockWidget>
#include <QGuiApplication>
#include <QLabel>
#include <QTabBar>
#include <QTest>

namespace tickscope {

namespace {

const QString castOfWorstCycle = "vector236:local_timer,cyclictest:165,cpu1";

void dropSample(User& user, const QString& name = "kernel.txt.xz")
{
    user.window.resize(1366, 768);
    user.drop({samplePath(name)});
    User::settle();
}

/// All that the panel says, if it is in sight.
QString summary(const User& user)
{
    QStringList texts;
    for (const QLabel* label : user.window.findChild<QWidget*>("findings")->findChildren<QLabel*>()) {
        if (label->isVisible())
            texts << label->text().replace(QChar::Nbsp, ' ');
    }
    return texts.join('\n');
}

QString castOf(const User& user)
{
    QStringList names;
    for (const RowReference row : user.session.rows.state().cast) {
        if (user.timeline.scene().pinnedArea().contains(0, user.timeline.scene().find(row).value().bottom() - 1))
            names << user.session.workspace.row(row).title().c_str();
    }
    return names.join(',');
}

int countPixels(const QImage& image, const QColor& colour)
{
    int count = 0;
    for (int y = 0; y < image.height(); ++y) {
        for (int x = 0; x < image.width(); ++x)
            count += image.pixel(x, y) == colour.rgb() ? 1 : 0;
    }
    return count;
}

} // namespace

class TestSummary : public QObject {
    Q_OBJECT

private slots:
    void theCauseOfTheWorstCycleIsOneClickAwayAndItsPictureTwo()
    {
        User user;
        dropSample(user);
        const QStringList rowsBefore = user.rowNames();
        const TimeRange viewBefore = user.session.viewport.range();
        QCOMPARE(rowsBefore.mid(6, 2).join(','), "Worth a look,cyclictest:165");

        user.answer("Show");
        QCOMPARE(castOf(user), castOfWorstCycle);
        VERIFY_HAS(user.details(), "7.360 ms of it before its timer fired. cpu1 was idle for 7.336 ms of that");
        const QColor timerLate = Theme(user.timeline.palette()).colourOf(SpanStyle::TimerLate);
        QVERIFY(countPixels(user.timeline.grab().toImage(), timerLate) > 2000);

        user.answer("Copy picture");
        QVERIFY(countPixels(QGuiApplication::clipboard()->image(), Palette().colourOf(SpanStyle::TimerLate)) > 20'000);
        user.press("Y");
        VERIFY_HAS(QGuiApplication::clipboard()->text(), "cyclictest:165 was 7.611 ms late");
        VERIFY_HAS(QGuiApplication::clipboard()->text(), "206.0 µs  run queue\n");

        user.press("Alt+Left");
        QCOMPARE(user.rowNames(), rowsBefore);
        QCOMPARE(user.session.viewport.range(), viewBefore);
    }

    void aJankyFrameIsBeneathItsProcessAndAClickExplainsIt()
    {
        User user;
        dropSample(user, "frames.pftrace.xz");
        const QStringList rows = user.rowNames();
        VERIFY_HAS(rows.join(','), "ui-main (156),");
        const QStringList ofProcess = rows.mid(rows.indexOf("ui-main (156)"));
        QVERIFY(ofProcess.indexOf("ui-main:156") > 0);
        QVERIFY(ofProcess.indexOf("queue depth:156") > ofProcess.indexOf("ui-main:156"));

        user.click(user.pointAt("actual:main window", 6'630'000'000));
        VERIFY_HAS(user.details(), "Frame 0 of main window took 59.76 ms");
        VERIFY_HAS(user.details(), "frame 0 on ui-main:156");
        VERIFY_HAS(user.details(), "Where the time went");
    }

    void keysAndDoubleClicksBringTheCastTogetherToo()
    {
        User user;
        dropSample(user);
        const QWidget* details = user.window.findChild<QDockWidget*>("Details");
        const int width = details->width();
        user.press("N");
        QVERIFY(castOf(user).contains(",cpu"));
        QVERIFY(details->width() > width + 200);
        user.press("Esc");
        QCOMPARE(castOf(user), "");
        QCOMPARE(details->width(), width);

        user.click({100, user.pointAt("cyclictest:165", 0).y()});
        user.press("L");
        QCOMPARE(castOf(user), castOfWorstCycle);
        user.press("Esc");

        const QPoint onWait = user.pointAt("cyclictest:165", 7'360'000'000);
        QTest::mouseClick(&user.timeline, Qt::LeftButton, {}, onWait);
        QTest::mouseDClick(&user.timeline, Qt::LeftButton, {}, onWait);
        User::settle();
        QCOMPARE(castOf(user), castOfWorstCycle);
        user.press("Esc");

        user.clickRow(user.table("irqs"), 0, true);
        QVERIFY(castOf(user).startsWith("vector236:local_timer,cpu2"));
    }

    void aStepBackRestoresWhatGoingThereUnfolded()
    {
        User user;
        dropSample(user, "chrome.json");
        user.session.rows.toggle("0/findings");
        const QStringList folded = user.rowNames();
        user.answer("Show");
        QVERIFY(user.rowNames() != folded);
        VERIFY_HAS(user.details(), "lookup took 2.403 ms");
        VERIFY_HAS(user.details(), "What it called");
        user.press("Alt+Left");
        QCOMPARE(user.rowNames(), folded);
    }

    void aStepBackReturnsToTheFindingBefore()
    {
        User user;
        dropSample(user);
        user.answer("Show");
        const QString first = user.details();
        user.press("N");
        QVERIFY(user.details() != first);
        user.press("Alt+Left");
        QCOMPARE(castOf(user), castOfWorstCycle);
        QCOMPARE(user.details(), first);
    }

    void theExplanationSurvivesPinning()
    {
        User user;
        dropSample(user);
        user.answer("Show");
        const QString explanation = user.details();
        user.click({100, user.pointAt("hackbench:185", 0).y()});
        user.press("P");
        QCOMPARE(user.rowNames().at(0), "hackbench:185");
        QCOMPARE(user.details(), explanation);
    }

    void itFollowsTheSelectionAndExportsWhatTheCommandLinePrints()
    {
        User user;
        dropSample(user);
        user.press("Ctrl+G");
        user.answerText("8.17 to 8.18");
        VERIFY_HAS(summary(user), "vector236:local_timer ran for 25.02 ms");
        QVERIFY(!summary(user).contains("cyclictest"));

        user.press("Ctrl+E");
        user.answerFile(user.folder.filePath("f.csv"));
        const QStringList report{
            "report", samplePath("kernel.txt.xz"), "--table", "findings", "--format", "csv", "--from", "8.17", "--to",
            "8.18"};
        QCOMPARE(QString::fromStdString(contentOf(user.folder.filePath("f.csv"))), runCli(report).output);

        user.press("Ctrl+G");
        user.answerText("9.9 to 9.91");
        VERIFY_HAS(summary(user), "Nothing stands out");
    }

    void aComparisonOpensWithItsLargestChangesAndShowsItsBaseline()
    {
        User user;
        dropSample(user);
        user.table("irqs");
        user.session.selection.setRange(TimeRange{7'750'000'000, 8'400'000'000});
        const QColor baseline = Theme(user.timeline.palette()).baseline;
        user.press("Ctrl+B");
        user.session.selection.setRange(TimeRange{8'700'000'000, 9'350'000'000});
        User::settle();
        VERIFY_HAS(summary(user), "hackbench is new: its CPU share is");

        const QPoint inBaseline(int(user.timeline.scene().xOf(7'760'000'000)), 2);
        QCOMPARE(user.timeline.grab().toImage().pixelColor(inBaseline), baseline);
        user.answer("Show");
        QVERIFY(user.window.findChild<QWidget*>("processes")->isVisible());
    }

    void aComponentHasTheBaselinesCurveBehindIt()
    {
        User user;
        dropSample(user, "sof-mtrace.txt");
        const QRect firstThird(user.pointAt("0-0x000003 peak", nanosPerSecond), QSize(300, 20));
        const QImage alone = user.timeline.grab(firstThird).toImage();

        // With nothing selected, each baseline is laid over the start of the trace.
        const auto withBaselineFrom = [&](Nanos seconds) {
            user.session.selection.setRange(TimeRange{seconds * nanosPerSecond, 40 * nanosPerSecond});
            user.press("Ctrl+B");
            user.press("Esc");
            return user.timeline.grab(firstThird).toImage();
        };
        QVERIFY(withBaselineFrom(16) != withBaselineFrom(25));
        user.choose("Stop comparing");
        QCOMPARE(user.timeline.grab(firstThird).toImage(), alone);
    }

    void aLayoutFromBeforeThereWasASummaryGetsOneInFront()
    {
        const QString settings = qEnvironmentVariable("XDG_CONFIG_HOME") + "/tickscope/tickscope.ini";
        QDir().mkpath(QFileInfo(settings).path());
        writeBytes(settings, contentOf(sourcePath("tests/data/version-1-layout.ini")));

        User user;
        dropSample(user);
        VERIFY_HAS(summary(user), "cyclictest:165");
        QStringList titles;
        for (const QTabBar* tabs : user.window.findChildren<QTabBar*>(Qt::FindDirectChildrenOnly)) {
            for (int tab = 0; tabs->isVisible() && tab < tabs->count(); ++tab)
                titles << tabs->tabText(tab);
        }
        QCOMPARE(titles.mid(0, 4).join(','), "Summary,Processes,CPUs,CPU power");

        // Its user had made Details this wide.
        QVERIFY(std::abs(user.window.findChild<QDockWidget*>("Details")->width() - 600) < 20);
    }
};

const Suite<TestSummary> summarySuite("summary");

} // namespace tickscope

#include "tst_summary.moc"
