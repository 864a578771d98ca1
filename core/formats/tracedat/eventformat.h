#pragma once

#include "formats/tracedat/bytes.h"

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace tickscope::tracedat {

struct Field {
    /// A Function is a pointer to code, and a Stack is a list of those.
    enum class Type : std::uint8_t { Number, Pointer, Function, Text, Array, Mask, Stack };
    /// A dynamic field holds the place and the length of its data, from the record's start or from its own end.
    enum class Storage : std::uint8_t { Fixed, Dynamic, Relative };

    std::string name;
    std::uint32_t offset = 0;
    std::uint32_t size = 0;
    bool isSigned = false;
    Type type = Type::Number;
    Storage storage = Storage::Fixed;

    /// Of an array: "unsigned long", and how many it has, or 0 if that is not fixed.
    std::string elementType;
    std::uint32_t elementCount = 0;

    bool isScalar() const { return type == Type::Number || type == Type::Pointer || type == Type::Function; }
};

/// Where the parts of a trace_printk record are, as indexes into EventFormat::fields.
struct PrintkFields {
    std::size_t caller = 0;
    /// The address of the format string.
    std::size_t pattern = 0;
    /// Unset for trace_puts, whose string is the whole message.
    std::optional<std::size_t> arguments;

    /// The field that stands for the printed message.
    std::size_t message() const { return arguments.value_or(pattern); }
};

/// One of the kernel's "format" files.
struct EventFormat {
    std::string name;
    std::uint32_t id = 0;
    /// The fields that every event has are not among these.
    std::vector<Field> fields;
    Field pid;
    Field flags;
    Field preemptCount;

    /// What follows "print fmt:".
    std::string printFormat;

    /// Set for bprint and bputs.
    std::optional<PrintkFields> printk;

    /// For sched_switch, the index of the field with the state that the task leaves in.
    std::optional<std::size_t> taskState;

    /// The states' names in its `print fmt`, like { 0x02, "D" }, in their order. Empty unless all of them are plain
    /// numbers.
    std::vector<std::pair<std::uint64_t, std::string>> stateNames;
    /// No whole record is shorter.
    std::size_t leastSize = 0;

    std::optional<std::size_t> indexOf(std::string_view fieldName) const;
    const Field* find(std::string_view fieldName) const;
};

/// Also reads the fields of "header_page".
EventFormat parseEventFormat(std::string_view text);

/// An event's bytes. A field that lies outside them is 0, or empty.
struct Record {
    std::string_view bytes;
    bool isBigEndian = false;
    /// How much higher the kernel's addresses were in the boot that wrote the record.
    std::uint64_t relocation = 0;

    bool holds(const Field& field) const { return field.offset + std::size_t(field.size) <= bytes.size(); }

    std::uint64_t bits(const Field& field) const
    {
        if (field.size > 8 || !holds(field))
            return 0;
        return loadNumber(bytes.data() + field.offset, field.size, isBigEndian);
    }
    std::int64_t number(const Field& field) const
    {
        const bool needsSignExtension = field.isSigned && field.size > 0 && field.size < 8;
        const unsigned unused = needsSignExtension ? 64 - 8 * field.size : 0;
        return std::int64_t(bits(field) << unused) >> unused;
    }

    std::string_view data(const Field& field) const
    {
        const bool isPlain = field.storage == Field::Storage::Fixed && field.size > 0 && holds(field);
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
