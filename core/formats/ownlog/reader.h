#pragma once

#include "formats/format.h"

namespace tickscope {

/// A firmware's home-made log: CSV or TSV with a header, or any text that the options describe.
extern const Format ownLogFormat;

} // namespace tickscope
