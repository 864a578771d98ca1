#include "cli/commands.h"

namespace tickscope {

namespace {

void declareCommands(Arguments program)
{
    addListingCommands(program);
    addReportCommand(program);
    addCompareCommand(program);
    addCheckCommand(program);
    addCutCommand(program);
    addScenariosCommand(program);
    addSofCommand(program);
    addTscCommand(program);
    addFramesCommand(program);
    addGenerateCommand(program);
    program.setExamples("  tickscope-cli info trace.dat\n"
                        "  tickscope-cli report trace.txt --table processes --from +250ms --to +750ms\n"
                        "  tickscope-cli report trace.txt --table cstates --format csv -o cstates.csv\n"
                        "  ssh board cat /sys/kernel/tracing/trace | tickscope-cli report -\n"
                        "\nExit status: 0 done, 1 a budget failed, 2 wrong usage, 3 a file cannot be read or written.");
}

} // namespace

} // namespace tickscope

int main(int argc, char** argv)
{
    using namespace tickscope;
    outdateJunitReport({argv, std::size_t(argc)});
    const Program program{.name = "tickscope-cli",
                          .help = "Prints Tickscope's tables for Linux ftrace and firmware traces.",
                          .declare = declareCommands};
    return runProgram(program, argc, argv);
}
