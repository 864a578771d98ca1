#pragma once

#include <QByteArray>
#include <QPaintDevice>
#include <QSize>
#include <QString>

#include <functional>

namespace tickscope {

/// Draws a picture of that size into the bytes of a file: SVG or PDF by the path's suffix, and else PNG.
QByteArray renderPicture(const QString& path, QSize size, const std::function<void(QPaintDevice& device)>& draw);

} // namespace tickscope
