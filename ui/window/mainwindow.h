#pragma once

#include "window/docks.h"
#include "workspace/opener.h"

#include <QCloseEvent>
#include <QDragEnterEvent>
#include <QDropEvent>
#include <QEvent>
#include <QMainWindow>
#include <QWidget>

#include <functional>

class QStackedWidget;

namespace tickscope {

class NoticeBar;
class SearchBar;
class StatusLine;
class Timeline;

/// Puts the parts together.
class MainWindow : public QMainWindow {
    Q_OBJECT

public:
    MainWindow();
    ~MainWindow() override;

    Session& session() { return m_session; }
    Opener& opener() { return m_opener; }
    Docks& docks() { return m_docks; }
    Timeline& timeline() { return *m_timeline; }

protected:
    bool event(QEvent* event) override;
    bool focusNextPrevChild(bool isForward) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;
    void closeEvent(QCloseEvent* event) override;

private:
    QWidget* makeTimelinePage();
    void showTraces();
    void escape();
    void noticeLackOfMemory();
    void closeIfSaved(bool isWritten);
    /// Calls `proceed` unless the user would rather keep unsaved bookmarks.
    void askToDropBookmarks(const std::function<void()>& proceed);

    Session m_session;
    Opener m_opener{m_session};
    Docks m_docks{*this, m_session};
    NoticeBar* m_notice;
    QStackedWidget* m_pages;
    SearchBar* m_search;
    Timeline* m_timeline;
    StatusLine* m_status;
    bool m_closesOnceSaved = false;
};

} // namespace tickscope
