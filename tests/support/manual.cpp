#include "support/manual.h"

#include "support/files.h"

#include <QCoreApplication>
#include <QDir>
#include <QDirIterator>
#include <QFile>
#include <QRegularExpression>

namespace tickscope {

namespace {

ManualText readPage(const QString& path)
{
    const QString fence = "```";
    ManualText page{.path = path};
    bool isInBlock = false;
    for (const QString& line : QString::fromStdString(contentOf(sourcePath(path))).split('\n')) {
        if (line.startsWith(fence)) {
            isInBlock = !isInBlock;
            if (isInBlock)
                page.blocks.append({.language = line.mid(fence.size())});
        } else if (isInBlock) {
            page.blocks.last().lines << line;
        } else {
            page.prose << line;
        }
    }
    return page;
}

} // namespace

const QList<ManualText>& manualTexts()
{
    static const auto pages = [] {
        QList<ManualText> all{readPage("README.md"), readPage("CHANGELOG.md")};
        QDirIterator files(sourcePath("docs"), {"*.md"}, QDir::Files, QDirIterator::Subdirectories);
        while (files.hasNext())
            all << readPage(QDir(sourcePath("")).relativeFilePath(files.next()));
        return all;
    }();
    return pages;
}

QStringList captures(const QString& text, const QString& pattern)
{
    QStringList found;
    for (const auto& match : QRegularExpression(pattern, QRegularExpression::MultilineOption).globalMatch(text))
        found << match.captured(1);
    return found;
}

QStringList cliCommands()
{
    const QString list = runCli({"--help"}).output.section("Subcommands:", 1).section("Examples:", 0, 0);
    return captures(list, R"(^  (\w+) )");
}

QStringList flagsInHelp(const QString& help)
{
    return captures(help, R"(^  (?:-\w,)?(--[\w-]+))");
}

bool hasWindowProgram()
{
    return QFile::exists(QCoreApplication::applicationDirPath() + "/tickscope");
}

} // namespace tickscope
