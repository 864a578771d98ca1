#include "support/commandtest.h"
#include "support/script.h"
#include "table/analysis.h"

#include <QFile>
#include <QObject>
#include <QRegularExpression>
#include <QString>
#include <QStringList>
#include <QTest>
#include <QXmlStreamReader>

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <string>
#include <string_view>

namespace tickscope {

namespace {

constexpr const char* irqRule = "table = \"irqs\"\ncolumn = \"max_us\"\nmax = 1000\n";

/// An irq of 10 us every millisecond.
std::string irqsFor(int milliseconds)
{
    Script script;
    for (int start = 0; start < 1000 * milliseconds; start += 1000)
        script.irq(start, start + 10, 0);
    return script.event(1000 * milliseconds, 0, 0, "end: ").text();
}

/// With a line put in after so many others.
std::string withLine(std::string text, int linesAbove, const std::string& line)
{
    std::size_t place = 0;
    for (; linesAbove > 0; --linesAbove)
        place = text.find('\n', place) + 1;
    return text.insert(place, line + '\n');
}

} // namespace

class TestBudget : public CommandTest {
    Q_OBJECT

    Outcome checkFile(const QString& trace, const std::string& rule, const QStringList& more = {})
    {
        return runCli(QStringList{"check", trace, "--budget", file("budget.toml", "version = 1\n[[budget]]\n" + rule)}
                      + more);
    }

    Outcome checkText(std::string_view trace, const std::string& rule, const QStringList& more = {})
    {
        return checkFile(file("trace", trace), rule, more);
    }

    Outcome check(const std::string& rule, const QStringList& more = {})
    {
        return checkFile(slowIrq(1500), rule, more);
    }

private slots:
    void aBudgetHoldsOrFails()
    {
        const std::string rule = "table = \"irqs\"\nwhere = { name = \"irq9:*\" }\ncolumn = \"max_us\"\n";
        QCOMPARE(check(rule + "max = 1500").status, 0);
        QCOMPARE(check(rule + "min = 1501").status, 1);
        const Outcome failed = check(rule + "max = 1000", {"--junit", folder().filePath("out.xml")});
        QCOMPARE(failed.status, 1);
        VERIFY_HAS(failed.output, "irq9:dev has 1500; see: tickscope " + slowIrq(1500)
                                      + " --from 1.000000000 --to 1.001500000 --select irq/irq9:dev");
        QXmlStreamReader xml(contentOf(folder().filePath("out.xml")).c_str());
        QVERIFY(xml.readNextStartElement() && xml.attributes().value("failures") == u"1");
        xml.skipCurrentElement();
        QVERIFY(!xml.hasError());

        QCOMPARE(check(rule + "max_increase_pct = 50", {"--baseline", slowIrq(1000)}).status, 0);
        QCOMPARE(check(rule + "max_increase_pct = 49", {"--baseline", slowIrq(1000)}).status, 1);
        QCOMPARE(check(rule + "max_increase_pct = 49").status, 2);
        QCOMPARE(check(rule + "max = 1", {"--baseline", folder().filePath("none")}).status, 3);
    }

    void aFindingThatSummaryLeavesOutStillFails()
    {
        Script script;
        for (int number = 1; number <= 5; ++number)
            script.irq(number * 10'000, number * 11'001, 0, number);
        const QString budget =
            file("findings.toml", "version = 1\n[[budget]]\ntable = \"findings\"\noptional = true\n"
                                  "where = { subject = \"irq1:*\" }\ncolumn = \"duration_us\"\nmax = 1000");
        VERIFY_HAS(runCli({"check", file("irqs", script.text()), "--budget", budget}).output, "has 1001");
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

    void aRiseInAListIsOfItsGreatestRow()
    {
        const std::string rule = "table = \"pairs\"\ncolumn = \"duration_us\"\nmax_increase_pct = 10\n"
                                 "options = { begin = \"irq_handler_entry\", end = \"irq_handler_exit\" }";
        const QString baseline = file("before", Script().irq(0, 2000, 0).irq(10'000, 12'000, 0).text());
        const std::string trace = Script().irq(0, 2000, 0).irq(3000, 12'000, 0).text();
        const Outcome outcome = checkText(trace, rule, {"--baseline", baseline});
        QCOMPARE(outcome.status, 1);
        VERIFY_HAS(outcome.output, "a row has 9000, and had 2000 (+350.0%)");
        VERIFY_HAS(outcome.output, "--from 1.003000000 --to 1.012000000");
    }

    void aRatePerSecondIsNotHeldAgainstOneOfTicks()
    {
        const QString ticks = file("ticks", "a-0 [000] d..2. 1000: irq_handler_entry: irq=9 name=dev\n"
                                            "a-0 [000] d..2. 2000: irq_handler_exit: irq=9 ret=handled\n");
        const Outcome outcome =
            check("table = \"irqs\"\ncolumn = \"count\"\nmax_increase_pct = 10", {"--baseline", ticks});
        QCOMPARE(outcome.status, 2);
        VERIFY_HAS(outcome.errors, "counts ticks");
    }

    void aRulesNumbersKeepAllTheirDigits()
    {
        const Outcome outcome = check("table = \"irqs\"\ncolumn = \"over_threshold\"\nmax = 0\n"
                                      "options = { irq-threshold = 9007199254740993 }");
        VERIFY_HAS(outcome.output + outcome.errors, "9007199254740993");
        VERIFY_HAS(check("table = \"irqs\"\ncolumn = \"max_us\"\nmax = 0.0004").output, "max_us <= 0.0004:");
    }

    void anOptionalRulesEventsMayBeAmongTheLost()
    {
        const std::string rule = "table = \"pair-latency\"\ncolumn = \"max_us\"\nmax = 10\noptional = true\n"
                                 "options = { begin = \"dma_submit\", end = \"dma_done\" }";
        QCOMPARE(checkText(irqsFor(10), rule).status, 0);
        VERIFY_HAS(checkText(withLine(irqsFor(10), 4, "CPU:0 [LOST 42 EVENTS]"), rule).output,
                   "not proved: trace lacks events");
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
        const Outcome outcome = runCli({"check", samplePath("kernel.txt.xz"), "--from", "7.4", "--to", "7.45",
                                        "--budget", sourcePath("tests/data/version-1.toml")});
        VERIFY_HAS(outcome.output, "2 of 2 rules hold");
        QCOMPARE(outcome.status, 0);
    }

    void aLossInTheRangeProvesNothingAndTheWholeRangeIsNamed()
    {
        const std::string whole = irqsFor(10);
        for (const std::string& trace :
             {withLine(whole, 4, "CPU:0 [LOST 42 EVENTS]"),
              withLine(whole, 4, "   t0-0   [000] d..2.   1.00\x01\x02 irq_han"), whole.substr(0, whole.size() - 75)}) {
            const Outcome outcome = checkText(trace, irqRule);
            QCOMPARE(outcome.status, 1);
            VERIFY_HAS(outcome.output, "not proved: trace lacks events");
            const QStringList advice = outcome.output.section("it is whole with ", 1).section('\n', 0, 0).split(' ');
            QCOMPARE(advice.size(), 4);
            QCOMPARE(checkText(trace, irqRule, advice).status, 0);
        }
    }

    void damageOfEveryFormatProvesNothing_data()
    {
        QTest::addColumn<QString>("whole");
        QTest::addColumn<QString>("damaged");
        QTest::addColumn<QString>("figure");
        // Each trace is its start, the part that is whole or damaged, and its end.
        const auto add = [](const char* name, const char* figure, const QString& frame, const QString& whole,
                            const QString& damaged) {
            QTest::newRow(name) << frame.arg(whole) << frame.arg(damaged) << figure;
        };

        const QString irqs = irqsFor(3).c_str();
        const QString late = Script().irq(5000, 5010, 0).text().c_str();
        const QString last = Script().irq(7000, 7010, 0).text().c_str();
        add("last lines", "irqs max_us", irqs + "%1", late, QString(late).replace('[', '?'));
        add("first lines", "irqs max_us", "%1" + last, irqs, QString(irqs).replace('[', '?'));
        add("a name alone", "irqs max_us", irqs + "%1" + last, "", "          <idle>\n");
        add("an irq's exit", "irqs max_us", irqs + "%1" + last, late, late.section('\n', 0, 0) + '\n');
        add("a page", "irqs max_us", "<html>\n<script class=\"trace-data\">\n" + irqs + "%1", "</script>\n", "");

        const QString leaf = " 0)   1.000 us    |  b();\n";
        add("a slow call's line", "functions max_us", leaf + "%1" + leaf, "", " 0) # 9000.0\n");
        add("a slice's end", "functions max_us",
            R"([{"ph":"B","name":"a","ts":1},{"ph":"B","name":"b","ts":2},%1{"ph":"E","name":"a","ts":9}])",
            R"({"ph":"E","name":"b","ts":3},)", "");

        const QString header = "Dump iteration 1 for function 'f': Dumping 2 events (total events recorded = 2)\n";
        const QString call = "  500 E    0x1 <g()>    0x2 <f()+2>\n  900 X    0x1 <g()>    0x2 <f()+2>\n";
        add("a dump's header", "functions max_us", header + call + "%1" + call, header, header.left(40) + '\n');

        const QString record =
            "[ 1.000000] <inf> component: comp:1 0x4 perf comp_copy samples 48 period 1000 cpu avg 4 pe";
        add("a perf record", "sof records", record + "ak 5\n" + record + "%1\n" + record + "ak 5\n", "ak 5", "");
        add("a TSC event", "tsc count",
            "0\tJIT_START\t1\n0\tJIT_END\t9\n%1"
            "0\tJIT_START\t21\n0\tJIT_END\t29\n",
            "", "0\tJI\n");
    }

    void damageOfEveryFormatProvesNothing()
    {
        QFETCH(const QString, whole);
        QFETCH(const QString, damaged);
        QFETCH(const QString, figure);
        const std::string rule = QString("table = \"%1\"\ncolumn = \"%2\"\nmax = 1000")
                                     .arg(figure.section(' ', 0, 0), figure.section(' ', 1))
                                     .toStdString();
        VERIFY_HAS(checkText(whole.toStdString(), rule).output, "1 of 1 rules hold");
        VERIFY_HAS(checkText(damaged.toStdString(), rule).output, "not proved: trace lacks events");
    }

    void wrongStateLettersPutOnlyWaitsInDoubt()
    {
        const std::string trace = Script().change(0, 0, 0, 'S', 1).change(100, 0, 1, 'S', 0).text();
        QCOMPARE(checkText(trace, "table = \"processes\"\ncolumn = \"stime_us\"\nmax = 100").status, 0);
        VERIFY_HAS(checkText(trace, "table = \"processes\"\ncolumn = \"waiting_us\"\nmax = 100").output,
                   "wrong-states");
    }

    void aTraceThatIsTakenForTheJunitFileSurvives()
    {
        const QString trace = file("precious.txt", irqsFor(1));
        QCOMPARE(runCli({"check", "--junit", trace, "--budget", sourcePath("tests/data/version-1.toml")}).status, 2);
        QCOMPARE(contentOf(trace), irqsFor(1));
    }

    void aCutStreamProvesNothing()
    {
        QFile sample(samplePath("kernel.txt.xz"));
        QVERIFY(sample.open(QFile::ReadOnly));
        const std::string rule = "table = \"irqs\"\ncolumn = \"count\"\nmax = 1e9";
        QCOMPARE(checkFile(sample.fileName(), rule).status, 0);
        VERIFY_HAS(checkText(sample.read(sample.size() / 2).toStdString(), rule).output, "not proved");
    }

    void whatLosesNoEventStillPasses()
    {
        const std::string openIrq = Script().event(20'000, 0, 0, "irq_handler_entry: irq=9 name=dev").text();
        const std::string missingSwitch = Script().change(20'000, 0, 0, 'R', 1).change(20'100, 0, 2, 'S', 0).text();
        for (const std::string& trace :
             {"Run 7\n$ cat trace\n" + irqsFor(3) + "$ ", irqsFor(3).substr(30),
              irqsFor(3) + "\t  b3cea6c4\tLock::unlock() (/lib/libc.so)\n" + openIrq, irqsFor(3) + missingSwitch})
            QCOMPARE(checkText(trace, irqRule).status, 0);
    }

    void aLossInTheBaselineProvesNothing()
    {
        const QString baseline = file("before", withLine(irqsFor(10), 4, "CPU:0 [LOST 42 EVENTS]"));
        VERIFY_HAS(checkText(irqsFor(10), "table = \"irqs\"\ncolumn = \"max_us\"\nmax_increase_pct = 5",
                             {"--baseline", baseline})
                       .output,
                   "not proved: before lacks events");
    }

    void aFigureThatWasNotRecordedProvesNothing()
    {
        const std::string run = Script().change(0, 0, 0, 'R', 1).change(100, 0, 1, 'S', 0).text();
        const Outcome outcome = checkText(run, "table = \"processes\"\ncolumn = \"interrupted_us\"\nmax = 10");
        QCOMPARE(outcome.status, 1);
        VERIFY_HAS(outcome.output, "not proved: 1 of 1 row have no interrupted_us");

        const std::string softirq = Script()
                                        .event(0, 0, 0, "softirq_entry: vec=3 [action=NET_RX]")
                                        .event(5000, 0, 0, "softirq_exit: vec=3 [action=NET_RX]")
                                        .text();
        const std::string noneOver = "table = \"irqs\"\ncolumn = \"over_threshold\"\nmax = 0";
        VERIFY_HAS(checkText(softirq, noneOver).output, "not proved");
        QCOMPARE(checkText(softirq, noneOver, {"--softirq-threshold", "6ms"}).status, 0);
    }

    void aRowThatNeverRanInTheRangeCountsAsZero()
    {
        const std::string trace = Script().irq(0, 10, 0, 3).irq(1000, 1010, 0).irq(2000, 2010, 0).text();
        const std::string rule = "table = \"irqs\"\ncolumn = \"count\"\nmin = 1";
        QCOMPARE(checkText(trace, rule).status, 0);
        VERIFY_HAS(checkText(trace, rule, {"--from", "+500us"}).output, "1 of 2 rows under: irq3:dev");
    }

    void aMisspeltColumnIsRefusedWhateverTheTrace()
    {
        for (const char* rule : {"table = \"sof\"\ncolumn = \"recods\"\n", "table = \"functions\"\ncolumn = \"avg\"\n",
                                 "table = \"sof\"\ncolumn = \"records\"\nwhere = { nam = \"x\" }\n"})
            QCOMPARE(check(std::string(rule) + "max = 1\noptional = true").status, 2);
    }

    void everyColumnOfATableIsDeclared()
    {
        for (const auto& [format, bytes] : specimens()) {
            const std::array traces{PlacedTrace{loadBytes(bytes)}};
            for (const Analysis* analysis : offeredAnalyses(traces)) {
                for (const TableColumn& column :
                     computeTable(*analysis, {{traces.begin(), traces.end()}, {}}, {}, {}).columns)
                    QVERIFY2(std::ranges::count(analysis->columns, column.name, &TableColumn::name) > 0,
                             fmt::format("{} of {} for {}", column.name, analysis->name, format).c_str());
            }
        }
    }

    void aSumRisesByItsRate()
    {
        const std::string rule = "table = \"irqs\"\ncolumn = \"total_us\"\nmax_increase_pct = 10";
        const QStringList baseline{"--baseline", file("before", irqsFor(10))};
        const std::string shortAndSlow = Script().irq(0, 50, 0).event(2000, 0, 0, "end: ").text();
        QCOMPARE(checkText(shortAndSlow, rule, baseline).status, 1);
        QCOMPARE(checkText(irqsFor(30), rule, baseline).status, 0);
    }

    void theRowsThatAreOverAreCountedAndNamed()
    {
        const std::string trace = Script().irq(0, 1100, 0, 1).irq(2000, 2010, 0, 2).irq(3000, 4200, 0, 3).text();
        VERIFY_HAS(checkText(trace, irqRule).output, "2 of 3 rows over: irq3:dev has 1200; irq1:dev has 1100; see: ");
    }

    void noOldJunitFileOutlivesACheck()
    {
        const QString junit = folder().filePath("junit.xml");
        const auto written = [&](const std::string& rule, const QStringList& more) {
            writeBytes(junit, "old");
            check(rule, QStringList{"--junit", junit} + more);
            return QString::fromStdString(contentOf(junit));
        };

        VERIFY_HAS(written("table = ", {}), "<error");
        VERIFY_HAS(written(irqRule, {"--no-such-flag"}), "<error");
        VERIFY_HAS(written(irqRule, {"--baseline", folder().filePath("none")}), "No such file");
        VERIFY_HAS(written("table = \"sof\"\ncolumn = \"records\"\nmax = 1\noptional = true", {}), "<skipped");
    }

    void sofComponentsAreMatchedByName()
    {
        // The same widget has another instance in each run, and only its own kernel log says which.
        const auto record = [](int instance, int average) {
            return fmt::format("[ 1.000000] <inf> component: comp:1 {:#x} perf comp_copy samples 48 period 1000 cpu "
                               "avg {} peak 9000\n",
                               instance << 16 | 4, average);
        };
        const auto kernelLog = [](int instance) {
            return fmt::format("[ 59.5] snd_sof: Create pipeline pipeline.1 (pipe 1) - instance 1, core 0\n"
                               "[ 59.6] snd_sof: Create widget host-copier.0 (pipe 1) - ID 4, instance {}, core 0\n",
                               instance);
        };
        const QString before = file("before", record(1, 1000));
        const QString after = file("after", record(2, 2000));
        const QString beforeLog = file("before.kmsg", kernelLog(1));
        const QString afterLog = file("after.kmsg", kernelLog(2));

        VERIFY_HAS(runCli({"compare", before, after, "--before-kmsg", beforeLog, "--after-kmsg", afterLog, "--table",
                           "sof", "--format", "csv"})
                       .output,
                   "host-copier.0,cpu_avg_mean_mcps,1.000,2.000");
        const Outcome outcome = checkFile(after,
                                          "table = \"sof\"\nwhere = { comp_name = \"host-*\" }\ncolumn = "
                                          "\"cpu_avg_mean_mcps\"\nmax_increase_pct = 50",
                                          {afterLog, "--baseline", before, "--baseline-kmsg", beforeLog});
        VERIFY_HAS(outcome.output, "1 of 1 row over");
    }
};

const Suite<TestBudget> budgetSuite("budget");

} // namespace tickscope

#include "tst_budget.moc"
