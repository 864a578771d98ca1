#include "analysis/events/codeplace.h"
#include "analysis/profile/merge.h"
#include "export/flamepicture.h"
#include "support/commandtest.h"

#include <QTest>
#include <fmt/format.h>

namespace tickscope {

namespace {

const std::string perfScript =
    "app 7 [000] 1.000000: 100 cpu-clock: \n"
    "\t    1010 walk+0x10 (/bin/app)\n\t    1020 walk+0x20 (/bin/app)\n\t    2000 main+0x5 (/bin/app)\n\n"
    "app 7 [000] 1.001000: 100 cpu-clock: \n"
    "\t    3000 std::map<a, b>::operator+(int)+0x1 (/lib/x.so.1)\n\t    2000 main+0x5 (/bin/app)\n\n"
    "app 7 [000] 1.002000: sched:sched_process_exit: comm=app pid=7 prio=120\n"
    "\tffffffff81000000 do_exit+0x1 ([kernel.kallsyms])\n\n"
    "other 8 [001] 1.003000: 100 cpu-clock: \n\t    4004 [unknown] (/bin/app)\n\t    4008 [unknown] (/lib/y.so)\n\n"
    "swapper 0 [001] 1.004000: 100 cycles:ppp:  ffffffff81000100 halt+0xb ([kernel.kallsyms])\n";

std::string stackOf(const std::string& frames)
{
    return "<stack trace>\n => " + frames;
}

/// Each call is a name, a start and a duration, in microseconds.
TracePointer callsOf(std::initializer_list<std::tuple<const char*, int, int>> calls)
{
    std::string json = "[";
    for (const auto& [name, start, duration] : calls)
        json += fmt::format("{{\"ph\":\"X\",\"pid\":1,\"tid\":1,\"name\":\"{}\",\"ts\":{},\"dur\":{}}},\n", name, start,
                            duration);
    return loadBytes(json);
}

MergedTreePointer treeOf(const TracePointer& trace)
{
    return mergeTree({*trace, trace->range, {}, {}}, {Weight::Calls});
}

QString stackAt(const TracePointer& trace, std::size_t event)
{
    return QString::fromStdString(fmt::format("{}", fmt::join(codePlaceOf(*trace, event).stack, " ")));
}

} // namespace

class TestStacks : public CommandTest {
    Q_OBJECT

private slots:
    void samplesCountOnceAndTracepointsStacksNotAtAll()
    {
        // Small pieces part a stack from its event, and its frames from each other.
        for (const std::size_t chunkBytes : {std::size_t{1} << 18, std::size_t{70}}) {
            const TracePointer trace = loadBytes(perfScript, {.read = {.threads = 2, .chunkBytes = chunkBytes}});
            QCOMPARE(rowsOf(trace, "profile", "function,self_samples,total_samples"),
                     "[unknown],1,1\nhalt,1,1\nstd::map<a, b>::operator+(int),1,1\nwalk,1,1\nmain,0,2");
            QCOMPARE(rowsOf(trace, "folded", {}, {{"thread", "app"}}),
                     "main;std::map<a, b>::operator+(int),1\nmain;walk;walk,1");
            QCOMPARE(rowsOf(trace, "folded", {}, {{"sample-event", "cycles"}}), "halt,1");
        }
        const Outcome folded = runCli({"report", "-", "--table", "folded", "--to", "1.0005"}, perfScript.c_str());
        QCOMPARE(folded.output, "main;walk;walk 1\n");
        VERIFY_HAS(runCli({"report", "-", "--table", "profile"}, perfScript.c_str()).errors, "samples of 2 events");
    }

    void aMisspeltSampleEventIsNoSilentlyEmptyProfile()
    {
        const Outcome outcome =
            runCli({"report", "-", "--table", "profile", "--sample-event", "cylces"}, perfScript.c_str());
        VERIFY_HAS(outcome.errors, "No sample in the range is of the event 'cylces'.");
    }

    void symbolsNameAProgramsFrameAndNotALibrarys()
    {
        const Options options = optionsOf({{"symbols", file("app.nm", "00004000 T hidden\n").toStdString()}});
        QCOMPARE(rowsOf(loadBytes(perfScript, {.read = {options}}), "folded", {}, {{"thread", "8"}}),
                 "[unknown];hidden,1");
    }

    void aStackBelongsToItsEventAcrossAnInterrupt()
    {
        Script script;
        script.change(0, 0, 0, 'R', 7)
            .event(10, 0, 7, "first: ")
            .irq(11, 12, 0)
            .event(13, 0, 7, stackOf("inner\n => outer+0x4/0x10 [module]"));
        script.event(14, 0, 7, "<user stack trace>\n =>  <00007f0000001000>")
            .event(20, 0, 7, "second: ")
            .event(21, 1, 0, stackOf("elsewhere"));
        const TracePointer trace = loadBytes(script.text(), {.keepsSource = true});
        QCOMPARE(stackAt(trace, 1), "inner outer 0x7f0000001000");
        QCOMPARE(stackAt(trace, 3), "");
        QCOMPARE(stackAt(trace, 6), "");
    }

    void aBlockIsNamedByItsStackOrElseItsReason()
    {
        Script script;
        script.change(0, 0, 0, 'R', 7)
            .change(10, 0, 7, 'D', 0)
            .event(11, 0, 7, stackOf("trace_event\n => schedule\n => wait_for_completion\n => flush\n => fsync"));
        script.wake(30'010, 0, 0, 7).change(30'020, 0, 0, 'R', 7).change(30'030, 0, 7, 'D', 0);
        script.wake(30'050, 0, 0, 7)
            .event(30'051, 0, 0, "sched_blocked_reason: pid=7 iowait=0 caller=msleep+0x18/0x24");
        script.change(30'060, 0, 0, 'R', 7).change(30'070, 0, 7, 'D', 0).change(30'075, 0, 0, 'R', 7);
        script.change(30'080, 0, 7, 'D', 0).event(90'000, 0, 0, "end: ");
        const TracePointer trace = script.load();
        QCOMPARE(rowsOf(trace, "blocked", "function,count,total_us"),
                 "flush,1,30000.000\nmsleep,1,20.000\nunknown,1,5.000");
        QCOMPARE(rowsOf(trace, "findings", "kind,duration_us"), "long-block,30000.000");
        VERIFY_HAS(rowsOf(trace, "findings", "text"), "t7:7 was blocked for 30.00 ms in flush");
        QCOMPARE(rowsOf(trace, "folded", {}, {}, TimeRange{Script::time(30'000), Script::time(30'040)}),
                 "fsync;flush;wait_for_completion;schedule;trace_event,10000\nmsleep,10000");
    }

    void aTraceDatHasItsStacksToo()
    {
        const TracePointer trace = loadBytes(contentOf(samplePath("disk.dat.xz")), {.keepsSource = true});
        VERIFY_HAS(rowsOf(trace, "blocked", "pid,function,count,total_us"), "164,submit_bio_wait,8,114733.374");
    }

    void callsAreClippedToTheRangeAndRecursionCountsOnce()
    {
        const TracePointer trace =
            callsOf({{"a", 0, 100}, {"b", 10, 50}, {"a", 20, 30}, {"b", 25, 10}, {"c;d", 70, 20}});
        QCOMPARE(rowsOf(trace, "merged-tree"), "a,1,100.000,30.000\na;b,1,50.000,20.000\na;b;a,1,30.000,20.000\na;b;a;"
                                               "b,1,10.000,10.000\na;c:d,1,20.000,20.000");
        QCOMPARE(rowsOf(trace, "merged-tree", {}, {}, TimeRange{55'000, 65'000}),
                 "a,1,10.000,5.000\na;b,1,5.000,5.000");
        QCOMPARE(rowsOf(trace, "callers", "relation,function,total_us,count", {{"function", "a"}}),
                 "caller,b,30.000,1\ncallee,b,50.000,2\ncallee,c;d,20.000,1");
        QVERIFY(rowsOf(trace, "bottom-up", "depth,function,self_us")
                    .startsWith("0,a,50.000\n1,b,20.000\n2,a,20.000\n0,b,30.000\n1,a,30.000\n"));
    }

    void anIncompleteCallKeepsItsPlaceAndHasNoFigures()
    {
        const TracePointer trace =
            loadBytes("time_us,event,name\n0,E,main\n10,E,loop\n20,X,loop\n30,E,loop\n45,X,loop\n");
        QCOMPARE(rowsOf(trace, "merged-tree"), "main;loop,2,25.000,25.000");
        QCOMPARE(treeOf(trace)->nodes.at(1).total, 25'000);
        QCOMPARE(rowsOf(trace, "periods", "name,mean_us"), "loop,20.000");
        VERIFY_HAS(computeTable(*findAnalysis("scenarios"), {{{trace}}}, {}, {}).note.c_str(), "--root loop");
    }

    void recursionTenThousandDeepNeedsNoStack()
    {
        constexpr int depth = 10'000;
        std::string log = "ticks,event,name\n";
        for (int tick = 0; tick < 2 * depth; ++tick)
            log += fmt::format("{},{},f\n", tick, tick < depth ? 'E' : 'X');
        const QString path = file("deep.csv", log);
        for (const char* table : {"folded", "merged-tree", "bottom-up", "findings"})
            QCOMPARE(
                inShell(
                    "ulimit -s 256; \"$0\" report \"$1\" --table \"$2\" --deadline f=1ticks --format csv >/dev/null",
                    {path, table})
                    .status,
                0);

        const MergedTreePointer tree = treeOf(loadBytes(log));
        QCOMPARE(tree->nodes.back().depth, std::uint32_t(depth));
        QCOMPARE(FlameMatches(*tree, "f").weight, 2 * depth - 1);
        QCOMPARE(layOutFlame(*tree, {.focus = depth, .width = 100, .firstLevel = depth - 4, .levelCount = 20}).size(),
                 5U);
    }

    void aComparisonColoursByTheChangeAndNamesWhatIsGone()
    {
        const MergedTreePointer before = treeOf(callsOf({{"a", 0, 100}, {"b", 0, 40}, {"old", 50, 10}}));
        const MergedTreePointer after = treeOf(callsOf({{"a", 0, 200}, {"b", 0, 80}, {"<new>", 100, 40}}));
        const auto changes = std::make_shared<const FlameChanges>(before, after, Progress());
        QCOMPARE(changes->changeText(2, ChangeBasis::Total).c_str(), "+100 %");
        QCOMPARE(changes->changeText(2, ChangeBasis::PerSecond).c_str(), "+0 %");
        const QString svg = flameSvg({after, coloursOf(*after, {}), changes}, "title").c_str();
        VERIFY_HAS(svg, ">&lt;new&gt;  new</text>");
        VERIFY_HAS(svg, "Gone: old (10.00 µs).");
    }

    void jsonCallsAreGroupedByAnArgumentAndClangsSumsAreNoCalls()
    {
        const std::string json =
            QString("[{'ph':'X','pid':1,'tid':1,'name':'Source','ts':0,'dur':30,'args':{'detail':'a.h'}},"
                    "{'ph':'B','pid':1,'tid':1,'name':'Source','ts':40,'args':{'detail':'b.h'}},{'ph':'E','pid':1,'tid'"
                    ":1,'name':'Source','ts':50},"
                    "{'ph':'X','pid':1,'tid':2,'name':'Total Source','ts':0,'dur':40,'args':{'count':2,'avg ms':0}},"
                    "{'ph':'X','pid':1,'tid':3,'name':'Total recall','ts':0,'dur':5}]")
                .replace('\'', '"')
                .toStdString();
        QCOMPARE(rowsOf(loadBytes(json), "functions", "function,total_us"), "Source,40.000\nTotal recall,5.000");
        const auto groupedBy = [&](const char* argument) {
            return loadBytes(json, {.read = {optionsOf({{"group-by-arg", argument}})}});
        };
        QCOMPARE(rowsOf(groupedBy("detail"), "functions", "function,total_us"),
                 "Source: a.h,30.000\nSource: b.h,10.000\nTotal recall,5.000");
        VERIFY_HAS(rowsOf(groupedBy("detial"), "problems", "kind"), "no-such-argument");
    }
};

const Suite<TestStacks> stacksSuite("stacks");

} // namespace tickscope

#include "tst_stacks.moc"
