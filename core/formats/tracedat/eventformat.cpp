#include "formats/tracedat/eventformat.h"

#include "base/text.h"

#include <algorithm>

namespace tickscope::tracedat {

namespace {

/// "char prev_comm[16]" apart.
struct Declaration {
    std::string_view type;
    std::string_view name;
    bool hasBrackets = false;
    std::uint32_t count = 0;
};

std::optional<Declaration> parseDeclaration(std::string_view text)
{
    const bool hasBrackets = text.ends_with(']');
    std::uint32_t count = 0;
    if (hasBrackets) {
        const std::size_t bracket = text.rfind('[');
        count = parseInteger<std::uint32_t>(before(text.substr(bracket + 1), "]")).value_or(0);
        text = text.substr(0, bracket);
    }

    const std::size_t typeEnd = text.find_last_of(" *]");
    if (typeEnd == npos)
        return std::nullopt;
    return Declaration{text.substr(0, typeEnd + 1), text.substr(typeEnd + 1), hasBrackets, count};
}

Field::Storage storageOf(const Declaration& declared)
{
    if (declared.type.starts_with("__data_loc"))
        return Field::Storage::Dynamic;
    if (declared.type.starts_with("__rel_loc"))
        return Field::Storage::Relative;
    return Field::Storage::Fixed;
}

Field::Type typeOfArray(const Declaration& declared)
{
    const auto [type, name, hasBrackets, count] = declared;
    if (contains(type, "char") && !contains(type, "unsigned") && !contains(type, "*"))
        return Field::Type::Text;
    if (contains(type, "cpumask") || name == "target_cpus" || name == "cpumask")
        return Field::Type::Mask;
    return name == "caller" ? Field::Type::Stack : Field::Type::Array;
}

/// The kernel keeps many addresses in an unsigned long, so only the name tells them from numbers.
Field::Type typeOfScalar(const Declaration& declared)
{
    const std::string_view name = declared.name;
    if (name == "ip" || name == "parent_ip" || name == "func" || name == "call_site" || name.starts_with("__probe_"))
        return Field::Type::Function;
    if (!contains(declared.type, "*"))
        return Field::Type::Number;

    const bool pointsToCode =
        name.ends_with("ip") || contains(name, "fun") || name == "handler" || name.starts_with("call");
    return pointsToCode ? Field::Type::Function : Field::Type::Pointer;
}

/// "field:char prev_comm[16]; offset:8; size:16; signed:1;". The oldest kernels leave out the last.
std::optional<Field> parseField(std::string_view line)
{
    const auto declared = parseDeclaration(trimmed(before(after(line, ":").value_or(""), ";")));
    const auto offset = integerAfter<std::uint32_t>(line, "offset:");
    const auto size = integerAfter<std::uint32_t>(line, "size:");
    if (!declared || !offset || !size)
        return std::nullopt;

    const auto statedSign = integerAfter<int>(line, "signed:");
    Field field{.name = std::string(declared->name),
                .offset = *offset,
                .size = *size,
                .isSigned = statedSign ? *statedSign != 0 : !contains(declared->type, "unsigned"),
                .storage = storageOf(*declared)};

    const bool fitsNumber = field.size >= 1 && field.size <= 8;
    const bool isArray = declared->hasBrackets || field.storage != Field::Storage::Fixed || !fitsNumber;
    field.type = isArray ? typeOfArray(*declared) : typeOfScalar(*declared);
    if (isArray) {
        field.elementType = before(declared->type, "[");
        field.elementCount = declared->count;
    }
    return field;
}

void addField(EventFormat& format, Field field)
{
    if (field.type == Field::Type::Number)
        format.leastSize = std::max(format.leastSize, std::size_t(field.offset) + field.size);

    if (field.name == "common_pid")
        format.pid = field;
    else if (field.name == "common_flags")
        format.flags = field;
    else if (field.name == "common_preempt_count")
        format.preemptCount = field;
    else if (!field.name.starts_with("common_"))
        format.fields.push_back(std::move(field));
}

/// The pairs in `__print_flags(..., { 0x01, "S" }, { 0x02, "D" })`.
std::vector<std::pair<std::uint64_t, std::string>> parseStateNames(std::string_view printFormat)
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

std::optional<PrintkFields> findPrintkFields(const EventFormat& format)
{
    if (format.name != "bprint" && format.name != "bputs")
        return std::nullopt;

    const auto caller = format.indexOf("ip");
    const auto pattern = format.indexOf(format.name == "bputs" ? "str" : "fmt");
    if (!caller || !pattern)
        return std::nullopt;
    return PrintkFields{*caller, *pattern, format.indexOf("buf")};
}

} // namespace

std::optional<std::size_t> EventFormat::indexOf(std::string_view fieldName) const
{
    const auto found = std::ranges::find(fields, fieldName, &Field::name);
    if (found == fields.end())
        return std::nullopt;
    return std::size_t(found - fields.begin());
}

const Field* EventFormat::find(std::string_view fieldName) const
{
    const auto index = indexOf(fieldName);
    return index ? &fields[*index] : nullptr;
}

EventFormat parseEventFormat(std::string_view text)
{
    constexpr std::string_view printFormatKey = "\nprint fmt:";
    EventFormat format;
    for (const std::string_view line : split(before(text, printFormatKey), '\n')) {
        Scanner scanner(trimmed(line));
        if (scanner.skip("name:")) {
            format.name = trimmed(scanner.rest());
        } else if (scanner.skip("ID:")) {
            format.id = parseInteger<std::uint16_t>(trimmed(scanner.rest())).value_or(0);
        } else if (scanner.skip("field")) {
            if (auto field = parseField(scanner.rest()))
                addField(format, std::move(*field));
        }
    }

    format.printFormat = trimmed(untilNul(after(text, printFormatKey).value_or("")));
    format.printk = findPrintkFields(format);
    if (format.name == "sched_switch") {
        format.taskState = format.indexOf("prev_state");
        format.stateNames = parseStateNames(format.printFormat);
    }
    return format;
}

std::string_view Record::variableData(const Field& field) const
{
    std::size_t offset = field.offset;
    // A field of no size runs to the record's end.
    std::size_t size = field.size == 0 ? npos : field.size;
    if (field.storage != Field::Storage::Fixed) {
        const std::uint64_t place = bits(field);
        const std::size_t origin = field.storage == Field::Storage::Relative ? offset + size : 0;
        offset = origin + (place & 0xffff);
        // The oldest kernels store no length.
        size = field.size == 4 ? place >> 16 : npos;
    }
    return offset <= bytes.size() ? bytes.substr(offset, size) : std::string_view();
}

} // namespace tickscope::tracedat
