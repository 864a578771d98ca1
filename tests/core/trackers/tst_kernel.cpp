#include "analysis/overlays/derivedrows.h"
#include "analysis/overlays/highlights.h"
#include "analysis/power/idlestates.h"
#include "formats/ftrace/generator.h"
#include "support/script.h"
#include "table/bars.h"
#include "timeline/picking.h"

#include <QObject>
#include <QString>
#include <QTest>

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <random>
#include <vector>

namespace tickscope {

namespace {

TracePointer generated(std::uint64_t seed, ReadRequest read = {})
{
    StringOutput text;
    ftrace::generateTrace({6000, 1 + seed % 5, 2 + 3 * seed, seed}, text);
    return loadBytes(text.text, {.read = std::move(read)});
}

std::int64_t numberAt(const Table& table, std::size_t row, const char* column)
{
    return std::get<std::int64_t>(table.row(row).at(table.findHeading(column).value_or(-1)));
}

RowId rowNamed(const Trace& trace, std::string_view name)
{
    return RowId(std::ranges::find(trace.rows, name, &Row::name) - trace.rows.begin());
}

/// What a tooltip says, that many microseconds into the trace.
std::string titleAt(const Trace& trace, const Row& row, Nanos micros)
{
    const auto item = pickAt({row}, trace.range.begin + 1000 * micros, 0);
    return item ? describeLocation(trace, row, *item).title : "";
}

/// A schedule, with who had each microsecond worked out the slow way.
struct RandomSchedule {
    static constexpr int length = 3000;
    static constexpr int cpus = 3;

    explicit RandomSchedule(unsigned seed)
        : random(seed)
    {
        for (int cpu = 0; cpu < cpus; ++cpu) {
            script.change(0, cpu, 0, 'R', 0);
            int running = 0;
            for (int time = 0; time < length;) {
                const int end = std::min(length, time + 1 + int(random() % 40));
                const bool isIrq = random() % 4 == 0;
                const int next = isIrq ? running : nextPidOn(cpu);
                if (isIrq)
                    script.irq(time, end, cpu);
                else if (next != running)
                    script.change(time, cpu, running, "RSD"[random() % 3], next)
                        .idle(time, cpu, next == 0 ? int(random() % 3) : -1);
                running = next;
                for (; time < end; ++time)
                    owners[std::size_t(time)].push_back(isIrq ? -1 : running);
            }

            script.event(length, cpu, running, "end: ");
        }
    }

    /// Idle, or one of the CPU's own four threads.
    int nextPidOn(int cpu)
    {
        if (random() % 3 == 0)
            return 0;
        return cpu * 10 + 1 + int(random() % 4);
    }

    std::mt19937 random;
    Script script;
    /// -1 for the irq.
    std::array<std::vector<int>, length> owners;
};

} // namespace

class TestKernel : public QObject {
    Q_OBJECT

private slots:
    void timersNest()
    {
        Script script;
        script.event(0, 0, 1, "hrtimer_expire_entry: hrtimer=a function=soft now=5")
            .event(10, 0, 1, "hrtimer_expire_entry: hrtimer=b function=hard now=6")
            .event(12, 0, 1, "hrtimer_expire_exit: hrtimer=b")
            .event(50, 0, 1, "hrtimer_expire_exit: hrtimer=a");
        QCOMPARE(rowsOf(script.load(), "processes", "comm,stime_us"), "timer:soft,50.000\ntimer:hard,2.000");
    }

    void onlyItsOwnCpusGapCutsWork()
    {
        const auto work = [](int lostOn) {
            return rowsOf(
                loadBytes(
                    Script().event(0, 0, 1, "workqueue_execute_start: work struct aa: function f").idle(5, 1, 1).text()
                    + fmt::format("CPU:{} [LOST 3 EVENTS]\n", lostOn)
                    + Script().idle(9, 1, 2).event(50, 0, 1, "workqueue_execute_end: work struct aa").text()),
                "processes", "stime_us");
        };
        QCOMPARE(work(1), "50.000");
        QCOMPARE(work(0), "0.000");
    }

    void traceCmdsSpellingsOfNamesAndPrioritiesAreRead()
    {
        Script script;
        script.event(0, 0, 0, "sched_wakeup: dl:9 [4294967295] CPU:000")
            .event(10, 0, 0,
                   "sched_switch: prev_comm=swapper/0 prev_pid=0 prev_prio=120 prev_state=0 next_comm=ARRAY[c3, b6, "
                   "00, 61, 00, 00] next_pid=9 next_prio=-1");
        QCOMPARE(rowsOf(script.load(), "wakeups", "comm,prio,latency_us"), "ö,-1,10.000");
    }

    void perfsLostRecordsAreAGap()
    {
        const auto trace =
            loadBytes("a 1 [001] 1.000100: xhci-hcd:xhci_urb_enqueue: ep1in\na 1 [001] 1.000200: PERF_RECORD_LOST lost "
                      "500\na 1 [001] 1.000300: xhci-hcd:xhci_urb_enqueue: ep1in\n");
        QCOMPARE(rowsOf(trace, "processes", "comm,count"), "event:xhci_urb_enqueue,2");
        QCOMPARE(rowsOf(trace, "problems", "kind"), "lost-events");
    }

    void activeTimeSaysHowMuchOfItIsUnproven()
    {
        const auto trace = Script()
                               .event(0, 0, 0, "cpu_frequency: state=800 cpu_id=0")
                               .idle(30, 0, 1)
                               .idle(90, 0, -1)
                               .idle(100, 0, 1)
                               .load();
        QCOMPARE(rowsOf(trace, "pstates", "time_us,active_us,cstate_unknown_us"), "100.000,40.000,30.000");
    }

    void interruptsAreNotTheThreadsOwnTime()
    {
        const auto trace = Script()
                               .change(0, 0, 0, 'R', 7)
                               .irq(10, 40, 0)
                               .irq(20, 25, 0, 3)
                               .change(100, 0, 7, 'R', 8)
                               .change(130, 0, 8, 'S', 7)
                               .load();
        QCOMPARE(rowsOf(trace, "processes", "comm,stime_us,interrupted_us,waiting_us,count"),
                 "t7,70.000,30.000,30.000,2\nt8,30.000,0.000,0.000,1\nirq9:dev,25.000,5.000,0.000,1\nirq3:dev,5.000,0."
                 "000,0.000,1");
    }

    void anUnmatchedEntryTakesNoTime()
    {
        const auto trace = Script()
                               .event(0, 0, 0, "irq_handler_entry: irq=9 name=dev")
                               .change(5000, 0, 0, 'R', 7)
                               .event(5001, 0, 7, "irq_handler_exit: irq=9 ret=handled")
                               .load();
        QCOMPARE(rowsOf(trace, "irq-latency"), "");
        QCOMPARE(rowsOf(trace, "problems", "kind,first_line"), "unmatched-irq-entry,1\nunmatched-irq-exit,3");
    }

    void aHighlightIsLongerThanTheThreshold()
    {
        const auto trace = Script().irq(0, 1000, 0).irq(2000, 3001, 1).load();
        QCOMPARE(rowsOf(trace, "irq-latency"), "1.002000000,irq9:dev,1,1001.000");
        QCOMPARE(
            findHighlights({*trace, trace->range, optionsOf({{"irq-threshold", "999.5"}}), {}}, highlightRules(), {})
                .all.size(),
            2U);
    }

    void stateZeroIsIdleAndTheStartIsUnknown()
    {
        const auto trace = Script()
                               .event(0, 2, 0, "other: ")
                               .idle(10, 2, 0)
                               .idle(40, 2, -1)
                               .idle(50, 2, 0)
                               .idle(60, 2, -1)
                               .event(100, 2, 0, "other: ")
                               .load();
        QCOMPARE(rowsOf(trace, "cstates"), "2,active,50.000,50.000,2,10.000,10.000,10.000\n2,0,40.000,40.000,2,10.000,"
                                           "20.000,30.000\n2,unknown,10.000,10.000,0,,,");
        QCOMPARE(rowsOf(trace, "cstates", "name,too_short", {{"idle-states", "C1:15"}}), ",\nC1,1\n,");
        QCOMPARE(rowsOf(trace, "idle-wakeups", "state,name,count", {{"idle-states", "C1:15"}}), "0,C1,2");
    }

    void theTimelineAndTheChartUseTheNamesOfStates()
    {
        const auto trace = Script().idle(10, 0, 0).idle(20, 0, -1).idle(30, 0, 1).idle(40, 0, -1).load();
        const RowId id = rowNamed(*trace, "cpu0 C-state");
        Options options;
        options.set(idleStatesOption, ",C6:600");
        const auto derived = deriveRows({*trace, trace->range, options, {}});
        const Row& row = derived->relabelled.at(id);
        QCOMPARE(titleAt(*trace, row, 5), "Idle, in state 0");
        QCOMPARE(titleAt(*trace, row, 25), "Idle, in state 1 (C6)");
        QCOMPARE(row.layers.back().legend->label({}), "C6");
        const Bars bars = makeBars(findAnalysis("cstates")->compute({*trace, trace->range, options, {}}), nullptr, 8);
        QCOMPARE(bars.series.at(1).name, "state 0");
        QCOMPARE(bars.series.at(2).name, "C6");
    }

    void theFrequencyIsUnknownUntilItsFirstEvent()
    {
        const auto trace = Script()
                               .event(0, 0, 0, "other: ")
                               .event(10, 0, 0, "cpu_frequency: state=800000 cpu_id=0")
                               .event(20, 0, 0, "other: ")
                               .load();
        const Row& row = trace->rows.at(rowNamed(*trace, "cpu0 frequency"));
        QCOMPARE(titleAt(*trace, row, 9), "unknown");
        QCOMPARE(titleAt(*trace, row, 10), "cpu0 frequency");
        const TimeRange unknown = row.layers.at(0).track->all().front().range();
        QVERIFY(!findSourceEvent(*trace, unknown.begin, describeLocation(*trace, row, {unknown})));
    }

    void lostEventsLeaveTimeUnknown()
    {
        const auto trace =
            loadBytes(Script().change(0, 0, 0, 'R', 7).idle(10, 0, -1).text() + "CPU:0 [LOST 5 EVENTS]\n"
                      + Script().event(90, 0, 7, "cpu_idle: state=1 cpu_id=0").change(100, 0, 7, 'S', 0).text());
        QCOMPARE(rowsOf(trace, "processes", "comm,stime_us"), "t7,20.000");
        QCOMPARE(rowsOf(trace, "cstates", "state,time_us"), "active,0.000\n1,10.000\nunknown,90.000");
    }

    void timersWorkAndPowerHaveRows()
    {
        const auto trace = loadBytes(contentOf(sourcePath("tests/data/every-event.txt")));
        const QString rows = rowsOf(trace, "processes", "kind,comm,stime_us,tgid");
        for (const char* row :
             {"thread,pump,200.000,10", "work,work:flush_to_ldisc,20.000", "power,wakelock:radio,50.000",
              "power,rpm:host1,7.000", "power,suspend:dpm_prepare,9.000", "spi,spi:read_sensor,13.000",
              "timer,timer:blink,4.000", "marker,marker:fetch,15.000", "function,kernel function:kfree,0.000",
              "event,event:made_up_event,0.000"})
            VERIFY_HAS(rows, row);
        QCOMPARE(std::ranges::count(trace->rows, rowkind::counter, &Row::kind), 2);
        QCOMPARE(trace->problems.total(), 0U);
    }

    void threadsGroupByProcess()
    {
        const auto trace = loadBytes(contentOf(sourcePath("tests/data/every-event.txt")));
        QVERIFY(rowsOf(trace, "processes", "comm,pid,stime_us,count,threads", {{"group-threads", "process"}})
                    .startsWith("boss,10,300.000,2,2\n"));
    }

    void everySpellingOfASwitchIsRead_data()
    {
        QTest::addColumn<QString>("line");
        QTest::newRow("oldest") << "a-1 [000] 2.000000: sched_switch: task a b:1 [120] (R) ==> c:2 [120]";
        QTest::newRow("report") << "a-1 [000] 2.000000: sched_switch:         a b:1 [120] R ==> c:2 [120]";
        QTest::newRow("raw") << "a-1 [000] 2.000000: sched_switch: prev_comm=a b prev_pid=1 prev_prio=120 "
                                "prev_state=4096 next_comm=c next_pid=2 next_prio=120";
        QTest::newRow("latency") << "a-1       0d..3 2000000us+: sched_switch: a b:1 [120] R ==> c:2 [120]";
        QTest::newRow("perf") << "  a b     1 [000]  2.000000: sched:sched_switch: a b:1 [120] R+ ==> c:2 [120]";
        QTest::newRow("rt, tgid") << "a-1 (    1) [000] dn..1.. 2.000000: sched_switch: a b:1 [120] R ==> c:2 [120]";
    }

    void everySpellingOfASwitchIsRead()
    {
        QFETCH(const QString, line);
        const auto trace =
            loadBytes(line.toStdString() + "\nc-2 [000] 2.000005: sched_switch: c:2 [120] S ==> a b:1 [120]\n");
        QCOMPARE(rowsOf(trace, "processes", "comm,stime_us,waiting_us"), "c,5.000,0.000\na b,0.000,5.000");
    }

    void perfsExitedTaskStillSwitches()
    {
        const auto trace =
            loadBytes("             :-1    -1 [000]     7.205647: sched:sched_switch: a:9 [120] X ==> b:2 [120]\n");
        QCOMPARE(rowsOf(trace, "processes", "comm,count"), "b,1");
    }

    void aWildStampIsNamed()
    {
        Script script;
        for (int time = 0; time < 20; ++time)
            script.idle(time, 0, time % 2);
        const auto trace = script.idle(2'000'000'000, 0, 1).load();
        QCOMPARE(trace->problems.count(ProblemKind("wild-timestamp")), 1U);
        QCOMPARE(trace->busyRange.length(), 19'000);
    }

    void randomSchedulesAgreeWithAPlainScan()
    {
        for (unsigned seed = 1; seed <= 12; ++seed) {
            RandomSchedule schedule(seed);
            const std::array traces{PlacedTrace{schedule.script.load()}};
            for (int round = 0; round < 20; ++round) {
                const std::size_t from = schedule.random() % (RandomSchedule::length - 1);
                const std::size_t to = from + 1 + schedule.random() % (RandomSchedule::length - from - 1);
                const TimeRange range{Script::time(double(from)), Script::time(double(to))};
                std::map<std::int64_t, Nanos> scanned;
                for (std::size_t time = from; time < to; ++time) {
                    for (const int owner : schedule.owners[time])
                        scanned[owner] += 1000;
                }

                const Table processes =
                    computeTable(*findAnalysis("processes"), {{traces.begin(), traces.end()}, range}, {}, {});
                std::map<std::int64_t, Nanos> summed{{0, scanned[0]}};
                for (std::size_t row = 0; row < processes.rowCount(); ++row) {
                    if (const Nanos own = numberAt(processes, row, "stime_us"); own > 0)
                        summed[numberAt(processes, row, "pid") == 0 ? -1 : numberAt(processes, row, "pid")] = own;
                }

                QCOMPARE(summed, scanned);

                const Table states =
                    computeTable(*findAnalysis("cstates"), {{traces.begin(), traces.end()}, range}, {}, {});
                std::array<Nanos, RandomSchedule::cpus> totals{};
                for (std::size_t row = 0; row < states.rowCount(); ++row)
                    totals.at(std::size_t(numberAt(states, row, "cpu"))) += numberAt(states, row, "time_us");
                QCOMPARE(totals, (std::array{range.length(), range.length(), range.length()}));
            }
        }
    }

    void generatedTracesAreConsistent()
    {
        for (std::uint64_t seed = 1; seed <= 5; ++seed) {
            const auto trace = generated(seed);
            QCOMPARE(trace->events.size(), 6000U);
            // Only what is still open at the end.
            QCOMPARE(trace->problems.total(), trace->problems.count(ProblemKind("unmatched-irq-entry"))
                                                  + trace->problems.count(ProblemKind("incomplete-call")));
            QVERIFY(trace->problems.total() < 12);
        }
    }

    void resultsDoNotDependOnThreadsOrChunks()
    {
        const QString expected = allTablesOf(generated(3, {.threads = 1}));
        for (const unsigned threads : {1U, 2U, 5U}) {
            for (const std::size_t bytes : {50U, 1000U, 70'000U})
                QCOMPARE(allTablesOf(generated(3, {.threads = threads, .chunkBytes = bytes})), expected);
        }
    }

    void aFileOutOfOrderIsSorted()
    {
        StringOutput text;
        ftrace::generateTrace({6000, 1, 5, 1}, text);
        const std::size_t middle = text.text.find('\n', text.text.size() / 2) + 1;
        const auto swapped =
            loadBytes(text.text.substr(middle) + text.text.substr(0, middle), {.read = {.chunkBytes = 4096}});
        QCOMPARE(allTablesOf(swapped), allTablesOf(loadBytes(text.text)));
        QCOMPARE(swapped->problems.count(ProblemKind("out-of-order")), 1U);
    }
};

const Suite<TestKernel> kernelSuite("kernel");

} // namespace tickscope

#include "tst_kernel.moc"
