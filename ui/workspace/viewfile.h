#pragma once

#include "workspace/view.h"

#include <QByteArray>

#include <string>

namespace tickscope {

/// Knows a view file by its content or, so that a damaged one gets the right message, by its suffix.
bool isViewFile(const std::string& path);
/// Throws FileError.
View readViewFile(const std::string& path);
/// Paths are written relative to `path`. Throws a std::runtime_error for a trace that is not a file.
QByteArray viewFileBytes(const View& view, const std::string& path);

} // namespace tickscope
