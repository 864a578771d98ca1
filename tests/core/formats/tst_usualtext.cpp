#include "base/text.h"
#include "formats/ftrace/tokenizer.h"
#include "support/files.h"

#include <QObject>
#include <QTest>

#include <fmt/format.h>

#include <array>
#include <random>
#include <string>

namespace tickscope {

using namespace ftrace;
using namespace kernel;

namespace {

constexpr std::array<std::string_view, 8> usualPrefixes{
    "     kworker/0:1-23      [002] d..2.   851.364507: ",
    "          <idle>-0       [117] dNh2. 12345.000001: ",
    "           <...>-4194303 (4194303) [000] ..s1 1790000000.123456789: ",
    "     Web Content-812   (-----) [001] ...1     7.364507: ",
    " sixteen-letters-99      (     12) [001] .....     7.364507: ",
    "            bash-1234  [002]     7.364507: ",
    "            bash-123456 [002]     7.364507: ",
    "    bash-1234    2d..2.     7.364507: ",
};

constexpr std::array<std::string_view, 3> usualSwitches{
    "sched_switch: prev_comm=Web Content prev_pid=812 prev_prio=120 prev_state=R+ ==> next_comm=swapper/2 next_pid=0 "
    "next_prio=9",
    "sched_switch: prev_comm= prev_pid=4194303 prev_prio=0 prev_state=D ==> next_comm=fifteen-letters next_pid=7 "
    "next_prio=139",
    "sched_switch:         kworker/0:1:23 [120] S ==> a:1 [2] b:4 [49]",
};

constexpr std::array<std::string_view, 3> usualWakes{
    "sched_waking: comm=irq/28-virtio pid=77 prio=49 target_cpu=003",
    "sched_wakeup: comm=a pid pid=77 prio=120 success=1 target_cpu=1",
    "sched_wakeup:         kworker/u8:2:51 [120] CPU:001",
};

/// The fast path leaves a text's last lines alone.
std::string padded(const std::string& lines)
{
    return lines + std::string(1000, '#') + '\n';
}

std::string describe(const Event& event, const NameTable& names)
{
    const Context& context = event.context;
    std::string text = fmt::format("{} {} {} pid {} tgid {} '{}' cpu {} level {} payload {}", event.time, event.place,
                                   names[event.type], context.pid, context.tgid, names[context.task], context.cpu,
                                   int(context.level), event.payload.index());
    if (const auto* change = std::get_if<Switch>(&event.payload)) {
        text += fmt::format(" '{}' {} {} {} '{}' {} {}", names[change->prevName], change->prevPid, change->prevPriority,
                            change->prevState, names[change->nextName], change->nextPid, change->nextPriority);
    } else if (const auto* wake = std::get_if<Wake>(&event.payload)) {
        text += fmt::format(" '{}' {} {} {} {} {}", names[wake->name], wake->pid, wake->priority, int(wake->kind),
                            wake->success, wake->targetCpu.value_or(loggingCpu));
    }
    return text;
}

/// By the number of the line.
std::map<std::uint32_t, std::string> eventsOf(const std::string& text, bool usesFastPath)
{
    NameTable names;
    EventBatch batch;
    Tokenizer(names, {}, usesFastPath).tokenize({{text.begin(), text.end()}, text.size()}, batch);
    std::map<std::uint32_t, std::string> events;
    for (const Event& event : batch.events)
        events[event.line] = describe(event, names);
    return events;
}

void damage(std::string& line, std::mt19937& random)
{
    static const std::vector<std::string_view> pieces = split(
        "0|9|123456789|-|-1 | |\t|=|:|.|[|]|(|)|#|/|h|s|R|+|us|0x| pid=1| ==> |\r|\xff|ARRAY[|;|\\n\\| (1)|task ", '|');
    const std::size_t at = random() % line.size();
    const std::string_view piece = pieces[random() % pieces.size()];
    switch (random() % 4) {
    case 0:
        line.erase(at, 1 + random() % 3);
        break;
    case 1:
        line.insert(at, piece);
        break;
    case 2:
        line.replace(at, piece.size(), piece);
        break;
    default:
        line.resize(std::max(at, line.size() - random() % 8));
    }
}

} // namespace

class TestUsualText : public QObject {
    Q_OBJECT

private slots:
    void theUsualPrefixesAreTaken()
    {
        for (const std::string_view prefix : usualPrefixes) {
            const std::string text = padded(fmt::format("{}x: y\n", prefix));
            const std::string_view line = before(text, "\n");
            NameTable names;
            UsualText usual(names);
            usual.scan(text);
            usual.learnFrom(line, parsePrefix(line).value());

            Event event;
            QVERIFY(usual.canRead(line));
            QVERIFY2(usual.readPrefix(line, event) == "x: y", text.c_str());
        }
    }

    void theUsualBodiesAreTaken()
    {
        const auto isTaken = [](std::string_view body, auto read) {
            const std::string text = padded(fmt::format("{}{}\n", usualPrefixes.front(), body));
            NameTable names;
            UsualText usual(names);
            usual.scan(text);
            Event event;
            return (usual.*read)(std::string_view(text).substr(usualPrefixes.front().size(), body.size()), event);
        };
        for (const std::string_view body : usualSwitches)
            QVERIFY(isTaken(body, &UsualText::readSwitch));
        for (const std::string_view body : usualWakes)
            QVERIFY(isTaken(body, &UsualText::readWake));
    }

    /// Each damaged line follows a whole one, whose columns the fast path then expects.
    void damagedLinesAreReadAsTheRulesReadThem()
    {
        std::mt19937 random(1);
        std::string text;
        for (int round = 0; round < 60'000; ++round) {
            const auto& bodies = random() % 2 == 0 ? usualSwitches : usualWakes;
            std::string line(usualPrefixes[random() % usualPrefixes.size()]);
            line += bodies[random() % bodies.size()];
            text += line + '\n';
            for (auto faults = 1 + random() % 3; faults > 0; --faults)
                damage(line, random);
            text += line + '\n';
        }
        text = padded(text);

        auto fast = eventsOf(text, true);
        const auto plain = eventsOf(text, false);
        const std::vector<std::string_view> lines = split(text, '\n');
        for (const auto& [line, event] : plain) {
            if (fast[line] != event)
                QFAIL(fmt::format("{}\nfast:  {}\nplain: {}", lines[line - 1], fast[line], event).c_str());
        }
        QCOMPARE(fast.size(), plain.size());
    }
};

const Suite<TestUsualText> usualTextSuite("usualtext");

} // namespace tickscope

#include "tst_usualtext.moc"
