#pragma once

#include "panels/detailshtml.h"
#include "workspace/session.h"

#include <QEvent>
#include <QTimer>
#include <QUrl>
#include <QWidget>

class QLabel;
class QTextBrowser;
class QToolButton;

namespace tickscope {

/// What is selected, and why it took the time that it did; with nothing selected, what the traces are.
class DetailsPanel : public QWidget {
    Q_OBJECT

public:
    explicit DetailsPanel(Session& session, QWidget* parent = nullptr);

protected:
    void changeEvent(QEvent* event) override;

private:
    void createWidgets();
    void copy();
    void showFailure(const QString& message);
    void scheduleRefresh();
    void refresh();
    void describeItem();
    void describeEvent(const EventReference& event);
    void describeRow(RowReference reference);
    void describeTraces();
    void present(DetailsContent content);
    void render();
    void follow(const QUrl& link);
    void exportTable(const TablePointer& table);

    Session& m_session;
    QLabel* m_title;
    QToolButton* m_copyPicture;
    QTextBrowser* m_text;
    DetailsContent m_content;
    QTimer m_refreshTimer;
    Job m_job;
};

} // namespace tickscope
