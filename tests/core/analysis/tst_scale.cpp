#include "analysis/kernel/common.h"
#include "analysis/scheduling/invertedwaits.h"
#include "base/parallel.h"
#include "base/text.h"
#include "catalog/tables.h"
#include "support/commandtest.h"
#include "support/shapes.h"
#include "table/bars.h"

#include <QTest>

#include <fmt/format.h>

#include <algorithm>
#include <random>
#include <string>

namespace tickscope {

namespace {

std::string shapeText(std::string_view name, std::size_t events)
{
    StringOutput output;
    writeShape(name, events, output);
    return std::move(output.text);
}

std::string marker(char letter, int process, std::string_view name, int cookie = 0)
{
    return fmt::format("tracing_mark_write: {}|{}|{}|{}", letter, process, name, cookie);
}

/// Process 7 has spans that overlap, one that never ends, and a name with no end at all. Process 8 has one name.
/// Then process 7 has that many more names.
Script asyncMarkers(int moreNames)
{
    Script script;
    script.event(10, 0, 7, marker('S', 7, "load", 1)).event(20, 0, 7, marker('S', 7, "load", 2));
    script.event(40, 0, 7, marker('F', 7, "load", 1)).event(90, 0, 7, marker('F', 7, "load", 2));
    script.event(50, 0, 7, marker('S', 7, "load", 3)).event(60, 0, 7, marker('S', 7, "lost"));
    script.event(30, 1, 8, marker('S', 8, "draw")).event(35, 1, 8, marker('F', 8, "draw"));
    for (int number = 0; number < moreNames; ++number) {
        const std::string name = fmt::format("request {}", number);
        script.event(100 + 2 * number, 0, 7, marker('S', 7, name)).event(101 + 2 * number, 0, 7, marker('F', 7, name));
    }
    return script;
}

QString withoutRequests(const QString& rows)
{
    QStringList lines = rows.split('\n');
    lines.removeIf([](const QString& line) { return line.contains("request"); });
    return lines.join('\n');
}

QStringList rowNamesOf(const Trace& trace)
{
    QStringList names;
    for (const Row& row : trace.rows)
        names << QString::fromStdString(row.name);
    return names;
}

/// Real-time threads that wait long on two CPUs, with migrations, changes of priority and interrupts among the runs.
TracePointer troubledMachine()
{
    constexpr int threads = 150;
    std::mt19937 random(1);
    const auto priorityOf = [](int pid) { return pid % 7 == 0 ? 120 : pid % 20; };
    Script script;
    std::array<int, 2> running{1, 2};
    for (int micros = 0; micros < 100'000; micros += 5 + int(random() % 3) * 5) {
        const int cpu = int(random() % 2);
        int& current = running[std::size_t(cpu)];
        const int pid = 3 + int(random() % threads);
        const auto choice = random() % 100;
        if (choice < 2) {
            script.event(micros, cpu, current,
                         fmt::format("sched_migrate_task: comm=t{0} pid={0} prio=1 orig_cpu={1} dest_cpu={2}", pid, cpu,
                                     1 - cpu));
        } else if (choice < 6) {
            script.event(micros, cpu, current,
                         fmt::format("sched_pi_setprio: comm=t{0} pid={0} oldprio={1} newprio={2}",
                                     choice < 5 ? current : pid, priorityOf(pid), random() % 20));
        } else if (choice < 16) {
            script.irq(micros, micros + 2, cpu);
        } else if (std::ranges::count(running, pid) == 0) {
            script.event(micros, cpu, current,
                         fmt::format("sched_switch: prev_comm=t{0} prev_pid={0} prev_prio={1} prev_state=R ==> "
                                     "next_comm=t{2} next_pid={2} next_prio={3}",
                                     current, priorityOf(current), pid, priorityOf(pid)));
            current = pid;
        }
    }
    return script.load();
}

} // namespace

class TestScale : public CommandTest {
    Q_OBJECT

private slots:
    void everyShapeLoadsAlikeWithoutTheFastPath()
    {
        for (const Shape& shape : shapes()) {
            const std::string text = shapeText(shape.name, 2000);
            const auto trace = loadBytes(text, {.keepsSource = true});
            QVERIFY(trace->events.size() >= 2000);
            QCOMPARE(trace->problems.all().size(), shape.name == "displaced" ? 1U : 0U);
            QCOMPARE(allTablesOf(trace),
                     allTablesOf(loadBytes(text, {.keepsSource = true, .read = {.usesFastPath = false}})));
        }
    }

    /// It is large enough for its end to be looked at first.
    void aDisplacedLineGoesToItsPlace()
    {
        constexpr std::size_t events = 40'000;
        const auto displaced = loadBytes(shapeText("displaced", events));
        const auto ordinary = loadBytes(shapeText("ordinary", events));
        for (const char* table : {"processes", "cpus", "wakeups"})
            QCOMPARE(rowsOf(displaced, table), rowsOf(ordinary, table));
    }

    void threadsThatInternAtOnceAgreeOnEachId()
    {
        constexpr std::size_t count = 20'000;
        NameTable names;
        std::array<std::vector<NameId>, 4> ids;
        runOnThreads(ids.size(), [&](unsigned thread) {
            for (std::size_t number = 0; number < count; ++number)
                ids[thread].push_back(names.intern("name ", std::to_string(number)));
        });
        QCOMPARE(names.size(), count + 1);
        QCOMPARE(std::ranges::count(ids, ids.front()), std::ssize(ids));
        QVERIFY(names[ids.front().back()] == "name 19999");
    }

    void manyAsyncNamesShareLanes()
    {
        const QStringList rows = rowNamesOf(*asyncMarkers(1500).load());
        QCOMPARE(rows.filter("async markers of 7").size(), 2);
        QCOMPARE(rows.filter("marker:"), QStringList{"marker:draw"});
        QCOMPARE(rowNamesOf(*asyncMarkers(10).load()).filter("marker:").size(), 13);
    }

    void sharingLanesChangesNoTable()
    {
        const auto shared = asyncMarkers(1500).load();
        const auto apart = asyncMarkers(10).load();
        QCOMPARE(rowsOf(shared, "spans").count("request"), 1500);
        VERIFY_HAS(rowsOf(shared, "spans", "name,count,total_us,unmatched"), "marker:load,2,100.000,1");

        for (const auto& [from, to] : {std::pair(10, 99), {25, 45}, {40, 50}, {90, 95}}) {
            const TimeRange range{Script::time(from), Script::time(to)};
            for (const char* table : {"processes", "spans"})
                QCOMPARE(rowsOf(shared, table, {}, {}, range), withoutRequests(rowsOf(apart, table, {}, {}, range)));
        }
    }

    void aSharedSpanThatMeetsAGapIsUnmatched()
    {
        Script script = asyncMarkers(1500);
        std::string text = script.event(80, 1, 8, "after: ").text();
        text.insert(text.rfind('\n', text.find("after: ")) + 1, "CPU:1 [LOST 3 EVENTS]\n");
        VERIFY_HAS(rowsOf(loadBytes(text), "processes", "comm,stime_us,count"), "marker:load,0.000,3");
    }

    void aCutKeepsTheSharedSpansThatCrossItsEdges()
    {
        const QString cut = folder().filePath("cut.txt");
        const QString whole = file("whole.txt", asyncMarkers(1500).text());
        QCOMPARE(runCli({"cut", whole, "--from", "1.000025", "--to", "1.000045", "-o", cut}).status, 0);
        VERIFY_HAS(rowsOf(loadBytes(contentOf(cut)), "processes", "comm,stime_us"), "marker:load,35.000");
    }

    void manyAsyncNamesOfJsonShareLanes()
    {
        std::string json = "[";
        for (int number = 0; number < 1500; ++number) {
            for (const auto& [phase, micros] : {std::pair('b', number), {'e', number + 2}})
                json += fmt::format(R"({{"ph":"{}","name":"get {}","id":1,"ts":{},"pid":1,"tid":1}},)", phase, number,
                                    micros);
        }
        const auto trace = loadBytes(json + ']');
        QCOMPARE(rowNamesOf(*trace), (QStringList{"Process 1", "async spans", "async spans (lane 2)"}));
        QCOMPARE(rowsOf(trace, "spans", "count,max_us").count("1,2.000"), 1500);
    }

    void theWindowOfRunsFindsWhatWalkingThemDoes()
    {
        for (const TracePointer& trace : {troubledMachine(), loadBytes(shapeText("starved", 8000))}) {
            const kernel::Records& records = kernelRecords(*trace);
            std::vector<Inversion> walked;
            for (const kernel::Thread& thread : records.threads) {
                for (const kernel::Wait& wait : thread.waits.all()) {
                    if (const auto inversion = inversionIn(records, thread, wait))
                        walked.push_back(*inversion);
                }
            }

            const auto found =
                findInvertedWaits({*trace, trace->range, {}, {}}, [](const kernel::Wait&) { return true; });
            QVERIFY(walked.size() > 400);
            QVERIFY(std::ranges::equal(found, walked, {}, &InvertedWait::inversion));
        }
    }

    void thousandsOfFrequenciesAreChartedInBands()
    {
        const Table table =
            computeTable(*findAnalysis("pstates"), {{{loadBytes(shapeText("frequencies", 8000))}}}, {}, {});
        const Bars bars = makeBars(table, nullptr, 8);
        QVERIFY(table.rowCount() > 5000 && bars.series.size() < 20);
        VERIFY_HAS(bars.series.front().name.c_str(), " to ");

        double ofFirstCpu = 0;
        for (const Bars::Series& series : bars.series)
            ofFirstCpu += series.values.front();
        QVERIFY(std::abs(ofFirstCpu - 100) < 0.01);
    }

    void aPlainReportCutsEachSummary()
    {
        const QString trace = file("calls.txt", shapeText("distinct-calls", 2000));
        const QString report = runCli({"report", trace}).output;
        VERIFY_HAS(report, "... the first 100 of 1,000 rows; --table functions has them all");
        QVERIFY(report.count('\n') < 500);
        QCOMPARE(runCli({"report", trace, "--table", "functions"}).output.count('\n'), 1001);
    }

    void reportsAbridgeAHugeName()
    {
        std::string name;
        while (name.size() < 1'000'000)
            name += "€<";
        Script script;
        script.event(0, 0, 7, "tracing_mark_write: B|7|" + name).event(1, 0, 7, "tracing_mark_write: E");
        const QString trace = file("name.txt", script.text());
        for (const char* format : {"html", "text"}) {
            const QString report = runCli({"report", trace, "--format", format}).output;
            VERIFY_HAS(report, " bytes left out] ");
            QVERIFY(report.size() < 100'000 && !report.contains(QChar::ReplacementCharacter));
        }
        QVERIFY(runCli({"report", trace, "--table", "functions"}).output.contains(QString::fromStdString(name)));
    }

    void aJunitFileHasLongNamesWhole()
    {
        const std::string name(2000, 'x');
        Script script;
        script.event(0, 0, 7, "tracing_mark_write: B|7|" + name).event(5, 0, 7, "tracing_mark_write: E");
        const QString budget =
            file("budget.toml", "version = 1\n[[budget]]\ntable = \"functions\"\ncolumn = \"max_us\"\nmax = 1\n");
        const QString junit = folder().filePath("junit.xml");
        QCOMPARE(runCli({"check", file("name.txt", script.text()), "--budget", budget, "--junit", junit}).status, 1);
        QVERIFY(contains(contentOf(junit), name));
    }

    void aFigureIsRoundedAsItIsPrinted()
    {
        std::mt19937_64 random(1);
        for (int round = 0; round < 100'000; ++round) {
            // Half of them lie on, or a last digit beside, a half of the last place.
            const double value = double(random() % (std::uint64_t{1} << round % 60)) / (round % 2 == 0 ? 2000 : 7);
            QVERIFY(roundedAsPrinted(value) == parseReal(fmt::format("{:.3f}", value)));
        }
    }
};

const Suite<TestScale> scaleSuite("scale");

} // namespace tickscope

#include "tst_scale.moc"
