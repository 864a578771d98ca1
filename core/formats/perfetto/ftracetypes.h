#pragma once

#include "formats/perfetto/wire.h"
#include "model/names.h"

#include <cstdint>
#include <map>
#include <string_view>
#include <vector>

namespace tickscope::perfetto {

/// A field of one type of ftrace event.
struct FtraceField {
    /// A Symbol is the id of a kernel symbol, and a List is of unsigned numbers.
    enum class Kind : std::uint8_t { Text, Signed, Unsigned, Symbol, List };

    /// Empty for a number that no field has.
    std::string_view name;
    Kind kind = Kind::Unsigned;
    /// Whether some kernels lack it. Any other number that is absent is 0.
    bool isOptional = false;
};

/// A type of ftrace event, which Perfetto knows by a number.
struct FtraceType {
    std::uint32_t number = 0;
    std::string_view name;
    /// The first is protobuf field 1.
    std::vector<FtraceField> fields;
};

namespace ftracetype {
constexpr std::uint32_t marker = 3;
constexpr std::uint32_t schedSwitch = 4;
/// An event that has its name, and those of its fields, within it.
constexpr std::uint32_t generic = 327;
} // namespace ftracetype

/// The types whose numbers are the same in every file, as far as we know them.
const std::vector<FtraceType>& commonFtraceTypes();

/// The common types, and those that a file describes itself.
class FtraceTypes {
public:
    /// `texts` holds the names that the file gives.
    explicit FtraceTypes(NameTable& texts);

    /// Takes a bundle's description of a type. Throws Malformed.
    void describe(std::string_view bytes);

    /// Null for a number that nothing explains.
    const FtraceType* find(std::uint32_t number) const;

private:
    NameTable& m_texts;
    std::map<std::uint32_t, FtraceType> m_types;
};

} // namespace tickscope::perfetto
