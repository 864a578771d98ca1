#include "analysis/calls/trees.h"
#include "analysis/explain/explanation.h"
#include "support/script.h"

#include <QObject>
#include <QTest>

#include <fmt/format.h>

namespace tickscope {

namespace {

/// The thread is woken on cpu0 while t1 has it, and gets it that much later, for 10 µs.
Script& queue(Script& script, int at, int pid, int wait)
{
    return script.wake(at, 0, 1, pid).change(at + wait, 0, 1, 'R', pid).change(at + wait + 10, 0, pid, 'S', 1);
}

Script busyCpu()
{
    return Script().change(0, 0, 0, 'R', 1);
}

/// Calls of a(b), each of which takes that many microseconds more than the least.
Script callsOf(const std::vector<int>& extras)
{
    Script script;
    int time = 0;
    for (const int extra : extras) {
        script.calls(time, 7, "a(b(").calls(time + 2 + extra, 7, "))");
        time += extra + 10;
    }
    return script;
}

Table findingsOf(const std::vector<PlacedTrace>& traces, std::optional<TimeRange> range = {})
{
    return computeTable(findingsAnalysis, {traces, range}, {}, {});
}

std::string sofLog(const std::vector<int>& peaks)
{
    std::string log;
    for (std::size_t index = 0; index < peaks.size(); ++index) {
        log +=
            fmt::format("[    {}.000000] <inf> component: comp_copy: comp:0 0x3 perf comp_copy samples 48 period 1000 "
                        "cpu avg 10000 peak {}\n",
                        index + 2, peaks[index]);
    }
    return log;
}

} // namespace

class TestFindings : public QObject {
    Q_OBJECT

private slots:
    void theSampleOpensWithCyclictestAndItsTwoSlowInterrupts()
    {
        const QString rows =
            rowsOf(loadBytes(contentOf(samplePath("kernel.txt.xz"))), "findings", "rank,kind,duration_us,subject");
        QVERIFY(rows.startsWith("1,late-wakeup,7610.750,cyclictest:165\n"));
        VERIFY_HAS(rows, "4,slow-irq,25021.000,vector236:local_timer\n5,slow-irq,12609.000,irq28:virtio0-req.3\n");
        VERIFY_HAS(rows, "7,slow-irq,27872.000,softirq7:SCHED\n");
        QVERIFY(rows.endsWith("\n10,long-block,21444.000,dd:171"));
    }

    void aHealthyTraceSaysWhatWasLookedFor()
    {
        Script script = busyCpu();
        const Table healthy = findingsOf({{queue(script, 100, 900, 50).irq(500, 1500, 0).load()}});
        QCOMPARE(healthy.rowCount(), 0U);
        QCOMPARE(
            healthy.note,
            "Nothing stands out: no lost data, late wakeups, priority inversions, slow interrupts or long blocks.");

        const Table blind = findingsOf({{Script().irq(0, 10, 0).load()}});
        VERIFY_HAS(blind.note.c_str(), "The trace cannot show late wakeups or priority inversions.");
    }

    void aLateRealTimeThreadComesBeforeTwoHundredThatQueue()
    {
        Script script = busyCpu();
        for (int pid = 2; pid < 202; ++pid)
            queue(script, pid * 100'000, pid, 30'000 + pid);
        const TracePointer trace = queue(script, 10, 900, 1500).irq(5000, 9000, 0).load();
        QCOMPARE(rowsOf(trace, "findings", "kind,time_s,duration_us,subject"),
                 "late-wakeup,1.000010000,1500.000,t900:900\ninversion,1.000010000,1500.000,t900:900\n"
                 "slow-irq,1.005000000,4000.000,irq9:dev\nlate-wakeup,21.100000000,30201.000,t201:201\n"
                 "never-sleeps,1.000000000,20130211.000,cpu0");
        VERIFY_HAS(
            rowsOf(trace, "findings", "text"),
            "t201:201 was 30.20 ms late, all of it behind t1:1 on cpu0; 199 other threads were over 20 ms late.");
    }

    void aThreadThatStarvesUntilTheEndIsLateToo()
    {
        Script script = busyCpu();
        queue(script, 10, 900, 5).wake(100, 0, 1, 900).wake(100, 0, 1, 901).event(50'100, 0, 1, "end: ");
        QCOMPARE(rowsOf(script.load(), "findings", "text"),
                 "t900:900 (real-time) was woken, and is not seen to run in the 50.00 ms until the trace ends.");
    }

    void aShortRangeClaimsNothingOfSleep()
    {
        const TracePointer trace = busyCpu().event(2'000'000, 0, 1, "end: ").load();
        QCOMPARE(rowsOf(trace, "findings", "kind"), "never-sleeps");
        QVERIFY(!QString(findingsOf({{trace}}, TimeRange{Script::time(0), Script::time(900)}).note.c_str())
                     .contains("sleep"));
    }

    void theThresholdsAreTheUsers()
    {
        Script script = busyCpu();
        const TracePointer trace = queue(script, 10, 2, 300).irq(1000, 1400, 0).load();
        QCOMPARE(rowsOf(trace, "findings", "subject"), "");
        QCOMPARE(rowsOf(trace, "findings", "subject", {{"wakeup-threshold", "200"}, {"irq-threshold", "399"}}),
                 "irq9:dev\nt2:2");
    }

    void onlyTheWorstOfAKindAreListedAndTheRestCounted()
    {
        Script script;
        for (int number = 1; number <= 5; ++number)
            script.irq(number * 10'000, number * 11'001, 0, number);
        const Table table = findingsOf({{script.load()}});
        QCOMPARE(rowsOf(table, "subject"), "irq5:dev\nirq4:dev\nirq3:dev");
        VERIFY_HAS(table.note.c_str(), "not listed: slow interrupts (2).");
        QCOMPARE(rowsOf(script.load(), "findings", "rank", {{"all-findings", "true"}}), "1\n2\n3\n4\n5");
    }

    void aRangeHasWhatReachesIntoIt()
    {
        const TracePointer trace = Script().irq(0, 5000, 0).irq(8000, 10'000, 0).load();
        const auto within = [&](int from, int to) {
            return rowsOf(trace, "findings", "duration_us", {}, TimeRange{Script::time(from), Script::time(to)});
        };
        QCOMPARE(within(1000, 2000), "5000.000");
        QCOMPARE(within(5000, 7000), "");
        QCOMPARE(within(5000, 9000), "2000.000");
    }

    void severalTracesAreRankedTogetherOnTheSharedAxis()
    {
        const Table table = findingsOf({{Script().irq(0, 2000, 0).load()}, {Script().irq(0, 3000, 0).load(), 500}});
        QCOMPARE(rowsOf(table, "rank,time_s,duration_us"), "1,1.000000500,3000.000\n2,1.000000000,2000.000");
        QCOMPARE(table.rows->link(0).trace, 1U);
        QCOMPARE(table.columns.back().name, "source");
    }

    void lostEventsComeFirst()
    {
        const std::string text =
            Script().irq(0, 9000, 0).text() + "CPU:0 [LOST 7 EVENTS]\n" + Script().irq(10'000, 10'001, 0).text();
        QCOMPARE(rowsOf(loadBytes(text), "findings", "kind,time_s,duration_us"),
                 "lost-data,1.009000000,1000.000\nslow-irq,1.000000000,9000.000");

        // The message of the first loss would name the wrong CPU for the longest.
        const std::string twice = text + Script().irq(10'002, 10'003, 1).text() + "CPU:1 [LOST 9 EVENTS]\n"
                                + Script().irq(20'000, 20'001, 1).text();
        QVERIFY(rowsOf(loadBytes(twice), "findings", "text")
                    .startsWith("Events are missing from 1.010003 s to 1.020000 s, and elsewhere (lost-events)."));
    }

    void anIdleCpuThatStaysShallowNeverSleeps()
    {
        Script script;
        script.idle(0, 0, 2).idle(0, 1, 0).idle(2'000'000, 0, -1).idle(2'000'000, 1, -1);
        QCOMPARE(rowsOf(script.load(), "findings", "text"),
                 "cpu1 was idle for 100 % of 2.000 s, but in a C-state deeper than 0 for only 0.0 %.");

        // A machine with one idle state has no deeper one to miss.
        QCOMPARE(rowsOf(Script().idle(0, 0, 0).idle(2'000'000, 0, -1).load(), "findings", "kind"), "");
    }

    void aSlowCallIsOneFindingForItsWholeStack()
    {
        QCOMPARE(rowsOf(callsOf({100, 100, 100, 5000, 100, 100}).load(), "findings", "text"),
                 "a took 5.003 ms, against a median of 103.0 µs over its 6 calls; 5.001 ms of that was in b.");

        // Neither a path that is often taken nor one of a few calls is an outlier.
        QCOMPARE(rowsOf(callsOf({100, 5000, 100, 5000, 100, 100}).load(), "findings", "kind"), "");
        QCOMPARE(rowsOf(callsOf({100, 100, 5000}).load(), "findings", "kind"), "");
    }

    void framesAndComponentsHaveTheirOwn()
    {
        const TracePointer frames = loadBytes(contentOf(samplePath("frames.json")));
        QVERIFY(rowsOf(frames, "findings", "text")
                    .startsWith("8 of 30 frames took over 16.67 ms, and the slowest, frame 23,"));

        QCOMPARE(rowsOf(loadBytes(sofLog({12'000, 29'999})), "findings", "kind"), "");
        const TracePointer sof = loadBytes(sofLog({12'000, 45'000, 12'000}));
        const TimeRange inWindow{2'400'000'000, 2'500'000'000};
        QCOMPARE(rowsOf(sof, "findings", "text", {}, inWindow),
                 "0-0x000003 peaked at 45.0 MCPS, 4.5 times its mean load of 10.0 MCPS.");

        const Table components = computeTable(*findAnalysis("sof"), {{{sof}}, inWindow}, {}, {});
        QCOMPARE(rowsOf(sof, "sof", "cpu_peak_max_mcps", {}, components.wider.value_or(WiderRange{}).range), "45.000");
    }

    void aCpuIsBusyInThreadsAndInInterrupts()
    {
        Script script;
        script.change(0, 0, 0, 'R', 1).irq(100, 200, 0).change(400, 0, 1, 'S', 0).irq(500, 550, 0);
        script.change(600, 1, 0, 'R', 2).change(1000, 1, 2, 'S', 0);

        // An event that only names cpu5 does not put it in the table.
        script.event(700, 0, 0, "cpu_frequency: state=800000 cpu_id=5");
        QCOMPARE(rowsOf(script.load(), "cpus"), "0,450.000,45.000,0.000,2\n1,400.000,40.000,600.000,2");
        QCOMPARE(rowsOf(script.load(), "cpus", "busy_us,switches", {}, TimeRange{Script::time(150), Script::time(520)}),
                 "270.000,1\n0.000,0");
        QCOMPARE(rowsOf(Script().irq(0, 10, 0).load(), "cpus", "busy_us"), "");
    }

    void theCastIsTheWakerTheThreadAndTheCpus()
    {
        Script script = busyCpu();
        script.change(0, 1, 0, 'R', 5).wake(100, 1, 5, 2).change(400, 0, 1, 'R', 2).change(500, 0, 2, 'S', 1);
        const TracePointer trace = script.load();
        const auto woken = std::ranges::find(trace->rows, "t2:2", &Row::title);
        const Location wait{{Script::time(100), Script::time(400)}, RowId(woken - trace->rows.begin())};
        const Explanation explanation = explainItem({*trace, trace->range, {}, {}}, wait);

        QStringList cast;
        for (const RowId row : explanation.cast)
            cast << trace->rows[row].title().c_str();
        QCOMPARE(cast.join(','), "t5:5,t2:2,cpu0,t1:1");
        QCOMPARE(explanation.headline, "t2:2 was 300.0 µs late, all of it behind t1:1 on cpu0.");
    }

    void nobodyIsWokenByIdleExceptInFiles()
    {
        const TracePointer trace = Script().change(0, 0, 2, 'S', 0).wake(10, 0, 0, 2).change(20, 0, 0, 'R', 2).load();
        const Table table = computeTable(*findAnalysis("wakeups"), {{{trace}}}, {}, {});
        QCOMPARE(rowsOf(table, "waker,waker_pid"), "idle,0");
        QCOMPARE(table.readableText(0, 1, table.row(0)[1]), "something untraced");
        QCOMPARE(table.readableText(0, 2, table.row(0)[2]), "");
    }

    void aCallThatGrewMoreThanItsCallerIsToldSoThatItAddsUp()
    {
        Script script;
        script.calls(0, 7, "a(b(").calls(10, 7, ") c(").calls(100, 7, "))");
        script.calls(1000, 7, "a(b(").calls(1200, 7, ") c(").calls(1210, 7, "))");
        const TracePointer trace = script.load();
        VERIFY_HAS(explainOccurrence(findScenarios({*trace, trace->range, {}, {}}), 1).note.c_str(),
                   "That is 55.00 µs more: b took 95.00 µs more, and the rest 40.00 µs less.");
    }

    void everyColumnHasWordsForPeople()
    {
        for (const Analysis* analysis : analyses()) {
            for (const TableColumn& column : analysis->columns) {
                const ColumnWords& words = column.words;
                const bool isWorded = !words.title.empty() && !words.definition.empty() && words.title != column.name;
                QVERIFY2(isWorded, fmt::format("{}: {}", analysis->name, column.name).c_str());
            }
        }
    }
};

const Suite<TestFindings> findingsSuite("findings");

} // namespace tickscope

#include "tst_findings.moc"
