#include "common/filedialogs.h"

#include <QBuffer>
#include <QDir>
#include <QFileDialog>
#include <QFileInfo>
#include <QGuiApplication>
#include <QIODevice>
#include <QImage>
#include <QObject>
#include <QPageSize>
#include <QPdfWriter>
#include <QRect>
#include <QScreen>
#include <QSizeF>
#include <QStandardPaths>
#include <QSvgGenerator>
#include <QWidget>

namespace tickscope {

namespace {

QString& lastFolder()
{
    static QString folder = QDir::currentPath();
    return folder;
}

QFileDialog* makeDialog(QWidget* parent, const QString& title)
{
    auto* dialog = new QFileDialog(parent, title, lastFolder());
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    QObject::connect(dialog, &QFileDialog::accepted, dialog,
                     [dialog] { lastFolder() = dialog->directory().absolutePath(); });
    return dialog;
}

} // namespace

void startDialogsBeside(const QString& path)
{
    // The samples are in the cache, which is no place for what a user saves.
    if (!path.startsWith(QStandardPaths::writableLocation(QStandardPaths::GenericCacheLocation)))
        lastFolder() = QFileInfo(path).absolutePath();
}

void askWhereToSave(QWidget* parent, const QString& title, const QString& suggestedName, const QStringList& filters,
                    const std::function<void(const QString& path)>& chosen)
{
    QFileDialog* dialog = makeDialog(parent, title);
    const auto takeSuffix = [dialog](const QString& filter) {
        dialog->setDefaultSuffix(filter.section("*.", -1).chopped(1));
    };
    dialog->setAcceptMode(QFileDialog::AcceptSave);
    dialog->setNameFilters(filters);
    takeSuffix(filters.front());
    dialog->selectFile(suggestedName + '.' + dialog->defaultSuffix());
    QObject::connect(dialog, &QFileDialog::filterSelected, dialog, takeSuffix);
    QObject::connect(dialog, &QFileDialog::fileSelected, parent, chosen);
    dialog->open();
}

void askWhatToOpen(QWidget* parent, const QString& title, const std::function<void(const QStringList& paths)>& chosen,
                   const QStringList& filters)
{
    QFileDialog* dialog = makeDialog(parent, title);
    dialog->setFileMode(QFileDialog::ExistingFiles);
    if (!filters.isEmpty())
        dialog->setNameFilters(filters);
    QObject::connect(dialog, &QFileDialog::filesSelected, parent, chosen);
    dialog->open();
}

void askWhichFolder(QWidget* parent, const QString& title, const std::function<void(const QString& path)>& chosen)
{
    QFileDialog* dialog = makeDialog(parent, title);
    dialog->setFileMode(QFileDialog::Directory);
    QObject::connect(dialog, &QFileDialog::fileSelected, parent, chosen);
    dialog->open();
}

QByteArray renderPicture(const QString& path, QSize size, const std::function<void(QPaintDevice& device)>& draw)
{
    // Fonts are sized in points, so every device must claim the screen's resolution.
    const int dotsPerInch = int(QGuiApplication::primaryScreen()->logicalDotsPerInch());
    QBuffer file;
    file.open(QIODevice::WriteOnly);
    if (path.endsWith(".svg", Qt::CaseInsensitive)) {
        QSvgGenerator svg;
        svg.setOutputDevice(&file);
        svg.setResolution(dotsPerInch);
        svg.setSize(size);
        svg.setViewBox(QRect({}, size));
        svg.setTitle("Tickscope");
        svg.setDescription({});
        draw(svg);
    } else if (path.endsWith(".pdf", Qt::CaseInsensitive)) {
        QPdfWriter pdf(&file);
        pdf.setResolution(dotsPerInch);
        pdf.setPageSize(QPageSize(QSizeF(size) / dotsPerInch, QPageSize::Inch, {}, QPageSize::ExactMatch));
        pdf.setPageMargins({});
        draw(pdf);
    } else {
        QImage image(size, QImage::Format_RGB32);
        image.fill(Qt::white);
        draw(image);
        image.save(&file, "PNG");
    }

    return file.data();
}

} // namespace tickscope
