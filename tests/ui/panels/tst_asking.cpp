#include "panels/eventlistview.h"
#include "panels/eventtypelist.h"
#include "panels/filteredit.h"
#include "support/script.h"
#include "support/suite.h"
#include "ui/user.h"
#include "window/docks.h"

#include <QApplication>
#include <QComboBox>
#include <QLabel>
#include <QMenu>
#include <QObject>
#include <QTabWidget>
#include <QTest>
#include <QToolButton>

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <string>

namespace tickscope {

namespace {

/// Four transfers on two channels, of which the third is the slowest and the first the next.
std::string transfers()
{
    Script script;
    script.change(0, 0, 0, 'R', 7);
    const std::array durations{300, 100, 700, 200};
    for (int cookie = 0; cookie < 4; ++cookie) {
        const int start = 1000 * (cookie + 1);
        script.event(start, 0, 7,
                     fmt::format("dma_submit: len={} chan={} cookie={}", 100 * (cookie + 1), cookie % 2, cookie));
        script.event(start + durations.at(std::size_t(cookie)), 1, 0, fmt::format("dma_done: cookie={}", cookie));
    }
    return script.change(6000, 0, 7, 'S', 0).text();
}

/// A user with the Events panel in front.
struct Asker : User {
    Asker()
    {
        trace = dropBytes("dma.txt", transfers());
        showEvents();
    }

    void showEvents()
    {
        window.docks().raise("Events");
        settle();
        list = window.findChild<EventListView*>();
        filter = window.findChild<FilterEdit*>();
    }

    void typeFilter(const QString& text) const
    {
        filter->clear();
        QTest::keyClicks(filter, text);
        QTest::keyClick(filter, Qt::Key_Return);
        settle();
    }

    /// Right-clicks along a line until the menu has an entry that begins so, and chooses that.
    bool chooseOnLine(int line, const QString& start) const
    {
        const int y = (list->fontMetrics().height() + 4) * (2 * line + 3) / 2;
        for (int x = 0; x < list->viewport()->width(); x += 8) {
            QTest::mouseClick(list->viewport(), Qt::RightButton, {}, {x, y});
            QContextMenuEvent event(QContextMenuEvent::Mouse, {x, y}, list->viewport()->mapToGlobal(QPoint(x, y)));
            QApplication::sendEvent(list->viewport(), &event);
            auto* menu = qobject_cast<QMenu*>(QApplication::activePopupWidget());
            if (!menu)
                return false;

            for (QAction* entry : menu->actions()) {
                if (!entry->text().remove('&').simplified().startsWith(start))
                    continue;
                QTest::mouseClick(menu, Qt::LeftButton, {}, menu->actionGeometry(entry).center());
                settle();
                return true;
            }
            menu->close();
        }
        return false;
    }

    QTabWidget* questions() const { return window.findChild<QTabWidget*>("questions"); }
    QTableView* shownTable() const { return questions()->currentWidget()->findChild<QTableView*>(); }
    QString complaint() const { return window.findChild<QLabel*>("filter-complaint")->text(); }

    QString trace;
    EventListView* list = nullptr;
    FilterEdit* filter = nullptr;
};

} // namespace

class TestAsking : public QObject {
    Q_OBJECT

private slots:
    void ticksAndAFilterNarrowTheList()
    {
        const Asker user;
        auto* types = user.window.findChild<EventTypeList*>();
        const QModelIndex submit = types->model()->index(1, 0);
        QCOMPARE(submit.data().toString() + ' ' + submit.siblingAtColumn(1).data().toString(), "dma_submit 4");
        QTest::mouseClick(types->viewport(), Qt::LeftButton, {}, types->visualRect(submit).center());
        User::settle();
        QCOMPARE(user.list->count(), 4U);

        user.typeFilter("len > 150 && chan == 1");
        QCOMPARE(user.list->count(), 2U);
        QTRY_COMPARE(user.list->cellsAt(1).join('|'), "1.004000 s|0|t7:7|d..2.|dma_submit|len=400 chan=1 cookie=3");
    }

    void matchesAreLitOnTheTimeline()
    {
        Asker user;
        const QPoint atMatch = user.pointAt("t7:7", Script::time(3700));
        const auto around = [&] { return user.timeline.grab(QRect(atMatch - QPoint(2, 0), QSize(5, 1))).toImage(); };
        const QImage unlit = around();
        user.typeFilter("cookie == 1");
        QCOMPARE(around(), unlit);
        user.typeFilter("cookie == 2");
        QVERIFY(around() != unlit);
    }

    void aFaultIsMarkedWhereItIs()
    {
        const Asker user;
        user.typeFilter("len > 1 && zlen > 2");
        QCOMPARE(user.filter->markedText(), "zlen");
        VERIFY_HAS(user.complaint(), "did you mean 'len'?");
        QCOMPARE(user.list->count(), 0U);

        user.typeFilter("len > big");
        QCOMPARE(user.filter->markedText(), "big");
        VERIFY_HAS(user.complaint(), "Not applied: expected a number");
    }

    void aFieldsNameIsCompleted()
    {
        const Asker user;
        QTest::keyClicks(user.filter, "len > 1 && coo");
        QWidget* popup = QApplication::activePopupWidget();
        QVERIFY(popup);
        QTest::keyClick(popup, Qt::Key_Return);
        QCOMPARE(user.filter->text(), "len > 1 && cookie ");
    }

    void aValueIsKeptOrDroppedFromItsMenu()
    {
        const Asker user;
        QVERIFY(user.chooseOnLine(1, "Only these: chan == 0"));
        QCOMPARE(user.list->count(), 2U);
        QCOMPARE(user.filter->text(), "chan == 0");
        VERIFY_HAS(user.details().simplified(), "len 100 chan 0 cookie 0");

        user.typeFilter("");
        QVERIFY(user.chooseOnLine(0, "Not these"));
        QCOMPARE(user.list->count(), 8U);
    }

    void droppingATypeKeepsToTheGlobThatChoseIt()
    {
        Asker user;
        user.session.workspace.setOption(eventOption, "dma_*");
        User::settle();
        QCOMPARE(user.list->count(), 8U);
        QVERIFY(user.chooseOnLine(0, "Not these"));
        QCOMPARE(user.list->count(), 4U);
    }

    void aFieldIsPlottedInTwoClicks()
    {
        Asker user;
        QVERIFY(user.chooseOnLine(1, "Plot len"));
        QVERIFY(user.rowNames().contains("len of dma_submit"));
        QCOMPARE(User::cell(user.shownTable(), 0, "Mean"), "250");

        user.drag(user.pointAt("len of dma_submit", Script::time(2500)),
                  user.pointAt("len of dma_submit", Script::time(4500)));
        QCOMPARE(User::cell(user.shownTable(), 0, "Mean"), "350");
    }

    void spansAreMadeSteppedThroughAndPutInABudget()
    {
        Asker user;
        QVERIFY(user.chooseOnLine(2, "Make spans: dma_submit → dma_done, by cookie"));
        QCOMPARE(User::cell(user.shownTable(), 0, "Longest"), "700.0 µs");

        for (const int start : {3000, 1000}) {
            user.press("N");
            QCOMPARE(user.session.selection.item()->location.range.begin, Script::time(start));
        }
        VERIFY_HAS(user.status(), "2 of 4");
        VERIFY_HAS(user.details(), "Where the time went");
        const auto buttons = user.window.findChildren<QToolButton*>();
        const auto copyPicture = std::ranges::find(buttons, "Copy picture", &QToolButton::text);
        QVERIFY(copyPicture != buttons.end() && (*copyPicture)->isHidden());

        const QString budget = user.folder.filePath("dma.toml");
        for (const QToolButton* button : user.questions()->findChildren<QToolButton*>()) {
            if (button->text() == "Budget")
                button->menu()->actions().front()->trigger();
        }
        user.answerFile(budget);
        const Outcome checked = runCli({"check", user.trace, "--budget", budget});
        QCOMPARE(checked.status, 0);
        VERIFY_HAS(checked.output, "key=cookie) max_us <= 875: worst: all has 700");
    }

    void theDialogOffersThePartnerAndTheSharedKeys()
    {
        Asker user;
        user.answer("Make spans…");
        QCOMPARE(user.window.findChild<QComboBox*>("end-box")->currentText(), "dma_done");
        QCOMPARE(user.window.findChild<QComboBox*>("key-box")->currentText(), "cookie");
        user.window.findChild<QComboBox*>("by-box")->setCurrentText("chan");
        user.answer("Make spans");
        QCOMPARE(User::cell(user.shownTable(), 0, "Total"), "1.000 ms");
    }

    void enterInTheDialogAsksTheQuestionOnce_data()
    {
        QTest::addColumn<bool>("isInFilter");
        QTest::newRow("in a box") << false;
        QTest::newRow("in the filter") << true;
    }

    void enterInTheDialogAsksTheQuestionOnce()
    {
        QFETCH(const bool, isInFilter);
        Asker user;
        user.answer("Make spans…");
        QWidget* dialog = QApplication::activeModalWidget();
        QVERIFY(dialog);
        QWidget* focused = dialog->findChild<QComboBox*>("key-box");
        if (isInFilter)
            focused = dialog->findChild<FilterEdit*>();

        QTest::keyClick(focused, Qt::Key_Return);
        user.settle();
        QCOMPARE(user.session.workspace.questions().size(), 1U);
        QCOMPARE(User::cell(user.shownTable(), 0, "Total"), "1.300 ms");
    }

    void aViewKeepsThemAndATabClosesOne()
    {
        Asker user;
        QVERIFY(user.chooseOnLine(1, "Plot len"));
        user.showEvents();
        QVERIFY(user.chooseOnLine(1, "Make spans"));
        user.showEvents();
        user.typeFilter("cookie == 3");
        const QString view = user.folder.filePath("dma.tickscope");
        user.choose("Save view");
        user.answerFile(view);
        const std::vector<Question> asked = user.session.workspace.questions();

        Asker later;
        later.drop({view});
        later.showEvents();
        QCOMPARE(later.session.workspace.questions(), asked);
        QCOMPARE(later.filter->text(), "cookie == 3");
        QCOMPARE(later.list->count(), 2U);

        later.window.docks().raise("Plots and pairs");
        emit later.questions()->tabCloseRequested(0);
        User::settle();
        QVERIFY(!later.rowNames().contains("len of dma_submit"));
        QVERIFY(later.rowNames().contains("dma_submit → dma_done"));
        QCOMPARE(User::cell(later.shownTable(), 0, "Count"), "4");
    }

    void aQuestionThatTheTraceCannotAnswerSaysWhy()
    {
        Asker user;
        user.session.ask({&fieldAnalysis, optionsOf({{"field", "lenn"}})});
        User::settle();
        QStringList labels;
        for (const QLabel* label : user.questions()->findChildren<QLabel*>())
            labels << label->text();
        VERIFY_HAS(labels.join(' '), "did you mean 'len'?");
    }

    void theSelectionIsSavedAsATrace()
    {
        Asker user;
        user.session.selection.setRange(TimeRange{Script::time(1500), Script::time(2500)});
        const QString cut = user.folder.filePath("cut.txt");
        user.choose("Save selection as trace");
        user.answerFile(cut);
        VERIFY_HAS(rowsOf(loadBytes(contentOf(cut)), "processes", "comm,stime_us"), "t7,1000.000");
    }
};

const Suite<TestAsking> askingSuite("asking");

} // namespace tickscope

#include "tst_asking.moc"
