#include "formats/tracex/dump.h"
#include "formats/tracex/eventtypes.h"
#include "support/files.h"
#include "support/tracexwriter.h"

#include <QObject>
#include <QString>
#include <QTest>

namespace tickscope {

namespace {

namespace id = tracex::id;

constexpr std::uint32_t first = 0x100;
constexpr std::uint32_t second = 0x200;
constexpr std::uint32_t usersEvent = 4096;

TracePointer loadInMicros(const std::string& bytes)
{
    return loadBytes(bytes, {.keepsSource = true, .read = {.options = optionsOf({{"clock-hz", "1000000"}})}});
}

QString timesOf(const TraceXWriter& writer)
{
    return rowsOf(loadInMicros(writer.bytes()), "processes", "comm,stime_us");
}

TraceXWriter twoThreads(std::vector<TraceXWriter::Entry> entries)
{
    return {.objects = {{first, "a"}, {second, "b"}}, .entries = std::move(entries)};
}

} // namespace

class TestTraceX : public QObject {
    Q_OBJECT

private slots:
    void theByteOrderTheRingAndTheTimerChangeNothing()
    {
        const TraceXWriter plain = simulatedTraceX(200'000);
        TraceXWriter other = plain;
        other.isBigEndian = true;
        other.firstSlot = 321;
        other.timerMask = 0xffff;
        for (TraceXWriter::Entry& entry : other.entries)
            entry.stamp = (40'000 - entry.stamp) & other.timerMask;
        VERIFY_HAS(timesOf(plain), "motor,");
        QCOMPARE(allTablesOf(loadInMicros(other.bytes())).split('\n'),
                 allTablesOf(loadInMicros(plain.bytes())).split('\n'));
    }

    void theNextThreadRunsUnlessPreemptionIsOff()
    {
        const auto timesIfFollowedBy = [](std::uint32_t thread) {
            return timesOf(twoThreads({{first, id::running, 0},
                                       {first, id::resume, 100, {second, 0, 0, second}},
                                       {thread, id::running, 300},
                                       {second, id::running, 400},
                                       {second, id::running, 1000}}));
        };
        VERIFY_HAS(timesIfFollowedBy(second), "b,900.000\na,100.000");
        VERIFY_HAS(timesIfFollowedBy(first), "b,600.000\na,400.000");
    }

    void aCoreWhoseTimerIsBehindAddsNoTurn()
    {
        constexpr std::uint32_t onCore1 = 1U << 24;
        const auto trace = loadInMicros(twoThreads({{first, usersEvent, 0},
                                                    {first, usersEvent, 100},
                                                    {second, onCore1 | usersEvent, 99},
                                                    {second, onCore1 | usersEvent, 200},
                                                    {first, usersEvent, 300}})
                                            .bytes());
        QCOMPARE(trace->range.length(), 300'000);
        QCOMPARE(rowsOf(trace, "problems", "kind"), "out-of-order");
    }

    void withNoRateItCountsTicksAndSaysSo()
    {
        const auto trace = loadBytes(simulatedTraceX(50'000).bytes());
        QCOMPARE(trace->unit, TimeUnit::Ticks);
        const Table table =
            computeTable(*findAnalysis("response-times"), {{{trace}}}, optionsOf({{"deadline", "motor=1ms"}}), {});
        VERIFY_HAS(QString::fromStdString(table.note), "--clock-hz");
    }

    void aHeaderThatIsCutIsRefused()
    {
        VERIFY_HAS(failureOf([] { loadBytes(simulatedTraceX(5000).bytes().substr(0, 20)); }), "header");
    }
};

const Suite<TestTraceX> traceXSuite("tracex");

} // namespace tickscope

#include "tst_tracex.moc"
