#include "support/files.h"

#include "base/text.h"
#include "io/input.h"
#include "io/output.h"
#include "support/ctfwriter.h"
#include "support/datwriter.h"
#include "support/perfettowriter.h"
#include "support/systemviewwriter.h"
#include "support/tracexwriter.h"

#include <QCoreApplication>
#include <QDir>
#include <QFile>
#include <QTemporaryDir>

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <fmt/format.h>

namespace tickscope {

QString sourcePath(const QString& relative)
{
    return SOURCE_FOLDER "/" + relative;
}

std::string contentOf(const QString& path)
{
    Progress progress;
    Input input(path.toStdString(), {}, progress);
    const auto file = input.wholeContent();
    std::string bytes(file->size(), '\0');
    file->readAt(0, bytes.data(), bytes.size());
    return bytes;
}

void writeBytes(const QString& path, std::string_view bytes)
{
    writeFile(path.toStdString(), bytes);
}

namespace {

/// A log with all that one can have: tasks, an interrupt, calls, a counter and ticks.
std::string motorCsv()
{
    std::string text = "time_us,event,name,task,value\n";
    for (int period = 0; period < 40; ++period) {
        const auto add = [&](int micros, const std::string& rest) {
            text += fmt::format("{},{}\n", 1000 * period + micros, rest);
        };
        add(0, "irq_enter,timer_isr,,");
        add(4, "irq_exit,timer_isr,,");
        add(6, "switch,,motor,");
        add(10, "enter,control_loop,motor,");
        add(20, "enter,read_sensors,motor,");
        add(90 + period % 7, "exit,read_sensors,motor,");
        add(100, fmt::format("sample,speed,,{}", 1500 + period));
        add(200, "exit,control_loop,motor,");
        add(205, "note,done,motor,");
        add(210, "switch,,idle,");
    }
    return text;
}

} // namespace

const std::map<std::string, std::string>& specimens()
{
    static const auto all = [] {
        const auto startOf = [](const char* sample, std::size_t bytes) {
            const std::string text = contentOf(samplePath(sample));
            return text.substr(0, text.rfind('\n', bytes) + 1);
        };

        const std::string kernel = contentOf(samplePath("kernel.txt.xz"));
        const std::size_t busy = kernel.find('\n', kernel.find("B|156|frame 1")) + 1;
        const std::string part = kernel.substr(busy, kernel.rfind('\n', busy + 60'000) + 1 - busy);
        const TracePointer ofPart = loadBytes(part);
        const std::string perfetto = appPackets(ofPart->range.begin) + framePacketsOf(*ofPart)
                                   + asPerfetto(*ofPart, {.isCompact = true, .eventsInBundle = 20});
        return std::map<std::string, std::string>{
            {"ftrace", part},
            {"systrace", "<!DOCTYPE html>\n<html>\n<script class=\"trace-data\" type=\"application/text\">\n" + part
                             + "</script>\n</html>\n"},
            {"function_graph", startOf("function-graph.txt.xz", 30'000)},
            {"trace.dat", sampleDat({})},
            {"perfetto", perfetto},
            {"systemview", simulatedSystemView(100'000)},
            {"ctf", tarOf(simulatedZephyr(500'000))},
            {"tracex", simulatedTraceX(100'000).bytes()},
            {"ring-buffer", contentOf(sourcePath("tests/data/unbalanced-ring-buffer.txt.xz"))},
            {"sof", contentOf(samplePath("sof-mtrace.txt"))},
            {"tsc", startOf("tsc.tsv.xz", 30'000)},
            {"log", motorCsv()},
            {"frames", contentOf(samplePath("frames.json"))},
            {"chrome-json", contentOf(samplePath("chrome.json"))}};
    }();
    return all;
}

Options optionsOf(const OptionTexts& texts)
{
    auto known = queryOptions();
    std::ranges::copy(loadOptions(), std::back_inserter(known));
    Options options;
    for (const auto& [name, value] : texts)
        options.set(*known.at(std::size_t(std::ranges::find(known, name, &OptionSpec::name) - known.begin())), value);
    return options;
}

QString rowsOf(const Table& table, const QString& columns)
{
    std::vector<std::size_t> chosen;
    for (const QString& name : columns.split(',', Qt::SkipEmptyParts))
        chosen.push_back(table.findHeading(name.toStdString()).value_or(npos));
    for (std::size_t column = 0; columns.isEmpty() && column < table.columns.size(); ++column)
        chosen.push_back(column);
    QStringList lines;
    for (std::size_t row = 0; row < table.rowCount(); ++row) {
        const Cells cells = table.row(row);
        QStringList line;
        for (const std::size_t column : chosen)
            line << QString::fromStdString(table.exactText(cells.at(column), column));
        lines << line.join(',');
    }

    return lines.join('\n');
}

QString rowsOf(const TracePointer& trace, const std::string& table, const QString& columns, const OptionTexts& options,
               std::optional<TimeRange> range)
{
    return rowsOf(computeTable(*findAnalysis(table), {{PlacedTrace{trace}}, range}, optionsOf(options), {}), columns);
}

QString allTablesOf(const TracePointer& trace)
{
    QString text;
    for (const Analysis* analysis : offeredAnalyses(std::array{PlacedTrace{trace}})) {
        // The findings quote the problems, and the recording's name is its file's.
        if (analysis != &problemsAnalysis && analysis != &findingsAnalysis && analysis->name != "recording")
            text += rowsOf(trace, std::string(analysis->name)) + "\n\n";
    }

    return text;
}

Outcome inShell(const QString& command, const QStringList& arguments)
{
    const QString program = QCoreApplication::applicationDirPath() + "/tickscope-cli";
    return runProcess("/bin/bash", QStringList{"-c", command, program} + arguments);
}

// Not with QProcess: it starts its child by a clone that shares memory, which TSan does not survive.
Outcome runProcess(const QString& program, const QStringList& arguments, const QByteArray& input)
{
    const QTemporaryDir folder;
    writeBytes(folder.filePath("in"), input.toStdString());
    QByteArrayList words{"sh", "-c", R"(cat "$0/in" | timeout 120 "$@" >"$0/out" 2>"$0/errors")",
                         folder.path().toUtf8(),
                         QDir(QCoreApplication::applicationDirPath()).filePath(program).toUtf8()};
    for (const QString& argument : arguments)
        words << argument.toUtf8();
    std::vector<char*> pointers;
    for (QByteArray& word : words)
        pointers.push_back(word.data());
    pointers.push_back(nullptr);

    pid_t child = 0;
    int status = 0;
    if (posix_spawnp(&child, "sh", nullptr, nullptr, pointers.data(), environ) != 0
        || waitpid(child, &status, 0) != child)
        return {};
    const auto written = [&](const char* name) {
        QFile file(folder.filePath(name));
        return file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray();
    };
    return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, written("out"), written("errors")};
}

} // namespace tickscope
