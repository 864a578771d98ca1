#include "panels/eventspanel.h"

#include "common/filedialogs.h"
#include "common/strings.h"
#include "common/theme.h"
#include "export/tableformats.h"

#include <QClipboard>
#include <QColor>
#include <QFontMetrics>
#include <QGuiApplication>
#include <QKeySequence>
#include <QPainter>
#include <QPalette>
#include <QScrollBar>
#include <QString>

#include <array>
#include <limits>

namespace tickscope {

EventsPanel::EventsPanel(Session& session, QWidget* parent)
    : QAbstractScrollArea(parent)
    , m_session(session)
{
    setAccessibleName("Events");
    setFrameShape(NoFrame);
    setFocusPolicy(Qt::StrongFocus);
    connect(&session.workspace, &Workspace::tracesChanged, this, &EventsPanel::listEvents);
    connect(&session.workspace, &Workspace::offsetsChanged, this, &EventsPanel::listEvents);
    connect(&session.selection, &SelectionModel::rangeChanged, this, &EventsPanel::listEvents);
    connect(&session.selection, &SelectionModel::eventChanged, this, &EventsPanel::followEvent);
    connect(&session.viewport, &Viewport::changed, this, &EventsPanel::followViewport);
    listEvents();
}

void EventsPanel::listEvents()
{
    m_events =
        EventList(m_session.workspace.traces(), m_session.selection.range().value_or(m_session.workspace.range()));
    m_recentLines.clear();
    updateScrollBars();
    scrollTo(0);
    followViewport();
    followEvent();
}

void EventsPanel::updateScrollBars()
{
    m_linesPerStep = 1 + count() / std::size_t(std::numeric_limits<int>::max() / 2);
    verticalScrollBar()->setRange(
        0, int((count() - std::min(count(), linesShown()) + m_linesPerStep - 1) / m_linesPerStep));
    verticalScrollBar()->setPageStep(int(linesShown()));
    horizontalScrollBar()->setRange(0, std::max(0, fontMetrics().averageCharWidth() * 300 - viewport()->width()));
    horizontalScrollBar()->setPageStep(viewport()->width());
    horizontalScrollBar()->setSingleStep(20);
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
    const std::size_t position = event ? m_events.positionOf(*event) : count();
    return position < count() && m_events[position] == event ? std::optional(position) : std::nullopt;
}

void EventsPanel::followEvent()
{
    if (const auto position = currentPosition();
        position && (*position < firstShown() || *position >= firstShown() + linesShown()))
        scrollTo(*position - std::min(*position, linesShown() / 3));
    viewport()->update();
}

void EventsPanel::followViewport()
{
    const TimeRange view = m_session.viewport.range();
    const auto& event = m_session.selection.currentEvent();
    if (count() > 0 && !(event && view.contains(event->time)))
        scrollTo(m_events.positionOf({view.begin}));
}

QStringList EventsPanel::cellsAt(std::size_t position) const
{
    constexpr std::size_t mostRemembered = 512;
    if (const auto known = m_recentLines.find(position); known != m_recentLines.end())
        return known->second;
    if (m_recentLines.size() > mostRemembered)
        m_recentLines.clear();
    const EventReference event = m_events[position];
    EventText text;
    try {
        text = m_events.textOf(event);
    } catch (const FileError& error) {
        text.text = error.what();
    }

    const auto& traces = m_session.workspace.traces();
    const TimeUnit unit = traces[event.trace].trace->unit;
    const QString source = traces.size() > 1 ? toDisplayText(traces[event.trace].name()) + "  " : QString();
    return m_recentLines[position] = {
               toDisplayText(formatTime(event.time, unit)), text.cpu ? QString::number(*text.cpu) : QString(),
               source + toDisplayText(text.task.substr(0, 100)), toDisplayText(text.name.substr(0, 100)),
               toDisplayText(before(bodyOf(text), "\n").substr(0, 400))};
}

void EventsPanel::exportCsv()
{
    askWhereToSave(this, "Export the events", m_session.suggestName("events"), {"CSV (*.csv)"},
                   [this, table = m_events.asTable()](const QString& path) {
                       m_session.save(path, [table](Output& output, const Progress& progress) {
                           writeCsv(table, output, nullptr, progress);
                       });
                   });
}

void EventsPanel::paintEvent(QPaintEvent*)
{
    const Theme theme(palette());
    const QFontMetrics metrics = fontMetrics();
    const Workspace& workspace = m_session.workspace;
    const int letter = metrics.averageCharWidth();
    const bool hasSources = workspace.traces().size() > 1;
    const std::array widths{
        metrics.horizontalAdvance(toDisplayText(formatTime(workspace.range().end / 1000 * 1000 + 1, workspace.unit())))
            + 14,
        6 * letter, (hasSources ? 44 : 24) * letter, 28 * letter, 400 * letter};
    QPainter painter(viewport());
    const auto drawLine = [&](int line, const QStringList& cells, const QColor& background) {
        const int top = line * lineHeight();
        painter.fillRect(0, top, viewport()->width(), lineHeight(), background);
        int left = 5 - horizontalScrollBar()->value();
        for (std::size_t column = 0; column < widths.size(); left += widths[column++])
            painter.drawText(left, top, widths[column], lineHeight(), Qt::AlignVCenter,
                             metrics.elidedText(cells[qsizetype(column)], Qt::ElideRight, widths[column] - 6));
    };

    QString scope =
        counted(count(), "event") + (m_session.selection.range() ? " in the selection" : " in the whole trace");
    if (const std::string caveat = workspace.timeCaveat(); !caveat.empty())
        scope += "; " + toDisplayText(caveat);
    painter.setPen(theme.text);
    drawLine(0, {"time", "cpu", hasSources ? "source and task" : "task", "name", "text   (" + scope + ')'},
             palette().color(QPalette::Window));
    const auto current = currentPosition();
    int line = 1;
    for (std::size_t position = firstShown(); position < std::min(count(), firstShown() + linesShown() + 1); ++position)
        drawLine(line++, cellsAt(position),
                 position == current ? theme.tinted(theme.accent, 0.3)
                                     : palette().color(position % 2 == 0 ? QPalette::Base : QPalette::AlternateBase));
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
    if (const int line = int(event->position().y()) / lineHeight(); line > 0)
        choose(firstShown() + std::size_t(line - 1));
}

void EventsPanel::keyPressEvent(QKeyEvent* event)
{
    const auto current = currentPosition();
    const std::size_t step = event->key() == Qt::Key_PageUp || event->key() == Qt::Key_PageDown ? linesShown() : 1;
    if (event->matches(QKeySequence::Copy) && current)
        QGuiApplication::clipboard()->setText(cellsAt(*current).join('\t'));
    else if (event->key() == Qt::Key_Down || event->key() == Qt::Key_PageDown)
        choose(current ? std::min(*current + step, count() - 1) : firstShown());
    else if (event->key() == Qt::Key_Up || event->key() == Qt::Key_PageUp)
        choose(current ? *current - std::min(*current, step) : firstShown());
    else if (event->key() == Qt::Key_Home || event->key() == Qt::Key_End)
        choose(event->key() == Qt::Key_Home ? 0 : count() - 1);
    else
        QAbstractScrollArea::keyPressEvent(event);
}

} // namespace tickscope
