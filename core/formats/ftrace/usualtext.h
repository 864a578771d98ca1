#pragma once

#include "base/hashmap.h"
#include "formats/ftrace/prefix.h"
#include "io/bytemap.h"
#include "trackers/system/event.h"

#include <array>
#include <optional>
#include <string_view>

namespace tickscope::ftrace {

/// Reads lines whose columns are where an earlier line had them, and switches and wakeups, a field at a
/// step. It takes only text on which it must agree with parsePrefix() and the rules, and a test holds it to them.
/// One for each thread.
class UsualText {
public:
    explicit UsualText(NameTable& names);

    /// Begins a text. All the views below must be parts of it that canRead() accepts.
    const ByteMap& scan(std::string_view text);

    /// Fields are read as whole words, so a line needs more of the text after it.
    bool canRead(std::string_view line) const { return line.data() >= m_text && line.data() + line.size() < m_readEnd; }

    /// Takes a line's columns, and its second, as those of the lines to come.
    void learnFrom(std::string_view line, const Prefix& prefix);

    /// Fills in the time and the context, and returns what follows the stamp. That is empty for an unusual line.
    std::string_view readPrefix(std::string_view line, kernel::Event& event);

    /// Each fills in the type and the payload, and returns false for any other text.
    bool readSwitch(std::string_view body, kernel::Event& event);
    bool readWake(std::string_view body, kernel::Event& event);

private:
    /// A text of up to 16 bytes.
    struct ShortText {
        std::uint64_t first;
        std::uint64_t second;

        explicit ShortText(std::string_view text);
        bool operator==(const ShortText&) const = default;
        std::size_t hash() const { return scatter(first, second); }
    };

    struct TaskName {
        NameId inPayload;
        /// Empty for a placeholder.
        NameId inPrefix;
    };

    struct KnownFlags {
        /// 0 while the entry is unused, which no flags are.
        std::uint64_t letters = 0;
        kernel::Level level = kernel::Level::Task;
    };

    /// Some of a line's columns, counted from the first that follows its pid and the blanks after that.
    struct Columns {
        std::size_t first = 0;
        std::size_t count = 0;

        std::size_t end() const { return first + count; }
        std::uint64_t bits() const { return ((std::uint64_t{1} << count) - 1) << first; }
    };

    /// What the lines of one second have in common, as in "(   1234) [002] d..2.  7.364507: ".
    struct Layout {
        static constexpr std::size_t words = ByteMap::reach / sizeof(std::uint64_t);

        /// Counted from the line's start. 0 until a line has been learnt from.
        std::size_t dash = 0;
        /// Of the pid and the blanks after it. trace-cmd moves all the rest for a long pid.
        std::size_t pidWidth = 0;
        Columns tgid;
        Columns cpu;
        Columns flags;
        Columns fraction;
        std::uint64_t digitBits = 0;
        Nanos second = 0;

        /// All the other bytes up to the body, and their mask.
        std::array<std::uint64_t, words> literals{};
        std::array<std::uint64_t, words> literalMask{};

        static std::optional<Layout> of(std::string_view line, const Prefix& prefix);
        bool hasLiterals(const char* columns) const;
    };

    std::string_view readWithPidWidth(std::size_t width, std::string_view line, kernel::Event& event);
    bool readTgid(const char* columns, kernel::Context& context) const;
    TaskName nameOf(std::string_view comm);
    TaskName addName(std::string_view comm);
    bool readFlags(std::string_view flags, kernel::Context& context);

    NameTable& m_names;
    ByteMap m_map;
    const char* m_text = nullptr;
    const char* m_readEnd = nullptr;
    Layout m_layout;

    HashMap<ShortText, TaskName> m_taskNames;
    /// By a hash of their letters. A trace has a few dozen.
    std::array<KnownFlags, 1024> m_flags{};
    NameId m_switchType;
    /// Of sched_waking and sched_wakeup.
    std::array<NameId, 2> m_wakeTypes;
};

} // namespace tickscope::ftrace
