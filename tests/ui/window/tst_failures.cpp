// What the window shows when work fails or is interrupted.

#include "panels/charts.h"
#include "timeline/overviewstrip.h"
#include "ui/user.h"
#include "workspace/navigation.h"

#include <QDir>
#include <QLabel>
#include <QObject>
#include <QScopeGuard>
#include <QString>
#include <QTableView>
#include <QTest>
#include <QTimer>

#include <atomic>
#include <functional>
#include <memory>
#include <new>
#include <string>
#include <thread>

namespace tickscope {

namespace {

constexpr const char* noMemory = "There is not enough memory.";

std::string traceOfEverything()
{
    return Script()
        .idle(0, 1, 1)
        .wake(0, 0, 0, 7)
        .change(5, 0, 0, 'R', 7)
        .calls(10, 7, "a(b) a(c)")
        .irq(100, 2000, 0)
        .change(3000, 0, 7, 'S', 0)
        .idle(3000, 0, 1)
        .idle(4000, 0, -1)
        .text();
}

/// Runs `act` so that every job it starts fails for lack of memory.
void starving(const std::function<void()>& act)
{
    Job::setStarved(true);
    const auto feed = qScopeGuard([] { Job::setStarved(false); });
    act();
    User::settle();
}

QString labelsIn(const QWidget& widget)
{
    QString text;
    for (const QLabel* label : widget.findChildren<QLabel*>()) {
        if (!label->isHidden())
            text += label->text() + '\n';
    }
    return text;
}

/// Saves a file whose writing lasts until the flag is set.
std::shared_ptr<std::atomic<bool>> saveSlowly(User& user)
{
    auto mayEnd = std::make_shared<std::atomic<bool>>(false);
    user.session.save(user.folder.filePath("slow"), [mayEnd](Output& output, const Progress& progress) {
        while (!*mayEnd && !progress.isCancelled())
            std::this_thread::yield();
        output.write("whole");
    });
    return mayEnd;
}

} // namespace

class TestFailures : public QObject {
    Q_OBJECT

private slots:
    void whatFollowsFromTheTracesSaysThatItIsMissing()
    {
        User user;
        user.dropBytes("t", traceOfEverything());
        starving([&] { user.session.workspace.setOffset(0, 1); });
        VERIFY_HAS(user.rowNames().at(0), noMemory);
        VERIFY_HAS(user.window.findChild<OverviewStrip*>()->failure(), noMemory);
        user.choose("Next highlight");
        VERIFY_HAS(user.status(), noMemory);

        user.session.workspace.setOffset(0, 0);
        User::settle();
        QCOMPARE(user.rowNames().at(0), "CPUs");
        QCOMPARE(user.window.findChild<OverviewStrip*>()->failure(), "");
        user.choose("Next highlight");
        QCOMPARE(user.status(), "Highlight 1 of 1");
    }

    void aClusterThatCannotBeShownSaysWhy()
    {
        User user;
        user.dropBytes("t", traceOfEverything());
        user.table("cstates");
        user.type(user.window.findChild<QWidget*>("cluster"), "8-9");
        VERIFY_HAS(user.rowNames().at(0), "The clusters have no row");
    }

    void aPanelSaysThatItFailed()
    {
        User user;
        user.dropBytes("t", traceOfEverything());
        QTableView* irqs = user.table("irqs");
        starving([&] { user.clickRow(irqs, 0); });
        VERIFY_HAS(labelsIn(*user.window.findChild<QWidget*>("irqs")->findChild<HistogramChart*>()), noMemory);
        VERIFY_HAS(user.details(), noMemory);

        QTableView* scenarios = user.table("scenarios");
        starving([&] { user.clickRow(scenarios, 0); });
        VERIFY_HAS(labelsIn(*user.window.findChild<QWidget*>("scenario-tree")), noMemory);
        VERIFY_HAS(user.notice(), "occurrences are not lit");
    }

    void aCommandSaysThatItFailed()
    {
        User user;
        user.dropBytes("t", traceOfEverything());
        selectByPath(user.session, "thread/t7:7");
        starving([&] { user.press("L"); });
        VERIFY_HAS(user.notice(), "The worst wait was not found");

        QTableView* functions = user.table("functions");
        starving([&] { user.clickRow(functions, 0); });
        VERIFY_HAS(user.notice(), "calls are not lit");
        starving([&] { user.press("Ctrl+C"); });
        VERIFY_HAS(user.notice(), "The rows were not copied");
        starving([&] { user.click(user.pointAt("t7:7", Script::time(11.5), 0, "calls")); });
        VERIFY_HAS(user.notice(), "scenario was not found");

        user.table("irqs");
        starving([&] { user.click(user.pointAt("irq9:dev", Script::time(1000))); });
        VERIFY_HAS(user.notice(), "row in the table was not found");
    }

    void aLackOfMemoryKeepsTheTraceAndItsBookmarks()
    {
        User user;
        user.dropBytes("t", traceOfEverything());
        user.session.workspace.setBookmarks({{user.session.workspace.range(), "kept"}});
        QTimer::singleShot(0, &user.window, [] { throw std::bad_alloc(); });
        QTRY_VERIFY(user.notice().contains("not enough memory"));
        user.answer("Save the view");
        user.answerFile(user.folder.filePath("case.tickscope"));
        VERIFY_HAS(contentOf(user.folder.filePath("case.tickscope")).c_str(), "kept");
    }

    void quittingFinishesAnExport()
    {
        User user;
        const auto mayEnd = saveSlowly(user);
        QVERIFY(!user.window.close());
        VERIFY_HAS(user.notice(), "will quit once it is written");
        *mayEnd = true;
        QTRY_VERIFY(user.window.isHidden());
        QCOMPARE(contentOf(user.folder.filePath("slow")), "whole");
    }

    void quittingCanDropAnExport()
    {
        User user;
        saveSlowly(user);
        QVERIFY(!user.window.close());
        user.answer("Quit without it");
        QVERIFY(user.window.isHidden());
        QVERIFY(QDir(user.folder.path()).isEmpty(QDir::Files | QDir::Hidden));
    }

    void anExportThatFailsCallsOffTheQuit()
    {
        User user;
        user.session.save(user.folder.filePath("no/such/folder"), "bytes");
        QVERIFY(!user.window.close());
        User::settle();
        QVERIFY(user.window.isVisible());
        VERIFY_HAS(user.notice(), "no/such/folder");
    }
};

const Suite<TestFailures> failureSuite("failures");

} // namespace tickscope

#include "tst_failures.moc"
