#include "panels/detailspanel.h"

#include "common/filedialogs.h"
#include "common/strings.h"
#include "common/theme.h"
#include "export/tableformats.h"
#include "timeline/overview.h"
#include "timeline/picking.h"

#include <QColor>
#include <QFrame>
#include <QString>
#include <QStringList>
#include <QTextBrowser>
#include <QVBoxLayout>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <numeric>
#include <string_view>
#include <vector>

namespace tickscope {

namespace {

constexpr std::size_t mostParts = 12;

QColor colourOf(const Theme& theme, const Explanation::Part& part)
{
    return part.style == SpanStyle::Named ? theme.named(part.colourName) : theme.ink(part.style, part.depth);
}

void addArguments(const EventText& event, Description& description)
{
    for (const auto& [name, value] : event.arguments)
        description.facts.push_back({name, value});
}

std::string withCaveat(const std::string& time, const Trace& trace)
{
    const std::string caveat = trace.timeCaveat();
    return caveat.empty() ? time : fmt::format("{} ({})", time, caveat);
}

QString factsHtml(const Theme& theme, const std::vector<Fact>& facts, bool followsOthers)
{
    QString html = QString("<table cellspacing=0 cellpadding=1 style='margin-top:%1px'>").arg(followsOthers ? 8 : 0);
    for (const Fact& fact : facts)
        html += "<tr><td style='white-space:pre; padding-right:8px; color:" + theme.faintText.name() + "'>"
              + escaped(excerpt(fact.name)) + "</td><td>" + escaped(fact.value.substr(0, 4000)) + "</td></tr>";
    return html + "</table>";
}

QString barHtml(const Theme& theme, const Explanation::Section& section)
{
    double total = 0;
    for (const Explanation::Part& part : section.parts)
        total += double(part.time);
    QString cells;
    for (const Explanation::Part& part : section.parts) {
        if (const double percent = total > 0 ? 100 * double(part.time) / total : 0; percent >= 0.5)
            cells += QString("<td width='%1%' bgcolor='%2' style='font-size:6px'>&nbsp;</td>")
                         .arg(std::max(1L, std::lround(percent)))
                         .arg(colourOf(theme, part).name());
    }

    return cells.isEmpty()
             ? QString()
             : "<table width='100%' cellspacing=0 cellpadding=0 style='margin:2px 0'><tr>" + cells + "</tr></table>";
}

/// The indexes of the parts to list, in their own order. Of a whole, the smallest are left out; of a chain, the last.
std::vector<std::size_t> listedParts(const Explanation::Section& section)
{
    std::vector<std::size_t> indexes(section.parts.size());
    std::iota(indexes.begin(), indexes.end(), 0);
    if (section.isWhole)
        std::ranges::stable_sort(indexes, std::greater(), [&](std::size_t part) { return section.parts[part].time; });
    indexes.resize(std::min(mostParts, indexes.size()));
    std::ranges::sort(indexes);
    return indexes;
}

/// Its links are "part:SECTION/PART" and "table:SECTION".
QString sectionHtml(const Theme& theme, const Explanation::Section& section, std::size_t index, TimeUnit unit)
{
    const QString faint = "color:" + theme.faintText.name();
    QString html = "<p style='margin:8px 0 0 0'><b>" + escaped(section.title) + "</b>";
    if (section.table)
        html += QString(" &nbsp;<a href='table:%1'><small>CSV</small></a>").arg(index);
    html += "</p>";
    QStringList parts;
    Nanos rest = 0;
    for (const Explanation::Part& part : section.parts)
        rest = saturatingSum(rest, part.time);
    for (const std::size_t place : listedParts(section)) {
        const Explanation::Part& part = section.parts[place];
        rest -= part.time;
        const QString label = escaped(part.label);
        parts << "<span style='color:" + colourOf(theme, part).name() + "'>■</span>&nbsp;"
                     + toDisplayText(formatDuration(part.time, unit)).replace(' ', "&nbsp;") + ' '
                     + (part.location ? QString("<a href='part:%1/%2'>").arg(index).arg(place) + label + "</a>"
                                      : label);
    }

    if (section.parts.size() > mostParts)
        parts << "and " + (section.isWhole ? toDisplayText(formatDuration(rest, unit)) + " in " : "")
                     + countText(section.parts.size() - mostParts) + " more";
    if (!section.sentence.empty())
        html += "<p style='margin:0'>" + escaped(section.sentence) + ":</p>";
    html += (section.isWhole ? barHtml(theme, section) : "") + "<p style='margin:0'>" + parts.join("<br>") + "</p>";
    return section.hint.empty() ? html
                                : html + "<p style='margin:2px 0 0 0; " + faint + "'>" + escaped(section.hint) + "</p>";
}

} // namespace

DetailsPanel::DetailsPanel(Session& session, QWidget* parent)
    : QWidget(parent)
    , m_session(session)
    , m_text(new QTextBrowser)
    , m_job([this](const QString& message) { m_text->setPlainText(message); })
{
    m_text->setAccessibleName("Details");
    m_text->setOpenLinks(false);
    m_text->setFrameShape(QFrame::NoFrame);
    m_text->document()->setDefaultStyleSheet("a { text-decoration: none }");
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->addWidget(m_text);
    setFocusProxy(m_text);

    m_refreshTimer.setSingleShot(true);
    connect(&m_refreshTimer, &QTimer::timeout, this, &DetailsPanel::refresh);
    connect(m_text, &QTextBrowser::anchorClicked, this, &DetailsPanel::follow);
    const SelectionModel* selection = &session.selection;
    connect(&session.workspace, &Workspace::tracesAboutToChange, this, [this] { m_content = {}; });
    connect(&session.workspace, &Workspace::tracesChanged, this, &DetailsPanel::scheduleRefresh);
    connect(&session.workspace, &Workspace::offsetsChanged, this, &DetailsPanel::scheduleRefresh);
    connect(selection, &SelectionModel::itemChanged, this, &DetailsPanel::scheduleRefresh);
    connect(selection, &SelectionModel::rowsChanged, this, &DetailsPanel::scheduleRefresh);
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
    if (const auto& item = selection.item())
        describeItem(*item);
    else if (const auto& event = selection.currentEvent())
        describeEvent(*event);
    else if (!selection.rows().empty())
        describeRow(selection.rows().back());
    else if (!m_session.workspace.isEmpty())
        describeTraces();
}

void DetailsPanel::describeItem(const Item& item)
{
    const Workspace& workspace = m_session.workspace;
    const PlacedTrace& placed = workspace.traces()[item.trace];
    const auto row = item.row();
    Content content{item.trace, row ? describeLocation(*placed.trace, workspace.row(*row), item.location)
                                    : Description{"A moment in the trace"}};
    std::vector<Fact>& facts = content.description.facts;
    const TimeRange range = workspace.rangeOf(item);
    const TimeUnit unit = placed.trace->unit;
    const bool hasDuration = range.length() > 0 && std::ranges::none_of(facts, [](const Fact& fact) {
                                 return fact.name == "Duration" || fact.name == "Incomplete";
                             });
    const std::string time =
        formatTime(range.begin, unit) + (range.length() > 0 ? " to " + formatTime(range.end, unit) : "");
    facts.insert(facts.begin(), {"Time", withCaveat(time, *placed.trace)});
    if (hasDuration)
        facts.insert(facts.begin(), {"Duration", withCaveat(formatDuration(range.length(), unit), *placed.trace)});
    if (row && workspace.row(*row).title() != content.description.title)
        facts.push_back({"Row", workspace.row(*row).title()});

    const auto work = [content, placed, location = item.location, options = workspace.options()](Progress& progress) {
        const Trace& trace = *placed.trace;
        Content result = content;
        result.explanation = explainItem({trace, trace.range, options, progress}, location);
        try {
            if (const auto index = findSourceEvent(trace, location.range.begin, content.description)) {
                result.event = {trace.events[*index].time + placed.offset, std::uint32_t(content.trace),
                                std::uint32_t(*index)};
                const EventText text = trace.source->read(trace.events[*index].place);
                result.source = text.source;
                addArguments(text, result.description);
            }
        } catch (const FileError& error) {
            result.source = error.what();
        }

        return result;
    };

    m_job.start(work, [this](Content result) {
        SelectionModel& selection = m_session.selection;
        selection.setEvent(result.event);
        // A step along the chain keeps it, so that the way back stays open.
        if (!selection.placeInChain())
            selection.setChain({result.trace, result.explanation.chain, result.explanation.arrows});
        present(std::move(result));
    });
}

void DetailsPanel::describeEvent(const EventReference& event)
{
    const auto work = [trace = m_session.workspace.traces()[event.trace].trace, event](Progress&) {
        const EventText text = readEvent(*trace, event.index);
        Content content{event.trace,
                        {text.name.empty() ? "Event" : text.name,
                         {{"Time", withCaveat(formatTime(event.time, trace->unit), *trace)}}},
                        {},
                        event,
                        text.source};
        if (text.cpu)
            content.description.facts.push_back({"On", fmt::format("cpu{}", *text.cpu)});
        if (!text.task.empty())
            content.description.facts.push_back({"Task", text.task});
        addArguments(text, content.description);
        return content;
    };

    m_job.start(work, [this](Content content) { present(std::move(content)); });
}

void DetailsPanel::describeRow(RowReference reference)
{
    const Workspace& workspace = m_session.workspace;
    const PlacedTrace& placed = workspace.traces()[reference.trace];
    const Row& row = workspace.row(reference);
    Content content{reference.trace, {row.title(), {{"Kind", row.kind}}}};
    if (row.totalTime)
        content.description.facts.push_back(
            {"In the whole trace", withCaveat(formatDuration(*row.totalTime, placed.trace->unit), *placed.trace)});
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
    Content content{
        .description = {traces.size() == 1 ? traces.front().name() : fmt::format("{} traces", traces.size())}};
    for (const PlacedTrace& placed : traces) {
        for (const Fact& fact : describeTrace(*placed.trace)) {
            if (fact.name != "file" || traces.size() > 1)
                content.description.facts.push_back({fact.name, fact.name == "file" ? placed.name() : fact.value});
        }
        if (placed.offset != 0)
            content.description.facts.push_back({"shifted by", formatTime(placed.offset, placed.trace->unit)});
    }
    content.explanation.sections.push_back(
        {.hint =
             "Drag on the timeline to select a range, or click anything to have it explained here. ? lists the keys."});
    present(std::move(content));
}

void DetailsPanel::present(Content content)
{
    m_content = std::move(content);
    render();
}

void DetailsPanel::render()
{
    const Theme theme(palette());
    const TimeUnit unit = m_session.workspace.traces()[m_content.trace].trace->unit;
    QString html =
        "<p style='margin:0 0 2px 0'><b>" + escaped(m_content.description.title.substr(0, 1000)) + "</b></p>";
    // An answer to "where did the time go" comes before the facts, as the panel is low.
    const auto& sections = m_content.explanation.sections;
    const auto answers =
        std::size_t(std::ranges::find(sections, false, &Explanation::Section::isWhole) - sections.begin());
    for (std::size_t index = 0; index <= sections.size(); ++index) {
        if (index == answers)
            html += factsHtml(theme, m_content.description.facts, answers > 0);
        if (index < sections.size())
            html += sectionHtml(theme, sections[index], index, unit);
    }
    if (!m_content.source.empty()) {
        html += "<p style='margin:8px 0 0 0'><b>Source</b></p>";
        for (const std::string_view line : split(std::string_view(m_content.source).substr(0, 20'000), '\n'))
            html +=
                "<p style='margin:0; white-space:pre-wrap; font-family:monospace'>" + escaped(trimmed(line)) + "</p>";
    }

    m_text->setHtml(html);
}

void DetailsPanel::follow(const QUrl& link)
{
    const auto& sections = m_content.explanation.sections;
    const std::size_t index = link.path().section('/', 0, 0).toULongLong();
    const std::size_t part = link.path().section('/', 1).toULongLong();
    if (index >= sections.size())
        return;
    if (const TablePointer table = sections[index].table; link.scheme() == "table" && table) {
        askWhereToSave(this, "Export the table", m_session.suggestName(toDisplayText(table->name)), {"CSV (*.csv)"},
                       [this, table](const QString& path) {
                           m_session.save(path, [table](Output& output, const Progress& progress) {
                               writeCsv(*table, output, nullptr, progress);
                           });
                       });
    } else if (const auto location =
                   part < sections[index].parts.size() ? sections[index].parts[part].location : std::nullopt) {
        m_session.goTo(Item{m_content.trace, *location});
    }
}

} // namespace tickscope
