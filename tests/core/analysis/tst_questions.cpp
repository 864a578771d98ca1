#include "analysis/events/eventlist.h"
#include "analysis/events/partners.h"
#include "support/script.h"
#include "support/suite.h"

#include <QObject>
#include <QTest>

#include <fmt/format.h>

#include <string>

namespace tickscope {

namespace {

Script transfers()
{
    Script script;
    script.event(0, 0, 7, "dma_submit: chan=1 cookie=10 len=100")
        .event(10, 0, 7, "dma_submit: chan=2 cookie=11 len=300")
        .event(40, 1, 8, "dma_done: chan=2 id=0xb cookie=11")
        .event(100, 1, 8, "dma_done: chan=1 id=0xa cookie=10")
        .event(200, 0, 7, "dma_submit: chan=1 cookie=12 len=200")
        .event(205, 1, 8, "dma_done: chan=1 id=0xc cookie=12");
    return script;
}

QString latencyOf(const TracePointer& trace, OptionTexts options, std::optional<TimeRange> range = {})
{
    options.insert(options.begin(), {{"begin", "dma_submit"}, {"end", "dma_done"}});
    return rowsOf(trace, "pair-latency", "key,count,total_us,max_us,unmatched", options, range).simplified();
}

} // namespace

class TestQuestions : public QObject {
    Q_OBJECT

private slots:
    void typesHaveTheirCountsRatesAndFields()
    {
        const TimeRange range{Script::time(0), Script::time(100)};
        QCOMPARE(rowsOf(transfers().load(), "event-types", {}, {}, range).simplified(),
                 "dma_done,2,20000.000,chan id cookie dma_submit,2,20000.000,chan cookie len");
    }

    void aFieldHasTheStatisticsOfItsSamples()
    {
        const auto trace = transfers().load();
        QCOMPARE(rowsOf(trace, "field", {}, {{"field", "len"}}).simplified(),
                 "all,3,100.000,200.000,300.000,200.000,300.000,600.000");
        QCOMPARE(rowsOf(trace, "field", "key,count,mean", {{"field", "len"}, {"by", "chan"}}).simplified(),
                 "1,2,150.000 2,1,300.000");
        const TimeRange late{Script::time(10), Script::time(205)};
        QCOMPARE(rowsOf(trace, "field", "sum", {{"field", "len"}, {"where", "chan == 1"}}, late).simplified(),
                 "200.000");
    }

    void aFieldOfWordsOrOfAnotherEventIsRefused()
    {
        const auto trace = transfers().change(300, 0, 7, 'S', 0).load();
        VERIFY_HAS(failureOf([&] { rowsOf(trace, "field", {}, {{"field", "prev_state"}}); }), "holds no numbers");
        VERIFY_HAS(failureOf([&] {
                       rowsOf(trace, "field", {}, {{"event", "dma_done"}, {"field", "len"}});
                   }),
                   "dma_done has no field 'len'");
    }

    void commasAndQuotesAreNoPartOfAValue()
    {
        Script script;
        script.event(0, 0, 7, "job: ring=gfx, seqno=5; dev=8,0").event(1, 0, 7, "mmc: cmd=25,addr=0x10,size=8");
        script.event(2, 0, 7, "open: (do_open+0x0/0x40) name=\"/a b=c\" n=2");
        const auto trace = script.load();
        const auto valuesOf = [&](const char* event, const char* fields) {
            return rowsOf(trace, "events", fields, {{"event", event}, {"fields", fields}}).trimmed();
        };
        QCOMPARE(valuesOf("job", "ring,seqno"), "gfx,5");
        VERIFY_HAS(valuesOf("job", "dev"), "8,0");
        QCOMPARE(valuesOf("mmc", "cmd,addr,size"), "25,0x10,8");
        QCOMPARE(valuesOf("open", "name,n"), "/a b=c,2");
    }

    void aFieldIsInHexIfAnyOfItsValuesIs()
    {
        const auto trace = Script().event(0, 0, 7, "a: st=10 to=C1").event(1, 0, 7, "a: st=1f to=C2").load();
        QCOMPARE(rowsOf(trace, "field", "count,min,max", {{"field", "st"}}).trimmed(), "2,16.000,31.000");
        VERIFY_HAS(failureOf([&] { rowsOf(trace, "field", {}, {{"field", "to"}}); }), "holds no numbers");
    }

    void valuesInTwoUnitsAreNotSummedUp()
    {
        const auto trace = Script().event(0, 0, 7, "a: lat=5ms").event(1, 0, 7, "a: lat=700us").load();
        VERIFY_HAS(failureOf([&] { rowsOf(trace, "field", {}, {{"field", "lat"}}); }), "in ms and in us");
        QCOMPARE(rowsOf(trace, "field", "max", {{"field", "lat"}, {"where", "lat ~ \"*ms\""}}).trimmed(), "5.000");
    }

    void aPointerThatTheKernelHidIsNoKey()
    {
        Script script;
        script.event(0, 0, 7, "dma_submit: desc=(____ptrval____)").event(9, 0, 7, "dma_done: desc=(____ptrval____)");
        VERIFY_HAS(failureOf([&] { latencyOf(script.load(), {{"key", "desc"}}); }), "nohash-ptr");
    }

    void aSyscallsFlagsMayBeWords()
    {
        Script script;
        script.event(0, 0, 7, "sys_openat(dfd: 3, filename: 7ffd00000010, flags: O_RDONLY|O_CLOEXEC, mode: 1b6)");
        QCOMPARE(rowsOf(script.load(), "events", "filename,flags,mode", {{"fields", "filename,flags,mode"}}).trimmed(),
                 "0x7ffd00000010,O_RDONLY|O_CLOEXEC,438");
    }

    void pairsAreMatchedByTheirKeys()
    {
        const auto trace = transfers().load();
        QCOMPARE(latencyOf(trace, {{"key", "cookie"}}), "all,3,135.000,100.000,0");
        QCOMPARE(latencyOf(trace, {{"key", "chan, cookie=id"}, {"by", "chan"}}),
                 "1,2,105.000,100.000,0 2,1,30.000,30.000,0");
        QCOMPARE(rowsOf(trace, "pairs", {}, {{"begin", "dma_submit"}, {"end", "dma_done"}, {"key", "chan,cookie"}})
                     .section('\n', 1, 1),
                 "1.000010000,30.000,2,11,t7,7");

        // The ends are another thread's.
        QCOMPARE(latencyOf(trace, {}), "all,0,0.000,,3");
    }

    void aPairCountsWhereItBeginsAndIsNotClipped()
    {
        const TimeRange range{Script::time(0), Script::time(5)};
        QCOMPARE(latencyOf(transfers().load(), {{"key", "cookie"}}, range), "all,1,100.000,100.000,0");
    }

    void aSecondBeginReplacesTheFirstAndALoneEndIsIgnored()
    {
        Script script;
        script.event(0, 0, 7, "dma_done: c=1").event(10, 0, 7, "dma_submit: c=1").event(20, 0, 7, "dma_submit: c=1");
        script.event(25, 0, 7, "dma_done: c=1").event(30, 0, 7, "dma_done: c=1").event(40, 0, 7, "dma_submit: c=1");
        QCOMPARE(latencyOf(script.load(), {}), "all,1,5.000,5.000,2");
    }

    void theEndOfARejectedBeginClosesNoEarlierOne()
    {
        Script script;
        script.event(0, 0, 7, "dma_submit: len=9").event(50, 0, 7, "dma_submit: len=1").event(60, 0, 7, "dma_done: ");
        QCOMPARE(latencyOf(script.load(), {{"where", "len > 5"}}), "all,0,0.000,,1");
    }

    void idleTasksOfTwoCpusAreTwoThreads()
    {
        Script script;
        script.event(0, 0, 0, "dma_submit: ")
            .event(1, 1, 0, "dma_submit: ")
            .event(5, 0, 0, "dma_done: ")
            .event(9, 1, 0, "dma_done: ");
        QCOMPARE(latencyOf(script.load(), {}), "all,2,13.000,8.000,0");
    }

    void aPairAcrossLostEventsIsUnmatched()
    {
        std::string text = transfers().text();
        text.insert(text.rfind('\n', text.find("id=0xa")) + 1, "CPU:1 [LOST 5 EVENTS]\n");
        QCOMPARE(latencyOf(loadBytes(text), {{"key", "cookie"}}), "all,2,35.000,30.000,1");
    }

    void oneEventAsBothEndsGivesItsPeriod()
    {
        const OptionTexts options{{"begin", "dma_submit"}, {"end", "dma_submit"}};
        QCOMPARE(rowsOf(transfers().load(), "pairs", "duration_us", options).simplified(), "10.000 190.000");
    }

    void theAnswerDoesNotDependOnHowTheScanIsParted()
    {
        constexpr int pairCount = 40'000;
        std::string text;
        for (int event = 0; event < 2 * pairCount; ++event)
            text += fmt::format("t-7 [000] {}: dma_{}: cookie={} chan={}\n", formatScaled(1'000'000 + event, 6),
                                event < pairCount ? "submit" : "done", event % pairCount,
                                event < pairCount / 4 ? "a" : "b");
        QCOMPARE(latencyOf(loadBytes(text), {{"key", "cookie"}, {"by", "chan"}}),
                 "b,30000,1200000000.000,40000.000,0 a,10000,400000000.000,40000.000,0");
    }

    void jsonHasItsArgumentsAsFields()
    {
        const auto trace = loadBytes(R"([{"ph":"M","name":"thread_name","pid":1,"tid":5,"args":{"name":"io"}},
            {"ph":"X","name":"load file","pid":1,"tid":5,"ts":10,"dur":7,"args":{"file":{"size":30,"name":"a"}}},
            {"ph":"X","name":"load file","pid":1,"tid":5,"ts":20,"dur":9,"args":{"file":{"size":50,"name":"b"}}}])");
        const OptionTexts options{{"event", "load file"}, {"where", "file.size > 40"}, {"fields", "file.name,dur"}};
        QCOMPARE(rowsOf(trace, "events", {}, options).simplified(), "0.000020000,,io,5,load file,b,9");
    }

    void moreTypesThanFitSixteenBitsStayApart()
    {
        std::string text = "[";
        for (int event = 0; event < 70'000; ++event)
            text +=
                fmt::format(R"({{"ph":"i","name":"e{}","pid":1,"tid":1,"ts":{}}},)", event % 66'000, 70'000 - event);
        const auto trace = loadBytes(text + R"({"ph":"i","name":"last","pid":1,"tid":1,"ts":80000}])");
        QCOMPARE(rowsOf(trace, "events", "time_s", {{"event", "e3\ne4001\nlast"}}).simplified(),
                 "0.003997000 0.065999000 0.069997000 0.080000000");
    }

    void aMarkersTextHasFieldsUnderEitherName()
    {
        const auto trace = Script().event(0, 0, 7, "tracing_mark_write: queued depth=4").load();
        for (const char* name : {"print", "tracing_mark_write"})
            QCOMPARE(rowsOf(trace, "field", "max", {{"event", name}, {"field", "depth"}}).simplified(), "4.000");
    }

    void aCountersMeanIsOverTime()
    {
        Script script;
        script.event(0, 0, 7, "tracing_mark_write: C|7|depth|10")
            .event(90, 0, 7, "tracing_mark_write: C|7|depth|110")
            .event(100, 0, 7, "end: ");
        QCOMPARE(rowsOf(script.load(), "counters").simplified(), "depth,7,2,10.000,20.000,110.000");
        const TimeRange early{Script::time(20), Script::time(30)};
        QCOMPARE(rowsOf(script.load(), "counters", {}, {}, early).simplified(), "depth,7,0,10.000,10.000,10.000");
    }

    void partnersAndKeysAreGuessed()
    {
        const std::vector<PlacedTrace> traces{{transfers().irq(300, 310, 0).event(400, 0, 7, "lonely: ").load()}};
        const TypeCatalog catalog = catalogueTypes(traces, {});
        QCOMPARE(findLikelyPair(catalog, "dma_done").begin, "dma_submit");
        QCOMPARE(findLikelyPair(catalog, "irq_handler_entry").end, "irq_handler_exit");
        QCOMPARE(findLikelyPair(catalog, "lonely").end, "");
        QCOMPARE(findLikelyKey(*catalog.find("dma_submit"), *catalog.find("dma_done")), "cookie");
        QCOMPARE(findLikelyKey(*catalog.find("irq_handler_entry"), *catalog.find("irq_handler_exit")), "");
    }

    void matchesOfSeveralTracesAreListedAndLitInOrder()
    {
        const std::vector<PlacedTrace> traces{{transfers().load()}, {Script().irq(0, 50, 0).load(), 100'000}};
        const auto matches = findMatches(traces, optionsOf({{"event", "dma_done\nirq_handler_exit"}}), {});
        const TimeRange view{Script::time(0), Script::time(1000)};
        const EventList list(traces, view, matches);
        QCOMPARE(list.size(), 4U);
        QCOMPARE(list[2], (EventReference{Script::time(150), 1, 1}));
        QCOMPARE(list.positionOf(list[3]), 3U);
        QCOMPARE(matches->columnsIn(traces, view, 10), (std::vector{0, 1, 2, 1}));
    }
};

const Suite<TestQuestions> questionsSuite("questions");

} // namespace tickscope

#include "tst_questions.moc"
