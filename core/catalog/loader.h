#pragma once

#include "catalog/formats.h"

#include <string>
#include <vector>

namespace tickscope {

struct LoadRequest {
    /// "-" is standard input.
    std::string path;
    /// The format's name, or empty to detect it from the content.
    std::string format;
    /// The format of a file that is not recognised, or empty to refuse such a file.
    std::string assumedFormat;
    /// Whether anything will ask for the events' text.
    bool keepsSource = false;
    /// Whether a file in which the format finds nothing is an empty trace, not an error.
    bool mayBeEmpty = false;
    ReadRequest read;
    TraceDisposal dispose;
};

/// The one way in, for both programs. Throws FileError (naming the file), UsageError and Cancelled.
TracePointer loadTrace(const LoadRequest& request, Progress& progress);

/// The option that a file is the value of, if it is some format's companion and no trace.
const OptionSpec* companionOptionFor(const std::string& path);

/// Whether it is a text that no other format claims, so that it is worth describing.
bool mayBeOwnLog(const std::string& path);
/// With one file, a description of a log can only be meant for it, whatever it resembles. `format` is the user's
/// choice.
std::string formatOfOnlyFile(const std::string& format, const Options& options);

/// Every file that the trace was read from, none of which may be written to.
std::vector<std::string> inputFiles(const Trace& trace, const Options& options);

} // namespace tickscope
