#pragma once

#include <QList>
#include <QString>
#include <QStringList>

namespace tickscope {

/// A fenced block of a page.
struct CodeBlock {
    QString language;
    QStringList lines;
};

/// A Markdown page of the manual.
struct ManualText {
    /// Like "docs/tables.md".
    QString path;
    /// The lines outside the blocks.
    QStringList prose;
    QList<CodeBlock> blocks;
};

/// The README, the changelog, and every page in docs.
const QList<ManualText>& manualTexts();

/// What the first group of the pattern takes, at each match.
QStringList captures(const QString& text, const QString& pattern);

/// The commands of tickscope-cli, as its help lists them.
QStringList cliCommands();

/// The long flags that a help lists, with their dashes.
QStringList flagsInHelp(const QString& help);

/// Whether the window was built beside the tests.
bool hasWindowProgram();

} // namespace tickscope
