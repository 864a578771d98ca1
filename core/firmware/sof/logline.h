#pragma once

#include "base/text.h"
#include "firmware/sof/kernellog.h"
#include "firmware/sof/records.h"

#include <optional>
#include <string_view>

namespace tickscope::sof {

enum class LogLevel : std::uint8_t { Debug, Info, Warning, Error };

/// As the log has it: "dbg", "inf", "wrn" or "err".
std::string_view levelTag(LogLevel level);

/// "[    4.612041] <inf> component: comp_copy: comp:1 0x40001 perf comp_copy ..."
struct LogRecord {
    Nanos printedTime = 0;
    LogLevel level = LogLevel::Info;
    std::string_view text;
    /// Whether something came before it on its line.
    bool followsTornText = false;

    std::string_view module() const;
};

/// The last record that begins on the line.
std::optional<LogRecord> parseLogRecord(std::string_view line);

struct PerfMessage {
    ComponentId component;
    /// Its time is left at 0.
    PerfRecord record;
    /// Whether other text runs into its last number, which then lacks digits.
    bool isTorn = false;
    /// Whether anything follows the peak, and so proves it whole. Newer firmware adds a number.
    bool goesOnAfterPeak = false;
};

/// "1 0x40001", or under IPC3 "1.2", as follows "comp:".
std::optional<ComponentId> takeComponentId(Scanner& scanner);
std::optional<PerfMessage> parsePerfMessage(std::string_view text);

} // namespace tickscope::sof
