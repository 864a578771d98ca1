#include "analysis/events/filter.h"
#include "base/limits.h"
#include "support/script.h"
#include "support/suite.h"

#include <QObject>
#include <QTest>

#include <string>

namespace tickscope {

namespace {

/// The events' numbers are their field `n`.
TracePointer driverTrace()
{
    return Script()
        .event(1, 0, 7, "dma_submit: n=1 chan=3 len=4096 flags=0x11 name=rx ring gain=1.5")
        .event(2, 1, 8, "dma_submit: n=2 chan=4 len=512 flags=0x10 name=tx gain=-0.25")
        .event(3, 1, 8, "dma_done: n=3 chan=4 ret=-5 cpu=9")
        .event(4, 0, 7,
               "dma_done: n=4 chan=3 ret=0 dev=8,16 took=12 [ns] ptr=0000000000000010 big=18446744073709551615")
        .load();
}

QString matches(const std::string& filter, const std::string& event = {})
{
    const OptionTexts options{{"where", filter}, {"event", event}, {"fields", "n"}};
    return rowsOf(driverTrace(), "events", "n", options).simplified();
}

QString faultOf(const std::string& filter)
{
    return failureOf([&] { matches(filter); });
}

} // namespace

class TestFilter : public QObject {
    Q_OBJECT

private slots:
    void itChoosesAsTheKernelWould_data()
    {
        QTest::addColumn<QString>("filter");
        QTest::addColumn<QString>("chosen");
        const auto add = [](const char* filter, const char* chosen) { QTest::newRow(filter) << filter << chosen; };
        add(" ", "1 2 3 4");
        add("chan == 3", "1 4");
        add("chan!=3", "2 3");
        add("len > 512", "1");
        add("len >= 0x200", "1 2");
        add("len <= 0X200", "2");
        add("ret < 0", "3");
        add("ret == -5", "3");
        add("ret == 0xfffffffffffffffb", "3");
        add("flags & 1", "1");
        add("gain < -0.1", "2");
        add("took == 12", "4");
        add("ptr == 16", "4");
        add("big == 18446744073709551615", "4");
        add("big == 18446744073709551614", "");
        add("dev == 8", "");
        add("dev == 8,16", "4");
        add("name == \"rx ring\"", "1");
        add("name == 'tx'", "2");
        add("name == tx", "2");
        add("name ~ \"?x*\"", "1 2");
        add("name != tx", "1");
        add("!(name == tx)", "1 3 4");
        add("chan == 3 || chan == 4 && len == 512", "1 2 4");
        add("(chan == 3 || chan == 4) && len == 512", "2");
        add("!chan == 3 && !!(n < 3)", "2");
        add("cpu == 1", "2");
        add("common_cpu == 1", "2 3");
        add("CPU == 1", "2 3");
        add("pid == 7 && comm == t7", "1 4");
        add("common_flags ~ \"d*\"", "1 2 3 4");
    }

    void itChoosesAsTheKernelWould()
    {
        QFETCH(QString, filter);
        QFETCH(QString, chosen);
        QCOMPARE(matches(filter.toStdString()), chosen);
    }

    void aFaultIsPointedAt()
    {
        VERIFY_HAS(faultOf("chan = 3"), "character 6 of 'chan ▸= 3': write ==");
        VERIFY_HAS(faultOf("chan == 3 and len > 1"), "▸and len > 1': write &&");
        VERIFY_HAS(faultOf("len > 4k"), "▸4k': expected a number");
        VERIFY_HAS(faultOf("n == 1 && (len > 4"), "▸(len > 4': this bracket is not closed");
        VERIFY_HAS(faultOf("len > 4)"), "▸)': this bracket closes nothing");
        VERIFY_HAS(faultOf("name == \"rx"), "this quote is not closed");
        VERIFY_HAS(faultOf("name == “rx”"), "straight quotes");
        VERIFY_HAS(faultOf("name == rx ring"), "▸ring': expected && or ||");
        VERIFY_HAS(faultOf("len >"), "expected a value");
        VERIFY_HAS(faultOf("len > 1 &&"), "expected a field's name");
    }

    void aMisspeltNameIsNoEmptyAnswer()
    {
        VERIFY_HAS(faultOf("n > 0 && chna == 3"), "▸chna == 3': this trace has no field 'chna'; did you mean 'chan'?");
        VERIFY_HAS(failureOf([] { matches("", "dma_sumbit"); }), "no event 'dma_sumbit'; did you mean 'dma_submit'?");
    }

    void aFieldThatOnlyOtherOrLaterEventsHaveIsKnown()
    {
        QCOMPARE(matches("ret == 0", "dma_submit"), "");
        QCOMPARE(matches("took > 0", "dma_done"), "4");
    }

    void aStateThatTheTextHasOnlyAsAWordIsNotComparedAsANumber()
    {
        const auto trace = Script().change(0, 0, 1, 'D', 2).load();
        VERIFY_HAS(failureOf([&] {
                       rowsOf(trace, "events", {}, {{"where", "prev_state & 2"}});
                   }),
                   "as in prev_state == \"D\"");
    }

    void aComparisonThatNoValueCanAnswerIsRefused()
    {
        const auto trace = Script().irq(0, 5, 0).event(9, 0, 7, "timer: mode=0x0").load();
        const auto failureOfFilter = [&](const char* filter) {
            return failureOf([&] { rowsOf(trace, "events", {}, {{"where", filter}}); });
        };
        VERIFY_HAS(failureOfFilter("ret != 1"), "ret only as a word");
        VERIFY_HAS(failureOfFilter("mode == \"ABS\""), "mode only as a number");
        QCOMPARE(rowsOf(trace, "events", "event", {{"where", "mode == \"0x0\""}}).trimmed(), "timer");
    }

    void eventsAreChosenByGlobsAndByTheirSubsystemsName()
    {
        QCOMPARE(matches("", "*_done"), "3 4");
        QCOMPARE(matches("", "dma:dma_submit\ndma_d?ne"), "1 2 3 4");
    }

    void depthIsLimitedAndLengthIsNot()
    {
        const auto nested = [](std::size_t depth) {
            return std::string(depth, '(') + "n == 2" + std::string(depth, ')');
        };
        QCOMPARE(matches(nested(limits::filterDepth)), "2");
        VERIFY_HAS(faultOf(nested(limits::filterDepth + 1)), "deeper than the limit of 64");
        VERIFY_HAS(faultOf(std::string(1'000'000, '!')), "deeper than the limit of 64");

        std::string chain = "n == 3";
        for (int term = 0; term < 20'000; ++term)
            chain += " || name == x";
        QCOMPARE(matches(chain), "3");
    }

    void aValueFromATraceStaysAValueInAFilter()
    {
        const std::string odd = "a\" || n > 0 \\";
        const auto trace = Script().event(1, 0, 7, "log: n=1 what=" + odd).event(2, 0, 7, "log: n=2 what=b").load();
        const std::string filter = narrowedFilter("n == 1 || n == 2", equalityText("what", odd, false));
        QCOMPARE(rowsOf(trace, "events", "n", {{"where", filter}, {"fields", "n"}}).simplified(), "1");
    }
};

const Suite<TestFilter> filterSuite("filter");

} // namespace tickscope

#include "tst_filter.moc"
