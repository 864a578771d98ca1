#pragma once

#include <QList>
#include <QString>
#include <QStringList>

namespace tickscope {

/// A trace that is built into the program.
struct Sample {
    QString title;
    QString remark;
    /// The trace, and then any file that belongs to it.
    QStringList fileNames;
};

QList<Sample> samples();

/// The loader reads files, and a saved view must be able to name them. So this puts the samples into the user's cache,
/// and returns the paths of that one's files. Throws FileError.
QStringList unpackSample(const Sample& sample);

} // namespace tickscope
