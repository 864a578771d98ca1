#pragma once

#include "table/analysis.h"

#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace tickscope {

/// What the first few events of one type show of its fields.
struct TypeSample {
    struct Field {
        std::string name;

        /// The hashes of its values.
        std::set<std::uint64_t> values;
    };

    std::string name;
    std::vector<Field> fields;

    const Field* find(std::string_view field) const;
};

/// Both are by EventType.
std::vector<TypeSample> sampleTypes(const Trace& trace, const Progress& progress);
std::vector<std::size_t> countTypes(const Trace& trace, TimeRange range);

/// The types of all open traces, in the order of their names.
struct TypeCatalog {
    std::vector<TypeSample> types;

    /// Null if no trace has it.
    const TypeSample* find(std::string_view name) const;

    /// The common fields and those of the named types, or of all, each once.
    std::vector<std::string> fieldNames(const std::vector<std::string_view>& typeNames) const;
};

TypeCatalog catalogueTypes(std::span<const PlacedTrace> traces, const Progress& progress);

/// How many events of each of the catalog's types the scope has.
std::vector<std::size_t> countTypes(const TypeCatalog& catalog, const TraceScope& scope);

} // namespace tickscope
