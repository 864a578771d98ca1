#include "cli/commands.h"

int main(int argc, char** argv)
{
    using namespace tickscope;
    outdateJunitReport({argv, std::size_t(argc)});
    return runProgram(
        "tickscope-cli", "Prints Tickscope's tables for Linux ftrace and firmware traces.", argc, argv,
        [](Arguments program) {
            for (const auto add : {addReportCommands, addCompareCommand, addCheckCommand, addScenariosCommand,
                                   addSofCommand, addTscCommand, addFramesCommand, addGenerateCommand})
                add(program);
            program.setExamples(
                "  tickscope-cli info trace.dat\n"
                "  tickscope-cli report trace.txt --table processes --from +250ms --to +750ms\n"
                "  tickscope-cli report trace.txt --table cstates --format csv -o cstates.csv\n"
                "  ssh board cat /sys/kernel/tracing/trace | tickscope-cli report -\n"
                "\nExit status: 0 done, 1 a budget failed, 2 wrong usage, 3 a file cannot be read or written.");
        });
}
