#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

namespace tickscope::perfetto {

/// Puts sched_switch's prev_state into words. Perfetto keeps the kernel's number, whose meaning has changed over time.
class TaskStates {
public:
    TaskStates() = default;
    /// By `uname -r`.
    explicit TaskStates(std::string_view release);

    /// As the kernel prints it, like "D|K" or "R+".
    std::string textOf(std::uint64_t state) const;

private:
    /// The major and the minor number; both are 0 if they are not known.
    std::pair<int, int> m_version;
};

} // namespace tickscope::perfetto
