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
    Part part{header["part"].integer(),
              header["last_part"].flag(),
              header["role"].text(),
              header["own_machine"].integer(),
              header["build"].text(),
              header["platform"].text(),
              header["map"].text(),
              header["players"].integer(),
              header[header.has("players_most") ? "players_most" : "players"].integer(),
              header["start_utc"].text(),
              header["start_s"].real(),
              header["duration_s"].real(),
              header["stop_reason"].text(),
              header.has("writer_wait_ms") ? header["writer_wait_ms"].real() : 0};
    for (std::size_t counter = 0; counter < problemCounters.size(); ++counter) {
        const std::string_view key = problemCounters[counter].kind.name();
        part.problems[counter] = header.has(key) ? header[key].integer() : 0;
    }
    if (header.has("first_frame"))
        part.firstFrame = header["first_frame"].integer();
    return part;
}

void readSummary(const Value& summary, Part& part)
{
    part.frames = summary["frames"].integer();
    part.ticks = summary["ticks"].integer();
    const auto scope = summary.columns<4>({"name", "count", "total_ms", "max_ms"});
    for (const Value& row : summary["rows"].list()) {
        const auto cells = row.list(std::ranges::max(scope) + 1);
        part.scopes.push_back(
            {cells[scope[0]].text(), cells[scope[1]].integer(), cells[scope[2]].real(), cells[scope[3]].real()});
    }

    const Value table = summary["worst_frames"];
    const auto worst = table.columns<5>({"frame", "at_s", "frame_ms", "ticks", "longest"});
    for (const Value& row : table["rows"].list()) {
        const auto cells = row.list(std::ranges::max(worst) + 1);
        WorstFrame& frame = part.worstFrames.emplace_back(WorstFrame{
            cells[worst[0]].integer(), cells[worst[1]].real(), cells[worst[2]].real(), cells[worst[3]].integer()});
        for (const Value& entry : cells[worst[4]].list()) {
            const auto pair = entry.list(2);
            frame.longest.emplace_back(pair[0].text(), pair[1].real());
        }
    }
}

} // namespace

std::vector<Part> parseParts(std::string_view halo, std::string_view summary)
{
    std::array<simdjson::dom::parser, 2> parsers;
    const auto listOf = [](const Value& value) { return value.isList() ? value.list() : std::vector{value}; };
    const std::vector<Value> headers = listOf(parse(parsers[0], halo, "halo"));
    const std::vector<Value> summaries = listOf(parse(parsers[1], summary, "cpu_summary"));
    if (headers.empty() || headers.size() != summaries.size())
        throw FileError(fmt::format("has {} headers and {} summaries; each part needs one of both", headers.size(),
                                    summaries.size()));
    std::vector<Part> parts;
    for (std::size_t index = 0; index < headers.size(); ++index)
        readSummary(summaries[index], parts.emplace_back(readHeader(headers[index]["header"])));
    return parts;
}

} // namespace tickscope::frames
