#pragma once

#include "support/script.h"
#include "timeline/timeline.h"
#include "window/mainwindow.h"

#include <QPoint>
#include <QString>
#include <QStringList>
#include <QTemporaryDir>
#include <QWidget>

#include <string>
#include <string_view>

class QTableView;

namespace tickscope {

/// Works a real window with the mouse and the keys, and reads what it shows.
class User {
public:
    User();

    /// Waits until all background work is done and drawn.
    static void settle();

    /// The next window starts as on a first run.
    static void forgetSettings();

    void drop(const QStringList& paths);

    /// Writes a file into this user's folder, and drops it.
    QString dropBytes(const QString& name, std::string_view bytes);

    void press(const QString& keys);
    void type(QWidget* field, const QString& text);

    /// Triggers a menu's action, named by its label without the ampersand and the ellipsis.
    void choose(const QString& command);

    /// Presses a button of the dialog that is open, or else of the window.
    void answer(const QString& button);
    void answerText(const QString& text);
    void answerFile(const QString& path);

    /// A point on the row with that title, to which the timeline is scrolled. `kind` is the name of a RowKind, for
    /// rows that share a title.
    QPoint pointAt(const std::string& row, Nanos time, int depth = 0, const std::string& kind = {});
    void click(QPoint point, Qt::KeyboardModifiers modifiers = {});
    void drag(QPoint from, QPoint to, Qt::MouseButton button = Qt::LeftButton);
    void wheel(QPoint point, int notches, Qt::KeyboardModifiers modifiers = {});

    /// Brings the analysis's table to the front.
    QTableView* table(const QString& analysis);
    static QString cell(const QTableView* table, int row, const QString& heading);
    void clickRow(QTableView* table, int row, bool twice = false);

    /// What the table's export writes.
    QString exported(QTableView* table);

    QString status() const;
    QString details() const;
    QString notice() const;
    QStringList rowNames() const;

    QTemporaryDir folder;
    MainWindow window;
    Session& session = window.session();
    Timeline& timeline = window.timeline();
};

} // namespace tickscope
