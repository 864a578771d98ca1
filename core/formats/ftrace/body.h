#pragma once

#include <string_view>

namespace tickscope::ftrace {

/// "name: text" apart. The name is empty for a line that has none, such as the function tracer's.
struct Body {
    std::string_view name;
    std::string_view text;
};

/// Takes what follows an event's stamp.
Body splitBody(std::string_view body);

/// Whether the letter is one of those that perf puts after an event's name, as in "cycles:ppp:".
bool isPerfModifier(char letter);

} // namespace tickscope::ftrace
