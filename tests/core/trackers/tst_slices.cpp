#include "support/suite.h"
#include "trackers/slices/slicetracker.h"

#include <QObject>
#include <QTest>

#include <vector>

namespace tickscope {

class TestSlices : public QObject {
    Q_OBJECT

private slots:
    void anEndByNameCutsOffWhatIsWithin()
    {
        CallTrack track;
        SliceTracker calls(track);
        for (const NameId name : {1U, 2U, 3U, 2U, 4U})
            calls.begin({.start = name, .name = name});

        std::vector<NameId> cutOff;
        calls.cutOffWithin(3, 10, [&](const OpenCall& call) { cutOff.push_back(call.name); });
        calls.end(10);
        track.finish(20);

        QCOMPARE(cutOff, (std::vector<NameId>{4, 2}));
        QVERIFY(calls.isOpen(2) && !calls.isOpen(3) && !calls.isOpen(4));
        QCOMPARE(track.call(2).duration, 7);
        QVERIFY(track.call(2).complete && !track.call(3).complete && !track.call(0).complete);
        QCOMPARE(track.call(3).end, 10);
        QCOMPARE(track.call(0).end, 20);
    }

    /// Shallow calls are searched and deep ones counted, and an end in the middle moves calls from one kind to the
    /// other.
    void aNameIsFoundAtAnyDepth()
    {
        constexpr NameId deepest = 200;
        CallTrack track;
        SliceTracker calls(track);
        for (NameId name = 1; name <= deepest; ++name)
            calls.begin({.name = name});

        for (NameId ended = 1; ended <= deepest; ++ended) {
            calls.endAt(0, 1);
            for (NameId name = 1; name <= deepest; ++name)
                QCOMPARE(calls.isOpen(name), name > ended);
        }
    }
};

const Suite<TestSlices> slicesSuite("slices");

} // namespace tickscope

#include "tst_slices.moc"
