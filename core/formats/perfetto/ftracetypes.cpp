#include "formats/perfetto/ftracetypes.h"

namespace tickscope::perfetto {

namespace {

enum DescriptionField : std::uint8_t { TypeNumber = 1, TypeMessage = 2 };
enum TypeField : std::uint8_t { TypeName = 1, OneField = 2 };
enum FieldField : std::uint8_t { FieldName = 1, FieldNumber = 3, FieldType = 5 };

/// By protobuf's own numbers for its types.
FtraceField::Kind kindOfType(std::uint64_t type)
{
    constexpr std::uint64_t int64 = 3;
    constexpr std::uint64_t int32 = 5;
    constexpr std::uint64_t string = 9;
    if (type == string)
        return FtraceField::Kind::Text;
    return type == int64 || type == int32 ? FtraceField::Kind::Signed : FtraceField::Kind::Unsigned;
}

} // namespace

FtraceTypes::FtraceTypes(NameTable& texts)
    : m_texts(texts)
{
    for (const FtraceType& type : commonFtraceTypes())
        m_types.emplace(type.number, type);
}

void FtraceTypes::describe(std::string_view bytes)
{
    // No tracepoint has nearly so many, and the list of fields is as long as the greatest number.
    constexpr std::uint64_t mostFields = 256;
    const Message description(bytes);
    const auto number = std::uint32_t(description.number(TypeNumber));
    if (m_types.contains(number))
        return;

    const auto kept = [this](std::string_view text) { return m_texts[m_texts.intern(text)]; };
    const Message message = description.message(TypeMessage);
    FtraceType type{number, kept(message.text(TypeName))};
    for (const Field& entry : message) {
        if (entry.id() != OneField)
            continue;
        const Message field(entry);
        const std::uint64_t id = field.number(FieldNumber);
        if (id == 0 || id > mostFields)
            continue;
        type.fields.resize(std::max<std::size_t>(type.fields.size(), id));
        type.fields[id - 1] = {kept(field.text(FieldName)), kindOfType(field.number(FieldType))};
    }
    if (!type.name.empty())
        m_types.emplace(number, std::move(type));
}

const FtraceType* FtraceTypes::find(std::uint32_t number) const
{
    const auto found = m_types.find(number);
    return found == m_types.end() ? nullptr : &found->second;
}

} // namespace tickscope::perfetto
