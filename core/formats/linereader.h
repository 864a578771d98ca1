#pragma once

#include "io/filewindow.h"
#include "io/input.h"
#include "io/lines.h"
#include "model/trace.h"

#include <memory>

namespace tickscope {

/// For a format with one event on a line, read in order: gives each line to `reader.take()`, calls
/// `reader.finish()`, and finishes the trace.
template <typename Reader>
void readLines(Input& input, Reader reader, Trace& trace, const LineSource::Splitter& splitter)
{
    trace.lines.total = forEachLine(input, [&](const Line& line) { reader.take(line); });
    reader.finish();
    trace.finish();
    if (input.keepsContent())
        trace.source = std::make_unique<LineSource>(input.content(), splitter);
}

} // namespace tickscope
