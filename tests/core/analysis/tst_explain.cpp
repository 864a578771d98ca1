#include "analysis/explain/explanation.h"
#include "analysis/kernel/common.h"
#include "analysis/overlays/highlights.h"
#include "analysis/scheduling/threadtime.h"
#include "analysis/scheduling/waits.h"
#include "support/script.h"

#include <QObject>
#include <QRegularExpression>
#include <QTest>

#include <fmt/format.h>

#include <random>
#include <string>

namespace tickscope {

using namespace kernel;

namespace {

TracePointer sample()
{
    static const TracePointer trace = loadBytes(contentOf(samplePath("kernel.txt.xz")));
    return trace;
}

Script& expireSleep(Script& script, int micros, Nanos now, int pid)
{
    constexpr int running = Script::running;
    script.event(micros, 0, running, "local_timer_entry: vector=236");
    script.event(micros + 1, 0, running,
                 fmt::format("hrtimer_expire_entry: hrtimer=(____ptrval____) function=hrtimer_wakeup now={}", now));
    script.wake(micros + 2, 0, running, pid)
        .event(micros + 3, 0, running, "hrtimer_expire_exit: hrtimer=(____ptrval____)");
    return script.event(micros + 4, 0, running, "local_timer_exit: vector=236");
}

} // namespace

class TestExplain : public QObject {
    Q_OBJECT

private slots:
    void aWaitIsSharedOut()
    {
        const auto trace = Script()
                               .change(0, 0, 0, 'R', 7)
                               .wake(10, 1, 0, 900)
                               .wake(14, 0, 7, 900, "sched_wakeup")
                               .irq(20, 50, 0)
                               .change(90, 0, 7, 'S', 0)
                               .change(110, 0, 0, 'R', 900)
                               .load();
        const OptionTexts wait{{"pid", "900"}, {"at", "1.00005"}};
        QCOMPARE(rowsOf(trace, "explain", "kind,comm,time_us,pct", wait),
                 "thread,t7,50.000,50.000\nirq,irq9:dev,30.000,30.000\nidle,idle,20.000,20.000");
        QCOMPARE(rowsOf(trace, "wait-stages", "stage,time_us", wait), "delivery,4.000\nrun queue,96.000");
        QCOMPARE(rowsOf(trace, "inversions", "comm,wait_us,behind_us,holder"), "t900,100.000,50.000,t7");
        QCOMPARE(rowsOf(trace, "explain-irq", "relation,comm,time_us"),
                 "itself,irq9:dev,30.000\ninterrupted,t7,30.000\nwaited,t900,30.000");
        VERIFY_HAS(failureOf([&] {
                       rowsOf(trace, "explain", {}, {{"pid", "900"}, {"at", "1.000001"}});
                   }),
                   "is not waiting");
    }

    void inheritedPriorityIsNoInversion()
    {
        Script script;
        script.change(0, 0, 0, 'R', 7)
            .event(5, 1, 0, "sched_pi_setprio: comm=t7 pid=7 oldprio=120 newprio=5")
            .wake(10, 1, 0, 900);
        script.event(80, 0, 7, "sched_pi_setprio: comm=t7 pid=7 oldprio=5 newprio=120").change(90, 0, 7, 'R', 900);
        const auto trace = script.load();
        QCOMPARE(rowsOf(trace, "inversions", "behind_us"), "10.000");
        const auto& threads = kernelRecords(*trace).threads;
        const Location wait{{Script::time(10), Script::time(90)}, std::ranges::find(threads, 900, &Thread::pid)->row};
        QCOMPARE(explainItem({*trace, trace->range, {}, {}}, wait).sections.at(0).parts.at(0).label,
                 "t7:7 at priorities 5 to 120");
    }

    void anIrqsDetailsGiveEachThreadsPriority()
    {
        const auto trace =
            Script().change(0, 0, 0, 'R', 7).wake(10, 1, 0, 900).irq(20, 50, 0).change(90, 0, 7, 'S', 900).load();
        const Location irq{{Script::time(20), Script::time(50)}, kernelRecords(*trace).activities.at(0).row};
        const auto sections = explainItem({*trace, trace->range, {}, {}}, irq).sections;
        QCOMPARE(sections.at(0).parts.at(0).label, "t7:7 at priority 120");
        QCOMPARE(sections.at(1).parts.at(0).label, "t900:900 at priority 9");
    }

    void aPriorityCountsFromItsChange()
    {
        const auto behind = [](Script& script) {
            return rowsOf(script.load(), "inversions", "prio,behind_us,holder_prio");
        };
        const auto leaves = [](int pid, int priority, int to) {
            return fmt::format("sched_switch: prev_comm=t prev_pid={} prev_prio={} prev_state=S ==> next_comm=t "
                               "next_pid={} next_prio=9",
                               pid, priority, to);
        };
        QCOMPARE(behind(Script()
                            .change(0, 0, 0, 'R', 7)
                            .wake(10, 1, 0, 900)
                            .event(50, 1, 0, "sched_pi_setprio: comm=t7 pid=7 oldprio=120 newprio=5")
                            .event(90, 0, 7, leaves(7, 5, 900))),
                 "9,40.000,120");
        // The holder was boosted when it got the CPU, and no event says until when.
        Script script;
        script.change(0, 0, 0, 'R', 901).wake(10, 1, 0, 900).event(90, 0, 901, leaves(901, 120, 900));
        QCOMPARE(behind(script), "");
        QCOMPARE(behind(script.event(85, 0, 901, "sched_pi_setprio: comm=t901 pid=901 oldprio=9 newprio=120")),
                 "9,5.000,120");
        QCOMPARE(behind(Script()
                            .change(0, 0, 8, 'R', 7)
                            .event(30, 1, 0, "sched_pi_setprio: comm=t8 pid=8 oldprio=120 newprio=9")
                            .event(90, 0, 7, leaves(7, 120, 8))),
                 "9,60.000,120");
    }

    void theHolderHadTheMostTime()
    {
        Script script;
        script.change(0, 0, 0, 'R', 7)
            .wake(0, 1, 0, 900)
            .change(30, 0, 7, 'R', 8)
            .change(70, 0, 8, 'S', 7)
            .change(100, 0, 7, 'R', 900);
        QCOMPARE(rowsOf(script.load(), "inversions", "behind_us,holder"), "100.000,t7");
    }

    void aMissingSwitchIsNoSleep()
    {
        const auto states = [](const Script& script) {
            return rowsOf(script.load(), "thread-time", "state,time_us", {{"pid", "1"}});
        };
        Script start;
        start.change(0, 0, 0, 'R', 1).change(10, 0, 1, 'S', 0).wake(20, 0, 0, 1);
        QCOMPARE(states(Script(start).change(30, 0, 0, 'R', 1).change(100, 0, 2, 'S', 0)),
                 "running,10.000\nwaiting,10.000\nasleep,10.000\nunknown,70.000");
        QCOMPARE(states(Script(start).change(40, 0, 1, 'D', 0).idle(100, 0, 1)),
                 "running,10.000\nblocked,60.000\nunknown,30.000");
    }

    void aTimerEndsOneSleep()
    {
        const std::string arm =
            "hrtimer_start: hrtimer=(____ptrval____) function=hrtimer_wakeup expires=1000 softexpires=1000";
        Script script;
        script.change(0, 0, 0, 'R', 7).event(1, 0, 7, arm).change(2, 0, 7, 'S', 0);
        script.event(10, 0, 0, "hrtimer_expire_entry: hrtimer=(____ptrval____) function=hrtimer_wakeup now=6000")
            .wake(11, 0, 0, 7);
        script.change(12, 0, 0, 'R', 7)
            .event(13, 0, 7, arm)
            .change(14, 0, 7, 'S', 8)
            .wake(20, 0, 8, 7)
            .change(21, 0, 8, 'S', 7);
        QCOMPARE(rowsOf(script.load(), "wakeups", "waker,timer_late_us"), "idle,5.000\nt8,");
    }

    void anIdleExitLooksPastNestedInterrupts()
    {
        Script script;
        script.change(0, 0, 0, 'R', 0)
            .idle(0, 0, 1)
            .idle(100, 0, -1)
            .event(102, 0, 0, "irq_handler_entry: irq=2 name=IPI")
            .event(103, 0, 0, "ipi_entry: (Function call interrupts)")
            .wake(104, 0, 0, 7, "sched_wakeup")
            .event(106, 0, 0, "ipi_exit: (Function call interrupts)")
            .event(107, 0, 0, "irq_handler_exit: irq=2 ret=handled");
        QCOMPARE(rowsOf(script.load(), "idle-wakeups", "cause,detail"), "ipi:Function call interrupts,woke t7");
    }

    void cyclictestsWorstCycleIncludesItsTimer()
    {
        VERIFY_HAS(rowsOf(sample(), "wakeups", "time_s,pid,latency_us,timer_late_us"),
                   "7.364507000,165,251.000,7359.750");
        VERIFY_HAS(rowsOf(sample(), "wakeup-latency", "pid,max_us,worst_s"), "165,7610.750,7.364507000");
    }

    void aTimerWasOverdueUntilTheClockWasRead()
    {
        Script script;
        script.change(0, 0, 0, 'R', 7)
            .event(1, 0, 7,
                   "hrtimer_start: hrtimer=(____ptrval____) function=hrtimer_wakeup expires=1000 softexpires=1000")
            .change(2, 0, 7, 'S', 8)
            .event(300, 0, 8, "hrtimer_expire_entry: hrtimer=(____ptrval____) function=tick now=101000")
            .event(490, 0, 8, "hrtimer_expire_exit: hrtimer=(____ptrval____)");
        const auto trace = expireSleep(script, 500, 101'000, 7).change(512, 0, 8, 'R', 7).load();
        QCOMPARE(rowsOf(trace, "wait-stages", "start_s,time_us", {{"pid", "7"}}),
                 "1.000200000,100.000\n1.000502000,10.000");
    }

    void aPollingStateHasNoExitLatencyToBlame()
    {
        const auto hintsAfter = [](int state, const char* names) {
            Script script;
            script.change(0, 0, 0, 'R', 7)
                .event(1, 0, 7,
                       "hrtimer_start: hrtimer=(____ptrval____) function=hrtimer_wakeup expires=1000 softexpires=1000")
                .change(2, 0, 7, 'S', 0)
                .idle(3, 0, state)
                .idle(499, 0, -1);
            const auto trace = expireSleep(script, 500, 401'000, 7).change(512, 0, 0, 'R', 7).load();
            const Location wait{{Script::time(502), Script::time(512)},
                                kernelRecords(*trace).threadWithPid(7, Script::time(5))->row};
            std::string hints;
            for (const auto& section :
                 explainItem({*trace, trace->range, optionsOf({{"idle-states", names}}), {}}, wait).sections)
                hints += section.hint;
            return QString::fromStdString(hints);
        };

        VERIFY_HAS(hintsAfter(2, ""), "exit latency");
        QVERIFY(!hintsAfter(0, "").contains("exit latency"));
        QVERIFY(!hintsAfter(1, "WFI,poll-idle").contains("exit latency"));
    }

    void aThreadNeedBeInOnlyOneOfTheTraces()
    {
        const auto waitOf = [](int pid) { return Script().wake(0, 0, 0, pid).change(5, 0, 0, 'R', pid).load(); };
        const std::vector<PlacedTrace> traces{{waitOf(7)}, {waitOf(8)}};
        const auto explain = [&](const char* pid) {
            return rowsOf(computeTable(*findAnalysis("explain"), {{traces.begin(), traces.end()}, {}},
                                       optionsOf({{"pid", pid}}), {}),
                          "time_us");
        };
        QCOMPARE(explain("8"), "5.000");
        VERIFY_HAS(failureOf([&] { explain("9"); }), "no thread with pid 9");
    }

    void aSlowWakeupIsAHighlightOnRequest()
    {
        Script script;
        script.change(0, 0, 0, 'R', 7)
            .event(
                1, 0, 7,
                "hrtimer_start: hrtimer=(____ptrval____) function=hrtimer_wakeup expires=1000000 softexpires=1000000")
            .change(2, 0, 7, 'S', 0);
        const auto trace = expireSleep(script, 500, 1'300'000, 7).change(512, 0, 0, 'R', 7).load();
        QCOMPARE(rowsOf(trace, "wakeup-latency", "comm,count,max_us"), "t7,1,310.000");
        QCOMPARE(findHighlights({*trace, trace->range, {}, {}}, highlightRules(), {}).all.size(), 0U);
        QCOMPARE(
            findHighlights({*trace, trace->range, optionsOf({{"wakeup-threshold", "300"}}), {}}, highlightRules(), {})
                .all.size(),
            1U);
    }

    void theChainLeadsBackToAnInterrupt()
    {
        Script script;
        script.irq(0, 5, 0)
            .wake(2, 0, 0, 1)
            .change(10, 0, 0, 'R', 1)
            .change(20, 0, 1, 'R', 5)
            .change(30, 0, 5, 'S', 1)
            .wake(40, 0, 1, 2)
            .change(47, 0, 1, 'S', 2);
        QCOMPARE(rowsOf(script.load(), "wake-chain", "waker,comm,latency_us", {{"pid", "2"}}),
                 "t1,t2,7.000\nirq9:dev,t1,8.000");
    }

    void aThreadsTimeNamesWhoEndedEachSleep()
    {
        Script script;
        script.change(0, 0, 0, 'R', 1)
            .irq(2, 4, 0)
            .change(10, 0, 1, 'D', 2)
            .wake(30, 0, 2, 1)
            .change(35, 0, 2, 'S', 1)
            .change(40, 0, 1, 'S', 0)
            .irq(90, 100, 0);
        QCOMPARE(rowsOf(script.load(), "thread-time", "state,comm,time_us", {{"pid", "1"}}),
                 "running,t1,13.000\ninterrupted,irq9:dev,2.000\nwaiting,t2,5.000\nblocked,t2,20.000\nasleep,unknown,"
                 "60.000");
    }

    void thePartsAlwaysAddUp()
    {
        std::mt19937 random(7);
        for (const TracePointer& trace :
             {sample(), loadBytes(contentOf(sourcePath("tests/data/small-lost-events.txt"))),
              loadBytes(specimens().at("trace.dat"))}) {
            for (const Thread& thread : kernelRecords(*trace).threads) {
                for (const kernel::Wait& wait : thread.waits.all()) {
                    Nanos sum = 0;
                    for (const Share& share : sharesOfWait(*trace, thread, wait))
                        sum += share.time;
                    QCOMPARE(sum, wait.duration());
                }

                const Nanos begin = trace->range.begin + Nanos(random()) % trace->range.length();
                for (const TimeRange range : {trace->range, TimeRange{begin, begin + (trace->range.end - begin) / 3}}) {
                    Nanos sum = 0;
                    Nanos waiting = 0;
                    for (const auto& [state, share] : threadTime(*trace, thread, range, {})) {
                        sum += share.time;
                        waiting += state == ThreadState::Waiting ? share.time : 0;
                    }

                    QCOMPARE(sum, range.length());
                    QCOMPARE(waiting, thread.waits.timeIn(range));
                }
            }
        }
    }

    void eachCauseOfAnIdleExitIsNamed()
    {
        Script script;
        script.change(0, 0, 0, 'R', 0).change(0, 1, 0, 'R', 5);
        expireSleep(script.idle(0, 0, 3).idle(1000, 0, -1), 1001, 0, 7)
            .change(1010, 0, 0, 'R', 7)
            .change(1020, 0, 7, 'S', 0);
        script.idle(2000, 0, 2).irq(2990, 2995, 0).wake(2992, 0, 0, 8).idle(3000, 0, -1);
        script.idle(4000, 0, 1)
            .event(4990, 1, 5, "ipi_send_cpu: cpu=0 callsite=f callback=g")
            .idle(5000, 0, -1)
            .event(5001, 0, 0, "reschedule_entry: vector=253")
            .event(5002, 0, 0, "reschedule_exit: vector=253");
        script.idle(6000, 0, 0)
            .wake(6990, 1, 5, 6)
            .idle(7000, 0, -1)
            .change(7010, 0, 0, 'R', 6)
            .change(7020, 0, 6, 'S', 0);
        script.idle(8000, 0, 0).idle(8100, 0, -1).idle(8200, 0, 0).idle(8300, 0, -1);
        QCOMPARE(rowsOf(script.load(), "idle-wakeups", "state,cause,detail,count"),
                 "3,vector236:local_timer,timer of t7,1\n2,irq9:dev,woke t8,1\n1,vector253:reschedule,sent by "
                 "t5,1\n0,wakeup,t5 woke t6,1\n0,unknown,,2");
    }

    void aClusterIsAsDeepAsItsShallowestCpu()
    {
        const auto trace =
            Script().idle(0, 0, 2).idle(10, 1, 1).idle(0, 2, -1).idle(30, 1, 2).idle(70, 0, -1).idle(100, 1, -1).load();
        QCOMPARE(rowsOf(trace, "clusters", "cluster,state,time_us", {{"cluster", "0-1"}}),
                 "0-1,1,60.000\n0-1,2,40.000\n0-1,unknown,10.000");
        QCOMPARE(rowsOf(trace, "clusters", "cluster,time_us"), "0-2,10.000");
        VERIFY_HAS(failureOf([&] { rowsOf(trace, "clusters", {}, {{"cluster", "3"}}); }), "cpu3");
    }
};

const Suite<TestExplain> explainSuite("explain");

} // namespace tickscope

#include "tst_explain.moc"
