#include "catalog/report.h"
#include "support/script.h"

#include <QObject>
#include <QString>
#include <QTest>

namespace tickscope {

class TestHtmlReport : public QObject {
    Q_OBJECT

private slots:
    void theReportOpensWithEachFindingsPictureAndHasNoRowOfZeros()
    {
        const TraceScope scope{{{loadBytes(contentOf(samplePath("kernel.txt.xz")))}}};
        const QString html = reportPage({.scope = scope, .tables = offeredAnalyses(scope.traces)}, {}).c_str();
        const QString findings = html.section("<h2", 1, 1);
        QVERIFY(findings.startsWith(" id=\"findings\""));
        QCOMPARE(findings.count("<svg"), findings.count("<h3"));
        VERIFY_HAS(findings.section("<h3", 1, 1), "timer late 7.360 ms");
        VERIFY_HAS(findings.section("<h3", 1, 1), "While its timer was overdue");

        const TraceScope ticks{{{Script().irq(0, 5, 0).event(9, 0, 0, "ping: ").load()}}};
        const QString small = reportPage({.scope = ticks, .tables = {findAnalysis("processes")}}, {}).c_str();
        QVERIFY(small.contains("irq9:dev") && !small.contains("ping"));
        VERIFY_HAS(small, "1 of 2 rows");
    }

    void theReportHasNoScriptWhateverTheTraceSays()
    {
        const TraceScope side{{{Script()
                                    .event(0, 0, 0, "irq_handler_entry: irq=1 name=<script>x</script>")
                                    .event(9, 0, 0, "irq_handler_exit: irq=1 ret=handled")
                                    .idle(10, 0, 1)
                                    .load()}}};
        const QString html = reportPage({.scope = side,
                                         .baseline = side,
                                         .tables = offeredAnalyses(side.traces),
                                         .notes = {{{}, "<img src=x>"}}},
                                        {})
                                 .c_str();
        QVERIFY(!html.contains("<script") && !html.contains("<img") && !html.contains("http:"));
        VERIFY_HAS(html, "irq1:&lt;script&gt;");
        QCOMPARE(html.count("<svg"), 2);
    }

    void onlyAFindingWithAPictureIsALink()
    {
        Script script;
        for (int number = 1; number <= 45; ++number)
            script.irq(number * 10'000, number * 10'000 + 2000, 0, number);
        const ReportContent content{.scope = {{{script.load()}}},
                                    .tables = {&findingsAnalysis},
                                    .options = optionsOf({{"all-findings", "true"}})};
        const QString html = reportPage(content, {}).c_str();
        QCOMPARE(html.count("<h3 id=\"finding"), 40);
        QCOMPARE(html.count("<li><a href=\"#finding"), 40);
        QVERIFY(html.count("<li>") >= 45);
    }
};

const Suite<TestHtmlReport> htmlReportSuite("htmlreport");

} // namespace tickscope

#include "tst_htmlreport.moc"
