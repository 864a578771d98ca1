#pragma once

#include "formats/tracedat/datfile.h"

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

namespace tickscope::tracedat {

/// What trace_printk would have printed, from its format and the arguments that the kernel packed for it.
std::string expandPrintk(const DatFile& dat, std::string_view format, std::string_view packed,
                         const std::function<std::string(std::uint64_t address)>& symbolAt);

} // namespace tickscope::tracedat
