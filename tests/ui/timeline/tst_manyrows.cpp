#include "support/shapes.h"
#include "ui/user.h"

#include <QAbstractBarSeries>
#include <QChartView>
#include <QLineEdit>
#include <QObject>
#include <QTest>

#include <algorithm>

namespace tickscope {

namespace {

void dropShape(User& user, std::string_view name, std::size_t events)
{
    StringOutput output;
    writeShape(name, events, output);
    user.dropBytes("shape.txt", output.text);
}

QLineEdit* rowFilterOf(const User& user)
{
    const auto fields = user.window.findChildren<QLineEdit*>();
    return *std::ranges::find(fields, "Filter the timeline's rows", &QLineEdit::accessibleName);
}

RowReference lastRowOf(const User& user)
{
    return {0, RowId(user.session.workspace.traces().front().trace->rows.size() - 1)};
}

bool isInSight(const User& user, RowReference row)
{
    const auto placed = user.timeline.scene().find(row);
    return placed && user.timeline.scene().scrollingArea().contains(1, placed->top);
}

} // namespace

/// With this many rows, the timeline lays them out on another thread.
class TestManyRows : public QObject {
    Q_OBJECT

private slots:
    void theOldRowsStayUntilTheFilteredOnesCome()
    {
        User user;
        dropShape(user, "many-threads", 12'000);
        const qsizetype count = user.rowNames().size();
        QVERIFY(count > 5000);

        const std::string name = user.session.workspace.row(lastRowOf(user)).title();
        QTest::keyClicks(rowFilterOf(user), QString::fromStdString(name));
        QCOMPARE(user.rowNames().size(), count);
        User::settle();
        QCOMPARE(user.rowNames().filter("job"), QStringList{QString::fromStdString(name)});
    }

    void aRowIsRevealedThroughAFoldAndAFilter()
    {
        User user;
        dropShape(user, "many-threads", 12'000);
        user.session.rows.toggle("0/group/Threads");
        user.type(rowFilterOf(user), "cpu");
        QVERIFY(!user.timeline.scene().find(lastRowOf(user)));

        emit user.session.selection.revealRequested(lastRowOf(user), 0);
        User::settle();
        QVERIFY(isInSight(user, lastRowOf(user)));
        QCOMPARE(rowFilterOf(user)->text(), "");
    }

    void aScrollWaitsForTheLayoutThatItIsMeantFor()
    {
        User user;
        dropShape(user, "many-threads", 12'000);
        user.type(rowFilterOf(user), "cpu");
        user.session.rows.edit([](RowArrangement::State& state) { state.filter.clear(); });
        emit user.session.rows.scrollRequested(50'000);
        User::settle();
        QCOMPARE(user.timeline.scene().scroll, 50'000);
    }

    void aFailedLayoutSaysSo()
    {
        User user;
        dropShape(user, "many-threads", 12'000);
        Job::setStarved(true);
        user.type(rowFilterOf(user), "job");
        Job::setStarved(false);
        VERIFY_HAS(user.rowNames().join('\n'), "There is not enough memory.");
    }

    void aSpanOnSharedLanesIsKnownByItsName()
    {
        User user;
        dropShape(user, "async-names", 4000);
        constexpr Nanos start = 100'000'246'000;
        user.session.viewport.jumpTo({start - 5000, start + 5000});
        user.click(user.pointAt("async markers of 1000", start + 500));
        VERIFY_HAS(user.details(), "marker:request 123");
    }

    void theChartOfThousandsOfFrequenciesHasFewSeries()
    {
        User user;
        dropShape(user, "frequencies", 40'000);
        user.table("pstates");
        const auto* chart = user.window.findChild<QWidget*>("pstates")->findChild<QChartView*>();
        const auto* bars = qobject_cast<QAbstractBarSeries*>(chart->chart()->series().value(0));
        QVERIFY(bars && bars->count() >= 16 && bars->count() < 20);
    }
};

const Suite<TestManyRows> manyRowsSuite("manyrows");

} // namespace tickscope

#include "tst_manyrows.moc"
