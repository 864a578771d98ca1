#pragma once

#include "io/file.h"
#include "model/events.h"
#include "model/problems.h"

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace tickscope::tracex {

/// One entry of ThreadX's trace buffer.
struct Entry {
    /// What stands in the place of a thread's address.
    static constexpr std::uint32_t unused = 0;
    static constexpr std::uint32_t inInterrupt = 0xffffffff;
    static constexpr std::uint32_t inStartUp = 0xf0f0f0f0;

    std::uint32_t context = unused;
    /// Of a thread's event, its priority with its preemption threshold.
    std::uint32_t priorityWord = 0;
    std::uint32_t id = 0;
    std::uint32_t stamp = 0;
    /// I1 to I4.
    std::array<std::uint32_t, 4> info{};
    std::uint8_t cpu = 0;
    /// Whether entries are missing before it, as the file is cut.
    bool followsGap = false;

    bool isOfThread() const { return context != inInterrupt && context != inStartUp; }
    std::uint32_t priority() const;
};

/// An entry of the registry: a thread, a queue, a semaphore and so on.
struct Object {
    std::string name;
    bool isThread = false;
    std::optional<std::uint32_t> priority;
};

struct Dump {
    /// The bits of a stamp that the timer has.
    std::uint32_t timerMask = 0;
    std::unordered_map<std::uint32_t, Object> objects;

    /// The oldest first. An event's Place is its index here.
    std::vector<Entry> entries;
};

constexpr std::size_t headerBytes = 48;

bool isDump(std::string_view head);

/// Throws FileError if its header makes no sense.
Dump readDump(const std::shared_ptr<const File>& content, ProblemLog& problems);

} // namespace tickscope::tracex
