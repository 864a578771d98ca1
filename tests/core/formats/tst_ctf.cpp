#include "support/commandtest.h"
#include "support/ctfwriter.h"

#include <fmt/format.h>

#include <QDir>
#include <QObject>
#include <QRegularExpression>
#include <QString>
#include <QTest>
#include <string>

namespace tickscope {

namespace {

/// As barectf writes it, with Zephyr's names.
std::string firmwareMetadata(int stampBits = 64)
{
    return ctfIntegers()
         + fmt::format(
               "trace {{ byte_order = le; uuid = \"2a6422d0-6cee-11e0-8c08-cb07d7b3a564\";\n"
               "    packet.header := struct {{ u32 magic; u8 stream_instance_id; }}; }};\n"
               "stream {{ packet.context := struct {{ u32 packet_size; u{} timestamp_begin; u8 events_discarded; }};\n"
               "    event.header := struct {{ u32 timestamp; u8 id; }}; }};\n"
               "event {{ name = thread_switched_in; id = 1; fields := struct {{ u8 thread_id; }}; }};\n"
               "event {{ name = other; id = 2; fields := struct {{ u8 value; }}; }};\n",
               stampBits);
}

struct FirmwarePacket {
    /// Microseconds, and the task that is switched in then. The task 0 stands for another event.
    std::vector<std::pair<std::uint64_t, std::uint8_t>> events;
    std::uint8_t discarded = 0;
    std::uint8_t instance = 0;
    unsigned stampBits = 64;

    std::string bytes() const
    {
        constexpr std::size_t eventBits = 48;
        BitWriter out;
        out.number(0xc1fc1fc1, 32).number(instance, 8).number(80 + stampBits + events.size() * eventBits, 32);
        out.number(events.front().first * 1000, stampBits).number(discarded, 8);
        for (const auto& [micros, task] : events)
            out.number(micros * 1000, 32).number(task != 0 ? 1 : 2, 8).number(task, 8);
        return out.bytes;
    }
};

const FirmwarePacket twoRuns{{{0, 1}, {100, 2}, {400, 1}}};
constexpr const char* timesOfTwoRuns = "0x2,300.000\n0x1,100.000";

QString timesOf(const TracePointer& trace)
{
    return rowsOf(trace, "processes", "comm,stime_us").remove(QRegularExpression("\nevent:.*"));
}

QString failureWith(const std::string& metadata)
{
    return failureOf([&] { loadBytes(tarOf({{"metadata", metadata}, {"stream", twoRuns.bytes()}})); });
}

TracePointer loadPath(const QString& path)
{
    Progress progress;
    return loadTrace({.path = path.toStdString()}, progress);
}

} // namespace

class TestCtf : public CommandTest {
    Q_OBJECT

private slots:
    void everyTypeIsReadInBothByteOrders()
    {
        for (const bool isBigEndian : {false, true}) {
            const auto trace = loadBytes(tarOf(everyCtfType(isBigEndian)));
            QCOMPARE(rowsOf(trace, "events", "time_s,event"), "101.010000000,all:types\n101.014000000,all:types");
            const QStringList texts = rowsOf(trace, "events", "text").split('\n');
            for (const char* field : {"channel=7", "delta=-473", "kind=wide", "18364758544493064720", "volts=-1.5",
                                      "code=abc", "address=0x2000a1c0", "port=4660", "-1, 9", "3, 4"})
                VERIFY_HAS(texts.at(0), field);
            VERIFY_HAS(texts.at(1), "two words");
            VERIFY_HAS(texts.at(1), "code=a ");
        }
    }

    void lttngGivesTheTablesOfTheSameEventsAsText()
    {
        const auto text = loadBytes(Script()
                                        .change(0, 0, 0, 'R', 7)
                                        .change(1, 1, 0, 'R', 8)
                                        .irq(100, 130, 0)
                                        .wake(200, 0, 7, 900)
                                        .change(260, 1, 8, 'R', 900)
                                        .change(300, 0, 7, 'D', 0)
                                        .idle(310, 0, 2)
                                        .wake(500, 1, 900, 7)
                                        .idle(520, 0, -1)
                                        .change(530, 0, 0, 'R', 7)
                                        .change(900, 1, 900, 'S', 8)
                                        .change(1000, 0, 7, 'S', 0)
                                        .text());
        for (const bool hasTid : {false, true}) {
            const auto trace = loadBytes(tarOf(asLttng(*text, hasTid, 512)));
            for (const char* table : {"processes", "cpus", "wakeups", "wakeup-latency", "irqs", "blocked", "cstates"}) {
                QVERIFY2(!rowsOf(text, table).isEmpty(), table);
                QCOMPARE(rowsOf(trace, table), rowsOf(text, table));
            }
        }
    }

    void aSignalsPidIsItsThreads()
    {
        const std::string metadata =
            ctfIntegers()
            + "trace { byte_order = le; }; env { domain = \"kernel\"; tracer_name = \"lttng-modules\"; };\n"
              "stream { packet.context := struct { u32 cpu_id; }; event.header := struct { u32 timestamp; u8 id; }; "
              "};\n"
              "event { name = signal_generate; id = 1; fields := struct { u8 sig; u8 pid; }; };\n";
        BitWriter stream;
        stream.number(0, 32).number(1000, 32).number(1, 8).number(9, 8).number(42, 8);
        const auto trace = loadBytes(tarOf({{"metadata", metadata}, {"stream", stream.bytes}}));
        QCOMPARE(rowsOf(trace, "event-types", "fields"), "sig pid");
    }

    void badMetadataIsRefusedWithItsLine()
    {
        const std::string good = firmwareMetadata();
        const QString nextLine = QString("line %1:").arg(std::ranges::count(good, '\n') + 1);
        std::string deep;
        for (int depth = 0; depth < 10'000; ++depth)
            deep += "struct { ";

        for (const std::string& more : std::vector<std::string>{
                 "event { name = cut; fields := struct { u8", "/* never closed",
                 "struct loop { struct loop inner; }; event { name = e; id = 3; fields := struct loop; };",
                 "event { name = e; id = 3; fields := struct { u8 huge[4000000000]; }; };",
                 "event { name = e; id = 3; fields := struct { u8 some[nowhere]; }; };",
                 "event { name = e; id = 3; fields := struct { integer { size = 65; } wide; }; };",
                 "event { name = e; id = 3; fields := " + deep})
            VERIFY_HAS(failureWith(good + more), "metadata: " + nextLine);
        VERIFY_HAS(failureWith("\x1e{\"type\": \"preamble\"}"), "CTF 2");
    }

    void typesThatDoubleAtEachLevelAreRefused()
    {
        std::string metadata = firmwareMetadata() + "struct s0 { u8 a; };\n";
        for (int level = 1; level <= 50; ++level)
            metadata += fmt::format("struct s{0} {{ struct s{1} a; struct s{1} b; }};\n", level, level - 1);
        VERIFY_HAS(failureWith(metadata + "event { name = e; id = 3; fields := struct s50; };"), "limit");
    }

    void aGapBeginsAtItsOwnStreamsLastEvent()
    {
        const std::string lossy = FirmwarePacket{{{0, 1}, {100, 0}}}.bytes()
                                + FirmwarePacket{{{900, 2}, {950, 1}, {1000, 0}}, 5}.bytes()
                                + FirmwarePacket{{{2000, 2}, {2300, 1}}, 5}.bytes();
        CtfFiles files{{"metadata", firmwareMetadata()}, {"a", lossy}};
        QCOMPARE(timesOf(loadBytes(tarOf(files))), "0x2,350.000\n0x1,150.000");

        files["b"] = FirmwarePacket{{{450, 0}, {860, 0}, {1950, 0}}, 0, 1}.bytes();
        const auto trace = loadBytes(tarOf(files));
        QCOMPARE(timesOf(trace), "0x2,350.000\n0x1,150.000");
        QCOMPARE(rowsOf(trace, "cpus", "unknown_us"), "1800.000");
    }

    void aPacketThatIsCutLosesOnlyItsOwnRest()
    {
        FirmwarePacket cut{{{0, 1}, {100, 0}}};
        cut.events.resize(40, {200, 0});
        const std::string stream = cut.bytes().substr(0, 33) + FirmwarePacket{{{500, 2}, {800, 1}}}.bytes();
        const auto trace = loadBytes(tarOf({{"metadata", firmwareMetadata()}, {"stream", stream}}));
        QCOMPARE(timesOf(trace), timesOfTwoRuns);
        QCOMPARE(rowsOf(trace, "problems", "kind"), "damaged-file");
    }

    void rotatedFilesFollowEachOtherAcrossAWrap()
    {
        const auto trace = loadBytes(
            tarOf({{"metadata", firmwareMetadata(32)},
                   {"s_0", FirmwarePacket{.events = {{4'294'900, 1}}, .stampBits = 32}.bytes()},
                   {"s_1", FirmwarePacket{.events = {{4'295'000, 2}, {4'295'300, 1}}, .stampBits = 32}.bytes()}}));
        QCOMPARE(timesOf(trace), timesOfTwoRuns);
    }

    void aCaptureThatBeginsWithinAnEventKeepsTheRest()
    {
        CtfFiles files = simulatedZephyr(50'000);
        const std::size_t events = loadBytes(tarOf(files))->events.size();
        files.at("channel0_0").erase(0, 3);
        const auto trace = loadBytes(tarOf(files));
        QCOMPARE(trace->events.size(), events - 1);
        VERIFY_HAS(rowsOf(trace, "problems", "kind"), "skipped-start");
    }

    void aFolderOpensByAnyFileWithinAndWhateverLiesInIt()
    {
        const QString top = folder().filePath("session");
        writeFolder((top + "/kernel").toStdString(), {{"metadata", firmwareMetadata()}, {"stream", twoRuns.bytes()}});
        writeFolder((top + "/kernel/old").toStdString(), simulatedZephyr(5000));
        writeFolder((top + "/kernel/.git").toStdString(), {{"metadata", "something else"}});
        writeBytes(top + "/kernel/notes", "Recorded on Monday\n");
        writeBytes(top + "/kernel/other.SVDat", specimens().at("systemview"));

        for (const char* part : {"", "/kernel/", "/kernel/metadata", "/kernel/stream"}) {
            const auto trace = loadPath(top + part);
            QCOMPARE(timesOf(trace), timesOfTwoRuns);
            QCOMPARE(rowsOf(trace, "problems", "kind,count"), "not-a-stream,4");
        }
        QCOMPARE(loadPath(top + "/kernel/other.SVDat")->format, "systemview");
    }

    void aFirmwareImageIsNoStream()
    {
        CtfFiles files = simulatedZephyr(50'000);
        const QString tables = allTablesOf(loadBytes(tarOf(files)));
        files["zephyr.bin"] =
            BitWriter().number(0x20000a40, 32).number(ZephyrWriter::Idle, 8).bytes + std::string(900, '\xe7');
        QCOMPARE(allTablesOf(loadBytes(tarOf(files))), tables);
    }

    void twoCapturesAreNotMergedIntoOne()
    {
        const auto runs = [](std::uint64_t start) {
            return FirmwarePacket{{{start, 1}}}.bytes() + FirmwarePacket{{{start + 500, 2}}}.bytes();
        };
        const CtfFiles ofOneFirmware{{"mon/metadata", firmwareMetadata()},
                                     {"mon/stream", runs(0)},
                                     {"tue/metadata", firmwareMetadata()},
                                     {"tue/stream", runs(10)}};
        VERIFY_HAS(failureOf([&] { loadBytes(tarOf(ofOneFirmware)); }), "two captures");

        CtfFiles ofTwo = ofOneFirmware;
        ofTwo["tue/metadata"] = simulatedZephyr(5000).at("metadata");
        VERIFY_HAS(failureOf([&] { loadBytes(tarOf(ofTwo)); }), "2 separate recordings");
    }
};

const Suite<TestCtf> ctfSuite("ctf");

} // namespace tickscope

#include "tst_ctf.moc"
