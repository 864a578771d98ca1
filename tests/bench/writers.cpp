#include "base/errors.h"
#include "base/text.h"
#include "bench/bench.h"
#include "io/output.h"
#include "support/ctfwriter.h"
#include "support/perfettowriter.h"
#include "support/shapes.h"
#include "support/systemviewwriter.h"
#include "support/tracexwriter.h"

#include <fmt/format.h>

#include <algorithm>
#include <memory>

namespace tickscope {

namespace {

struct PerfettoArguments {
    std::string path;
    std::string form;
};

int writePerfetto(const PerfettoArguments& arguments)
{
    if (arguments.form != "plain" && arguments.form != "compact")
        throw UsageError("the form is plain or compact");

    FileOutput output("-");
    writeAsPerfetto(*loadForBench(arguments.path), {.isCompact = arguments.form == "compact"}, output);
    output.commit();
    return Done;
}

void addPerfettoCommand(Arguments& program)
{
    const auto arguments = std::make_shared<PerfettoArguments>();
    Arguments command = program.addCommand("perfetto", "Write the events of an ftrace text as a Perfetto trace",
                                           [arguments] { return writePerfetto(*arguments); });
    addRequired(command, "FILE", arguments->path, "The text");
    addRequired(command, "FORM", arguments->form, "plain or compact");
}

struct LttngArguments {
    std::string path;
    std::string folder;
};

void addLttngCommand(Arguments& program)
{
    const auto arguments = std::make_shared<LttngArguments>();
    Arguments command =
        program.addCommand("lttng", "Write the events of an ftrace text as an LTTng trace", [arguments] {
            writeFolder(arguments->folder, asLttng(*loadForBench(arguments->path), false));
            return Done;
        });
    addRequired(command, "FILE", arguments->path, "The text");
    addRequired(command, "FOLDER", arguments->folder, "Where to write it");
}

struct SimulationArguments {
    std::string length;
    std::string folder;
};

int writeSimulation(const SimulationArguments& arguments)
{
    const auto length = parseDuration(arguments.length);
    if (length.value_or(0) <= 0)
        throw UsageError("the length is a time like 250ms");
    const auto micros = std::uint64_t(length.value_or(0) / 1000);
    writeFolder(arguments.folder, {{"freertos.SVDat", simulatedSystemView(micros)},
                                   {"freertos-mended.SVDat", simulatedSystemView(micros, FlashWrite::IsPreemptible)},
                                   {"threadx.trx", simulatedTraceX(micros).bytes()},
                                   {"SYSVIEW_FreeRTOS.txt", std::string(simulatedApiNames())}});
    writeFolder(arguments.folder + "/zephyr", simulatedZephyr(micros));
    return Done;
}

void addSimulationCommand(Arguments& program)
{
    const auto arguments = std::make_shared<SimulationArguments>();
    Arguments command =
        program.addCommand("rtos", "Write a simulated firmware's trace, as FreeRTOS, ThreadX and Zephyr record it",
                           [arguments] { return writeSimulation(*arguments); });
    addRequired(command, "LENGTH", arguments->length, "How long it runs, like 250ms");
    addRequired(command, "FOLDER", arguments->folder, "Where to write them");
}

struct ShapeArguments {
    std::string name;
    std::string events;
};

int writeOneShape(const ShapeArguments& arguments)
{
    const auto events = parseInteger<std::size_t>(arguments.events);
    if (!events)
        throw UsageError("EVENTS must be a whole number");
    FileOutput output("-");
    writeShape(arguments.name, *events, output);
    output.commit();
    return Done;
}

void addShapeCommand(Arguments& program)
{
    std::vector<std::string_view> names;
    std::ranges::transform(shapes(), std::back_inserter(names), &Shape::name);

    const auto arguments = std::make_shared<ShapeArguments>();
    Arguments command = program.addCommand("shape", "Print a trace of a shape that readers find hard",
                                           [arguments] { return writeOneShape(*arguments); });
    addRequired(command, "SHAPE", arguments->name, fmt::format("{}", fmt::join(names, ", ")));
    addRequired(command, "EVENTS", arguments->events, "How many");
}

} // namespace

void addWriterCommands(Arguments& program)
{
    addPerfettoCommand(program);
    addLttngCommand(program);
    addSimulationCommand(program);
    addShapeCommand(program);
}

} // namespace tickscope
