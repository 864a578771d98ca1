#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

namespace tickscope::tracex {

/// The ids that say something of the scheduler.
namespace id {
constexpr std::uint32_t resume = 1;
constexpr std::uint32_t suspend = 2;
constexpr std::uint32_t isrEnter = 3;
constexpr std::uint32_t isrExit = 4;
constexpr std::uint32_t timeSlice = 5;
constexpr std::uint32_t running = 6;
constexpr std::uint32_t threadCreate = 100;
constexpr std::uint32_t priorityChange = 108;
constexpr std::uint32_t relinquish = 109;
constexpr std::uint32_t sleep = 112;
} // namespace id

/// "queue_receive", "user event 4097", or for an id that is not known, "event 312".
std::string nameOfEvent(std::uint32_t id);

/// What I1 to I4 are called. It is "i1" and so on where that is not known, and empty for one that has no meaning.
std::array<std::string_view, 4> namesOfFields(std::uint32_t id);

/// Whether a field of that name holds an address.
bool isAddressField(std::string_view name);

/// The state that a call of the API suspends its thread in, if it must wait for the object in I1. 0 for any other id.
std::uint32_t stateOfWaitingFor(std::uint32_t id);

/// What a thread in that state waits for: "queue", "sleep". Empty if the state is not known.
std::string_view nameOfState(std::uint32_t state);
bool isEndState(std::uint32_t state);

} // namespace tickscope::tracex
