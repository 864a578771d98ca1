// Traces as other people's machines and tools write them. Each file of tests/data/field is the smallest that shows one
// way to misread them, and each right value is worked out from its lines.

#include "analysis/events/eventlist.h"
#include "formats/ftrace/generator.h"
#include "io/output.h"
#include "support/datwriter.h"
#include "support/script.h"
#include "table/analysis.h"

#include <QDir>
#include <QObject>
#include <QString>
#include <QStringList>
#include <QTest>

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace tickscope {

namespace {

struct Case {
    QString file;
    /// The table, and then its options.
    QString query;
    QString columns;
    /// In any order.
    QStringList rows;
};

std::vector<Case> cases()
{
    return {
        {"waker-in-irq-flags.txt",
         "wakeups",
         "comm,pid,waker_pid,latency_us",
         {"bellboy,411,0,50.000", "bellboy,411,410,30.000"}},
        {"waking-before-switch-out.txt",
         "processes",
         "kind,comm,pid,stime_us,waiting_us",
         {"thread,potter,520,6000.000,0.000", "thread,glazier,521,1500.000,4000.000", "thread,hog,530,4000.000,0.000"}},
        {"waking-before-switch-out.txt", "wakeups", "waker,waker_pid,comm,pid", {"potter,520,glazier,521"}},
        {"exec-from-thread.txt", "problems", "kind,count", {}},
        {"exec-from-thread.txt", "processes --group-threads process", "kind,stime_us", {"thread,9100.000"}},
        {"perf-pid-namespace.txt",
         "wakeups",
         "waker,waker_pid,comm,pid,latency_us",
         {"cooper,41007,hooper,41009,40.000"}},
        {"perf-event-terms.txt",
         "processes",
         "kind,comm,pid,stime_us",
         {"thread,tanner,611,1500.000", "thread,dyer,612,700.000"}},
        {"cpu-offline.txt", "cstates --from 121 --to 124", "cpu,state,time_us", {"1,offline,3000000.000"}},
        {"suspend-boot-clock.txt",
         "processes",
         "kind,comm,pid,stime_us",
         {"thread,nightcap,905,5000.000", "power,suspend:machine_suspend,0,45000000.000"}},
        {"end-names-outer.json",
         "functions",
         "function,calls,total_us",
         {"carve,1,40.000", "pour,1,10.000", "feast,1,400.000"}},
        {"nuttx.txt", "wakeups", "comm,pid,latency_us", {"gyro,5,20.000"}},
        {"serial-stamps-calls.txt",
         "functions",
         "function,calls,total_us",
         {"tide_read,1,5.000", "tide_lock,1,1.250", "tide_copy,1,2.500"}},
        {"devlib-frequency.txt", "pstates", "cpu,khz,time_us", {"0,600000,5000.000", "0,1400000,1000.000"}},
        {"first-run-before-birth.txt",
         "processes --from 200.5 --to 207.5",
         "kind,comm,pid,stime_us",
         {"thread,nursery,880,7000000.000"}},
        {"wait-across-missing-switch.txt", "wakeups --from 150 --to 151", "comm,pid,latency_us", {}},
        {"perf-exited-task.txt",
         "processes",
         "kind,comm,pid,stime_us",
         {"thread,mayfly,5150,2400.000", "thread,toad,70,100.000"}},
        {"graph-flags-no-bar.txt",
         "functions",
         "function,calls,total_us",
         {"brew_start,1,16.000", "brew_lock,1,0.250", "brew_heat,1,12.500"}},
        {"call-over-gap.txt", "functions", "function,calls", {}},
        {"commented-lines.txt", "processes", "kind,comm,count", {"event,event:a,2"}},
        {"finer-than-nanoseconds.json", "scenarios", "scenario,appearances,nodes,avg_us", {"1,3,2,50.000"}},
        {"perf-task-records.txt",
         "processes",
         "kind,comm,pid,stime_us,stime_pct",
         {"thread,cooper,610,2000.000,20.000", "thread,hooper,620,6000.000,60.000"}},
        {"no-blank-after-event.txt", "functions", "function,calls,total_us", {"fit_pane,1,300.000", "glaze,1,900.000"}},
        {"no-blank-after-event.txt", "problems", "kind,count", {}},
        {"pairs-share-a-stamp.json",
         "functions",
         "function,calls,total_us",
         {"dry,1,36.000", "rinse,1,64.000", "scrub,1,200.000"}},
        {"perf-without-names.txt",
         "processes",
         "kind,comm,pid,stime_us",
         {"thread,cobbler,880,3000.000", "thread,tailor,890,1000.000"}},
        {"long-process-name.txt", "problems", "kind,count", {}},
        {"counter-of-another-core.txt", "functions", "function,calls,total_us", {"glaze,1,10.000", "fire,1,20.000"}},
        {"sof-torn-number.txt", "sof", "records,cpu_peak_min_mcps,cpu_peak_max_mcps", {"2,5.000,7.000"}},
        {"damage-in-one-line.json", "functions", "function,calls,total_us", {"glaze,2,20.000", "cool,1,30.000"}},
        {"negative-length.json", "scenarios", "scenario,appearances,avg_us", {"1,1,10.000"}},
        {"one-event-a-line.json", "functions", "function,calls,total_us", {"glaze,2,70.000", "fire,1,15.000"}},
        {"nameless-begin.txt", "scenarios", "scenario,appearances,avg_us", {"1,1,1000.000"}},
        {"preempted-softirq.txt", "irqs", "name,count,total_us", {"softirq3:NET_RX,1,190.000"}},
        {"preempted-softirq.txt",
         "processes",
         "kind,comm,stime_us",
         {"softirq,softirq3:NET_RX,190.000", "thread,glaze,30.000", "thread,fire,100.000"}},
        {"wild-stamp.txt",
         "processes",
         "kind,comm,stime_us,stime_pct",
         {"thread,glaze,400.000,80.000", "thread,fire,100.000,20.000"}},
        {"interrupts-not-recorded.txt", "processes", "kind,comm,stime_us,interrupted_us", {"thread,glaze,200.000,"}},
        {"fields-option.txt", "irqs", "name,count,total_us", {"softirq3:NET_RX,1,40.000"}},
        {"fields-option.txt", "pstates", "cpu,khz,time_us", {"2,1200000,100.000", "2,unknown,300.000"}},
        {"preempted-512.dat",
         "processes",
         "kind,comm,pid,stime_us,waiting_us",
         {"thread,pump,12,300.000,0.000", "thread,mill,11,200.000,300.000"}},
        {"cpumask-list.txt", "idle-wakeups", "cpu,state,detail,count", {"1,1,sent by pump,1", "2,1,sent by mill,1"}},
        {"equal-slices.json", "scenarios", "appearances,shape", {"1,all(outer(inner))"}},
        {"last-boot.dat", "functions", "function,calls,total_us", {"grind,1,40.000"}},
        {"parked-as-exited.dat", "thread-time --pid 11", "state,time_us", {"running,100.000", "asleep,300.000"}},
        {"rename-other.txt", "processes", "kind,comm,pid,stime_us", {"thread,boss,11,90.000", "marker,marker,0,0.000"}},
        {"s390-tod.dat", "irqs", "name,count,total_ticks", {"softirq3:NET_RX,1,4096"}},
        {"sof-ipc3.log", "sof", "records,cpu_avg_mean_mcps,cpu_peak_mean_mcps", {"1,0.459,0.473"}},
        {"function-args.txt", "processes", "kind,comm,count", {"function,kernel function:sift,2"}},
        {"report-retval.txt",
         "functions",
         "function,calls,total_us,self_us",
         {"sift,2,50.000,50.000", "grind,1,100.000,50.000"}},
        {"bh-work.txt",
         "processes",
         "kind,comm,stime_us,count",
         {"softirq,softirq6:TASKLET,40.000,1", "work,work:quick_giveback,20.000,1", "work,work:slow_scrub,900.000,1"}},
        {"graph-bare-end.txt", "functions", "function,calls,total_us", {"sift,1,2.000", "batch,2,80.000"}},
        {"marker-sym-offset.txt", "functions", "function,calls,total_us", {"batch,1,50.000"}},
        {"report-raw.txt", "irqs", "name,count,total_us", {"softirq3:NET_RX,1,40.000"}},
        {"report-raw-latency.txt", "irqs", "name,count,total_us", {"softirq3:NET_RX,1,40.000"}},
        {"long-window.zst", "irqs", "name,count,total_us", {"softirq3:NET_RX,1,40.000"}},
        {"skippable-first.zst", "irqs", "name,count,total_us", {"softirq3:NET_RX,1,40.000"}},
        {"report-ticks.txt", "irqs", "name,count,total_ticks", {"softirq3:NET_RX,1,4000"}},
        {"devtools-metadata.json.gz", "functions", "function,calls,total_us", {"paint,1,5.000"}},
        {"skippable-between.zst", "irqs", "name,count,total_us", {"softirq3:NET_RX,2,80.000"}},
        {"stream-padding.xz", "irqs", "name,count,total_us", {"softirq3:NET_RX,2,80.000"}},
        {"wait-across-missing-switch.txt", "problems", "kind,first_line", {"missing-switch,6"}},
        {"perf-without-cpu.txt", "problems", "kind,count", {"no-cpu-column,3"}},
        {"sof-torn-number.txt", "problems", "kind,first_line", {"torn-record,2"}},
        {"wild-stamp.txt", "problems", "kind,first_line", {"damaged-stamp,3"}},
        {"one-device-two-kinds.txt", "processes", "comm,stime_pct", {"rpm:h active,100.000", "rpm:h,80.000"}},
        {"dropped-events.dat", "problems", "kind,count", {"lost-events,1"}},
        {"dropped-events.dat", "processes", "comm,stime_us", {"tender,100000.000", "pump,100.000", "mill,0.000"}},
        {"graph-ticks.dat", "functions", "function,total_ticks", {"grind,120000"}},
        {"sof-reload.log", "problems", "kind", {"firmware-reload"}}};
}

QString fieldPath(const QString& name)
{
    return sourcePath("tests/data/field/" + name);
}

TracePointer loadField(const QString& name)
{
    Progress progress;
    return loadTrace({.path = fieldPath(name).toStdString(), .keepsSource = true}, progress);
}

/// A line for each counter: "name: value value ...".
QString countersOf(const TracePointer& trace)
{
    QStringList lines;
    for (const Row& row : trace->rows) {
        if (!row.counter)
            continue;
        lines << QString::fromStdString(row.title()) + ':';
        for (std::size_t number = 0; number < row.counter->size(); ++number)
            lines.back() += ' ' + QString::number(row.counter->point(number).value);
    }
    return lines.join('\n');
}

/// All that a reader makes of a text.
QString readingOf(const std::string& text, bool usesFastPath)
{
    const auto trace = loadBytes(text, {.keepsSource = true, .read = {.usesFastPath = usesFastPath}});
    return QString::number(trace->events.size()) + allTablesOf(trace) + rowsOf(trace, "problems");
}

} // namespace

class TestField : public QObject {
    Q_OBJECT

private slots:
    void theTableIsRight_data()
    {
        QTest::addColumn<QStringList>("arguments");
        QTest::addColumn<QString>("columns");
        QTest::addColumn<QStringList>("rows");
        for (const Case& known : cases())
            QTest::newRow(qPrintable(known.file + ' ' + known.query))
                << QStringList{"report", fieldPath(known.file), "--format", "csv", "--table"} + known.query.split(' ')
                << known.columns << known.rows;
    }

    void theTableIsRight()
    {
        QFETCH(const QStringList, arguments);
        QFETCH(const QString, columns);
        QFETCH(QStringList, rows);
        const Outcome outcome = runCli(arguments);
        QCOMPARE(outcome.status, 0);

        const QStringList lines = outcome.output.split('\n', Qt::SkipEmptyParts);
        const QStringList headings = lines.front().split(',');
        QStringList found;
        for (const QString& line : lines.mid(1)) {
            QStringList cells;
            for (const QString& column : columns.split(','))
                cells << line.section(',', headings.indexOf(column), headings.indexOf(column));
            // Events that say nothing of time have rows too, which count only where a case is about them.
            if (!line.startsWith("event,") || rows.value(0).startsWith("event,"))
                found << cells.join(',');
        }

        found.sort();
        rows.sort();
        QCOMPARE(found.join('\n'), rows.join('\n'));
    }

    void osnoiseIsRecordedInMicroseconds()
    {
        QCOMPARE(countersOf(loadField("osnoise-units.dat")), "cpu0 osnoise: 200000 600000");
    }

    void aMarkersCounterBelongsToItsProcess()
    {
        QCOMPARE(countersOf(loadField("counter-per-process.txt")), "pool size:11: 100 110\npool size:12: 9000");
    }

    void printkKeepsItsWidths()
    {
        const auto trace = loadField("bprint-widths.dat");
        VERIFY_HAS(readEvent(*trace, 1).words.text.c_str(), "reg 0xff took 5.007 ms");
        VERIFY_HAS(readEvent(*trace, 0).words.text.c_str(), "failed -EINVAL after 7 tries");
    }

    void aClockSyncPutsTheKernelOnItsParentsClock()
    {
        QCOMPARE(loadField("clock-sync.json")->range, (TimeRange{7'000'000'000, 7'000'400'000}));
    }

    void adviceNamesTheFlagsThatItNeeds()
    {
        const QString perf = rowsOf(loadField("perf-without-cpu.txt"), "problems");
        VERIFY_HAS(perf, "perf record --sample-cpu");
        VERIFY_HAS(perf, "perf script -F +cpu --ns --show-lost-events");
        VERIFY_HAS(rowsOf(loadField("sof-reload.log"), "problems"), " -s ");
    }

    void sofsOtherWordingsAreNotTorn()
    {
        const auto problemsWith = [](std::string_view wording) {
            const std::string start = "[ 1.000000] <inf> component: comp_copy: comp:1 0x4 perf comp_copy ";
            const std::string log = fmt::format("{0}samples 48 period 1000 cpu avg 5 peak 9\n{0}{1}\n", start, wording);
            return rowsOf(loadBytes(log), "problems", "kind");
        };
        QCOMPARE(problemsWith("peak plat 782 cpu 8136"), "");
        QCOMPARE(problemsWith("cpu avg 421 (current peak 435)"), "");
        QCOMPARE(problemsWith("samples 48 period 0 cpu avg 5 peak 9"), "");
        QCOMPARE(problemsWith("samples 48 period 1000 cpu"), "torn-record");
    }

    void aSofRecordCoversTheWindowBeforeItsStamp()
    {
        std::string log;
        const auto record = [&](int second, int component, int average) {
            log += fmt::format("[ {}.000000] <inf> component: comp_copy: comp:1 {:#x} perf comp_copy samples 48 period "
                               "1000 cpu avg {} peak 9000 7\n",
                               second, component, average);
        };
        for (int second = 1; second <= 9; ++second) {
            if (second <= 3)
                record(second, 4, 1000 * second);
            record(second, 5, 500);
        }

        const auto trace = loadBytes(log);
        const auto stopped = std::ranges::find_if(trace->rows, [](const Row& row) { return row.counter; });
        QCOMPARE(stopped->counter->at(1'500'000'000)->value, 2);
        QCOMPARE(stopped->counter->at(2'500'000'000)->value, 3);
        QVERIFY(!stopped->counter->at(6'000'000'000));
    }

    void aGuestsTimesAreShiftedToItsHosts()
    {
        for (const int version : {6, 7}) {
            const auto own = loadBytes(sampleDat({.version = version}));
            const auto shifted = loadBytes(sampleDat({.version = version, .guestShift = 5000}));
            QCOMPARE(shifted->range, own->range.shifted(5000));
            QCOMPARE(rowsOf(shifted, "problems"), rowsOf(own, "problems"));
        }
    }

    void aTscLogsLastLineCountsIfItIsWhole()
    {
        const std::string start = "0\tJIT_START\t1000\n0\tJIT_END\t1100\n0\tJIT_START\t2000\n0\tJIT_END\t2";
        QCOMPARE(allTablesOf(loadBytes(start + "300")), allTablesOf(loadBytes(start + "300\n")));
        QCOMPARE(loadBytes(start + "300")->problems.total(), 0U);
        QCOMPARE(loadBytes(start + "3")->events.size(), 3U);
        QVERIFY(loadBytes(start + "3")->problems.total() > 0);
    }

    void reconstructedTimesAreNoMomentsAndNoRates()
    {
        const auto trace = loadBytes(" 0)   2.000 us    |  g();\n 0)   4.000 us    |  g();\n");
        QCOMPARE(rowsOf(trace, "occurrences", "start_s,duration_us"), ",2.000\n,4.000");
        for (const Analysis* analysis : offeredAnalyses(std::array{PlacedTrace{trace}})) {
            const Table table = computeTable(*analysis, {{PlacedTrace{trace}}, {}}, {}, {});
            for (std::size_t column = 0; column < table.columns.size(); ++column) {
                const QString heading = QString::fromStdString(table.heading(column));
                if (heading.endsWith("_hz") || heading.endsWith("_s") || heading == "stime_pct")
                    QCOMPARE(rowsOf(table, heading).trimmed(), "");
            }
        }
    }

    void anAssumedClockRateIsLabelledAndCyclesAreGiven()
    {
        const QString path = fieldPath("counter-of-another-core.txt");
        VERIFY_HAS(runCli({"report", path, "--table", "functions"}).errors, "240 MHz, assumed");
        VERIFY_HAS(runCli({"report", path, "--table", "functions", "--format", "html"}).output, "240 MHz, assumed");
        QVERIFY(!runCli({"report", path, "--table", "functions", "--clock-hz", "240MHz"}).errors.contains("assumed"));

        const auto halved = loadBytes(contentOf(path), {.read = {optionsOf({{"clock-hz", "120 MHz"}})}});
        QCOMPARE(rowsOf(halved, "functions", "function,total_us,total_cycles"), "fire,40.000,4800\nglaze,20.000,2400");
    }

    void aThreadsNameIsGivenWhereItsLineHasNone()
    {
        const auto trace = loadBytes(Script().change(0, 0, 0, 'R', 7).text()
                                     + "           <...>-7       [000] d..2.     1.000010: tick: \n");
        QCOMPARE(readEvent(*trace, 1).task, "t7:7");
    }

    void theFastPathReadsAsTheGeneralOneDoes()
    {
        StringOutput generated;
        ftrace::generateTrace({.events = 3000}, generated);
        std::map<QString, std::string> texts{{"generated", generated.text}, {"specimen", specimens().at("ftrace")}};
        for (const QString& name : QDir(fieldPath("")).entryList({"*.txt"}))
            texts[name] = contentOf(fieldPath(name));

        // Damage that leaves the columns as they are is what a path that trusts them would miss.
        const std::string damage = "#-[]:. x9";
        std::string damaged = specimens().at("ftrace");
        std::size_t count = 0;
        for (std::size_t line = damaged.find('\n'); line + 80 < damaged.size(); line = damaged.find('\n', line + 1)) {
            if (++count % 2 == 0)
                damaged[line + 1 + count / 2 % 56] = damage[count / 2 % damage.size()];
        }
        texts["damaged"] = damaged;

        for (const auto& [name, text] : texts)
            QVERIFY2(readingOf(text, true) == readingOf(text, false), qPrintable(name));
    }
};

const Suite<TestField> fieldSuite("field");

} // namespace tickscope

#include "tst_field.moc"
