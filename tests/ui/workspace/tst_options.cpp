// The options' controls, and which trace, view or side of a comparison a value belongs to.

#include "formats/format.h"
#include "ui/user.h"
#include "window/statusline.h"

#include <QAbstractSpinBox>
#include <QComboBox>
#include <QDir>
#include <QFile>
#include <QLineEdit>
#include <QObject>
#include <QString>
#include <QTableView>
#include <QTest>
#include <QToolBar>

#include <sys/stat.h>

#include <fstream>
#include <string>
#include <thread>
#include <utility>

namespace tickscope {

namespace {

std::string irqOf(int micros)
{
    return Script().idle(0, 0, 1).idle(90, 0, -1).irq(100, 100 + micros, 0).event(9000, 0, 0, "end: ").text();
}

template <typename Field>
Field* inToolBar(const User& user, const QString& option)
{
    return user.window.findChild<QToolBar*>("toolbar")->findChild<Field*>(option);
}

QString valueOf(const User& user, const std::string& option)
{
    const auto& values = user.session.workspace.options().values();
    return values.contains(option) ? QString::fromStdString(values.at(option)) : "unset";
}

void saveViewAs(User& user, const QString& path)
{
    user.choose("Save view");
    user.answerFile(path);
}

void open(User& user, const QStringList& paths)
{
    user.window.opener().open(paths, Opener::Mode::Replace);
    User::settle();
}

void compareWith(User& user, const QStringList& paths)
{
    user.window.opener().openBaseline(paths);
    User::settle();
}

const Trace& baselineOf(const User& user)
{
    return *user.session.workspace.baseline().value_or(TraceScope{}).traces.at(0).trace;
}

} // namespace

class TestOptions : public QObject {
    Q_OBJECT

private slots:
    void init() { User::forgetSettings(); }

    void aThresholdTakesUnitsAndRefusesAComma()
    {
        User user;
        user.dropBytes("t", irqOf(1500));
        auto* field = inToolBar<QAbstractSpinBox>(user, "irq-threshold");
        for (const auto& [typed, micros] :
             {std::pair{"2 ms", "2000"}, {"2.5", "2.5"}, {"1s", "1000000"}, {"700us", "700"}}) {
            user.type(field, typed);
            QCOMPARE(valueOf(user, "irq-threshold"), micros);
            QCOMPARE(field->text(), micros + QString(" µs"));
        }

        user.type(field, "2,5");
        VERIFY_HAS(user.notice(), "write decimals with a point");
        QCOMPARE(valueOf(user, "irq-threshold"), "700");
        QCOMPARE(field->text(), "700 µs");
        field->setFocus();
        QTest::keyClick(field, Qt::Key_Up);
        QCOMPARE(field->text(), "1000 µs");
        QTest::keyClick(field, Qt::Key_Down);
        QCOMPARE(valueOf(user, "irq-threshold"), "500");
    }

    void idleStateNamesAreOfferedButNotApplied()
    {
        User user;
        const QString path = user.dropBytes("t", irqOf(10));
        user.table("cstates");
        const auto field = [&] {
            return user.window.findChild<QWidget*>("cstates")->findChild<QComboBox*>("idle-states");
        };
        user.type(field(), "POLL,C1:2");
        QCOMPARE(valueOf(user, "idle-states"), "POLL,C1:2");
        saveViewAs(user, user.folder.filePath("v.tickscope"));

        open(user, {path});
        user.table("cstates");
        QCOMPARE(valueOf(user, "idle-states"), "unset");
        QCOMPARE(field()->currentText(), "");
        QTest::keyClick(field(), Qt::Key_Down);
        User::settle();
        QCOMPARE(valueOf(user, "idle-states"), "POLL,C1:2");

        user.type(field(), "WFI");
        open(user, {user.folder.filePath("v.tickscope")});
        QCOMPARE(valueOf(user, "idle-states"), "POLL,C1:2");
    }

    void aNewClockRateIsForTheBaselineToo()
    {
        User user;
        user.dropBytes("after", specimens().at("ring-buffer"));
        writeBytes(user.folder.filePath("before"), specimens().at("ring-buffer"));
        compareWith(user, {user.folder.filePath("before")});
        QVERIFY(inToolBar<QLineEdit>(user, "clock-hz")->isVisible());
        QCOMPARE(inToolBar<QLineEdit>(user, "clock-hz")->placeholderText(), "240 MHz, assumed");

        user.type(inToolBar<QLineEdit>(user, "clock-hz"), "160 MHz");
        QCOMPARE(user.session.workspace.traces().at(0).trace->callTicksPerSecond, 160'000'000);
        QCOMPARE(baselineOf(user).callTicksPerSecond, 160'000'000);
        QCOMPARE(user.session.workspace.timeCaveat(), "");

        // Reading it again would now put another recording in its place.
        writeBytes(user.folder.filePath("before"), specimens().at("ring-buffer") + '\n');
        user.type(inToolBar<QLineEdit>(user, "clock-hz"), "80 MHz");
        VERIFY_HAS(user.notice(), "Stop comparing first");
        QCOMPARE(inToolBar<QLineEdit>(user, "clock-hz")->text(), "160 MHz");
        QCOMPARE(user.session.workspace.traces().at(0).trace->callTicksPerSecond, 160'000'000);
    }

    void aRateIsTakenBackIfItsReloadComesToNothing()
    {
        User user;
        const QString path = user.dropBytes("t", specimens().at("ring-buffer"));
        user.session.workspace.setOption(clockHzOption, "160 MHz");
        user.window.findChild<StatusLine*>()->cancelWork();
        User::settle();
        QCOMPARE(valueOf(user, "clock-hz"), "unset");

        QFile::remove(path);
        user.type(inToolBar<QLineEdit>(user, "clock-hz"), "160 MHz");
        QCOMPARE(valueOf(user, "clock-hz"), "unset");
        QCOMPARE(inToolBar<QLineEdit>(user, "clock-hz")->text(), "");
    }

    void aBookmarkThatIsAddedDuringAReloadStays()
    {
        User user;
        user.dropBytes("t", specimens().at("ring-buffer"));
        user.window.opener().reload();
        user.session.workspace.setBookmarks({{user.session.workspace.range(), "meanwhile"}});
        User::settle();
        QCOMPARE(user.session.workspace.bookmarks().size(), 1U);
    }

    void aPipeKeepsTheRateThatItWasReadWith()
    {
        User user;
        const QString pipe = user.folder.filePath("pipe");
        QCOMPARE(mkfifo(qPrintable(pipe), 0600), 0);
        const std::jthread writer(
            [path = pipe.toStdString(), bytes = specimens().at("ring-buffer")] { std::ofstream(path) << bytes; });
        open(user, {pipe});

        user.session.workspace.setOption(clockHzOption, "160 MHz");
        User::settle();
        VERIFY_HAS(user.notice(), "is a pipe");
        QCOMPARE(valueOf(user, "clock-hz"), "unset");
    }

    void eachSideHasItsOwnKernelLog()
    {
        User user;
        const QString trace = samplePath("sof-mtrace.txt");
        open(user, {trace, samplePath("sof-kmsg.txt")});
        const QString renamed =
            QString::fromStdString(contentOf(samplePath("sof-kmsg.txt"))).replace("mixout", "oldmix");
        writeBytes(user.folder.filePath("kmsg"), renamed.toStdString());
        compareWith(user, {trace, user.folder.filePath("kmsg")});
        const QString comparison = user.exported(user.table("sof"));
        VERIFY_HAS(comparison, "oldmix.1.1,");
        VERIFY_HAS(comparison, "mixout.1.1,");

        saveViewAs(user, user.folder.filePath("v.tickscope"));
        user.press("Ctrl+W");
        open(user, {user.folder.filePath("v.tickscope")});
        QCOMPARE(user.exported(user.table("sof")), comparison);
    }

    void aViewKeepsTheComparisonOfTwoRanges()
    {
        User user;
        user.dropBytes("t", irqOf(1500));
        const TimeRange range{Script::time(0), Script::time(2000)};
        user.session.selection.setRange(range);
        user.press("Ctrl+B");
        saveViewAs(user, user.folder.filePath("v.tickscope"));
        user.press("Ctrl+W");
        open(user, {user.folder.filePath("v.tickscope")});
        QCOMPARE(user.session.workspace.baseline().value_or(TraceScope{}).range, range);
        QCOMPARE(&baselineOf(user), user.session.workspace.traces().at(0).trace.get());
    }

    void aReloadKeepsTheEarlierRecordingAsTheBaseline()
    {
        User user;
        const QString path = user.dropBytes("t", irqOf(1500));
        user.press("Ctrl+B");
        writeBytes(path, irqOf(2000));
        user.press("F5");
        QCOMPARE(User::cell(user.table("irqs"), 0, "Total time\nchange"), "▲ +500.0 µs (+33 %)");
        saveViewAs(user, user.folder.filePath("v.tickscope"));
        VERIFY_HAS(user.notice(), "saved without the comparison");
    }

    void aViewOpensWithoutItsBaselineIfThatIsGone()
    {
        User user;
        user.dropBytes("after", irqOf(1500));
        writeBytes(user.folder.filePath("before"), irqOf(1000));
        compareWith(user, {user.folder.filePath("before")});
        saveViewAs(user, user.folder.filePath("v.tickscope"));
        user.press("Ctrl+W");
        QFile::remove(user.folder.filePath("before"));
        open(user, {user.folder.filePath("v.tickscope")});
        QCOMPARE(user.session.workspace.traces().size(), 1U);
        VERIFY_HAS(user.notice(), "needs 'before'");
    }

    void aVersionTwoViewOpensWhole()
    {
        User user;
        open(user, {sourcePath("tests/data/version-2.tickscope")});
        QCOMPARE(user.notice(), "");
        QCOMPARE(valueOf(user, "idle-states"), "POLL,C1:2");
        QCOMPARE(user.session.workspace.baseline().value_or(TraceScope{}).traces.at(0).name(), "small-old-kernel.txt");
        QCOMPARE(user.session.workspace.bookmarks().at(0).note, "the flush");
    }

    void aViewInALinkedFolderOpensByEitherName()
    {
        User user;
        user.dropBytes("t", irqOf(10));
        QVERIFY(QDir(user.folder.path()).mkpath("far/away"));
        QVERIFY(QFile::link(user.folder.filePath("far/away"), user.folder.filePath("link")));
        saveViewAs(user, user.folder.filePath("link/new.tickscope"));
        writeBytes(user.folder.filePath("link/old.tickscope"), R"({"version": 1, "traces": [{"path": "../t"}]})");
        for (const char* view : {"link/new.tickscope", "far/away/new.tickscope", "link/old.tickscope"}) {
            user.press("Ctrl+W");
            open(user, {user.folder.filePath(view)});
            QVERIFY2(!user.session.workspace.isEmpty(), view);
        }
    }

    void aViewsOptionsMayBeNumbers()
    {
        User user;
        writeBytes(user.folder.filePath("t"), irqOf(10));
        user.dropBytes("v.tickscope", R"({"version": 1, "traces": [{"path": "t"}],
            "options": {"irq-threshold": 2.5, "clock-hz": 240000000, "fold-repeats": true}})");
        QCOMPARE(valueOf(user, "irq-threshold"), "2.5");
        QCOMPARE(valueOf(user, "clock-hz"), "240000000");
        QCOMPARE(valueOf(user, "fold-repeats"), "true");
    }

    void aVersionOneViewFindsRowsThatHaveBeenSplit()
    {
        User user;
        writeBytes(user.folder.filePath("counters"), contentOf(sourcePath("tests/data/field/counter-per-process.txt")));
        writeBytes(user.folder.filePath("device"), contentOf(sourcePath("tests/data/field/one-device-two-kinds.txt")));
        user.dropBytes("v.tickscope", R"({"version": 1, "traces": [{"path": "counters"}, {"path": "device"}],
            "rows": {"pinned": [{"trace": 0, "kind": "counter", "name": "pool size", "pid": null},
                                {"trace": 1, "kind": "power", "name": "rpm:h", "pid": null}]}})");
        QCOMPARE(user.rowNames().mid(0, 4).join(','), "pool size:11,pool size:12,rpm:h,rpm:h active");
    }
};

const Suite<TestOptions> optionSuite("options");

} // namespace tickscope

#include "tst_options.moc"
