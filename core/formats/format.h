#pragma once

#include "base/options.h"
#include "io/input.h"
#include "model/tracebuilder.h"

#include <optional>
#include <span>
#include <string>

namespace tickscope {

class Symbols;
struct Format;

/// What a reader is asked to do, beside the input itself.
struct ReadRequest {
    Options options;
    /// False where only a format's own summary is needed, so that its events may be left unread.
    bool needsEvents = true;
    /// How many threads may read, or 0 for as many as help. Like the chunk size, it never changes the result.
    unsigned threads = 0;
    std::size_t chunkBytes = 256 << 10;
    /// Whether events that repeat are looked up, and the commonest read with no rule. This never changes the result
    /// either.
    bool usesFastPath = true;
    /// The formats that a reader may hand the file to. It is empty if the user named the format.
    std::span<const Format* const> otherFormats;
    /// What --symbols names, which the loader reads for a format that takes that option. Null if there are none.
    std::shared_ptr<const Symbols> symbols;

    /// The further files of a trace whose format has Format::recognisesPart, in the user's order.
    std::vector<std::string> parts;

    /// For a format with a Format::folderKey: the folder that is the trace. The input is then one of its key files.
    /// Empty if the input is in an archive.
    std::string folder;
};

struct Format {
    /// What --input-format calls it.
    std::string_view name;
    std::string_view title;
    /// Completes "expected ...", for a file in which it finds nothing.
    std::string_view expects;
    /// Whether a file that begins with these bytes, the first Input::headBytes of it, is of this format.
    bool (*recognises)(std::string_view head);
    /// Fills the trace. Throws FileError, which the loader prefixes with the file's name, and OtherFormat.
    void (*read)(Input& input, const ReadRequest& request, TraceBuilder& trace);
    /// The options that its reader takes. Changing one reloads the trace.
    std::vector<const OptionSpec*> options;
    /// A file that is no trace but belongs to one is recognised by this, and becomes that option's value.
    bool (*recognisesCompanion)(std::string_view head) = nullptr;
    const OptionSpec* companionOption = nullptr;
    /// Given a path at which there is no file, returns the file that it stands for, if any.
    std::optional<std::string> (*findByName)(const std::string& path) = nullptr;
    /// Whether a file of this format with that name is one of several that make up a trace.
    bool (*namesPart)(const std::string& path) = nullptr;
    /// Whether a file of this format that begins so is one of several, which make up a trace if they are given
    /// together.
    bool (*recognisesPart)(std::string_view head) = nullptr;

    /// For a format whose trace is a folder: the name of the file that makes it one.
    std::string_view folderKey;

    /// Whether its events are in order of time, so that a cut file is whole as far as it goes.
    bool isInOrderOfTime = true;

    /// A format that is JSON lists the keys of its outermost object that no other has. They can come after more events
    /// than detection looks through, so the reader that meets one hands the file over.
    std::vector<std::string_view> ownJsonKeys;
    /// What its files are mostly called, like "*.dat", for a file dialog. A name never decides the format.
    std::vector<std::string_view> fileNames;
};

/// Thrown by a reader that finds the file to be of another format. The loader then starts again with that one.
struct OtherFormat {
    const Format& format;
};

/// Throws FileError if a trace is about to have more events than limits::events.
void checkEventCount(std::uint64_t count);

/// How many threads should read the input.
unsigned threadsFor(const Input& input, const ReadRequest& request);

extern const OptionSpec clockHzOption;
extern const OptionSpec groupByArgumentOption;

/// Tells the user that no call has the argument that groupByArgumentOption names.
void noteMissingArgument(std::string_view argument, ProblemLog& problems);

} // namespace tickscope
