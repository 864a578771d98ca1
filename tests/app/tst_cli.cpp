#include "support/commandtest.h"
#include "support/script.h"

#include <QByteArray>
#include <QFile>
#include <QJsonDocument>
#include <QObject>
#include <QString>
#include <QStringList>
#include <QTest>

#include <string>
#include <string_view>

namespace tickscope {

class TestCli : public CommandTest {
    Q_OBJECT

private slots:
    void aTableComesInEachFormat()
    {
        const QStringList report{"report", "-", "--table", "irq-latency", "--from", "+0ms", "--format"};
        const QByteArray input = contentOf(slowIrq(1500)).c_str();
        QCOMPARE(runCli(report + QStringList{"csv"}, input).output,
                 "time_s,name,cpu,duration_us\n1.000000000,irq9:dev,0,1500.000\n");
        QCOMPARE(QJsonDocument::fromJson(
                     runCli(report + QStringList{"json"}, input).output.toUtf8())["rows"][0]["duration_us"]
                     .toDouble(),
                 1500);
        VERIFY_HAS(runCli(report + QStringList{"html"}, input).output, "1.500 ms");
        VERIFY_HAS(runCli({"info", "-"}, input).output, "events:   3");
        VERIFY_HAS(runCli({"tables", "-"}, input).output, "irq-latency");
    }

    void numbersIgnoreTheLocale()
    {
        // A machine need not have the locale installed, so it is compiled here.
        QCOMPARE(inShell("localedef -i de_DE -f ISO-8859-1 $1/de_DE", {folder().path()}).status, 0);
        const QString inGerman = "export LOCPATH=" + folder().path() + " LC_ALL=de_DE; ";
        QCOMPARE(inShell(inGerman + "locale decimal_point").output, ",\n");
        VERIFY_HAS(
            inShell(inGerman + "$0 report $1 --table irqs --format csv --irq-threshold 1500.5", {slowIrq(1500)}).output,
            ",1500.000,0,1500.000\n");
        QCOMPARE(inShell(inGerman + "$0 report $1", {samplePath("sof-mtrace.txt")}).output,
                 runCli({"report", samplePath("sof-mtrace.txt")}).output);
    }

    void wrongUsageIsTwoAndABadFileThree()
    {
        QCOMPARE(runCli({"report", slowIrq(1), "--table", "nope"}).status, 2);
        QCOMPARE(runCli({"report", slowIrq(1), "--from", "50"}).status, 2);
        QCOMPARE(runCli({"frames", "x", "--top", "-1"}).status, 2);
        for (const auto& [path, cause] : {std::pair{folder().filePath("none"), "No such file"},
                                          {folder().path(), "is a folder"},
                                          {file("empty", ""), "is empty"}}) {
            const Outcome outcome = runCli({"info", path});
            QCOMPARE(outcome.status, 3);
            VERIFY_HAS(outcome.errors, cause);
        }
    }

    void aReaderThatGoesAwayEndsIt()
    {
        QCOMPARE(inShell("$0 generate --events 4000000000 | head -c 8", {}).output, "# tracer");
    }

    void theSofTableNeedsNoDetection()
    {
        const QString log = file("quiet", "[    0.100000] <inf> main: hello\n");
        QCOMPARE(runCli({"report", log, "--table", "sof"}).status, 0);
        QCOMPARE(runCli({"report", log}).status, 3);
    }

    void problemsAreSummedUpWhateverIsPrinted()
    {
        const QString path = sourcePath("tests/data/small-lost-events.txt");
        for (const char* format : {"text", "csv", "html"})
            VERIFY_HAS(runCli({"report", path, "--format", format}).errors, "events were lost");
    }

    void twoRangesOfOneTraceCompare()
    {
        const QString path = file("two.txt", Script().irq(0, 10, 0).irq(1970, 2000, 0).text());
        const Outcome outcome = runCli({"compare", path, path, "--before-to", "+1ms", "--after-from", "+1ms", "--table",
                                        "irqs", "--format", "csv"});
        QVERIFY(outcome.output.startsWith(
            "key,metric,before,after,delta,delta_pct\nirq9:dev,total_us,10.000,30.000,20.000,200.000\n"));
        VERIFY_HAS(runCli({"compare", path, path}).output, "== irqs: no change ==");
    }

    void theScenariosReportComesWithItsGraph()
    {
        const QStringList arguments{sourcePath("tests/data/unbalanced-ring-buffer.txt.xz"), folder().filePath("graph")};
        const Outcome outcome = inShell("PATH=/none; $0 scenarios $1 --output $2", arguments);
        VERIFY_HAS(outcome.output, "Scenario 1:\n(('rx_ok', (('route_frame', (('crc16', ()),)),)),)\n");
        VERIFY_HAS(outcome.errors, "apt install graphviz");
        VERIFY_HAS(contentOf(arguments[1]).c_str(), "fillcolor=\"#aef248\"");
        VERIFY_HAS(inShell("$0 scenarios $1 --output $2", arguments).output, "Graphviz PDF generated");
        QVERIFY(contentOf(arguments[1] + ".pdf").starts_with("%PDF"));
    }

    void theOtherScriptsReportsAreThere()
    {
        const QString csv = folder().filePath("sof.csv");
        VERIFY_HAS(runCli({"sof", samplePath("sof-mtrace.txt"), "--kmsg", samplePath("sof-kmsg.txt"), "--out2csv", csv})
                       .output,
                   "CPU_PEAK(MAX)");
        QVERIFY(contentOf(csv).starts_with("COMP_ID,COMP_NAME,CPU_AVG(MIN),"));
        QCOMPARE(runCli({"sof", file("noise", "noise\n")}).status, 3);
        VERIFY_HAS(runCli({"tsc"}, "0\tJIT_START\t1\n0\tJIT_END\t100000000001\n").output,
                   "median: 100000000000\ninter-decile mean: 1e+11\n");
        VERIFY_HAS(
            runCli({"frames", file("game.json", specimens().at("frames")), "--csv", folder().filePath("csv")}).output,
            "# recording: game, parts 1-");
        QVERIFY(contentOf(folder().filePath("csv/game.cpu.csv"))
                    .starts_with("scope,count,total_ms,mean_ms,max_ms,per_frame,per_tick_ms\r\n"));
        QVERIFY(QFile::exists(folder().filePath("game.summary.txt")));
    }
};

const Suite<TestCli> cliSuite("cli");

} // namespace tickscope

#include "tst_cli.moc"
