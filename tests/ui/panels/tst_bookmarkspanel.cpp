#include "panels/bookmarkspanel.h"
#include "support/suite.h"

#include <QObject>
#include <QTest>

namespace tickscope {

class TestBookmarksPanel : public QObject {
    Q_OBJECT

private slots:
    void aNoteGoesToItsOwnBookmarkWhicheverIsCurrent()
    {
        constexpr int noteColumn = 1;
        Session session;
        session.workspace.setBookmarks({{TimeRange{0, 10}, "first"}, {TimeRange{20, 30}, "second"}});
        BookmarksPanel panel(session);

        panel.setCurrentItem(panel.topLevelItem(1));
        panel.topLevelItem(0)->setText(noteColumn, "edited");
        QCOMPARE(session.workspace.bookmarks().at(0).note, "edited");
        QCOMPARE(session.workspace.bookmarks().at(1).note, "second");
    }
};

const Suite<TestBookmarksPanel> bookmarksPanelSuite("bookmarkspanel");

} // namespace tickscope

#include "tst_bookmarkspanel.moc"
