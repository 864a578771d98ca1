#pragma once

#include "formats/linesource.h"
#include "formats/losses.h"
#include "io/input.h"
#include "io/lines.h"
#include "model/tracebuilder.h"

#include <memory>

namespace tickscope {

/// For a format with one event on a line, read in order: gives each line to `reader.take()`, and then calls
/// `reader.finish()`.
template <typename Reader>
void readLines(Input& input, Reader reader, TraceBuilder& trace, const LineSyntax& syntax)
{
    trace.lines().total = forEachLine(input, [&](const Line& line) { reader.take(line); });
    reader.finish();
    if (input.keepsContent())
        trace.draft().source = std::make_unique<LineSource>(input.content(), syntax);
}

} // namespace tickscope
