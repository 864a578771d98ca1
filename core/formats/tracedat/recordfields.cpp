#include "formats/tracedat/recordfields.h"

namespace tickscope::tracedat {

void RecordFields::setRecord(const Record& record)
{
    // An address means another function in a buffer from another boot.
    if (record.relocation != m_record.relocation)
        m_functionByAddress.clear();
    m_record = record;
    m_texts.clear();
}

std::size_t RecordFields::indexOf(const FieldName& name) const
{
    if (name.id() >= m_indexByNameId.size())
        m_indexByNameId.resize(name.id() + 1);

    std::optional<std::size_t>& index = m_indexByNameId[name.id()];
    if (!index)
        index = m_format.indexOf(name.text()).value_or(absent);
    return *index;
}

std::string_view RecordFields::textAt(std::size_t index) const
{
    const Field& field = m_format.fields[index];
    if (m_format.printk && index == m_format.printk->message())
        return keep(m_printer.printkMessage(m_format, m_record));
    if (index == m_format.taskState)
        return keep(taskStateText(m_format, m_record.bits(field)));
    if (field.type == Field::Type::Text)
        return m_record.text(field);
    if (field.type == Field::Type::Function)
        return functionIn(field);
    return keep(m_printer.value(field, m_record));
}

std::optional<Wide> RecordFields::numberAt(std::size_t index) const
{
    const Field& field = m_format.fields[index];
    if (!field.isScalar())
        return std::nullopt;
    return field.isSigned ? Wide(m_record.number(field)) : Wide(m_record.bits(field));
}

std::optional<std::uint64_t> RecordFields::addressAt(std::size_t index) const
{
    const Field& field = m_format.fields[index];
    return field.isScalar() ? std::optional(m_record.bits(field)) : std::nullopt;
}

std::string_view RecordFields::functionIn(const Field& field) const
{
    const auto [entry, isNew] = m_functionByAddress.try_emplace(m_record.bits(field));
    if (isNew)
        entry->second = m_printer.value(field, m_record);
    return entry->second;
}

std::string taskStateText(const EventFormat& format, std::uint64_t state)
{
    if (state == 0)
        return "R";
    if (format.stateNames.empty())
        return std::to_string(state);

    std::string text;
    for (const auto& [bits, name] : format.stateNames) {
        if ((state & bits) == 0)
            continue;
        if (!text.empty())
            text += '|';
        text += name;
    }
    // The bit that has no name says that the task was preempted.
    return text.empty() ? "R+" : text;
}

} // namespace tickscope::tracedat
