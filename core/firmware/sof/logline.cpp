#include "firmware/sof/logline.h"

#include <algorithm>
#include <array>
#include <cstdint>

namespace tickscope::sof {

namespace {

constexpr std::array<std::string_view, 4> levelTags{"dbg", "inf", "wrn", "err"};

std::optional<LogLevel> parseLevel(std::string_view tag)
{
    const auto* found = std::ranges::find(levelTags, tag);
    return found == levelTags.end() ? std::nullopt : std::optional(LogLevel(found - levelTags.begin()));
}

/// "    4.612041" or "00:00:05.636,077".
std::optional<Nanos> parseStamp(std::string_view text)
{
    constexpr std::uint32_t mostSeconds = 2'000'000'000;
    constexpr std::uint32_t mostHours = 500'000;
    Scanner scanner(text);
    scanner.skipBlanks();
    const auto first = scanner.integer<std::uint32_t>();
    if (!first)
        return std::nullopt;
    if (scanner.skip('.')) {
        // The usual six decimals need no general parser.
        const auto micros = scanner.rest().size() == 6 ? parseInteger<std::uint32_t>(scanner.rest()) : std::nullopt;
        if (micros && *first < mostSeconds)
            return *first * nanosPerSecond + Nanos(*micros) * 1000;
        return parseScaled(trimmed(text), 9);
    }

    const auto minutes = scanner.field<std::uint8_t>(":");
    const auto seconds = scanner.field<std::uint8_t>(":");
    const auto millis = scanner.field<std::uint16_t>(".");
    const auto micros = scanner.field<std::uint16_t>(",");
    const bool isWhole = minutes && seconds && millis && micros && scanner.atEnd();
    if (!isWhole || *first > mostHours)
        return std::nullopt;

    const Nanos wholeSeconds = (Nanos(*first) * 60 + *minutes) * 60 + *seconds;
    return wholeSeconds * nanosPerSecond + Nanos(*millis) * 1'000'000 + Nanos(*micros) * 1000;
}

/// The record whose level, as in "] <inf> ", begins at `at`.
std::optional<LogRecord> parseRecordAt(std::string_view line, std::size_t at)
{
    constexpr std::size_t longestStamp = 32;
    constexpr std::size_t tagLength = 3;
    constexpr std::string_view stampEnd = "] ";

    const auto level = parseLevel(line.substr(at + 1, tagLength));
    const std::size_t tagEnd = at + 1 + tagLength;
    if (!level || !line.substr(tagEnd).starts_with('>'))
        return std::nullopt;

    const std::size_t from = at - std::min(at, longestStamp);
    const std::string_view lead = line.substr(from, at - from);
    const std::size_t open = lead.rfind('[');
    if (open == npos || !lead.ends_with(stampEnd))
        return std::nullopt;
    const auto time = parseStamp(lead.substr(open + 1, lead.size() - stampEnd.size() - open - 1));
    if (!time)
        return std::nullopt;

    const std::size_t textStart = std::min(line.size(), tagEnd + std::string_view("> ").size());
    return LogRecord{.printedTime = *time,
                     .level = *level,
                     .text = line.substr(textStart),
                     .followsTornText = !trimmed(line.substr(0, from + open)).empty()};
}

} // namespace

std::string_view levelTag(LogLevel level)
{
    return levelTags[std::size_t(level)];
}

std::string_view LogRecord::module() const
{
    Scanner scanner(text);
    const std::string_view name = scanner.takeWhile([](char c) { return isWordCharacter(c) || c == '-' || c == '.'; });
    return !name.empty() && scanner.skip(':') ? name : "other";
}

std::optional<LogRecord> parseLogRecord(std::string_view line)
{
    std::optional<LogRecord> last;
    for (std::size_t at = line.find('<'); at != npos; at = line.find('<', at + 1)) {
        auto record = parseRecordAt(line, at);
        if (!record)
            continue;
        if (last)
            record->followsTornText = true;
        last = record;
    }

    return last;
}

std::optional<ComponentId> takeComponentId(Scanner& scanner)
{
    const auto pipeline = scanner.integer<std::uint32_t>();
    auto id = scanner.field<std::uint32_t>(" 0x", 16);
    if (!id)
        id = scanner.field<std::uint32_t>(".");
    return pipeline && id ? std::optional(ComponentId{*pipeline, *id}) : std::nullopt;
}

std::optional<PerfMessage> parsePerfMessage(std::string_view text)
{
    for (auto rest = after(text, "comp:"); rest; rest = after(*rest, "comp:")) {
        Scanner scanner(*rest);
        const auto id = takeComponentId(scanner);
        if (!id || !scanner.field<std::uint64_t>(" perf comp_copy samples "))
            continue;
        const auto period = scanner.field<std::uint64_t>(" period ");
        const auto average = scanner.field<std::uint64_t>(" cpu avg ");
        const auto peak = scanner.field<std::uint64_t>(" peak ");
        if (!period || !average || !peak || *period == 0)
            continue;

        const bool goesOn = !scanner.atEnd();
        scanner.field<std::uint64_t>(" ");
        const bool isTorn = !scanner.atEnd() && !isBlank(scanner.peek());
        return PerfMessage{*id, {0, *average, *peak, *period}, isTorn, goesOn};
    }

    return std::nullopt;
}

} // namespace tickscope::sof
