#include "catalog/unreadable.h"

#include "base/text.h"
#include "catalog/formats.h"
#include "symbols/symbols.h"

#include <fmt/format.h>

namespace tickscope {

std::string explainUnreadable(const Input& input)
{
    const std::string_view head = input.head();
    if (!input.faults().empty())
        return input.faults().front().message + ", and holds no trace";

    Scanner content(head);
    content.skip("\xef\xbb\xbf"); // a byte-order mark
    if (trimmed(content.rest()).empty())
        return "is empty";
    if (head.starts_with("PERFILE2") || head.starts_with("2ELIFREP"))
        return fmt::format("is a perf.data file. Convert it: perf script --ns --show-lost-events -i {} > trace.txt",
                           shellWord(input.path()));
    if (isSymbolFile(head))
        return "is no trace, but has the symbols for one: open the two together, or pass it with --symbols";
    if (input.path().ends_with(".tmct"))
        return "seems to be a pytimechart .tmct dump, which Tickscope does not read. Open the ftrace text or `perf "
               "script` output of that recording, or record again with trace-cmd";

    if (contains(head, "CALL_START_") || contains(head, "LOAD_GLOBAL_ENTER_"))
        return "seems to be a TSC event log that a terminal or a spreadsheet has changed: its fields must be plain "
               "numbers and names, parted by single tabs";
    if (const Format* format = formatWithCompanion(head))
        return fmt::format("is no trace, but belongs to a {}: open the two together, or pass it with --{}",
                           format->title, format->companionOption->name);

    std::vector<std::string_view> titles;
    for (const Format* format : formats())
        titles.push_back(format->title);
    const std::string start = contains(head, std::string_view("\0", 1))
                                ? "it is binary, or UTF-16 with no byte-order mark"
                                : fmt::format("it begins \"{}\"", excerpt(before(trimmed(head), "\n")));
    return fmt::format("is not a trace that Tickscope recognises ({}). Expected one of: {}. A log of your own opens "
                       "with --columns or --pattern",
                       start, fmt::join(titles, ", "));
}

} // namespace tickscope
