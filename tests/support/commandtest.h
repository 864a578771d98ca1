#pragma once

#include "support/files.h"
#include "support/script.h"

#include <QObject>
#include <QString>
#include <QTemporaryDir>

#include <string_view>

namespace tickscope {

/// A test of the command line, with a folder for the files that it passes.
class CommandTest : public QObject {
protected:
    const QTemporaryDir& folder() const { return m_folder; }

    /// Writes it, and returns its path.
    QString file(const QString& name, std::string_view bytes)
    {
        writeBytes(m_folder.filePath(name), bytes);
        return m_folder.filePath(name);
    }

    /// A trace with one irq of that length.
    QString slowIrq(int micros)
    {
        return file(QString("irq%1.txt").arg(micros), Script().irq(0, micros, 0).event(9000, 0, 0, "end: ").text());
    }

private:
    QTemporaryDir m_folder;
};

} // namespace tickscope
