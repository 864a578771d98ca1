#pragma once

#include "analysis/events/eventtypes.h"

#include <string>
#include <string_view>
#include <vector>

/// Guesses which events make a pair, for the user to confirm.
namespace tickscope {

struct LikelyPair {
    std::string begin;

    /// Empty if no name suggests one.
    std::string end;
};

/// The event may be either end.
LikelyPair findLikelyPair(const TypeCatalog& catalog, std::string_view event);

std::vector<std::string> sharedFields(const TypeSample& begin, const TypeSample& end);

/// The shared field that tells most pairs apart. Empty where the thread is the likelier key.
std::string findLikelyKey(const TypeSample& begin, const TypeSample& end);

} // namespace tickscope
