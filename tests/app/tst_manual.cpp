#include "support/commandtest.h"
#include "support/manual.h"

#include <QDir>
#include <QDirIterator>
#include <QFileInfo>
#include <QObject>
#include <QRegularExpression>
#include <QSet>
#include <QTest>

#include <algorithm>

namespace tickscope {

namespace {

/// Stand in for the two programs, so that no command of the manual records or waits for a user.
constexpr const char* standIns = R"(
set -o pipefail
cli=$0
tickscope-cli() {
    if [ "$1" = record ] && [[ $* != *--dry-run* ]]; then "$cli" record --dry-run "${@:2}"; else "$cli" "$@"; fi
}
tickscope() {
    if [[ $* == *--screenshot* ]]; then "${cli%-cli}" "$@"; else "${cli%-cli}" "$@" --screenshot window.png; fi
}
cd "$1" || exit 99
export XDG_CONFIG_HOME=$1
)";

QStringList codeSpans(const QString& text)
{
    return captures(text, "`([^`]+)`");
}

/// The commands of ours in a block of shell, each on one line.
QStringList ourCommands(const CodeBlock& block)
{
    const QString joined = block.lines.join('\n').replace("\\\n", " ");
    return captures(joined, hasWindowProgram() ? "^(tickscope(?:-cli)? .*)" : "^(tickscope-cli .*)");
}

QString anchorOf(const QString& heading)
{
    return heading.toLower().remove(QRegularExpression(R"([^\w\- ])")).replace(' ', '-');
}

bool hasHeading(const QString& path, const QString& anchor)
{
    const auto page = std::ranges::find(manualTexts(), path, &ManualText::path);
    const auto isIt = [&](const QString& heading) { return anchorOf(heading) == anchor; };
    return page != manualTexts().end() && std::ranges::any_of(captures(page->prose.join('\n'), "^#+ (.*)"), isIt);
}

QSet<QString> columnsOf(const Analysis& table)
{
    QSet<QString> names;
    for (const TableColumn& column : table.columns)
        names << QString::fromStdString(std::string(column.name));
    return names;
}

QSet<QString> allColumns()
{
    QSet<QString> names;
    for (const Analysis* table : analyses())
        names += columnsOf(*table);
    return names;
}

/// Whether it ends in one of the units that columns' names have.
bool hasUnit(const QString& word)
{
    return word.contains(QRegularExpression("^[a-z][a-z0-9_]*_(us|s|pct|hz|cycles|mcps)$"));
}

/// Every word of the core's code. A value, an event or a field that is not among them cannot be in a table.
QSet<QString> wordsOfCore()
{
    QSet<QString> words;
    QDirIterator files(sourcePath("core"), {"*.cpp", "*.h"}, QDir::Files, QDirIterator::Subdirectories);
    while (files.hasNext()) {
        for (const QString& word : captures(contentOf(files.next()).c_str(), R"(([a-z][\w-]*))"))
            words << word;
    }
    return words;
}

/// The rows of the page's Markdown tables whose first heading is "Table".
QStringList rowsAboutTables(const ManualText& page)
{
    QStringList rows;
    bool isAboutTables = false;
    for (const QString& line : page.prose) {
        if (line.startsWith("| Table |"))
            isAboutTables = true;
        else if (!line.startsWith('|'))
            isAboutTables = false;
        else if (isAboutTables)
            rows << line;
    }
    return rows;
}

QSet<QString> allFlags()
{
    QStringList flags = flagsInHelp(runCli({"--help"}).output);
    for (const QString& command : cliCommands())
        flags += flagsInHelp(runCli({command, "--help"}).output);
    flags += flagsInHelp(runProcess("tickscope", {"--help"}).output);
    return {flags.begin(), flags.end()};
}

/// The long flags that a page gives to our programs. Another program's flag is always written after its name.
QStringList flagsNamedIn(const ManualText& page)
{
    const QStringList commands = cliCommands();
    QStringList ours;
    for (const QString& span : codeSpans(page.prose.join('\n'))) {
        if (span.startsWith("--") || span.startsWith("tickscope") || commands.contains(span.section(' ', 0, 0)))
            ours << span;
    }
    for (const CodeBlock& block : page.blocks)
        ours += ourCommands(block);
    return captures(ours.join('\n'), R"((?:^|[ \[])(--[a-z][\w-]*))");
}

} // namespace

class TestManual : public CommandTest {
    Q_OBJECT

private slots:
    void itsCommandsRunOnTheSamples_data()
    {
        QTest::addColumn<qsizetype>("number");
        for (qsizetype number = 0; number < manualTexts().size(); ++number)
            QTest::newRow(qPrintable(manualTexts()[number].path)) << number;
    }

    /// Each page has a copy of the samples, as its reader would.
    void itsCommandsRunOnTheSamples()
    {
        QFETCH(const qsizetype, number);
        const QString samples = folder().filePath(QString::number(number));
        QCOMPARE(inShell("cp -r $1 $2", {samplePath(""), samples}).status, 0);

        QString printed;
        for (const CodeBlock& block : manualTexts()[number].blocks) {
            if (block.language == "toml" && block.lines.first().startsWith("# ")) {
                writeBytes(samples + '/' + block.lines.first().mid(2), block.lines.join('\n').toStdString());
            } else if (block.language == "text") {
                for (const QString& line : block.lines)
                    QVERIFY2(printed.contains(line), qPrintable(line + "\nis not in\n" + printed.left(3000)));
            } else if (block.language == "sh") {
                for (const QString& command : ourCommands(block)) {
                    const Outcome outcome = inShell(standIns + command, {samples});
                    const int status = captures(command, R"(# exits with (\d))").value(0, "0").toInt();
                    QVERIFY2(outcome.status == status, qPrintable(command + '\n' + outcome.output + outcome.errors));
                    printed = outcome.output;
                }
            }
        }
    }

    void itShowsEveryCommandAtWork()
    {
        QStringList shown;
        for (const ManualText& page : manualTexts()) {
            for (const CodeBlock& block : page.blocks)
                shown += captures(ourCommands(block).join('\n'), R"(^tickscope-cli (\w+))");
        }

        QVERIFY(cliCommands().contains("report"));
        for (const QString& command : cliCommands())
            QVERIFY2(shown.contains(command), qPrintable(command));
    }

    void itNamesEveryFlagAndNoOther()
    {
        if (!hasWindowProgram())
            QSKIP("Some flags are the window's, which is not built.");

        const QSet<QString> flags = allFlags();
        QSet<QString> named;
        for (const ManualText& page : manualTexts()) {
            for (const QString& flag : flagsNamedIn(page)) {
                QVERIFY2(flags.contains(flag), qPrintable(page.path + ": " + flag));
                named << flag;
            }
        }
        QCOMPARE((flags - named).values().join(' '), "");
    }

    void itDefinesEveryTableAndNamesNoOther()
    {
        QSet<QString> defined;
        for (const ManualText& page : manualTexts()) {
            QStringList named = captures(page.prose.join(' '), "[Tt]ables? `([a-z][a-z-]*)`");
            for (const QString& row : rowsAboutTables(page))
                named += codeSpans(row.section('|', 1, 1));
            for (const QString& name : named)
                QVERIFY2(findAnalysis(name.toStdString()), qPrintable(page.path + ": " + name));

            if (page.path == "docs/tables.md") {
                for (const QString& name : codeSpans(page.prose.join('\n')))
                    defined << name;
            }
        }

        for (const Analysis* table : analyses())
            QVERIFY2(defined.contains(std::string(table->name).c_str()), std::string(table->name).c_str());
    }

    void theColumnsThatItNamesExist()
    {
        // These are the keys of a budget and of a comparison's rows.
        const QSet<QString> known = allColumns() + QSet<QString>{"max_increase_pct", "delta_pct"};
        for (const ManualText& page : manualTexts()) {
            for (const QString& word : codeSpans(page.prose.join('\n')))
                QVERIFY2(!hasUnit(word) || known.contains(word), qPrintable(page.path + ": " + word));
        }
    }

    void eachTableHasTheColumnsThatDefineIt()
    {
        const QSet<QString> words = wordsOfCore();
        const ManualText& page = *std::ranges::find(manualTexts(), QString("docs/tables.md"), &ManualText::path);
        for (const QString& row : rowsAboutTables(page)) {
            const Analysis* table = findAnalysis(codeSpans(row.section('|', 1, 1)).value(0).toStdString());
            for (const QString& word : captures(row.section('|', 2), "`([a-z][a-z0-9_]*)`")) {
                QVERIFY2(table, qPrintable(row));
                const bool exists = hasUnit(word) ? columnsOf(*table).contains(word) : words.contains(word);
                QVERIFY2(exists, qPrintable(word + " in " + row));
            }
        }
    }

    void itsLinksLeadSomewhere()
    {
        QSet<QString> linked{"README.md"};
        for (const ManualText& page : manualTexts()) {
            for (const QString& link : captures(page.prose.join('\n'), R"(\]\((?!https:)([^)]+)\))")) {
                const QString file = link.section('#', 0, 0);
                const QString anchor = link.section('#', 1);
                const QString path =
                    file.isEmpty() ? page.path : QDir::cleanPath(QFileInfo(page.path).path() + '/' + file);
                QVERIFY2(QFileInfo::exists(sourcePath(path)), qPrintable(page.path + ": " + link));
                QVERIFY2(anchor.isEmpty() || hasHeading(path, anchor), qPrintable(page.path + ": " + link));
                if (page.path == "README.md" || path.endsWith(".png"))
                    linked << path;
            }
        }

        QDirIterator files(sourcePath("docs"), {"*.md", "*.png"}, QDir::Files, QDirIterator::Subdirectories);
        while (files.hasNext()) {
            const QString path = QDir(sourcePath("")).relativeFilePath(files.next());
            QVERIFY2(linked.contains(path), qPrintable(path + " cannot be reached"));
        }
    }
};

const Suite<TestManual> manualSuite("manual");

} // namespace tickscope

#include "tst_manual.moc"
