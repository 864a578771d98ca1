#include "base/text.h"
#include "model/events.h"
#include "model/fields.h"
#include "model/kernel/spans.h"
#include "model/tracebuilder.h"
#include "support/files.h"

#include <QObject>
#include <QTest>

#include <array>
#include <cmath>
#include <cstdint>
#include <random>
#include <span>
#include <type_traits>
#include <vector>

namespace tickscope {

class TestModel : public QObject {
    Q_OBJECT

private slots:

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
            for (const Span& span : track.all())
                scanned += range.overlap(span.range());
            QCOMPARE(track.timeIn(range), scanned);
        }
    }

    void aCursorSeeksAndStepsBothWays()
    {
        SpanTrack track;
        for (Nanos start = 0; start < 1000; start += 10)
            track.append({start, start + 4});
        track.finish();

        SpanCursor<> cursor = track.seek(15);
        QCOMPARE((*cursor).start, 20);
        cursor.seek(700);
        QCOMPARE((*cursor).start, 700);
        cursor.seek(100);
        QCOMPARE((*cursor.previous()).start, 690);
        QCOMPARE(track.timeOf({track.seek(15), cursor}), 68 * 4);

        cursor.seek(991);
        QVERIFY(cursor.atEnd());
        QCOMPARE(track.touching({14, 30}).size(), 3U);
        QCOMPARE(track.beginningIn({14, 30}).size(), 2U);
        QVERIFY(track.all().after(200).empty());
    }

    void unitedTracksCoverWhatTheirSpansDo()
    {
        std::mt19937 random(1);
        std::array<SpanTrack, 4> tracks;
        Column<Span> all;
        for (SpanTrack& track : std::span(tracks).first<3>()) {
            for (Nanos start = 0; start < 20'000; start += Nanos(random() % 40)) {
                const Span span{start, start + Nanos(random() % 10)};
                track.append(span);
                all.append(span);
                start = span.end;
            }
        }

        const SpanTrack united = uniteTracks({&tracks[0], &tracks[1], &tracks[2], &tracks[3]});
        const SpanTrack expected = unite(std::move(all));
        QVERIFY(united.size() > 1000);
        QVERIFY(std::ranges::equal(united.all(), expected.all(), {}, &Span::range, &Span::range));
    }

    void aCounterKeepsEachValueExactlyAndInOrder()
    {
        constexpr Nanos count = 1000;
        const auto valueAt = [](Nanos time) { return time < count / 2 ? double(time % 3) : -1e300 / double(time); };
        CounterTrack track;
        for (Nanos time = count - 1; time >= 0; --time)
            track.append(time, valueAt(time));
        track.appendEnd(count - 1);
        track.finish();

        for (Nanos time = 0; time < count - 1; ++time)
            QVERIFY(track.at(time)->value == valueAt(time));
        QVERIFY(!track.at(count - 1) && !track.at(-1));
    }

    void aTypedSpanComesBackAsItWentIn()
    {
        TraceBuilder builder;
        Track<kernel::Run> runs = builder.addTrack<kernel::Run>();
        const kernel::Run deadline{{5, 9}, 70'000, 8191, -1, 'D'};
        const kernel::Run unranked{{9, 12}, 0, 0, kernel::unknownPriority, kernel::stillRunning};
        runs.append(deadline);
        runs.append(unranked);
        builder.finishTracks();

        QVERIFY(runs.endingAt(9) == deadline);
        QVERIFY(runs.at(9) == unranked);
        QCOMPARE(Track<kernel::Run>().timeIn({0, 20}), 0);
        // A copy would be a way to change a finished trace.
        static_assert(!std::is_copy_constructible_v<Track<kernel::Run>>);
    }

    void aFieldRunsUpToTheNextName()
    {
        FieldList fields;
        fields.addPairs("title name=two words vec=0x9 [action=RCU] size=18446744073709551615 ret=-16");
        QCOMPARE(fields.size(), 5U);
        QVERIFY(fields.text(FieldName("name")) == "two words");
        QVERIFY(fields.text(FieldName("action")) == "RCU");
        QVERIFY(fields.number<int>(FieldName("vec")) == 9);
        QVERIFY(fields.number<int>(FieldName("ret")) == -16);
        QVERIFY(fields.number<std::uint64_t>(FieldName("size")) == ~std::uint64_t{0});
        QVERIFY(!fields.number<std::int64_t>(FieldName("size")));
        QVERIFY(!fields.number<int>(FieldName("name")));
    }

    void theEventIndexTakesLargeSteps()
    {
        EventIndex index;
        index.append(10'000'000'000, Place{1} << 40, emptyName);
        index.append(5, 1, emptyName);
        index.append(6, 0, emptyName);
        index.finish();
        QCOMPARE(index[2].place, Place{1} << 40);
        QCOMPARE(index.indexesIn({6, 7}).first, 1U);
    }
};

const Suite<TestModel> modelSuite("model");

} // namespace tickscope

#include "tst_model.moc"
