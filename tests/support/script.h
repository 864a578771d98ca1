#pragma once

#include "support/files.h"

#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace tickscope {

/// Writes a small ftrace text. Times are microseconds after 1 s, and the thread with pid 7 is named "t7".
class Script {
public:
    static Nanos time(double micros) { return nanosPerSecond + Nanos(micros * 1000); }

    /// As a pid: the thread that the switches put on the CPU then.
    static constexpr int running = -1;

    Script& event(int micros, int cpu, int pid, const std::string& body);
    /// Pids from 900 up are real-time.
    Script& change(int micros, int cpu, int from, char state, int to);
    Script& wake(int micros, int cpu, int by, int pid, const char* name = "sched_waking");
    Script& irq(int from, int to, int cpu, int number = 9);
    /// -1 is active.
    Script& idle(int micros, int cpu, int state);
    /// Markers from a text like "a(b c(d))", with one microsecond between each two.
    Script& calls(int micros, int pid, std::string_view tree);

    /// In order of time, and else as they were added.
    std::string text() const;
    TracePointer load() const { return loadBytes(text()); }

private:
    struct Line {
        int cpu = 0;
        int pid = 0;
        std::string body;
        /// Of a switch.
        std::optional<int> nextPid;
    };

    std::multimap<int, Line> m_lines;
};

} // namespace tickscope
