#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

namespace tickscope {

/// Something that was wrong with a file's compression or its archive, and that reading went on from or stopped at.
struct WrapperFault {
    enum class Kind : std::uint8_t { Damage, TrailingData };

    /// Which of the content may be missing or wrong.
    enum class Lost : std::uint8_t { Nothing, Rest, Anything };

    Kind kind = Kind::Damage;
    Lost lost = Lost::Anything;
    std::string message;

    bool operator==(const WrapperFault&) const = default;
};

using WrapperFaults = std::vector<WrapperFault>;

/// An archive is read twice, to list it and then for its trace, and both readings may come to the same fault.
inline void addFaultOnce(WrapperFaults& faults, WrapperFault fault)
{
    if (std::ranges::find(faults, fault) == faults.end())
        faults.push_back(std::move(fault));
}

} // namespace tickscope
