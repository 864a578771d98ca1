#include "trackers/rtos/roster.h"

#include "base/text.h"
#include "model/tracebuilder.h"

#include <algorithm>

namespace tickscope::rtos {

Roster::Task& Roster::task(Address address)
{
    TraceBuilder::checkRowCount(tasks.size());
    return tasks[address];
}

bool Roster::isIdle(Address address, const NameTable& names) const
{
    const auto found = tasks.find(address);
    if (found == tasks.end())
        return false;
    if (found->second.name == emptyName)
        return found->second.wasSeenIdle;

    // Each core has an idle task of its own: "IDLE0", "idle 01".
    const std::string name = lowerCase(names[found->second.name]);
    Scanner scanner(name);
    return scanner.skip("idle") && std::ranges::all_of(scanner.rest(), [](char c) { return c == ' ' || isDigit(c); });
}

NameId Roster::nameOfObject(Address address) const
{
    const auto found = objects.find(address);
    return found == objects.end() ? emptyName : found->second;
}

} // namespace tickscope::rtos
