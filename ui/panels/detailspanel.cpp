#include "panels/detailspanel.h"

#include "common/filedialogs.h"
#include "common/strings.h"
#include "common/theme.h"
#include "export/storypicture.h"
#include "export/tableformats.h"
#include "model/kernel/records.h"
#include "workspace/clipboard.h"

#include <QClipboard>
#include <QColor>
#include <QFrame>
#include <QGuiApplication>
#include <QLabel>
#include <QPainter>
#include <QString>
#include <QStringList>
#include <QTextBrowser>
#include <QToolButton>
#include <QVBoxLayout>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <string_view>
#include <vector>

namespace tickscope {

namespace {

/// A trace can hold texts of any length, and laying them out would stall the window. These are in bytes.
constexpr std::size_t longestTitle = 1000;
constexpr std::size_t longestValue = 4000;
constexpr std::size_t longestSource = 20'000;

/// The colours of the parts, which are those that they have on the timeline.
struct Look : Theme {
    Look(const QPalette& palette, const Colouring& ofNames)
        : Theme(palette)
        , colouring(ofNames)
    {
    }

    QColor of(const Explanation::Part& part) const
    {
        return part.style == SpanStyle::Named ? QColor(colouring.of(part.colourName))
                                              : colourOf(part.style, part.depth);
    }

    const Colouring& colouring;
};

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

QString factsHtml(const Theme& theme, const std::vector<Fact>& facts, bool followsOthers)
{
    QString html = QString("<table cellspacing=0 cellpadding=1 style='margin-top:%1px'>").arg(followsOthers ? 8 : 0);
    for (const Fact& fact : facts)
        html += "<tr><td style='white-space:pre; padding-right:8px; color:" + theme.faintText.name() + "'>"
              + escaped(excerpt(fact.name)) + "</td><td>" + escaped(fact.value.substr(0, longestValue)) + "</td></tr>";
    return html + "</table>";
}

QString barHtml(const Look& theme, const Explanation::Section& section)
{
    double total = 0;
    for (const Explanation::Part& part : section.parts)
        total += double(part.time);
    QString cells;
    for (const Explanation::Part& part : section.parts) {
        const double percent = total > 0 ? 100 * double(part.time) / total : 0;
        if (percent < 0.5)
            continue;
        cells += QString("<td width='%1%' bgcolor='%2' style='font-size:6px'>&nbsp;</td>")
                     .arg(std::max(1L, std::lround(percent)))
                     .arg(theme.of(part).name());
    }

    if (cells.isEmpty())
        return {};
    return "<table width='100%' cellspacing=0 cellpadding=0 style='margin:2px 0'><tr>" + cells + "</tr></table>";
}

/// The listed parts, and a sum of the rest. A few parts of a whole run on, and others have a line each.
/// A part's link is "part:SECTION/PART".
QString partsHtml(const Look& theme, const Explanation::Section& section, std::size_t index, TimeUnit unit)
{
    const ListedParts listed = listParts(section, unit);
    QStringList lines;
    for (const std::size_t place : listed.indexes) {
        const Explanation::Part& part = section.parts[place];

        const QString swatch = "<span style='color:" + theme.of(part).name() + "'>■</span>";
        const QString time = toDisplayText(formatDuration(part.time, unit)).replace(' ', "&nbsp;");
        // A short label stays on one line with its figure.
        constexpr std::size_t longestUnbroken = 40;
        QString label = escaped(part.label);
        if (part.label.size() <= longestUnbroken)
            label.replace(' ', "&nbsp;");
        if (part.location)
            label = QString("<a href='part:%1/%2'>").arg(index).arg(place) + label + "</a>";
        lines << swatch + "&nbsp;" + time + "&nbsp;" + label;
    }

    if (!listed.rest.empty())
        lines << escaped(listed.rest);
    constexpr std::size_t mostRunningOn = 4;
    const bool runOn = section.isWhole && section.parts.size() <= mostRunningOn;
    return "<p style='margin:0'>" + lines.join(runOn ? " &nbsp; " : "<br>") + "</p>";
}

/// The link that exports the section's table is "table:SECTION".
QString sectionHtml(const Look& theme, const Explanation::Section& section, std::size_t index, TimeUnit unit)
{
    QString html = "<p style='margin:6px 0 0 0'><b>" + escaped(section.title) + "</b>";
    if (!section.sentence.empty())
        html += " &nbsp;" + escaped(section.sentence) + ':';
    if (section.table)
        html += QString(" &nbsp;<a href='table:%1'><small>CSV</small></a>").arg(index);
    html += "</p>";
    if (section.isWhole)
        html += barHtml(theme, section);
    html += partsHtml(theme, section, index, unit);
    if (!section.hint.empty())
        html += "<p style='margin:2px 0 0 0; color:" + theme.faintText.name() + "'>" + escaped(section.hint) + "</p>";
    return html;
}

QString stackHtml(const CodePlace& code)
{
    if (code.stack.empty())
        return {};
    QStringList frames;
    for (const std::string& frame : code.stack)
        frames << escaped(frame.substr(0, longestTitle));
    return "<p style='margin:8px 0 0 0'><b>" + escaped(code.stackTitle) + "</b></p><p style='margin:0'>"
         + frames.join("<br>") + "</p>";
}

QString sourceHtml(std::string_view source)
{
    QString html = "<p style='margin:8px 0 0 0'><b>Source</b></p>";
    for (const std::string_view line : split(source.substr(0, longestSource), '\n'))
        html += "<p style='margin:0; white-space:pre-wrap; font-family:monospace'>" + escaped(trimmed(line)) + "</p>";
    return html;
}

} // namespace

DetailsPanel::DetailsPanel(Session& session, QWidget* parent)
    : QWidget(parent)
    , m_session(session)
    , m_title(new ElidingLabel)
    , m_copyPicture(new QToolButton)
    , m_text(new QTextBrowser)
    , m_job([this](const QString& message) { m_text->setPlainText(message); })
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
        m_text->setPlainText(explainer.failure());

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

    Content content{item.trace, {own.title, std::move(facts)}, explained->explanation, explained->source};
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
        return Content{.trace = event.trace,
                       .description = {details.name, std::move(facts)},
                       .source = details.words.source,
                       .code = codePlaceOf(*trace, event.index)};
    };
    m_job.start(work, [this](Content content) { present(std::move(content)); });
}

void DetailsPanel::describeRow(RowReference reference)
{
    const Workspace& workspace = m_session.workspace;
    const PlacedTrace& placed = workspace.traces()[reference.trace];
    const Row& row = workspace.row(reference);
    const std::string kind = kernel::profileOf(*placed.trace).inOwnWords(std::string(row.kind.name()));
    Content content{reference.trace, {row.title(), {{"Kind", kind}}}};
    if (row.totalTime)
        content.description.facts.push_back(
            {"In the whole trace", withCaveat(formatDuration(*row.totalTime, placed.trace->unit), *placed.trace)});
    if (row.isOfLatencies)
        content.description.facts.push_back({"Keys", "N goes to the slowest, and then to the next slowest"});
    for (const std::string& name : row.formerNames)
        content.description.facts.push_back({"Earlier name", name});
    const auto work = [content, placed, reference, range = m_session.selection.range(),
                       options = workspace.options()](Progress& progress) {
        Content result = content;
        result.explanation = explainRow({*placed.trace, placed.ownRange(range), options, progress}, reference.row);
        return result;
    };

    m_job.start(work, [this](Content result) { present(std::move(result)); });
}

void DetailsPanel::describeTraces()
{
    const auto& traces = m_session.workspace.traces();
    const bool areSeveral = traces.size() > 1;
    Content content;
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

void DetailsPanel::present(Content content)
{
    m_content = std::move(content);
    render();
}

void DetailsPanel::render()
{
    const Look theme(palette(), m_session.workspace.colouring());
    const TimeUnit unit = m_session.workspace.traces()[m_content.trace].trace->unit;
    m_title->setText(toDisplayText(m_content.description.title.substr(0, longestTitle)));
    m_title->setToolTip(plainTip(m_title->text()));
    m_copyPicture->setVisible(m_content.hasPicture);

    QString html;
    if (!m_content.headline.empty())
        html =
            "<p style='margin:0'>" + escaped(withUnbrokenFigures(m_content.headline.substr(0, longestValue))) + "</p>";
    // An answer to "where did the time go" comes before the facts, as the panel is low.
    const auto& sections = m_content.explanation.sections;
    const auto answers =
        std::size_t(std::ranges::find(sections, false, &Explanation::Section::isWhole) - sections.begin());
    for (std::size_t index = 0; index < answers; ++index)
        html += sectionHtml(theme, sections[index], index, unit);
    std::vector<Fact> facts = m_content.description.facts;
    if (!m_content.code.sourceLine.empty())
        facts.insert(facts.begin(), {"Defined at", m_content.code.sourceLine});
    html += factsHtml(theme, facts, !html.isEmpty());
    html += stackHtml(m_content.code);
    for (std::size_t index = answers; index < sections.size(); ++index)
        html += sectionHtml(theme, sections[index], index, unit);

    if (!m_content.source.empty())
        html += sourceHtml(m_content.source);
    m_text->setHtml(html);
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
