#pragma once

#include "formats/linesource.h"

namespace tickscope::ftrace {

/// For reading an event of ftrace text back, with its stack trace.
extern const LineSyntax eventLineSyntax;

} // namespace tickscope::ftrace
