#include "firmware/frames/summary.h"

#include "base/errors.h"
#include "base/text.h"

#include <fmt/format.h>
#include <simdjson.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <string>

namespace tickscope::frames {

namespace {

/// A JSON value that knows its path, for messages.
class Value {
public:
    Value(simdjson::dom::element element, std::string path)
        : m_element(element)
        , m_path(std::move(path))
    {
    }

    bool has(std::string_view key) const { return m_element[key].error() == simdjson::SUCCESS; }
    bool isList() const { return m_element.is_array(); }

    Value operator[](std::string_view key) const
    {
        simdjson::dom::element member;
        if (m_element[key].get(member) != simdjson::SUCCESS)
            throw FileError(fmt::format("{} lacks the key '{}'", m_path, key));
        return {member, fmt::format("{}.{}", m_path, key)};
    }

    std::vector<Value> list(std::size_t leastSize = 0) const
    {
        std::vector<Value> items;
        for (const simdjson::dom::element item : as<simdjson::dom::array>("a list"))
            items.emplace_back(item, m_path);
        if (items.size() < leastSize)
            throw FileError(fmt::format("{} has a row with too few cells", m_path));
        return items;
    }

    double real() const
    {
        constexpr double largest = 1e15;
        const auto value = as<double>("a number");
        if (std::abs(value) > largest)
            throw FileError(fmt::format("{} has a number past the limit of {}", m_path, largest));
        return value;
    }

    std::int64_t integer() const { return std::llround(real()); }
    bool flag() const { return as<bool>("true or false"); }
    std::string text() const
    {
        return m_element.is_number() ? simdjson::minify(m_element) : std::string(as<std::string_view>("a text"));
    }

    /// Where each of the named columns is in this table's rows.
    template <std::size_t count>
    std::array<std::size_t, count> columns(const std::array<std::string_view, count>& names) const
    {
        const std::vector<Value> all = (*this)["columns"].list();
        std::array<std::size_t, count> places{};
        for (std::size_t index = 0; index < count; ++index) {
            places[index] = std::size_t(std::ranges::find(all, names[index], &Value::text) - all.begin());
            if (places[index] == all.size())
                throw FileError(fmt::format("{} lacks the column '{}'", m_path, names[index]));
        }

        return places;
    }

private:
    template <typename Type>
    Type as(std::string_view expected) const
    {
        Type value{};
        if (m_element.get(value) != simdjson::SUCCESS)
            throw FileError(
                fmt::format("{} has {} where {} should be", m_path, excerpt(simdjson::minify(m_element)), expected));
        return value;
    }

    simdjson::dom::element m_element;
    std::string m_path;
};

Value parse(simdjson::dom::parser& parser, std::string_view text, const std::string& name)
{
    simdjson::dom::element root;
    if (const auto error = parser.parse(validUtf8(text)).get(root); error != simdjson::SUCCESS)
        throw FileError(fmt::format("{} is not valid JSON: {}", name, simdjson::error_message(error)));
    return {root, name};
}

Part readHeader(const Value& header)
{
    Part part{.number = header["part"].integer(),
              .isLast = header["last_part"].flag(),
              .role = header["role"].text(),
              .ownMachine = header["own_machine"].integer(),
              .build = header["build"].text(),
              .platform = header["platform"].text(),
              .map = header["map"].text(),
              .players = header["players"].integer(),
              .mostPlayers = header[header.has("players_most") ? "players_most" : "players"].integer(),
              .startUtc = header["start_utc"].text(),
              .startSeconds = header["start_s"].real(),
              .seconds = header["duration_s"].real(),
              .stopReason = header["stop_reason"].text()};
    if (header.has("writer_wait_ms"))
        part.writerWaitMs = header["writer_wait_ms"].real();

    for (std::size_t counter = 0; counter < problemCounters.size(); ++counter) {
        const std::string_view key = problemCounters[counter].kind.name();
        part.problems[counter] = header.has(key) ? header[key].integer() : 0;
    }
    if (header.has("first_frame"))
        part.firstFrame = header["first_frame"].integer();
    return part;
}

std::vector<Scope> readScopes(const Value& table)
{
    const auto columns = table.columns<4>({"name", "count", "total_ms", "max_ms"});
    const auto [name, count, total, max] = columns;
    std::vector<Scope> scopes;
    for (const Value& row : table["rows"].list()) {
        const auto cells = row.list(std::ranges::max(columns) + 1);
        scopes.push_back({cells[name].text(), cells[count].integer(), cells[total].real(), cells[max].real()});
    }

    return scopes;
}

std::vector<WorstFrame> readWorstFrames(const Value& table)
{
    const auto columns = table.columns<5>({"frame", "at_s", "frame_ms", "ticks", "longest"});
    const auto [number, start, duration, ticks, longest] = columns;
    std::vector<WorstFrame> frames;
    for (const Value& row : table["rows"].list()) {
        const auto cells = row.list(std::ranges::max(columns) + 1);
        WorstFrame frame{cells[number].integer(), cells[start].real(), cells[duration].real(), cells[ticks].integer()};
        for (const Value& entry : cells[longest].list()) {
            const auto pair = entry.list(2);
            const double milliseconds = pair[1].real();
            frame.longest.emplace_back(pair[0].text(), milliseconds);
        }

        frames.push_back(std::move(frame));
    }

    return frames;
}

void readSummary(const Value& summary, Part& part)
{
    part.frames = summary["frames"].integer();
    part.ticks = summary["ticks"].integer();
    part.scopes = readScopes(summary);
    part.worstFrames = readWorstFrames(summary["worst_frames"]);
}

} // namespace

std::vector<Part> parseParts(std::string_view halo, std::string_view summary)
{
    // A value points into its parser, so each text needs its own.
    simdjson::dom::parser haloParser;
    simdjson::dom::parser summaryParser;
    const auto listOf = [](const Value& value) { return value.isList() ? value.list() : std::vector{value}; };
    const std::vector<Value> headers = listOf(parse(haloParser, halo, "halo"));
    const std::vector<Value> summaries = listOf(parse(summaryParser, summary, "cpu_summary"));
    if (headers.empty() || headers.size() != summaries.size())
        throw FileError(fmt::format("has {} headers and {} summaries; each part needs one of both", headers.size(),
                                    summaries.size()));
    std::vector<Part> parts;
    for (std::size_t index = 0; index < headers.size(); ++index) {
        parts.push_back(readHeader(headers[index]["header"]));
        readSummary(summaries[index], parts.back());
    }

    return parts;
}

} // namespace tickscope::frames
