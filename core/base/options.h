#pragma once

#include "base/time.h"

#include <map>
#include <string_view>
#include <vector>

namespace tickscope {

/// The items of a List are parted by blanks. Those of Lines and Files may hold blanks, and are parted by line ends.
enum class OptionType : std::uint8_t { Flag, Text, List, Lines, File, Files, Count, Microseconds, Choice, Hertz };

/// What the window does, for the next trace, with a value that the user has set.
enum class Recall : std::uint8_t {
    /// It makes sense for one trace only.
    Never,
    /// It is the user's own, whatever the trace.
    Applied,
    /// It describes one machine, and only the user knows whether the next trace is from there.
    Offered
};

/// An option of a format or an analysis. Both programs build their flags and their controls from these.
struct OptionSpec {
    /// The flag without its dashes, and the key in settings and view files.
    std::string_view name;
    OptionType type = OptionType::Text;
    std::string_view label;
    std::string_view help;
    std::string_view defaultValue;
    char shortFlag = 0;
    /// Throws UsageError for a value that its type allows but the option does not. May be null.
    void (*check)(std::string_view value) = nullptr;
    /// Shown in an empty field.
    std::string_view example;
    /// The values that a Choice may have, parted by '|'.
    std::string_view choices;
    Recall recall = Recall::Never;
    /// Whether it is about something that no RTOS has, so that the window need not offer it there.
    bool isOnlyForLinux = false;
    /// What stands for its value in the help, like "GLOB=US". Empty for the name of its type.
    std::string_view valueName;

    /// What parts its items, if it may be given several times.
    char separator() const { return type == OptionType::Lines || namesFiles() ? '\n' : ' '; }
    bool isRepeatable() const
    {
        return type == OptionType::List || type == OptionType::Lines || type == OptionType::Files;
    }
    bool namesFiles() const { return type == OptionType::File || type == OptionType::Files; }
};

/// An item of OptionType::Files: a path, and perhaps "@0x8000" for where that file was loaded.
struct FileAtOffset {
    static FileAtOffset parse(std::string_view item);

    std::string path;
    /// As it was typed, from its '@' on. Empty if there is none.
    std::string suffix;
    /// It is added to the file's addresses, and wraps around.
    std::uint64_t offset = 0;
};

/// Options' values as the user typed them.
class Options {
public:
    /// Throws UsageError for a bad value. An empty one returns the option to its default.
    void set(const OptionSpec& option, std::string_view value);

    /// Adds an item to an option that may be given several times, and sets any other.
    void add(const OptionSpec& option, std::string_view item);

    std::string_view text(const OptionSpec& option) const;
    bool flag(const OptionSpec& option) const { return text(option) == "true"; }
    std::vector<std::string_view> list(const OptionSpec& option) const;
    std::optional<std::int64_t> count(const OptionSpec& option) const;
    std::optional<Nanos> duration(const OptionSpec& option) const;
    std::optional<std::int64_t> hertz(const OptionSpec& option) const;

    const std::map<std::string, std::string, std::less<>>& values() const { return m_values; }
    bool operator==(const Options&) const = default;

private:
    std::map<std::string, std::string, std::less<>> m_values;
};

} // namespace tickscope
