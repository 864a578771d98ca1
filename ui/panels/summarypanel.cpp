#include "panels/summarypanel.h"

#include "catalog/tables.h"
#include "common/filedialogs.h"
#include "common/strings.h"
#include "common/theme.h"
#include "export/escaping.h"
#include "export/tableformats.h"
#include "panels/panelspec.h"

#include <QApplication>
#include <QClipboard>
#include <QGridLayout>
#include <QKeyEvent>
#include <QLabel>
#include <QPushButton>
#include <QScrollArea>

#include <ranges>

namespace tickscope {

extern const PanelSpec summaryPanelSpec{
    .id = summaryPanel.id,
    .title = summaryPanel.title,
    .make = [](Session& session) { return new SummaryPanel(session); },
};

namespace {

enum GridColumn : std::uint8_t { ButtonColumn, KindColumn, SentenceColumn, ColumnCount };

/// Findings that come within this many milliseconds replace the last with no sign of waiting.
constexpr int unnoticedDelay = 150;

/// Each line is three widgets. There are more only if all findings are asked for, and the export has them all.
constexpr std::size_t mostLines = 200;

QLabel* makeLabel(const QString& text, const std::optional<QColor>& colour = {})
{
    auto* label = new QLabel(text);
    label->setTextFormat(Qt::PlainText);
    if (colour) {
        QPalette palette = label->palette();
        palette.setColor(QPalette::Text, *colour);
        label->setPalette(palette);
        label->setForegroundRole(QPalette::Text);
    }
    return label;
}

QLabel* makeParagraph(const QString& text, const std::optional<QColor>& colour = {})
{
    QLabel* label = makeLabel(text, colour);
    label->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    label->setWordWrap(true);
    return label;
}

QLabel* emboldened(QLabel* label)
{
    QFont font = label->font();
    font.setBold(true);
    label->setFont(font);
    return label;
}

QColor colourOf(const Theme& theme, Urgency urgency)
{
    return urgency == Urgency::Hint ? theme.faintText : theme.highlight;
}

} // namespace

SummaryPanel::SummaryPanel(Session& session)
    : LazyPanel(session)
    , m_scroller(new QScrollArea)
    , m_footer(makeParagraph({}))
    , m_job([this](const QString& cause) { showRemark("There is no summary: " + cause); })
{
    setObjectName(toDisplayText(findingsAnalysis.name));
    m_scroller->setAccessibleName("Summary");
    m_scroller->setFrameShape(QFrame::NoFrame);
    m_scroller->setWidgetResizable(true);
    m_scroller->setBackgroundRole(QPalette::Base);
    m_footer->setContentsMargins(5, 2, 5, 2);

    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addWidget(m_scroller, 1);
    layout->addWidget(m_footer);
    setFocusProxy(m_scroller);
    showRemark("Looking for what stands out…");

    m_staleTimer.setSingleShot(true);
    m_staleTimer.setInterval(unnoticedDelay);
    connect(&m_staleTimer, &QTimer::timeout, this, [this] {
        m_scroller->widget()->setEnabled(false);
        m_footer->setText("Working…");
    });

    const Workspace* workspace = &session.workspace;
    connect(workspace, &Workspace::tracesAboutToChange, this, [this] { showRemark("Looking for what stands out…"); });
    connect(workspace, &Workspace::optionChanged, this, &SummaryPanel::recompute);
    connect(&session.selection, &SelectionModel::rangeChanged, this, &SummaryPanel::recompute);
    for (const auto changed : {&Workspace::tracesChanged, &Workspace::offsetsChanged, &Workspace::baselineChanged})
        connect(workspace, changed, this, &SummaryPanel::recompute);
}

void SummaryPanel::recompute()
{
    m_job.cancel();
    m_isUpToDate = false;
    if (!m_staleTimer.isActive())
        m_staleTimer.start();
    invalidate();
}

void SummaryPanel::refresh()
{
    const Workspace& workspace = session().workspace;
    if (workspace.isEmpty())
        return;

    const TraceScope scope{workspace.traces(), session().selection.range()};
    const auto work = [scope, baseline = workspace.baseline(), options = workspace.options()](Progress& progress) {
        Result result{findFindings(scope, findingRules(), options, progress)};
        result.table = std::make_shared<const Table>(tableOfFindings(result.findings, scope));
        result.caption = scopeText(scope.range, sharedUnit(scope.traces));
        if (baseline)
            result.changes = findLargestChanges(analyses(), *baseline, scope, options, progress);
        return result;
    };
    m_job.start(work, [this](Result result) {
        m_result = std::move(result);
        m_isUpToDate = true;
        m_staleTimer.stop();
        render();
    });
}

void SummaryPanel::showRemark(const QString& text)
{
    m_job.cancel();
    m_staleTimer.stop();
    m_result.reset();
    m_isUpToDate = false;
    m_footer->clear();

    QLabel* remark = makeParagraph(text);
    remark->setAlignment(Qt::AlignCenter);
    m_scroller->setWidget(remark);
}

void SummaryPanel::render()
{
    const Theme theme(palette());
    const auto& [findings, table, changes, caption] = *m_result;
    const bool hadFocus = isAncestorOf(QApplication::focusWidget());

    auto* page = new QWidget;
    m_lines = new QGridLayout(page);
    m_lines->setContentsMargins(6, 5, 6, 5);
    m_lines->setHorizontalSpacing(8);
    m_lines->setVerticalSpacing(3);
    m_lines->setColumnStretch(SentenceColumn, 1);

    if (changes) {
        addHeading("The largest changes against the baseline");
        for (const LargeChange& change : changes->all)
            addLine(toDisplayText(change.table->title), theme.baseline, change.sentence,
                    [this, change] { showChange(change); });
        if (changes->all.empty())
            m_lines->addWidget(makeParagraph(toDisplayText(changes->note)), m_lines->rowCount(), 0, 1, ColumnCount);
        addHeading("Findings");
    }

    const auto& traces = session().workspace.traces();
    for (const Finding& finding : findings.all | std::views::take(mostLines)) {
        const std::string trace = traces.size() > 1 ? sourceName(traces[finding.trace], traces) + ": " : "";
        addLine(toDisplayText(finding.rule->title), colourOf(theme, finding.urgency), trace + finding.text,
                [this, finding] { showFinding(finding); });
    }

    const QString note = (findings.isHealthy ? "✓ " : "") + toDisplayText(findings.note);
    if (!note.isEmpty())
        m_lines->addWidget(makeParagraph(note, findings.all.empty() ? theme.text : theme.faintText),
                           m_lines->rowCount(), 0, 1, ColumnCount);
    m_lines->setRowStretch(m_lines->rowCount(), 1);
    m_scroller->setWidget(page);
    if (hadFocus)
        m_scroller->setFocus();

    const QString shown = findings.all.size() > mostLines ? countText(mostLines) + " of " : "";
    const QString count = shown + counted(findings.all.size(), "finding");
    m_footer->setText(joinedWithDots({caption, count, toDisplayText(table->caveat)}));
}

void SummaryPanel::addHeading(const QString& text)
{
    m_lines->addWidget(emboldened(makeLabel(text)), m_lines->rowCount(), 0, 1, ColumnCount);
}

void SummaryPanel::addLine(const QString& kind, const QColor& colour, const std::string& sentence,
                           std::function<void()> show)
{
    // The button is on the left, where it stays under the pointer whatever the sentence's length.
    auto* button = new QPushButton("Show");
    button->setAccessibleDescription(toDisplayText(sentence));
    button->setAutoDefault(true);
    button->setFixedSize(fontMetrics().horizontalAdvance(button->text()) + 16, fontMetrics().height() + 5);
    connect(button, &QPushButton::clicked, this, std::move(show), Qt::QueuedConnection);

    const int row = m_lines->rowCount();
    m_lines->addWidget(button, row, ButtonColumn);
    m_lines->addWidget(emboldened(makeLabel(kind, colour)), row, KindColumn);
    m_lines->addWidget(makeParagraph(toDisplayText(withUnbrokenFigures(sentence))), row, SentenceColumn);
}

void SummaryPanel::showFinding(const Finding& finding)
{
    if (!m_result)
        return;
    if (finding.location)
        session().show(Item{finding.trace, *finding.location}, finding.text);
    else
        emit session().messages.tableWanted(&problemsAnalysis);
}

/// The table has the figures, and the timeline what they are of.
void SummaryPanel::showChange(const LargeChange& change)
{
    if (!m_result)
        return;

    const Link& link = change.link;
    SelectionModel& selection = session().selection;
    if (link.position)
        selection.setCall(CallChoice{link.trace, *link.position});
    if (link.row) {
        selection.setRows({{link.trace, *link.row}});
        emit selection.revealRequested({link.trace, *link.row}, link.depth.value_or(0));
    }
    emit session().messages.tableWanted(change.table);
}

void SummaryPanel::changeEvent(QEvent* event)
{
    if (event->type() == QEvent::PaletteChange && m_result)
        render();
}

void SummaryPanel::keyPressEvent(QKeyEvent* event)
{
    // From the list as a whole, Enter shows the worst. The arrow keys then go from button to button.
    auto* first = m_scroller->findChild<QPushButton*>();
    const bool isEnter = event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter;
    if (event->matches(QKeySequence::Copy)) {
        copy();
    } else if (isEnter && first) {
        first->setFocus();
        first->click();
    } else {
        LazyPanel::keyPressEvent(event);
    }
}

void SummaryPanel::copy()
{
    if (!m_isUpToDate)
        return;

    QStringList lines;
    const LargestChanges changes = m_result->changes.value_or(LargestChanges());
    for (const LargeChange& change : changes.all)
        lines << toDisplayText(change.sentence);
    for (const Finding& finding : m_result->findings.all)
        lines << toDisplayText(finding.text);
    lines << toDisplayText(m_result->findings.note);
    QGuiApplication::clipboard()->setText(lines.join('\n').trimmed() + '\n');
    emit session().messages.status("Copied the summary");
}

void SummaryPanel::exportCsv()
{
    if (!m_isUpToDate)
        return;

    const auto write = [table = m_result->table](Output& output, const Progress& progress) {
        writeCsv(*table, output, {}, progress);
    };
    askWhereToSave(this, "Export the table", session().suggestName(objectName()), {"CSV (*.csv)"},
                   [this, write](const QString& path) { session().save(path, write); });
}

} // namespace tickscope
