#include "analysis/events/eventlist.h"
#include "base/limits.h"
#include "io/output.h"
#include "support/datwriter.h"
#include "support/script.h"

#include <QByteArray>
#include <QDir>
#include <QFile>
#include <QIODevice>
#include <QObject>
#include <QRegularExpression>
#include <QString>
#include <QStringConverter>
#include <QStringEncoder>
#include <QTemporaryDir>
#include <QTest>

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <chrono>
#include <future>
#include <map>
#include <random>
#include <string>

namespace tickscope {

namespace {

std::string replaced(const std::string& text, const char* from, const char* to)
{
    return QByteArray::fromStdString(text).replace(from, to).toStdString();
}

std::string wide(const std::string& text, QStringConverter::Encoding encoding)
{
    return QByteArray(QStringEncoder(encoding, QStringConverter::Flag::WriteBom)(QString::fromStdString(text)))
        .toStdString();
}

/// What a shell command makes of a file "in", in a folder of its own.
std::string packed(const QString& command, const std::string& bytes)
{
    const QTemporaryDir folder;
    writeBytes(folder.filePath("in"), bytes);
    runProcess("/bin/sh", {"-c", "cd \"$0\" && " + command, folder.path()});
    QFile file(folder.filePath("out"));
    return file.open(QIODevice::ReadOnly) ? file.readAll().toStdString() : std::string();
}

TracePointer loadFile(const QString& path, Progress& progress)
{
    return loadTrace({.path = path.toStdString(), .keepsSource = true}, progress);
}

} // namespace

class TestInput : public QObject {
    Q_OBJECT

private slots:
    void textAsPeopleSaveItGivesTheSameTables()
    {
        for (const auto& [name, clean] : specimens()) {
            if (clean.find('\0') != std::string::npos)
                continue;
            const QString expected = allTablesOf(loadBytes(clean));
            const std::map<std::string, std::string> variants{
                {"CRLF", replaced(clean, "\n", "\r\n")},
                {"CR CR LF", replaced(clean, "\n", "\r\r\n")},
                {"pasted from a page", clean.starts_with('{') ? clean : replaced(clean, " ", "\xc2\xa0")},
                {"BOM", "\xef\xbb\xbf" + clean},
                {"UTF-16", wide(replaced(clean, "\n", "\r\n"), QStringConverter::Utf16LE)},
                {"UTF-16BE", wide(clean, QStringConverter::Utf16BE)},
                {"colours", "\x1b[32m" + replaced(clean, "\n", "\x1b[0m\n\x1b[1;32m")},
                {"prompts", "[me@board ~]$ cat trace\n" + clean + "[me@board ~]$ \n"},
                {"blank lines", '\n' + replaced(clean, "\n", "\n\n")}};
            for (const auto& [variant, bytes] : variants)
                QVERIFY2(allTablesOf(loadBytes(bytes)) == expected, fmt::format("{}, {}", name, variant).c_str());
        }
    }

    void wideTextThatCannotBeReadNamesTheCause()
    {
        const std::string marked = wide(specimens().at("ftrace"), QStringConverter::Utf16LE);
        VERIFY_HAS(failureOf([&] { loadBytes(marked.substr(2)); }), "UTF-16 with no byte-order mark");

        std::string loneSurrogate = marked;
        loneSurrogate.replace(1000, 2, "\x01\xdc");
        VERIFY_HAS(failureOf([&] { loadBytes(loneSurrogate); }), "the bytes at offset 1000 are no UTF-16");
    }

    void wideTextThatIsCutWithinACharacterKeepsItsLines()
    {
        const std::string& clean = specimens().at("ftrace");
        const std::string marked = wide(clean, QStringConverter::Utf32BE);
        const auto cut = loadBytes(marked.substr(0, marked.size() - 2));
        QCOMPARE(allTablesOf(cut), allTablesOf(loadBytes(clean)));
        QCOMPARE(cut->problems.count(problem::cutLine), 1U);
    }

    void everyWrapperComesOff()
    {
        for (const char* format : {"ftrace", "trace.dat", "perfetto", "systemview", "tracex", "frames"}) {
            const std::string& plain = specimens().at(format);
            const auto expected = loadBytes(plain);
            for (const char* command :
                 {"gzip <in >out", "xz <in >out", "xz -F lzma <in >out", "bzip2 <in >out", "zstd <in >out",
                  "echo hello >README; tar czf out README in", "cmake -E tar cf out --format=zip in"}) {
                const auto trace = loadBytes(packed(command, plain));
                QCOMPARE(allTablesOf(trace), allTablesOf(expected));
                QCOMPARE(readEvent(*trace, 99).words.source, readEvent(*expected, 99).words.source);
            }
        }
    }

    void atracesCompressionComesOffEvenThroughATerminal()
    {
        const std::string& plain = specimens().at("ftrace");
        constexpr int lengthPrefix = 4;
        std::string bytes = "capturing trace... done\nTRACE:\n"
                          + qCompress(QByteArray::fromStdString(plain)).mid(lengthPrefix).toStdString();
        for (int terminals = 0; terminals <= 2; ++terminals) {
            QCOMPARE(allTablesOf(loadBytes(bytes)), allTablesOf(loadBytes(plain)));
            bytes = replaced(bytes, "\n", "\r\n");
        }
    }

    void perfettoThatCameThroughATerminalIsMended()
    {
        const std::string& plain = specimens().at("perfetto");
        const auto trace = loadBytes(replaced(plain, "\n", "\r\n"));
        QCOMPARE(allTablesOf(trace), allTablesOf(loadBytes(plain)));
        QCOMPARE(readEvent(*trace, 99).words.source, readEvent(*loadBytes(plain), 99).words.source);
    }

    void aCutArchiveKeepsEveryLineBeforeTheCut()
    {
        constexpr std::size_t tarHeader = 512;
        constexpr std::size_t kept = 30'000;
        const std::string& plain = specimens().at("ftrace");
        const auto trace = loadBytes(packed("tar cf out in", plain).substr(0, tarHeader + kept));
        QCOMPARE(trace->events.size(), loadBytes(plain.substr(0, kept))->events.size());
        VERIFY_HAS(rowsOf(trace, "problems"), "the archive cannot be read past offset");
        const std::string zip = packed("cmake -E tar cf out --format=zip in", plain);
        QVERIFY(loadBytes(zip.substr(0, zip.size() / 2))->events.size() > 100);
    }

    void aWrongChecksumBeyondTheTraceIsAProblemAndACutThereIsNone()
    {
        constexpr std::size_t gzipTrailerBytes = 8;
        const std::string& plain = specimens().at("ftrace");
        // The first has a long file after the trace, and the second much padding after the archive's end.
        for (const char* command : {"head -c 300000 /dev/zero >z; tar czf out in z", "tar -b 2000 -czf out in"}) {
            std::string bytes = packed(command, plain);
            const std::size_t checksumAt = bytes.size() - gzipTrailerBytes;
            QCOMPARE(loadBytes(bytes.substr(0, checksumAt))->problems.count(problem::damagedFile), 0U);

            bytes[checksumAt] = char(~bytes[checksumAt]);
            QCOMPARE(loadBytes(bytes)->problems.count(problem::damagedFile), 1U);
            QCOMPARE(loadBytes(packed("tar cf out in", bytes))->problems.count(problem::damagedFile), 1U);
        }
    }

    void aSparseMemberHasItsHolesFilled()
    {
        const std::string dat = sampleDat({.pageSize = 65'536});
        const std::string tar = packed("cp --sparse=always in holes; tar cSf out holes", dat);
        if (tar.size() >= dat.size())
            QSKIP("this file system keeps no holes");
        const auto trace = loadBytes(tar);
        QCOMPARE(allTablesOf(trace), allTablesOf(loadBytes(dat)));
        QCOMPARE(rowsOf(trace, "problems"), rowsOf(loadBytes(dat), "problems"));
    }

    void anArchiveOfSeveralTracesListsThem()
    {
        VERIFY_HAS(failureOf([] {
                       loadBytes(packed("cp in a.txt; cp in b.txt; tar cf out a.txt b.txt", specimens().at("ftrace")));
                   }),
                   "a.txt, b.txt");
    }

    void aCutStreamKeepsItsStart()
    {
        const std::string whole = packed("gzip <in >out", specimens().at("ftrace"));
        const auto trace = loadBytes(whole.substr(0, whole.size() / 2));
        QVERIFY(trace->events.size() > 100);
        QCOMPARE(trace->problems.count(problem::damagedFile), 1U);
    }

    void cutAndDamagedFilesLoadOrAreRefused()
    {
        std::mt19937 random(5);
        for (const auto& [name, whole] : specimens()) {
            int loaded = 0;
            for (int round = 0; round < 24; ++round) {
                std::string bytes = whole.substr(0, round % 3 == 0 ? random() % whole.size() : whole.size());
                for (int hit = 0; round % 3 != 0 && hit < round; ++hit)
                    bytes[random() % bytes.size()] = round % 3 == 1 ? char(random()) : "09\n-\xff"[random() % 5];
                try {
                    loaded += exercise(loadBytes(bytes)) > 0 ? 1 : 0;
                } catch (const FileError& error) {
                    VERIFY_HAS(error.what(), "/proc/self/fd/");
                }
            }
            QVERIFY2(loaded >= 6, name.c_str());
        }
    }

    void limitsAreNamed()
    {
        VERIFY_HAS(failureOf([] {
                       loadBytes(Script().idle(0, 0, 1).text() + std::string(limits::lineBytes + (1 << 20), 'x'));
                   }),
                   "limit of 16 MiB");
        VERIFY_HAS(rowsOf(Script().idle(0, 0, 1).idle(1, 4'000'000, 1).load(), "problems"), "limit of 8192");
        std::string deep;
        for (std::size_t depth = 0; depth <= limits::callDepth; ++depth)
            deep += "a-1 [0] 1.0: 0: B|1|f\n";
        VERIFY_HAS(failureOf([&] { loadBytes(deep); }), "deeper than the limit");
    }

    void aFileThatChangesNeverShowsOtherText()
    {
        const QTemporaryDir folder;
        const QString path = folder.filePath("trace");
        for (const char* format : {"ftrace", "trace.dat", "perfetto", "chrome-json"}) {
            writeBytes(path, specimens().at(format));
            Progress progress;
            const auto trace = loadFile(path, progress);
            const auto readText = [&] { return readEvent(*trace, 50).words.source; };
            const std::string text = readText();
            QVERIFY(!trace->fileChanged());
            QVERIFY(QFile::resize(path, 10));
            QVERIFY(trace->fileChanged());
            VERIFY_HAS(failureOf(readText), "has changed");

            writeBytes(path, specimens().at(format));
            const auto again = loadFile(path, progress);
            writeBytes(path, "another recording");
            QVERIFY(again->fileChanged() && QFile::remove(path) && again->fileChanged());
            QCOMPARE(readEvent(*again, 50).words.source, text);
        }
    }

    void aLoadThatIsCancelledHalfwayEnds()
    {
        const QTemporaryDir folder;
        QCOMPARE(mkfifo(qPrintable(folder.filePath("pipe")), 0600), 0);
        Progress progress;
        auto loading = std::async(std::launch::async,
                                  [&] { return failureOf([&] { loadFile(folder.filePath("pipe"), progress); }); });

        // The load cannot win the race, as the pipe does not end before it is cancelled.
        QFile pipe(folder.filePath("pipe"));
        QVERIFY(pipe.open(QIODevice::WriteOnly | QIODevice::Unbuffered));
        for (std::size_t written = 0; written < 4 * Input::headBytes;)
            written += std::size_t(pipe.write(specimens().at("ftrace").c_str()));
        progress.cancel();
        pipe.close();
        QCOMPARE(loading.get(), "cancelled");
    }

    void aFileThatIsCutWhileItLoadsIsRefused()
    {
        const QTemporaryDir folder;
        writeBytes(folder.filePath("trace"), specimens().at("sof"));
        QCOMPARE(mkfifo(qPrintable(folder.filePath("kmsg")), 0600), 0);
        const LoadRequest request{.path = folder.filePath("trace").toStdString(),
                                  .read = {optionsOf({{"kmsg", folder.filePath("kmsg").toStdString()}})}};
        Progress progress;
        auto loading = std::async(std::launch::async, [&] { return failureOf([&] { loadTrace(request, progress); }); });

        // The load has opened the trace when it opens its kernel log, and waits there until that ends.
        QFile kernelLog(folder.filePath("kmsg"));
        QVERIFY(kernelLog.open(QIODevice::WriteOnly));
        kernelLog.write("[ 1.0] nothing of note\n");
        QVERIFY(QFile::resize(folder.filePath("trace"), 100));
        kernelLog.close();
        VERIFY_HAS(loading.get(), "changed while");
    }

    void aSilentPipeCanBeCancelled()
    {
        const QTemporaryDir folder;
        QCOMPARE(mkfifo(qPrintable(folder.filePath("pipe")), 0600), 0);
        Progress progress;
        auto loading = std::async(std::launch::async,
                                  [&] { return failureOf([&] { loadFile(folder.filePath("pipe"), progress); }); });
        QCOMPARE(loading.wait_for(std::chrono::milliseconds(150)), std::future_status::timeout);
        progress.cancel();
        QCOMPARE(loading.get(), "cancelled");
    }

    void anUnfinishedOutputLeavesTheOldFile()
    {
        const QTemporaryDir folder;
        writeBytes(folder.filePath("out.csv"), "old");
        FileOutput(folder.filePath("out.csv").toStdString()).write(std::string(1 << 20, 'x'));
        QCOMPARE(contentOf(folder.filePath("out.csv")), "old");
        QCOMPARE(QDir(folder.path()).entryList(QDir::Files | QDir::Hidden).size(), 1);
    }
};

const Suite<TestInput> inputSuite("input");

} // namespace tickscope

#include "tst_input.moc"
