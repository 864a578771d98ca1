#pragma once

#include "support/rtossimulation.h"

#include "formats/systemview/packet.h"

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

namespace tickscope {

/// Writes a SystemView recording whose clock counts microseconds, and whose ids are whole addresses.
class SystemViewWriter {
public:
    /// It begins with a sync at time 0, and with the description if that is not empty.
    explicit SystemViewWriter(std::string_view description = "O=FreeRTOS");

    /// The time is not before the last packet's.
    SystemViewWriter& add(std::uint64_t micros, std::uint64_t id, std::initializer_list<std::uint64_t> numbers = {},
                          std::optional<std::string_view> text = {});
    SystemViewWriter& sync(std::uint64_t micros, std::uint64_t hertz = 1'000'000, std::uint64_t base = 0,
                           std::uint64_t shift = 0);
    SystemViewWriter& task(std::uint64_t address, std::string_view name, std::uint32_t priority)
    {
        return add(m_micros, systemview::TaskInfo, {address, priority}, name);
    }
    SystemViewWriter& run(std::uint64_t micros, std::uint64_t task)
    {
        return add(micros, systemview::TaskStartExec, {task});
    }
    SystemViewWriter& idle(std::uint64_t micros) { return add(micros, systemview::Idle); }
    SystemViewWriter& ready(std::uint64_t micros, std::uint64_t task)
    {
        return add(micros, systemview::TaskStartReady, {task});
    }
    SystemViewWriter& block(std::uint64_t micros, std::uint64_t task)
    {
        return add(micros, systemview::TaskStopReady, {task, 4});
    }
    SystemViewWriter& enter(std::uint64_t micros, std::uint64_t irq)
    {
        return add(micros, systemview::IsrEnter, {irq});
    }
    SystemViewWriter& exit(std::uint64_t micros) { return add(micros, systemview::IsrExit); }

    /// For a payload that has more after its text.
    SystemViewWriter& addPayload(std::uint64_t micros, std::uint64_t id, std::string_view payload);

    std::string bytes;

private:
    std::uint64_t m_micros = 0;
};

/// simulateRtos() as FreeRTOS records it, and the description file that names its calls.
std::string simulatedSystemView(std::uint64_t micros, FlashWrite flashWrite = FlashWrite::HoldsCpu);
std::string_view simulatedApiNames();

} // namespace tickscope
