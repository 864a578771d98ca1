#include "panels/eventspanel.h"

#include "common/filedialogs.h"
#include "common/strings.h"
#include "common/theme.h"
#include "export/tableformats.h"
#include "panels/panelspec.h"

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

extern const PanelSpec eventsPanelSpec{
    .id = "Events",
    .title = "Events",
    .make = [](Session& session) { return new EventsPanel(session); },
};

namespace {

/// This many lines are read on either side of those in view, so that a short scroll shows no empty line.
constexpr std::size_t linesReadAhead = 100;

QStringList cellsOf(const std::vector<PlacedTrace>& traces, const EventReference& event, const EventLine& line)
{
    const PlacedTrace& placed = traces[event.trace];
    const QString time = toDisplayText(formatTime(event.time, placed.trace->unit));
    const QString source = traces.size() > 1 ? toDisplayText(placed.name()) + "  " : QString();
    return {time, line.cpu, source + line.task, line.name, line.text};
}

} // namespace

EventsPanel::EventsPanel(Session& session, QWidget* parent)
    : QAbstractScrollArea(parent)
    , m_session(session)
    , m_copyJob(session.messages.noticeOfFailure("The event was not copied"))
{
    setAccessibleName("Events");
    setFrameShape(NoFrame);
    setFocusPolicy(Qt::StrongFocus);

    const auto takeTraces = [this] {
        m_reader.setTraces(m_session.workspace.traces());
        listEvents();
    };
    connect(&session.workspace, &Workspace::tracesChanged, this, takeTraces);
    connect(&session.workspace, &Workspace::offsetsChanged, this, &EventsPanel::listEvents);
    connect(&session.selection, &SelectionModel::rangeChanged, this, &EventsPanel::listEvents);
    connect(&session.selection, &SelectionModel::eventChanged, this, &EventsPanel::followEvent);
    connect(&session.viewport, &Viewport::changed, this, &EventsPanel::followViewport);
    connect(&m_reader, &EventReader::linesArrived, viewport(), qOverload<>(&QWidget::update));
    takeTraces();
}

void EventsPanel::listEvents()
{
    const TimeRange range = m_session.selection.range().value_or(m_session.workspace.range());
    m_events = EventList(m_session.workspace.traces(), range);
    m_reader.forgetFailures();

    updateScrollBars();
    scrollTo(0);
    followViewport();
    followEvent();
}

void EventsPanel::updateScrollBars()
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

std::size_t EventsPanel::firstShown() const
{
    return std::size_t(verticalScrollBar()->value()) * m_linesPerStep;
}

void EventsPanel::scrollTo(std::size_t position)
{
    verticalScrollBar()->setValue(int(position / m_linesPerStep));
    viewport()->update();
}

std::optional<std::size_t> EventsPanel::currentPosition() const
{
    const auto& event = m_session.selection.currentEvent();
    if (!event)
        return std::nullopt;

    const std::size_t position = m_events.positionOf(*event);
    const bool isListed = position < count() && m_events[position] == event;
    return isListed ? std::optional(position) : std::nullopt;
}

void EventsPanel::followEvent()
{
    if (const auto position = currentPosition()) {
        const bool isInView = *position >= firstShown() && *position < firstShown() + linesShown();
        const std::size_t linesAbove = std::min(*position, linesShown() / 3);
        if (!isInView)
            scrollTo(*position - linesAbove);
    }
    viewport()->update();
}

void EventsPanel::followViewport()
{
    const TimeRange view = m_session.viewport.range();
    const auto& event = m_session.selection.currentEvent();
    const bool isEventInView = event && view.contains(event->time);
    if (count() > 0 && !isEventInView)
        scrollTo(m_events.positionOf({view.begin}));
}

QStringList EventsPanel::cellsAt(std::size_t position) const
{
    const EventReference event = m_events[position];
    const EventLine* line = m_reader.find(event);
    return cellsOf(m_session.workspace.traces(), event, line ? *line : EventLine());
}

void EventsPanel::readAroundView()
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

void EventsPanel::copy(const EventReference& event)
{
    const auto work = [traces = m_session.workspace.traces(), event](Progress&) {
        const EventLine line = readEventLine(*traces[event.trace].trace, event.index);
        return cellsOf(traces, event, line).join('\t');
    };
    m_copyJob.start(work, [](const QString& text) { QGuiApplication::clipboard()->setText(text); });
}

void EventsPanel::exportCsv()
{
    const auto write = [table = m_events.asTable()](Output& output, const Progress& progress) {
        writeCsv(table, output, {}, progress);
    };
    askWhereToSave(this, "Export the events", m_session.suggestName("events"), {"CSV (*.csv)"},
                   [this, write](const QString& path) { m_session.save(path, write); });
}

EventsPanel::ColumnWidths EventsPanel::columnWidths() const
{
    const Workspace& workspace = m_session.workspace;

    // A time that ends in one nanosecond is written with all its digits.
    const Nanos longestTime = workspace.range().end / 1000 * 1000 + 1;
    const QString timeText = toDisplayText(formatTime(longestTime, workspace.unit()));
    constexpr int gapAfterTime = 14;
    const int time = fontMetrics().horizontalAdvance(timeText) + gapAfterTime;

    const int letter = fontMetrics().averageCharWidth();
    const int cpu = 6 * letter;
    const int source = workspace.traces().size() > 1 ? 20 * letter : 0;
    const int task = 24 * letter;
    const int name = 28 * letter;
    const int text = 400 * letter;
    return {time, cpu, source + task, name, text};
}

QStringList EventsPanel::headings() const
{
    QString scope = counted(count(), "event");
    scope += m_session.selection.range() ? " in the selection" : " in the whole trace";
    if (const std::string caveat = m_session.workspace.timeCaveat(); !caveat.empty())
        scope += "; " + toDisplayText(caveat);

    const bool hasSources = m_session.workspace.traces().size() > 1;
    return {"time", "cpu", hasSources ? "source and task" : "task", "name", "text   (" + scope + ')'};
}

QColor EventsPanel::backgroundOf(std::size_t position) const
{
    return palette().color(position % 2 == 0 ? QPalette::Base : QPalette::AlternateBase);
}

void EventsPanel::paintEvent(QPaintEvent*)
{
    // Asking from here means that a panel which is out of sight reads nothing.
    readAroundView();

    constexpr int leftMargin = 5;
    constexpr int columnGap = 6;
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

void EventsPanel::resizeEvent(QResizeEvent*)
{
    updateScrollBars();
    followEvent();
}

void EventsPanel::choose(std::size_t position)
{
    if (position < count())
        m_session.goTo(m_events[position]);
}

void EventsPanel::mousePressEvent(QMouseEvent* event)
{
    // The headings are on line 0.
    const int line = int(event->position().y()) / lineHeight();
    if (line > 0)
        choose(firstShown() + std::size_t(line - 1));
}

void EventsPanel::keyPressEvent(QKeyEvent* event)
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
