#include "cut/cut.h"
#include "support/script.h"
#include "support/suite.h"
#include "support/tracepoints.h"

#include <QObject>
#include <QRegularExpression>
#include <QStringList>
#include <QTest>

#include <string>

namespace tickscope {

namespace {

std::string cutOf(const TracePointer& trace, TimeRange range)
{
    StringOutput output;
    writeCut(*trace, range, output, {});
    return output.text;
}

/// The rows that have any time. A cut adds events of its own, which have none.
QStringList durationsOf(const TracePointer& trace, std::optional<TimeRange> range)
{
    QStringList rows =
        rowsOf(trace, "processes", "kind,comm,pid,stime_us,interrupted_us,waiting_us", {}, range).split('\n');
    rows += rowsOf(trace, "cstates", "cpu,state,time_us", {}, range).split('\n');
    rows += rowsOf(trace, "pstates", "cpu,khz,time_us,active_us", {}, range).split('\n');

    // A figure that the cut has no event for is empty there.
    static const QRegularExpression anyTime(R"(,(?!0\.000)\d+\.\d{3}(,|$))");
    static const QRegularExpression zero(R"(,0\.000)");
    rows.removeIf([](const QString& row) { return !row.contains(anyTime) || row.contains(",unknown,"); });
    rows.replaceInStrings(zero, ",");
    rows.sort();
    return rows;
}

void compareCuts(const TracePointer& trace, int parts)
{
    const Nanos step = trace->range.length() / parts / 1000 * 1000;
    for (Nanos begin = trace->range.begin; begin + step <= trace->range.end; begin += step) {
        const TimeRange range{begin, begin + step};
        const TracePointer cut = loadBytes(cutOf(trace, range));
        QCOMPARE(cut->range, range);
        QCOMPARE(durationsOf(cut, std::nullopt), durationsOf(trace, range));
    }
}

} // namespace

class TestCut : public QObject {
    Q_OBJECT

private slots:
    void everyPartOfARecordingKeepsItsDurations()
    {
        compareCuts(loadBytes(contentOf(samplePath("kernel.txt.xz"))), 23);
        compareCuts(loadBytes(contentOf(sourcePath("tests/data/instances.v7-zstd.dat"))), 7);
    }

    void aRunEndsWhereItsCpuGoesOffline()
    {
        const TracePointer trace = loadBytes(contentOf(samplePath("suspend.txt.xz")));
        const TimeRange range{12'987'663'000, 12'999'466'000};
        QCOMPARE(durationsOf(loadBytes(cutOf(trace, range)), std::nullopt), durationsOf(trace, range));
    }

    void everyKindOfSpanIsCarriedOverBothEnds()
    {
        compareCuts(loadBytes(everyTracepointAsText()), 29);
        compareCuts(loadBytes(everyTracepointAsDat({})), 29);
    }

    void aRangeWithNoEventStillHasItsState()
    {
        Script script;
        script.event(0, 0, 0, "cpu_frequency: state=800000 cpu_id=1")
            .idle(0, 1, 2)
            .change(1, 0, 9, 'D', 1)
            .wake(2, 0, 1, 2);
        script.event(3, 0, 1, "workqueue_execute_start: work struct 00000000aaaa0001: function flush").irq(4, 900, 0);
        script.event(950, 0, 1, "workqueue_execute_end: work struct 00000000aaaa0001: function flush")
            .change(1000, 0, 1, 'S', 2);
        const TracePointer cut = loadBytes(cutOf(script.load(), {Script::time(100), Script::time(200)}));

        const QString processes = rowsOf(cut, "processes", "comm,stime_us,interrupted_us,waiting_us,blocked_us");
        for (const char* row : {"t1,0.000,100.000,0.000,0.000", "t2,0.000,0.000,100.000,0.000",
                                "t9,0.000,0.000,0.000,100.000", "irq9:dev,100.000", "work:flush,100.000"})
            VERIFY_HAS(processes, row);
        VERIFY_HAS(rowsOf(cut, "cstates", "cpu,state,time_us"), "1,2,100.000");
        VERIFY_HAS(rowsOf(cut, "pstates", "cpu,khz,time_us"), "1,800000,100.000");
        QCOMPARE(cut->problems.total(), 0U);

        // The wait was longer than the cut shows, so it is no wakeup's latency there.
        QCOMPARE(rowsOf(cut, "wakeups"), "");
    }

    void whatAnEdgeClipsIsNoSample()
    {
        Script script;
        script.change(0, 0, 0, 'R', 7).idle(0, 1, -1).idle(500, 1, 1).idle(600, 1, -1).idle(620, 1, 1);
        script.event(10, 0, 7, "tracing_mark_write: S|7|load|1").event(200, 0, 7, "tracing_mark_write: F|7|load|1");
        script.event(300, 0, 7, "tracing_mark_write: S|7|load|2").event(550, 0, 7, "tracing_mark_write: F|7|load|2");
        script.event(600, 0, 7, "tracing_mark_write: S|7|load|3").event(900, 0, 7, "tracing_mark_write: F|7|load|3");

        const TracePointer cut = loadBytes(cutOf(script.load(), {Script::time(100), Script::time(700)}));
        QCOMPARE(rowsOf(cut, "spans", "count,min_us,unmatched").trimmed(), "1,250.000,2");
        VERIFY_HAS(rowsOf(cut, "cstates", "state,time_us,max_us"), "active,420.000,20.000");
    }

    void countersKeepTheValueThatTheyHadAtTheStart()
    {
        Script script;
        script.change(0, 0, 0, 'R', 7).event(0, 0, 7, "clock_set_rate: gpu state=100 cpu_id=0");
        script.event(5, 0, 7, "tracing_mark_write: C|7|queued|1").event(9, 0, 7, "tracing_mark_write: C|7|queued|3");
        script.event(150, 0, 7, "clock_set_rate: gpu state=300 cpu_id=0").event(900, 0, 7, "end: ");

        const TimeRange range{Script::time(100), Script::time(200)};
        const TracePointer cut = loadBytes(cutOf(script.load(), range));
        QCOMPARE(rowsOf(cut, "counters", "name,min,mean").simplified(), "clock:gpu,100.000,200.000 queued,3.000,3.000");
    }

    void lostEventsStayLost()
    {
        std::string text = Script()
                               .change(0, 0, 0, 'R', 1)
                               .event(100, 0, 1, "a: ")
                               .event(300, 0, 2, "b: ")
                               .change(400, 0, 2, 'S', 0)
                               .text();
        text.insert(text.rfind('\n', text.find(" b: ")) + 1, "CPU:0 [LOST 9 EVENTS]\n");
        compareCuts(loadBytes(text), 7);

        const TracePointer cut = loadBytes(cutOf(loadBytes(text), {Script::time(50), Script::time(200)}));
        QCOMPARE(cut->problems.count(problem::lostEvents), 1U);
    }

    void aCutAcrossDamageSaysThatEventsAreMissing()
    {
        const auto problemsOfCut = [](const TracePointer& trace, TimeRange range) {
            return rowsOf(loadBytes(cutOf(trace, range)), "problems", "kind");
        };

        const auto text = loadBytes(Script().irq(0, 10, 0).irq(100, 110, 0).text()
                                    + "  pump-1 [000] d..2. 1.0\x01garbled\n" + Script().irq(200, 210, 0).text());
        VERIFY_HAS(problemsOfCut(text, {Script::time(100), Script::time(210)}), "lost-in-original");
        QCOMPARE(problemsOfCut(text, {Script::time(0), Script::time(100)}).count("lost-in-original"), 0);

        const auto json = loadBytes(R"([{"ph":"X","name":"a","ts":0,"dur":9,"pid":1,"tid":1}, {"ph":"X","ts":x},
            {"ph":"X","name":"b","ts":20,"dur":5,"pid":1,"tid":1}])");
        QCOMPARE(problemsOfCut(json, json->range), "lost-in-original");
    }

    void callsBecomeJsonAndStayWhole()
    {
        for (const char* format : {"chrome-json", "function_graph"}) {
            const TracePointer trace = loadBytes(specimens().at(format));
            const std::string cut = cutOf(trace, trace->range);
            QVERIFY(cut.starts_with("{\"traceEvents\""));
            QCOMPARE(rowsOf(loadBytes(cut), "functions", "function,calls,total_us,self_us"),
                     rowsOf(trace, "functions", "function,calls,total_us,self_us"));
        }

        const auto trace = loadBytes(R"([{"ph":"X","name":"a \u0022b\u0022","ts":0,"dur":100,"pid":1,"tid":1},
            {"ph":"X","name":"early","ts":1,"dur":5,"pid":1,"tid":1}, {"ph":"X","name":"c","ts":50.5,"dur":5,"pid":1,"tid":1}])");
        QCOMPARE(rowsOf(loadBytes(cutOf(trace, {40'000, 60'000})), "functions", "function,total_us").simplified(),
                 R"(a "b",100.000 c,5.000)");
    }
};

const Suite<TestCut> cutSuite("cut");

} // namespace tickscope

#include "tst_cut.moc"
