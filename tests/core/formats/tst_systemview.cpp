#include "support/commandtest.h"
#include "support/systemviewwriter.h"

#include <fmt/format.h>

#include <QObject>
#include <QString>
#include <QTest>
#include <string>

namespace tickscope {

namespace {

using namespace systemview;

constexpr std::uint64_t first = 0x20000100;
constexpr std::uint64_t second = 0x20000200;
constexpr std::string_view espressifHeader =
    ";\n; Version     SEGGER SystemViewer V2.42\n; Author      Espressif Inc\n;\n";

QString timesOf(const std::string& bytes)
{
    return rowsOf(loadBytes(bytes), "processes", "comm,stime_us");
}

std::string coreWith(std::uint64_t task, std::string_view name, std::uint64_t until)
{
    return SystemViewWriter("O=FreeRTOS,D=esp32").task(task, name, 1).run(0, task).idle(until).bytes;
}

} // namespace

class TestSystemView : public CommandTest {
    Q_OBJECT

private slots:
    void idsAndTicksAreScaledAsTheSetupSays()
    {
        SystemViewWriter writer;
        writer.bytes.clear();
        writer.sync(0, 3'000'000, 0x20000000, 2).run(0, 0x40).idle(1000);
        QCOMPARE(rowsOf(loadBytes(writer.bytes), "processes", "comm,pid,stime_us"), "0x20000100,536871168,333.333");
    }

    void aDumpThatBeginsOrEndsInAPacketKeepsItsWholeEvents()
    {
        const std::string whole = SystemViewWriter().task(first, "a", 1).run(0, first).idle(500).bytes;
        const std::string next = SystemViewWriter().task(first, "a", 1).run(0, first).idle(500).run(900, second).bytes;
        QCOMPARE(timesOf(whole), "a,500.000");
        QCOMPARE(timesOf("\x81\x04\xf3" + whole), "a,500.000");
        QCOMPARE(rowsOf(loadBytes("\x81\x04\xf3" + whole), "problems", "kind"), "skipped-start");
        for (std::size_t size = whole.size() + 1; size < next.size(); ++size) {
            QCOMPARE(timesOf(next.substr(0, size)), "a,500.000");
            QVERIFY(!rowsOf(loadBytes(next.substr(0, size)), "problems").isEmpty());
        }
    }

    void anOverflowIsAGap()
    {
        SystemViewWriter writer;
        writer.task(first, "a", 1).task(second, "b", 2).run(0, first).ready(100, second).add(700, Overflow, {12});
        const auto trace = loadBytes(writer.run(800, second).idle(1000).bytes);
        QCOMPARE(rowsOf(trace, "processes", "comm,stime_us,waiting_us"), "b,200.000,0.000\na,100.000,0.000");
        QCOMPARE(rowsOf(trace, "cpus", "unknown_us"), "700.000");
        QCOMPARE(rowsOf(trace, "problems", "kind"), "lost-events");
    }

    void aMessageIsFormattedAsPrintfWould()
    {
        const auto messageOf = [](std::string_view format, std::string_view arguments) {
            const std::string payload = fmt::format("{}{}{}{}", char(format.size()), format, '\0', arguments);
            const auto trace = loadBytes(SystemViewWriter().addPayload(10, PrintFormatted, payload).bytes);
            return rowsOf(trace, "events", "message", {{"event", "print_formatted"}, {"fields", "message"}});
        };
        // The arguments are their count, and then each as a number of the recorder's.
        QCOMPARE(messageOf("%u.%.3u V", "\x02\x03\x07"), "3.007 V");
        QCOMPARE(messageOf("load %d%%", "\x01\x32"), "load 50%");
        QCOMPARE(messageOf("[%-3d] [%04d] [%+d]", "\x03\x05\xfb\xff\xff\xff\x0f\x05"), "[5  ] [-005] [+5]");
        QCOMPARE(messageOf("%4x of %u", "\x01\x1f").trimmed(), "1f of %u");
        QCOMPARE(messageOf("100%% of %d", {"\0", 1}), "100%% of %d");
    }

    void callsHaveTheNamesOfADescriptionFile()
    {
        const QString recording = file(
            "calls.SVDat", SystemViewWriter("O=Zephyr").run(0, first).add(100, 42, {7}).add(350, EndCall, {42}).bytes);
        const auto report = [&](const QStringList& more) {
            return runCli(QStringList{"report", recording, "--table", "functions", "--format", "csv"} + more);
        };
        VERIFY_HAS(report({}).output, "api 42");
        VERIFY_HAS(report({file("names.txt", "\xef\xbb\xbf"
                                             "4 low\r\n42\tk_sem_take\r\n43 k_sem_give")})
                       .output,
                   "k_sem_take");

        file("SYSVIEW_Zephyr.txt", "");
        VERIFY_HAS(report({}).output, "api 42");
        VERIFY_HAS(report({}).errors, "bad-description");
        file("SYSVIEW_Zephyr.txt", "NamedType Status 0=ok\n42 k_mutex_lock mutex=%I | Returns %Status\n");
        VERIFY_HAS(report({}).output, "k_mutex_lock");
    }

    void theCoresOfAnEsp32AreOneTrace()
    {
        const std::string cores[] = {coreWith(first, "a", 300), coreWith(second, "b", 200)};
        const QString zero = file("core0.svdat", std::string(espressifHeader) + cores[0]);
        const QString one = file("core1.svdat", std::string(espressifHeader) + cores[1]);
        const QString both = file("both.svdat", fmt::format(";\n; Offset Core0 0\n; Offset Core1 {}\n;\n{}{}",
                                                            cores[0].size(), cores[0], cores[1]));
        const auto cpusOf = [](const QStringList& files) {
            return runCli(QStringList{"report", "--table", "cpus", "--format", "csv"} + files);
        };
        for (const QStringList& files : {QStringList{zero, one}, QStringList{both}}) {
            VERIFY_HAS(cpusOf(files).output, "\n0,300.000,");
            VERIFY_HAS(cpusOf(files).output, "\n1,200.000,");
        }
        VERIFY_HAS(cpusOf({zero}).errors, "missing-core");
        VERIFY_HAS(cpusOf({zero, zero}).errors, "is given twice");
    }
};

const Suite<TestSystemView> systemViewSuite("systemview");

} // namespace tickscope

#include "tst_systemview.moc"
