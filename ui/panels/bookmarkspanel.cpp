#include "panels/bookmarkspanel.h"

#include "common/strings.h"
#include "panels/panelspec.h"

#include <QAction>
#include <QSignalBlocker>
#include <QString>

#include <utility>
#include <vector>

namespace tickscope {

extern const PanelSpec bookmarksPanelSpec{
    .id = "Bookmarks",
    .title = "Bookmarks",
    .make = [](Session& session) { return new BookmarksPanel(session); },
    .hasData = [](const Workspace& workspace) { return !workspace.bookmarks().empty(); },
    .dataChanged = &Workspace::bookmarksChanged,
};

namespace {

constexpr int timeColumn = 0;
constexpr int noteColumn = 1;
constexpr int columnGap = 16;

} // namespace

BookmarksPanel::BookmarksPanel(Session& session, QWidget* parent)
    : QTreeWidget(parent)
    , m_session(session)
{
    setAccessibleName("Bookmarks");
    setHeaderLabels({"time", "note"});
    setRootIsDecorated(false);
    setFrameShape(NoFrame);
    setEditTriggers(NoEditTriggers);
    setContextMenuPolicy(Qt::ActionsContextMenu);

    const auto add = [this](const QString& text, Qt::Key key, auto act) {
        auto* action = new QAction(text, this);
        action->setShortcut(key);
        action->setShortcutContext(Qt::WidgetShortcut);
        connect(action, &QAction::triggered, this, act);
        addAction(action);
    };

    add("Edit the note", Qt::Key_F2, [this] { editItem(currentItem(), noteColumn); });
    add("Remove", Qt::Key_Delete, &BookmarksPanel::removeCurrent);

    connect(this, &QTreeWidget::itemActivated, this, &BookmarksPanel::goTo);
    connect(this, &QTreeWidget::itemChanged, this, &BookmarksPanel::storeNote);
    // Queued, as the list must not be rebuilt from within one of its own signals.
    connect(&session.workspace, &Workspace::bookmarksChanged, this, &BookmarksPanel::fill, Qt::QueuedConnection);
    fill();
}

void BookmarksPanel::fill()
{
    const QSignalBlocker blocker(this);
    clear();
    for (const Bookmark& bookmark : m_session.workspace.bookmarks()) {
        auto* item = new QTreeWidgetItem(this, {rangeText(bookmark.range, m_session.workspace.unit()), bookmark.note});
        item->setFlags(item->flags() | Qt::ItemIsEditable);
    }

    if (topLevelItemCount() == 0) {
        auto* hint = new QTreeWidgetItem(this, {"Select a range or an item, and press B."});
        hint->setFlags({});
    }

    resizeColumnToContents(timeColumn);
    setColumnWidth(timeColumn, columnWidth(timeColumn) + columnGap);
}

std::optional<std::size_t> BookmarksPanel::bookmarkOf(const QTreeWidgetItem* item) const
{
    if (!item)
        return std::nullopt;
    const auto index = std::size_t(indexFromItem(item).row());
    if (index >= m_session.workspace.bookmarks().size())
        return std::nullopt;
    return index;
}

void BookmarksPanel::goTo(const QTreeWidgetItem* item)
{
    const auto index = bookmarkOf(item);
    if (!index)
        return;
    const TimeRange range = m_session.workspace.bookmarks()[*index].range;
    m_session.selection.setRange(range.length() > 0 ? std::optional(range) : std::nullopt);
    m_session.viewport.bringIntoView(range);
}

/// The item need not be the current one, as the arrow keys move on while its editor is still open.
void BookmarksPanel::storeNote(const QTreeWidgetItem* item)
{
    const auto index = bookmarkOf(item);
    if (!index)
        return;
    std::vector<Bookmark> bookmarks = m_session.workspace.bookmarks();
    bookmarks[*index].note = item->text(noteColumn);
    m_session.workspace.setBookmarks(std::move(bookmarks));
}

void BookmarksPanel::removeCurrent()
{
    const auto index = bookmarkOf(currentItem());
    if (!index)
        return;
    std::vector<Bookmark> bookmarks = m_session.workspace.bookmarks();
    bookmarks.erase(bookmarks.begin() + std::ptrdiff_t(*index));
    m_session.workspace.setBookmarks(std::move(bookmarks));
}

} // namespace tickscope
