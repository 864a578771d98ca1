#pragma once

#include "formats/tracedat/bytes.h"

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace tickscope::tracedat {

struct Field {
    enum class Type : std::uint8_t { Number, Pointer, Text, Array, Mask };
    /// A dynamic field holds the place and the length of its data, from the record's start or from its own end.
    enum class Storage : std::uint8_t { Fixed, Dynamic, Relative };

    std::string name;
    std::uint32_t offset = 0;
    std::uint32_t size = 0;
    bool isSigned = false;
    Type type = Type::Number;
    Storage storage = Storage::Fixed;
};

/// One of the kernel's "format" files.
struct EventFormat {
    std::string name;
    std::uint32_t id = 0;
    /// Without the common ones.
    std::vector<Field> fields;
    Field pid;
    Field flags;
    /// The pairs of its `print fmt`, like { 0x02, "D" }, in their order. Empty unless all of them are plain numbers.
    std::vector<std::pair<std::uint64_t, std::string>> flagNames;
    /// No whole record is shorter.
    std::size_t leastSize = 0;

    const Field* find(std::string_view fieldName) const;
};

/// Also reads the fields of "header_page".
EventFormat parseEventFormat(std::string_view text);

/// An event's bytes. A field that lies outside them is 0, or empty.
struct Record {
    std::string_view bytes;
    bool isBigEndian = false;
    /// As CpuData::relocation.
    std::uint64_t relocation = 0;

    std::uint64_t bits(const Field& field) const
    {
        return field.size <= 8 && field.offset + std::size_t(field.size) <= bytes.size()
                 ? loadNumber(bytes.data() + field.offset, field.size, isBigEndian)
                 : 0;
    }
    std::int64_t number(const Field& field) const
    {
        const unsigned unused = field.isSigned && field.size > 0 && field.size < 8 ? 64 - 8 * field.size : 0;
        return std::int64_t(bits(field) << unused) >> unused;
    }

    std::string_view data(const Field& field) const
    {
        const bool isPlain = field.storage == Field::Storage::Fixed && field.size > 0
                          && field.offset + std::size_t(field.size) <= bytes.size();
        return isPlain ? std::string_view(bytes.data() + field.offset, field.size) : variableData(field);
    }
    std::string_view variableData(const Field& field) const;
    std::string_view text(const Field& field) const { return untilNul(data(field)); }
    std::uint16_t type() const
    {
        return bytes.size() < 2 ? 0 : std::uint16_t(loadNumber(bytes.data(), 2, isBigEndian));
    }
};

} // namespace tickscope::tracedat
