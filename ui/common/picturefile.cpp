#include "common/picturefile.h"

#include <QBuffer>
#include <QGuiApplication>
#include <QIODevice>
#include <QImage>
#include <QPageSize>
#include <QPdfWriter>
#include <QRect>
#include <QScreen>
#include <QSizeF>
#include <QSvgGenerator>

namespace tickscope {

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
