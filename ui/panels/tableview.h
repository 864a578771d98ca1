#pragma once

#include "panels/csvexporter.h"
#include "panels/rowsearch.h"
#include "panels/tablemodel.h"
#include "workspace/session.h"

#include <QAction>
#include <QList>
#include <QString>
#include <QTimer>
#include <QWidget>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

class QLabel;
class QLineEdit;
class QPushButton;
class QSplitter;
class QTableView;
class QToolBar;

namespace tickscope {

class TotalLine;

/// Shows any Table: sorts, filters, folds, copies and exports it.
class TableView : public QWidget, public CsvExporter {
    Q_OBJECT

public:
    explicit TableView(Session& session, QWidget* parent = nullptr);

    const TablePointer& table() const { return m_model.content().table; }

    /// `caption` says what the table covers. With no table, it says why there is none.
    void setTable(TablePointer table, const QString& caption);

    /// Greys the rows out, unless the next table comes before the eye could notice.
    void markStale();

    QAction* addControl(QWidget* control);

    /// Where there is height enough, a widget that needs width goes beneath the rows instead.
    enum class Side : std::uint8_t { Right, RightOrBelow };

    /// `width` is in percent of the width of the rows.
    void setSideWidget(QWidget* widget, int width, Side side = Side::Right);

    /// Here and in the signals, a row is the table's, not the view's.
    std::optional<std::uint32_t> currentRow() const;

    /// Selects the row if it is shown, and otherwise none. It sends no signal.
    void setCurrentRow(std::optional<std::uint32_t> row);
    void scrollToRow(std::uint32_t row);

    /// Selects the table's first row without a signal, as what is shown while the user has chosen none.
    void selectStandIn();

    /// The row at the top of the view's order. Unset if none is shown.
    std::optional<std::uint32_t> firstRow() const;

    /// For a Job to search. Its answer holds until the next rowsShown().
    ShownRows shownRows() const { return {m_model.content(), currentRow()}; }

    /// Does nothing while the table is not up to date.
    void exportCsv() override;

signals:
    /// Sent after setTable(), and after each sorting or filtering.
    void rowsShown();
    void rowChosen(std::uint32_t row);
    void rowActivated(std::uint32_t row);

protected:
    void keyPressEvent(QKeyEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;

private:
    void setUpRows();
    void setUpLabels();
    void createTools();
    void layOut();
    void arrange();
    void present(TableModel::Content content, const std::vector<Total>& totals);
    bool showsComparison() const;
    void placeSideWidget();
    void showSortIndicator();
    void enableOutput(bool isEnabled);
    QString whyNoRows() const;
    QString footerText() const;
    void orderColumns();
    int widthToFit(int column) const;
    void fitColumns();
    void sortBy(int column);
    void toggleFold(int shownRow);
    void copy();

    Session& m_session;
    TableModel m_model;

    /// The model has the table before this one until it is arranged.
    TablePointer m_latest;

    QString m_caption;
    Arrangement m_arrangement;

    /// The columns that the sort column is one of. They outlast a time with no table, as the sorting does.
    std::vector<std::string> m_columnNames;

    Job m_job;
    Job m_copyJob;
    QTimer m_staleTimer;
    QToolBar* m_tools;
    QLineEdit* m_filter;

    QAction* m_copyAction = nullptr;
    QAction* m_exportAction = nullptr;
    QSplitter* m_splitter;
    QTableView* m_view;
    TotalLine* m_total;
    QLabel* m_footer;

    /// Says why there are no rows, in their place.
    QLabel* m_remark;
    QPushButton* m_widen;

    Side m_side = Side::Right;
    int m_sideWidth = 0;
    bool m_isSplitByUser = false;

    /// Set while the selection is changed by code, which is no choice of the user's.
    bool m_isQuiet = false;
    bool m_isStandIn = false;
};

} // namespace tickscope
