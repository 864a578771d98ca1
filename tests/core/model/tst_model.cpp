#include "base/text.h"
#include "export/tableformats.h"
#include "support/files.h"
#include "table/arrangement.h"
#include "table/statistics.h"
#include "timeline/pixels.h"

#include <QObject>
#include <QTest>

#include <array>
#include <cmath>
#include <cstdint>
#include <random>
#include <vector>

namespace tickscope {

class TestModel : public QObject {
    Q_OBJECT

private slots:
    void timesAreParsedExactly()
    {
        QCOMPARE(parseScaled("1790000000000000.001", 3), 1'790'000'000'000'000'001);
        QCOMPARE(parseScaled("1.790000000000005e15", 3), 1'790'000'000'000'005'000);
        QCOMPARE(parseTime("+250ms", 1000, TimeUnit::Nanoseconds), 250'001'000);
        QVERIFY(!parseScaled("99999999999999999999", 9));
        VERIFY_HAS(failureOf([] { parseTime("+250", 0, TimeUnit::Nanoseconds); }), "with a unit");
    }

    void durationsAreReadable()
    {
        QCOMPARE(formatDuration(12'400'000), "12.40 ms");
        QCOMPARE(formatDuration(999'999), "1.000 ms");
        QCOMPARE(formatRoundDuration(1'500'000, TimeUnit::Nanoseconds), "1.5 ms");
        QCOMPARE(formatRoundDuration(200, TimeUnit::Nanoseconds), "200 ns");
        QCOMPARE(formatValue(1'850'000, "kHz"), "1.85 GHz");
    }

    void rangeSumsEqualAPlainScan()
    {
        std::mt19937 random(1);
        SpanTrack track;
        for (Nanos time = 0; track.size() < 5000; time += Nanos(random() % 50))
            track.append({time, time += Nanos(random() % 40)});
        track.finish();
        for (int round = 0; round < 500; ++round) {
            const auto begin = Nanos(random() % 230'000);
            const TimeRange range{begin, begin + Nanos(random() % (1U << (round % 18)))};
            Nanos scanned = 0;
            for (const Span& span : track.spans())
                scanned += range.overlap(span.range());
            QCOMPARE(track.timeIn(range), scanned);
        }
    }

    void aLoneShortSpanSurvivesZoomingOut()
    {
        SpanTrack track;
        for (Nanos time = 0; time < 1'000'000; time += 10)
            track.append({time, time + 5});
        track.append({5'000'000, 5'000'001});
        track.finish();
        std::vector<PixelRun> runs;
        sampleSpans(track, {{0, 10'000'000}, 100}, runs);
        QVERIFY(std::abs(runs.back().left - 50) <= 1);
        QVERIFY(std::abs(runs[1].coverage - 0.5F) < 0.05F);
    }

    void aSpikeSurvivesZoomingOut()
    {
        CounterTrack track;
        for (Nanos time = 0; time < 100'000; ++time)
            track.append(time, time == 54'321 ? 99 : 1);
        track.finish();
        std::vector<CounterStep> steps;
        sampleCounter(track, {{0, 100'000}, 10}, steps);
        QCOMPARE(steps[5].values.high, 99);
        QCOMPARE(steps[6].values.high, 1);
    }

    void theEventIndexTakesLargeSteps()
    {
        EventIndex index;
        index.append(10'000'000'000, Place{1} << 40);
        index.append(5, 1);
        index.append(6, 0);
        index.finish();
        QCOMPARE(index[2].place, Place{1} << 40);
        QCOMPARE(index.indexesIn({6, 7}).first, 1U);
    }

    void aHistogramHoldsEverySample()
    {
        Distribution samples;
        for (const std::int64_t value : {-3, 0, 7, 7, 90, 4'000'000})
            samples.samples.push_back({value});
        const Histogram histogram = makeHistogram(std::array<const Distribution*, 1>{&samples});
        std::size_t count = 0;
        for (const Histogram::Bin& bin : histogram.bins) {
            QCOMPARE(samplesIn(samples, bin).samples.size(), bin.counts[0]);
            count += bin.counts[0];
        }

        QCOMPARE(count, 6U);
        QVERIFY(histogram.isLogarithmic);
    }

    void textStaysTextInCsv()
    {
        Table table{.columns = {{"name"}, {"time_us", Unit::Duration}}};
        table.setRows({{"=cmd()", integerCell(-1500)}, {"a,\"b\"\xff", Cell()}});
        StringOutput output;
        writeCsv(table, output);
        QCOMPARE(output.text, "name,time_us\n'=cmd(),-1.500\n\"a,\"\"b\"\"\uFFFD\",\n");
    }

    void rowsSortFilterAndFold()
    {
        Table table{.columns = {{"name"}, {"depth", Unit::Id}, {"n", Unit::Count}}, .tree = TreeHint{1, 0}};
        table.setRows({{"cpu10", integerCell(0), integerCell(5)},
                       {"cpu2", integerCell(1), Cell()},
                       {"Other", integerCell(0), integerCell(7)}});
        using Rows = std::vector<std::uint32_t>;
        QCOMPARE(arrangeRows(table, {.sortColumn = 0, .filter = "CPU"}, {}), (Rows{1, 0}));
        QCOMPARE(arrangeRows(table, {2, true}, {}), (Rows{2, 0, 1}));
        QCOMPARE(arrangeRows(table, {.folded = {0}}, {}), (Rows{0, 2}));
    }
};

const Suite<TestModel> modelSuite("model");

} // namespace tickscope

#include "tst_model.moc"
