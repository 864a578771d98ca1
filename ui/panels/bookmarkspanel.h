#pragma once

#include "workspace/session.h"

#include <QTreeWidget>
#include <QTreeWidgetItem>
#include <QWidget>

#include <functional>
#include <vector>

namespace tickscope {

/// The bookmarks, to go to, reword and remove.
class BookmarksPanel : public QTreeWidget {
    Q_OBJECT

public:
    explicit BookmarksPanel(Session& session, QWidget* parent = nullptr);

private:
    void fill();
    void goTo(const QTreeWidgetItem* item);
    void change(const std::function<void(std::vector<Bookmark>& bookmarks, std::size_t current)>& edit);

    Session& m_session;
};

} // namespace tickscope
