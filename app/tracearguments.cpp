#include "tracearguments.h"

#include "analysis/calls/functionstatistics.h"
#include "analysis/calls/scenarioset.h"
#include "base/errors.h"
#include "base/limits.h"
#include "base/text.h"
#include "catalog/loader.h"
#include "catalog/tables.h"

#include <algorithm>
#include <fmt/format.h>

namespace tickscope {

namespace {

struct FileOffset {
    std::string file;
    Nanos offset;
};

FileOffset parseOffset(std::string_view text)
{
    constexpr int nanoDecimals = 9;
    const std::size_t equals = text.rfind('=');
    Scanner seconds(equals == npos ? "" : text.substr(equals + 1));
    seconds.skip('+');
    const auto offset = parseScaled(seconds.rest(), nanoDecimals);
    if (!offset || std::abs(*offset) > limits::offset)
        throw UsageError(fmt::format("--offset takes FILE=SECONDS, not '{}'", text));
    return {std::string(text.substr(0, equals)), *offset};
}

/// An offset may name its file without the folder.
std::size_t indexOfFile(const std::vector<std::string>& files, const std::string& name)
{
    auto file = std::ranges::find(files, name);
    if (file == files.end())
        file = std::ranges::find_if(files, [&](const std::string& path) {
            return path == name + '/' || path.ends_with('/' + name) || path.ends_with('/' + name + '/');
        });
    if (file == files.end())
        throw UsageError(fmt::format("--offset names '{}', which is not among the traces", name));
    return std::size_t(file - files.begin());
}

} // namespace

void TraceArguments::declareFiles(Arguments& arguments)
{
    arguments.add("FILE", files, "", "Traces, in any supported form; - is standard input");
}

void TraceArguments::declareRequiredFiles(Arguments& arguments)
{
    declareFiles(arguments);
    arguments.require("FILE");
}

void TraceArguments::declareLoading(Arguments& arguments)
{
    std::vector<std::string> names;
    for (const Format* known : formats())
        names.emplace_back(known->name);

    Arguments reading = arguments.group("Options for reading a trace");
    reading.addChoice("--input-format", format, names, "Read as this format, instead of detecting it");
    for (const OptionSpec* option : loadOptions())
        reading.addOption(*option, options);
}

void TraceArguments::declareRange(Arguments& arguments)
{
    arguments.add("--from", from, "T",
                  "Start of the range: seconds on the trace's clock (6.5014), or an offset from its start (+250ms)");
    arguments.add("--to", to, "T", "End of the range, likewise");
}

void TraceArguments::declareQuery(Arguments& arguments)
{
    declareRange(arguments);
    arguments.add("--offset", offsets, "FILE=SECONDS", "Shift one trace on the shared time axis; repeatable");

    Arguments ofTables = arguments.group("Options of the tables");
    for (const OptionSpec* option : queryOptions())
        ofTables.addOption(*option, options);
    ofTables.addOption(keepNumbersOption, options);
    ofTables.addOption(watchedOption, options);
}

void TraceArguments::attachCompanions()
{
    if (files.size() < 2)
        return;
    std::erase_if(files, [&](const std::string& file) {
        const OptionSpec* option = companionOptionFor(file);
        if (option)
            options.add(*option, file);
        return option != nullptr;
    });
}

std::string TraceArguments::formatToRead() const
{
    return files.size() == 1 ? formatOfOnlyFile(format, options) : format;
}

std::vector<Nanos> TraceArguments::parsedOffsets() const
{
    std::vector<Nanos> parsed(files.size());
    for (const std::string& text : offsets) {
        const auto [file, offset] = parseOffset(text);
        parsed[indexOfFile(files, file)] = offset;
    }
    return parsed;
}

std::optional<TimeRange> parseRange(const std::string& from, const std::string& to, std::span<const PlacedTrace> traces)
{
    if ((from.empty() && to.empty()) || traces.empty())
        return std::nullopt;

    const TimeRange all = wholeRange(traces);
    const TimeUnit unit = sharedUnit(traces);
    TimeRange range = all;
    if (!from.empty())
        range.begin = parseTime(from, all.begin, unit);
    if (!to.empty())
        range.end = parseTime(to, all.begin, unit);

    if (range.begin > range.end && !from.empty() && !to.empty())
        throw UsageError(
            fmt::format("--from ({}) is after --to ({})", formatTime(range.begin, unit), formatTime(range.end, unit)));
    if (range.begin > range.end || !range.touches(all))
        throw UsageError(fmt::format(
            "the range is outside the trace, which runs from {} to {}; an offset from its start is written +250ms",
            formatTime(all.begin, unit), formatTime(all.end, unit)));
    return range;
}

} // namespace tickscope
