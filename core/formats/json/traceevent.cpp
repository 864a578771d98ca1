#include "formats/json/traceevent.h"

namespace tickscope::json {

/// Flattened, which makes each key a constant.
[[gnu::flatten]] std::size_t TraceEvent::scan(std::string_view text)
{
    *this = {};
    return scanObject(text, [this](std::string_view key, std::string_view value) {
        if (key == "ph")
            phase = value;
        else if (key == "ts")
            time = value;
        else if (key == "name")
            name = value;
        else if (key == "pid")
            pid = value;
        else if (key == "tid")
            tid = value;
        else if (key == "dur")
            duration = value;
        else if (key == "cat")
            category = value;
        else if (key == "args")
            arguments = value;
        else if (key == "id" || key == "id2")
            id = value;
    });
}

Phase TraceEvent::parsePhase() const
{
    // A phase is one letter in quotes.
    if (phase.size() != 3)
        return Phase::Other;

    return phaseOfLetter(phase[1]);
}

} // namespace tickscope::json
