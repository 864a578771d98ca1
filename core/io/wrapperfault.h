#pragma once

#include <cstdint>
#include <string>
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
};

using WrapperFaults = std::vector<WrapperFault>;

} // namespace tickscope
