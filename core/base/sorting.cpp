#include "base/sorting.h"

#include <hwy/contrib/sort/vqsort.h>

#include <bit>
#include <numeric>

namespace tickscope {

void sortNumbers(Column<std::int64_t>& numbers)
{
    hwy::Sorter()(numbers.begin(), numbers.size(), hwy::SortAscending());
}

Column<std::uint64_t> stableOrderOf(Column<std::int64_t> keys)
{
    Column<std::uint64_t> order;
    order.extend(keys.size());
    std::iota(order.begin(), order.end(), 0);
    if (std::ranges::is_sorted(keys))
        return order;

    // With its index in the low bits, each key is a plain number that vector instructions can sort. At a million items,
    // that leaves room for five hours of nanoseconds.
    constexpr std::size_t fewestForVectors = 256;
    const auto [least, most] = std::ranges::minmax(keys);
    const auto indexBits = int(std::bit_width(keys.size()));
    const bool fitsWord = std::countl_zero(std::uint64_t(most) - std::uint64_t(least)) >= indexBits;
    if (!fitsWord || keys.size() < fewestForVectors) {
        std::ranges::stable_sort(order, {}, [&](std::uint64_t index) { return keys[index]; });
        return order;
    }

    for (std::size_t index = 0; index < keys.size(); ++index)
        order[index] |= std::uint64_t(keys[index] - least) << indexBits;
    hwy::Sorter()(order.begin(), order.size(), hwy::SortAscending());
    for (std::uint64_t& entry : order)
        entry &= (std::uint64_t{1} << indexBits) - 1;
    return order;
}

} // namespace tickscope
