#pragma once

#include "workspace/session.h"

#include <QAbstractScrollArea>
#include <QKeyEvent>
#include <QMouseEvent>
#include <QPaintEvent>
#include <QResizeEvent>
#include <QStringList>
#include <QWidget>

#include <algorithm>
#include <optional>
#include <unordered_map>

namespace tickscope {

/// The raw events of the selection. It draws its own lines, as an item view keeps a record for every row and
/// cannot hold 100 million.
class EventsPanel : public QAbstractScrollArea {
    Q_OBJECT

public:
    explicit EventsPanel(Session& session, QWidget* parent = nullptr);

    std::size_t count() const { return m_events.size(); }
    std::size_t firstShown() const;
    /// Time, CPU, task, name and text.
    QStringList cellsAt(std::size_t position) const;
    void exportCsv();

protected:
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    int lineHeight() const { return fontMetrics().height() + 4; }
    std::size_t linesShown() const { return std::size_t(std::max(1, viewport()->height() / lineHeight() - 1)); }
    std::optional<std::size_t> currentPosition() const;
    void listEvents();
    void updateScrollBars();
    void scrollTo(std::size_t position);
    void followEvent();
    void followViewport();
    void choose(std::size_t position);

    Session& m_session;
    EventList m_events;
    /// A scroll bar counts in ints.
    std::size_t m_linesPerStep = 1;
    mutable std::unordered_map<std::size_t, QStringList> m_recentLines;
};

} // namespace tickscope
