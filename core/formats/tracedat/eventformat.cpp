#include "formats/tracedat/eventformat.h"

#include "base/text.h"

#include <algorithm>
#include <optional>

namespace tickscope::tracedat {

namespace {

/// "field:char prev_comm[16];	offset:8;	size:16;	signed:1;"
std::optional<Field> parseField(std::string_view line)
{
    const std::string_view declaration = trimmed(before(after(line, ":").value_or(""), ";"));
    const auto offset = integerAfter<std::uint32_t>(line, "offset:");
    const auto size = integerAfter<std::uint32_t>(line, "size:");
    const std::string_view unsized =
        declaration.ends_with(']') ? declaration.substr(0, declaration.rfind('[')) : declaration;
    const std::size_t nameAt = unsized.find_last_of(" *]") + 1;
    if (!offset || !size || nameAt == 0)
        return std::nullopt;

    const std::string_view type = unsized.substr(0, nameAt);
    Field field{std::string(unsized.substr(nameAt)), *offset, *size,
                integerAfter<int>(line, "signed:").value_or(contains(type, "unsigned") ? 0 : 1) != 0};
    field.storage = type.starts_with("__data_loc") ? Field::Storage::Dynamic
                  : type.starts_with("__rel_loc")  ? Field::Storage::Relative
                                                   : Field::Storage::Fixed;
    const bool isArray =
        unsized.size() != declaration.size() || field.storage != Field::Storage::Fixed || *size == 0 || *size > 8;
    if (isArray && contains(type, "char") && !contains(type, "unsigned") && !contains(type, "*"))
        field.type = Field::Type::Text;
    else if (isArray)
        field.type = contains(type, "cpumask") || field.name == "target_cpus" || field.name == "cpumask"
                       ? Field::Type::Mask
                       : Field::Type::Array;
    else if (contains(type, "*") || field.name == "ip" || field.name == "parent_ip" || field.name == "func"
             || field.name == "call_site")
        field.type = Field::Type::Pointer;
    return field;
}

std::vector<std::pair<std::uint64_t, std::string>> parseFlagNames(std::string_view printFormat)
{
    std::vector<std::pair<std::uint64_t, std::string>> names;
    const std::string_view table = after(printFormat, "__print_flags(").value_or("");
    for (auto rest = after(table, "{"); rest; rest = after(*rest, "{")) {
        Scanner scanner(trimmed(before(*rest, "}")));
        const auto bits = scanner.number<std::uint64_t>();
        if (!bits || !scanner.skip(", \""))
            return {};
        names.emplace_back(*bits, before(scanner.rest(), "\""));
    }
    return names;
}

} // namespace

const Field* EventFormat::find(std::string_view fieldName) const
{
    const auto found = std::ranges::find(fields, fieldName, &Field::name);
    return found == fields.end() ? nullptr : &*found;
}

EventFormat parseEventFormat(std::string_view text)
{
    EventFormat format;
    for (const std::string_view untrimmed : split(before(text, "\nprint fmt:"), '\n')) {
        const std::string_view line = trimmed(untrimmed);
        if (line.starts_with("name:"))
            format.name = trimmed(line.substr(5));
        else if (line.starts_with("ID:"))
            format.id = parseInteger<std::uint16_t>(trimmed(line.substr(3))).value_or(0);
        auto field = line.starts_with("field") ? parseField(line) : std::nullopt;
        if (field && field->type == Field::Type::Number)
            format.leastSize = std::max(format.leastSize, std::size_t(field->offset) + field->size);
        if (field && field->name == "common_pid")
            format.pid = *field;
        else if (field && field->name == "common_flags")
            format.flags = *field;
        else if (field && !field->name.starts_with("common_"))
            format.fields.push_back(std::move(*field));
    }
    if (format.name == "sched_switch")
        format.flagNames = parseFlagNames(after(text, "\nprint fmt:").value_or(""));

    return format;
}

std::string_view Record::variableData(const Field& field) const
{
    std::size_t offset = field.offset;
    std::size_t size = field.size == 0 ? npos : field.size;
    if (field.storage != Field::Storage::Fixed) {
        const std::uint64_t place = bits(field);
        offset = (place & 0xffff) + (field.storage == Field::Storage::Relative ? offset + size : 0);
        // The oldest kernels store no length.
        size = field.size == 4 ? place >> 16 : npos;
    }

    return offset <= bytes.size() ? bytes.substr(offset, size) : std::string_view();
}

} // namespace tickscope::tracedat
