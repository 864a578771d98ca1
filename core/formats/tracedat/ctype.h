#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

namespace tickscope::tracedat {

struct IntegerType {
    std::size_t size = 4;
    bool isSigned = true;
};

/// Of a type such as "unsigned long", "u16" or "void *". Unset for a typedef that only the kernel knows.
std::optional<IntegerType> parseIntegerType(std::string_view name, std::size_t longSize);

} // namespace tickscope::tracedat
