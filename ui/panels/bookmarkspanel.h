#pragma once

#include "workspace/session.h"

#include <QTreeWidget>
#include <QTreeWidgetItem>
#include <QWidget>

#include <optional>

namespace tickscope {

/// The bookmarks, to go to, reword and remove.
class BookmarksPanel : public QTreeWidget {
    Q_OBJECT

public:
    explicit BookmarksPanel(Session& session, QWidget* parent = nullptr);

private:
    void fill();

    /// The index of the item's bookmark. Unset for null, and for the hint that stands in an empty list.
    std::optional<std::size_t> bookmarkOf(const QTreeWidgetItem* item) const;
    void goTo(const QTreeWidgetItem* item);
    void storeNote(const QTreeWidgetItem* item);
    void removeCurrent();

    Session& m_session;
};

} // namespace tickscope
