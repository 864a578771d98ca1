#include "cli/commands.h"
#include "cli/loading.h"
#include "firmware/tsc/report.h"

#include <array>
#include <memory>
#include <string>

namespace tickscope {

void addTscCommand(Arguments& program)
{
    const auto file = std::make_shared<std::string>("-");
    Arguments command = program.addCommand("tsc", "Report a TSC event log's overheads, as tsc_stats.py does", [file] {
        const std::array traces{PlacedTrace{loadShowingProgress({.path = *file, .format = "tsc", .mayBeEmpty = true})}};
        printOutput(tscReport({*traces[0].trace, traces[0].trace->range, {}, {}}));
        printProblems(traces);
        return Done;
    });
    command.add("FILE", *file, "", "The log (default: standard input)");
    command.setExamples("  ./python bench.py 2>&1 >/dev/null | tickscope-cli tsc");
}

} // namespace tickscope
