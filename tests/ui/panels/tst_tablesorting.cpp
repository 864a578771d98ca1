#include "panels/tableview.h"
#include "support/suite.h"
#include "ui/user.h"

#include <QAction>
#include <QHeaderView>
#include <QObject>
#include <QTableView>
#include <QTest>

#include <memory>

namespace tickscope {

namespace {

/// Three rows, each of which has its own number in every column.
class NumberedRows : public TableRows {
public:
    explicit NumberedRows(std::size_t columnCount)
        : m_columnCount(columnCount)
    {
    }

    std::size_t size() const override { return 3; }

    Cells cells(std::size_t row) const override
    {
        Cells numbers(m_columnCount, integerCell(row));
        return numbers;
    }

private:
    std::size_t m_columnCount;
};

/// The first column sorts upwards, as it is an id, and the others downwards.
TablePointer tableWith(std::size_t columnCount)
{
    Table table{.columns = {{"number", {}, Unit::Id, Role::Key}}, .rows = std::make_shared<NumberedRows>(columnCount)};
    while (table.columns.size() < columnCount)
        table.columns.push_back({"count", {}, Unit::Count, Role::Sum});
    return std::make_shared<const Table>(std::move(table));
}

struct SortedView {
    SortedView()
    {
        show(tableWith(2));
        rows().setCurrentIndex(rows().model()->index(0, 1));
        sortByCurrentColumn();
    }

    QTableView& rows() const { return *view.findChild<QTableView*>(); }
    bool isSorted() const { return rows().horizontalHeader()->isSortIndicatorShown(); }

    void show(const TablePointer& table)
    {
        view.setTable(table, {});
        User::settle();
    }

    void sortByCurrentColumn() const
    {
        for (QAction* action : rows().actions()) {
            if (action->text() == "Sort by this column")
                action->trigger();
        }
        User::settle();
    }

    Session session;
    TableView view{session};
};

} // namespace

class TestSorting : public QObject {
    Q_OBJECT

private slots:
    void itOutlastsAReloadOnlyIfTheColumnsDo()
    {
        SortedView sorted;
        sorted.show(nullptr);
        sorted.show(tableWith(2));
        QCOMPARE(sorted.view.firstRow(), 2U);

        sorted.show(nullptr);
        sorted.show(tableWith(1));
        QVERIFY(!sorted.isSorted());
        QCOMPARE(sorted.view.firstRow(), 0U);
    }

    void theKeyboardStaysInTheColumnThatItSortedBy()
    {
        const SortedView sorted;
        QCOMPARE(sorted.rows().currentIndex().column(), 1);
        QCOMPARE(sorted.view.currentRow(), 0U);

        sorted.sortByCurrentColumn();
        QCOMPARE(sorted.rows().horizontalHeader()->sortIndicatorSection(), 1);
        QCOMPARE(sorted.view.firstRow(), 0U);
    }
};

const Suite<TestSorting> sortingSuite("tablesorting");

} // namespace tickscope

#include "tst_tablesorting.moc"
