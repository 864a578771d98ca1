#include "analysis/events/search.h"
#include "support/script.h"
#include "table/compare.h"

#include <QByteArray>
#include <QObject>
#include <QRegularExpression>
#include <QString>
#include <QStringList>
#include <QTest>

#include <fmt/format.h>

#include <array>
#include <string>
#include <vector>

namespace tickscope {

namespace {

/// The keys that changed, as "table:key".
QStringList changesBetween(const TraceScope& before, const TraceScope& after)
{
    QStringList keys;
    for (const Analysis* analysis : comparableAnalyses(analyses(), before, after)) {
        const Table table =
            compareSideBySide(computeTable(*analysis, before, {}, {}), computeTable(*analysis, after, {}, {}));
        for (std::size_t row = 0; row < table.rowCount(); ++row) {
            if (const Cells cells = table.row(row); isChange(table, row))
                keys << QString::fromStdString(table.name + ':' + std::get<std::string>(cells[0]));
        }
    }
    keys.removeDuplicates();
    keys.sort();
    return keys;
}

Table compared(const char* name, const Script& before, const Script& after)
{
    const auto tableOf = [&](const Script& script) {
        return computeTable(*findAnalysis(name), {{PlacedTrace{script.load()}}, {}}, {}, {});
    };
    return compareTables(tableOf(before), tableOf(after));
}

} // namespace

class TestCompare : public QObject {
    Q_OBJECT

private slots:
    void aPlantedChangeIsFoundAndNothingElse_data()
    {
        QTest::addColumn<QString>("format");
        QTest::addColumn<QByteArray>("from");
        QTest::addColumn<QByteArray>("to");
        QTest::addColumn<QString>("expected");
        const auto add = [](const char* format, const QByteArray& from, const QByteArray& to, const char* expected) {
            QTest::newRow(format) << format << from << to << expected;
        };
        add("ftrace", "|input", "|keys", "^(calltree|functions|scenarios|merged-tree|folded):.*(input|keys)");
        add("systrace", "|input", "|keys", "^(calltree|functions|scenarios|merged-tree|folded):.*(input|keys)");
        add("trace.dat", "acpi", "gpio", "^(irqs|processes|idle-wakeups|periods):.*(acpi|gpio)");
        add("function_graph", "29.815 us", "19.815 us",
            "^(calltree|functions|merged-tree|folded):.*(__rcu_read_lock|aa_file_perm)$");
        add("ring-buffer", "<log_drop(", "<log_lost(",
            "^(calltree|functions|scenarios|problems|merged-tree|folded):.*(log_drop|log_lost|exit|call)");
        add("sof", "peak ", "peak 1", "^(sof:0-0x|sof-totals:(all cores|pipeline 0)/)");
        add("tsc", "CALL_ENTER_C\t", "CALL_ENTER_D\t", "^tsc:call/.*_[CD]$");
        add("frames", "[\"input\", 1", "[\"input\", 2", "^scopes:input$");
        add("chrome-json", "read disk", "read tape",
            "^(calltree|functions|scenarios|merged-tree|folded):.*read (disk|tape)");
    }

    void aPlantedChangeIsFoundAndNothingElse()
    {
        QFETCH(const QString, format);
        QFETCH(const QByteArray, from);
        QFETCH(const QByteArray, to);
        QFETCH(const QString, expected);
        const std::string& original = specimens().at(format.toStdString());
        const TraceScope before{{{loadBytes(original)}}};
        QCOMPARE(changesBetween(before, {{{loadBytes(original)}}}), QStringList());
        QByteArray changed = QByteArray::fromStdString(original);
        // A dump repeats the events of the one before, and only their first appearance counts.
        format == "ring-buffer" ? changed.replace(from, to) : changed.replace(changed.indexOf(from), from.size(), to);
        const QStringList changes = changesBetween(before, {{{loadBytes(changed.toStdString())}}});
        QVERIFY(!changes.isEmpty());
        for (const QString& change : changes)
            VERIFY_HAS(change, QRegularExpression(expected));
    }

    void aRowOnOneSideIsNewOrGone()
    {
        const QString rows = rowsOf(compared("irqs", Script().irq(0, 10, 0, 1).irq(90, 100, 0, 2),
                                             Script().irq(0, 15, 0, 1).irq(90, 100, 0, 3)));
        for (const char* row :
             {"irq1:dev,max_us,10.000,15.000,5.000,50.000", "irq2:dev,count,1,,,gone", "irq3:dev,count,,1,,new"})
            VERIFY_HAS(rows, row);
    }

    void threadsAreMatchedByName()
    {
        const auto rename = [](Script& script, int pid) {
            return script.event(100, 0, pid,
                                fmt::format("task_rename: pid={} oldcomm=x newcomm=pool oom_score_adj=0", pid));
        };
        Script before = Script().change(0, 0, 0, 'R', 1).change(30, 0, 1, 'S', 2).change(50, 0, 2, 'S', 0);
        Script after = Script().change(0, 0, 0, 'R', 8).change(60, 0, 8, 'S', 0);
        rename(before, 1);
        VERIFY_HAS(rowsOf(compared("processes", rename(before, 2), rename(after, 8))),
                   "thread/pool,stime_us,50.000,60.000,10.000,20.000");
    }

    void sidesOfOtherLengthsLeadWithRates()
    {
        const Table table = compared("irqs", Script().irq(0, 10, 0).irq(990, 1000, 0),
                                     Script().irq(0, 10, 0).irq(20, 30, 0).irq(3990, 4000, 0));
        VERIFY_HAS(table.note.c_str(), "differ in length");
        QVERIFY(rowsOf(table).startsWith("irq9:dev,count_per_s,2000.000,750.000"));
    }

    void peopleGetARowForEachThingAndTheLargestChangesAsSentences()
    {
        const auto side = [](int first, int second, int number) {
            return TraceScope{
                {{Script().irq(0, first, 0).irq(5000, 5000 + second, 0, number).irq(9990, 10'000, 0, 1).load()}}};
        };
        const TraceScope before = side(1000, 400, 3);
        const TraceScope after = side(3000, 200, 4);
        const Analysis& irqs = *findAnalysis("irqs");
        const Table earlier = computeTable(irqs, before, {}, {});
        const Table later = computeTable(irqs, after, {}, {});

        const Table table = compareSideBySide(earlier, later);
        QCOMPARE(rowsOf(table, "key,before_total_us,after_total_us,delta_total_us"),
                 "irq9:dev,1000.000,3000.000,2000.000\nirq3:dev,400.000,,gone\nirq4:dev,,200.000,new\n"
                 "irq1:dev,10.000,10.000,0.000");
        QCOMPARE(table.readableText(0, 3, {}), "▲ +2.000 ms (+200 %)");
        QCOMPARE(rowsOf(*table.exported), rowsOf(compareTables(earlier, later)));

        QStringList sentences;
        for (const LargeChange& change : findLargestChanges(std::array{&irqs}, before, after, {}, {}).all)
            sentences << change.sentence.c_str();
        QCOMPARE(sentences, (QStringList{"irq9:dev: total time rose from 1.000 ms to 3.000 ms (+200 %).",
                                         "irq3:dev is gone: its total time was 400.0 µs.",
                                         "irq4:dev is new: its total time is 200.0 µs."}));
        QCOMPARE(findLargestChanges(analyses(), before, before, {}, {}).note, "None of the main figures changed much.");
        VERIFY_HAS(findLargestChanges({}, before, after, {}, {}).note.c_str(), "none of the main figures in common");
    }

    void severalTracesShareOneAxis()
    {
        const std::vector<PlacedTrace> traces{{Script().irq(0, 2000, 0).load()},
                                              {Script().irq(0, 3000, 1).load(), 2'000'000}};
        const Table table = computeTable(*findAnalysis("irq-latency"), {{traces.begin(), traces.end()}, {}}, {}, {});
        QCOMPARE(rowsOf(table, "time_s,cpu"), "1.000000000,0\n1.002000000,1");
        QCOMPARE(table.columns.back().name, "source");

        const EventList events(traces, wholeRange(traces));
        QCOMPARE(events.size(), 4U);
        for (std::size_t position = 0; position < events.size(); ++position) {
            QCOMPARE(events[position].trace, position / 2);
            QCOMPARE(events.positionOf(events[position]), position);
        }
    }

    void searchAgreesWithAPlainScan()
    {
        const std::string& text = specimens().at("ftrace");
        const std::array traces{PlacedTrace{loadBytes(text)}};
        const QStringList lines = QString::fromStdString(text).split('\n');
        for (const char* word : {"render", "Render", "x", "[00", "next_prio=120", "no such thing"})
            QCOMPARE(std::ssize(search(traces, word, false, {}).hits),
                     lines.filter(word, word[0] == 'R' ? Qt::CaseSensitive : Qt::CaseInsensitive).size());
        QCOMPARE(std::ssize(search(traces, "state=[12] ", true, {}).hits),
                 lines.filter(QRegularExpression("state=[12] ")).size());
        QVERIFY(!search(traces, "vector236:local", false, {}).items.empty());
        VERIFY_HAS(failureOf([&] { search(traces, "(a{999}){999}", true, {}); }), "not a regular expression");
    }
};

const Suite<TestCompare> compareSuite("compare");

} // namespace tickscope

#include "tst_compare.moc"
