#include "support/script.h"

#include <QByteArray>
#include <QCoreApplication>
#include <QDir>
#include <QFile>
#include <QJsonDocument>
#include <QObject>
#include <QRegularExpression>
#include <QString>
#include <QStringList>
#include <QTemporaryDir>
#include <QTest>
#include <QXmlStreamReader>

#include <string>
#include <string_view>

namespace tickscope {

class TestCli : public QObject {
    Q_OBJECT

    QTemporaryDir m_folder;

    QString file(const QString& name, std::string_view bytes)
    {
        writeBytes(m_folder.filePath(name), bytes);
        return m_folder.filePath(name);
    }

    QString slowIrq(int micros)
    {
        return file(QString("irq%1.txt").arg(micros), Script().irq(0, micros, 0).event(9000, 0, 0, "end: ").text());
    }
    Outcome check(const std::string& rule, const QStringList& more = {})
    {
        return runCli(
            QStringList{"check", slowIrq(1500), "--budget", file("budget.toml", "version = 1\n[[budget]]\n" + rule)}
            + more);
    }
    static Outcome inShell(const QString& command, const QStringList& arguments)
    {
        return runProcess("/bin/bash",
                          QStringList{"-c", command, QCoreApplication::applicationDirPath() + "/tickscope-cli"}
                              + arguments);
    }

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
        VERIFY_HAS(
            inShell("LC_ALL=de_DE.UTF-8 $0 report $1 --table irqs --format csv --irq-threshold 1.5", {slowIrq(1500)})
                .output,
            ",1500.000,1\n");
    }

    void wrongUsageIsTwoAndABadFileThree()
    {
        QCOMPARE(runCli({"report", slowIrq(1), "--table", "nope"}).status, 2);
        QCOMPARE(runCli({"report", slowIrq(1), "--from", "50"}).status, 2);
        QCOMPARE(runCli({"frames", "x", "--top", "-1"}).status, 2);
        for (const auto& [path, cause] : {std::pair{m_folder.filePath("none"), "No such file"},
                                          {m_folder.path(), "is a folder"},
                                          {file("empty", ""), "is empty"}}) {
            const Outcome outcome = runCli({"info", path});
            QCOMPARE(outcome.status, 3);
            VERIFY_HAS(outcome.errors, cause);
        }
    }

    void anInputIsNeverOverwritten()
    {
        const QString path = slowIrq(7);
        const std::string before = contentOf(path);
        QCOMPARE(runCli({"report", path, "-o", path}).status, 3);
        QCOMPARE(contentOf(path), before);
    }

    void aFullDiskLeavesNoFile()
    {
        const Outcome outcome = inShell("ulimit -f 1; $0 report $1 --table wakeups -o $2",
                                        {samplePath("kernel.txt.xz"), m_folder.filePath("big.csv")});
        QCOMPARE(outcome.status, 3);
        QVERIFY(QDir(m_folder.path()).entryList({"*big*"}, QDir::Files | QDir::Hidden).isEmpty());
        QCOMPARE(runCli({"report", slowIrq(1), "-o", "/dev/full"}).status, 3);
    }

    void aReaderThatGoesAwayEndsIt()
    {
        QCOMPARE(inShell("$0 generate --events 4000000000 | head -c 8", {}).output, "# tracer");
    }

    void aBudgetHoldsOrFails()
    {
        const std::string rule = "table = \"irqs\"\nwhere = { name = \"irq9:*\" }\ncolumn = \"max_us\"\n";
        QCOMPARE(check(rule + "max = 1500").status, 0);
        QCOMPARE(check(rule + "min = 1501").status, 1);
        const Outcome failed = check(rule + "max = 1000", {"--junit", m_folder.filePath("out.xml")});
        QCOMPARE(failed.status, 1);
        VERIFY_HAS(failed.output,
                   "irq9:dev has 1500; see: tickscope " + slowIrq(1500) + " --from 1.000000000 --to 1.001500000");
        QXmlStreamReader xml(contentOf(m_folder.filePath("out.xml")).c_str());
        QVERIFY(xml.readNextStartElement() && xml.attributes().value("failures") == u"1");
        xml.skipCurrentElement();
        QVERIFY(!xml.hasError());

        QCOMPARE(check(rule + "max_increase_pct = 50", {"--baseline", slowIrq(1000)}).status, 0);
        QCOMPARE(check(rule + "max_increase_pct = 49", {"--baseline", slowIrq(1000)}).status, 1);
        QCOMPARE(check(rule + "max_increase_pct = 49").status, 2);
        QCOMPARE(check(rule + "max = 1", {"--baseline", m_folder.filePath("none")}).status, 3);
    }

    void aLimitIsHeldAgainstThePrintedFigure()
    {
        const QString budget = file(
            "printed.toml", "version = 1\n[[budget]]\ntable = \"sof\"\ncolumn = \"cpu_avg_mean_mcps\"\nmax = 0.333");
        const QString log =
            file("sof", "[1.000000] <inf> component: comp:1 0x4 perf comp_copy samples 48 period 3 cpu avg 1 peak 2\n");
        QCOMPARE(runCli({"check", log, "--budget", budget}).status, 0);
    }

    void aFigureThatCannotBeMergedIsStillHeld()
    {

        const QString budget = file("spread.toml", "version = 1\n[[budget]]\ntable = \"calltree\"\nwhere = { function "
                                                   "= \"a\" }\ncolumn = \"max_us\"\nmax_increase_pct = 10\n"
                                                   "[[budget]]\ntable = \"calltree\"\nwhere = { function = \"a\" "
                                                   "}\ncolumn = \"spread_us\"\nmax_increase_pct = 10");
        const auto both = [this](const char* name, int slow) {
            return file(name, Script().calls(0, 7, "a(b) a(c) a(b").calls(slow, 7, ")").text());
        };
        VERIFY_HAS(runCli({"check", both("after", 500), "--baseline", both("before", 50), "--budget", budget}).output,
                   "0 of 2 rules hold");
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

    void aRuleThatMatchesNothingFails()
    {
        for (const std::string rule :
             {"table = \"cstates\"\ncolumn = \"pct\"\nmax = 1\n", "table = \"sof\"\ncolumn = \"records\"\nmax = 1\n"}) {
            QCOMPARE(check(rule).status, 1);
            QCOMPARE(check(rule + "optional = true").status, 0);
        }
    }

    void aFaultyBudgetNamesItsLine()
    {
        for (const auto& [rule, message] :
             {std::pair{"table = \"irq\"\ncolumn = \"max_us\"\nmax = 1", ":3: .*did you mean 'irqs'"},
              {"table = \"irqs\"\ncolumn = \"max\"\nmax = 1", ":4: .*did you mean 'max_us'"},
              {"table = \"irqs\"\ncolumn = \"max_us\"\nmaks = 1", ":5: .*did you mean 'max'"},
              {"table = \"irqs\"\ncolumn = \"max_us\"\nmax = 1\nwhere = { nam = \"x\" }", ":6: .*did you mean 'name'"},
              {"table = ", ":3: "}}) {
            const Outcome outcome = check(rule);
            QCOMPARE(outcome.status, 2);
            VERIFY_HAS(outcome.errors, QRegularExpression(message));
        }
    }

    void aVersionOneBudgetStillHolds()
    {
        const Outcome outcome = runCli({"check", sourcePath("tests/data/small-lost-events.txt"), "--budget",
                                        sourcePath("tests/data/version-1.toml")});
        VERIFY_HAS(outcome.output, "2 of 2 rules hold; small-lost-events.txt lacks events");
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
        const QStringList arguments{samplePath("ring-buffer.txt.xz"), m_folder.filePath("graph")};
        const Outcome outcome = inShell("PATH=/none; $0 scenarios $1 --output $2", arguments);
        VERIFY_HAS(outcome.output, "Scenario 1:\n(('rx_ok', (('route_frame', (('crc16', ()),)),)),)\n");
        VERIFY_HAS(outcome.errors, "apt install graphviz");
        VERIFY_HAS(contentOf(arguments[1]).c_str(), "fillcolor=\"#aef248\"");
        VERIFY_HAS(inShell("$0 scenarios $1 --output $2", arguments).output, "Graphviz PDF generated");
        QVERIFY(contentOf(arguments[1] + ".pdf").starts_with("%PDF"));
    }

    void theOtherScriptsReportsAreThere()
    {
        const QString csv = m_folder.filePath("sof.csv");
        VERIFY_HAS(runCli({"sof", samplePath("sof-mtrace.txt"), "--kmsg", samplePath("sof-kmsg.txt"), "--out2csv", csv})
                       .output,
                   "CPU_PEAK(MAX)");
        QVERIFY(contentOf(csv).starts_with("COMP_ID,COMP_NAME,CPU_AVG(MIN),"));
        QCOMPARE(runCli({"sof", file("noise", "noise\n")}).status, 3);
        VERIFY_HAS(runCli({"tsc"}, "0\tJIT_START\t1\n0\tJIT_END\t100000000001\n").output,
                   "median: 100000000000\ninter-decile mean: 1e+11\n");
        VERIFY_HAS(
            runCli({"frames", file("game.json", specimens().at("frames")), "--csv", m_folder.filePath("csv")}).output,
            "# recording: game, parts 1-");
        QVERIFY(contentOf(m_folder.filePath("csv/game.cpu.csv"))
                    .starts_with("scope,count,total_ms,mean_ms,max_ms,per_frame,per_tick_ms\r\n"));
        QVERIFY(QFile::exists(m_folder.filePath("game.summary.txt")));
    }
};

const Suite<TestCli> cliSuite("cli");

} // namespace tickscope

#include "tst_cli.moc"
