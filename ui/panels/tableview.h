#pragma once

#include "panels/tablemodel.h"
#include "workspace/session.h"

#include <QAction>
#include <QList>
#include <QString>
#include <QTimer>
#include <QWidget>

#include <cstdint>
#include <functional>
#include <optional>

class QLabel;
class QLineEdit;
class QSplitter;
class QTableView;
class QToolBar;

namespace tickscope {

class TotalLine;

/// Shows any Table: sorts, filters, folds, copies and exports it.
class TableView : public QWidget {
    Q_OBJECT

public:
    explicit TableView(Session& session, QWidget* parent = nullptr);

    const TablePointer& table() const { return m_model.content().table; }
    /// `caption` says what it covers. With no table, it says why there is none.
    void setTable(TablePointer table, const QString& caption);
    /// Greys the rows out, unless the next table comes before the eye could notice.
    void markStale();
    void addControl(QWidget* control);
    void setSideWidget(QWidget* widget, int stretch);

    /// A row of the table, not of the view.
    std::optional<std::uint32_t> currentRow() const;
    /// Selects the first row that `matches`, or none, and tells no one.
    void selectRow(const std::function<bool(std::uint32_t row)>& matches);

    void scrollToMarkedRow();

    /// Does nothing while the table is not up to date.
    void exportCsv();

signals:
    /// After setTable(), and after each sorting or filtering.
    void rowsShown();
    void rowChosen(std::uint32_t row);
    void rowActivated(std::uint32_t row);

protected:
    void keyPressEvent(QKeyEvent* event) override;

private:
    void createTools();
    void arrange();
    void present(TableModel::Content content, const Cells& total);
    void explainRows();
    void orderColumns();
    void fitColumns();
    void sortBy(int column);
    void toggleFold(int shownRow);
    std::optional<int> findShownRow(const std::function<bool(std::uint32_t row)>& matches) const;
    void copy();

    Session& m_session;
    TableModel m_model;
    TablePointer m_latest;
    QString m_caption;
    Arrangement m_arrangement;
    Job m_job;
    Job m_copyJob;
    QTimer m_staleTimer;
    QToolBar* m_tools;
    QLineEdit* m_filter;

    QList<QAction*> m_outputActions;
    QSplitter* m_splitter;
    QTableView* m_view;
    TotalLine* m_total;
    QLabel* m_footer;
    /// Says why there are no rows, in their place.
    QLabel* m_remark;
    bool m_isQuiet = false;
};

} // namespace tickscope
