#include "analysis/events/eventlist.h"
#include "support/datwriter.h"
#include "support/script.h"

#include <QObject>
#include <QString>
#include <QStringList>
#include <QTest>

#include <initializer_list>
#include <string>

namespace tickscope {

namespace {

/// The events, all of one thread, 10 microseconds apart.
TracePointer traceOf(std::initializer_list<const char*> bodies)
{
    Script script;
    int micros = 0;
    for (const char* body : bodies)
        script.event(micros += 10, 0, 7, body);
    return script.load();
}

QString activitiesOf(std::initializer_list<const char*> bodies)
{
    const auto trace = traceOf(bodies);
    return rowsOf(trace, "processes", "comm,stime_us,count") + rowsOf(trace, "problems");
}

QString lastValuesOf(const TracePointer& trace)
{
    QStringList values;
    for (const Row& row : trace->rows) {
        if (row.counter)
            values << QString::fromStdString(row.name) + '=' + QString::number(row.counter->lastPoint().value);
    }
    return values.join(", ");
}

} // namespace

/// The rarer events, in the spellings that kernels and tools have for them.
class TestEvents : public QObject {
    Q_OBJECT

private slots:
    void spiMessagesPairByDeviceAndMessage()
    {
        VERIFY_HAS(activitiesOf({"spi_message_start: spi0.1 ffff8881", "spi_message_done: spi0.1 ffff9999 len=4/4",
                                 "spi_message_done: spi0.1 ffff8881 len=4/4"}),
                   "spi:spi0.1,20.000,");
        QCOMPARE(activitiesOf({"spi_message_start: bus_num=2 chip_select=0 msg=0xff10",
                               "spi_message_done: bus_num=2 chip_select=0 msg=0xff10 frame=4 actual=4"}),
                 "spi:spi2.0,10.000,1");
    }

    void aDeviceIsAwakeUntilItIsSuspended()
    {
        QCOMPARE(activitiesOf({"runtime_pm_status: driver=d dev=host1 status=ACTIVE",
                               "runtime_pm_status: driver=d dev=host1 status=SUSPENDING",
                               "runtime_pm_status: driver=d dev=host1 status=SUSPENDED"}),
                 "rpm:host1 active,20.000,1");
    }

    void traceCmdsFunctionLinesHaveOneRow()
    {
        QCOMPARE(activitiesOf({"function: kfree <-- bus_irq", "function:    kfree", "function: ip=kfree parent_ip=f"}),
                 "kernel function:kfree,0.000,3");
    }

    void traceCmdsGraphLinesAreCalls()
    {
        const auto drawn =
            traceOf({"funcgraph_entry:              |  outer() {", "funcgraph_entry:   1.500 us   |    inner();",
                     "funcgraph_exit:  + 20.000 us  |  }"});
        const auto raw = traceOf({"funcgraph_entry: func=outer depth=0", "funcgraph_entry: func=inner depth=1",
                                  "funcgraph_exit: func=inner calltime=0x1000 rettime=0x15dc depth=1",
                                  "funcgraph_exit: func=outer depth=0 calltime=1000 rettime=31000"});
        QCOMPARE(rowsOf(drawn, "calltree", "function,depth,avg_us"), "outer,0,20.000\ninner,1,1.500");
        QCOMPARE(rowsOf(raw, "calltree", "function,depth,avg_us"), "outer,0,30.000\ninner,1,1.500");
    }

    void oldPowerEventsCountOnlyWithoutNewOnes()
    {
        const auto old = traceOf({"power_frequency: type=2 state=800000 cpu_id=0", "power_start: type=1 state=2",
                                  "other: ", "power_end: dummy=65535", "other: "});
        QCOMPARE(rowsOf(old, "cstates", "state,time_us"), "active,10.000\n2,20.000\nunknown,10.000");
        QCOMPARE(rowsOf(old, "pstates", "khz,time_us"), "800000,40.000");
        const auto both = traceOf({"cpu_idle: state=1 cpu_id=0", "power_start: type=1 state=2", "other: "});
        QCOMPARE(rowsOf(both, "cstates", "state,time_us"), "1,20.000");
        QCOMPARE(rowsOf(both, "problems", "kind,count"), "old-power-events,1");
    }

    void anIpisMaskNamesItsSender()
    {
        const auto detailWith = [](const char* sending) {
            Script script;
            script.idle(0, 2, 1).event(90, 1, 5, sending).idle(100, 2, -1);
            script.event(101, 2, 0, "ipi_entry: reason=Rescheduling").event(102, 2, 0, "ipi_exit: reason=Rescheduling");
            return rowsOf(script.load(), "idle-wakeups", "detail");
        };
        QCOMPARE(detailWith("ipi_send_cpumask: cpumask=00000000,0000000c callsite=f callback=g"), "sent by t5");
        QCOMPARE(detailWith("ipi_raise: target_mask=00000004 (Rescheduling)"), "sent by t5");
        QCOMPARE(detailWith("ipi_raise: target_mask=00000004,00000008 (Rescheduling)"), "");
    }

    void latencyTracersAreCountersInNanoseconds()
    {
        const auto text = traceOf({"#12    context thread timer_latency      1500 ns",
                                   "#1     inner/outer(us):    3/8     ts:1600000000.1 count:2",
                                   "1000000          4  99.99960       2      0      0      3      0      1"});
        const QString expected = "cpu0 hwlat=8000, cpu0 osnoise=4000, cpu0 timerlat thread=1500";
        QCOMPARE(lastValuesOf(text), expected);
        QCOMPARE(lastValuesOf(loadBytes(tracersDat({}))), expected);
    }

    void aDatHasGraphCallsTimersAndPrintk()
    {
        for (const DatLayout layout : {DatLayout{}, {7, true, 4, 256}}) {
            const auto trace = loadBytes(tracersDat(layout));
            QCOMPARE(rowsOf(trace, "functions", "function,total_us"), "probe_device,7.500");
            QCOMPARE(rowsOf(trace, "wakeups", "latency_us,timer_late_us"), "4.000,30.000");
            QCOMPARE(readEvent(*trace, 0).words.text, "probe_device: -5% abc 1234567890 hrtimer_wakeup");
            QCOMPARE(readEvent(*trace, 1).words.text, "probe_device: ready");
            QCOMPARE(rowsOf(trace, "problems"), "");
        }
    }
};

const Suite<TestEvents> eventsSuite("events");

} // namespace tickscope

#include "tst_events.moc"
