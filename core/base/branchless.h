#pragma once

#include <concepts>

namespace tickscope {

/// `first` if the condition holds, and else `second`. It is for a loop in which a branch would go either way at random.
template <std::integral Number>
constexpr Number choose(bool condition, Number first, Number second)
{
    return second ^ ((first ^ second) & (Number(0) - Number(condition)));
}

} // namespace tickscope
