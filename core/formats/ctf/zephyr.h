#pragma once

#include "formats/ctf/layout.h"

#include <cstdint>
#include <string>

namespace tickscope::ctf {

/// What the events of one type mean to Zephyr. Any firmware that uses those names is read the same way.
struct Meaning {
    enum class Kind : std::uint8_t {
        Tick,
        Mark,
        Run,
        Stop,
        Ready,
        Block,
        End,
        Priority,
        Enter,
        Exit,
        Idle,
        CallBegin,
        CallEnd,
        FunctionEntry,
        FunctionExit
    };

    Kind kind = Kind::Tick;

    /// For "semaphore_take_enter", it is "semaphore_take".
    std::string call;

    /// Each is null where the event does not have it.
    const Step* task = nullptr;
    const Step* taskName = nullptr;
    /// A mark's name, a priority, the object of a call, or a function's address.
    const Step* subject = nullptr;

    static Meaning of(const EventLayout& event);
};

/// Whether the metadata declares the events by which Zephyr is known.
bool isOfZephyr(const Layout& layout);

} // namespace tickscope::ctf
