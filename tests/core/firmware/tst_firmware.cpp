#include "analysis/overlays/highlights.h"
#include "firmware/ringbuffer/dumpline.h"
#include "support/script.h"
#include "support/suite.h"
#include "timeline/picking.h"

#include <QDir>
#include <QObject>
#include <QTemporaryDir>
#include <QTest>

#include <fmt/format.h>
#include <string>
#include <vector>

namespace tickscope {

namespace {

std::string dump(int iteration, int total, const std::vector<std::string>& events)
{
    std::string text =
        fmt::format("Dump iteration {} for function 'f': Dumping {} events (total events recorded = {})\n", iteration,
                    events.size(), total);
    for (const std::string& event : events)
        text +=
            fmt::format("  {}    0x40 <{}(int)>    0x50 <main()+4>\n", event.substr(0, event.size() - 1), event.back());
    return text + '\n';
}

std::string perf(const char* time, int average)
{
    return fmt::format(
        "[{}] <inf> component: comp:1 0x40001 perf comp_copy samples 48 period 1000 cpu avg {} peak 9000\n", time,
        average);
}

// Qt's moc cannot read raw strings.
#ifndef Q_MOC_RUN
constexpr const char* recordingPart =
    R"({{"halo": {{"header": {{"part": {0}, "last_part": false, "role": "", "own_machine": -1, "build": "", "platform": "", "map": "", "players": 1, "start_utc": "", "start_s": {0}, "duration_s": 1, "stop_reason": ""}}}}, "cpu_summary": {{"frames": 2, "ticks": 0, "columns": ["max_ms", "name", "count", "total_ms"], "rows": [[{0}, "draw", 1, 2.5]], "worst_frames": {{"columns": ["frame", "at_s", "frame_ms", "ticks", "longest"], "rows": []}}}}, "traceEvents": []}})";
#endif

} // namespace

class TestFirmware : public QObject {
    Q_OBJECT

private slots:
    void aWorstFrameWithoutEventsHasItsOwnTime()
    {
        const QString part = QString::fromStdString(fmt::format(recordingPart, 1))
                                 .replace("\"rows\": []", "\"rows\": [[7, 1.5, 18.25, 0, []]]");
        const auto trace = loadBytes(part.toStdString());
        const Location frame = findHighlights({*trace, trace->range, {}, {}}, highlightRules(), {}).all.at(0);
        QCOMPARE(describeLocation(*trace, trace->rows[0], frame).facts.at(0).value, "18.25 ms");
    }

    void aWorstFrameIsRedOnlyIfItIsOverItsTime()
    {
        const QString part = QString::fromStdString(fmt::format(recordingPart, 1))
                                 .replace("\"rows\": []", "\"rows\": [[7, 1.5, 16.41, 0, []], [9, 2.5, 16.7, 0, []]]");
        const auto trace = loadBytes(part.toStdString());
        QCOMPARE(findHighlights({*trace, trace->range, {}, {}}, highlightRules(), {}).all.size(), 1U);
        QCOMPARE(
            findHighlights({*trace, trace->range, optionsOf({{"frame-threshold", "8.3ms"}}), {}}, highlightRules(), {})
                .all.size(),
            2U);
    }

    void anArchiveKeepsARecordingsFurtherParts()
    {
        const QTemporaryDir folder;
        for (const int part : {1, 2})
            writeBytes(folder.filePath(QString("game.part%1.json").arg(part)), fmt::format(recordingPart, part));
        const QString report = "cd $1; tar czf all.tgz game.*; $0 report --table scopes --format csv ";
        QCOMPARE(inShell(report + "all.tgz", {folder.path()}).output,
                 inShell(report + "game.part1.json", {folder.path()}).output);
        VERIFY_HAS(inShell(report + "all.tgz", {folder.path()}).output, "draw,2,5000.000");
    }

    void aRecordingsKeysCountOnlyAtTheTop()
    {
        QCOMPARE(
            loadBytes(R"({"traceEvents":[{"ph":"i","name":"a","ts":1,"args":{"halo":1,"cpu_summary":2}}]})")->format,
            "chrome-json");
    }

    void aRecordingWithADamagedHeaderIsStillOne()
    {
        const auto load = [] { loadBytes(R"({"halo": {"header": {"part" 1}}, "cpu_summary": {}})"); };
        VERIFY_HAS(failureOf(load), "halo is not valid JSON");
    }

    void aTornColourTakesNoRecord()
    {
        const auto trace = loadBytes(perf("1.000000", 1) + "[ 1.5\x1b[" + perf("2.000000", 1) + "[ 2.5\x1b"
                                     + perf("3.000000", 1) + "\x1b]" + perf("4.000000", 1));
        QCOMPARE(rowsOf(trace, "sof", "records"), "4");
    }

    void dumpsGiveOnlyTheirNewEvents()
    {
        const std::string text = dump(1, 2, {"4294967056 Ea", "240 Xa"}) + dump(2, 4, {"240 Xa", "1000 Ea", "1240 Xa"})
                               + dump(3, 9, {"2000 Ea", "2100 Eb", "2720 Xa"}) + dump(4, 2, {"100000 Ec", "100240 Xc"});
        const auto trace = loadBytes(text);
        QCOMPARE(rowsOf(trace, "scenarios", "appearances,first_dump,max_us,shape"),
                 "2,1,2.000,a\n1,3,3.000,a(b)\n1,4,1.000,c");
        QCOMPARE(rowsOf(trace, "problems", "kind"), "incomplete-call\noverwritten-events\nreboot");
        QCOMPARE(
            describeLocation(*trace, trace->rows[0], {trace->rows[0].calls->lanes()[0].all().front().range(), 0, 0})
                .facts.back()
                .value,
            "main()+4");
    }

    void aDumpOfMoreThanWasRecordedIsDamaged()
    {
        const std::vector<std::string> ring{"100 Ea", "340 Xa", "1000 Eb", "1240 Xb", "2000 Ec", "2240 Xc"};
        const std::string first = dump(1, 2, {ring[0], ring[1]});
        const std::string damaged = dump(2, 2, {ring[0], ring[1], ring[2], ring[3]});
        const auto trace = loadBytes(first + damaged + dump(3, 6, ring));
        QCOMPARE(rowsOf(trace, "scenarios", "appearances,roots"), "1,1\n1,2");
        QCOMPARE(trace->problems.count(problem::skippedLine), 5U);
        QCOMPARE(trace->problems.total(), 5U);
    }

    void allDumpsHaveOneRoot()
    {
        const auto trace = loadBytes(dump(1, 2, {"0 Ea", "240 Xa"}) + dump(2, 4, {"1000 Ea", "1240 Xa"})
                                     + dump(3, 6, {"2000 Eb", "2720 Xb"}));
        QCOMPARE(rowsOf(trace, "scenarios", "shape,rare"), "a,\nb,rare");
    }

    void symbolsLoseTheirParameters()
    {
        using ringbuffer::functionName;
        QCOMPARE(functionName("Queue<Frame, 8>::push(Frame const&)+12"), "Queue<Frame, 8>::push");
        QCOMPARE(functionName("R::operator()(int) const"), "R::operator()");
        QCOMPARE(functionName("(anonymous namespace)::f(void (*)(int))"), "(anonymous namespace)::f");
        QCOMPARE(functionName("(anonymous namespace)::table"), "(anonymous namespace)::table");
    }

    void sofTimeRunsOnThroughAWrap()
    {
        const auto trace = loadBytes(perf("  111.000000", 1000) + "[  111.5" + perf("    1.000000", 2001));
        QCOMPARE(rowsOf(trace, "sof", "comp_id,last_s,cpu_avg_max_mcps,module_cpc_cycles"),
                 "1-0x040001,112.848106667,2.001,2250");
        QCOMPARE(rowsOf(trace, "problems", "kind"), "timer-wrap\ntorn-record");
    }

    void tscDeductsAFlushOnEveryThread()
    {
        const auto trace = loadBytes("0\tCALL_START_EVAL\t100\n1\tFLUSH_START\t110\n1\tFLUSH_END\t150\n1\tCALL_ENTER_"
                                     "C\t155\n0\tCALL_ENTER_C\t200\n0\tJIT_START\t20");
        QVERIFY(rowsOf(trace, "tsc", "start_event,count,max_ticks").startsWith("CALL_START_EVAL,1,60\n"));
        QCOMPARE(rowsOf(trace, "tsc-missed"), "CALL_ENTER_C,no_start,1");
        QCOMPARE(trace->unit, TimeUnit::Ticks);
    }

    void aRecordingsPartsAreFoundByAnyOfItsNames()
    {
        const QTemporaryDir folder;
        for (const int part : {1, 3, 10})
            writeBytes(folder.filePath(QString("run[1].part%1.json").arg(part)), fmt::format(recordingPart, part));
        QVERIFY(QDir(folder.path()).mkdir("run[1]"));
        for (const char* name : {"run[1].part3.json", "run[1].json", "run[1]"}) {
            Progress progress;
            const auto trace = loadTrace({folder.filePath(name).toStdString()}, progress);
            QCOMPARE(rowsOf(trace, "scopes"), "draw,3,7500.000,2500.000,10000.000,0.500,");
            QCOMPARE(trace->problems.count(ProblemKind("missing_part")), 7U);
            QCOMPARE(trace->rows[1].layers.back().track->total(), 7 * nanosPerSecond);
        }

        VERIFY_HAS(failureOf([] { loadBytes("{\"halo\": {\"header\": {}}, \"cpu_summary\": {}}"); }),
                   "lacks the key 'part'");
    }
};

const Suite<TestFirmware> firmwareSuite("firmware");

} // namespace tickscope

#include "tst_firmware.moc"
