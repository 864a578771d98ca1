#pragma once

#include "io/output.h"

#include <cstddef>
#include <span>
#include <string_view>

namespace tickscope {

/// A kind of trace that real users have, and that a reader which was tuned on another may be slow on.
struct Shape {
    std::string_view name;
    void (*write)(std::size_t events, Output& output);
};

std::span<const Shape> shapes();

/// The same bytes each time. Throws UsageError for a name that no shape has.
void writeShape(std::string_view name, std::size_t events, Output& output);

} // namespace tickscope
