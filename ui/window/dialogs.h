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

struct Answer {
    QString label;
    std::function<void()> act;
};

/// Each answer gets a button. The first is the default, and Cancel is added.
void ask(QWidget* parent, const QString& question, const std::vector<Answer>& answers);

} // namespace tickscope
