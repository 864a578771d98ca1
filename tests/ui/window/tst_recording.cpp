#include "support/faketarget.h"
#include "support/files.h"
#include "ui/user.h"
#include "window/recording/recordingbar.h"

#include <QApplication>
#include <QCheckBox>
#include <QComboBox>
#include <QInputDialog>
#include <QLabel>
#include <QLineEdit>
#include <QRadioButton>
#include <QTest>

namespace tickscope {

namespace {

constexpr int patience = 60'000;

/// A user whose recordings are all of a made-up machine.
struct Recordist : private FakeTarget, User {
    const FakeTarget& target() const { return *this; }

    template <typename Widget>
    Widget* control(const QString& name) const
    {
        return QApplication::activeModalWidget()->findChild<Widget*>("record-" + name);
    }

    void fill(const QString& name, const QString& text)
    {
        auto* field = control<QLineEdit>(name);
        field->selectAll();
        QTest::keyClicks(field, text);
    }

    void chooseBoard()
    {
        choose("Record");
        QTest::keyClick(control<QComboBox>("kind"), Qt::Key_Down);
        QTest::keyClicks(control<QComboBox>("address"), "pi@board");
        fill("output", folder.filePath("first.txt"));
    }

    bool isBusy() const { return window.findChild<RecordingBar*>()->isBusy(); }
    QString progress() const { return window.findChild<QLabel*>("recording-status")->text(); }

    bool awaitResult() const
    {
        const bool hasEnded = QTest::qWaitFor([this] { return !isBusy(); }, patience);
        settle();
        return hasEnded;
    }
};

} // namespace

class TestRecording : public QObject {
    Q_OBJECT

private slots:
    void init() { User::forgetSettings(); }

    void stopOpensItAndARepeatOffersTheBaseline()
    {
        Recordist user;
        user.chooseBoard();
        user.fill("seconds", "600");
        user.answer("Record");
        QTRY_VERIFY_WITH_TIMEOUT(user.progress().endsWith(" s, 9 events"), patience);
        QVERIFY(user.progress().startsWith("Recording pi@board: "));

        user.answer("Stop");
        QVERIFY(user.awaitResult());
        QCOMPARE(user.window.windowTitle(), "first.txt – Tickscope");
        VERIFY_HAS(user.notice(), "The recording was interrupted");
        VERIFY_HAS(user.notice(), "so priority boosts are not shown");
        QCOMPARE(user.target().instances(), QStringList());

        user.choose("Record again");
        QTRY_VERIFY_WITH_TIMEOUT(user.progress().startsWith("Recording"), patience);
        user.answer("Stop");
        QVERIFY(user.awaitResult());
        QCOMPARE(user.window.windowTitle(), "first-2.txt – Tickscope");
        user.answer("Compare with the last recording");
        QCOMPARE(user.session.workspace.baseline().value_or(TraceScope()).traces.at(0).name(), "first.txt");
    }

    void theDialogRemembersTheTargetAndHowToReachIt()
    {
        Recordist user;
        user.chooseBoard();
        user.fill("ssh-option", R"(Port=2222 -i "my key")");
        user.fill("command", R"(sh -c "echo a,b")");
        QTest::keyClick(user.control<QCheckBox>("for-io"), Qt::Key_Space);
        user.answer("Record");
        QVERIFY(user.awaitResult());
        VERIFY_HAS(user.target().read("ssh.arguments"), "Port=2222\n-i\nmy key\n");
        QCOMPARE(user.target().read("removed/events/block/block_rq_issue/enable"), "1");

        user.choose("Record");
        QCOMPARE(user.control<QComboBox>("address")->currentText(), "pi@board");
        QCOMPARE(user.control<QLineEdit>("command")->text(), R"(sh -c "echo a,b")");
        QVERIFY(user.control<QCheckBox>("for-io")->isChecked());
        const auto endings = QApplication::activeModalWidget()->findChildren<QRadioButton*>();
        QCOMPARE(std::ranges::count_if(endings, &QRadioButton::isChecked), 1);
        QVERIFY(user.control<QLineEdit>("output")->text().startsWith(user.folder.filePath("trace-2")));

        QTest::keyClick(user.control<QComboBox>("kind"), Qt::Key_Down);
        QCOMPARE(user.control<QLineEdit>("ssh-option")->text(), "");
        QTest::keyClick(user.control<QComboBox>("kind"), Qt::Key_Up);
        QCOMPARE(user.control<QLineEdit>("ssh-option")->text(), R"(Port=2222 -i "my key")");
    }

    void aMistakeIsToldInTheDialogsOwnWords()
    {
        Recordist user;
        user.chooseBoard();
        user.fill("event", "a;b");
        user.answer("Record");
        QVERIFY(user.control<QLabel>("error")->text().startsWith("“More events” takes SYSTEM:NAME"));

        user.fill("event", "gpio");
        user.fill("command", "dmesg | tail");
        user.answer("Record");
        VERIFY_HAS(user.control<QLabel>("error")->text(), "No shell reads the command");
        QVERIFY(!user.isBusy());
    }

    void aFailureLeavesTheOpenTrace()
    {
        Recordist user;
        user.dropBytes("open.txt", FakeTarget::lateWakeup());
        user.target().remove("top/tracing_on");
        user.target().write("proc/mounts", "nodev /sys/kernel/tracing tracefs rw 0 0\n");
        user.chooseBoard();
        user.answer("Record");
        QVERIFY(user.awaitResult());
        VERIFY_HAS(user.notice(), "Log in as root, or add “Use sudo”");
        QCOMPARE(user.window.windowTitle(), "open.txt – Tickscope");
    }

    void sudoGetsItsPassword()
    {
        Recordist user;
        user.target().write("password", "s3cret");
        user.chooseBoard();
        user.fill("seconds", "0.05");
        QTest::keyClick(user.control<QCheckBox>("sudo"), Qt::Key_Space);
        user.answer("Record");
        QTRY_VERIFY_WITH_TIMEOUT(qobject_cast<QInputDialog*>(QApplication::activeModalWidget()), patience);
        user.answerText("s3cret");
        QVERIFY(user.awaitResult());
        QCOMPARE(user.window.windowTitle(), "first.txt – Tickscope");
    }

    void closingTheWindowSavesAndRestores()
    {
        Recordist user;
        user.chooseBoard();
        user.fill("stop-on-irq", "50");
        user.answer("Record");
        QTRY_VERIFY_WITH_TIMEOUT(user.progress().startsWith("Recording"), patience);

        QVERIFY(!user.window.close());
        QTRY_VERIFY_WITH_TIMEOUT(!user.window.isVisible(), patience);
        QCOMPARE(loadBytes(contentOf(user.folder.filePath("first.txt")))->events.size(), 10U);
        QCOMPARE(user.target().instances(), QStringList());
    }

    void aCatchOpensOnItsMoment()
    {
        User user;
        user.dropBytes("caught.txt",
                       "  a-9 (9) [001] ..... 0.100000: early: \n" + FakeTarget::lateWakeup()
                           + "  <idle>-0 (-------) [000] d..4. 1.004002: tickscope_wakeup_1: ns=3001000 pid=7\n");
        VERIFY_HAS(user.details(), "audio:7 was 3.000 ms late");
        QVERIFY(user.session.viewport.range().length() < 100'000'000);
    }
};

const Suite<TestRecording> recordingSuite("recording");

} // namespace tickscope

#include "tst_recording.moc"
