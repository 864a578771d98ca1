#include "model/kernel/profile.h"

#include "base/text.h"

#include <fmt/format.h>

namespace tickscope::kernel {

bool Profile::isRealTime(int priority) const
{
    return priority != unknownPriority && (!firstNormalPriority || priority < *firstNormalPriority);
}

bool Profile::isMoreUrgent(int priority, int other) const
{
    if (priority == unknownPriority || other == unknownPriority || urgent == Urgent::Unknown)
        return false;
    return urgent == Urgent::Larger ? priority > other : priority < other;
}

std::string Profile::inOwnWords(std::string text) const
{
    const auto replaceAll = [&text](std::string_view word, std::string_view own) {
        for (std::size_t at = text.find(word); at != npos; at = text.find(word, at + own.size()))
            text.replace(at, word.size(), own);
    };
    if (hasTasks) {
        replaceAll("thread", "task");
        replaceAll("Thread", "Task");
        // The line above also hits the name of a system.
        replaceAll("TaskX", "ThreadX");
    }
    // Every task of an RTOS is real-time, so the word tells nothing there.
    if (blocksToSleep)
        replaceAll("real-time ", "");
    if (hasAddresses) {
        replaceAll("pid", "address");
        replaceAll("Pid", "Address");
    }
    return text;
}

std::string Profile::titleOf(std::string_view threadName, Pid pid) const
{
    return threadTitle(threadName, pid, hasAddresses);
}

std::string addressText(std::uint64_t address)
{
    return fmt::format("0x{:x}", address);
}

std::string threadTitle(std::string_view name, Pid pid, bool isAddress)
{
    if (!isAddress)
        return fmt::format("{}:{}", name, pid);
    const std::string address = addressText(std::uint64_t(pid));
    return name == address ? address : fmt::format("{}:{}", name, address);
}

namespace profile {

namespace {

using Urgent = Profile::Urgent;

constexpr Profile rtos(std::string_view name, Urgent urgent, bool hasTasks)
{
    return {.name = name, .urgent = urgent, .hasTasks = hasTasks, .hasAddresses = true, .blocksToSleep = true};
}

constexpr Profile freeRtos = rtos("FreeRTOS", Urgent::Larger, true);
constexpr Profile embOs = rtos("embOS", Urgent::Larger, true);
constexpr Profile microC = rtos("uC/OS", Urgent::Smaller, true);

/// NuttX gives its tasks pids.
constexpr Profile nuttx{.name = "NuttX", .urgent = Urgent::Larger, .hasTasks = true, .blocksToSleep = true};

} // namespace

constexpr Profile linuxKernel{
    .name = "Linux", .urgent = Urgent::Smaller, .firstNormalPriority = 100, .hasTracepoints = true};
constexpr Profile nuttxAsFtrace{.name = "NuttX", .urgent = Urgent::Larger, .hasTracepoints = true};
constexpr Profile ownLog{.name = "firmware", .hasTasks = true};
constexpr Profile zephyr = rtos("Zephyr", Urgent::Smaller, false);
constexpr Profile threadX = rtos("ThreadX", Urgent::Smaller, false);
constexpr Profile anyRtos = rtos("firmware", Urgent::Unknown, true);

const Profile& ofRtos(std::string_view name)
{
    for (const Profile* known : {&freeRtos, &embOs, &microC, &nuttx, &zephyr, &threadX}) {
        if (contains(lowerCase(name), lowerCase(known->name)))
            return *known;
    }
    return anyRtos;
}

} // namespace profile

} // namespace tickscope::kernel
