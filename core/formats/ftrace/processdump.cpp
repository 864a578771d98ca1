#include "formats/ftrace/processdump.h"

#include "base/text.h"
#include "io/lines.h"

#include <algorithm>
#include <iterator>

namespace tickscope::ftrace {

namespace {

std::string_view takeColumn(Scanner& scanner)
{
    const std::string_view word = scanner.word();
    scanner.skipBlanks();
    return word;
}

/// What follows the user and the two pids of a process: "21440 9120 0 0 S surfaceflinger surfaceflinger".
std::string_view processName(Scanner scanner)
{
    // WCHAN can be blank, so the columns are not counted: the name follows the state's letter.
    while (!scanner.atEnd()) {
        const std::string_view column = takeColumn(scanner);
        if (column.size() == 1 && isLetter(column[0]))
            break;
    }
    return scanner.word();
}

} // namespace

std::vector<kernel::KnownTask> parseProcessDump(std::string_view text, NameTable& names)
{
    std::vector<kernel::KnownTask> processes;
    std::vector<kernel::KnownTask> threads;
    bool listsThreads = false;
    forEachLine(text, 0, 0, [&](const Line& line) {
        Scanner scanner(trimmed(line.text));
        if (takeColumn(scanner) == "USER") {
            listsThreads = contains(scanner.rest(), " TID ");
            return;
        }
        const auto pid = parseInteger<kernel::EventPid>(takeColumn(scanner));
        const auto second = parseInteger<kernel::EventPid>(takeColumn(scanner));
        if (!pid || !second)
            return;
        if (listsThreads)
            threads.push_back({*second, *pid, names.intern(scanner.rest())});
        else
            processes.push_back({*pid, *pid, names.intern(processName(scanner))});
    });

    // The first entry for a pid counts, and a thread's name is the one that the kernel uses too.
    std::ranges::copy(processes, std::back_inserter(threads));
    return threads;
}

} // namespace tickscope::ftrace
