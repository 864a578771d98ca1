#pragma once

#include "formats/tracedat/printer.h"
#include "model/fields.h"

#include <cstdint>
#include <forward_list>
#include <string>
#include <unordered_map>
#include <vector>

namespace tickscope::tracedat {

/// The fields of one type of record, read in place. Keep it for all records of that type, as it remembers where each
/// name is and what each function is called. For one thread.
class RecordFields final : public Fields {
public:
    RecordFields(const Printer& printer, const EventFormat& format)
        : m_printer(printer)
        , m_format(format)
    {
    }

    /// Texts last until the next call.
    void setRecord(const Record& record);

    std::size_t size() const override { return m_format.fields.size(); }
    std::string_view nameAt(std::size_t index) const override { return m_format.fields[index].name; }
    std::string_view textAt(std::size_t index) const override;
    std::optional<Wide> numberAt(std::size_t index) const override;
    std::optional<Number> valueAt(std::size_t index) const override { return numberAt(index); }
    std::optional<std::uint64_t> addressAt(std::size_t index) const override;

private:
    std::size_t indexOf(const FieldName& name) const override;
    std::string_view keep(std::string text) const { return m_texts.emplace_front(std::move(text)); }
    std::string_view functionIn(const Field& field) const;

    const Printer& m_printer;
    const EventFormat& m_format;
    Record m_record;

    /// Unset until that name is first asked for.
    mutable std::vector<std::optional<std::size_t>> m_indexByNameId;
    mutable std::unordered_map<std::uint64_t, std::string> m_functionByAddress;
    mutable std::forward_list<std::string> m_texts;
};

/// A task state as the kernel prints it, like "D|K". The numbers of the states have changed several times, so this
/// goes by the file's own names for them. With none, it gives the number.
std::string taskStateText(const EventFormat& format, std::uint64_t state);

} // namespace tickscope::tracedat
