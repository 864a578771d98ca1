#include "analysis/events/eventlist.h"
#include "analysis/events/search.h"
#include "support/files.h"
#include "support/printedrecord.h"
#include "support/suite.h"

#include <QObject>
#include <QTest>

#include <array>
#include <string>

namespace tickscope {

namespace {

QString printed(const std::string& format)
{
    return QString::fromStdString(printSampleRecord(format).text);
}

bool fallsBack(const std::string& format)
{
    return printed(format).startsWith("ret=-5 dev=8388624 state=262 ");
}

} // namespace

class TestPrintFormat : public QObject {
    Q_OBJECT

private slots:
    void numbersFollowC()
    {
        QCOMPARE(printed(R"F("%d %u %x %hhu %ld", REC->ret, REC->ret, REC->ret, REC->ret, REC->ret)F"),
                 "-5 4294967291 fffffffb 251 -5");
        QCOMPARE(
            printed(
                R"F("%d,%d", ((unsigned int) ((REC->dev) >> 20)), ((unsigned int) ((REC->dev) & ((1U << 20) - 1))))F"),
            "8,16");
        QCOMPARE(printed(R"F("%d %d %d %d", 2 + 3 * 4 - 1, REC->ret / 2, REC->ret >> 1, 1 | 2 & 0)F"), "13 -2 -3 1");
        QCOMPARE(printed(R"F("%d %d %lld", REC->ret < 0, REC->ret < 1U, (u8)REC->ret)F"), "1 0 251");
        QCOMPARE(printed(R"F("%d %d %lu", REC->dev / 0, 1 << 200, sizeof(u16) + 010)F"), "0 0 10");
        QCOMPARE(printed("\"[%5d|%-5d|%05d|%#x|%*d] 100%%\", 7, 7, 7, 255, 3, 7"), "[    7|7    |00007|0xff|  7] 100%");
        QCOMPARE(printed(R"F("%x %x %x", REC->args[0], REC->args[1], REC->args[9])F"), "3 ff 0");
        QCOMPARE(printed(R"F("%llu", (unsigned long long)(((ktime_t) { .tv64 = REC->state }).tv64))F"), "262");
    }

    void aRepeatedFlagCountsOnce()
    {
        QCOMPARE(printed(R"F("%000000000000000000003d %--3d|%##x", 7, 7, 255)F"), "007 7  |0xff");
    }

    void wordsAreTheKernels()
    {
        QCOMPARE(
            printed(
                R"F("%s", __print_flags(REC->state, "|", { 1, "S" }, { (gfp_t)0x2u, "D" }, { 4, "T" }, { 0, NULL }))F"),
            "D|T|0x100");
        QCOMPARE(printed(R"F("%s", __print_symbolic(REC->ret, { 0, "OK" }, { -5, "EIO" }))F"), "EIO");
        QCOMPARE(printed(R"F("%s", __print_symbolic(REC->state, { SOME_ENUM, "WRONG" }, { 1, "ONE" }, { }))F"),
                 "0x106");
        QCOMPARE(printed(R"F("%s" "%c", REC->ret ? "failed" : "done", REC->state & 0x100 ? '+' : ' ')F"), "failed+");
        QCOMPARE(printed(R"F("%s %-4s|%.1s %s", REC->why, REC->comm, REC->comm, __get_str(path))F"),
                 "timeout dd  |d /a");
    }

    void pointersAreNamedOrFollowed()
    {
        QCOMPARE(printed(R"F("%ps %pS %p %p", REC->fn, (void *)REC->fn, REC->fn, 0)F"),
                 "probe probe+0x10 0x1010 (nil)");
        QCOMPARE(printed(R"F("%pI4 %*phD %s", REC->addr, 2, REC->addr, __print_hex(REC->addr, 99))F"),
                 "192.168.0.1 c0-a8 c0 a8 00 01");
        QCOMPARE(printed(R"F("%s %d", __print_array(REC->args, 2, 2), __get_dynamic_array_len(path))F"),
                 "{0x3,0xff} 3");
    }

    void whatOnlyTheKernelCouldPrintIsGivenRaw()
    {
        QVERIFY(fallsBack("\"%s\", xhci_decode_trb(REC->dev, \"(\", REC->ret)"));
        QVERIFY(fallsBack(R"F("%d", REC->ret == SOME_ENUM)F"));
        QVERIFY(fallsBack(R"F("%d %d", REC->ret)F"));
        QVERIFY(fallsBack(R"F("%d", REC->missing)F"));
        QVERIFY(fallsBack(R"F("%pD", REC->fn)F"));
        QVERIFY(fallsBack("\"%d, REC->ret"));
    }

    void depthIsLimited()
    {
        constexpr std::size_t deep = 100'000;
        QVERIFY(fallsBack("\"%d\", " + std::string(deep, '(') + '1' + std::string(deep, ')')));
        QVERIFY(fallsBack("\"%d\", " + std::string(deep, '~') + "REC->ret"));

        std::string sum = "\"%d\", REC->ret";
        for (std::size_t term = 0; term < deep; ++term)
            sum += "+REC->ret";
        QVERIFY(fallsBack(sum));
    }

    void aFieldHasItsWordAndItsNumber()
    {
        const QString fields = QString::fromStdString(
            printSampleRecord(R"F("%d,%d state=%s%s ==> [err=%s] half=%d", REC->dev >> 20, REC->dev & 0xfffff,
                __print_flags(REC->state & 2, "|", { 2, "D" }), REC->state & 0x100 ? "+" : "",
                __print_symbolic(REC->ret, { -5, "EIO" }), REC->ret / 2)F")
                .fields);
        for (const char* field :
             {"dev=8,16(8388624) ", "state=D+(262) ", "ret=-5(-5) ", "err=EIO(-5) ", "half=-2(-2) "})
            VERIFY_HAS(fields, field);
    }

    void aRealFileReadsAsTraceCmdPrintsIt()
    {
        const QString path = sourcePath("tests/data/instances.v7-zstd.dat");
        const auto trace = loadBytes(contentOf(path));
        const QString report = runProcess("/usr/bin/trace-cmd", {"report", "-N", "-i", path}).output.simplified();
        QVERIFY(trace->events.size() > 1000);
        for (std::size_t index = 0; index < trace->events.size(); ++index) {
            const EventDetails event = readEvent(*trace, index);
            const QString line = QString::fromStdString(event.name + ": " + event.words.text).simplified();
            QVERIFY2(report.contains(line), qPrintable(line));
        }

        const std::array traces{PlacedTrace{trace}};
        const auto sleeps = std::size_t(report.count("prev_state=S "));
        QVERIFY(sleeps > 0);
        QCOMPARE(search(traces, "prev_state=S ", false, {}).hits.size(), sleeps);
        QCOMPARE(
            findMatches(traces, optionsOf({{"where", "prev_state == S && prev_state == 1"}}), {})->byTrace[0].size(),
            sleeps);
    }
};

const Suite<TestPrintFormat> printFormatSuite("printformat");

} // namespace tickscope

#include "tst_printformat.moc"
