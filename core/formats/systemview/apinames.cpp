#include "formats/systemview/apinames.h"

#include "base/errors.h"
#include "base/text.h"
#include "formats/systemview/packet.h"
#include "io/input.h"
#include "io/lines.h"

#include <fmt/format.h>

#include <optional>
#include <set>

namespace tickscope::systemview {

const OptionSpec apiNamesOption{
    .name = "api-names",
    .type = OptionType::Files,
    .label = "SystemView descriptions",
    .help = "A description file, like SYSVIEW_FreeRTOS.txt, that names a SystemView recording's API calls"};

namespace {

std::vector<ApiFunction::Parameter> parseParameters(std::string_view text)
{
    std::vector<ApiFunction::Parameter> parameters;
    for (std::size_t sign = text.find('%'); sign != npos; sign = text.find('%')) {
        std::string_view name = text.substr(0, sign);
        name = name.ends_with('=') ? name.substr(0, name.size() - 1) : "";
        std::size_t start = name.size();
        while (start > 0 && isWordCharacter(name[start - 1]))
            --start;

        // A longer word is one of the file's own types, whose values are plain numbers.
        Scanner scanner(text.substr(sign + 1));
        const std::string_view conversion = scanner.takeWhile(isWordCharacter);
        parameters.push_back({std::string(name.substr(start)), conversion.size() == 1 ? conversion.front() : 'u'});
        text = scanner.rest();
    }
    return parameters;
}

std::optional<std::pair<std::uint64_t, ApiFunction>> parseLine(std::string_view line)
{
    Scanner scanner(trimmed(line));
    const auto id = scanner.integer<std::uint32_t>();
    if (!id || !scanner.skipBlanks())
        return std::nullopt;
    const std::string name(scanner.word());
    return std::pair(*id, ApiFunction{name, parseParameters(before(scanner.rest(), "|"))});
}

} // namespace

bool isDescriptionFile(std::string_view head)
{
    if (head.find('\0') != npos)
        return false;

    // A log repeats its names, and its times are mostly larger than any id.
    constexpr std::uint64_t largestId = 0xffff;
    std::size_t lines = 0;
    std::size_t calls = 0;
    bool hasParameters = false;
    std::set<std::string> names;
    forEachLine(head, 0, 0, [&](const Line& line) {
        const auto parsed = parseLine(line.text);
        if (!parsed)
            return;
        const auto& [id, function] = *parsed;
        ++lines;
        if (id >= firstCall && id <= largestId && !isDigit(function.name.front()))
            ++calls;
        hasParameters = hasParameters || !function.parameters.empty();
        names.insert(function.name);
    });
    return 2 * calls > lines && (hasParameters || names.size() == lines);
}

void readApiNames(const std::string& path, ApiNames& names, Progress& progress)
{
    try {
        Input input(path, {}, progress);
        bool hasAny = false;
        forEachLine(input, [&](const Line& line) {
            if (auto parsed = parseLine(line.text)) {
                names[parsed->first] = std::move(parsed->second);
                hasAny = true;
            }
        });
        input.refuseIfDamaged();
        if (!hasAny)
            throw FileError("is no description file: expected lines like \"42 k_sem_take sem=%I\"");
    } catch (const FileError& error) {
        throw FileError(fmt::format("{}: {}", path, error.what()));
    }
}

} // namespace tickscope::systemview
