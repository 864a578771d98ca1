#include "support/files.h"
#include "support/manual.h"
#include "ui/user.h"
#include "window/manual.h"

#include <QAbstractTextDocumentLayout>
#include <QListWidget>
#include <QObject>
#include <QPushButton>
#include <QScrollBar>
#include <QTest>
#include <QTextBlock>
#include <QTextBrowser>

namespace tickscope {

namespace {

void clickPage(QListWidget& pages, int row)
{
    pages.scrollToItem(pages.item(row));
    QTest::mouseClick(pages.viewport(), Qt::LeftButton, {}, pages.visualItemRect(pages.item(row)).center());
}

void clickLink(QTextBrowser& page, const QString& text)
{
    QTextCursor cursor = page.document()->find(text);
    QVERIFY(!cursor.isNull());
    cursor.setPosition(cursor.selectionStart() + 1);
    page.setTextCursor(cursor);
    QTest::mouseClick(page.viewport(), Qt::LeftButton, {}, page.cursorRect().center());
}

} // namespace

class TestManualWindow : public QObject {
    Q_OBJECT

private slots:
    void everyPageIsListedAndFits()
    {
        User user;
        user.press("F1");
        auto* pages = user.window.findChild<Manual*>()->findChild<QListWidget*>();
        auto* page = user.window.findChild<Manual*>()->findChild<QTextBrowser*>();

        int shown = 0;
        for (int row = 0; row < pages->count(); ++row) {
            if (!pages->item(row)->flags().testFlag(Qt::ItemIsEnabled))
                continue;
            clickPage(*pages, row);
            QCOMPARE(page->document()->firstBlock().text(), pages->item(row)->text());
            QVERIFY2(page->horizontalScrollBar()->maximum() == 0, qPrintable(pages->item(row)->text()));
            ++shown;
        }
        QCOMPARE(shown, manualTexts().size());
    }

    void aLinkLeadsToItsHeadingAndBackReturns()
    {
        User user;
        showManual(user.window, "docs/questions/late.md");
        auto* manual = user.window.findChild<Manual*>();
        auto* page = manual->findChild<QTextBrowser*>();

        clickLink(*page, "let a trigger catch it");
        QCOMPARE(manual->findChild<QListWidget*>()->currentItem()->text(), "Recording a trace");
        const QTextBlock heading =
            page->document()->find("Catching the rare one", 0, QTextDocument::FindCaseSensitively).block();
        const int top = int(page->document()->documentLayout()->blockBoundingRect(heading).top());
        QVERIFY(top > page->height() / 2);
        QVERIFY(qAbs(page->verticalScrollBar()->value() - top) < page->fontMetrics().height() * 3);

        QTest::keyClick(page, Qt::Key_Left, Qt::AltModifier);
        QCOMPARE(page->document()->firstBlock().text(), "Why was it late?");
    }
};

const Suite<TestManualWindow> manualWindowSuite("manualwindow");

} // namespace tickscope

#include "tst_manualwindow.moc"
