#include "analysis/events/eventlist.h"
#include "analysis/explain/explanation.h"
#include "analysis/overlays/highlights.h"
#include "base/limits.h"
#include "cut/cut.h"
#include "model/displayframes.h"
#include "support/perfettowriter.h"
#include "support/proto.h"
#include "support/script.h"

#include <QObject>
#include <QRegularExpression>
#include <QString>
#include <QStringList>
#include <QTest>

#include <algorithm>
#include <fmt/format.h>
#include <string>

namespace tickscope {

namespace {

/// Perfetto has no irq flags, and orders the events of different CPUs by their stamps alone. So this takes the flags
/// away, and sets the events of one microsecond a nanosecond apart.
std::string withOnlyWhatPerfettoHas(const std::string& text)
{
    static const QRegularExpression event("^(.*\\[\\d+\\]) \\S+ +(\\d+\\.\\d{6})(: .*)$");
    std::string result;
    QString lastStamp;
    int nanos = 0;
    for (const QString& line : QString::fromStdString(text).split('\n')) {
        const QRegularExpressionMatch match = event.match(line);
        if (!match.hasMatch())
            continue;

        nanos = match.captured(2) == lastStamp ? nanos + 1 : 0;
        lastStamp = match.captured(2);
        result += fmt::format("{} {}{:03}{}\n", match.captured(1).toStdString(), lastStamp.toStdString(), nanos,
                              match.captured(3).toStdString());
    }

    return result;
}

Proto markerAt(Nanos time, int pid, std::string_view text)
{
    return Proto().number(1, time).number(2, pid).message(3, Proto().text(2, text));
}

Proto bundleOn(int cpu, std::initializer_list<Proto> events)
{
    Proto bundle;
    bundle.number(1, cpu);
    for (const Proto& event : events)
        bundle.message(2, event);
    return bundle;
}

std::string bundlePacket(const Proto& bundle)
{
    return Proto().message(1, bundle).number(10, 2).asPacket();
}

/// Switches at those times, to pids 7, 8 and so on, which are called "a", "b" and so on.
Proto compactSwitches(const std::vector<std::int64_t>& steps, std::int64_t firstPid = 7)
{
    Proto compact;
    compact.packed(1, steps);
    for (std::int64_t index = 0; index < std::ssize(steps); ++index)
        compact.number(2, 1)
            .number(3, firstPid + index)
            .number(4, 120)
            .number(6, index)
            .text(5, std::string{char('a' + firstPid - 7 + index)});
    return compact;
}

Proto eventPacket(Nanos time, const Proto& event, int sequence = 1)
{
    return Proto().number(8, time).number(10, sequence).message(11, event);
}

Proto beginOf(std::string_view name, int track = 1)
{
    return Proto().number(9, 1).number(11, track).text(23, name);
}

Proto endOn(int track = 1)
{
    return Proto().number(9, 2).number(11, track);
}

std::string callPackets(std::string_view name, Nanos from, Nanos to, int track = 1)
{
    return eventPacket(from, beginOf(name, track)).asPacket() + eventPacket(to, endOn(track)).asPacket();
}

Proto reading(int clock, Nanos value)
{
    return Proto().number(1, clock).number(2, value);
}

std::string snapshotPacket(const Proto& first, const Proto& second)
{
    return Proto().number(10, 1).message(6, Proto().message(1, first).message(1, second)).asPacket();
}

/// Each row with those above it, like "Processes > app (5) > calls/main:5".
QStringList rowPathsOf(const Trace& trace)
{
    QStringList paths;
    for (const Row& row : trace.rows) {
        const QString own = QString::fromStdString(row.isGroup() ? row.name : row.path());
        paths << (row.parent ? paths[*row.parent] + " > " + own : own);
    }

    return paths;
}

} // namespace

class TestPerfetto : public QObject {
    Q_OBJECT

private slots:
    void theSameEventsGiveTheTablesOfTheText()
    {
        const auto text = loadBytes(withOnlyWhatPerfettoHas(contentOf(samplePath("kernel.txt.xz"))));
        const auto switchesOf = [](const TracePointer& trace) {
            return rowsOf(trace, "events", {},
                          {{"event", "sched_switch"}, {"fields", "prev_comm,prev_pid,prev_state,next_comm,next_prio"}});
        };
        QCOMPARE(text->events.size(), 24'862U);

        for (const PerfettoForm& form :
             {PerfettoForm{}, PerfettoForm{.isCompact = true},
              PerfettoForm{.isCompact = true, .usesZlib = true, .isCpuByCpu = true, .eventsInBundle = 37}}) {
            const auto trace =
                loadBytes(asPerfetto(*text, form), {.keepsSource = true, .read = {.threads = 2, .chunkBytes = 8192}});
            QCOMPARE(trace->format, "perfetto");
            QCOMPARE(allTablesOf(trace).split('\n'), allTablesOf(text).split('\n'));
            QCOMPARE(rowsOf(trace, "findings").split('\n'), rowsOf(text, "findings").split('\n'));
            QCOMPARE(rowsOf(trace, "problems", "kind,count"), rowsOf(text, "problems", "kind,count"));
            QCOMPARE(switchesOf(trace).split('\n'), switchesOf(text).split('\n'));
        }
    }

    void theFastPathAgreesWithTheRules()
    {
        const auto text = loadBytes(withOnlyWhatPerfettoHas(contentOf(samplePath("kernel.txt.xz"))));
        const Proto deadlineTask =
            Proto().text(1, "").number(2, 5).number(3, -1).number(4, 1).text(5, "b").number(6, 6).number(7, 120);
        const std::string bytes =
            asPerfetto(*text, {})
            + bundlePacket(
                bundleOn(9, {Proto().number(1, text->range.middle()).number(2, 5).message(4, deadlineTask)}));
        QCOMPARE(allTablesOf(loadBytes(bytes)).split('\n'),
                 allTablesOf(loadBytes(bytes, {.keepsSource = true, .read = {.usesFastPath = false}})).split('\n'));
    }

    void aCutOfItIsTextWithTheSameTimes()
    {
        const auto trace = loadBytes(specimens().at("perfetto"));
        const TimeRange range{trace->range.begin, trace->range.middle()};
        StringOutput cut;
        VERIFY_HAS(QString::fromStdString(writeCut(*trace, range, cut, {})), "such as frames");

        QStringList times = rowsOf(loadBytes(cut.text), "processes", "comm,stime_us", {}, range).split('\n');
        QVERIFY(times.removeOne("event:tickscope_cut,0.000"));
        QCOMPARE(times, rowsOf(trace, "processes", "comm,stime_us", {}, range).split('\n'));
    }

    void aCutKeepsTheStatesBesideASwitchWithNoPrev()
    {
        const auto trace = loadBytes(bundlePacket(Proto().message(4, compactSwitches({1000, 1000, 1000, 1000}))));
        StringOutput cut;
        writeCut(*trace, trace->range, cut, {});
        QCOMPARE(rowsOf(loadBytes(cut.text), "problems", "kind"), "");
    }

    void aPacketThatCannotBeReadIsAGapAndALoss()
    {
        std::string badChecksum = zlibPacket(callPackets("unseen", 1, 2));
        badChecksum.back() = char(~badChecksum.back());

        for (const std::string& damaged : {badChecksum, std::string("\n\2\n\x7f")}) {
            const auto trace = loadBytes(bundlePacket(Proto().message(4, compactSwitches({1000, 1000})))
                                         + eventPacket(1500, beginOf("open")).asPacket() + damaged
                                         + eventPacket(8000, endOn()).asPacket()
                                         + bundlePacket(Proto().message(4, compactSwitches({9000}, 9))));
            QCOMPARE(rowsOf(trace, "cpus", "unknown_us"), "7.000");
            QCOMPARE(rowsOf(trace, "functions"), "");
        }
    }

    void aGapAfterTheLastBundleIsCounted()
    {
        const auto trace =
            loadBytes(bundlePacket(bundleOn(0, {markerAt(1000, 5, "a")})) + bundlePacket(Proto().number(3, 1)));
        QCOMPARE(rowsOf(trace, "problems", "kind,count"), "lost-events,1");
    }

    void aLossEndsCallsInTheOrderOfWriting()
    {
        // The writer also has a bundle, and an event that is dated far ahead.
        const auto trace =
            loadBytes(bundlePacket(bundleOn(0, {markerAt(0, 5, "a"), markerAt(90'000, 5, "b")}))
                      + eventPacket(1000, beginOf("lost"), 2).asPacket()
                      + eventPacket(50'000, Proto().number(9, 3).number(11, 2), 2).asPacket()
                      + eventPacket(5000, beginOf("kept"), 2).number(42, 1).asPacket()
                      + eventPacket(6000, endOn(), 2).asPacket() + eventPacket(7000, endOn(), 2).asPacket());
        QCOMPARE(rowsOf(trace, "functions", "function,total_us"), "kept,1.000");
    }

    void aStampBeforeItsClocksSnapshotHasItsUnit()
    {
        const auto trace = loadBytes(eventPacket(10, beginOf("early")).number(58, 64).asPacket()
                                     + eventPacket(30, endOn()).number(58, 64).asPacket()
                                     + snapshotPacket(reading(64, 0).number(4, 1000), reading(6, 0)));
        QCOMPARE(rowsOf(trace, "functions", "total_us"), "20.000");
    }

    void aMalformedSnapshotConvertsNothing()
    {
        // Its third clock is a number, where a message should be.
        const Proto snapshot =
            Proto().message(1, reading(64, 7000).number(3, 1)).message(1, reading(6, 1'000'000)).number(1, 1);
        const auto trace = loadBytes(callPackets("first", 1, 2) + Proto().number(10, 1).message(6, snapshot).asPacket()
                                     + eventPacket(5, Proto().number(9, 3).text(23, "tick")).number(58, 64).asPacket());
        QCOMPARE(trace->range, (TimeRange{1, 5}));
        VERIFY_HAS(rowsOf(trace, "problems", "kind"), "malformed-packet");
        VERIFY_HAS(rowsOf(trace, "problems", "kind"), "unconverted-stamp");
    }

    void oldStampsGoOnWhenAThreadIsDescribedAgain()
    {
        const auto describe = [](const Proto& start) {
            return Proto().number(10, 1).message(44, Proto(start).number(1, 5).number(2, 5)).asPacket();
        };
        const auto edge = [](char phase, int micros) {
            return Proto()
                .number(10, 1)
                .message(11, Proto().number(1, micros).text(23, "old").message(6, Proto().number(2, phase)))
                .asPacket();
        };
        const auto trace = loadBytes(describe(Proto().number(6, 1000)) + edge('B', 5) + describe({}) + edge('E', 7));
        QCOMPARE(trace->range, (TimeRange{1'005'000, 1'012'000}));
    }

    void aCompactSwitchKnowsItsPrevOnlyFromEarlierEvents()
    {
        const auto trace =
            loadBytes(bundlePacket(Proto().message(4, compactSwitches({1000, 1000})))
                      + bundlePacket(Proto().message(4, compactSwitches({4000}, 9)))
                      + bundlePacket(Proto().number(3, 1).message(4, compactSwitches({8000, 5000}, 10))));
        QCOMPARE(rowsOf(trace, "events", "prev_comm,next_comm",
                        {{"event", "sched_switch"}, {"fields", "prev_comm,next_comm"}}),
                 ",a\na,b\nb,c\n,d\nd,e");
        QCOMPARE(rowsOf(trace, "processes", "comm,stime_us").split('\n').first(3).join(' '), "d,5.000 b,2.000 a,1.000");
        QCOMPARE(rowsOf(trace, "problems", "kind,count"), "lost-events,1");
    }

    void compactListsOfUnequalLengthsAreAGap()
    {
        const auto trace = loadBytes(bundlePacket(Proto().message(4, compactSwitches({1000, 1000})))
                                     + bundlePacket(Proto().message(4, compactSwitches({3000, 1000}).number(3, 99)))
                                     + bundlePacket(bundleOn(0, {markerAt(9000, 8, "end")})));
        QCOMPARE(trace->events.size(), 3U);
        QCOMPARE(trace->problems.find(ProblemKind("unequal-lists"))->count, 1U);
        QVERIFY(!rowsOf(trace, "processes", "comm,stime_us").contains("b,7.000"));
    }

    void aStateHasTheMeaningOfItsKernel()
    {
        const auto stateOf = [](std::string_view release, int state) {
            const Proto event = Proto().number(1, 1000).message(4, Proto().number(2, 5).number(4, state));
            const auto trace =
                loadBytes(bundlePacket(bundleOn(0, {event}))
                          + Proto().message(45, Proto().message(1, Proto().text(3, release))).asPacket());
            return rowsOf(trace, "events", "prev_state", {{"fields", "prev_state"}});
        };
        QCOMPARE(stateOf("5.10.0-android", 128), "I");
        QCOMPARE(stateOf("5.10.0-android", 256), "R+");
        QCOMPARE(stateOf("4.4.1", 130), "D|K");
        QCOMPARE(stateOf("4.4.1", 2048), "R+");
        QCOMPARE(stateOf("3.18.1", 1024), "R+");
    }

    void eventsThatNameThemselvesMeanWhatTheirNamesDo()
    {
        const Proto entry = Proto().number(1, 1000).message(
            327, Proto().text(1, "reschedule_entry").message(2, Proto().text(1, "vector").number(4, 253)));
        const Proto exit = Proto().number(1, 4000).message(65'537, Proto().number(1, 253));
        const Proto unknown = Proto().number(1, 5000).message(999, Proto().number(1, 4).text(2, "four"));
        const Proto type =
            Proto().text(1, "reschedule_exit").message(2, Proto().text(1, "vector").number(3, 1).number(5, 3));

        const auto trace = loadBytes(bundlePacket(bundleOn(0, {entry, exit, unknown}))
                                     + bundlePacket(Proto().message(11, Proto().number(1, 65'537).message(2, type))));
        QCOMPARE(rowsOf(trace, "irqs", "name,total_us"), "vector253:reschedule,3.000");
        QCOMPARE(readEvent(*trace, 2).name, "ftrace-999");
        QCOMPARE(readEvent(*trace, 2).words.text, "f1=4 f2=four");
    }

    void aMarkerWithoutANameIsStillACall()
    {
        const auto trace =
            loadBytes(bundlePacket(bundleOn(0, {markerAt(1000, 5, "B|5|\n"), markerAt(3000, 5, "E|5\n")})));
        QCOMPARE(rowsOf(trace, "functions", "function,total_us"), ",2.000");
    }

    void aStampIsConvertedByTheLatestSnapshotBeforeIt()
    {
        const auto tickAt = [](Nanos stamp, int clock) {
            return eventPacket(stamp, Proto().number(9, 3).text(23, "tick")).number(58, clock).asPacket();
        };
        const std::string monotonic =
            snapshotPacket(reading(3, 100), reading(6, 1100)) + snapshotPacket(reading(3, 500), reading(6, 9500));
        const std::string incremental = snapshotPacket(reading(64, 7).number(3, 1).number(4, 10), reading(3, 600));

        const auto trace = loadBytes(tickAt(50, 3) + tickAt(499, 3) + tickAt(500, 3) + monotonic + incremental
                                     + tickAt(1, 64) + tickAt(2, 64) + tickAt(20'000, 5));
        std::vector<Nanos> times;
        trace->events.forEach(0, trace->events.size(), [&](EventIndex::Entry entry) { times.push_back(entry.time); });
        QCOMPARE(times, (std::vector<Nanos>{1050, 1499, 9500, 9610, 9630, 20'000}));
        QCOMPARE(rowsOf(trace, "problems", "kind,count"), "unconverted-stamp,1");
    }

    void anIdMeansWhatItDidWhenItsPacketWasWritten()
    {
        const auto tick = [](Nanos time) { return eventPacket(time, Proto().number(9, 3).number(10, 1)); };
        const auto naming = [](std::string_view name) {
            return Proto().message(2, Proto().number(1, 1).text(2, name));
        };
        const auto trace = loadBytes(zlibPacket(tick(1).number(13, 1).message(12, naming("first")).asPacket()
                                                + tick(2).number(13, 1).message(12, naming("second")).asPacket())
                                     + tick(3).number(13, 2).asPacket() + tick(4).number(13, 1).asPacket());

        QCOMPARE(readEvent(*trace, 2).words.source, "second: type=instant");
        QCOMPARE(readEvent(*trace, 0).words.source, "first: type=instant");
        QCOMPARE(rowsOf(trace, "problems", "kind,count"), "unknown-id,1");
    }

    void aLossLeavesOnlyItsWritersCallsIncomplete()
    {
        const auto trace = loadBytes(eventPacket(1000, beginOf("lost")).number(13, 1).asPacket()
                                     + eventPacket(1000, beginOf("kept", 2), 2).asPacket()
                                     + eventPacket(2000, beginOf("skipped")).number(42, 1).number(13, 2).asPacket()
                                     + eventPacket(3000, endOn()).number(13, 1).asPacket()
                                     + eventPacket(5000, endOn(2), 2).asPacket());

        QCOMPARE(rowsOf(trace, "functions", "function,total_us"), "kept,4.000");
        QCOMPARE(rowsOf(trace, "problems", "kind,count"),
                 "incomplete-call,1\nlost-packets,1\nskipped-packet,1\nunmatched-exit,1");
        QCOMPARE(std::get<TimeRange>(trace->problems.losses().at(0).extent), (TimeRange{1000, 3000}));
    }

    void anAppsTracksAreBeneathItsProcess()
    {
        const auto trace = loadBytes(appPackets(0));
        QCOMPARE(rowsOf(trace, "problems"), "");
        QCOMPARE(
            rowPathsOf(*trace).filter("player (900) > "),
            (QStringList{"Processes > player (900) > calls/decoder:901",
                         "Processes > player (900) > instants/decoder instants:901",
                         "Processes > player (900) > async/fetch", "Processes > player (900) > counter/queued:900"}));
        QCOMPARE(rowsOf(trace, "functions", "function,calls,total_us"), "decode,6,120.000\nmix,6,30.000");
        QCOMPARE(rowsOf(trace, "spans", "name,count,max_us"), "fetch,6,20.000");
        QCOMPARE(rowsOf(trace, "counters", "name,min,max"),
                 "queued,1.000,21.000\nbattery:current_ua,-6000.000,-1000.000\nmeminfo:MemFree,4994.000,4999.000\nrail:"
                 "panel,70.000,420.000");
        QCOMPARE(rowsOf(trace, "events", "size.bytes", {{"where", "size.bytes > 400"}, {"fields", "size.bytes"}}),
                 "500\n600");
        QCOMPARE(rowsOf(trace, "events", "priority,tag",
                        {{"event", "android_log"}, {"where", "priority >= 6"}, {"fields", "priority,tag"}}),
                 "E,Player\nF,Player");
        QCOMPARE(trace->findFlows(trace->range, std::nullopt, 100).size(), 5U);

        const auto grouped = loadBytes(appPackets(0), {.read = {optionsOf({{"group-by-arg", "size.bytes"}})}});
        VERIFY_HAS(rowsOf(grouped, "functions", "function"), "decode: 300");
    }

    void aThreadsTrackJoinsItsFtraceEvents()
    {
        const Proto thread = Proto().number(1, 1).message(4, Proto().number(1, 5).number(2, 7));
        const Proto tree = Proto().message(1, Proto().number(1, 5).text(3, "app"));
        const auto trace = loadBytes(bundlePacket(Proto().message(4, compactSwitches({1000, 8000})))
                                     + Proto().message(60, thread).asPacket() + Proto().message(2, tree).asPacket()
                                     + callPackets("within", 2000, 3000) + callPackets("after", 10'000, 11'000));

        QVERIFY(rowPathsOf(*trace).contains("Processes > app (5) > thread/a:7 > calls/a:7"));
        QCOMPARE(trace->range, (TimeRange{1000, 9000}));
        QCOMPARE(rowsOf(trace, "functions", "function"), "within");
        QCOMPARE(rowsOf(trace, "problems", "kind,count"), "outside-trace,2");
    }

    void tracksWithOneNameShareTheirRows()
    {
        std::string bytes;
        for (int track = 1; track <= 100; ++track)
            bytes += callPackets("request", Nanos(1000) * track, Nanos(1000) * track + 1500, track);

        const auto trace = loadBytes(bytes);
        QCOMPARE(rowPathsOf(*trace), (QStringList{"Global tracks", "Global tracks > calls/request",
                                                  "Global tracks > calls/request (lane 2)"}));
        QCOMPARE(rowsOf(trace, "functions", "calls,min_us,max_us"), "100,1.500,1.500");
    }

    void aJankyFrameIsFoundAndExplained()
    {
        const auto trace = loadBytes(contentOf(samplePath("frames.pftrace.xz")));
        VERIFY_HAS(rowsOf(trace, "findings", "kind,text", {{"all-findings", "true"}}),
                   "janky-frame,5 of 20 frames of main window were janky. The longest took 59.76 ms, against an "
                   "expected 33.33 ms, and ended 26.43 ms late: the app was late.");

        const Options options;
        const Progress progress;
        const Query query{*trace, trace->range, options, progress};
        const std::vector<Location> highlights = findHighlights(query, highlightRules(), {}).all;
        const auto isOfFrame = [&](const Location& item) { return trace->rows[*item.row].kind == rowkind::frame; };
        QCOMPARE(std::ranges::count_if(highlights, isOfFrame), 5);

        const Explanation explanation = explainItem(query, *std::ranges::find_if(highlights, isOfFrame));
        VERIFY_HAS(QString::fromStdString(explanation.headline), "Frame 0 of main window took 59.76 ms");
        QCOMPARE(explanation.sections.at(0).parts.at(1).label, "frame 0 on ui-main:156");
        QCOMPARE(explanation.sections.at(2).title, "Where the time went");

        Nanos ownTimes = 0;
        for (const Explanation::Part& part : explanation.sections.at(1).parts)
            ownTimes += part.time;
        QCOMPARE(ownTimes, explanation.sections.at(0).parts.at(1).time);
    }

    void aFrameWhoseTokenNoCallHasIsExplainedByTheMainThread()
    {
        const auto framePacket = [](Nanos time, std::uint32_t kind, const Proto& frame) {
            return Proto().number(8, time).message(76, Proto().message(kind, frame)).asPacket();
        };
        const auto trace = loadBytes(
            framePacket(2000, 4, Proto().number(1, 1).number(2, 77).number(4, 5).text(5, "list").number(9, 64 + 1024))
            + framePacket(8000, 5, Proto().number(1, 1))
            + bundlePacket(bundleOn(0, {markerAt(1000, 5, "B|5|loop 777"), markerAt(3000, 5, "B|5|layout"),
                                        markerAt(4000, 5, "B|5|measure"), markerAt(7000, 5, "E"),
                                        markerAt(7500, 5, "E"), markerAt(9000, 5, "E")})));

        const DisplayFrame& frame = trace->records<DisplayFrames>()->all.at(0);
        QCOMPARE(explainItem({*trace, trace->range, {}, {}}, {frame.range, frame.row}).headline,
                 "Frame 77 of list took 6.000 µs: the app was late, and it was dropped. Of its main thread's calls "
                 "meanwhile, measure had the most time itself: 3.000 µs.");
    }

    void aFrameThatWasQuickSaysThatItBeganLate()
    {
        const auto framePackets = [](std::uint32_t kind, Nanos from, Nanos to) {
            const Proto frame = Proto().number(1, kind).number(2, 77).number(3, 5).number(7, 2);
            return Proto().number(8, from).message(76, Proto().message(kind, frame)).asPacket()
                 + Proto().number(8, to).message(76, Proto().message(5, Proto().number(1, kind))).asPacket();
        };
        const auto trace = loadBytes(framePackets(1, 0, 10'000'000) + framePackets(2, 8'000'000, 11'000'000));

        const DisplayFrame& frame = trace->records<DisplayFrames>()->all.at(1);
        VERIFY_HAS(
            QString::fromStdString(explainItem({*trace, trace->range, {}, {}}, {frame.range, frame.row}).headline),
            "ended 1.000 ms late: the compositor was scheduled late. It began 8.000 ms after it was due.");
    }

    void aHeapProfileSaysWhatItIs()
    {
        const std::string heap = Proto().number(10, 1).message(37, Proto().number(1, 1)).asPacket();
        const auto trace = loadBytes(Proto().message(33, Proto().number(1, 1)).asPacket() + heap + heap);
        QCOMPARE(rowsOf(trace, "problems", "kind,count,message"),
                 "unread-37,2,the packet at offset 7 has heap profiles (field 37), which Tickscope does not read");
        VERIFY_HAS(QString::fromStdString(findFindings({{PlacedTrace{trace}}}, findingRules(), {}, {}).note),
                   "has no events, but data that Tickscope does not read: heap profiles");
    }

    void anotherMachinesPacketsAreSkipped()
    {
        const auto trace =
            loadBytes(callPackets("ours", 1000, 2000) + eventPacket(1500, endOn()).number(98, 4).asPacket());
        QCOMPARE(rowsOf(trace, "functions", "total_us"), "1.000");
        QCOMPARE(rowsOf(trace, "problems", "kind"), "other-machine");
    }

    void aCutFileKeepsItsWholePackets()
    {
        const std::string whole = callPackets("kept", 1000, 2000);
        const std::string next = eventPacket(3000, beginOf("cut")).asPacket();
        for (std::size_t size = 1; size < next.size(); ++size) {
            const auto trace = loadBytes(whole + next.substr(0, size));
            QCOMPARE(rowsOf(trace, "functions", "function"), "kept");
            VERIFY_HAS(rowsOf(trace, "problems"), QString("the packet at offset %1 is cut").arg(whole.size()));
        }
    }

    void aLengthThatLiesIsNamedByItsOffset()
    {
        const std::string whole = callPackets("kept", 1000, 2000);
        const std::string lyingName = Proto().text(11, "\xba\x01\x7f").asPacket();
        VERIFY_HAS(rowsOf(loadBytes(whole + lyingName), "problems"),
                   QString("offset %1 was skipped, as a length reaches past").arg(whole.size()));
        VERIFY_HAS(failureOf([&] { loadBytes(whole + "\n\xff\xff\xff\xff\x7f"); }),
                   QString("offset %1 says that it has 34359738367 bytes").arg(whole.size()));
    }

    void nestingAndUnpackingHaveLimits()
    {
        const std::string whole = callPackets("kept", 1000, 2000);
        std::string packed = whole;
        for (std::size_t depth = 0; depth < limits::packedPacketDepth; ++depth)
            packed = zlibPacket(packed);
        QCOMPARE(loadBytes(packed)->events.size(), 2U);
        VERIFY_HAS(failureOf([&] { loadBytes(zlibPacket(packed)); }), "compressed more than the limit of 4");
        VERIFY_HAS(failureOf([&] { loadBytes(whole + zlibPacket(std::string(limits::packetBytes + 1, '\0'))); }),
                   "unpacks to more than the limit of 64 MiB");

        Proto annotation = Proto().number(3, 1);
        for (std::size_t depth = 0; depth < limits::annotationDepth; ++depth)
            annotation = Proto().message(12, annotation);
        VERIFY_HAS(failureOf([&] { loadBytes(eventPacket(1, beginOf("deep").message(4, annotation)).asPacket()); }),
                   "nested deeper than the limit of 64");
    }

    void textThatBeginsWithAnEmptyLineIsNoPerfetto()
    {
        const std::string text = Script().idle(0, 0, 1).idle(5, 0, -1).text();
        for (const char* start : {"\n", "\n\n", "\r\n\r\n", "\n\x1b[0m\a\n"})
            QCOMPARE(loadBytes(start + text)->format, "ftrace");
    }
};

const Suite<TestPerfetto> perfettoSuite("perfetto");

} // namespace tickscope

#include "tst_perfetto.moc"
