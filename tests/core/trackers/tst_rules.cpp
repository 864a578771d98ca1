#include "analysis/events/eventview.h"
#include "analysis/kernel/common.h"
#include "base/text.h"
#include "model/kernel/records.h"
#include "support/exercise.h"
#include "support/files.h"
#include "support/suite.h"
#include "support/tracepoints.h"
#include "trackers/linux/rules.h"

#include <QObject>
#include <QStringList>
#include <QTest>

#include <fmt/format.h>
#include <map>
#include <set>
#include <string>

namespace tickscope {

namespace {

/// A record's number and the word that the kernel prints for it are the same value, and so are two spellings of a
/// number or an address.
bool isSameValue(const Fields& text, std::size_t inText, const Fields& record, std::size_t inRecord)
{
    if (trimmedEnd(text.textAt(inText)) == trimmedEnd(record.textAt(inRecord)))
        return true;
    if (!record.numberAt(inRecord))
        return false;
    const bool isPointer = record.textAt(inRecord).starts_with("0x");
    if (isPointer)
        return text.addressAt(inText) == record.addressAt(inRecord);
    return text.numberAt(inText) == record.numberAt(inRecord);
}

/// Of the fields that both have.
std::string differences(EventView& textEvent, EventView& recordEvent)
{
    // The sample's records have no `print fmt` to give the words for these numbers.
    const std::set<std::string> printedAsWords{"irq_handler_exit.ret", "timerlat.context",
                                               "device_pm_callback_start.event"};
    const Fields& text = *textEvent.fields().own;
    const Fields& record = *recordEvent.fields().own;

    std::string found;
    for (std::size_t index = 0; index < text.size(); ++index) {
        const FieldName name(text.nameAt(index));
        const std::string path = fmt::format("{}.{}", recordEvent.typeName(), name.text());
        const auto inRecord = record.find(name);
        if (inRecord && !printedAsWords.contains(path) && !isSameValue(text, index, record, *inRecord))
            found += fmt::format("{}: '{}' and '{}' ", path, text.textAt(index), record.textAt(*inRecord));
    }
    return found;
}

/// "type.field" for each field that `other` has and `event` has not.
QStringList lacking(EventView& event, EventView& other)
{
    QStringList names;
    const Fields& others = *other.fields().own;
    for (std::size_t index = 0; index < others.size(); ++index) {
        const FieldName name(others.nameAt(index));
        if (!event.fields().own->has(name))
            names << QString::fromStdString(fmt::format("{}.{}", other.typeName(), name.text()));
    }
    return names;
}

/// Few tables show the priority and the last state of a single run.
QString runsOf(const Trace& trace)
{
    std::string runs;
    for (const auto& [id, cpu] : kernelRecords(trace).cpus) {
        for (const kernel::Run& run : cpu.runs.all())
            runs += fmt::format("\ncpu{} at {}: {} {:d}", id, run.start, run.priority, run.endState);
    }
    return QString::fromStdString(runs);
}

/// All that is made of a trace: its tables, the kinds of its problems, its runs, and its rows with their counters.
QString readingOf(const TracePointer& trace)
{
    QString reading = allTablesOf(trace) + rowsOf(trace, "problems", "kind,count") + runsOf(*trace);
    for (const Row& row : trace->rows) {
        reading += '\n' + QString::fromStdString(row.path());
        for (std::size_t number = 0; row.counter && number < row.counter->size(); ++number)
            reading += '=' + QString::number(row.counter->point(number).value);
    }
    return reading;
}

} // namespace

class TestRules : public QObject {
    Q_OBJECT

private slots:
    void theSampleHasEveryRule()
    {
        const auto trace = loadBytes(everyTracepointAsDat({}), {.keepsSource = true});
        std::set<std::string> types;
        for (const NameId type : trace->events.typeNames())
            types.emplace(trace->names[type]);

        using namespace tracepoint;
        for (const auto rules : rulesBySubsystem()) {
            for (const Rule& rule : rules)
                QVERIFY2(types.contains(std::string(rule.type)), std::string(rule.type).c_str());
        }
        QCOMPARE(trace->problems.count(problem::malformedEvent), 0U);
    }

    void textAndDatGiveTheSameFields()
    {
        const auto text = loadBytes(everyTracepointAsText(), {.keepsSource = true});
        const auto dat = loadBytes(everyTracepointAsDat({}), {.keepsSource = true});
        QCOMPARE(dat->events.size(), text->events.size());

        QStringList onlyInText;
        QStringList onlyInRecord;
        EventView printed(*text);
        EventView recorded(*dat);
        for (std::size_t index = 0; index < text->events.size(); ++index) {
            printed.moveTo(index);
            recorded.moveTo(index);
            QCOMPARE(printed.typeName() == markerEvent ? "print" : printed.typeName(), recorded.typeName());
            QCOMPARE(printed.fields().flags, recorded.fields().flags);
            QCOMPARE(differences(printed, recorded).c_str(), "");
            onlyInText << lacking(recorded, printed);
            onlyInRecord << lacking(printed, recorded);
        }

        // These are what the kernel works out as it prints, and what it does not print.
        onlyInText.removeDuplicates();
        onlyInRecord.removeDuplicates();
        QCOMPARE(onlyInText.join(' '),
                 "sched_blocked_reason.iowait softirq_entry.action softirq_exit.action sys_enter.args "
                 "device_pm_callback_end.err funcgraph_exit.duration");
        QCOMPARE(onlyInRecord.join(' '),
                 "sched_blocked_reason.io_wait bprint.fmt funcgraph_exit.calltime funcgraph_exit.rettime");
    }

    void textAndDatGiveTheSameTablesAndRows()
    {
        const QString expected = readingOf(loadBytes(everyTracepointAsText()));
        VERIFY_HAS(expected, "wakelock:radio");
        VERIFY_HAS(expected, "cpu0 timerlat thread=1500");
        for (const DatLayout layout : {DatLayout{}, DatLayout{.version = 7, .isBigEndian = true, .longSize = 4}})
            QCOMPARE(readingOf(loadBytes(everyTracepointAsDat(layout))), expected);
    }

    void aDatsFastPathAgreesWithTheRules()
    {
        std::vector<std::string> files{specimens().at("trace.dat"), everyTracepointAsDat({}), sampleDat({7, true, 4}),
                                       contentOf(sourcePath("tests/data/instances.v7-zstd.dat")),
                                       contentOf(sourcePath("tests/data/field/preempted-512.dat"))};

        // Each byte of the first records in turn gets a value that no kernel would write there.
        constexpr DatLayout layout{.pageSize = 512};
        const std::string clean = sampleDat(layout);
        const std::size_t firstRecords = clean.find("acpi") / layout.pageSize * layout.pageSize;
        for (std::size_t at = firstRecords + 16; at < firstRecords + 200; ++at)
            files.emplace_back(clean)[at] = '\x9c';

        for (const std::string& file : files)
            QCOMPARE(readingOf(loadBytes(file)), readingOf(loadBytes(file, {.read = {.usesFastPath = false}})));
    }

    void aDatsFastPathKnowsEachWakeupsQueue()
    {
        const auto lastQueuesOf = [](bool usesFastPath) {
            const auto trace =
                loadBytes(contentOf(samplePath("disk.dat.xz")), {.read = {.usesFastPath = usesFastPath}});
            QList<int> queues;
            for (const kernel::Thread& thread : trace->records<kernel::Records>()->threads)
                queues.append(thread.lastQueue ? int(*thread.lastQueue) : -1);
            return queues;
        };
        QCOMPARE(lastQueuesOf(true), lastQueuesOf(false));
        QVERIFY(lastQueuesOf(true).contains(3));
    }

    void aFunctionGraphsFastPathAgreesWithTheRules()
    {
        for (const std::string& file :
             {specimens().at("function_graph"), contentOf(sourcePath("resources/samples/function-graph.txt.xz"))})
            QCOMPARE(readingOf(loadBytes(file)), readingOf(loadBytes(file, {.read = {.usesFastPath = false}})));
    }
};

const Suite<TestRules> rulesSuite("rules");

} // namespace tickscope

#include "tst_rules.moc"
