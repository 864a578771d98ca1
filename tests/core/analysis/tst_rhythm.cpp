#include "analysis/calls/functionstatistics.h"
#include "analysis/calls/scenarioset.h"
#include "analysis/rhythm/bounds.h"
#include "support/commandtest.h"
#include "table/timeplot.h"

#include <QTest>

#include <fmt/format.h>

namespace tickscope {

namespace {

/// A loop of 100 passes, of which pass n takes 101 + n microseconds. Pass 50 begins 7 late.
std::string loopLog()
{
    std::string text = "time_us,event,name,value\n";
    for (int pass = 0; pass < 100; ++pass) {
        const int start = 1000 * pass + (pass == 50 ? 7 : 0);
        text +=
            fmt::format("{},E,loop\n{},level,queue,{}\n{},X,loop\n", start, start + 1, pass % 10, start + 101 + pass);
    }
    return text;
}

std::string sofRecord(double seconds, int pipeline, int id, int average, int peak)
{
    return fmt::format(
        "[{:12.6f}] <inf> component: comp:{} 0x{:x} perf comp_copy samples 48 period 1000 cpu avg {} peak {}\n",
        seconds, pipeline, id, average, peak);
}

} // namespace

class TestRhythm : public CommandTest {
    Q_OBJECT

private slots:
    void percentilesAreValuesOfTheirRank()
    {
        const TracePointer trace = loadBytes(loopLog());
        for (const char* table : {"functions", "scenarios", "calltree"})
            QCOMPARE(rowsOf(trace, table, "p50_us,p99_us"), "150.000,199.000");
        QCOMPARE(rowsOf(Script().irq(0, 10, 0).irq(20, 50, 0).load(), "irqs", "p50_us,p99_us"), "10.000,30.000");
    }

    void aPeriodIsFromOneStartToTheNext()
    {
        QCOMPARE(rowsOf(loadBytes(loopLog()), "periods", "name,count,mean_us,min_us,max_us,jitter_us"),
                 "loop,99,1000.000,993.000,1007.000,14.000");

        Script script;
        for (const int start : {100, 300, 600})
            script.irq(start, start + 5, 0)
                .wake(start + 10, 0, 0, 7)
                .change(start + 20, 0, 0, 'R', 7)
                .change(start + 30, 0, 7, 'S', 0);
        QCOMPARE(rowsOf(script.load(), "periods", "name,kind,count,jitter_us"),
                 "irq9:dev,interrupt,2,100.000\nt7,wakeup,2,100.000");
    }

    void noPeriodReachesAcrossLostEvents()
    {
        const std::string text = Script().irq(0, 5, 0).irq(100, 105, 0).text() + "CPU:0 [LOST 9 EVENTS]\n"
                               + Script().irq(900, 905, 0).irq(1000, 1005, 0).text();
        QCOMPARE(rowsOf(loadBytes(text), "periods", "count,max_us"), "2,100.000");
    }

    void aMissIsLongerThanTheTightestDeadline()
    {
        const TracePointer trace = loadBytes(loopLog());
        const OptionTexts options{{"deadline", "*=1ms\nlo?p=198"}};
        QCOMPARE(rowsOf(trace, "deadline-misses", {}, options),
                 "0.098000000,loop,199.000,198.000\n0.099000000,loop,200.000,198.000");
        QCOMPARE(rowsOf(trace, "deadlines", "name,count,misses", options), "loop,100,2");
        const Options given = optionsOf(options);
        QCOMPARE(findHighlights({*trace, trace->range, given, {}}, highlightRules(), {}).all.size(), 2U);

        const Distribution durations =
            computeTable(*findAnalysis("functions"), {{{trace}}}, given, {}).rows->distribution(0, {});
        QCOMPARE(TimePlot(durations, boundOf(durations, given)).misses, 2U);
    }

    void interruptsSpansAndWatchedFunctionsHaveDeadlinesToo()
    {
        QCOMPARE(rowsOf(Script().irq(0, 10, 0).irq(20, 50, 0).load(), "deadline-misses", "name,duration_us",
                        {{"deadline", "irq9:*=20"}}),
                 "irq9:dev,30.000");

        const TracePointer tsc =
            loadBytes("0\tGC_START\t100\n0\tGC_START\t150\n0\tGC_END\t170\n0\tGC_END\t400\n0\tGC_START\t500\n");
        QCOMPARE(rowsOf(tsc, "spans", "name,count,max_ticks,unmatched"), "GC,2,300,1");
        QCOMPARE(rowsOf(tsc, "deadline-misses", "name,duration_ticks", {{"deadline", "GC=100ticks"}}), "GC,300");
        VERIFY_HAS(rowsOf(tsc, "findings", "text", {{"deadline", "GC=100"}}), "the clock counts ticks");

        const TracePointer dumps = loadBytes(contentOf(samplePath("ring-buffer.txt.xz")));
        const QString longest = rowsOf(dumps, "deadlines", "max_us", {{"deadline", "radio_isr=1"}});
        Options watched;
        watched.set(watchedOption, "true");
        VERIFY_HAS(rowsOf(computeTable(*findAnalysis("functions"), {{{dumps}}}, watched, {}), "function,max_us"),
                   "radio_isr," + longest + '\n');
    }

    void aLimitIsHeldAgainstEachSample()
    {
        const TracePointer trace = loadBytes(loopLog());
        QVERIFY(rowsOf(trace, "limit-misses", {}, {{"limit", "queue=8"}})
                    .startsWith("0.009001000,queue,9.000,8.000\n0.019001000,"));
        QCOMPARE(rowsOf(trace, "findings", "text", {{"limit", "queue=8"}}),
                 "queue reached 9, and was over its limit of 8 in 10 of 100 samples.");
    }

    void aCountersLastValueIsOverItsLimitUntilTheTraceEnds()
    {
        const auto trace = Script().event(0, 0, 7, "tracing_mark_write: C|7|q|100").event(900, 0, 7, "end: ").load();
        const TimeRange later{Script::time(100), Script::time(500)};
        QCOMPARE(rowsOf(trace, "findings", "kind,duration_us", {{"limit", "q=5"}}, later), "limit,900.000");
    }

    void aSyscallThatWasRecordedTwiceMissesItsDeadlineOnce()
    {
        Script script;
        script.event(0, 0, 7, "sys_enter: NR 0 (0)").event(1, 0, 7, "sys_read(fd: 3)");
        script.event(100, 0, 7, "sys_exit: NR 0 = 1").event(101, 0, 7, "sys_read -> 0x1");
        const OptionTexts options{{"deadline", "read=10"}, {"arch", "x86_64"}};
        QCOMPARE(rowsOf(script.load(), "deadlines", "name,count,misses", options), "read,1,1");
    }

    void aNumberedSyscallsDeadlineHasItsDurations()
    {
        const auto trace = Script().event(0, 0, 7, "sys_enter: NR 0 (0)").event(50, 0, 7, "sys_exit: NR 0 = 1").load();
        const Options options = optionsOf({{"deadline", "read=10"}, {"arch", "x86_64"}});
        const Table table = computeTable(*findAnalysis("deadlines"), {{{trace}}}, options, {});
        QCOMPARE(table.rows->distribution(0, {}).samples.size(), 1U);
    }

    void aCallThatIsOpenPastItsDeadlineHasNotMetIt()
    {
        const TracePointer trace = loadBytes("time_us,event,name\n0,E,loop\n100,X,loop\n1000,E,loop\n9000,tick,dog\n");
        const QString columns = "count,misses,overdue";
        QCOMPARE(rowsOf(trace, "deadlines", columns, {{"deadline", "loop=500"}}), "1,,1");
        QCOMPARE(rowsOf(trace, "deadlines", columns, {{"deadline", "loop=8000"}}), "1,0,0");
        VERIFY_HAS(rowsOf(trace, "findings", "text", {{"deadline", "loop=500"}}), "loop has no exit after 8.000 ms");
    }

    void aBudgetFailsOnAMissAndOnANameThatNothingHas()
    {
        const QString log = file("loop.csv", loopLog());
        const auto statusFor = [&](const std::string& table, const std::string& option) {
            const std::string budget =
                fmt::format("version = 1\n[[budget]]\ntable = '{}'\noptions = {{ {} }}\ncolumn = 'misses'\nmax = 0\n",
                            table, option);
            return runCli({"check", log, "--budget", file("budget.toml", budget)}).status;
        };
        QCOMPARE(statusFor("deadlines", "deadline = ['loop=200']"), 0);
        QCOMPARE(statusFor("deadlines", "deadline = ['loop=199']"), 1);
        QCOMPARE(statusFor("deadlines", "deadline = ['loop=200', 'lopo=200']"), 1);
        QCOMPARE(statusFor("limits", "limit = 'queue=9'"), 0);
        QCOMPARE(statusFor("limits", "limit = 'queue=8'"), 1);
        QCOMPARE(statusFor("limits", "limit = ['queue=9', 'qeueu=9']"), 1);
        QCOMPARE(runCli({"report", log, "--deadline", "loop"}).status, 2);
    }

    void sofTotalsAddOnlyWhatRanTogether()
    {
        // The two peaks are in different windows, which each component logs a moment after the other.
        const std::string log = sofRecord(2.000, 0, 1, 10'000, 50'000) + sofRecord(2.001, 1, 2, 20'000, 21'000)
                              + sofRecord(3.024, 0, 1, 10'000, 11'000) + sofRecord(3.025, 1, 2, 30'000, 60'000);
        const auto totalsWith = [&](const std::string& secondCore) {
            const std::string kernelLog =
                "Create pipeline pipeline.1 (pipe 1) - instance 0, core 0\nCreate widget a (pipe 1) - ID 1, instance "
                "0, core 0\n"
                "Create pipeline pipeline.2 (pipe 2) - instance 1, core 0\nCreate widget b (pipe 2) - ID 2, instance 0"
                + secondCore + '\n';
            const TracePointer trace =
                loadBytes(log, {.read = {optionsOf({{"kmsg", file("kmsg", kernelLog).toStdString()}})}});
            return rowsOf(trace, "sof-totals", "name,cpu_avg_max_mcps,cpu_peak_max_mcps");
        };
        const QString pipelines = "\npipeline 0,10.000,50.000\npipeline 1,30.000,60.000";
        QCOMPARE(totalsWith(", core 0"), "core 0,40.000,71.000" + pipelines);
        QCOMPARE(totalsWith(", core 1"),
                 "core 0,10.000,50.000\ncore 1,30.000,60.000\nall cores,40.000,71.000" + pipelines);
        QCOMPARE(totalsWith(""), "all cores,40.000,71.000" + pipelines);
        QCOMPARE(rowsOf(loadBytes(log), "limit-misses", "time_s,name,value", {{"limit", "1-0x000002=25"}}),
                 "3.025000000,1-0x000002 peak,60.000");
    }
};

const Suite<TestRhythm> rhythmSuite("rhythm");

} // namespace tickscope

#include "tst_rhythm.moc"
