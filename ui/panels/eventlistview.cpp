#include "panels/eventlistview.h"

#include "common/filedialogs.h"
#include "common/strings.h"
#include "common/theme.h"
#include "export/tableformats.h"

#include <QClipboard>
#include <QFontMetrics>
#include <QGuiApplication>
#include <QKeySequence>
#include <QPainter>
#include <QPalette>
#include <QScrollBar>

#include <limits>
#include <utility>
#include <vector>

namespace tickscope {

namespace {

/// This many lines are read on either side of those in view, so that a short scroll shows no empty line.
constexpr std::size_t linesReadAhead = 100;

constexpr int leftMargin = 5;
constexpr int columnGap = 10;

/// The field whose "name=value", or else whose value, is around that character of the text.
std::optional<std::size_t> findFieldAt(const EventLine& line, qsizetype character)
{
    const auto covers = [&](const QString& part) {
        const qsizetype start = part.isEmpty() ? -1 : line.text.lastIndexOf(part, character);
        const auto isWithinWord = [&](qsizetype at) {
            return at >= 0 && at < line.text.size() && (line.text[at].isLetterOrNumber() || line.text[at] == '_');
        };
        return start >= 0 && character < start + part.size() && !isWithinWord(start - 1)
            && !isWithinWord(start + part.size());
    };

    const auto& fields = line.details.fields;
    auto found = std::ranges::find_if(
        fields, [&](const auto& field) { return covers(toDisplayText(field.name + '=' + field.text)); });
    if (found != fields.end())
        return std::size_t(found - fields.begin());

    // A value alone names a field only if no other has it too.
    const auto hasValueThere = [&](const auto& field) { return covers(toDisplayText(field.text)); };
    if (std::ranges::count_if(fields, hasValueThere) != 1)
        return std::nullopt;
    return std::size_t(std::ranges::find_if(fields, hasValueThere) - fields.begin());
}

QStringList cellsOf(const std::vector<PlacedTrace>& traces, const EventReference& event, const EventLine& line)
{
    const PlacedTrace& placed = traces[event.trace];
    const QString time = toDisplayText(formatTime(event.time, placed.trace->unit));
    const QString source = traces.size() > 1 ? toDisplayText(placed.name()) + "  " : QString();
    return {time, line.cpu, source + line.task, line.flags, line.name, line.text};
}

} // namespace

EventListView::EventListView(Session& session, QWidget* parent)
    : QAbstractScrollArea(parent)
    , m_session(session)
    , m_copyJob(session.messages.noticeOfFailure("The event was not copied"))
{
    setAccessibleName("Events");
    setFrameShape(NoFrame);
    setFocusPolicy(Qt::StrongFocus);

    const auto takeTraces = [this] {
        m_widestTask = m_widestFlags = m_widestName = 0;
        m_reader.setTraces(m_session.workspace.traces());
        listEvents();
    };
    connect(&session.workspace, &Workspace::tracesChanged, this, takeTraces);
    connect(&session.workspace, &Workspace::offsetsChanged, this, &EventListView::listEvents);
    connect(&session.filter, &EventFilter::changed, this, &EventListView::listEvents);
    connect(&session.selection, &SelectionModel::rangeChanged, this, &EventListView::listEvents);
    connect(&session.selection, &SelectionModel::eventChanged, this, &EventListView::followEvent);
    connect(&session.viewport, &Viewport::changed, this, &EventListView::followViewport);
    connect(&m_reader, &EventReader::linesArrived, viewport(), qOverload<>(&QWidget::update));
    takeTraces();
}

void EventListView::listEvents()
{
    const TimeRange range = m_session.selection.range().value_or(m_session.workspace.range());
    const EventFilter& filter = m_session.filter;
    m_events = filter.isAnswered() ? EventList(m_session.workspace.traces(), range, filter.matches()) : EventList();
    m_reader.forgetFailures();

    updateScrollBars();
    scrollTo(0);
    followViewport();
    followEvent();
}

void EventListView::updateScrollBars()
{
    constexpr std::size_t mostSteps = std::numeric_limits<int>::max() / 2;
    m_linesPerStep = 1 + count() / mostSteps;
    const std::size_t linesOutOfView = count() - std::min(count(), linesShown());
    const std::size_t steps = (linesOutOfView + m_linesPerStep - 1) / m_linesPerStep;
    verticalScrollBar()->setRange(0, int(steps));
    verticalScrollBar()->setPageStep(int(linesShown()));

    constexpr int lettersPerLine = 300;
    constexpr int pixelsPerStep = 20;
    const int lineWidth = fontMetrics().averageCharWidth() * lettersPerLine;
    horizontalScrollBar()->setRange(0, std::max(0, lineWidth - viewport()->width()));
    horizontalScrollBar()->setPageStep(viewport()->width());
    horizontalScrollBar()->setSingleStep(pixelsPerStep);
}

std::size_t EventListView::firstShown() const
{
    return std::size_t(verticalScrollBar()->value()) * m_linesPerStep;
}

void EventListView::scrollTo(std::size_t position)
{
    verticalScrollBar()->setValue(int(position / m_linesPerStep));
    viewport()->update();
}

std::optional<std::size_t> EventListView::currentPosition() const
{
    const auto& event = m_session.selection.currentEvent();
    if (!event)
        return std::nullopt;

    const std::size_t position = m_events.positionOf(*event);
    const bool isListed = position < count() && m_events[position] == event;
    return isListed ? std::optional(position) : std::nullopt;
}

void EventListView::followEvent()
{
    if (const auto position = currentPosition()) {
        const bool isInView = *position >= firstShown() && *position < firstShown() + linesShown();
        const std::size_t linesAbove = std::min(*position, linesShown() / 3);
        if (!isInView)
            scrollTo(*position - linesAbove);
    }
    viewport()->update();
}

void EventListView::followViewport()
{
    const TimeRange view = m_session.viewport.range();
    const auto& event = m_session.selection.currentEvent();
    const bool isEventInView = event && view.contains(event->time);
    if (count() > 0 && !isEventInView)
        scrollTo(m_events.positionOf({view.begin}));
}

QStringList EventListView::cellsAt(std::size_t position) const
{
    const EventReference event = m_events[position];
    const EventLine* line = m_reader.find(event);
    return cellsOf(m_session.workspace.traces(), event, line ? *line : EventLine());
}

const EventLine* EventListView::currentLine() const
{
    const auto position = currentPosition();
    return position ? m_reader.find(m_events[*position]) : nullptr;
}

void EventListView::widenColumns()
{
    const int widest = 32 * fontMetrics().averageCharWidth();
    const auto widen = [&](int& width, const QString& text) {
        width = std::max(width, std::min(widest, fontMetrics().horizontalAdvance(text) + 1));
    };

    const auto widenFor = [&](const QStringList& cells) {
        widen(m_widestTask, cells[int(Column::Task)]);
        widen(m_widestFlags, cells[int(Column::Flags)]);
        widen(m_widestName, cells[int(Column::Event)]);
    };
    widenFor(headings());
    for (std::size_t position = firstShown(); position < std::min(count(), firstShown() + linesShown() + 1); ++position)
        widenFor(cellsAt(position));
}

void EventListView::readAroundView()
{
    const std::size_t top = std::min(count(), firstShown());
    const std::size_t begin = top - std::min(top, linesReadAhead);
    const std::size_t end = std::min(count(), top + linesShown() + linesReadAhead);

    // The lines in view are read first.
    std::vector<EventReference> events;
    for (std::size_t position = top; position < end; ++position)
        events.push_back(m_events[position]);
    for (std::size_t position = begin; position < top; ++position)
        events.push_back(m_events[position]);
    m_reader.want(std::move(events));
}

void EventListView::copy(const EventReference& event)
{
    const auto work = [traces = m_session.workspace.traces(), event](Progress&) {
        const EventLine line = readEventLine(*traces[event.trace].trace, event.index);
        return cellsOf(traces, event, line).join('\t');
    };
    m_copyJob.start(work, [](const QString& text) { QGuiApplication::clipboard()->setText(text); });
}

void EventListView::exportCsv()
{
    const auto write = [table = m_events.asTable()](Output& output, const Progress& progress) {
        writeCsv(table, output, {}, progress);
    };
    askWhereToSave(this, "Export the events", m_session.suggestName("events"), {"CSV (*.csv)"},
                   [this, write](const QString& path) { m_session.save(path, write); });
}

EventListView::ColumnWidths EventListView::columnWidths() const
{
    const Workspace& workspace = m_session.workspace;

    // A time that ends in one nanosecond is written with all its digits.
    const Nanos longestTime = workspace.range().end / 1000 * 1000 + 1;
    const QString timeText = toDisplayText(formatTime(longestTime, workspace.unit()));
    constexpr int gapAfterTime = 14;
    const int time = fontMetrics().horizontalAdvance(timeText) + gapAfterTime;

    const int letter = fontMetrics().averageCharWidth();
    const int cpu = fontMetrics().horizontalAdvance("0000") + columnGap;
    const int text = 400 * letter;
    return {time, cpu, m_widestTask + columnGap, m_widestFlags + columnGap, m_widestName + columnGap, text};
}

EventListView::Target EventListView::targetAt(const EventLine& line, int x) const
{
    const ColumnWidths widths = columnWidths();
    x += horizontalScrollBar()->value() - leftMargin;
    std::size_t column = 0;
    for (; column + 1 < widths.size() && x >= widths[column]; ++column)
        x -= widths[column];

    Target target{line.details, Column(column)};
    if (target.column != Column::Text)
        return target;

    int character = 0;
    while (character < line.text.size() && fontMetrics().horizontalAdvance(line.text, character + 1) <= x)
        ++character;
    if (character < line.text.size())
        target.field = findFieldAt(line, character);
    return target;
}

void EventListView::contextMenuEvent(QContextMenuEvent* event)
{
    // A press of the right button has selected the line beneath it already.
    const EventLine* line = currentLine();
    if (!line || line->hasFailed)
        return;

    const bool isByMouse = event->reason() == QContextMenuEvent::Mouse;
    emit menuWanted(isByMouse ? targetAt(*line, event->pos().x()) : Target{line->details}, event->globalPos());
}

QStringList EventListView::headings() const
{
    const EventFilter& filter = m_session.filter;
    QString scope = counted(count(), filter.matches() ? "matching event" : "event");
    scope += m_session.selection.range() ? " in the selection" : " in the whole trace";
    if (!filter.isAnswered())
        scope = filter.failure().isEmpty() ? "filtering…" : "the filter failed";
    if (const std::string caveat = m_session.workspace.timeCaveat(); !caveat.empty())
        scope += "; " + toDisplayText(caveat);

    const bool hasSources = m_session.workspace.traces().size() > 1;
    return {"Time", "CPU", hasSources ? "Trace and task" : "Task", "Flags", "Event", "Text   (" + scope + ')'};
}

QColor EventListView::backgroundOf(std::size_t position) const
{
    return palette().color(position % 2 == 0 ? QPalette::Base : QPalette::AlternateBase);
}

void EventListView::paintEvent(QPaintEvent*)
{
    // Asking from here means that a panel which is out of sight reads nothing.
    readAroundView();
    widenColumns();

    const QFontMetrics metrics = fontMetrics();
    const ColumnWidths widths = columnWidths();
    QPainter painter(viewport());
    int top = 0;
    const auto drawNextLine = [&](const QStringList& cells, const QColor& background) {
        painter.fillRect(0, top, viewport()->width(), lineHeight(), background);
        int left = leftMargin - horizontalScrollBar()->value();
        for (std::size_t column = 0; column < widths.size(); ++column) {
            const int width = widths[column];
            const QString text = metrics.elidedText(cells[qsizetype(column)], Qt::ElideRight, width - columnGap);
            painter.drawText(left, top, width, lineHeight(), Qt::AlignVCenter, text);
            left += width;
        }
        top += lineHeight();
    };

    const Theme theme(palette());
    painter.setPen(theme.text);
    drawNextLine(headings(), palette().color(QPalette::Window));

    const auto current = currentPosition();
    const QColor currentBackground = theme.tinted(theme.accent, 0.3);
    const std::size_t end = std::min(count(), firstShown() + linesShown() + 1);
    for (std::size_t position = firstShown(); position < end; ++position)
        drawNextLine(cellsAt(position), position == current ? currentBackground : backgroundOf(position));
}

void EventListView::resizeEvent(QResizeEvent*)
{
    updateScrollBars();
    followEvent();
}

void EventListView::choose(std::size_t position)
{
    if (position < count())
        m_session.goTo(m_events[position]);
}

void EventListView::mousePressEvent(QMouseEvent* event)
{
    // The headings are on line 0.
    const int line = int(event->position().y()) / lineHeight();
    if (line > 0)
        choose(firstShown() + std::size_t(line - 1));
}

void EventListView::keyPressEvent(QKeyEvent* event)
{
    const auto current = currentPosition();
    if (event->matches(QKeySequence::Copy) && current) {
        copy(m_events[*current]);
        return;
    }

    const bool isByPage = event->key() == Qt::Key_PageUp || event->key() == Qt::Key_PageDown;
    const std::size_t step = isByPage ? linesShown() : 1;
    switch (event->key()) {
    case Qt::Key_Down:
    case Qt::Key_PageDown:
        choose(current ? std::min(*current + step, count() - 1) : firstShown());
        break;
    case Qt::Key_Up:
    case Qt::Key_PageUp:
        choose(current ? *current - std::min(*current, step) : firstShown());
        break;
    case Qt::Key_Home:
        choose(0);
        break;
    case Qt::Key_End:
        choose(count() - 1);
        break;
    default:
        QAbstractScrollArea::keyPressEvent(event);
    }
}

} // namespace tickscope
