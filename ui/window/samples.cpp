#include "window/samples.h"

#include "common/strings.h"
#include "io/output.h"

#include <QDir>
#include <QFile>
#include <QStandardPaths>

namespace tickscope {

namespace {

QByteArray contentOf(const QString& path)
{
    QFile file(path);
    return file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray();
}

/// Leaves an identical copy untouched, as a window that has it open would see a change.
void copySample(const QString& name, const QDir& folder)
{
    const QByteArray bytes = contentOf(":/samples/" + name);
    if (contentOf(folder.filePath(name)) != bytes)
        writeFile(nativePath(folder.filePath(name)), bytes.toStdString());
}

} // namespace

QList<Sample> samples()
{
    QList<Sample> all;
    for (const QString& line : QString(contentOf(":/samples/index.tsv")).split('\n', Qt::SkipEmptyParts)) {
        const QStringList fields = line.split('\t');
        all.append({.title = fields[0], .remark = fields[1], .fileNames = fields.mid(2)});
    }
    return all;
}

QStringList unpackSample(const Sample& sample)
{
    const QDir folder(QStandardPaths::writableLocation(QStandardPaths::GenericCacheLocation) + "/tickscope/samples");
    folder.mkpath(".");

    // All of them, so that one can be compared with another.
    for (const Sample& each : samples()) {
        for (const QString& name : each.fileNames)
            copySample(name, folder);
    }

    QStringList paths;
    for (const QString& name : sample.fileNames)
        paths << folder.filePath(name);
    return paths;
}

} // namespace tickscope
