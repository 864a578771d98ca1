#include "panels/bookmarkspanel.h"

#include "common/strings.h"
#include "panels/panelspec.h"

#include <QAction>
#include <QSignalBlocker>
#include <QString>

#include <optional>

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
    add("Remove", Qt::Key_Delete, [this] {
        change([](std::vector<Bookmark>& bookmarks, std::size_t current) {
            bookmarks.erase(bookmarks.begin() + std::ptrdiff_t(current));
        });
    });

    connect(this, &QTreeWidget::itemActivated, this, &BookmarksPanel::goTo);
    connect(this, &QTreeWidget::itemChanged, this, [this](const QTreeWidgetItem* item) {
        change([note = item->text(noteColumn)](std::vector<Bookmark>& bookmarks, std::size_t current) {
            bookmarks[current].note = note;
        });
    });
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

void BookmarksPanel::goTo(const QTreeWidgetItem* item)
{
    const auto index = std::size_t(indexFromItem(item).row());
    if (index >= m_session.workspace.bookmarks().size())
        return;
    const TimeRange range = m_session.workspace.bookmarks()[index].range;
    m_session.selection.setRange(range.length() > 0 ? std::optional(range) : std::nullopt);
    m_session.viewport.bringIntoView(range);
}

void BookmarksPanel::change(const std::function<void(std::vector<Bookmark>& bookmarks, std::size_t current)>& edit)
{
    std::vector<Bookmark> bookmarks = m_session.workspace.bookmarks();
    if (const auto current = std::size_t(currentIndex().row()); current < bookmarks.size()) {
        edit(bookmarks, current);
        m_session.workspace.setBookmarks(std::move(bookmarks));
    }
}

} // namespace tickscope
