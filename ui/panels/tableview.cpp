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
#include <QPushButton>
#include <QScopedValueRollback>
#include <QScrollBar>
#include <QSizePolicy>
#include <QSplitter>
#include <QStringList>
#include <QTableView>
#include <QToolBar>
#include <QVBoxLayout>

#include <algorithm>
#include <memory>
#include <utility>
#include <vector>

namespace tickscope {

namespace {

/// A table that comes within this many milliseconds replaces the last with no sign of waiting.
constexpr int unnoticedDelay = 150;

/// The room in a column beside its text, and the room for the arrow of the sorted column, in pixels.
constexpr int columnPadding = 18;
constexpr int sortArrowWidth = 16;

QFontMetrics boldMetrics(QFont font)
{
    font.setBold(true);
    return QFontMetrics(font);
}

QVBoxLayout* makeTightLayout(QWidget* owner)
{
    auto* layout = new QVBoxLayout(owner);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    return layout;
}

/// The view's rows from `begin` up to, but not including, `end`.
struct ShownRange {
    std::size_t begin = 0;
    std::size_t end = 0;
};

std::vector<std::uint32_t> tableRowsIn(const TableModel::Content& content, const std::vector<ShownRange>& ranges)
{
    std::vector<std::uint32_t> rows;
    for (const ShownRange& range : ranges) {
        for (std::size_t shownRow = range.begin; shownRow < range.end; ++shownRow)
            rows.push_back(content.tableRow(shownRow));
    }
    return rows;
}

std::vector<std::string> columnNamesOf(const Table& table)
{
    std::vector<std::string> names;
    for (const TableColumn& column : table.columns)
        names.push_back(column.name);
    return names;
}

bool haveSameColumns(const TablePointer& a, const TablePointer& b)
{
    return a && b && std::ranges::equal(a->columns, b->columns, {}, &TableColumn::name, &TableColumn::name);
}

/// Selecting a row moves the keyboard out of its column, where sorting again would have reversed the order. This
/// brings it back without scrolling.
void moveKeyboardTo(QTableView& view, int column)
{
    view.setAutoScroll(false);
    view.selectionModel()->setCurrentIndex(view.currentIndex().siblingAtColumn(column), QItemSelectionModel::NoUpdate);
    view.setAutoScroll(true);
}

/// Keeps a heading that is aligned to the left apart from one before it that is aligned to the right.
class Headings : public QHeaderView {
public:
    Headings()
        : QHeaderView(Qt::Horizontal)
    {
        setSectionsClickable(true);
    }

protected:
    void initStyleOptionForIndex(QStyleOptionHeader* option, int section) const override
    {
        QHeaderView::initStyleOptionForIndex(option, section);
        if (option->textAlignment.testFlag(Qt::AlignLeft))
            option->text.prepend("  ");
    }
};

/// Gives the keys to rows, not cells. With no row selected, Qt's own Down would pass over the first, and its Enter
/// would select none.
class RowsView : public QTableView {
public:
    RowsView() { setHorizontalHeader(new Headings); }

protected:
    void keyPressEvent(QKeyEvent* event) override
    {
        const bool isEnter = event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter;
        const bool beginsSelection = !selectionModel()->hasSelection() && (isEnter || event->key() == Qt::Key_Down);
        if (beginsSelection)
            selectRow(std::max(0, currentIndex().row()));

        const bool isPlain = event->modifiers() == Qt::NoModifier;
        if (isPlain && event->key() == Qt::Key_Home)
            selectRow(0);
        else if (isPlain && event->key() == Qt::Key_End)
            selectRow(model()->rowCount() - 1);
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
    , m_widen(new QPushButton)
{
    auto* delegate = new CellDelegate(this);
    m_view->setModel(&m_model);
    m_view->setItemDelegate(delegate);
    setUpRows();
    setUpLabels();
    createTools();
    layOut();
    setFocusProxy(m_view);

    m_staleTimer.setSingleShot(true);
    m_staleTimer.setInterval(unnoticedDelay);
    connect(&m_staleTimer, &QTimer::timeout, this, [this] {
        m_view->viewport()->setEnabled(false);
        m_total->setEnabled(false);
        m_footer->setText("Working…");
    });
    connect(delegate, &CellDelegate::foldToggled, this, [this](int row) { toggleFold(row); });
    connect(m_view->horizontalHeader(), &QHeaderView::sectionClicked, this, &TableView::sortBy);
    connect(m_view->horizontalScrollBar(), &QScrollBar::valueChanged, m_total, qOverload<>(&QWidget::update));
    connect(m_view->selectionModel(), &QItemSelectionModel::selectionChanged, this, [this] {
        m_isStandIn = false;
        if (const auto row = currentRow(); row && !m_isQuiet)
            emit rowChosen(*row);
    });
    // A row that only stands in for a choice is selected already, and so a click on it changes no selection.
    connect(m_view, &QTableView::clicked, this, [this] {
        if (const auto row = currentRow(); row && std::exchange(m_isStandIn, false))
            emit rowChosen(*row);
    });
    connect(m_splitter, &QSplitter::splitterMoved, this, [this] { m_isSplitByUser = true; });
    connect(m_widen, &QPushButton::clicked, this, [this] { m_session.selection.setRange(table()->wider->range); });
    connect(m_view, &QTableView::activated, this, [this](const QModelIndex& index) {
        emit rowActivated(m_model.content().tableRow(std::size_t(index.row())));
    });
}

void TableView::setUpRows()
{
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
}

void TableView::setUpLabels()
{
    m_footer->setTextFormat(Qt::PlainText);
    m_footer->setWordWrap(true);
    m_footer->setContentsMargins(5, 2, 5, 2);
    m_footer->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);

    m_remark->setTextFormat(Qt::PlainText);
    m_remark->setAlignment(Qt::AlignCenter);
    m_remark->setWordWrap(true);
    m_remark->setForegroundRole(QPalette::PlaceholderText);
    auto* inPlaceOfRows = new QVBoxLayout(m_view->viewport());
    inPlaceOfRows->addStretch();
    inPlaceOfRows->addWidget(m_remark);
    inPlaceOfRows->addWidget(m_widen, 0, Qt::AlignHCenter);
    inPlaceOfRows->addStretch();
    m_widen->hide();
}

void TableView::layOut()
{
    auto* rows = new QWidget;
    QVBoxLayout* rowsLayout = makeTightLayout(rows);
    rowsLayout->addWidget(m_view, 1);
    rowsLayout->addWidget(m_total);

    QVBoxLayout* ownLayout = makeTightLayout(this);
    ownLayout->addWidget(m_tools);
    ownLayout->addWidget(m_splitter, 1);
    ownLayout->addWidget(m_footer);

    m_splitter->addWidget(rows);
    m_splitter->setChildrenCollapsible(false);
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

    m_copyAction = add("Copy", QKeySequence::Copy, &TableView::copy);
    m_copyAction->setIcon(themedIcon("copy"));
    m_copyAction->setToolTip("Copy the table, or the rows that are selected (Ctrl+C)");
    m_exportAction = add("Export CSV…", {}, &TableView::exportCsv);
    m_exportAction->setIcon(themedIcon("export"));
    m_exportAction->setToolTip("Export the table as CSV (Ctrl+E)");
    add("Sort by this column", QKeySequence("Ctrl+R"), [this] { sortBy(m_view->currentIndex().column()); });
    add("Fold or unfold", QKeySequence(Qt::Key_Space), [this] { toggleFold(m_view->currentIndex().row()); });

    m_tools->setIconSize({16, 16});
    m_tools->addActions({m_copyAction, m_exportAction});
    m_tools->addWidget(m_filter);
}

QAction* TableView::addControl(QWidget* control)
{
    return m_tools->addWidget(control);
}

void TableView::setSideWidget(QWidget* widget, int width, Side side)
{
    m_splitter->addWidget(widget);
    m_side = side;
    m_sideWidth = width;
    placeSideWidget();
}

bool TableView::showsComparison() const
{
    return table() && table()->exported;
}

void TableView::placeSideWidget()
{
    constexpr int linesForBoth = 19;
    const int line = m_view->verticalHeader()->defaultSectionSize();
    const bool goesBelow = m_side == Side::RightOrBelow && height() >= linesForBoth * line;
    const Qt::Orientation orientation = goesBelow ? Qt::Vertical : Qt::Horizontal;
    if (m_isSplitByUser && orientation == m_splitter->orientation())
        return;

    m_isSplitByUser = false;
    m_splitter->setOrientation(orientation);
    if (!goesBelow) {
        // Sizes that are larger than any screen are shared out in proportion.
        constexpr int scale = 1000;
        // A comparison has three columns for each figure, and so gets half as much again.
        const int tableWidth = showsComparison() ? 150 : 100;
        m_splitter->setSizes({tableWidth * scale, m_sideWidth * scale});
        return;
    }

    const int frame =
        m_view->horizontalHeader()->sizeHint().height() + m_view->horizontalScrollBar()->sizeHint().height();
    const int room = m_splitter->height();
    const int forRows = std::min(frame + line * std::max(m_model.rowCount(), 3) + 2, room * 2 / 5);
    m_splitter->setSizes({forRows, room - forRows});
}

void TableView::resizeEvent(QResizeEvent*)
{
    if (m_side == Side::RightOrBelow)
        placeSideWidget();
}

void TableView::setTable(TablePointer table, const QString& caption)
{
    if (table && columnNamesOf(*table) != m_columnNames) {
        m_columnNames = columnNamesOf(*table);
        m_arrangement.sortColumn.reset();
    }
    m_arrangement.toggled.clear();
    m_latest = std::move(table);
    m_caption = caption;
    arrange();
}

void TableView::markStale()
{
    m_job.cancel();
    enableOutput(false);
    if (!m_staleTimer.isActive())
        m_staleTimer.start();
}

void TableView::enableOutput(bool isEnabled)
{
    m_copyAction->setEnabled(isEnabled);
    m_exportAction->setEnabled(isEnabled);
}

void TableView::arrange()
{
    const bool needsEveryRow = m_latest && (!m_arrangement.changesNothingOf(*m_latest) || m_latest->rows->hasTotals());
    if (!needsEveryRow) {
        m_job.cancel();
        present({m_latest}, {});
        return;
    }

    markStale();
    const auto work = [table = m_latest, arrangement = m_arrangement](Progress& progress) {
        const auto content = TableModel::Content::arranged(table, arrangement, progress);
        return std::pair(content, totalsOf(*table, content.order.get()));
    };

    m_job.start(work, [this](std::pair<TableModel::Content, std::vector<Total>> result) {
        present(std::move(result.first), result.second);
    });
}

void TableView::present(TableModel::Content content, const std::vector<Total>& totals)
{
    const QScopedValueRollback quiet(m_isQuiet, true);
    const bool isSameTable = content.table == table();
    const auto current = isSameTable ? currentRow() : std::nullopt;
    const int currentColumn = m_view->currentIndex().column();
    const bool keepsColumns = haveSameColumns(content.table, table());
    const int scroll = m_view->verticalScrollBar()->value();
    QList<int> widths;
    for (int column = 0; keepsColumns && column < m_model.columnCount(); ++column)
        widths << m_view->columnWidth(column);

    m_model.setContent(std::move(content));
    for (int column = 0; column < m_model.columnCount(); ++column)
        m_view->setColumnWidth(column, widths.value(column, 1));
    m_total->setTotals(table().get(), totals);
    if (!keepsColumns && m_splitter->count() > 1)
        placeSideWidget();
    orderColumns();
    fitColumns();
    showSortIndicator();
    m_view->verticalScrollBar()->setValue(keepsColumns ? scroll : 0);
    if (current) {
        setCurrentRow(current);
        moveKeyboardTo(*m_view, currentColumn);
    }

    m_staleTimer.stop();
    m_view->viewport()->setEnabled(true);
    m_total->setEnabled(true);
    enableOutput(table() != nullptr);
    m_remark->setText(whyNoRows());
    m_remark->setVisible(m_model.rowCount() == 0);
    const bool canWiden = table() && table()->wider && table()->rowCount() == 0;
    m_widen->setText(canWiden ? "Select " + toDisplayText(table()->wider->what) : "");
    m_widen->setVisible(canWiden);

    m_footer->setText(footerText());
    emit rowsShown();
}

void TableView::showSortIndicator()
{
    const Qt::SortOrder order = m_arrangement.isDescending ? Qt::DescendingOrder : Qt::AscendingOrder;
    m_view->horizontalHeader()->setSortIndicatorShown(m_arrangement.sortColumn.has_value());
    m_view->horizontalHeader()->setSortIndicator(int(m_arrangement.sortColumn.value_or(0)), order);
}

QString TableView::whyNoRows() const
{
    if (!table())
        return m_caption;
    if (table()->rowCount() > 0)
        return "No row passes the filter.";
    return toDisplayText(whyEmpty(*table()));
}

QString TableView::footerText() const
{
    if (!table())
        return {};

    const auto shownCount = std::size_t(m_model.rowCount());
    QString count = counted(table()->rowCount(), "row");
    if (shownCount != table()->rowCount())
        count.prepend(countText(shownCount) + " of ");

    QStringList parts{m_caption, count};
    // With no rows, the note stands in their place instead.
    if (shownCount > 0)
        parts << toDisplayText(table()->note);
    parts << toDisplayText(table()->caveat);
    return joinedWithDots(parts);
}

void TableView::orderColumns()
{
    if (!table())
        return;

    QHeaderView& header = *m_view->horizontalHeader();
    for (int column = 0; column < header.count(); ++column) {
        header.moveSection(header.visualIndex(column), column);
        header.setSectionHidden(column, table()->layout.unusedColumn == std::size_t(column));
    }

    const std::vector<std::size_t>& leading = table()->layout.leadingColumns;
    for (std::size_t place = 0; place < leading.size(); ++place)
        header.moveSection(header.visualIndex(int(leading[place])), int(place));
}

/// The width of the widest of the column's heading, its first cells and its total.
int TableView::widthToFit(int column) const
{
    constexpr int sampledRows = 40;
    const QFontMetrics plain = m_view->fontMetrics();
    const QFontMetrics bold = boldMetrics(m_view->font());

    int width = plain.size(0, m_model.headerData(column, Qt::Horizontal).toString()).width();
    if (m_arrangement.sortColumn == std::size_t(column))
        width += sortArrowWidth;

    constexpr int leastPadding = 16;
    const int roomAlready = m_view->columnWidth(column) - leastPadding;
    for (int row = 0; row < std::min(m_model.rowCount(), sampledRows); ++row) {
        const QModelIndex index = m_model.index(row, column);
        const QString text = index.data().toString();
        const int indent = CellDelegate::indentOf(index);

        // Measuring is slow, and no character is wider than an M.
        const qsizetype widthAtMost = text.size() * bold.horizontalAdvance('M') + indent;
        if (widthAtMost <= std::max(width, roomAlready))
            continue;
        const QFontMetrics& metrics = index.data(Qt::FontRole).isValid() ? bold : plain;
        width = std::max(width, metrics.horizontalAdvance(text) + indent);
    }

    const Unit unit = table()->columns[std::size_t(column)].unit;
    if (unit == Unit::Percent)
        width = std::max(width, bold.horizontalAdvance("000.00 %"));
    if (unit == Unit::Duration)
        width = std::max(width, plain.horizontalAdvance("000.0 ms"));
    return std::max(width, m_total->widthOf(column));
}

void TableView::fitColumns()
{
    // A long name must leave room for some figures beside it, unless it is in the last column.
    const int letter = m_view->fontMetrics().averageCharWidth();

    // In a comparison it must leave more, for the first figure's before, after and change.
    const int room = showsComparison() ? m_view->width() / 3 : width() / 2;
    const int widest = std::clamp(room, 20 * letter, 90 * letter);
    const int widestLast = 3 * widest;

    for (int column = 0; column < m_model.columnCount(); ++column) {
        const bool isLast = m_view->horizontalHeader()->visualIndex(column) == m_model.columnCount() - 1;
        const int width = std::min(widthToFit(column), isLast ? widestLast : widest) + columnPadding;

        // Columns only grow, so that they do not shake during a drag.
        m_view->setColumnWidth(column, std::max(m_view->columnWidth(column), width));
    }
}

void TableView::sortBy(int column)
{
    // The headings may still be those of the last table, while the next one is being arranged.
    if (column < 0 || !haveSameColumns(table(), m_latest))
        return;

    // Figures begin with the largest. A second click reverses the order, and a third returns to the table's own.
    const Unit unit = table()->columns[std::size_t(column)].unit;
    const bool beginsDescending =
        unit != Unit::Text && unit != Unit::Id && unit != Unit::Address && unit != Unit::Timestamp;
    if (m_arrangement.sortColumn != std::size_t(column)) {
        m_arrangement.sortColumn = std::size_t(column);
        m_arrangement.isDescending = beginsDescending;
    } else if (m_arrangement.isDescending == beginsDescending) {
        m_arrangement.isDescending = !beginsDescending;
    } else {
        m_arrangement.sortColumn.reset();
    }
    arrange();
}

void TableView::toggleFold(int shownRow)
{
    if (shownRow < 0 || !table() || !table()->layout.tree)
        return;
    const std::uint32_t row = m_model.content().tableRow(std::size_t(shownRow));
    if (m_arrangement.toggled.erase(row) == 0)
        m_arrangement.toggled.insert(row);
    arrange();
}

std::optional<std::uint32_t> TableView::currentRow() const
{
    const QModelIndex index = m_view->currentIndex();
    if (!index.isValid() || !m_view->selectionModel()->isSelected(index))
        return std::nullopt;
    return m_model.content().tableRow(std::size_t(index.row()));
}

void TableView::setCurrentRow(std::optional<std::uint32_t> row)
{
    // Other rows that the user has selected with the current one stay selected.
    if (row && row == currentRow())
        return;

    const QScopedValueRollback quiet(m_isQuiet, true);
    m_view->clearSelection();
    if (!row)
        return;
    if (const auto shownRow = m_model.content().shownRow(*row))
        m_view->selectRow(*shownRow);
}

std::optional<std::uint32_t> TableView::firstRow() const
{
    return m_model.rowCount() > 0 ? std::optional(m_model.content().tableRow(0)) : std::nullopt;
}

void TableView::selectStandIn()
{
    setCurrentRow(table() && table()->rowCount() > 0 ? std::optional(0U) : std::nullopt);
    m_isStandIn = true;
}

void TableView::scrollToRow(std::uint32_t row)
{
    if (const auto shownRow = m_model.content().shownRow(row))
        m_view->scrollTo(m_model.index(*shownRow, 0), QAbstractItemView::PositionAtCenter);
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
    std::vector<ShownRange> selected;
    std::size_t selectedCount = 0;
    for (const QItemSelectionRange& range : m_view->selectionModel()->selection()) {
        selected.push_back({std::size_t(range.top()), std::size_t(range.bottom()) + 1});
        selectedCount += std::size_t(range.height());
    }

    // One selected row is only the place where the user stands.
    const TableModel::Content& content = m_model.content();
    const bool copiesAll = selectedCount <= 1;
    const auto work = [content, selected, copiesAll](Progress& progress) {
        const std::vector<std::uint32_t> chosen = tableRowsIn(content, selected);
        const RowOrder rows = copiesAll ? content.order.get() : &chosen;
        StringOutput output;
        writeCsv(*content.table, output, {.rows = rows, .separator = '\t'}, progress);
        return QString::fromStdString(output.text);
    };

    const std::size_t count = copiesAll ? content.size() : selectedCount;
    m_copyJob.start(work, [this, count](const QString& text) {
        QGuiApplication::clipboard()->setText(text);
        emit m_session.messages.status("Copied " + counted(count, "row"));
    });
}

void TableView::exportCsv()
{
    if (!m_exportAction->isEnabled())
        return;

    const auto write = [content = m_model.content()](Output& output, const Progress& progress) {
        if (content.table->exported)
            writeCsv(*content.table->exported, output, {}, progress);
        else
            writeCsv(*content.table, output, {.rows = content.order.get()}, progress);
    };
    const QString name = m_session.suggestName(toDisplayText(table()->name));
    askWhereToSave(this, "Export the table", name, {"CSV (*.csv)"},
                   [this, write](const QString& path) { m_session.save(path, write); });
}

} // namespace tickscope
