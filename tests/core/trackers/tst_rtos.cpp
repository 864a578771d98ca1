#include "support/commandtest.h"
#include "support/ctfwriter.h"
#include "support/rtossimulation.h"
#include "support/systemviewwriter.h"
#include "support/tracexwriter.h"

#include <fmt/format.h>

#include <QObject>
#include <QString>
#include <QTest>
#include <string>

namespace tickscope {

namespace {

constexpr std::uint64_t low = 0x20000100;
constexpr std::uint64_t high = 0x20000200;

SystemViewWriter twoTasks(std::string_view description = "O=FreeRTOS")
{
    SystemViewWriter writer(description);
    writer.task(low, "low", 1).task(high, "high", 700);
    return writer;
}

class Unrecorded : public RtosRecorder {
    void enter(const SimulatedInterrupt&) override {}
    void exit(const SimulatedInterrupt&) override {}
    void run(const SimulatedTask*) override {}
    void ready(const SimulatedTask&) override {}
    void give(const SimulatedObject&) override {}
    void wait(const SimulatedTask&, const SimulatedTask*) override {}
    void beginWork(const SimulatedTask&) override {}
    void endWork(const SimulatedTask&) override {}
};

} // namespace

class TestRtos : public CommandTest {
    Q_OBJECT

private slots:
    void everyFormatAgreesWithTheSimulationsBooks()
    {
        constexpr std::uint64_t length = 300'000;
        Unrecorded nobody;
        const auto books = simulateRtos(length, nobody);
        QCOMPARE(books.size(), 5U);

        const LoadRequest inMicros{.read = {.options = optionsOf({{"clock-hz", "1000000"}})}};
        for (const TracePointer& trace :
             {loadBytes(simulatedSystemView(length)), loadBytes(tarOf(simulatedZephyr(length))),
              loadBytes(simulatedTraceX(length).bytes(), inMicros)}) {
            const QString times = rowsOf(trace, "processes", "comm,stime_us,blocked_us");
            const QString responses = rowsOf(trace, "response-times", "comm,max_us");
            for (const auto& [task, own] : books) {
                VERIFY_HAS(times, fmt::format("{},{}.000,{}.000", task, own.ownTime, own.blockedTime).c_str());
                VERIFY_HAS(responses, fmt::format("{},{}.000", task, own.longestResponse).c_str());
            }
            const QString objects = rowsOf(trace, "blocked-on", "comm,object");
            VERIFY_HAS(objects, trace->format == "ctf" ? "motor,msgq 0x20000100" : "motor,pwm period");
        }
    }

    void aSwitchLeavesAnInterruptOpen()
    {
        const auto trace =
            loadBytes(twoTasks().run(0, low).enter(100, 15).ready(110, high).run(120, high).exit(150).idle(400).bytes);
        QCOMPARE(rowsOf(trace, "processes", "comm,stime_us,interrupted_us"),
                 "high,250.000,30.000\nlow,100.000,20.000\nirq15,50.000,0.000");
        QCOMPARE(rowsOf(trace, "wakeups", "comm,waker,latency_us"), "high,irq15,10.000");
    }

    void theSystemSaysWhichPriorityIsTheMoreUrgent()
    {
        const auto inversionsIn = [](std::string_view system) {
            const auto trace = loadBytes(twoTasks(system).run(0, low).ready(100, high).run(600, high).idle(700).bytes);
            return rowsOf(trace, "inversions", "comm,prio");
        };
        QCOMPARE(inversionsIn("O=FreeRTOS V10.4"), "high,700");
        QCOMPARE(inversionsIn("O=Zephyr"), "");
        QCOMPARE(inversionsIn("O=our own"), "");
    }

    void aResponseLastsThroughPreemptionUntilTheBlock()
    {
        SystemViewWriter writer = twoTasks();
        writer.idle(0).ready(100, low).run(110, low).ready(200, high).run(210, high).block(500, high).run(510, low);
        writer.block(700, low).idle(710).ready(1100, low).run(1110, low).block(1200, low).idle(1210);
        const auto trace = loadBytes(writer.bytes);
        const OptionTexts deadline{{"deadline", "low=500us"}};
        QCOMPARE(rowsOf(trace, "response-times", "comm,count,max_us,min_us,misses", deadline),
                 "low,2,600.000,100.000,1\nhigh,1,300.000,300.000,");
        QCOMPARE(rowsOf(trace, "deadlines", "kind,misses", deadline), "response,1");
    }

    void onlyATaskThatIsStillReadyIsOverdue()
    {
        const auto missesIfNext = [](std::uint64_t next) {
            SystemViewWriter writer = twoTasks();
            writer.run(0, high).block(50, high).idle(50).ready(100, low).run(110, low);
            if (next == high)
                writer.ready(200, high).run(200, high);
            else
                writer.idle(200);
            const auto trace = loadBytes(writer.enter(9000, 15).exit(9001).bytes);
            return rowsOf(trace, "response-times", "comm,misses", {{"deadline", "low=500us"}});
        };
        QCOMPARE(missesIfNext(high), "low,1");
        QCOMPARE(missesIfNext(0), "");
    }

    void aReadyShowsThatATaskHadBlocked()
    {
        SystemViewWriter writer = twoTasks();
        writer.run(0, high).run(100, low).ready(900, high).run(950, high).run(1000, low);
        QCOMPARE(rowsOf(loadBytes(writer.bytes), "processes", "comm,waiting_us,blocked_us"),
                 "low,50.000,0.000\nhigh,50.000,800.000");
    }

    void aBlockIsNamedOnlyAsFarAsTheRecordingProves()
    {
        constexpr std::uint64_t queue = 0x20000800;
        constexpr std::uint64_t send = 90;
        constexpr std::uint64_t receive = 92;
        SystemViewWriter writer = twoTasks();
        writer.add(0, systemview::NameResource, {queue}, "frames");
        writer.run(0, high).block(10, high).run(10, low).add(100, send, {queue}).ready(100, high).run(110, high);
        writer.add(120, receive, {queue}).block(200, high).run(200, low).enter(500, 15).ready(510, high).exit(520);
        writer.run(520, high).idle(600);
        const QString recording = file("blocks.SVDat", writer.bytes);
        file("SYSVIEW_FreeRTOS.txt", simulatedApiNames());

        const Outcome outcome = runCli({"report", recording, "--table", "blocked-on", "--format", "csv"});
        VERIFY_HAS(outcome.output, "high,536871424,frames,1,90.000");
        VERIFY_HAS(outcome.output, "high,536871424,after xQueueReceive on frames,1,310.000");
    }

    void anInterruptWithNoNumberNestsInItself()
    {
        ZephyrWriter writer;
        writer.thread(0, ZephyrWriter::SwitchedIn, low, "main").add(100, ZephyrWriter::IsrEnter);
        writer.add(120, ZephyrWriter::IsrEnter).add(130, ZephyrWriter::IsrExit).add(200, ZephyrWriter::IsrExit);
        writer.thread(1000, ZephyrWriter::SwitchedOut, low, "main");
        const auto trace = loadBytes(tarOf(writer.files()));
        QCOMPARE(rowsOf(trace, "processes", "comm,stime_us,count"), "main,900.000,1\nisr,100.000,2");
        QCOMPARE(rowsOf(trace, "problems"), "");
    }

    void theLateTaskIsExplainedInTheSystemsWords()
    {
        const QString sample = samplePath("freertos.SVDat");
        VERIFY_HAS(runCli({"report", sample, "--table", "findings"}).output, "logger:0x20003000");
        const Outcome explained = runCli({"report", sample, "--table", "explain", "--pid", "0x20001000"});
        VERIFY_HAS(explained.output, "logger");

        const QString page = folder().filePath("report.html");
        QCOMPARE(runCli({"report", sample, "-o", page}).status, 0);
        const QString html = QString::fromStdString(contentOf(page));
        VERIFY_HAS(html, "Zephyr and ThreadX");
        for (const char* word : {"sched_switch", "C-state", "state D,"})
            QVERIFY2(!html.contains(word), word);
    }

    void aTaskMayHaveTheAddressZero()
    {
        const auto trace = loadBytes(SystemViewWriter().task(0, "main", 1).run(0, 0).idle(100).bytes);
        VERIFY_HAS(rowsOf(trace, "thread-time", {}, {{"pid", "0x0"}}), "100.000");
    }
};

const Suite<TestRtos> rtosSuite("rtos");

} // namespace tickscope

#include "tst_rtos.moc"
