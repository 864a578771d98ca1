#include "support/suite.h"
#include "table/arrangement.h"
#include "table/histogram.h"

#include <QObject>
#include <QTest>

#include <array>
#include <vector>

namespace tickscope {

class TestTable : public QObject {
    Q_OBJECT

private slots:
    void aHistogramHoldsEverySample()
    {
        Distribution samples;
        for (const std::int64_t value : {-3, 0, 7, 7, 90, 4'000'000})
            samples.samples.push_back({value});
        const Histogram histogram = makeHistogram(std::array<const Distribution*, 1>{&samples});
        std::size_t count = 0;
        for (const Histogram::Bin& bin : histogram.bins) {
            QCOMPARE(samplesIn(samples, bin).samples.size(), bin.counts[0]);
            count += bin.counts[0];
        }

        QCOMPARE(count, 6U);
        QVERIFY(histogram.isLogarithmic);
    }

    void aLoneValueHasABinWithRoundEdges()
    {
        const Distribution samples{.samples = {{61'572'000}}};
        const Histogram histogram = makeHistogram(std::array{&samples});
        QCOMPARE(histogram.bins.size(), 1U);
        QCOMPARE(histogram.bins[0].low, 60'000'000);
        QCOMPARE(histogram.bins[0].high, 65'000'000);
    }

    void rowsSortFilterAndFold()
    {
        Table table{.columns = {{"name"}, {"depth", {}, Unit::Id}, {"n", {}, Unit::Count}},
                    .layout = {.tree = TreeLayout{1, 0}}};
        table.setRows({{"cpu10", integerCell(0), integerCell(5)},
                       {"cpu2", integerCell(1), Cell()},
                       {"Other", integerCell(0), integerCell(7)}});
        using Rows = std::vector<std::uint32_t>;
        QCOMPARE(arrangeRows(table, {.sortColumn = 0, .filter = "CPU"}, {}), (Rows{1, 0}));
        QCOMPARE(arrangeRows(table, {2, true}, {}), (Rows{2, 0, 1}));
        QCOMPARE(arrangeRows(table, {.toggled = {0}}, {}), (Rows{0, 2}));
    }
};

const Suite<TestTable> tableSuite("table");

} // namespace tickscope

#include "tst_table.moc"
