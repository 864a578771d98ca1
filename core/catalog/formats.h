#pragma once

#include "formats/format.h"

#include <span>
#include <string_view>
#include <vector>

namespace tickscope {

/// Every format, in the order in which they are tried.
std::span<const Format* const> formats();

/// Each is null if there is none.
const Format* findFormat(std::string_view name);
const Format* detectFormat(std::string_view head);

/// The format that a file which begins so belongs to, though it is no trace itself. Null if there is none.
const Format* formatWithCompanion(std::string_view head);

/// Every format's options, once each.
std::vector<const OptionSpec*> loadOptions();

} // namespace tickscope
