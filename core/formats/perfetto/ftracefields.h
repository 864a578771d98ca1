#pragma once

#include "formats/perfetto/ftracetypes.h"
#include "formats/perfetto/sequence.h"
#include "formats/perfetto/taskstates.h"
#include "model/fields.h"

#include <string>
#include <string_view>

namespace tickscope::perfetto {

/// An ftrace event's name and fields, as the kernel's text has them. For one thread.
class FtraceFields {
public:
    FtraceFields(const FtraceTypes& types, const TaskStates& states)
        : m_types(types)
        , m_states(states)
    {
    }

    /// Reads the payload of an event of that type. What it gives lasts until the next call, and while the payload does.
    /// Throws Malformed.
    void read(std::uint32_t type, std::string_view payload, PacketState& state);

    /// These two make an event up, field by field.
    void begin(std::string_view name);
    void addNumber(std::string_view name, Wide number);

    /// The tracepoint's name.
    std::string_view name() const { return m_name; }
    /// What users know it by, which for a marker is not the same.
    std::string_view title() const;
    FieldList& fields() { return m_fields; }

    /// Whether its meaning depends on its sequence's state, and not on its bytes alone.
    bool hasSymbols() const { return m_hasSymbols; }

    /// What follows its name, for people.
    std::string text() const { return print(false); }
    /// Its name and its fields, in a form that the reader of ftrace text takes.
    std::string kernelText() const;

private:
    void readListed(const FtraceType* type, std::string_view payload, PacketState& state);
    void readGeneric(std::string_view payload);
    void addField(const FtraceField& known, const Field& field, PacketState& state);
    void addUnknown(const Field& field);
    void addAbsent(const FtraceField& known);
    void addText(std::string_view name, std::string_view text);
    std::string print(bool isForReader) const;

    const FtraceTypes& m_types;
    const TaskStates& m_states;
    std::string_view m_name;
    FieldList m_fields;
    bool m_hasSymbols = false;

    /// The fields of the event in hand, by their numbers.
    std::vector<std::optional<Field>> m_found;
};

} // namespace tickscope::perfetto
