#include "analysis/calls/diagram.h"
#include "analysis/calls/trees.h"
#include "export/graphviz.h"
#include "support/script.h"

#include <QObject>
#include <QString>
#include <QTest>

#include <array>
#include <string>
#include <string_view>
#include <vector>

namespace tickscope {

namespace {

QString shapesOf(std::string_view calls, const OptionTexts& options = {})
{
    return rowsOf(Script().calls(0, 7, calls).load(), "scenarios", "appearances,shape", options);
}

ScenarioSetPointer miningOf(const TracePointer& trace)
{
    return findScenarios({*trace, trace->range, {}, {}});
}

// Qt's moc cannot read raw strings.
#ifndef Q_MOC_RUN
constexpr const char* awkwardMarker = R"(tracing_mark_write: B|7|a"\N<b>)";
constexpr const char* awkwardLabel = R"(label="a\"\\N<b>\n)";
#endif

} // namespace

class TestScenarios : public QObject {
    Q_OBJECT

private slots:
    void orderAndNestingMakeTheShape()
    {
        QCOMPARE(shapesOf("a(b c) a(c b) a(b(c)) a(b c)"), "2,a(b, c)\n1,a(c, b)\n1,a(b(c))");
    }

    void eachOptionSimplifies()
    {
        QCOMPARE(shapesOf("a(b(x) c(b(x)))", {{"root", "b"}}), "2,b(x)");
        QCOMPARE(shapesOf("a(b(x)) a(b(y))", {{"depth", "2"}}), "2,a(b)");
        QCOMPARE(shapesOf("a(irq(x) b) a(b)", {{"hide", "^i.q$"}}), "2,a(b)");
        QCOMPARE(shapesOf("a(b(x x) b(x) c b(x)) a(b(x) c c b(x))", {{"fold-repeats", "true"}}), "2,a(b(x), c, b(x))");
        QCOMPARE(shapesOf("f17 f180", {{"ignore-numbers", "true"}}), "2,f#");
        VERIFY_HAS(failureOf([] { optionsOf({{"hide", "("}}); }), "not a regular expression");
    }

    void foldedCallsAllCount()
    {
        const auto trace = Script().calls(0, 7, "a(b(x x) b(x x x) c)").load();
        QCOMPARE(rowsOf(trace, "calltree", "function,calls,min_us,max_us", {{"fold-repeats", "true"}}),
                 "a,1,17.000,17.000\nb,2,5.000,7.000\nx,5,1.000,1.000\nc,1,1.000,1.000");
    }

    void hiddenTimeIsNotSelfTime()
    {
        const auto trace = Script().calls(0, 7, "a(irq(x) b)").load();
        QCOMPARE(rowsOf(trace, "functions", "function,total_us,self_us,hidden_us", {{"hide", "irq"}}),
                 "a,7.000,3.000,3.000\nb,1.000,1.000,0.000");
    }

    void anOpenCallIsInNoStatistic()
    {
        const auto trace = Script().calls(0, 7, "a(b) a(b c(").load();
        QCOMPARE(rowsOf(trace, "occurrences"), "1,1.000000000,3.000,t7:7");
        QCOMPARE(rowsOf(trace, "functions", "function,calls"), "a,1\nb,2");
    }

    void aRangeCountsWhatBeginsInIt()
    {
        const auto trace = Script().calls(0, 7, "a(b) c(d)").load();
        const TimeRange range{Script::time(1), Script::time(4)};
        QCOMPARE(rowsOf(trace, "scenarios", "shape", {}, range), "c(d)");
        QCOMPARE(rowsOf(trace, "functions", "function", {}, range), "c\nb");
    }

    void theSlowRunsExcessIsFound()
    {
        const auto scenarioSet = miningOf(Script()
                                              .calls(0, 7, "a(b c) a(b c) a(b c) a(b c(")
                                              .event(100, 0, 7, "tracing_mark_write: E")
                                              .calls(101, 7, ")")
                                              .load());
        const Table table = explainOccurrence(scenarioSet, scenarioSet->scenarios[0].slowestOccurrence);
        QCOMPARE(rowsOf(table, "function,delta_us,change"), "a,58.500,\nb,0.000,\nc,58.500,largest excess");
    }

    void aRareRunIsHeldAgainstTheCommonest()
    {
        const auto scenarioSet = miningOf(Script().calls(0, 7, "a(b) a(b) a(b) a(retry(x y z) b)").load());
        QVERIFY(scenarioSet->scenarios[1].isRare && !scenarioSet->scenarios[0].isRare);
        VERIFY_HAS(explainOccurrence(scenarioSet, 3).note.c_str(), "retry accounts for 7.000 µs");
        QCOMPARE(
            rowsOf(compareScenarios({scenarioSet, 1}, {scenarioSet, 0}, false), "function,change").section('\n', 1, 1),
            "retry,only in 2");
    }

    void aVeryDeepTreeNeedsNoStack()
    {
        std::string calls;
        for (int depth = 0; depth < 100'000; ++depth)
            calls += "f(";
        const auto scenarioSet = miningOf(Script().calls(0, 7, calls + std::string(100'000, ')')).load());
        QCOMPARE(explainOccurrence(scenarioSet, 0).rowCount(), 100'000U);
        const Diagram diagram = makeDiagram(*scenarioSet, 0, 300);
        QCOMPARE(diagram.boxes.size() + diagram.folded, 100'000U);
        VERIFY_HAS(diagram.boxes.back().lines.back().c_str(), "calls folded");
    }

    void namesStayTextInDot()
    {
        const auto trace = Script().event(0, 0, 7, awkwardMarker).calls(1, 7, ")").load();
        const std::vector<std::vector<std::string>> functions{{"<b>"}};
        const std::string source = graphvizSource(std::array{makeDiagram(*miningOf(trace), 0)}, functions);
        VERIFY_HAS(source.c_str(), awkwardLabel);
        VERIFY_HAS(source.c_str(), "&lt;b&gt;");
    }

    void miningCanBeCancelled()
    {
        const auto trace = Script().calls(0, 7, "a").load();
        Progress progress;
        progress.cancel();
        QCOMPARE(failureOf([&] { findScenarios({*trace, trace->range, {}, progress}); }), "cancelled");
    }
};

const Suite<TestScenarios> scenarioSuite("scenarios");

} // namespace tickscope

#include "tst_scenarios.moc"
