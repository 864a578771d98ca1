#include "ui/user.h"

#include "catalog/tables.h"
#include "common/strings.h"
#include "window/noticebar.h"

#include <QAbstractButton>
#include <QAction>
#include <QApplication>
#include <QChar>
#include <QDialog>
#include <QDockWidget>
#include <QDragEnterEvent>
#include <QDropEvent>
#include <QFile>
#include <QFileDialog>
#include <QKeySequence>
#include <QLabel>
#include <QLineEdit>
#include <QList>
#include <QMimeData>
#include <QModelIndex>
#include <QPointF>
#include <QTabWidget>
#include <QTableView>
#include <QTest>
#include <QTextBrowser>
#include <QUrl>
#include <QWheelEvent>
#include <QWindow>

#include <algorithm>

namespace tickscope {

User::User()
{
    window.resize(1500, 950);
    window.show();
    window.activateWindow();
    settle();
}

void User::settle()
{
    // A result can start more work, so one quiet moment is not enough.
    constexpr int enoughQuietTurns = 4;
    int quietTurns = 0;
    while (quietTurns < enoughQuietTurns) {
        QTest::qWait(1);
        quietTurns = Job::anyRunning() ? 0 : quietTurns + 1;
    }
}

void User::forgetSettings()
{
    QFile::remove(qEnvironmentVariable("XDG_CONFIG_HOME") + "/tickscope/tickscope.ini");
}

void User::drop(const QStringList& paths)
{
    QMimeData data;
    QList<QUrl> urls;
    for (const QString& path : paths)
        urls << QUrl::fromLocalFile(path);
    data.setUrls(urls);
    QDragEnterEvent enter({300, 200}, Qt::CopyAction, &data, Qt::LeftButton, {});
    QDropEvent drop(QPointF(300, 200), Qt::CopyAction, &data, Qt::LeftButton, {});
    QApplication::sendEvent(window.windowHandle(), &enter);
    QApplication::sendEvent(window.windowHandle(), &drop);
}

QString User::dropBytes(const QString& name, std::string_view bytes)
{
    writeBytes(folder.filePath(name), bytes);
    drop({folder.filePath(name)});
    settle();
    return folder.filePath(name);
}

void User::press(const QString& keys)
{
    // With no window manager, nothing else gives the keyboard back after a dialog.
    window.activateWindow();
    QTest::qWait(1);
    QTest::keySequence(window.focusWidget() ? window.focusWidget() : &window, QKeySequence(keys));
    settle();
}

void User::type(QWidget* field, const QString& text)
{
    field->setFocus();
    QTest::keySequence(field, QKeySequence::SelectAll);
    QTest::keyClicks(field, text);
    QTest::keyClick(field, Qt::Key_Return);
    settle();
}

void User::choose(const QString& command)
{
    window.findChild<QAction*>(command)->trigger();
    settle();
}

void User::answer(const QString& button)
{
    const QWidget* owner = QApplication::activeModalWidget() ? QApplication::activeModalWidget() : &window;
    const auto buttons = owner->findChildren<QAbstractButton*>();
    const auto found = std::ranges::find_if(buttons, [&](const QAbstractButton* other) {
        return other->isVisible() && other->text().remove('&').startsWith(button);
    });
    QVERIFY2(found != buttons.end(), qPrintable("there is no button " + button));
    QTest::mouseClick(*found, Qt::LeftButton);
    settle();
}

void User::answerText(const QString& text)
{
    QVERIFY(QApplication::activeModalWidget());
    type(QApplication::activeModalWidget()->findChild<QLineEdit*>(), text);
}

void User::answerFile(const QString& path)
{
    auto* dialog = qobject_cast<QFileDialog*>(QApplication::activeModalWidget());
    QVERIFY(dialog);
    dialog->findChild<QLineEdit*>("fileNameEdit")->setText(path);
    static_cast<QDialog*>(dialog)->accept();
    settle();
}

QPoint User::pointAt(const std::string& row, Nanos time, int depth, const std::string& kind)
{
    const Workspace& workspace = session.workspace;
    for (std::size_t trace = 0; trace < workspace.traces().size(); ++trace) {
        const DerivedRows* derived = workspace.derivedRows(trace);
        const std::size_t count =
            workspace.traces()[trace].trace->rows.size() + (derived ? derived->entries.size() : 0);
        for (RowReference reference{trace, 0}; reference.row < count; ++reference.row) {
            const Row& candidate = workspace.row(reference);
            const bool isOfKind = kind.empty() || candidate.kind.name() == kind;
            if (candidate.title() != row || !isOfKind)
                continue;

            emit session.selection.revealRequested(reference, 0);
            constexpr int inset = 5;
            const Scene& scene = timeline.scene();
            const PlacedLine placed = scene.find(reference).value();
            const RowBand* band = placed.line->bandOf(reference.row);
            const int y =
                band ? placed.top + band->top + band->height / 2 : placed.ownTop() + depth * scene.unit + inset;
            return {int(scene.xOf(time)), y};
        }
    }
    qFatal("the timeline has no row %s", row.c_str());
}

void User::click(QPoint point, Qt::KeyboardModifiers modifiers)
{
    QTest::mouseClick(&timeline, Qt::LeftButton, modifiers, point);
    settle();
}

void User::drag(QPoint from, QPoint to, Qt::MouseButton button)
{
    QTest::mousePress(&timeline, button, {}, from);
    QTest::mouseMove(&timeline, (from + to) / 2);
    QTest::mouseMove(&timeline, to);
    QTest::mouseRelease(&timeline, button, {}, to);
    settle();
}

void User::wheel(QPoint point, int notches, Qt::KeyboardModifiers modifiers)
{
    QWheelEvent event(point, timeline.mapToGlobal(point), {}, {0, QWheelEvent::DefaultDeltasPerStep * notches},
                      Qt::NoButton, modifiers, Qt::NoScrollPhase, false);
    QApplication::sendEvent(&timeline, &event);
    settle();
}

QTableView* User::table(const QString& analysis)
{
    window.docks().raise(*findAnalysis(analysis.toStdString()));
    const auto* panel = window.findChild<QWidget*>(analysis);
    settle();
    return qobject_cast<QTableView*>(panel->focusProxy()->focusProxy());
}

QString User::cell(const QTableView* table, int row, const QString& heading)
{
    for (int column = 0; column < table->model()->columnCount(); ++column) {
        if (table->model()->headerData(column, Qt::Horizontal) == heading)
            return table->model()->index(row, column).data().toString();
    }

    return "there is no column " + heading;
}

void User::clickRow(QTableView* table, int row, bool twice)
{
    const QModelIndex index = table->model()->index(row, 1);
    table->scrollTo(index);
    QTest::mouseClick(table->viewport(), Qt::LeftButton, {}, table->visualRect(index).center());
    if (twice)
        QTest::mouseDClick(table->viewport(), Qt::LeftButton, {}, table->visualRect(index).center());
    settle();
}

QString User::exported(QTableView* table)
{
    const QString path = folder.filePath("exported.csv");
    QFile::remove(path);
    table->setFocus();
    press("Ctrl+E");
    answerFile(path);
    return QString::fromStdString(contentOf(path));
}

QString User::status() const
{
    return window.findChild<QLabel*>("status")->text();
}

QString User::details() const
{
    const auto* page = window.findChild<QDockWidget*>("Details")->findChild<QTextBrowser*>();
    const QString title = window.findChild<QLabel*>("details-title")->text();
    return title + '\n' + page->toPlainText().replace(QChar::Nbsp, ' ');
}

QString User::notice() const
{
    return window.findChild<NoticeBar*>()->text();
}

QStringList User::rowNames() const
{
    QStringList names;
    for (const LineList* list : {&timeline.scene().layout.pinned, &timeline.scene().layout.scrolling}) {
        for (const RowLine& line : list->lines()) {
            const auto row = line.reference();
            names << QString::fromStdString(row ? session.workspace.row(*row).title() : line.title);
        }
    }
    return names;
}

} // namespace tickscope
