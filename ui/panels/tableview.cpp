#include "panels/tableview.h"

#include "common/filedialogs.h"
#include "common/strings.h"
#include "common/theme.h"
#include "export/tableformats.h"
#include "panels/celldelegate.h"
#include "panels/totalline.h"

#include <QAbstractItemView>
#include <QClipboard>
#include <QFont>
#include <QFontMetrics>
#include <QFrame>
#include <QGuiApplication>
#include <QHeaderView>
#include <QItemSelectionModel>
#include <QItemSelectionRange>
#include <QKeyEvent>
#include <QKeySequence>
#include <QLabel>
#include <QLineEdit>
#include <QModelIndex>
#include <QPalette>
#include <QScopedValueRollback>
#include <QScrollBar>
#include <QSizePolicy>
#include <QSplitter>
#include <QStringList>
#include <QTableView>
#include <QToolBar>
#include <QVBoxLayout>
#include <QWidgetList>

#include <algorithm>
#include <memory>
#include <utility>
#include <vector>

namespace tickscope {

namespace {

/// Looking for a row among more would hold up the GUI thread.
constexpr std::size_t mostSearched = 200'000;

bool haveSameColumns(const TablePointer& a, const TablePointer& b)
{
    return a && b && std::ranges::equal(a->columns, b->columns, {}, &TableColumn::name, &TableColumn::name);
}

/// Gives the keys to rows, not cells. With no row selected, Qt's own Down would pass over the first, and its Enter
/// would select none.
class RowsView : public QTableView {
protected:
    void keyPressEvent(QKeyEvent* event) override
    {
        const bool isEnter = event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter;
        const bool beginsSelection = !selectionModel()->hasSelection() && (isEnter || event->key() == Qt::Key_Down);
        if (beginsSelection)
            selectRow(std::max(0, currentIndex().row()));
        if (event->modifiers() == Qt::NoModifier && (event->key() == Qt::Key_Home || event->key() == Qt::Key_End))
            selectRow(event->key() == Qt::Key_Home ? 0 : model()->rowCount() - 1);
        else if (!beginsSelection || isEnter)
            QTableView::keyPressEvent(event);
    }
};

} // namespace

TableView::TableView(Session& session, QWidget* parent)
    : QWidget(parent)
    , m_session(session)
    , m_job([this](const QString& message) { setTable(nullptr, message); })
    , m_copyJob(session.messages.noticeOfFailure("The rows were not copied"))
    , m_tools(new QToolBar)
    , m_filter(new QLineEdit)
    , m_splitter(new QSplitter)
    , m_view(new RowsView)
    , m_total(new TotalLine(m_view->horizontalHeader(), this))
    , m_footer(new QLabel)
    , m_remark(new QLabel)
{
    auto* delegate = new CellDelegate(this);
    m_view->setModel(&m_model);
    m_view->setItemDelegate(delegate);
    m_view->setAccessibleName("Rows");
    m_view->setSelectionBehavior(QAbstractItemView::SelectRows);
    m_view->setHorizontalScrollMode(QAbstractItemView::ScrollPerPixel);
    m_view->setFrameShape(QFrame::NoFrame);
    m_view->setShowGrid(false);
    m_view->setWordWrap(false);
    m_view->setAlternatingRowColors(true);
    m_view->setTabKeyNavigation(false);
    m_view->setAutoScroll(true);
    m_view->setContextMenuPolicy(Qt::ActionsContextMenu);
    m_view->verticalHeader()->hide();
    m_view->verticalHeader()->setMinimumSectionSize(1);
    m_view->verticalHeader()->setDefaultSectionSize(fontMetrics().height() + 4);
    m_view->horizontalHeader()->setHighlightSections(false);
    m_footer->setTextFormat(Qt::PlainText);
    m_footer->setWordWrap(true);
    m_footer->setContentsMargins(5, 2, 5, 2);
    m_footer->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    m_remark->setTextFormat(Qt::PlainText);
    m_remark->setAlignment(Qt::AlignCenter);
    m_remark->setWordWrap(true);
    m_remark->setForegroundRole(QPalette::PlaceholderText);
    (new QVBoxLayout(m_view->viewport()))->addWidget(m_remark);
    createTools();

    auto* rows = new QWidget;
    for (const auto& [owner, parts] :
         {std::pair<QWidget*, QWidgetList>{rows, {m_view, m_total}}, {this, {m_tools, m_splitter, m_footer}}}) {
        auto* layout = new QVBoxLayout(owner);
        layout->setContentsMargins({});
        layout->setSpacing(0);
        for (QWidget* part : parts)
            layout->addWidget(part, part == m_view || part == m_splitter ? 1 : 0);
    }

    m_splitter->addWidget(rows);
    m_splitter->setChildrenCollapsible(false);
    setFocusProxy(m_view);

    m_staleTimer.setSingleShot(true);
    m_staleTimer.setInterval(150);
    connect(&m_staleTimer, &QTimer::timeout, this, [this] {
        m_view->viewport()->setEnabled(false);
        m_total->setEnabled(false);
        m_footer->setText("Working…");
    });
    connect(delegate, &CellDelegate::foldToggled, this, [this](int row) { toggleFold(row); });
    connect(m_view->horizontalHeader(), &QHeaderView::sectionClicked, this, &TableView::sortBy);
    connect(m_view->horizontalScrollBar(), &QScrollBar::valueChanged, m_total, qOverload<>(&QWidget::update));
    connect(m_view->selectionModel(), &QItemSelectionModel::selectionChanged, this, [this] {
        if (const auto row = currentRow(); row && !m_isQuiet)
            emit rowChosen(*row);
    });
    connect(m_view, &QTableView::activated, this, [this](const QModelIndex& index) {
        emit rowActivated(m_model.content().tableRow(std::size_t(index.row())));
    });
}

void TableView::createTools()
{
    m_filter->setPlaceholderText("Filter");
    m_filter->setAccessibleName("Filter the table");
    m_filter->setClearButtonEnabled(true);
    m_filter->setFixedWidth(fontMetrics().averageCharWidth() * 22);
    connect(m_filter, &QLineEdit::textChanged, this, [this](const QString& text) {
        m_arrangement.filter = text.toStdString();
        arrange();
    });
    const auto add = [this](const QString& text, const QKeySequence& key, auto act) {
        auto* action = new QAction(text, this);
        action->setShortcut(key);
        action->setShortcutContext(Qt::WidgetShortcut);
        connect(action, &QAction::triggered, this, act);
        m_view->addAction(action);
        return action;
    };

    m_outputActions = {add("Copy", QKeySequence::Copy, &TableView::copy),
                       add("Export CSV…", {}, &TableView::exportCsv)};
    m_outputActions[0]->setIcon(themedIcon("copy"));
    m_outputActions[0]->setToolTip("Copy the table, or the rows that are selected (Ctrl+C)");
    m_outputActions[1]->setIcon(themedIcon("export"));
    m_outputActions[1]->setToolTip("Export the table as CSV (Ctrl+E)");
    add("Sort by this column", QKeySequence("Ctrl+R"), [this] { sortBy(m_view->currentIndex().column()); });
    add("Fold or unfold", QKeySequence(Qt::Key_Space), [this] { toggleFold(m_view->currentIndex().row()); });

    m_tools->setIconSize({16, 16});
    m_tools->addActions(m_outputActions);
    m_tools->addWidget(m_filter);
}

void TableView::addControl(QWidget* control)
{
    m_tools->addWidget(control);
}

void TableView::setSideWidget(QWidget* widget, int stretch)
{
    m_splitter->addWidget(widget);
    m_splitter->setSizes({100'000, 1000 * stretch});
}

void TableView::setTable(TablePointer table, const QString& caption)
{
    if (table && !haveSameColumns(table, m_latest) && m_latest)
        m_arrangement.sortColumn.reset();
    m_arrangement.folded.clear();
    m_latest = std::move(table);
    m_caption = caption;
    arrange();
}

void TableView::markStale()
{
    m_job.cancel();
    for (QAction* action : std::as_const(m_outputActions))
        action->setEnabled(false);
    if (!m_staleTimer.isActive())
        m_staleTimer.start();
}

void TableView::arrange()
{
    if (!m_latest || (m_arrangement.changesNothing() && !m_latest->countsInTotal)) {
        m_job.cancel();
        present({m_latest}, {});
        return;
    }

    markStale();
    const auto work = [table = m_latest, arrangement = m_arrangement](Progress& progress) {
        TableModel::Content content{table, nullptr, arrangement.folded};
        if (!arrangement.changesNothing())
            content.order =
                std::make_shared<const std::vector<std::uint32_t>>(arrangeRows(*table, arrangement, progress));
        return std::pair(content, totalOf(*table, content.order.get()));
    };

    m_job.start(work, [this](std::pair<TableModel::Content, Cells> result) {
        present(std::move(result.first), result.second);
    });
}

void TableView::present(TableModel::Content content, const Cells& total)
{
    const QScopedValueRollback quiet(m_isQuiet, true);
    const bool isSameTable = content.table == table();
    const auto current = isSameTable ? currentRow() : std::nullopt;
    const bool keepsColumns = haveSameColumns(content.table, table());
    const int scroll = m_view->verticalScrollBar()->value();
    QList<int> widths;
    for (int column = 0; keepsColumns && column < m_model.columnCount(); ++column)
        widths << m_view->columnWidth(column);

    m_model.setContent(std::move(content));
    for (int column = 0; column < m_model.columnCount(); ++column)
        m_view->setColumnWidth(column, widths.value(column, 1));
    m_total->setTotal(table().get(), total);
    orderColumns();
    fitColumns();
    m_view->horizontalHeader()->setSortIndicatorShown(m_arrangement.sortColumn.has_value());
    m_view->horizontalHeader()->setSortIndicator(int(m_arrangement.sortColumn.value_or(0)),
                                                 m_arrangement.isDescending ? Qt::DescendingOrder : Qt::AscendingOrder);
    m_view->verticalScrollBar()->setValue(keepsColumns ? scroll : 0);
    if (current)
        selectRow([&](std::uint32_t row) { return row == current; });

    m_staleTimer.stop();
    m_view->viewport()->setEnabled(true);
    m_total->setEnabled(true);
    for (QAction* action : std::as_const(m_outputActions))
        action->setEnabled(table() != nullptr);
    explainRows();
    emit rowsShown();
}

void TableView::explainRows()
{
    const auto count = std::size_t(m_model.rowCount());
    const QString note = table() ? toDisplayText(table()->note) : m_caption;
    m_remark->setText(table() && table()->rowCount > 0 ? "No row passes the filter."
                      : note.isEmpty() && table()      ? "Nothing in this range."
                                                       : note);
    m_remark->setVisible(count == 0);
    QStringList footer;
    if (table())
        footer = {m_caption,
                  (count == table()->rowCount ? "" : countText(count) + " of ") + counted(table()->rowCount, "row"),
                  count > 0 ? note : "", toDisplayText(table()->caveat)};
    footer.removeAll("");
    m_footer->setText(footer.join("  ·  "));
}

void TableView::orderColumns()
{
    QHeaderView& header = *m_view->horizontalHeader();
    for (int column = 0; column < header.count(); ++column)
        header.moveSection(header.visualIndex(column), column);
    for (std::size_t place = 0; table() && place < table()->leadingColumns.size(); ++place)
        header.moveSection(header.visualIndex(int(table()->leadingColumns[place])), int(place));
}

void TableView::fitColumns()
{
    constexpr int sampledRows = 40;
    const QFontMetrics metrics = m_view->fontMetrics();
    QFont boldFont = m_view->font();
    boldFont.setBold(true);
    const QFontMetrics bold(boldFont);
    // A long name must leave room for some figures beside it.
    const int widest =
        std::clamp(m_view->width() / 3, metrics.averageCharWidth() * 20, metrics.averageCharWidth() * 60);
    // They only grow, so that they do not shake during a drag.
    for (int column = 0; column < m_model.columnCount(); ++column) {
        int width = metrics.horizontalAdvance(m_model.headerData(column, Qt::Horizontal).toString())
                  + (m_arrangement.sortColumn == std::size_t(column) ? 16 : 0);
        for (int row = 0; row < std::min(m_model.rowCount(), sampledRows); ++row) {
            const QModelIndex index = m_model.index(row, column);
            const QString text = index.data().toString();
            // Measuring is slow, and no character is wider than an M.
            if (text.size() * bold.horizontalAdvance('M') + CellDelegate::indentOf(index)
                > std::max(width, m_view->columnWidth(column) - 14))
                width = std::max(width, (index.data(Qt::FontRole).isValid() ? bold : metrics).horizontalAdvance(text)
                                            + CellDelegate::indentOf(index));
        }

        const Unit unit = table()->columns[std::size_t(column)].unit;
        const int least = unit == Unit::Percent  ? bold.horizontalAdvance("000.00 %")
                        : unit == Unit::Duration ? metrics.horizontalAdvance("000.0 ms")
                                                 : 0;
        const bool isLast = m_view->horizontalHeader()->visualIndex(column) == m_model.columnCount() - 1;
        width = std::max({width, least, bold.horizontalAdvance(m_total->textOf(column))});
        m_view->setColumnWidth(
            column, std::max(m_view->columnWidth(column), std::min(width, isLast ? 3 * widest : widest) + 16));
    }
}

void TableView::sortBy(int column)
{
    if (!table() || column < 0)
        return;
    // Figures begin with the largest; a third click returns to the table's own order.
    const Unit unit = table()->columns[std::size_t(column)].unit;
    const bool beginsDescending = unit != Unit::Text && unit != Unit::Id && unit != Unit::Timestamp;
    const bool isSame = m_arrangement.sortColumn == std::size_t(column);
    m_arrangement.sortColumn =
        isSame && m_arrangement.isDescending != beginsDescending ? std::nullopt : std::optional(std::size_t(column));
    m_arrangement.isDescending = isSame != beginsDescending;
    arrange();
}

void TableView::toggleFold(int shownRow)
{
    if (shownRow < 0 || !table() || !table()->tree)
        return;
    const std::uint32_t row = m_model.content().tableRow(std::size_t(shownRow));
    if (m_arrangement.folded.erase(row) == 0)
        m_arrangement.folded.insert(row);
    arrange();
}

std::optional<std::uint32_t> TableView::currentRow() const
{
    const QModelIndex index = m_view->currentIndex();
    if (!index.isValid() || !m_view->selectionModel()->isSelected(index))
        return std::nullopt;
    return m_model.content().tableRow(std::size_t(index.row()));
}

void TableView::selectRow(const std::function<bool(std::uint32_t row)>& matches)
{
    if (const auto current = currentRow(); current && matches(*current))
        return;
    const QScopedValueRollback quiet(m_isQuiet, true);
    m_view->clearSelection();
    if (const auto shownRow = findShownRow(matches))
        m_view->selectRow(*shownRow);
}

void TableView::scrollToMarkedRow()
{
    if (!table() || !table()->isMarked)
        return;
    if (const auto shownRow = findShownRow([this](std::uint32_t row) { return table()->isMarked(table()->row(row)); }))
        m_view->scrollTo(m_model.index(*shownRow, 0), QAbstractItemView::PositionAtCenter);
}

std::optional<int> TableView::findShownRow(const std::function<bool(std::uint32_t row)>& matches) const
{
    for (std::size_t row = 0; row < std::min(m_model.content().size(), mostSearched); ++row) {
        if (matches(m_model.content().tableRow(row)))
            return int(row);
    }
    return std::nullopt;
}

void TableView::keyPressEvent(QKeyEvent* event)
{
    // Enter in one of the fields ends the editing.
    if (event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter)
        m_view->setFocus();
    else
        QWidget::keyPressEvent(event);
}

void TableView::copy()
{
    TableModel::Content content = m_model.content();
    std::vector<std::uint32_t> chosen;
    for (const QItemSelectionRange& range : m_view->selectionModel()->selection()) {
        for (int row = range.top(); row <= range.bottom(); ++row)
            chosen.push_back(content.tableRow(std::size_t(row)));
    }

    // One selected row is only the place where the user stands.
    if (chosen.size() > 1)
        content.order = std::make_shared<const std::vector<std::uint32_t>>(std::move(chosen));
    const auto work = [content](Progress& progress) {
        StringOutput output;
        writeCsv(*content.table, output, content.order.get(), progress, '\t');
        return QString::fromStdString(output.text);
    };

    m_copyJob.start(work, [this, rows = content.size()](const QString& text) {
        QGuiApplication::clipboard()->setText(text);
        emit m_session.messages.status("Copied " + counted(rows, "row"));
    });
}

void TableView::exportCsv()
{
    if (!m_outputActions.back()->isEnabled())
        return;
    askWhereToSave(this, "Export the table", m_session.suggestName(toDisplayText(table()->name)), {"CSV (*.csv)"},
                   [this, content = m_model.content()](const QString& path) {
                       m_session.save(path, [content](Output& output, const Progress& progress) {
                           writeCsv(*content.table, output, content.order.get(), progress);
                       });
                   });
}

} // namespace tickscope
