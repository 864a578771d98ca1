#pragma once

#include "panels/eventreader.h"
#include "workspace/session.h"

#include <QAbstractScrollArea>
#include <QColor>
#include <QContextMenuEvent>
#include <QKeyEvent>
#include <QMouseEvent>
#include <QPaintEvent>
#include <QResizeEvent>
#include <QString>
#include <QStringList>
#include <QWidget>

#include <algorithm>
#include <array>
#include <optional>

namespace tickscope {

/// The events of the selection that pass the filter. It draws its own lines, as an item view keeps a record for every
/// row and cannot hold 100 million.
class EventListView : public QAbstractScrollArea {
    Q_OBJECT

public:
    enum class Column : std::uint8_t { Time, Cpu, Task, Flags, Event, Text };

    /// What the user asked for a menu on.
    struct Target {
        EventDetails event;
        Column column = Column::Event;

        /// In the text, the index of the field under the pointer.
        std::optional<std::size_t> field;
    };

    explicit EventListView(Session& session, QWidget* parent = nullptr);

    std::size_t count() const { return m_events.size(); }
    std::size_t firstShown() const;

    /// One for each Column. Only the time is there until the event has been in view and was read.
    QStringList cellsAt(std::size_t position) const;

    /// Null if no listed event is selected, or it has not been read yet.
    const EventLine* currentLine() const;

    void exportCsv();

signals:
    void menuWanted(const tickscope::EventListView::Target& target, QPoint onScreen);

protected:
    void contextMenuEvent(QContextMenuEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    /// In pixels, in the order of cellsAt().
    using ColumnWidths = std::array<int, 6>;

    int lineHeight() const { return fontMetrics().height() + 4; }
    std::size_t linesShown() const { return std::size_t(std::max(1, viewport()->height() / lineHeight() - 1)); }
    std::optional<std::size_t> currentPosition() const;
    void listEvents();
    void updateScrollBars();
    void scrollTo(std::size_t position);
    void followEvent();
    void followViewport();
    void choose(std::size_t position);
    void readAroundView();
    void widenColumns();
    void copy(const EventReference& event);
    ColumnWidths columnWidths() const;
    Target targetAt(const EventLine& line, int x) const;
    QStringList headings() const;
    QColor backgroundOf(std::size_t position) const;

    Session& m_session;
    EventList m_events;

    /// A scroll bar counts in ints, so one step of it is several lines where the events are more than it can count.
    std::size_t m_linesPerStep = 1;

    /// The widest names and flags that were in view so far, in pixels. A column never narrows, so that it holds still.
    int m_widestTask = 0;
    int m_widestFlags = 0;
    int m_widestName = 0;

    EventReader m_reader;
    Job m_copyJob;
};

} // namespace tickscope
