#pragma once

#include "io/input.h"

namespace tickscope {

/// Why no format took the input and, where it is a kind that we know of, how to convert it.
std::string explainUnreadable(const Input& input);

} // namespace tickscope
