#pragma once

#include "formats/ctf/decoder.h"
#include "model/fields.h"

#include <string>
#include <string_view>

namespace tickscope::ctf {

/// Lists an event's fields. A struct's are named like "window.count", and an array is one field: "[1, 2]".
class FieldLister : public FieldListener {
public:
    const FieldList& fields() const { return m_fields; }

    void restart() override;
    void addField(const Step& step, const FieldValue& value) override;
    void beginArray(const Step& step) override;
    void endElement() override;
    void endArray() override;

private:
    bool isArrayFull() const;
    void appendToArray(const Step& step, std::string_view text);

    FieldList m_fields;
    /// How many arrays are open. The name and the text are those of the outermost.
    std::size_t m_depth = 0;
    std::string_view m_arrayName;
    std::string m_array;
    std::string_view m_separator;
};

} // namespace tickscope::ctf
