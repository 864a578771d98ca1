// What the command line does to the files around it, and with the wrappers that traces come in.

#include "support/script.h"

#include <QDir>
#include <QFile>
#include <QFileInfo>
#include <QObject>
#include <QString>
#include <QStringList>
#include <QTemporaryDir>
#include <QTest>

#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <memory>
#include <string>

namespace tickscope {

class TestUserFiles : public QObject {
    Q_OBJECT

    std::unique_ptr<QTemporaryDir> m_folder;

    QString path(const QString& name) const { return m_folder->filePath(name); }
    QString text(const QString& name) const { return QString::fromStdString(contentOf(path(name))); }
    QString listing() const { return QDir(path("")).entryList(QDir::Files | QDir::Hidden | QDir::System).join(' '); }
    /// In the test's own folder, which begins with the trace "in". $2 is the folder of the samples.
    Outcome run(const QString& command) const
    {
        return inShell("cd \"$1\" || exit; " + command, {path(""), samplePath("")});
    }

private slots:
    void init()
    {
        m_folder = std::make_unique<QTemporaryDir>();
        writeBytes(path("in"), Script().irq(0, 10, 0).irq(100, 130, 0).text());
    }

    void anInputIsNeverOverwritten()
    {
        const QString before = text("in");
        QCOMPARE(run("$0 report in -o ./in").status, 3);
        QCOMPARE(text("in"), before);
    }

    void aFullDiskLeavesNoFile()
    {
        QCOMPARE(run("ulimit -f 1; $0 report $2/kernel.txt.xz --table wakeups -o big.csv").status, 3);
        QCOMPARE(listing(), "in");
        QCOMPARE(run("$0 report in -o /dev/full").status, 3);
    }

    void aSignalLeavesNoDraft()
    {
        // The writer is stopped while its draft is there, and tried again if it was too quick for that. A shell
        // would have it ignore SIGINT.
        const QString interrupt = R"(
            $0 generate --events 100000 >in
            until [ -n "$caught" ]; do
                rm -f out
                env --default-signal $0 report in --table wakeups --format json -o out &
                until [ -e .tickscope-*.tmp -o -e out ]; do :; done
                kill -STOP $!
                [ -e .tickscope-*.tmp ] && caught=yes && kill -%1 $!
                kill -CONT $!
                wait $!
                status=$?
            done
            echo $status)";
        for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
            const Outcome outcome = run(interrupt.arg(signal));
            QCOMPARE(outcome.output.toInt(), 128 + signal);
            QCOMPARE(listing(), "in");
        }
    }

    void aReplacedFileKeepsItsModeAndOwner()
    {
        writeBytes(path("out"), "old");
        QCOMPARE(chmod(qPrintable(path("out")), 0666), 0);
        // Only root can give a file away.
        const uid_t owner = geteuid() == 0 ? 1234 : geteuid();
        QCOMPARE(chown(qPrintable(path("out")), owner, gid_t(-1)), 0);
        QCOMPARE(run("umask 077; $0 report in -o out; stat -c '%a %u' out").output, QString("666 %1\n").arg(owner));
        VERIFY_HAS(text("out"), "irq9:dev");
    }

    void aDanglingLinkIsWrittenThrough()
    {
        QCOMPARE(run("ln -s target link; $0 report in -o link").status, 0);
        QVERIFY(QFileInfo(path("link")).isSymLink());
        VERIFY_HAS(text("target"), "irq9:dev");
    }

    void theExtensionChoosesTheFormatUnlessOneIsGiven()
    {
        for (const QString command : {"$0 report in --table irqs ", "$0 compare in in --table irqs "}) {
            QVERIFY(run(command + "-o x.CSV; head -1 x.CSV").output.count(',') > 4);
            QCOMPARE(run(command + "-o x.json; head -c1 x.json").output, "{");
            QCOMPARE(run(command + "-o x.html; head -c2 x.html").output, "<!");
            QCOMPARE(run(command + "-o x.csv --format json; head -c1 x.csv").output, "{");
        }
    }

    void scenariosRefusesAnotherFormat()
    {
        const Outcome outcome = run("$0 scenarios in --output graph");
        QCOMPARE(outcome.status, 3);
        VERIFY_HAS(outcome.errors, "'ftrace'");
        QCOMPARE(listing(), "in");
    }

    void scenariosAndFramesReplaceOnlyTheirOwnFiles()
    {
        const QString scenarios = "$0 scenarios $2/ring-buffer.txt.xz --output graph";
        const QString frames = "cp -n $2/frames.json game.json; $0 frames game.json --csv .";
        for (const auto& [command, name] : {std::pair{scenarios, "graph"},
                                            {scenarios, "graph.pdf"},
                                            {frames, "game.summary.txt"},
                                            {frames, "game.cpu.csv"},
                                            {frames, "game.worst_frames.csv"}}) {
            QCOMPARE(run(command).status, 0);
            QCOMPARE(run(command).status, 0);
            writeBytes(path(name), "my notes");
            QCOMPARE(run(command).status, 3);
            QCOMPARE(text(name), "my notes");
            run("rm -f graph* game.*");
        }
    }

    void aDecoderThatLacksMemorySaysSo()
    {
        if (run("ulimit -d 200000; $0 info in").status != 0)
            QSKIP("a sanitizer needs more address space than the limit leaves");

        // Through a pipe, the packers cannot know that a small window would do.
        for (const QString pack : {"zstd --long=29", "xz --lzma2=dict=512MiB,mf=hc3"}) {
            QCOMPARE(
                run(QString("cat in | %1 >first; { %2 <in; cat first; } >later").arg(pack, pack.section(' ', 0, 0)))
                    .status,
                0);
            for (const QString name : {"first", "later"}) {
                const Outcome outcome = run("ulimit -d 200000; $0 info " + name);
                QCOMPARE(outcome.status, 3);
                VERIFY_HAS(outcome.errors, "memory");
            }
        }
    }

    void anArchiveKeepsItsCompanion()
    {
        const QString report = "$0 report --table sof --format csv ";
        QCOMPARE(run("tar czf both.tgz -C $2 sof-mtrace.txt sof-kmsg.txt; " + report + "both.tgz").output,
                 run(report + "$2/sof-mtrace.txt $2/sof-kmsg.txt").output);
        VERIFY_HAS(run(report + "both.tgz").output, "mixout.1.1");
    }

    void anArchiveOpensWithinAZipAndWithAnyName()
    {
        const QString report = "LC_ALL=C $0 report --table irqs --format csv ";
        const QString expected = run(report + "in").output;
        const QString zip = "LC_ALL=C.UTF-8 cmake -E tar cf out.zip --format=zip ";
        QCOMPARE(run("tar czf in.tar.gz in; " + zip + "in.tar.gz; " + report + "out.zip").output, expected);
        QCOMPARE(run("cp in größe.txt; " + zip + "größe.txt; " + report + "out.zip").output, expected);
    }

    void aSymbolFileThatIsCutIsRefused()
    {
        const QString pack = R"(for n in $(seq 1000 3000); do echo "0800$n T f$n"; done | gzip >whole.gz; )";
        QCOMPARE(run(pack + "$0 info in --symbols whole.gz").status, 0);

        const Outcome outcome = run("head -c 2000 whole.gz >cut.gz; $0 info in --symbols cut.gz");
        QCOMPARE(outcome.status, 3);
        VERIFY_HAS(outcome.errors, "cut.gz: is cut or corrupt");
    }

    void aKernelLogThatIsCutIsRefused()
    {
        const Outcome outcome =
            run("gzip <$2/sof-kmsg.txt | head -c 400 >cut.gz; $0 info $2/sof-mtrace.txt --kmsg cut.gz");
        QCOMPARE(outcome.status, 3);
        VERIFY_HAS(outcome.errors, "cut.gz: is cut or corrupt");
    }

    void aDescriptorThatTheShellAppendsToIsAppendedTo()
    {
        QCOMPARE(run("echo earlier >log; $0 report in --table irqs -o /dev/fd/3 3>>log").status, 0);
        QVERIFY(text("log").startsWith("earlier\nname"));
    }

    void aJunitReportOnADescriptorIsOneDocument()
    {
        const QString budget = sourcePath("tests/data/version-1.toml");
        run("$0 check in --budget " + budget + " --junit /dev/fd/3 3>report");
        QCOMPARE(text("report").count("<?xml"), 1);
    }

    void aComparisonTakesAnOffset()
    {
        writeBytes(path("later"), Script().irq(5'000'000, 5'000'020, 0).irq(5'000'100, 5'000'190, 0).text());
        VERIFY_HAS(run("$0 compare in later --offset later=-5 --from 1 --to 1.00005 --table irqs --format csv").output,
                   "irq9:dev,total_us,10.000,20.000");
    }
};

const Suite<TestUserFiles> userFilesSuite("userfiles");

} // namespace tickscope

#include "tst_userfiles.moc"
