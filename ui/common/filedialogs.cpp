#include "common/filedialogs.h"

#include <QDir>
#include <QFileDialog>
#include <QFileInfo>
#include <QObject>
#include <QStandardPaths>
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
                     [dialog] { startDialogsBeside(dialog->selectedFiles().value(0)); });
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
                   const QStringList& filters, const QString& folder)
{
    QFileDialog* dialog = makeDialog(parent, title);
    dialog->setFileMode(QFileDialog::ExistingFiles);
    if (!filters.isEmpty())
        dialog->setNameFilters(filters);
    if (!folder.isEmpty())
        dialog->setDirectory(folder);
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

} // namespace tickscope
