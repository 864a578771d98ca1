#include "cli/commands.h"

namespace tickscope {

namespace {

void declareCommands(Arguments& program, const std::vector<std::string>& recorded)
{
    addRecordCommand(program, recorded);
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
    program.setExamples(
        {"tickscope-cli record --target ssh:root@board --for latency -o trace.txt", "tickscope-cli info trace.dat",
         "tickscope-cli report trace.txt --table processes --from +250ms --to +750ms",
         "tickscope-cli report trace.txt --table cstates --format csv -o cstates.csv",
         "ssh board cat /sys/kernel/tracing/trace | tickscope-cli report -"},
        "Exit status: 0 done, 1 a budget failed, 2 wrong usage, 3 a file cannot be read, written or recorded.");
}

} // namespace

} // namespace tickscope

int main(int argc, char** argv)
{
    using namespace tickscope;
    std::span words(argv, std::size_t(argc));
    outdateJunitReport(words);
    const std::vector<std::string> recorded = takeRecordedCommand(words);
    const Program program{.name = "tickscope-cli",
                          .help =
                              "Records Linux traces, and prints the findings and tables of kernel and firmware traces.",
                          .declare = [&](Arguments& line) { declareCommands(line, recorded); }};
    return runProgram(program, int(words.size()), argv);
}
