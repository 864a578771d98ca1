#pragma once

#include "base/hashmap.h"
#include "io/bytemap.h"
#include "trackers/system/event.h"

#include <array>
#include <optional>
#include <string_view>

namespace tickscope::ftrace {

/// Reads the columns that the kernel and trace-cmd print before an event, and the kernel's switches and wakeups, a
/// field at a step. It takes only text on which it must agree with parsePrefix() and the rules, and a test holds it to
/// them. One for each thread.
class UsualText {
public:
    explicit UsualText(NameTable& names);

    /// Begins a text. All the views below must be parts of it that canRead() accepts.
    const ByteMap& scan(std::string_view text);

    /// Fields are read as whole words, so a line needs more of the text after it.
    bool canRead(std::string_view line) const { return line.data() >= m_text && line.data() + line.size() < m_readEnd; }

    /// Says where lines have the dash before their pid. It is in column 16 until then.
    void expectDashAt(std::size_t column);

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

    TaskName nameOf(std::string_view comm);
    TaskName addName(std::string_view comm);
    std::optional<kernel::Level> levelOf(std::string_view flags);

    NameTable& m_names;
    ByteMap m_map;
    const char* m_text = nullptr;
    const char* m_readEnd = nullptr;
    std::size_t m_dash;

    HashMap<ShortText, TaskName> m_taskNames;
    /// Unset for a word that is no flags.
    HashMap<ShortText, std::optional<kernel::Level>> m_levels;
    NameId m_switchType;
    /// Of sched_waking and sched_wakeup.
    std::array<NameId, 2> m_wakeTypes;
};

} // namespace tickscope::ftrace
