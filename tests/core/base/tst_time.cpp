#include "base/errors.h"
#include "base/time.h"
#include "support/files.h"
#include "support/suite.h"

#include <QObject>
#include <QTest>

namespace tickscope {

class TestTime : public QObject {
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
        QCOMPARE(formatValue(1'850'000, ValueUnit::Kilohertz), "1.85 GHz");
    }
};

const Suite<TestTime> timeSuite("time");

} // namespace tickscope

#include "tst_time.moc"
