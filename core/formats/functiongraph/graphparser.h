#pragma once

#include "formats/linesource.h"

namespace tickscope::ftrace {

/// For reading an event of function_graph text back: a call, a comment, or a stack trace with its frames.
LineSyntax graphLineSyntax();

} // namespace tickscope::ftrace
