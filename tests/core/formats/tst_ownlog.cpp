#include "analysis/events/codeplace.h"
#include "catalog/logpreview.h"
#include "formats/ownlog/suggestion.h"
#include "support/commandtest.h"

#include <QTest>

namespace tickscope {

namespace {

TracePointer loadLog(std::string_view text, const OptionTexts& options = {})
{
    return loadBytes(text, {.keepsSource = true, .read = {optionsOf(options)}});
}

QString callsOf(std::string_view text, const OptionTexts& options = {})
{
    const TracePointer trace = loadLog(text, options);
    return rowsOf(trace, "merged-tree",
                  trace->unit == TimeUnit::Ticks ? "path,calls,total_ticks" : "path,calls,total_us");
}

QString refusalOf(std::string_view text, const OptionTexts& options = {})
{
    return failureOf([&] { loadLog(text, options); });
}

/// Calls of f that take 10 ticks and begin every 100, from that tick on.
std::string ticksOfF(std::int64_t first, int count)
{
    std::string text;
    for (std::int64_t start = first; start < first + 100 * count; start += 100)
        text += std::to_string(start) + ",E,f\n" + std::to_string(start + 10) + ",X,f\n";
    return text;
}

const std::string header = "ticks,event,name\n";
const std::string motorElf = samplePath("motor.elf.xz").toStdString();

} // namespace

class TestOwnLog : public CommandTest {
    Q_OBJECT

private slots:
    void everySpellingGivesTheSameCalls_data()
    {
        QTest::addColumn<QByteArray>("text");
        QTest::addColumn<QByteArray>("option");
        QTest::addColumn<QByteArray>("value");
        const auto add = [](const char* name, const QByteArray& text, const QByteArray& option = {},
                            const QByteArray& value = {}) { QTest::newRow(name) << text << option << value; };
        add("plain", "time_us,event,name\n1000,enter,a\n1500,enter,b\n1750,exit,b\n3000,exit,a\n");
        add("seconds", "TS\tType\tFunc\n0.001\tB\ta\n0.0015\tB\tb\n0.00175\tE\t\n0.003\tE\t\n");
        add("decimal comma", "Time (ms);Phase;Function\n1;begin;a\n1,5;begin;b\n1,750;end;b\n3;end;a");
        add("title and quotes", "My log\n\n\"time_us\",\"event\",\"name\"\r\n\"1000\",\">\",\"a\"\r\n,,\r\n1500, >, "
                                "b\r\n1750,<,b\r\n3000,<,a\r\n");
        add("grouped digits",
            "time_ns,event,name\n\"1,000,000\",E,a\n\"1,500,000\",E,b\n\"1,750,000\",X,b\n\"3,000,000\",X,a\n");
        add("newest first", "time_us,event,name\n3000,stop,a\n1750,stop,b\n1500,start,b\n1000,start,a\n");
        add("a lone start", "time_us,event,name\n0,start,boot\n1000,entry,a\n1500,entry,b\n1750,exit,b\n3000,exit,a\n");
        add("cycles", "cycles,event,name\n0x3e8,E,a\n1500,E,b\n1750,X,b\n3000,X,a\n", "clock-hz", "1MHz");
        add("no header", "E,a,1000\nE,b,1500\nX,b,1750\nX,a,3000\n", "columns", "time_us=3,event=1,name=2");
        add("other titles", "When,What,name\n1000,E,a\n1500,E,b\n1750,X,b\n3000,X,a\n", "columns",
            "time_us=when,event=What");
        add("words", "[ 1000] E fn=a\n[ 1500] E fn=b\n[ 1750] X fn=b\n[ 3000] X fn=a\n", "columns",
            "time_us=1,event=2,name=3");
        add("own words", "time_us,event,name\n1000,IN,a\n1500,IN,b\n1750,OUT,b\n3000,OUT,a\n", "call-words", "in,out");
        add("monitor",
            "boot\n12:00:01.100 -> a>1000\n12:00:01.101 -> b>1500\n12:00:01.102 -> b<1750\n12:00:01.103 -> a<3000\n",
            "pattern", "(?<name>\\w+)(?<event>[<>])(?<time_us>\\d+)");
        add("time of day", "[12:00:00.001] > a\n[12:00:00.0015] > b\n[12:00:00.00175] < b\n[12:00:00.003] < a\n",
            "pattern", "(?P<time>[\\d:.]+)\\] (?P<event>.) (?P<name>.*)");
    }

    void everySpellingGivesTheSameCalls()
    {
        QFETCH(const QByteArray, text);
        QFETCH(const QByteArray, option);
        QFETCH(const QByteArray, value);
        const OptionTexts options =
            option.isEmpty() ? OptionTexts() : OptionTexts{{option.toStdString(), value.toStdString()}};
        QCOMPARE(callsOf(text.toStdString(), options), "a,1,2000.000\na;b,1,250.000");
    }

    void digitsMayBeGrouped()
    {
        const std::string titles = "time_us;event;name\n";
        QCOMPARE(callsOf(titles + "999,5;E;f\n1.030;X;f\n"), "f,1,30.500");
        QCOMPARE(callsOf(titles + "999.000;E;f\n1.000.000;X;f\n"), "f,1,1000.000");
        QCOMPARE(callsOf(titles + "999,5;E;f\n1\u00a0030;X;f\n"), "f,1,30.500");
        QCOMPARE(callsOf(titles + "999.5;E;f\n1'030;X;f\n"), "f,1,30.500");
        QCOMPARE(callsOf(titles + "1.000;E;f\n1.030;X;f\n"), "f,1,0.030");
    }

    void whatIsAmbiguousOrMissingIsNamed()
    {
        VERIFY_HAS(refusalOf("time,cycles,event,name\n1,2,E,f\n"),
                   "line 1: the header is ambiguous, as both 'time' and 'cycles'");
        QCOMPARE(callsOf("time,cycles,event,name\n1,2,E,f\n2,9,X,f\n", {{"columns", "time=2"}}), "f,1,7");
        VERIFY_HAS(refusalOf(header + "1,B,f\n2,X,f\n"), "both the event B (line 2) and X (line 3)");
        VERIFY_HAS(refusalOf("time\tevent\tname\n1,500\tE\tf\n1,750\tX\tf\n"), "'1,500' is ambiguous");
        VERIFY_HAS(refusalOf(header + "1.23457E+09,E,f\n"), "lost digits in a spreadsheet");
        VERIFY_HAS(refusalOf("1 f\n", {{"pattern", "(?P<name>.*)"}}), "no group named time");
        VERIFY_HAS(refusalOf("1 f\n", {{"pattern", "(?P<time>.*)"}}), "no group named event or name");
        VERIFY_HAS(refusalOf("f\n", {{"pattern", "(?P<time>\\d+) (?P<name>.*)"}}), "no line in which --pattern finds");
        VERIFY_HAS(refusalOf("a,b\n", {{"columns", "time=1,name=2"}}), "no line with a time in column 1");
        VERIFY_HAS(refusalOf("1,E,f\n"), "--columns or --pattern");
        VERIFY_HAS(refusalOf(header + "300,E,f\n2,X,f\n", {{"counter-bits", "8"}}), "line 2: its time does not fit");
    }

    void aCounterThatWrapsRunsOn()
    {
        QCOMPARE(callsOf(header + "4294967290,E,f\n100,X,f\n"), "f,1,106");
        QCOMPARE(callsOf(header + "60000,E,f\n40000,X,f\n", {{"counter-bits", "16"}}), "f,1,45536");

        // Another task's line was stamped before the wrap, and written after it.
        QCOMPARE(callsOf("ticks,event,name,task\n4294967200,E,f,a\n4294967280,E,g,b\n4,X,f,a\n4294967290,X,g,b\n9,E,h,"
                         "a\n19,X,h,a\n"),
                 "f,1,100\ng,1,10\nh,1,10");
    }

    void otherClocksThatGoRoundRunOnToo()
    {
        QCOMPARE(callsOf(header + "2147483598,E,f\n-2147482898,X,f\n"), "f,1,800");
        QCOMPARE(callsOf("time,event,name\n23:59:59.950,E,f\n00:00:00.750,X,f\n"), "f,1,800000.000");
        QCOMPARE(callsOf(header + "00000990,E,f\n000009a0,X,f\n00001e10,E,f\n00001e20,X,f\n"), "f,2,32");
    }

    void aCutTimeIsNoWrapWhereverTheChunksEnd()
    {
        const std::string log = "event,name,ticks\nE,f,4000000000\nX,f,4000000010\nE,f,4000000100\nX,f,40";
        for (std::size_t chunkBytes = 1; chunkBytes <= log.size() + 1; ++chunkBytes) {
            const TracePointer trace = loadBytes(log, {.read = {.chunkBytes = chunkBytes}});
            QCOMPARE(rowsOf(trace, "functions", "calls,total_ticks"), "1,10");
            QCOMPARE(trace->problems.count(problem::skippedLine), 1U);
        }
    }

    void aCpuIsTheWholeOfItsNumber()
    {
        const auto callsOn = [](const std::string& one, const std::string& other) {
            const std::string log = "time_us,event,name,cpu\n0,E,f," + one + "\n10,E,g," + other + "\n20,X,f," + one
                                  + "\n50,X,g," + other + '\n';
            return rowsOf(loadLog(log), "functions", "function,total_us");
        };
        QCOMPARE(callsOn("core0", "CPU-1"), "g,40.000\nf,20.000");
        QCOMPARE(callsOn("0.0", "1.0"), "g,40.000\nf,20.000");
        QCOMPARE(callsOn("10", "0x10"), "g,40.000\nf,20.000");
        QCOMPARE(loadLog("ticks,name,cpu\n1,a,1\n2,a,-1\n3,a,0.5\n")->problems.count(problem::skippedLine), 2U);
    }

    void fallingTimesAreToldApartByTheirCalls()
    {
        QCOMPARE(callsOf(header + "9000,E,f\n8900,X,f\n8000,E,f\n7900,X,f\n"), "f,2,200");
        QCOMPARE(callsOf(header + "9000,X,f\n8900,E,f\n8000,X,f\n7900,E,f\n"), "f,2,200");
        VERIFY_HAS(refusalOf(header + "9000,E,f\n8900,X,f\n8000,E,f\n"), "counts down or the newest line is first");
    }

    void periodsLieWithinOneBootAndSpanNoLostEntry()
    {
        const auto periodsOf = [](const std::string& lines) {
            return rowsOf(loadLog(header + lines), "periods", "count,max_ticks");
        };
        QCOMPARE(periodsOf(ticksOfF(90'000, 10) + "7,E,f\n17,X,f\n" + ticksOfF(507, 10)), "19,500");
        QCOMPARE(periodsOf(ticksOfF(0, 3) + "310,X,f\n" + ticksOfF(400, 3)), "4,100");
    }

    void aTimeThatStepsBackMakesNoWrongDuration_data()
    {
        QTest::addColumn<QByteArray>("lines");
        QTest::addColumn<QString>("problem");
        const auto add = [](const char* problem, const std::string& lines) {
            QTest::newRow(problem) << QByteArray::fromStdString(lines) << problem;
        };
        add("out-of-order", ticksOfF(2000, 10) + ticksOfF(1000, 10));
        add("clock-restart", ticksOfF(1000, 10) + "2000,E,f\n" + ticksOfF(1200, 10));
        add("damaged-stamp", ticksOfF(4'000'000'000, 10) + "40000,E,f\n" + ticksOfF(4'000'001'000, 10));
        add("damaged-stamp,", ticksOfF(1000, 10) + "91000,X,f\n" + ticksOfF(2000, 10));
    }

    void aTimeThatStepsBackMakesNoWrongDuration()
    {
        QFETCH(const QByteArray, lines);
        QFETCH(const QString, problem);
        const TracePointer trace = loadLog(header + lines.toStdString());
        QCOMPARE(rowsOf(trace, "functions", "calls,min_ticks,max_ticks"), "20,10,10");
        QCOMPARE(rowsOf(trace, "periods", "min_ticks,max_ticks"), "100,100");
        VERIFY_HAS(rowsOf(trace, "problems", "kind,count"), problem);
    }

    void switchesAndInterruptsFillTheKernelsTables()
    {
        const TracePointer trace =
            loadLog("time_us,event,name,value,note\n0,switch,main\n10,B,loop\n20,irq_enter,uart\n22,B,rx\n25,E,rx\n"
                    "26,switch,worker\n30,irq_exit,uart\n40,B,job,,first\n45,level,queue,1.5\n50,E\n60,switch,main\n"
                    "70,E,loop\n80,switch,idle\n100,done\n");
        QCOMPARE(rowsOf(trace, "processes", "comm,stime_us,interrupted_us"),
                 "main,40.000,10.000\nworker,30.000,0.000\nuart,10.000,0.000");
        QCOMPARE(rowsOf(trace, "merged-tree", "path,total_us"), "loop,60.000\njob,10.000\nrx,3.000");
        QCOMPARE(rowsOf(trace, "counters", "name,max"), "queue,1.500");
        QCOMPARE(rowsOf(trace, "events", "text", {{"where", "note == \"first\""}}), "job note=first");
        QCOMPARE(trace->problems.total(), 0U);
    }

    void noLineIsSkippedSilently()
    {
        const TracePointer trace = loadLog("title\n" + header + "1,E,f\nhello\n2,X,f3,E,g\n4,X,g\n5,X,f\n");
        QCOMPARE(rowsOf(trace, "problems", "kind,count,first_line"), "skipped-line,3,1\nunmatched-exit,1,6");
    }

    void aListingNamesAddressesAndCountsTheRest()
    {
        const std::string listing = file("nm.txt", "08000101 T main\n08000201 00000010 t _ZN3bus4waitEi\n08000301 W "
                                                   "Handler\n08000301 T Default\n08000400 D table\n")
                                        .toStdString();
        const std::string log = "ticks,event,addr\n0,E,8000100\n1,E,0x08000205\n2,X,0x08000205\n3,E,0x8000210\n4,X,"
                                "0x8000210\n5,E,80003ff\n7,X,80003ff\n9,X,8000100\n";
        QCOMPARE(callsOf(log, {{"symbols", listing}}),
                 "main,1,9\nmain;Default,1,2\nmain;0x8000210,1,1\nmain;bus::wait(int),1,1");
        QCOMPARE(rowsOf(loadLog(log, {{"symbols", listing}}), "problems", "kind,count,first_line"),
                 "unnamed-address,1,5");
        VERIFY_HAS(rowsOf(loadLog(log, {{"symbols", listing + "@0x1000"}}), "problems"), "of another build");
        VERIFY_HAS(callsOf("ticks,event,addr\n0,E,0x8001100\n1,X,0x8001100\n", {{"symbols", listing + "@0x1000"}}),
                   "main,1,1");
    }

    void whatIsNoSymbolFileIsRefusedWithItsCause()
    {
        const auto refusalFor = [&](std::string_view bytes) {
            return refusalOf(header + "1,E,0x10\n", {{"symbols", file("symbols", bytes).toStdString()}});
        };
        VERIFY_HAS(refusalFor("hello\n"), "is no ELF file, and lists no function");
        VERIFY_HAS(refusalFor({"\1\0\0\2", 4}), "is no ELF file. A .bin");
        VERIFY_HAS(refusalFor("0000000000000000 T a\n0000000000000000 t b\n"), "as root");
        VERIFY_HAS(refusalFor(contentOf(motorElf.c_str()).substr(0, 2000)), "cut");
        const std::string other = file("other", "00000534 00000008 T intruder\n").toStdString();
        VERIFY_HAS(refusalOf(header + "1,E,0x10\n", {{"symbols", motorElf + '\n' + other}}),
                   "where an earlier file has control_loop");
    }

    void aDumpWithAddressesOnlyIsNamedByAThumbElf()
    {
        const TracePointer trace =
            loadLog("Dump iteration 1 for function 'isr': Dumping 4 events (total events recorded = 4)\n"
                    "0 E 0x531 0x569\n240 E 0x99999 0x541\n480 X 0x99999 0x541\n960 X 0x531 0x569\n",
                    {{"symbols", motorElf}});
        QCOMPARE(rowsOf(trace, "merged-tree", "path,total_us"), "control_loop,4.000\ncontrol_loop;0x99999,1.000");
        QCOMPARE(rowsOf(trace, "problems", "kind,count"), "unnamed-address,1");
        VERIFY_HAS(codePlaceOf(*trace, 0).sourceLine.c_str(), "motor.c:");
        QCOMPARE(rowsOf(trace, "functions", "function,max_us", {}), "control_loop,4.000\n0x99999,1.000");
    }

    void theSuggestionSeesPastTheFirmwaresOwnOutput()
    {
        Progress progress;
        const std::string path = samplePath("motor-console.txt.xz").toStdString();
        const ownlog::Suggestion suggestion = ownlog::suggestDescription(path, progress);
        const std::string columns = ownlog::columnsText(suggestion, suggestion.columns, "time");
        QCOMPARE(columns.c_str(), "time=1,event=3,name=4");
        QCOMPARE(suggestion.callWords.c_str(), "IN,OUT");
        const auto preview = ownlog::previewLog(
            path, optionsOf({{"columns", columns}, {"call-words", "IN,OUT"}, {"symbols", motorElf}}), progress);
        QVERIFY(rowsOf(*preview.events, "line,meaning,name").startsWith("3,a call's entry,control_loop\n"));
    }

    void theManualsRecipeFindsTheLatePeriodOnThisMachine()
    {
        const QString program = folder().filePath("motor");
        const Outcome run = inShell("cc -g -O1 -no-pie -finstrument-functions \"$1\"/motor.c \"$1\"/calltrace.c -o "
                                    "\"$2\" && \"$2\" >\"$2\".csv",
                                    {sourcePath("docs/recipe"), program});
        QCOMPARE(run.errors, "");
        const QStringList arguments{"report",     program + ".csv",   program,    "--clock-hz", "25MHz",
                                    "--deadline", "control_loop=500", "--format", "csv",        "--table"};

        // The counter wraps within the log, and the period is exact all the same.
        VERIFY_HAS(runCli(arguments + QStringList{"periods"}).output,
                   "\ncontrol_loop,249,1000.000,1000.000,1000.000,0.000,");
        VERIFY_HAS(runCli(arguments + QStringList{"findings"}).output,
                   "control_loop took 609.0 µs, and missed its deadline of 500 µs in 1 of 250 runs; wait_for_bus "
                   "itself had 410.0 µs of it, against a usual 5.000 µs.");
        QCOMPARE(runCli({"report", program + ".csv", "--symbols", program, "-o", program}).status, 3);
    }
};

const Suite<TestOwnLog> ownLogSuite("ownlog");

} // namespace tickscope

#include "tst_ownlog.moc"
