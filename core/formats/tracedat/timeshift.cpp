#include "formats/tracedat/timeshift.h"

#include "base/time.h"

#include <algorithm>
#include <iterator>

namespace tickscope::tracedat {

std::uint64_t TimeShift::applyOn(const std::vector<Correction>& corrections, std::uint64_t stamp) const
{
    if (corrections.empty())
        return stamp;
    if (corrections.size() == 1)
        return stamp + std::uint64_t(corrections.front().offset);

    // Before the first correction and after the last, the nearest two go on.
    const auto later = std::ranges::upper_bound(corrections.begin() + 1, corrections.end() - 1, std::int64_t(stamp), {},
                                                &Correction::time);
    const Correction& earlier = *std::prev(later);
    Wide offset = earlier.offset;
    if (interpolates) {
        const Wide between = Wide(later->time) - earlier.time;
        const Wide elapsed = saturate(Wide(stamp) - earlier.time);
        offset += (elapsed * saturate(Wide(later->offset) - earlier.offset) + between / 2) / between;
    }
    __extension__ using UnsignedWide = unsigned __int128;
    const auto scaled = std::uint64_t(UnsignedWide(stamp) * earlier.scaling >> (earlier.fractionBits & 63));
    return scaled + std::uint64_t(offset);
}

} // namespace tickscope::tracedat
