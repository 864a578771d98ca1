#pragma once

#include "panels/csvexporter.h"
#include "panels/eventlistview.h"

#include <QTimer>
#include <QWidget>

#include <string>

class QLabel;
class QToolButton;

namespace tickscope {

class EventTypeList;
class FilterEdit;

/// The events of the selection, beside their types and beneath their filter.
class EventsPanel : public QWidget, public CsvExporter {
    Q_OBJECT

public:
    explicit EventsPanel(Session& session, QWidget* parent = nullptr);

    void exportCsv() override { m_list->exportCsv(); }

private:
    QWidget* makeBar();
    void storeFilter();
    void showOptions();
    void showOutcome();
    void complain(const QString& cause);
    void openMenu(const EventListView::Target& target, QPoint onScreen);

    /// The type that a dialog starts from: the selected event's, or else the first that is ticked.
    std::string currentType() const;

    Session& m_session;
    EventListView* m_list;
    EventTypeList* m_types;
    FilterEdit* m_filter;
    QLabel* m_complaint;
    QToolButton* m_showAll = nullptr;
    QTimer m_typingPause;
};

} // namespace tickscope
