#pragma once

#include "panels/csvexporter.h"
#include "panels/eventreader.h"
#include "workspace/session.h"

#include <QAbstractScrollArea>
#include <QColor>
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

/// The raw events of the selection. It draws its own lines, as an item view keeps a record for every row and
/// cannot hold 100 million.
class EventsPanel : public QAbstractScrollArea, public CsvExporter {
    Q_OBJECT

public:
    explicit EventsPanel(Session& session, QWidget* parent = nullptr);

    std::size_t count() const { return m_events.size(); }
    std::size_t firstShown() const;

    /// Time, CPU, task, name and text. Only the time is there until the event has been in view and was read.
    QStringList cellsAt(std::size_t position) const;

    void exportCsv() override;

protected:
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    /// In pixels, in the order of cellsAt().
    using ColumnWidths = std::array<int, 5>;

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
    void copy(const EventReference& event);
    ColumnWidths columnWidths() const;
    QStringList headings() const;
    QColor backgroundOf(std::size_t position) const;

    Session& m_session;
    EventList m_events;

    /// A scroll bar counts in ints, so one step of it is several lines where the events are more than it can count.
    std::size_t m_linesPerStep = 1;

    EventReader m_reader;
    Job m_copyJob;
};

} // namespace tickscope
