#include "window/help.h"

#include "common/theme.h"

#include <QAction>
#include <QCoreApplication>
#include <QDialog>
#include <QDialogButtonBox>
#include <QFile>
#include <QIODevice>
#include <QKeySequence>
#include <QMenu>
#include <QMenuBar>
#include <QMessageBox>
#include <QObject>
#include <QString>
#include <QStringList>
#include <QTextBrowser>
#include <QVBoxLayout>
#include <QWidget>

#include <algorithm>
#include <array>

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
    dialog->resize(std::min(parent->width() - 40, page->fontMetrics().averageCharWidth() * 135),
                   std::min(parent->height() - 40, 760));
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
    QString html = heading(menu.title().remove('&'));
    for (const QAction* action : menu.actions()) {
        QStringList keys;
        for (const QKeySequence& key : action->shortcuts())
            keys << key.toString(QKeySequence::NativeText);
        if (!keys.isEmpty())
            html += entry(keys.join("  or  "), action->objectName());
    }

    return html;
}

} // namespace

void showKeys(QWidget* parent, const QMenuBar& menus)
{
    std::array<QString, 2> columns{
        heading("Mouse") + entry("Drag", "Select a range, or move it or an edge")
        + entry("Shift+drag", "Select a range within the last") + entry("Click", "Select an item, or a row by its name")
        + entry("Ctrl+click", "Select several rows") + entry("Double-click", "Make the item the range")
        + entry("Wheel", "Scroll") + entry("Ctrl+wheel, pinch", "Zoom at the pointer")
        + entry("Shift+wheel, middle-drag", "Pan")};
    for (const QAction* menu : menus.actions())
        columns[menu->text() == "&File" || menu->text() == "&View" ? 0 : 1] += keysOf(*menu->menu());
    columns[1] += heading("In a table") + entry("Enter", "Go to the row's time")
                + entry("Ctrl+R", "Sort by the current column") + entry("Space", "Fold a call")
                + entry("Ctrl+C", "Copy");
    openPage(parent, "Keys and gestures")
        ->setHtml("<table width='100%'><tr><td><table>" + columns[0] + "</table></td><td><table>" + columns[1]
                  + "</table></td></tr></table>");
}

void showRecordingHelp(QWidget* parent)
{
    QFile text(":/recording.md");
    text.open(QIODevice::ReadOnly);
    openPage(parent, "How to record")->setMarkdown(text.readAll());
}

void showAbout(QWidget* parent)
{
    auto* box = new QMessageBox(parent);
    box->setAttribute(Qt::WA_DeleteOnClose);
    box->setWindowTitle("About Tickscope");
    box->setIconPixmap(themedIcon("tickscope").pixmap(64));
    box->setText("<h3>Tickscope " + QCoreApplication::applicationVersion()
                 + "</h3><p>A viewer for Linux ftrace and firmware traces. It is free software under the GNU General "
                   "Public License, version 3 or later, and comes with no warranty.</p><p>Built with Qt "
                 + qVersion()
                 + " and Qt Charts, QCustomPlot, {fmt}, CLI11, simdjson, fast_float, toml++, RE2, libarchive, zlib, "
                   "Zstandard, XZ Utils and bzip2.</p>");
    box->open();
}

} // namespace tickscope
