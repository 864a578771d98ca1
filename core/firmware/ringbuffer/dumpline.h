#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace tickscope::ringbuffer {

/// "Dump iteration 7 for function 'radio_isr': Dumping 1024 events (total events recorded = 1310)"
struct Header {
    std::int64_t iteration = 0;
    std::string function;
    /// How many events the dump has.
    std::int64_t lines = 0;
    /// How many events the target has recorded since it started.
    std::int64_t total = 0;
};

/// "448718142 E    0x4200a95c <tx_conf_cb(int)>    0x4200c7cd <dwt_isr()+173>"
struct EventLine {
    std::uint64_t cycles = 0;
    /// 'E' for an entry, and 'X' for an exit.
    char type = 0;
    std::string_view address;
    /// Each is the symbol, or else the address.
    std::string_view function;
    std::string_view callSite;
};

/// A header may follow a torn line with no line end between.
std::optional<Header> parseHeader(std::string_view line);
std::optional<EventLine> parseEventLine(std::string_view line);
/// A symbol without its offset and its parameters.
std::string_view functionName(std::string_view symbol);

/// What the report needs beside the calls.
struct Records {
    std::size_t dumps = 0;
};

} // namespace tickscope::ringbuffer
