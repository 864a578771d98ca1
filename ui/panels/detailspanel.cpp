#include "panels/detailspanel.h"

#include "common/filedialogs.h"
#include "common/strings.h"
#include "export/storypicture.h"
#include "export/tableformats.h"
#include "model/kernel/records.h"
#include "panels/panelspec.h"
#include "workspace/clipboard.h"

#include <QClipboard>
#include <QFrame>
#include <QGuiApplication>
#include <QLabel>
#include <QPainter>
#include <QString>
#include <QTextBrowser>
#include <QToolButton>
#include <QVBoxLayout>

#include <fmt/format.h>

#include <vector>

namespace tickscope {

extern const PanelSpec detailsPanelSpec{
    .id = "Details",
    .title = "Details",
    .area = DockArea::Side,
    .make = [](Session& session) { return new DetailsPanel(session); },
};

namespace {

/// In bytes. A trace can hold a name of any length, and laying it out would stall the window.
constexpr std::size_t longestTitle = 1000;

/// Shortens a text that it has no room for.
class ElidingLabel : public QLabel {
protected:
    void paintEvent(QPaintEvent*) override
    {
        QPainter(this).drawText(rect(), Qt::AlignVCenter, fontMetrics().elidedText(text(), Qt::ElideMiddle, width()));
    }
};

std::string withCaveat(const std::string& time, const Trace& trace)
{
    const std::string caveat = trace.timeCaveat();
    return caveat.empty() ? time : fmt::format("{} ({})", time, caveat);
}

/// The facts that say when an item was, which go before its own.
std::vector<Fact> timeFacts(const Trace& trace, TimeRange range, const Description& description)
{
    const std::string begin = formatTime(range.begin, trace.unit);
    if (range.length() <= 0)
        return {{"Time", withCaveat(begin, trace)}};

    std::vector<Fact> facts;
    if (!description.statesDuration)
        facts.push_back({"Duration", withCaveat(formatDuration(range.length(), trace.unit), trace)});
    facts.push_back({"Time", withCaveat(begin + " to " + formatTime(range.end, trace.unit), trace)});
    return facts;
}

} // namespace

DetailsPanel::DetailsPanel(Session& session, QWidget* parent)
    : QWidget(parent)
    , m_session(session)
    , m_title(new ElidingLabel)
    , m_copyPicture(new QToolButton)
    , m_text(new QTextBrowser)
    , m_job([this](const QString& message) { showFailure(message); })
{
    createWidgets();

    m_refreshTimer.setSingleShot(true);
    connect(&m_refreshTimer, &QTimer::timeout, this, &DetailsPanel::refresh);
    connect(m_text, &QTextBrowser::anchorClicked, this, &DetailsPanel::follow);
    const SelectionModel* selection = &session.selection;
    connect(&session.workspace, &Workspace::tracesAboutToChange, this, [this] { m_content = {}; });
    connect(&session.workspace, &Workspace::tracesChanged, this, &DetailsPanel::scheduleRefresh);
    connect(&session.workspace, &Workspace::offsetsChanged, this, &DetailsPanel::scheduleRefresh);
    connect(&session.explainer, &ItemExplainer::finished, this, &DetailsPanel::describeItem);
    connect(selection, &SelectionModel::itemChanged, this, &DetailsPanel::scheduleRefresh);
    connect(selection, &SelectionModel::rowsChanged, this, [this, selection] {
        if (!selection->item())
            scheduleRefresh();
    });
    connect(&session.workspace, &Workspace::highlightsChanged, this, [this, selection] {
        if (!selection->item() && selection->rows().empty())
            scheduleRefresh();
    });
    connect(selection, &SelectionModel::eventChanged, this, [this, selection] {
        if (!selection->item())
            scheduleRefresh();
    });
    connect(selection, &SelectionModel::rangeChanged, this, [this, selection] {
        if (!selection->item() && !selection->rows().empty())
            scheduleRefresh();
    });
    scheduleRefresh();
}

void DetailsPanel::createWidgets()
{
    m_text->setAccessibleName("Details");
    m_text->setOpenLinks(false);
    m_text->setFrameShape(QFrame::NoFrame);
    m_text->document()->setDefaultStyleSheet("a { text-decoration: none }");
    setFocusProxy(m_text);

    QFont bold;
    bold.setBold(true);
    m_title->setObjectName("details-title");
    m_title->setFont(bold);
    m_title->setTextFormat(Qt::PlainText);
    m_title->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);

    auto* copyText = new QToolButton;
    copyText->setText("Copy");
    copyText->setToolTip("Copy this as text, for a bug report (Y)");
    connect(copyText, &QToolButton::clicked, this, &DetailsPanel::copy);
    m_copyPicture->setText("Copy picture");
    m_copyPicture->setToolTip(
        "Copy the rows that are involved, with a legend and the explanation's sentence (Shift+Y)");
    connect(m_copyPicture, &QToolButton::clicked, this, [this] { copyPicture(m_session); });

    auto* bar = new QHBoxLayout;
    bar->setContentsMargins(4, 1, 2, 2);
    bar->setSpacing(3);
    bar->addWidget(m_title, 1);
    bar->addWidget(m_copyPicture);
    bar->addWidget(copyText);

    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addLayout(bar);
    layout->addWidget(m_text);
}

void DetailsPanel::copy()
{
    if (m_session.selection.item()) {
        copyExplanation(m_session);
        return;
    }

    const QString text = m_title->text() + '\n' + m_text->toPlainText();
    QGuiApplication::clipboard()->setText(text);
    emit m_session.messages.status("Copied the details");
}

void DetailsPanel::changeEvent(QEvent* event)
{
    if (event->type() == QEvent::PaletteChange && !m_session.workspace.isEmpty())
        render();
}

void DetailsPanel::showFailure(const QString& message)
{
    m_title->setText("Details");
    m_text->setPlainText(message);
}

void DetailsPanel::scheduleRefresh()
{
    m_job.cancel();
    m_refreshTimer.start(0);
}

void DetailsPanel::refresh()
{
    const SelectionModel& selection = m_session.selection;
    if (selection.item())
        describeItem();
    else if (const auto& event = selection.currentEvent())
        describeEvent(*event);
    else if (!selection.rows().empty())
        describeRow(selection.rows().back());
    else if (!m_session.workspace.isEmpty())
        describeTraces();
}

/// While the explainer is still at work, the panel keeps what it shows, so that it does not flicker.
void DetailsPanel::describeItem()
{
    const ItemExplainer& explainer = m_session.explainer;
    if (!explainer.failure().isEmpty())
        showFailure(explainer.failure());

    const auto& explained = explainer.result();
    if (!explained)
        return;

    const Workspace& workspace = m_session.workspace;
    const Item& item = explained->item;
    const Description& own = explained->description;

    std::vector<Fact> facts = timeFacts(*workspace.traces()[item.trace].trace, workspace.rangeOf(item), own);
    facts.insert(facts.end(), own.facts.begin(), own.facts.end());
    if (const auto row = item.row(); row && workspace.row(*row).title() != own.title)
        facts.push_back({"Row", workspace.row(*row).title()});
    facts.insert(facts.end(), explained->arguments.begin(), explained->arguments.end());

    DetailsContent content{item.trace, {own.title, std::move(facts)}, explained->explanation, explained->source};
    content.code = explained->code;
    if (const auto story = m_session.story()) {
        content.headline = story->headline;
        content.hasPicture = hasPicture(*story);
    }
    present(std::move(content));
}

void DetailsPanel::describeEvent(const EventReference& event)
{
    const auto work = [trace = m_session.workspace.traces()[event.trace].trace, event](Progress&) {
        const EventDetails details = readEvent(*trace, event.index);
        std::vector<Fact> facts{{"Time", withCaveat(formatTime(event.time, trace->unit), *trace)}};
        if (details.cpu)
            facts.push_back({"On", fmt::format("cpu{}", *details.cpu)});
        if (!details.task.empty())
            facts.push_back({"Task", details.task});
        for (const EventDetails::Field& field : details.fields)
            facts.push_back({field.name, field.text});
        return DetailsContent{.trace = event.trace,
                              .description = {details.name, std::move(facts)},
                              .source = details.words.source,
                              .code = codePlaceOf(*trace, event.index)};
    };
    m_job.start(work, [this](DetailsContent content) { present(std::move(content)); });
}

void DetailsPanel::describeRow(RowReference reference)
{
    const Workspace& workspace = m_session.workspace;
    const PlacedTrace& placed = workspace.traces()[reference.trace];
    const Row& row = workspace.row(reference);
    const std::string kind = kernel::profileOf(*placed.trace).inOwnWords(std::string(row.kind.name()));
    DetailsContent content{reference.trace, {row.title(), {{"Kind", kind}}}};
    if (row.totalTime)
        content.description.facts.push_back(
            {"In the whole trace", withCaveat(formatDuration(*row.totalTime, placed.trace->unit), *placed.trace)});
    if (row.isOfLatencies)
        content.description.facts.push_back({"Keys", "N goes to the slowest, and then to the next slowest"});
    for (const std::string& name : row.formerNames)
        content.description.facts.push_back({"Earlier name", name});
    const auto work = [content, placed, reference, range = m_session.selection.range(),
                       options = workspace.options()](Progress& progress) {
        DetailsContent result = content;
        result.explanation = explainRow({*placed.trace, placed.ownRange(range), options, progress}, reference.row);
        return result;
    };

    m_job.start(work, [this](DetailsContent result) { present(std::move(result)); });
}

void DetailsPanel::describeTraces()
{
    const auto& traces = m_session.workspace.traces();
    const bool areSeveral = traces.size() > 1;
    DetailsContent content;
    content.description.title = areSeveral ? fmt::format("{} traces", traces.size()) : traces.front().name();

    std::vector<Fact>& facts = content.description.facts;
    for (const PlacedTrace& placed : traces) {
        if (areSeveral)
            facts.push_back({"file", placed.name()});
        for (Fact& fact : describeTrace(*placed.trace))
            facts.push_back(std::move(fact));
        if (placed.offset != 0)
            facts.push_back({"shifted by", formatTime(placed.offset, placed.trace->unit)});
    }

    if (const auto& findings = m_session.workspace.findings())
        facts.push_back(
            {"findings", findings->all.empty() ? "none" : fmt::format("{}, in Summary", findings->all.size())});

    const std::string hint =
        "Drag on the timeline to select a range, or click anything to have it explained here. ? lists the keys.";
    content.explanation.sections.push_back({.hint = hint});
    present(std::move(content));
}

void DetailsPanel::present(DetailsContent content)
{
    m_content = std::move(content);
    render();
}

void DetailsPanel::render()
{
    m_title->setText(toDisplayText(m_content.description.title.substr(0, longestTitle)));
    m_title->setToolTip(plainTip(m_title->text()));
    m_copyPicture->setVisible(m_content.hasPicture);

    const Workspace& workspace = m_session.workspace;
    const TimeUnit unit = workspace.traces()[m_content.trace].trace->unit;
    m_text->setHtml(detailsHtml(m_content, unit, palette(), workspace.colouring()));
}

void DetailsPanel::follow(const QUrl& link)
{
    const auto& sections = m_content.explanation.sections;
    const std::size_t index = link.path().section('/', 0, 0).toULongLong();
    const std::size_t part = link.path().section('/', 1).toULongLong();
    if (index >= sections.size())
        return;
    const Explanation::Section& section = sections[index];
    if (link.scheme() == "table" && section.table) {
        exportTable(section.table);
        return;
    }
    if (part >= section.parts.size())
        return;
    if (const auto location = section.parts[part].location)
        m_session.goTo(Item{m_content.trace, *location});
}

void DetailsPanel::exportTable(const TablePointer& table)
{
    const auto write = [table](Output& output, const Progress& progress) { writeCsv(*table, output, {}, progress); };
    const auto save = [this, write](const QString& path) { m_session.save(path, write); };
    const QString name = m_session.suggestName(toDisplayText(table->name));
    askWhereToSave(this, "Export the table", name, {"CSV (*.csv)"}, save);
}

} // namespace tickscope
