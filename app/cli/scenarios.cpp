#include "base/errors.h"
#include "cli/commands.h"
#include "cli/loading.h"
#include "cli/printing.h"
#include "export/graphviz.h"
#include "firmware/ringbuffer/report.h"
#include "formats/format.h"
#include "io/childprocess.h"
#include "io/file.h"
#include "io/output.h"
#include "symbols/symbols.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace tickscope {

namespace {

struct ScenarioArguments {
    std::string file = "ring_buffer_dump.txt";
    std::string output = "scenarios";
    bool skipsGraph = false;
    Options options;
};

/// Unset if there is no `dot`. It is run and not linked, as its licence does not go with ours.
std::optional<std::string> renderPdf(std::string_view source)
{
    if (!isInstalled("dot"))
        return std::nullopt;

    const auto input = File::temporary();
    const auto output = File::temporary();
    input->append(source);
    lseek(input->descriptor(), 0, SEEK_SET);

    const ChildProcess dot({"dot", "-Tpdf"}, {.input = input->descriptor(), .output = output->descriptor()});
    if (dot.wait() != 0)
        throw FileError("dot failed, so there is no PDF; the Graphviz source was written");

    const off_t size = std::max<off_t>(0, lseek(output->descriptor(), 0, SEEK_END));
    std::string pdf(std::size_t(size), '\0');
    if (pread(output->descriptor(), pdf.data(), pdf.size(), 0) != std::ssize(pdf))
        throw FileError("the output of dot cannot be read: " + systemError());
    return pdf;
}

void writeGraph(const Query& query, const ScenarioArguments& arguments)
{
    // Past this, dot takes hours.
    constexpr std::size_t mostNodes = 5000;
    const std::string source = scenarioGraph(query);
    writeFile(arguments.output, source);

    const std::size_t nodes = findScenarios(query)->nodes.size();
    if (nodes > mostNodes) {
        printMessage(
            fmt::format("warning: no PDF was made, as {} nodes are past the limit of {}; try --fold-repeats or --depth",
                        nodes, mostNodes));
    } else if (const auto pdf = renderPdf(source)) {
        writeFile(arguments.output + ".pdf", *pdf);
        printOutput(fmt::format("Graphviz PDF generated as {}.pdf\n", arguments.output));
    } else {
        printMessage(
            "warning: no PDF was made, as there is no dot program. Install Graphviz: sudo apt install graphviz");
    }
}

/// A PDF has no mark of ours, so it is known by the source beside it.
void refuseToReplaceOthers(const std::string& source)
{
    refuseToReplaceForeign(source, graphvizFirstLine);
    std::error_code error;
    const bool hasOurSource = std::filesystem::exists(source, error) && !std::filesystem::is_empty(source, error);
    refuseToReplaceForeign(source + ".pdf", hasOurSource ? "%PDF" : "");
}

int run(const ScenarioArguments& arguments)
{
    const TracePointer trace = loadShowingProgress(
        {.path = arguments.file, .format = "ring-buffer", .mayBeEmpty = true, .read = {arguments.options}});
    const std::array traces{PlacedTrace{trace}};
    const Progress progress;
    const Query query{*trace, trace->range, arguments.options, progress};

    // While this is held, the report and the graph share one search.
    const ScenarioSetPointer scenarios = findScenarios(query);
    if (!arguments.skipsGraph) {
        protectInputs(traces, arguments.options, arguments.output);
        protectInputs(traces, arguments.options, arguments.output + ".pdf");
        refuseToReplaceOthers(arguments.output);
    }

    FileOutput output("-");
    writeScenarioReport(query, output);
    output.commit();
    printProblems(traces);
    // With no dump there is nothing to draw, and an earlier run's graph is worth more than an empty one.
    if (!arguments.skipsGraph && !trace->events.empty())
        writeGraph(query, arguments);
    return Done;
}

} // namespace

void addScenariosCommand(Arguments& program)
{
    const auto arguments = std::make_shared<ScenarioArguments>();
    Arguments command = program.addCommand("scenarios", "Report and draw the scenarios of a ring-buffer dump",
                                           [arguments] { return run(*arguments); });
    command.add("FILE", arguments->file, "", "The dump (default ring_buffer_dump.txt)");
    command.addOption(clockHzOption, arguments->options);
    command.addOption(symbolsOption, arguments->options);
    command.add("--output", arguments->output, "PATH",
                "Where the Graphviz source goes, and with .pdf its picture (default scenarios)");
    command.addFlag("--no-graph", arguments->skipsGraph, "Write neither");
    for (const OptionSpec* option : analysisNamed("scenarios").options)
        command.addOption(*option, arguments->options);
    command.setExamples({"tickscope-cli scenarios dump.txt --clock-hz 160000000 --output radio"});
}

} // namespace tickscope
