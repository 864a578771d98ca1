#pragma once

#include "formats/tracedat/recordfields.h"

#include <forward_list>
#include <string>
#include <vector>

namespace tickscope::tracedat {

/// The fields of one type of record as a user knows them: each with the word that the kernel prints for it, and after
/// them those that it works out as it prints. A text is made only when it is asked for. For one thread.
class PrintedFields final : public Fields {
public:
    PrintedFields(const Printer& printer, const EventFormat& format);

    /// Texts last until the next call.
    void setRecord(const Record& record);

    std::size_t size() const override { return m_words.size(); }
    std::string_view nameAt(std::size_t index) const override;
    std::string_view textAt(std::size_t index) const override;
    std::optional<Wide> numberAt(std::size_t index) const override;
    std::optional<Number> valueAt(std::size_t index) const override;
    std::optional<std::uint64_t> addressAt(std::size_t index) const override;

private:
    std::size_t indexOf(const FieldName& name) const override;
    bool isRecorded(std::size_t index) const { return index < m_recorded.size(); }

    const Printer& m_printer;
    const EventFormat& m_format;
    const PrintFormat* m_printFormat;
    RecordFields m_recorded;
    Record m_record;

    /// One for each field. Null for one of the record's that is not printed under its name.
    std::vector<const PrintFormat::Word*> m_words;
    mutable std::forward_list<std::string> m_texts;
};

} // namespace tickscope::tracedat
