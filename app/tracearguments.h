#pragma once

#include "arguments.h"
#include "table/tracescope.h"

#include <optional>
#include <span>
#include <string>
#include <vector>

namespace tickscope {

/// The arguments that both programs take: which traces, how to read them, and which range.
struct TraceArguments {
    std::vector<std::string> files;
    std::string format;
    std::string from;
    std::string to;

    /// Each is "FILE=SECONDS".
    std::vector<std::string> offsets;
    Options options;

    /// Whether the command will read events back. A pipe or a compressed file is then copied to a temporary one.
    bool keepsSource = false;

    void declareFiles(Arguments& arguments);
    void declareRequiredFiles(Arguments& arguments);
    void declareLoading(Arguments& arguments);
    void declareRange(Arguments& arguments);

    /// Declares the range, the offsets and the analyses' options.
    void declareQuery(Arguments& arguments);

    /// Takes companion files, such as a kernel log, out of `files` and into `options`.
    void attachCompanions();

    /// Empty if each file's format is to be detected.
    std::string formatToRead() const;

    /// The offset of each of `files`. Throws UsageError.
    std::vector<Nanos> parsedOffsets() const;
};

/// Unset if neither end is given. Throws UsageError.
std::optional<TimeRange> parseRange(const std::string& from, const std::string& to,
                                    std::span<const PlacedTrace> traces);

} // namespace tickscope
