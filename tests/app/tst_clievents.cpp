#include "support/commandtest.h"
#include "support/script.h"

#include <QObject>
#include <QString>
#include <QStringList>
#include <QTest>

#include <string>

namespace tickscope {

class TestCliEvents : public CommandTest {
    Q_OBJECT

    QString transferTaking(int micros)
    {
        Script script;
        script.event(0, 0, 7, "dma_submit: cookie=1 len=9").event(micros, 1, 8, "dma_done: cookie=1");
        return file(QString("dma%1.txt").arg(micros), script.event(9000, 0, 7, "end: ").text());
    }

    Outcome check(const QString& trace, const std::string& rule, const QStringList& more = {})
    {
        const QString budget = file("budget.toml", "version = 1\n[[budget]]\n" + rule);
        return runCli(QStringList{"check", trace, "--budget", budget} + more);
    }

    static constexpr const char* pairRule = "table = 'pair-latency'\noptions = { begin = 'dma_submit', end = "
                                            "'dma_done', key = ['cookie'], where = 'len > 1' }\n"
                                            "column = 'max_us'\n";

private slots:
    void aPairIsHeldInABudget()
    {
        const std::string rule = std::string(pairRule) + "max = 100\n";
        QCOMPARE(check(transferTaking(100), rule).status, 0);

        const Outcome failed = check(transferTaking(101), rule);
        QCOMPARE(failed.status, 1);
        VERIFY_HAS(failed.output,
                   "pair-latency(begin=dma_submit, end=dma_done, key=cookie, where=len > 1) max_us <= 100");
        VERIFY_HAS(
            failed.output,
            "--from 1.000000000 --to 1.000101000 --begin dma_submit --end dma_done --key cookie --where 'len > 1'");

        const std::string rise = std::string(pairRule) + "max_increase_pct = 10\n";
        QCOMPARE(check(transferTaking(105), rise, {"--baseline", transferTaking(100)}).status, 0);
        QCOMPARE(check(transferTaking(120), rise, {"--baseline", transferTaking(100)}).status, 1);
    }

    void aBudgetDoesNotPassOnEventsThatAreNotThere()
    {
        const std::string rule = std::string(pairRule) + "max = 100\n";
        const Outcome lacking = check(slowIrq(5), rule);
        QCOMPARE(lacking.status, 2);
        VERIFY_HAS(lacking.errors, "budget.toml:3: this trace has no event 'dma_submit'");
        QCOMPARE(check(slowIrq(5), rule + "optional = true\n").status, 0);

        const std::string neverEnds =
            Script().event(0, 0, 7, "dma_done: cookie=2").event(5, 0, 7, "dma_submit: cookie=1 len=9").text();
        VERIFY_HAS(check(file("open.txt", neverEnds), rule).output, "FAIL");
    }

    void aRulesOptionsAreCheckedWithTheirLine()
    {
        const std::string start = "table = 'field'\ncolumn = 'max'\nmax = 1\n";
        VERIFY_HAS(check(slowIrq(5), start + "options = { feild = 'len' }").errors,
                   ":6: there is no key 'feild'; did you mean 'field'?");
        VERIFY_HAS(check(slowIrq(5), start + "options = { where = 'a = 1' }").errors, ":6: --where, at character 3");
    }

    void aPairIsCompared()
    {
        const Outcome compared = runCli({"compare", transferTaking(100), transferTaking(150), "--begin", "dma_submit",
                                         "--end", "dma_done", "--key", "cookie", "--format", "csv"});
        VERIFY_HAS(compared.output, "all,max_us,100.000,150.000,50.000,50.000");
    }

    void aFilterIsNeverSilentlyIgnored()
    {
        const Outcome refused = runCli({"report", slowIrq(5), "--table", "irqs", "--where", "irq == 3"});
        QCOMPARE(refused.status, 2);
        VERIFY_HAS(refused.errors, "--where is only for the table events or field or pairs or pair-latency");
        QCOMPARE(check(slowIrq(5), "table = 'irqs'\ncolumn = 'max_us'\nmax = 9\n", {"--event", "x"}).status, 2);
    }

    void eventsComeFromAPipeInEveryFormat()
    {
        const QByteArray input = contentOf(transferTaking(7)).c_str();
        const QStringList report{"report", "-", "--event", "dma_done", "--event", "end", "--format"};
        QCOMPARE(runCli(report + QStringList{"csv"}, input).output,
                 "time_s,cpu,comm,pid,event,text\n1.000007000,1,t8,8,dma_done,cookie=1\n1.009000000,0,t7,7,end,\n");
        VERIFY_HAS(runCli(report + QStringList{"json"}, input).output, R"("event": "dma_done", "text": "cookie=1")");
        QCOMPARE(runCli(report + QStringList{"text", "--where", "cookie == 5"}, input).output.simplified(),
                 "time_s cpu comm pid event text");
    }

    void aLongListIsWholeAndStopsQuietlyWhenItsReaderDoes()
    {
        const QString sample = samplePath("kernel.txt.xz");
        QCOMPARE(inShell("$0 report $1 --table events --format csv 2>/dev/null | grep -c '^[0-9t]'", {sample}).output,
                 "24863\n");
        const Outcome head = inShell("$0 report $1 --table events | head -2", {sample});
        QCOMPARE(head.output.count('\n'), 2);
        QCOMPARE(head.errors, "");
    }

    void aCutNeverReplacesItsTrace()
    {
        const QString trace = slowIrq(500);
        const std::string before = contentOf(trace);
        QCOMPARE(runCli({"cut", trace, "--from", "+100us", "-o", trace}).status, 3);
        QCOMPARE(contentOf(trace), before);

        const QString cut = folder().filePath("cut.txt");
        QCOMPARE(runCli({"cut", trace, "--from", "+100us", "--to", "+300us", "-o", cut}).status, 0);
        VERIFY_HAS(runCli({"report", cut, "--table", "processes", "--format", "csv"}).output,
                   "irq,irq9:dev,0,200.000,100.000");
    }
};

const Suite<TestCliEvents> cliEventsSuite("clievents");

} // namespace tickscope

#include "tst_clievents.moc"
