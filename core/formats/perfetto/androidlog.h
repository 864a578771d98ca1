#pragma once

#include "formats/perfetto/clocks.h"

#include <string_view>
#include <vector>

namespace tickscope::perfetto {

/// One message of Android's log. It points into the packet's bytes.
struct LogMessage {
    static constexpr std::string_view type = "android_log";
    static constexpr std::uint64_t warningPriority = 5;

    Stamp stamp;
    std::int64_t pid = 0;
    std::int64_t tid = 0;
    std::uint64_t priority = 0;
    std::string_view tag;
    std::string_view text;

    /// As logcat prints it.
    std::string_view priorityLetter() const;
};

/// Throws Malformed.
std::vector<LogMessage> readLogMessages(std::string_view payload);

} // namespace tickscope::perfetto
