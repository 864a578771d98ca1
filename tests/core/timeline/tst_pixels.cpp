#include "support/suite.h"
#include "timeline/pixels.h"

#include <QObject>
#include <QTest>

#include <algorithm>
#include <random>
#include <vector>

namespace tickscope {

class TestPixels : public QObject {
    Q_OBJECT

private slots:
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

    /// The zooms reach from the coarsest grid to where each span has pixels of its own, and the bursts put thousands
    /// of spans into a column where no grid is fine enough.
    void everyZoomCoversAsMuchAsTheSpansDo()
    {
        std::mt19937 random(1);
        SpanTrack track;
        for (Nanos time = 0; track.size() < 60'000;
             time += track.size() % 3000 == 0 ? 50'000'000 : Nanos(random() % 2000))
            track.append({time, time += Nanos(random() % 1000)});
        track.finish();

        constexpr int width = 500;
        std::vector<PixelRun> runs;
        for (Nanos length = 2'000'000'000; length > 2000; length = length * 2 / 3) {
            const PixelScale scale({0, length}, width);
            sampleSpans(track, scale, runs);
            double covered = 0;
            int reached = 0;
            for (const PixelRun& run : runs) {
                QVERIFY(reached <= run.left && run.left < run.right && run.right <= width);
                reached = run.right;
                covered += double(run.coverage) * (run.right - run.left);
            }

            // A wide span is rounded to whole pixels, and a burst's ends to whole cells.
            const double exact = double(track.timeIn(scale.range())) / scale.nanosPerPixel();
            QVERIFY2(std::abs(covered - exact) <= 2 + 0.2 * exact,
                     qPrintable(QString("%1 of %2 at %3").arg(covered).arg(exact).arg(length)));
        }
    }

    void aColumnHasTheColourOfItsLongestSpan()
    {
        SpanTrack track;
        for (Nanos time = 0; time < 1'000'000; time += 100) {
            track.append({time, time + 10, 1});
            track.append({time + 10, time + 90, 2});
        }
        track.finish();
        std::vector<PixelRun> runs;
        for (const Nanos length : {20'000, 1'000'000}) {
            sampleSpans(track, {{0, length}, 100}, runs);
            QVERIFY(!runs.empty());
            QVERIFY(std::ranges::all_of(runs, [](const PixelRun& run) { return run.value == 2; }));
        }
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
};

const Suite<TestPixels> pixelsSuite("pixels");

} // namespace tickscope

#include "tst_pixels.moc"
