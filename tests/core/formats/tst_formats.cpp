#include "analysis/events/eventlist.h"
#include "support/ctfwriter.h"
#include "support/datwriter.h"
#include "support/script.h"
#include "timeline/picking.h"

#include <QDir>
#include <QObject>
#include <QRegularExpression>
#include <QStandardPaths>
#include <QString>
#include <QTemporaryDir>
#include <QTest>

#include <fmt/format.h>

#include <algorithm>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

namespace tickscope {

namespace {

// Qt's moc cannot read raw strings.
#ifndef Q_MOC_RUN
constexpr const char* cutJson = R"([{"ph":"E","pid":"a","tid":0,"ts":9},
{"ph":"B","name":"caf\u00e9","pid":"a","tid":0,"ts":2,"args":{"why":"} \" {"}},
{"ph":"X","name":"torn,"ts":1},
{"ph":"P","ts":3},
{"ph":"X","name":"cut","pid":"a","tid":0,"ts":3,"dur":1)";
constexpr const char* jsonWithKernelText =
    R"({"traceEvents":[{"ph":"X","name":"a","ts":1000000,"dur":9}],"systemTraceEvents":"a-1 [000] 1.000001: cpu_idle: state=1 cpu_id=0\n"})";
#endif

} // namespace

class TestFormats : public QObject {
    Q_OBJECT

private slots:
    void noFormatClaimsAnothersFile()
    {
        // These two are special kinds of a format that is tried after them.
        std::map<std::string, std::string_view> generalForms{{"frames", "chrome-json"}, {"systrace", "ftrace"}};

        QCOMPARE(specimens().size(), formats().size());
        for (const auto& [name, bytes] : specimens()) {
            QCOMPARE(loadBytes(bytes)->format, name);
            const std::string_view general = generalForms[name];
            // The specimen of a folder is an archive, which is known by the metadata in it.
            const std::string head = name == "ctf" ? ZephyrWriter().files()["metadata"] : bytes;
            for (const Format* format : formats())
                QVERIFY2((format->name != general && format->recognises(head)) == (format->name == name),
                         fmt::format("{}, on {}", format->name, name).c_str());
        }
    }

    void everyLineIsUsedOrCounted()
    {
        for (const char* name : {"ftrace", "function_graph", "ring-buffer", "sof", "tsc"}) {
            std::string text = specimens().at(name);
            text.insert(text.find('\n', text.size() / 2), "\nsome noise\n");
            const auto trace = loadBytes(text);
            QCOMPARE(trace->lines.total, std::size_t(std::ranges::count(text, '\n')));
            QCOMPARE(trace->problems.count(problem::skippedLine), 1U);
            QCOMPARE(trace->events.size() + trace->lines.structure + 1, trace->lines.total);
        }
    }

    void everyLayoutOfDatEqualsItsText()
    {
        const QString expected = allTablesOf(loadBytes(sampleDatAsText()));
        VERIFY_HAS(expected, "irq9:acpi");
        for (const DatLayout layout :
             {DatLayout{}, {6, true, 8, 512}, {6, false, 4, 256}, {7, true, 4, 65'536}, {7, false, 8, 512, true}}) {
            for (const unsigned threads : {1U, 3U}) {
                const auto trace = loadBytes(sampleDat(layout), {.read = {.threads = threads, .chunkBytes = 1}});
                QCOMPARE(allTablesOf(trace), expected);
                QCOMPARE(rowsOf(trace, "problems", "kind,count"), "lost-events,1");
            }
        }
    }

    void aDatEventShowsItsFields()
    {
        const auto trace = loadBytes(sampleDat({7, true, 4, 512, true}));
        QCOMPARE(readEvent(*trace, 1).words.source, "<idle>-0 [000] 6.300001003: irq_handler_entry: irq=9 name=acpi");
        QCOMPARE(readEvent(*trace, 236).words.text, "probe_device: round 23");
    }

    void datAgreesWithTraceCmd()
    {
        const QString oracle = QStandardPaths::findExecutable("trace-cmd");
        QVERIFY2(!oracle.isEmpty(), "trace-cmd is among the packages that packaging/test installs");
        const QTemporaryDir folder;
        writeBytes(folder.filePath("made.dat"), sampleDat({6, true, 4, 4096}));
        const auto reported = [&](const QString& path, const char* flags) {
            return loadBytes(runProcess(oracle, {"report", flags, "-i", path}).output.toStdString());
        };
        const QString recorded = sourcePath("tests/data/instances.v7-zstd.dat");
        QCOMPARE(allTablesOf(loadBytes(contentOf(recorded))), allTablesOf(reported(recorded, "-lt")));
        // The made-up file has no print formats, so only its raw fields can be compared.
        const QString made = folder.filePath("made.dat");
        for (const char* table : {"irq-latency", "wakeups", "cstates", "functions"})
            QCOMPARE(rowsOf(loadBytes(contentOf(made)), table), rowsOf(reported(made, "-tR"), table));
    }

    void aCutDatKeepsItsStartAndInventsNothing()
    {
        const std::string whole = sampleDat({.pageSize = 512});
        const auto trace = loadBytes(whole.substr(0, whole.size() - 2000));
        VERIFY_HAS(rowsOf(trace, "problems"), "at offset 16896 is cut");
        QVERIFY(trace->events.size() > 120 && trace->events.size() < 240);
        VERIFY_HAS(rowsOf(trace, "cstates", "cpu,state,pct"), QRegularExpression("1,unknown,[1-9]\\d\\."));
        VERIFY_HAS(failureOf([&] { loadBytes(whole.substr(0, 300)); }), "at offset");
    }

    void aMarkerWithNoCpuIsAProblem()
    {
        const auto trace = loadBytes("app 7 1.000000: tracing_mark_write: B|7|draw\n"
                                     "app 7 1.000010: tracing_mark_write: E|7\n");
        QCOMPARE(rowsOf(trace, "problems", "kind,count"), "no-cpu-column,2");
    }

    void aGraphExitWithANameIsAWholeCall()
    {
        const auto trace = loadBytes("  1.000010 |  0)  a-1  |   1.500 us    |    inner();\n  1.000020 |  0)  a-1  | + "
                                     "15.000 us   |  } /* outer */\n");
        QCOMPARE(rowsOf(trace, "calltree", "function,depth,avg_us"), "outer,0,15.000\ninner,1,1.500");
    }

    void aGraphFollowsTasksAcrossSwitches()
    {
        const auto trace = loadBytes(" 0)               |  f() {\n ------------\n 0)  a-1  =>  b-2 \n ------------\n "
                                     "0)   2.000 us    |  g();\n 1)  c-3  =>  a-1 \n 1)   9.000 us    |  }\n");
        QCOMPARE(rowsOf(trace, "occurrences", "duration_us,thread"), "9.000,a:1\n2.000,b:2");
        QCOMPARE(trace->timeCaveat(), "reconstructed");
    }

    void markersDoNotNestWithTheKernelsCalls()
    {
        std::string text;
        for (const auto& [time, marker] : {std::pair{"1.00000", "B|10|draw"}, {"1.00100", "E|10"}})
            text += fmt::format("{0}0 | 0) a|b-10 |          | write() {{\n{0}1 | 0) a|b-10 |          |   /* {1} "
                                "*/\n{0}2 | 0) a|b-10 | 2.000 us | }}\n",
                                time, marker);
        QCOMPARE(rowsOf(loadBytes(text), "functions", "function,calls,total_us"), "draw,1,1000.000\nwrite,2,4.000");
    }

    void aCallAfterAnUncountedSleepIsInItsRange()
    {
        const auto trace = loadBytes("1.000000 | 0) a-1 |          | read() {\n1.500000 | 0) a-1 | 5.000 us |   "
                                     "copy();\n1.500006 | 0) a-1 | 9.000 us | }\n");
        QCOMPARE(rowsOf(trace, "functions", "function", {}, TimeRange{1'400'000'000, 1'600'000'000}), "copy");
    }

    void aLongDurationDoesNotDelayTheNextCall()
    {
        const auto trace = loadBytes("1.000000 | 0) a-1 |            | f() {\n1.000100 | 0) a-1 | 300.000 us | }\n"
                                     "1.000200 | 0) a-1 |  50.000 us | g();\n");
        const auto row = std::ranges::find_if(trace->rows, [](const Row& any) { return any.calls != nullptr; });
        QCOMPARE(row->calls->lanes()[0].all().after(1).front().range(), (TimeRange{1'000'200'000, 1'000'250'000}));
        QCOMPARE(rowsOf(trace, "occurrences", "duration_us"), "300.000\n50.000");
    }

    void aGraphNeedsNoCpuColumn()
    {
        const auto trace = loadBytes("# tracer: function_graph\n          | a() {\n 1)  x-1  =>  y-2\n 1.000 us | "
                                     "b();\n 1)  y-2  =>  x-1\n 9.000 us | }\n");
        QCOMPARE(rowsOf(trace, "scenarios", "shape,avg_us"), "a,9.000\nb,1.000");
    }

    void jsonEdgesWithOneStampPairAsTheyWereMeant()
    {
        const auto shapes = [](std::initializer_list<std::tuple<char, char, int>> edges) {
            std::string text = "[";
            for (const auto& [phase, name, time] : edges)
                text += fmt::format(R"({{"ph":"{}","name":"{}","ts":{},"pid":1,"tid":1}},)", phase, name, time);
            return rowsOf(loadBytes(text), "scenarios", "shape,avg_us");
        };
        QCOMPARE(shapes({{'B', 'a', 0}, {'B', 'b', 10}, {'E', 'a', 10}, {'E', 'b', 110}}), "a,10.000\nb,100.000");
        QCOMPARE(shapes({{'B', 'a', 0}, {'B', 'b', 10}, {'E', 'b', 10}, {'E', 'a', 10}}), "a(b),10.000");
        QCOMPARE(shapes({{'B', 'a', 0}, {'E', 'a', 0}, {'B', 'b', 0}, {'E', 'b', 5}}), "a,0.000\nb,5.000");
    }

    void aTickIsANanosecondToARange()
    {
        QCOMPARE(parseTime("1500", 0, TimeUnit::Ticks), 1500);
        QCOMPARE(parseTime("0.4", 0, TimeUnit::Ticks), 400'000'000);
        QCOMPARE(parseTime("+1ms", 5, TimeUnit::Ticks), 1'000'005);
    }

    void aGraphWithoutDurationsHasOnlyShapes()
    {
        QCOMPARE(rowsOf(loadBytes(" 0) f() {\n 0)   g();\n 0) }\n"), "scenarios", "shape,avg_us"), "f(g),");
    }

    void jsonIsExactAndKeepsOverlaps()
    {
        QCOMPARE(rowsOf(loadBytes(contentOf(sourcePath("tests/data/epoch-timestamps.json"))), "occurrences", "start_s"),
                 "1790000000.000000001");
        VERIFY_HAS(rowsOf(loadBytes(contentOf(sourcePath("tests/data/overlapping-slices.json"))), "occurrences",
                          "duration_us,thread"),
                   "60.000,thread 4 (overlapping 1)");
    }

    void aCutJsonKeepsItsWholeEvents()
    {
        const auto trace = loadBytes(cutJson);
        QCOMPARE(rowsOf(trace, "functions", "function,total_us"), "café,7.000");
        QCOMPARE(rowsOf(trace, "problems", "kind,first_line"), "cut-line,5\nother-phase,4\nskipped-line,3");
        QCOMPARE(readEvent(*trace, 0).fields.at(0).text, "} \" {");
    }

    void buffersOnDifferentClocksAreAProblem()
    {
        std::string bytes = contentOf(sourcePath("tests/data/instances.v7-zstd.dat"));
        QVERIFY(!rowsOf(loadBytes(bytes), "problems", "kind").contains("mixed-clocks"));
        bytes.replace(bytes.rfind("local"), 5, "other");
        VERIFY_HAS(rowsOf(loadBytes(bytes), "problems", "kind"), "mixed-clocks");
    }

    void eventsAfterAJsonTextAreALoss()
    {
        const std::string list = "[{\"ph\":\"X\",\"name\":\"f\",\"ts\":1,\"dur\":5}]\n";
        QCOMPARE(loadBytes(list + list)->problems.losses().size(), 1U);
        QCOMPARE(loadBytes(list + "done\n" + std::string(1 << 20, ' ') + list)->problems.losses().size(), 1U);
        QCOMPARE(loadBytes(list + "[me@board ~]$ \n")->problems.losses().size(), 0U);
    }

    /// Read again from each of their words, these lines would take minutes.
    void aLongLineIsReadOnce()
    {
        std::string stamps(2'000'000, ' ');
        std::string arguments = "a-1 [000] 1.000002: sys_enter_x: ";
        for (int count = 0; count < 300'000; ++count) {
            stamps += "1 1.0: x ";
            arguments += "a: x b: y ";
        }
        const auto trace = loadBytes("a-1 [000] 1.000001: x: y\n" + stamps + '\n' + arguments + '\n');
        QCOMPARE(trace->events.size(), 2U);
        QCOMPARE(trace->problems.count(problem::skippedLine), 1U);
    }

    void jsonCanHoldAKernelTrace()
    {
        const auto trace = loadBytes(jsonWithKernelText);
        QCOMPARE(rowsOf(trace, "functions", "function"), "a");
        QCOMPARE(readEvent(*trace, 1).name, "cpu_idle");
    }

    void whatCannotBeReadIsNamed()
    {
        const auto messageFor = [](std::string_view bytes) { return failureOf([=] { loadBytes(bytes); }); };
        VERIFY_HAS(messageFor("PERFILE2...."), "perf script --ns --show-lost-events -i");
        VERIFY_HAS(messageFor("\xc1\x1f\xfc\xc1"), "CTF");
        VERIFY_HAS(messageFor("\n"), "is empty");
        VERIFY_HAS(messageFor("Dear diary"), "Expected one of");
        VERIFY_HAS(messageFor("[ 1.0] sof: Create widget gain.1.1"), "--kmsg");
    }
};

const Suite<TestFormats> formatSuite("formats");

} // namespace tickscope

#include "tst_formats.moc"
