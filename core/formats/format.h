#pragma once

#include "base/options.h"
#include "io/input.h"
#include "model/trace.h"

#include <optional>
#include <span>
#include <string>

namespace tickscope {

/// What a reader is asked to do, beside the input itself.
struct ReadRequest {
    Options options;
    /// False where only a format's own summary is needed, so that its events may be left unread.
    bool needsEvents = true;
    /// 0 for as many as help. Like the chunk size, it never changes the result.
    unsigned threads = 0;
    std::size_t chunkBytes = 256 << 10;
    /// Whether lines that repeat are looked up. This never changes the result either.
    bool usesFastPath = true;
    /// Whether the user named the format, so that its reader must not hand the file to a more fitting one.
    bool isFormatForced = false;
};

struct Format {
    /// For --input-format.
    std::string_view name;
    std::string_view title;
    /// Completes "expected ...", for a file in which it finds nothing.
    std::string_view expects;
    /// Given the first Input::headBytes.
    bool (*recognises)(std::string_view head);
    /// Returns a finished trace. Throws FileError, which the loader prefixes with the file's name.
    std::unique_ptr<Trace> (*read)(Input& input, const ReadRequest& request);
    /// Load options. Changing one reloads the trace.
    std::vector<const OptionSpec*> options;
    /// A file that is no trace but belongs to one is recognised by this, and becomes that option's value.
    bool (*recognisesCompanion)(std::string_view head) = nullptr;
    const OptionSpec* companionOption = nullptr;
    /// For a name that is no file's: the file that it stands for, if any.
    std::optional<std::string> (*findByName)(const std::string& path) = nullptr;
    /// Whether a file of this format with that name is one of several that make up a trace.
    bool (*namesPart)(const std::string& path) = nullptr;
    /// Whether its events are in order of time, so that a cut file is whole as far as it goes.
    bool isInOrderOfTime = true;
};

/// In the order in which they are tried.
std::span<const Format* const> formats();
const Format* findFormat(std::string_view name);
const Format* detectFormat(std::string_view head);

extern const OptionSpec clockHzOption;

} // namespace tickscope
