#include "window/help.h"

#include "common/theme.h"
#include "window/commands.h"

#include <QAction>
#include <QCoreApplication>
#include <QDialog>
#include <QDialogButtonBox>
#include <QFontDatabase>
#include <QKeySequence>
#include <QMenu>
#include <QMenuBar>
#include <QMessageBox>
#include <QObject>
#include <QSize>
#include <QString>
#include <QStringList>
#include <QTextBrowser>
#include <QVBoxLayout>
#include <QWidget>

namespace tickscope {

namespace {

QTextBrowser* openPage(QWidget* parent, const QString& title)
{
    auto* dialog = new QDialog(parent);
    dialog->setWindowTitle(title);
    dialog->setAttribute(Qt::WA_DeleteOnClose);

    auto* page = new QTextBrowser;
    page->setAccessibleName(title);
    page->setOpenLinks(false);
    page->setTextInteractionFlags(Qt::TextSelectableByMouse | Qt::TextSelectableByKeyboard);
    page->document()->setDocumentMargin(12);

    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Close);
    QObject::connect(buttons, &QDialogButtonBox::rejected, dialog, &QDialog::reject);
    auto* layout = new QVBoxLayout(dialog);
    layout->addWidget(page);
    layout->addWidget(buttons);

    constexpr int margin = 40;
    constexpr int widthInCharacters = 135;
    constexpr int height = 760;
    const QSize wanted(page->fontMetrics().averageCharWidth() * widthInCharacters, height);
    const QWidget* mainWindow = parent->parentWidget() ? parent->parentWidget() : parent;
    dialog->resize(wanted.boundedTo(mainWindow->size() - QSize(margin, margin)));
    dialog->show();
    return page;
}

QString heading(const QString& text)
{
    return "<tr><td colspan=2 style='padding-top:8px'><b>" + text + "</b></td></tr>";
}

QString entry(const QString& keys, const QString& meaning)
{
    return "<tr><td style='padding-right:14px; white-space:pre'>" + keys.toHtmlEscaped() + "</td><td>"
         + meaning.toHtmlEscaped() + "</td></tr>";
}

QString keysOf(const QMenu& menu)
{
    QString html = heading(plainLabel(menu.title()));
    for (const QAction* action : menu.actions()) {
        QStringList keys;
        for (const QKeySequence& key : action->shortcuts())
            keys << key.toString(QKeySequence::NativeText);
        if (!keys.isEmpty())
            html += entry(keys.join("  or  "), plainLabel(action->text()));
    }

    return html;
}

QString mouseGestures()
{
    QString html = heading("Mouse");
    html += entry("Drag", "Select a range, or move it or an edge");
    html += entry("Shift+drag", "Select a range within the last");
    html += entry("Click", "Select an item, or a row by its name");
    html += entry("Ctrl+click", "Select several rows");
    html += entry("Double-click", "Make the item the range");
    html += entry("Wheel", "Scroll");
    html += entry("Ctrl+wheel, pinch", "Zoom at the pointer");
    html += entry("Shift+wheel, middle-drag", "Pan");
    return html;
}

QString tableKeys()
{
    QString html = heading("In a table");
    html += entry("Enter", "Go to the row's time");
    html += entry("Ctrl+R", "Sort by the current column");
    html += entry("Space", "Fold a call");
    html += entry("Ctrl+C", "Copy");
    return html;
}

QString chartKeys()
{
    QString html = heading("In a flame graph");
    html += entry("Arrows", "Go to a neighbour");
    html += entry("Space, Backspace, Home", "Zoom in, out, to all");
    html += entry("Enter", "Go to the frame's instances");
    html += heading("In a chart over time");
    html += entry("Left, Right, Up", "Previous, next, longest");
    return html;
}

} // namespace

void showKeys(QWidget* parent, const QMenuBar& menus)
{
    // With this many menus on the left, the two columns are about as long.
    constexpr qsizetype menusOnTheLeft = 2;

    QString left = mouseGestures();
    for (const QAction* menu : menus.actions().first(menusOnTheLeft))
        left += keysOf(*menu->menu());

    QString right;
    for (const QAction* menu : menus.actions().mid(menusOnTheLeft))
        right += keysOf(*menu->menu());
    right += tableKeys() + chartKeys();

    const QString html = "<table width='100%'><tr><td><table>" + left + "</table></td><td><table>" + right
                       + "</table></td></tr></table>";
    openPage(parent, "Keys and gestures")->setHtml(html);
}

void showSource(QWidget* parent, const QString& title, const QString& text)
{
    QTextBrowser* page = openPage(parent, title);
    page->setFont(QFontDatabase::systemFont(QFontDatabase::FixedFont));
    page->setLineWrapMode(QTextEdit::NoWrap);
    page->setPlainText(text);
}

void showAbout(QWidget* parent)
{
    auto* box = new QMessageBox(parent);
    box->setAttribute(Qt::WA_DeleteOnClose);
    box->setWindowTitle("About Tickscope");
    box->setIconPixmap(themedIcon("tickscope").pixmap(64));
    box->setText(
        "<h3>Tickscope " + QCoreApplication::applicationVersion()
        + "</h3><p>A viewer for kernel and firmware traces. It is free software under the GNU General "
          "Public License, version 3 or later, and comes with no warranty.</p><p>Built with Qt "
        + qVersion()
        + " and Qt Charts, QCustomPlot, {fmt}, CLI11, simdjson, fast_float, toml++, RE2, protozero, Highway, "
          "robin-map, xxHash, ICU, elfutils, libseccomp, libbsd, libarchive, zlib, Zstandard, XZ Utils and bzip2.</p>");
    box->open();
}

} // namespace tickscope
