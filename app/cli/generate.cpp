#include "base/limits.h"
#include "cli/commands.h"
#include "formats/ftrace/generator.h"
#include "io/output.h"

#include <cstdint>
#include <memory>

namespace tickscope {

namespace {

int run(const ftrace::GeneratorSettings& settings)
{
    FileOutput output("-");
    ftrace::generateTrace(settings, output);
    output.commit();
    return Done;
}

} // namespace

void addGenerateCommand(Arguments& program)
{
    const auto settings = std::make_shared<ftrace::GeneratorSettings>();
    Arguments command = program.addCommand("generate", "Write a made-up ftrace text of any size to standard output",
                                           [settings] { return run(*settings); });
    command.addNumber("--events", settings->events, {0, limits::events}, "How many events; each takes about 110 bytes");
    command.addNumber("--cpus", settings->cpus, {1, limits::cpus}, "How many CPUs");
    command.addNumber("--threads", settings->threads, {1, limits::rows / 4}, "How many threads");
    command.addNumber("--seed", settings->seed, {0, std::uint64_t{1} << 53}, "The same seed gives the same trace");
    command.setExamples({"tickscope-cli generate --events 10000000 --cpus 16 --threads 1000 | tickscope -"});
}

} // namespace tickscope
