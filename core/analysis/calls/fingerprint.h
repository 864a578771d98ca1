#pragma once

#include <cstdint>
#include <string_view>

/// The number that stands for a shape or a path of calls which is too long to print. Tables show it, and budgets and
/// saved reports match rows by it, so its arithmetic is part of their format and must never change.
namespace tickscope::fingerprint {

std::uint64_t ofName(std::string_view name);

/// The fingerprint of something that is made of `first`, and then of `second`.
std::uint64_t combine(std::uint64_t first, std::uint64_t second);

} // namespace tickscope::fingerprint
