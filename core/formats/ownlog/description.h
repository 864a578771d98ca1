#pragma once

#include "base/options.h"
#include "base/pattern.h"

#include <array>

namespace tickscope::ownlog {

extern const OptionSpec columnsOption;
extern const OptionSpec patternOption;
extern const OptionSpec callWordsOption;
extern const OptionSpec counterBitsOption;

/// What a column of a log holds. Any other column is a field.
enum class Part : std::uint8_t { Time, Event, Name, Task, Cpu, Value };
inline constexpr std::array parts{Part::Time, Part::Event, Part::Name, Part::Task, Part::Cpu, Part::Value};

/// As --columns calls it.
std::string_view nameOf(Part part);

/// What the name of a column or of a pattern's group says.
struct Heading {
    Part part = Part::Time;
    /// Of a time with a unit: how many decimals make nanoseconds of it.
    std::optional<int> decimals;
    /// Of a name: whether it is an address even without "0x".
    bool isAddress = false;
};

/// Takes any letter case, and a unit as in "time_us" or "Time (us)". Unset for a field.
std::optional<Heading> parseHeading(std::string_view text);

/// One item of --columns, such as "time_us=3" or "name=Symbol".
struct ColumnChoice {
    Heading heading;
    /// From 0. It is unset if the column is chosen by its title, or not at all.
    std::optional<std::size_t> index;
    /// Empty with "=none", which keeps a header's column from being taken for that part.
    std::string title;
};

/// Each throws UsageError.
std::vector<ColumnChoice> parseColumns(std::string_view text);
Pattern parsePattern(std::string_view text);
/// The words for an entry and for an exit, in lower case.
std::pair<std::string, std::string> parseCallWords(std::string_view text);

/// Whether the user has said how to read a log.
bool describesLog(const Options& options);
/// The options that describe a log, as they would be typed in a shell.
std::string flagsOf(const Options& options);

} // namespace tickscope::ownlog
