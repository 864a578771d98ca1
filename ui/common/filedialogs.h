#pragma once

#include <QString>
#include <QStringList>

#include <functional>

class QWidget;

namespace tickscope {

/// The dialogs start in that file's folder, until the user chooses a file somewhere else.
void startDialogsBeside(const QString& path);

/// Each filter is like "CSV (*.csv)"; a name typed without a suffix gets the chosen filter's. An existing file is
/// replaced only after a question.
void askWhereToSave(QWidget* parent, const QString& title, const QString& suggestedName, const QStringList& filters,
                    const std::function<void(const QString& path)>& chosen);
void askWhatToOpen(QWidget* parent, const QString& title, const std::function<void(const QStringList& paths)>& chosen,
                   const QStringList& filters = {}, const QString& folder = {});
void askWhichFolder(QWidget* parent, const QString& title, const std::function<void(const QString& path)>& chosen);

} // namespace tickscope
