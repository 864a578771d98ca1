#include "panels/analysispanel.h"
#include "panels/histogrampane.h"
#include "support/script.h"
#include "ui/user.h"

#include <QCoreApplication>
#include <QLineEdit>
#include <QObject>
#include <QScopeGuard>
#include <QTableView>
#include <QTest>
#include <QThread>

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>

namespace tickscope {

namespace {

constexpr std::uint32_t rowCount = 5000;
constexpr std::uint32_t lastRow = rowCount - 1;
constexpr RowId firstTimelineRow = 0;
constexpr RowId secondTimelineRow = 1;

/// The GUI thread may ask about the row that is chosen, but not go through the table.
constexpr int fewLinks = 10;

std::atomic<int> linksOnGuiThread = 0;
std::atomic<int> linksElsewhere = 0;
std::atomic<bool> isHeldUp = false;

/// Only the last two rows lead anywhere, so a search has to pass all the others.
class WatchedRows : public TableRows {
public:
    std::size_t size() const override { return rowCount; }
    Cells cells(std::size_t row) const override { return {integerCell(row)}; }
    bool hasDistributions() const override { return true; }
    Distribution distribution(std::size_t row, const Progress&) const override { return {std::to_string(row)}; }

    Link link(std::size_t row) const override
    {
        if (QThread::currentThread() == QCoreApplication::instance()->thread()) {
            ++linksOnGuiThread;
        } else {
            ++linksElsewhere;
            while (isHeldUp)
                QThread::msleep(1);
        }

        if (row == lastRow)
            return {.row = firstTimelineRow};
        if (row == lastRow - 1)
            return {.row = secondTimelineRow};
        return {};
    }
};

Table computeWatched(const Query&)
{
    return {.columns = {{"number", {}, Unit::Id, Role::Key}}, .rows = std::make_shared<WatchedRows>()};
}

const Analysis watchedAnalysis{
    .name = "watched",
    .title = "Watched",
    .appliesTo = [](const Trace&) { return true; },
    .compute = computeWatched,
};

struct ShownPanel {
    ShownPanel()
    {
        const TracePointer trace = Script().change(0, 0, 0, 'R', 7).change(10, 0, 7, 'S', 0).load();
        session.workspace.setTraces({{trace}}, {});
        panel.resize(800, 300);
        panel.show();
        User::settle();
        linksOnGuiThread = 0;
        linksElsewhere = 0;
    }

    ~ShownPanel() { isHeldUp = false; }

    /// -1 if no row is selected.
    int currentRow() const
    {
        const auto row = panel.findChild<TableView*>()->currentRow();
        return row ? int(*row) : -1;
    }

    QString histogramTitle() const
    {
        const auto& distribution = panel.findChild<HistogramPane*>()->distribution();
        return distribution ? QString::fromStdString(distribution->title) : "none";
    }

    Session session;
    AnalysisPanel panel{session, watchedAnalysis};
};

} // namespace

class TestRowSearch : public QObject {
    Q_OBJECT

private slots:
    void theRowOfATimelineRowIsFoundOffTheGuiThread()
    {
        ShownPanel shown;
        shown.session.selection.setRows({{0, firstTimelineRow}});
        QTRY_COMPARE(shown.currentRow(), int(lastRow));
        QVERIFY(linksOnGuiThread < fewLinks);
    }

    void theRowOfAnItemIsFoundOffTheGuiThread()
    {
        ShownPanel shown;
        shown.session.selection.setItem(Item{0, {{Script::time(0), Script::time(10)}, firstTimelineRow}});
        QTRY_COMPARE(shown.currentRow(), int(lastRow));
        QVERIFY(linksOnGuiThread < fewLinks);
    }

    void theAnswerForAnEarlierSelectionIsDropped()
    {
        ShownPanel shown;
        isHeldUp = true;
        shown.session.selection.setRows({{0, firstTimelineRow}});
        QTRY_VERIFY(linksElsewhere > 0);

        shown.session.selection.setRows({});
        isHeldUp = false;
        User::settle();
        QCOMPARE(shown.currentRow(), -1);
    }

    void aRowThatTheUserChoosesMeanwhileStays()
    {
        ShownPanel shown;
        isHeldUp = true;
        shown.session.selection.setRows({{0, firstTimelineRow}});
        QTRY_VERIFY(linksElsewhere > 0);

        shown.panel.findChild<QTableView*>()->selectRow(3);
        isHeldUp = false;
        User::settle();
        QCOMPARE(shown.currentRow(), 3);
    }

    void theRowIsKeptThroughAFilter()
    {
        ShownPanel shown;
        shown.session.selection.setRows({{0, secondTimelineRow}});
        QTRY_COMPARE(shown.currentRow(), int(lastRow - 1));

        auto* filter = shown.panel.findChild<QLineEdit*>();
        filter->setText("98");
        User::settle();
        QCOMPARE(shown.currentRow(), int(lastRow - 1));

        filter->setText("77");
        User::settle();
        QCOMPARE(shown.currentRow(), -1);

        filter->clear();
        QTRY_COMPARE(shown.currentRow(), int(lastRow - 1));
        QVERIFY(linksOnGuiThread < fewLinks);
    }

    void theHistogramCatchesUpWithRowsThatCameOutOfSight()
    {
        ShownPanel shown;
        QCOMPARE(shown.histogramTitle(), "0");

        shown.panel.hide();
        shown.panel.findChild<QLineEdit*>()->setText("77");
        User::settle();
        shown.panel.show();
        QTRY_COMPARE(shown.histogramTitle(), "77");
    }

    void theHistogramGoesWithATableThatFails()
    {
        ShownPanel shown;
        Job::setStarved(true);
        const auto feed = qScopeGuard([] { Job::setStarved(false); });
        shown.session.selection.setRange(TimeRange{Script::time(2), Script::time(4)});
        QTRY_COMPARE(shown.histogramTitle(), "none");
    }
};

const Suite<TestRowSearch> rowSearchSuite("rowsearch");

} // namespace tickscope

#include "tst_rowsearch.moc"
