#pragma once

#include "workspace/opener.h"

#include <QString>

#include <functional>
#include <vector>

class QWidget;

namespace tickscope {

/// None of these waits: each opens its dialog and returns.
void showOptionsDialog(QWidget* parent, Session& session);
void showTracesDialog(QWidget* parent, Session& session, Opener& opener);
void askForTime(QWidget* parent, Session& session);
void askForBookmark(QWidget* parent, Session& session);

/// A button and what it does. The first is the default, and Cancel is added.
using Answers = std::vector<std::pair<QString, std::function<void()>>>;
void ask(QWidget* parent, const QString& question, const Answers& answers);

} // namespace tickscope
