#include "analysis/explain/explanation.h"
#include "analysis/kernel/common.h"
#include "support/script.h"
#include "support/suite.h"

#include <QObject>
#include <QTest>

#include <algorithm>
#include <string>

namespace tickscope {

namespace {

RowId rowCalled(const Trace& trace, const std::string& path)
{
    return RowId(std::ranges::find(trace.rows, path, &Row::path) - trace.rows.begin());
}

QString explained(const TracePointer& trace, const std::string& row, int from, int to,
                  std::optional<std::uint32_t> depth = {})
{
    const Options options = optionsOf({{"arch", "x86_64"}});
    const Location item{{Script::time(from), Script::time(to)}, rowCalled(*trace, row), depth};
    const Explanation explanation = explainItem({*trace, trace->range, options, {}}, item);
    Story story;
    story.placed.trace = trace;
    story.location = item;
    story.headline = explanation.headline;
    story.explanation = explanation;
    return QString::fromStdString(plainText(story, {}));
}

/// Thread 7 reads, and is blocked from 20 to 510. With `viaWorker`, the completion wakes thread 8, which wakes it.
Script diskRead(bool viaWorker)
{
    Script script;
    script.change(0, 0, 0, 'R', 7).event(5, 0, 7, "sys_enter: NR 0 (3, 0, 0, 0, 0, 0)");
    script.event(10, 0, 7, "block_rq_issue: 8,0 R 4096 () 64 + 8 [t7]").change(20, 0, 7, 'D', 0).irq(490, 505, 0);
    script.event(500, 0, 0, "block_rq_complete: 8,0 R () 64 + 8 [0]");
    if (viaWorker)
        script.wake(502, 0, 0, 8).change(506, 0, 0, 'R', 8).wake(510, 0, 8, 7).change(520, 0, 8, 'S', 7);
    else
        script.wake(502, 0, 0, 7).change(520, 0, 0, 'R', 7);
    return script.event(530, 0, 7, "sys_exit: NR 0 = 4096");
}

} // namespace

class TestOperations : public QObject {
    Q_OBJECT

private slots:
    void syscallsPairByThreadAndCall()
    {
        Script script;
        script.event(0, 0, 7, "sys_read(fd: 3)").event(1, 1, 8, "sys_read(fd: 4)").event(10, 0, 7, "sys_read -> 0x10");
        script.event(31, 1, 8, "sys_read -> 0xfffffffffffffff5").event(40, 1, 8, "sys_enter_read: fd: 0x00000004");
        script.event(42, 1, 8, "sys_exit_read: 0xfffffff5")
            .event(50, 0, 7, "sys_clone -> 0x0")
            .event(60, 0, 7, "sys_exit_group(error_code: 0)");
        QCOMPARE(rowsOf(script.load(), "syscalls", "name,errors,count,total_us,p50_us,unmatched").simplified(),
                 "read,2,3,42.000,10.000,0");
        QCOMPARE(rowsOf(script.load(), "events", "ret", {{"where", "ret < 0"}, {"fields", "ret"}}).simplified(),
                 "-11 -11");
    }

    void aRawSyscallIsNamedOnlyWhereTheArchitectureIsKnown()
    {
        const auto trace = Script().event(0, 0, 7, "sys_enter: NR 63 (0)").event(5, 0, 7, "sys_exit: NR 63 = 1").load();
        QCOMPARE(rowsOf(trace, "syscalls", "name,syscall").simplified(), "NR 63,");
        QCOMPARE(rowsOf(trace, "syscalls", "syscall", {{"arch", "arm64"}}).simplified(), "read");
        QCOMPARE(rowsOf(trace, "syscalls", "syscall", {{"arch", "x86_64"}}).simplified(), "uname");
        VERIFY_HAS(failureOf([] { optionsOf({{"arch", "vax"}}); }), "not 'vax'");
    }

    void requestsPairByDiskOperationAndSectorInEveryKernelsSpelling()
    {
        Script script;
        script.event(0, 0, 7, "block_rq_issue: 8,0 WS 0 () 64 + 8 [old]")
            .event(1, 0, 7, "block_rq_issue: 8,0 RA 512 () 64 + 1 be,0,4 [new]");
        script.event(2, 0, 7, "block_rq_issue: 8,16 FF 0 () 0 + 0 [a] b]")
            .event(3, 0, 7, "block_rq_issue: 8,0 DS 8192 () 0 + 16 [t]");
        script.event(11, 1, 0, "block_rq_complete: 8,0 RA () 64 + 1 be,0,4 [0]")
            .event(23, 1, 0, "block_rq_complete: 8,0 DS () 0 + 16 [0]");
        script.event(32, 1, 0, "block_rq_complete: 8,16 FF () 18446744073709551615 + 0 [0]")
            .event(40, 1, 0, "block_rq_complete: 8,0 WS () 64 + 8 [0]");
        QCOMPARE(rowsOf(script.load(), "block-io", "device,op,bytes,max_us").simplified(),
                 "8,0,write,4096,40.000 8,16,flush,0,30.000 8,0,discard,8192,20.000 8,0,read,512,10.000");
    }

    void aCallbackIsOfThePhaseInWhichItBegan()
    {
        Script script;
        script.event(0, 0, 7, "suspend_resume: dpm_suspend[2] begin")
            .event(1, 0, 7, "device_pm_callback_start: usb 1-1, parent: usb1, type [suspend]");
        script.event(2, 1, 8, "device_pm_callback_start:  cpu, parent: none, [suspend]")
            .event(5, 1, 8, "device_pm_callback_end:  cpu, err=0");
        script.event(21, 0, 7, "device_pm_callback_end: usb 1-1, err=0")
            .event(30, 0, 7, "suspend_resume: dpm_suspend[2] end");
        script.event(40, 0, 7, "device_pm_callback_start: usb 1-1, parent: usb1, [resume]")
            .event(41, 0, 7, "device_pm_callback_end: usb 1-1, err=0");
        QCOMPARE(rowsOf(script.load(), "device-pm", "phase,device,total_us").simplified(),
                 "dpm_suspend,usb 1-1,20.000 dpm_suspend,cpu,3.000 ,usb 1-1,1.000");
    }

    void aBinderCallLastsUntilItsReplyAndHasArrows()
    {
        Script script;
        script.event(
            0, 0, 7,
            "binder_transaction: transaction=1 dest_node=4 dest_proc=8 dest_thread=0 reply=0 flags=0x10 code=0x3");
        script.event(5, 1, 8, "binder_transaction_received: transaction=1");
        script.event(
            6, 1, 8,
            "binder_transaction: transaction=2 dest_node=5 dest_proc=9 dest_thread=0 reply=0 flags=0x11 code=0x1");
        script.event(
            20, 1, 8,
            "binder_transaction: transaction=3 dest_node=0 dest_proc=7 dest_thread=7 reply=1 flags=0x0 code=0x0");
        const auto trace = script.event(25, 0, 7, "binder_transaction_received: transaction=3").load();
        QCOMPARE(rowsOf(trace, "spans", "kind,name,count,total_us").simplified(), "binder,t8, code 0x3,1,25.000");

        const std::vector<Flow> arrows = trace->findFlows(trace->range, std::nullopt, 10);
        QCOMPARE(arrows.size(), 2U);
        QCOMPARE(arrows[0].fromRow, rowCalled(*trace, "thread/t7:7"));
        QCOMPARE(arrows[0].toRow, rowCalled(*trace, "thread/t8:8"));
        QCOMPARE(arrows[1].to, Script::time(25));
    }

    void probesNoiseAndWakeLocksAreSpans()
    {
        Script script;
        script.event(0, 0, 7, "in: (vfs_sync+0x0/0x90) n=1")
            .event(1, 0, 7, "lone: (kfree+0x0/0x40)")
            .event(2, 0, 7, "mid: (vfs_sync+0x44/0x90)");
        script.event(30, 0, 7, "out: (ksys_sync+0x20/0x30 <- vfs_sync) arg1=0x0")
            .event(60, 0, 7, "irq_noise: eth0:30 start 1.00004 duration 20000 ns");
        script.event(61, 0, 7, "wakelock_lock: name=radio type=0").event(71, 0, 7, "wakelock_unlock: name=radio");
        script.event(80, 0, 7, "wakelock_lock: name=radio type=0")
            .event(900, 0, 7, "nmi_handler: perf_nmi() delta_ns: 5000 handled: 1");
        QCOMPARE(rowsOf(script.load(), "spans", "kind,name,total_us,unmatched").simplified(),
                 "kprobe,vfs_sync,30.000,0 noise,irq_noise:eth0,20.000,0 power,wakelock:radio,10.000,1 "
                 "noise,nmi_handler:perf_nmi,5.000,0");
    }

    void jsonsAsyncEventsAreSpans()
    {
        const auto trace = loadBytes(R"([{"ph":"b","cat":"n","name":"fetch","id":1,"ts":1,"pid":1,"tid":1},
            {"ph":"b","cat":"n","name":"fetch","id":2,"ts":2,"pid":1,"tid":1}, {"ph":"e","cat":"n","name":"fetch","id":1,"ts":8,"pid":1,"tid":1}])");
        QCOMPARE(rowsOf(trace, "spans", "kind,name,count,total_us,unmatched").simplified(), "async,fetch,1,7.000,1");
    }

    void aRequestNamesWhoWaitedForIt()
    {
        VERIFY_HAS(explained(diskRead(false).load(), "block-io/disk 8,0", 10, 500),
                   "ended the wait of t7:7, blocked in read.");
        VERIFY_HAS(explained(diskRead(true).load(), "block-io/disk 8,0", 10, 500),
                   "t7:7, blocked in read, and woken through t8:8.");

        Script unrelated;
        unrelated.change(0, 0, 7, 'D', 0).event(10, 0, 0, "block_rq_issue: 8,0 R 512 () 1 + 1 [t]").irq(490, 505, 0);
        unrelated.event(500, 0, 0, "block_rq_complete: 8,0 R () 1 + 1 [0]")
            .wake(600, 0, 0, 7)
            .change(610, 0, 0, 'R', 7);
        VERIFY_HAS(explained(unrelated.load(), "block-io/disk 8,0", 10, 500), "woke no blocked thread");
    }

    void aBlockedThreadNamesItsSyscall()
    {
        const auto trace = diskRead(false).load();
        VERIFY_HAS(explained(trace, "thread/t7:7", 20, 502),
                   "t7:7 was blocked for 482.0 µs in read, until woken by irq9:dev.");
        VERIFY_HAS(rowsOf(trace, "processes", "comm,blocked_us"), "t7,482.000");
    }

    void aGroupHasTheBlockedTimeOfAllItsThreads()
    {
        Script script;
        script.change(0, 0, 1, 'D', 2).change(200, 0, 2, 'D', 0).change(900, 0, 0, 'R', 1).change(950, 0, 1, 'S', 2);
        const std::string text = QString::fromStdString(script.text()).replace("comm=t2", "comm=t1").toStdString();
        const TimeRange range{Script::time(100), Script::time(500)};
        QCOMPARE(rowsOf(loadBytes(text), "processes", "comm,threads,blocked_us", {{"group-threads", "name"}}, range),
                 "t1,2,700.000");
    }

    void aCallSaysWhereAndHowFastItRan()
    {
        Script script;
        script.event(0, 0, 0, "cpu_frequency: state=1000000 cpu_id=0")
            .event(0, 0, 0, "cpu_frequency: state=2000000 cpu_id=1");
        script.change(0, 0, 0, 'R', 7)
            .event(10, 0, 7, "tracing_mark_write: B|7|frame")
            .event(40, 0, 7, "cpu_frequency: state=500000 cpu_id=0");
        script.change(60, 0, 7, 'R', 0).change(70, 1, 0, 'R', 7).event(120, 1, 7, "tracing_mark_write: E|7");
        const QString text = explained(script.load(), "calls/t7:7", 10, 120, 0).simplified();
        VERIFY_HAS(text, "100.0 µs, at a mean of 1.4");
        for (const char* part : {"50.00 µs on cpu1 at 2", "30.00 µs on cpu0 at 1", "20.00 µs on cpu0 at 500"})
            VERIFY_HAS(text, part);
    }

    void withNoInterruptEventsAnIdleExitIsForTheThreadThatWasWoken()
    {
        Script script;
        script.change(0, 0, 7, 'S', 0).idle(1, 0, 1).idle(500, 0, -1).wake(505, 0, 0, 7).change(510, 0, 0, 'R', 7);
        QCOMPARE(rowsOf(script.load(), "idle-wakeups", "cause,detail").simplified(), "wakeup,woke t7");
    }

    void runQueuesCountWhoWaitsAndWhoCouldHaveHelped()
    {
        // Threads 2 and 3 wait for cpu0 from 100 and 200, while cpu1 idles until it takes over thread 1.
        Script script;
        script.change(0, 0, 0, 'R', 1).change(0, 1, 4, 'S', 0).wake(100, 0, 1, 2).wake(200, 0, 1, 3).irq(150, 160, 1);
        script.change(400, 0, 1, 'S', 2)
            .change(500, 0, 2, 'S', 3)
            .wake(600, 0, 3, 1)
            .change(600, 1, 0, 'R', 1)
            .event(1000, 0, 3, "end: ");
        QCOMPARE(rowsOf(script.load(), "run-queues").simplified(),
                 "0,0.600,2,400.000,0.000,0 1,0.000,0,0.000,390.000,1");

        const TimeRange middle{Script::time(300), Script::time(500)};
        QCOMPARE(rowsOf(script.load(), "run-queues", "mean_waiting,contended_us", {}, middle).section('\n', 0, 0),
                 "1.500,200.000");
    }

    void theSchedulersOwnCountGivesTheDepth()
    {
        Script script;
        script.change(0, 0, 0, 'R', 1).event(0, 0, 1, "sched_update_nr_running: cpu=0 change=1 nr_running=4");
        script.event(25, 0, 1, "sched_update_nr_running: cpu=0 change=-3 nr_running=1").event(100, 0, 1, "end: ");
        QCOMPARE(rowsOf(script.load(), "run-queues", "mean_waiting,max_waiting,contended_us").simplified(),
                 "0.750,3,25.000");
    }

    void theFirstCountSaysWhatTheDepthWasBefore()
    {
        Script script;
        script.change(0, 0, 0, 'R', 1).event(90, 0, 1, "sched_update_nr_running: cpu=0 change=2 nr_running=3");
        QCOMPARE(rowsOf(script.event(100, 0, 1, "end: ").load(), "run-queues", "mean_waiting").simplified(), "0.200");
    }

    void aWaitThatTheTraceEndsInIsInItsLastKnownQueue()
    {
        Script script;
        script.change(0, 0, 0, 'R', 1).change(0, 1, 0, 'R', 2).change(0, 2, 5, 'R', 3).event(1000, 0, 1, "end: ");
        script.event(100, 0, 1, "sched_wakeup: comm=t4 pid=4 prio=120 target_cpu=001");
        script.event(700, 0, 1, "sched_migrate_task: comm=t4 pid=4 prio=120 orig_cpu=1 dest_cpu=0");
        QCOMPARE(rowsOf(script.load(), "run-queues", "cpu,contended_us").simplified(),
                 "0,300.000 1,600.000 2,1000.000");
    }

    void anIdleCpuBesideAQueueIsAFinding()
    {
        const auto findingsIfWaitingFor = [](int micros) {
            Script script;
            script.change(0, 0, 0, 'R', 1)
                .change(0, 1, 4, 'S', 0)
                .wake(0, 0, 1, 2)
                .change(micros, 0, 1, 'S', 2)
                .event(100'000, 0, 2, "end: ");
            return rowsOf(script.load(), "findings", "kind,subject,duration_us,text");
        };
        VERIFY_HAS(findingsIfWaitingFor(30'000),
                   "imbalance,cpu1,30000.000,cpu1 was idle for 30.00 ms (30 % of the time)");
        QVERIFY(!findingsIfWaitingFor(15'000).contains("imbalance"));
    }
};

const Suite<TestOperations> operationsSuite("operations");

} // namespace tickscope

#include "tst_operations.moc"
