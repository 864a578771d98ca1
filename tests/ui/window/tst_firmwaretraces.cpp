#include "support/ctfwriter.h"
#include "support/systemviewwriter.h"
#include "ui/user.h"

#include <QAction>
#include <QDockWidget>
#include <QMenuBar>
#include <QObject>
#include <QString>
#include <QStringList>
#include <QTableView>
#include <QTest>

namespace tickscope {

namespace {

QStringList panelTitles(const User& user)
{
    QStringList titles;
    for (const QDockWidget* dock : user.window.findChildren<QDockWidget*>()) {
        if (!dock->isHidden())
            titles << dock->windowTitle();
    }
    return titles;
}

/// -1 if there is none.
int rowWith(const QTableView* table, const QString& heading, const QString& text)
{
    for (int row = 0; row < table->model()->rowCount(); ++row) {
        if (User::cell(table, row, heading) == text)
            return row;
    }
    return -1;
}

} // namespace

class TestFirmwareTraces : public QObject {
    Q_OBJECT

private slots:
    void init() { User::forgetSettings(); }

    void theWindowSpeaksOfTasks()
    {
        User user;
        user.drop({samplePath("freertos.SVDat")});
        User::settle();
        QVERIFY(panelTitles(user).contains("Tasks"));
        QVERIFY(!panelTitles(user).contains("Processes"));
        QVERIFY(!panelTitles(user).contains("CPU power"));
        QStringList inMenus;
        for (const QAction* action : user.window.menuBar()->findChildren<QAction*>())
            inMenus << action->text();
        QVERIFY(inMenus.contains("Tasks") && !inMenus.contains("Processes"));

        QTableView* tasks = user.table("processes");
        const int motor = rowWith(tasks, "Name", "motor");
        QCOMPARE(User::cell(tasks, motor, "Kind"), "task");
        QCOMPARE(User::cell(tasks, motor, "Address"), "0x20001000");
        user.clickRow(tasks, motor);
        User::settle();
        VERIFY_HAS(user.details(), "at priority 5");
        VERIFY_HAS(user.details(), "pwm period");

        user.table("irqs");
        QVERIFY(user.window.findChild<QWidget*>("irqs")->findChild<QWidget*>("irq-threshold")->isVisible());
        QVERIFY(!user.window.findChild<QWidget*>("irqs")->findChild<QWidget*>("softirq-threshold")->isVisible());

        QTableView* responses = user.table("response-times");
        user.clickRow(responses, rowWith(responses, "Task", "motor"), true);
        User::settle();
        VERIFY_HAS(user.details(), "from being ready to its next block");
        VERIFY_HAS(user.details(), "waiting behind logger");
    }

    void aFolderSharesTheTimelineWithLinux()
    {
        User user;
        writeFolder(user.folder.filePath("zephyr").toStdString(), simulatedZephyr(50'000));
        writeBytes(user.folder.filePath("linux.txt"),
                   Script().change(0, 0, 0, 'R', 165).change(900, 0, 165, 'S', 0).text());
        user.drop({user.folder.filePath("zephyr"), user.folder.filePath("linux.txt")});
        User::settle();
        QCOMPARE(user.session.workspace.traces().size(), 2U);
        QVERIFY(panelTitles(user).contains("Processes"));

        const QTableView* table = user.table("processes");
        QCOMPARE(User::cell(table, rowWith(table, "Name", "motor"), "Pid"), "0x20001000");
        QCOMPARE(User::cell(table, rowWith(table, "Name", "t165"), "Pid"), "165");
    }

    void aViewKeepsFoldersAndCores()
    {
        User user;
        const std::string core = ";\n; Author Espressif Inc\n;\n" + SystemViewWriter().run(0, 0x100).idle(90).bytes;
        const QStringList paths{user.folder.filePath("0.svdat"), user.folder.filePath("1.svdat"),
                                user.folder.filePath("zephyr")};
        writeBytes(paths[0], core);
        writeBytes(paths[1], core);
        writeFolder(paths[2].toStdString(), simulatedZephyr(50'000));
        user.drop(paths);
        User::settle();
        user.choose("Save view");
        user.answerFile(user.folder.filePath("case"));

        User other;
        other.drop({user.folder.filePath("case.tickscope")});
        User::settle();
        QCOMPARE(other.session.workspace.traces().size(), 2U);
        QCOMPARE(rowsOf(other.session.workspace.traces()[0].trace, "cpus", "cpu"), "0\n1");
        QCOMPARE(other.rowNames(), user.rowNames());
    }
};

const Suite<TestFirmwareTraces> firmwareTracesSuite("firmwaretraces");

} // namespace tickscope

#include "tst_firmwaretraces.moc"
