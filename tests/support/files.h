#pragma once

#include "catalog/tables.h"
#include "support/exercise.h"
#include "support/suite.h"
#include "table/analysis.h"

#include <QByteArray>
#include <QString>
#include <QStringList>
#include <QTest>

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tickscope {

/// Checks that a text has a part, and shows the text if not.
#define VERIFY_HAS(text, part)                                                                                         \
    do {                                                                                                               \
        const QString& wholeText = QString(text);                                                                      \
        QVERIFY2(wholeText.contains(part), qPrintable(wholeText.left(2000)));                                          \
    } while (false)

/// Of the source tree.
QString sourcePath(const QString& relative);
inline QString samplePath(const QString& name)
{
    return sourcePath("resources/samples/" + name);
}

/// With any compression taken off.
std::string contentOf(const QString& path);
void writeBytes(const QString& path, std::string_view bytes);

/// A small trace of each format, by the format's name.
const std::map<std::string, std::string>& specimens();

/// Names and values, as on the command line.
using OptionTexts = std::vector<std::pair<std::string, std::string>>;
Options optionsOf(const OptionTexts& texts);

/// A table's rows as CSV lines, with only the named columns, or all of them.
QString rowsOf(const Table& table, const QString& columns = {});
QString rowsOf(const TracePointer& trace, const std::string& table, const QString& columns = {},
               const OptionTexts& options = {}, std::optional<TimeRange> range = {});
/// Every table but those that depend on the file: the problems, the findings and `recording`.
QString allTablesOf(const TracePointer& trace);

struct Outcome {
    int status = -1;
    QString output;
    QString errors;
};

/// `program` is one of ours, beside the tests, unless it has a path.
Outcome runProcess(const QString& program, const QStringList& arguments, const QByteArray& input = {});
/// Runs a command in bash, in which $0 is tickscope-cli and the arguments follow.
Outcome inShell(const QString& command, const QStringList& arguments = {});
inline Outcome runCli(const QStringList& arguments, const QByteArray& input = {})
{
    return runProcess("tickscope-cli", arguments, input);
}

} // namespace tickscope
