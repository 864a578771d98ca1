#pragma once

#include "support/datwriter.h"

#include <string>

namespace tickscope {

/// One recording with every tracepoint that has a rule, in both of its forms.
std::string everyTracepointAsDat(const DatLayout& layout);
std::string everyTracepointAsText();

} // namespace tickscope
