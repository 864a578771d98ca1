#include "window/logdialog.h"

#include "base/errors.h"
#include "common/filedialogs.h"
#include "common/strings.h"
#include "formats/format.h"
#include "panels/celldelegate.h"
#include "symbols/symbols.h"

#include <QClipboard>
#include <QComboBox>
#include <QDialogButtonBox>
#include <QFileInfo>
#include <QGridLayout>
#include <QGuiApplication>
#include <QHeaderView>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QStyle>
#include <QTableWidget>
#include <QVBoxLayout>

namespace tickscope {

using namespace ownlog;

namespace {

struct TimeChoice {
    const char* title;
    /// As --columns calls such a time.
    const char* name;
    std::optional<int> decimals;
};

constexpr std::array<TimeChoice, 5> timeChoices{{{"Ticks, or seconds if it has decimals", "time", std::nullopt},
                                                 {"Seconds", "time_s", 9},
                                                 {"Milliseconds", "time_ms", 6},
                                                 {"Microseconds", "time_us", 3},
                                                 {"Nanoseconds", "time_ns", 0}}};

/// The first stands for a field, and the rest are in the order of Part.
const QStringList partTitles{"A field", "Time", "Event", "Name or address", "Task", "CPU", "Value"};

int indexOf(std::optional<Part> part)
{
    return part ? int(*part) + 1 : 0;
}

int indexOfUnit(std::optional<int> decimals)
{
    return int(std::ranges::find(timeChoices, decimals, &TimeChoice::decimals) - timeChoices.begin());
}

QTableWidgetItem* makeCell(std::string_view text)
{
    constexpr std::size_t longestShown = 300;
    return new QTableWidgetItem(toDisplayText(text.substr(0, longestShown)));
}

QLineEdit* makeField(const OptionSpec& option, const Options& given, const QString& example)
{
    auto* field = new QLineEdit(QString::fromStdString(std::string(given.text(option))).replace('\n', "; "));
    field->setObjectName("log-" + toDisplayText(option.name));
    field->setPlaceholderText(example);
    field->setToolTip(plainTip(toDisplayText(option.help)));
    return field;
}

void makeCompact(QTableView& table)
{
    table.setEditTriggers(QAbstractItemView::NoEditTriggers);
    table.setSelectionMode(QAbstractItemView::NoSelection);
    table.setFocusPolicy(Qt::NoFocus);
    table.setShowGrid(false);
    table.setWordWrap(false);
    table.verticalHeader()->hide();
    table.verticalHeader()->setMinimumSectionSize(1);
    table.verticalHeader()->setDefaultSectionSize(table.fontMetrics().height() + 3);
    table.horizontalHeader()->setStretchLastSection(true);
}

} // namespace

LogDialog::LogDialog(std::string path, Options options, Described described, QWidget* parent)
    : QDialog(parent)
    , m_path(std::move(path))
    , m_given(std::move(options))
    , m_lines(new QTableWidget)
    , m_pattern(
          makeField(patternOption, m_given, "For lines that have no columns: " + toDisplayText(patternOption.example)))
    , m_callWords(makeField(callWordsOption, m_given, "enter,exit and the like"))
    , m_unit(new QComboBox)
    , m_rate(makeField(clockHzOption, m_given, "like 168MHz"))
    , m_bits(makeField(counterBitsOption, m_given, "32, if all times fit"))
    , m_symbols(makeField(symbolsOption, m_given, "An ELF file, to name addresses"))
    , m_preview(new QTableView)
    , m_verdict(new QLabel)
    , m_flags(new QLineEdit)
    , m_linesJob([this](const QString& cause) { showFailure(cause); })
    , m_previewJob([this](const QString& cause) { showFailure(cause); })
{
    setAttribute(Qt::WA_DeleteOnClose);
    setWindowTitle("Describe this log");
    m_lines->setObjectName("log-lines");
    m_preview->setObjectName("log-preview");
    m_preview->setModel(&m_events);
    m_preview->setItemDelegate(new CellDelegate(this));
    makeCompact(*m_lines);
    makeCompact(*m_preview);
    m_lines->horizontalHeader()->hide();
    m_verdict->setObjectName("log-verdict");
    m_verdict->setTextFormat(Qt::PlainText);
    m_verdict->setWordWrap(true);

    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Open | QDialogButtonBox::Cancel);
    m_open = buttons->button(QDialogButtonBox::Open);
    m_open->setEnabled(false);
    m_open->setDefault(true);
    connect(buttons, &QDialogButtonBox::accepted, this, &QDialog::accept);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    connect(this, &QDialog::accepted, this, [this, onAccept = std::move(described)] { onAccept(chosenOptions()); });

    auto* layout = new QVBoxLayout(this);
    layout->addWidget(new QLabel("Say what each column of <b>" + QFileInfo(shownPath(m_path)).fileName().toHtmlEscaped()
                                 + "</b> holds:"));
    layout->addWidget(m_lines, 1);
    layout->addLayout(makeFields());
    layout->addWidget(m_preview, 1);
    layout->addWidget(m_verdict);
    layout->addLayout(makeFlagsLine());
    layout->addWidget(buttons);
    resize(fontMetrics().averageCharWidth() * 125, fontMetrics().height() * 40);

    m_linesJob.start([file = m_path](Progress& progress) { return suggestDescription(file, progress); },
                     [this](Suggestion suggestion) { showLines(std::move(suggestion)); });
}

QLayout* LogDialog::makeFields()
{
    for (const TimeChoice& choice : timeChoices)
        m_unit->addItem(choice.title);
    m_unit->setObjectName("log-unit");
    connect(m_unit, &QComboBox::currentIndexChanged, this, &LogDialog::preview);
    for (const QLineEdit* field : {m_pattern, m_callWords, m_rate, m_bits, m_symbols})
        connect(field, &QLineEdit::textChanged, this, &LogDialog::preview);

    QAction* browse = m_symbols->addAction(style()->standardIcon(QStyle::SP_DirOpenIcon), QLineEdit::TrailingPosition);
    browse->setText("Choose a file");
    connect(browse, &QAction::triggered, this, [this] {
        askWhatToOpen(this, "Symbols", [this](const QStringList& paths) { m_symbols->setText(paths.join("; ")); });
    });

    auto* grid = new QGridLayout;
    const auto add = [grid](const QString& text, QWidget* field, int row, int place, int places = 1) {
        auto* label = new QLabel(text);
        label->setBuddy(field);
        grid->addWidget(label, row, 2 * place);
        grid->addWidget(field, row, 2 * place + 1, 1, 2 * places - 1);
    };
    add("&Time is in", m_unit, 0, 0);
    add("Clock &rate", m_rate, 0, 1);
    add("Counter &bits", m_bits, 0, 2);
    add("&Entry and exit", m_callWords, 1, 0);
    add("&Symbols", m_symbols, 1, 1, 2);
    add("Or a &pattern", m_pattern, 2, 0, 3);
    return grid;
}

QLayout* LogDialog::makeFlagsLine()
{
    m_flags->setObjectName("log-flags");
    m_flags->setReadOnly(true);
    m_flags->setAccessibleName("The same as flags");
    auto* copy = new QPushButton("Cop&y");
    copy->setAutoDefault(false);
    connect(copy, &QPushButton::clicked, this, [this] { QGuiApplication::clipboard()->setText(m_flags->text()); });

    auto* line = new QHBoxLayout;
    line->addWidget(new QLabel("The same as flags"));
    line->addWidget(m_flags, 1);
    line->addWidget(copy);
    return line;
}

void LogDialog::showLines(Suggestion suggestion)
{
    m_suggestion = std::move(suggestion);
    const int columns = int(m_suggestion.columns.size());
    m_lines->setColumnCount(std::max(1, columns));
    m_lines->setRowCount(int(m_suggestion.lines.size()) + 1);

    for (int column = 0; column < columns; ++column) {
        auto* box = new QComboBox;
        box->setObjectName(QString("log-column-%1").arg(column + 1));
        box->setAccessibleName(QString("Column %1").arg(column + 1));
        box->addItems(partTitles);
        box->setCurrentIndex(indexOf(m_suggestion.columns[std::size_t(column)]));
        m_lines->setCellWidget(0, column, box);
        m_parts.push_back(box);
        connect(box, &QComboBox::activated, this, [this, column] { choosePart(std::size_t(column)); });
    }

    fillLines();
    takeGivenColumns();
    preview();
}

/// Fills the rows beneath the first, which has the choices.
void LogDialog::fillLines()
{
    const int columns = int(m_suggestion.columns.size());
    int row = 0;
    for (const Suggestion::Line& line : m_suggestion.lines) {
        ++row;
        if (line.cells.empty())
            continue;
        for (int column = 0; column < columns; ++column)
            m_lines->setItem(row, column, makeCell(line.cells[std::size_t(column)]));
    }
    m_lines->resizeColumnsToContents();
    m_lines->resizeRowToContents(0);

    // A line that does not fit the columns is shown whole, and faint. These come last, so as not to widen a column.
    row = 0;
    for (const Suggestion::Line& line : m_suggestion.lines) {
        ++row;
        if (!line.cells.empty())
            continue;
        QTableWidgetItem* whole = makeCell(line.text);
        whole->setForeground(palette().placeholderText());
        m_lines->setItem(row, 0, whole);
        if (columns > 1)
            m_lines->setSpan(row, 0, 1, columns);
    }
}

/// What the user has said before goes before what the lines suggest.
void LogDialog::takeGivenColumns()
{
    if (!describesLog(m_given) && m_callWords->text().isEmpty())
        m_callWords->setText(QString::fromStdString(m_suggestion.callWords));

    for (const ColumnChoice& choice : parseColumns(m_given.text(columnsOption))) {
        if (choice.title.empty())
            givePart(choice.heading.part, choice.index);
        if (choice.heading.part == Part::Time)
            m_unit->setCurrentIndex(indexOfUnit(choice.heading.decimals));
    }
}

/// Takes the part from whichever column has it, and gives it to that column, if there is one.
void LogDialog::givePart(Part part, std::optional<std::size_t> column)
{
    for (QComboBox* box : m_parts) {
        if (box->currentIndex() == indexOf(part))
            box->setCurrentIndex(0);
    }
    if (column && *column < m_parts.size())
        m_parts[*column]->setCurrentIndex(indexOf(part));
}

/// Only one column can be the time, and so on.
void LogDialog::choosePart(std::size_t column)
{
    for (QComboBox* other : m_parts) {
        if (other != m_parts[column] && other->currentIndex() == m_parts[column]->currentIndex())
            other->setCurrentIndex(0);
    }
    preview();
}

Options LogDialog::chosenOptions() const
{
    std::vector<std::optional<Part>> chosen;
    for (const QComboBox* box : m_parts)
        chosen.push_back(box->currentIndex() > 0 ? std::optional(Part(box->currentIndex() - 1)) : std::nullopt);
    const bool hasPattern = !m_pattern->text().isEmpty();
    const auto has = [&](Part part) { return std::ranges::count(chosen, part) > 0; };
    const bool hasEnoughColumns = has(Part::Time) && (has(Part::Event) || has(Part::Name));
    if (!hasPattern && !hasEnoughColumns)
        throw UsageError("Choose the column with the time, and those with the event and the name. Or give a pattern.");

    Options options = m_given;
    options.set(patternOption, m_pattern->text().toStdString());
    options.set(columnsOption,
                hasPattern ? ""
                           : columnsText(m_suggestion, chosen, timeChoices[std::size_t(m_unit->currentIndex())].name));
    options.set(callWordsOption, m_callWords->text().toStdString());
    options.set(clockHzOption, m_rate->text().toStdString());
    options.set(counterBitsOption, m_bits->text().toStdString());
    options.set(symbolsOption, nativePath(m_symbols->text().split("; ", Qt::SkipEmptyParts).join('\n')));
    return options;
}

void LogDialog::preview()
{
    const bool hasPattern = !m_pattern->text().isEmpty();
    m_unit->setEnabled(!hasPattern);
    for (QComboBox* box : m_parts)
        box->setEnabled(!hasPattern);

    try {
        const Options options = chosenOptions();
        m_flags->setText(QString::fromStdString(flagsOf(options)));
        m_flags->setCursorPosition(0);
        m_previewJob.start([path = m_path, options](Progress& progress) { return previewLog(path, options, progress); },
                           [this](const Preview& made) { showPreview(made); });
    } catch (const UsageError& error) {
        m_previewJob.cancel();
        m_flags->clear();
        showFailure(toDisplayText(error.what()));
    }
}

void LogDialog::showPreview(const Preview& preview)
{
    constexpr std::size_t mostProblems = 3;
    m_events.setContent({preview.events});
    m_preview->resizeColumnsToContents();
    for (int column = 0; column + 1 < m_events.columnCount(); ++column)
        m_preview->setColumnWidth(column, m_preview->columnWidth(column) + fontMetrics().height());
    m_rate->setEnabled(preview.countsTicks || !m_rate->text().isEmpty());

    QStringList lines{toDisplayText(preview.summary)};
    for (std::size_t index = 0; index < std::min(preview.problems.size(), mostProblems); ++index)
        lines << toDisplayText(preview.problems[index]);
    m_verdict->setText(lines.join('\n'));
    m_open->setEnabled(true);
}

void LogDialog::showFailure(const QString& cause)
{
    m_events.setContent({});
    // A reader's message, such as "is empty", goes on from the file's name.
    const bool lacksSubject = !cause.isEmpty() && cause.front().isLower();
    m_verdict->setText(lacksSubject ? QFileInfo(shownPath(m_path)).fileName() + ": " + cause : cause);
    m_open->setEnabled(false);
}

} // namespace tickscope
