#include "formats/format.h"

namespace tickscope {

const OptionSpec clockHzOption{
    .name = "clock-hz",
    .type = OptionType::Hertz,
    .label = "Clock rate",
    .help = "Rate of a clock that counts cycles. Ring-buffer dumps assume 240MHz; other traces stay in ticks"};

} // namespace tickscope
