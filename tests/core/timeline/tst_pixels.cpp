#include "support/suite.h"
#include "timeline/pixels.h"

#include <QObject>
#include <QTest>

#include <algorithm>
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
