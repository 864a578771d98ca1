#include "support/ctfwriter.h"
#include "support/datwriter.h"
#include "support/files.h"
#include "support/perfettowriter.h"
#include "support/proto.h"
#include "support/systemviewwriter.h"
#include "support/tracexwriter.h"

#include <QCoreApplication>
#include <QDir>
#include <QFileInfo>
#include <QString>
#include <QStringList>

#include <string>
#include <string_view>

namespace {

/// For tests/fuzz/run: a folder of seeds for each format.
void writeSeeds(const QString& folder)
{
    using namespace tickscope;
    const auto write = [&](const QString& format, const QString& name, std::string_view bytes) {
        QDir(folder).mkpath(format);
        writeBytes(folder + '/' + format + '/' + name, bytes);
    };

    for (const auto& [format, bytes] : specimens())
        write(QString::fromStdString(format), "specimen", format == "frames" ? bytes : bytes.substr(0, 8000));
    write("trace.dat", "specimen", sampleDat({.pageSize = 256}));
    write("trace.dat", "big-endian", sampleDat({7, true, 4, 256}));
    write("trace.dat", "tracers", tracersDat({.pageSize = 256}));
    write("perfetto", "app", appPackets(0).substr(0, 700));
    write("perfetto", "bundles",
          asPerfetto(*loadBytes(specimens().at("ftrace").substr(0, 3000)), {.eventsInBundle = 4}));
    write("perfetto", "zlib", zlibPacket(specimens().at("perfetto").substr(0, 8000)));
    write("trace.dat", "zlib", sampleDat({7, false, 8, 256, true}));

    write("systemview", "specimen", simulatedSystemView(8000));
    write("tracex", "specimen", simulatedTraceX(6000).bytes());

    // The fuzzer of CTF takes the metadata, a zero and a stream.
    const CtfFiles lttng = asLttng(*loadBytes(specimens().at("ftrace").substr(0, 6000)), true, 256);
    const std::map<QString, CtfFiles> folders{
        {"specimen", simulatedZephyr(6000)}, {"lttng", lttng}, {"every-type", everyCtfType(false)}};
    for (const auto& [name, files] : folders) {
        write("ctf", name, files.at("metadata") + '\0' + files.begin()->second);
        write("tsdl", name, files.at("metadata"));
    }

    for (const QFileInfo& file : QDir(sourcePath("tests/data")).entryInfoList(QDir::Files)) {
        const std::string bytes = contentOf(file.filePath());
        if (const Format* format = detectFormat(bytes); format && bytes.size() < 32'000)
            write(QString::fromStdString(std::string(format->name)), file.fileName(), bytes);
    }
}

} // namespace

int main(int argc, char** argv)
{
    const QCoreApplication application(argc, argv);
    const QStringList arguments = QCoreApplication::arguments();
    if (arguments.size() != 3 || arguments[1] != "--write-seeds")
        return tickscope::runSuites(arguments);
    writeSeeds(arguments[2]);
    return 0;
}
