#include "common/filedialogs.h"

#include <QBuffer>
#include <QDir>
#include <QFileDialog>
#include <QGuiApplication>
#include <QIODevice>
#include <QImage>
#include <QObject>
#include <QPageSize>
#include <QPdfWriter>
#include <QRect>
#include <QScreen>
#include <QSizeF>
#include <QSvgGenerator>
#include <QWidget>

namespace tickscope {

namespace {

QFileDialog* makeDialog(QWidget* parent, const QString& title)
{
    static QString lastFolder = QDir::currentPath();
    auto* dialog = new QFileDialog(parent, title, lastFolder);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    QObject::connect(dialog, &QFileDialog::accepted, dialog,
                     [dialog] { lastFolder = dialog->directory().absolutePath(); });
    return dialog;
}

} // namespace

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

void askWhatToOpen(QWidget* parent, const QString& title, const std::function<void(const QStringList& paths)>& chosen)
{
    QFileDialog* dialog = makeDialog(parent, title);
    dialog->setFileMode(QFileDialog::ExistingFiles);
    QObject::connect(dialog, &QFileDialog::filesSelected, parent, chosen);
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
