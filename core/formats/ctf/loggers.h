#pragma once

#include "formats/ctf/recording.h"

namespace tickscope::ctf {

/// The fields that say who logged an event of Linux. Each is null where the recording has no such context.
struct LoggerFields {
    const Step* pid = nullptr;
    const Step* tgid = nullptr;
    const Step* name = nullptr;

    /// These are perf's. Its own ids are those within a container, and so hold only where they agree with the kernel's.
    const Step* ownPid = nullptr;
    const Step* flags = nullptr;
    const Step* preemptCount = nullptr;

    static LoggerFields of(const EventLayout& event, const StreamLayout& stream, Tracer tracer);
};

/// What a table calls the event. perf's have their subsystem in front, which no other form of them has.
std::string_view typeNameOf(const EventLayout& event, Tracer tracer);

} // namespace tickscope::ctf
