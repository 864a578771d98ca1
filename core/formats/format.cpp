#include "formats/format.h"

namespace tickscope {

const OptionSpec clockHzOption{
    .name = "clock-hz",
    .type = OptionType::Hertz,
    .label = "Clock rate",
    .help = "Rate of a clock that counts cycles. Ring-buffer dumps assume 240MHz; other traces stay in ticks"};

const OptionSpec groupByArgumentOption{.name = "group-by-arg",
                                       .label = "Group by argument",
                                       .help =
                                           "Tell JSON calls apart by this argument, whose value is added to their name",
                                       .example = "detail"};

} // namespace tickscope
