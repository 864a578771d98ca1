#pragma once

#include "table/analysis.h"

#include <cstdint>
#include <string>
#include <string_view>

namespace tickscope {

extern const OptionSpec archOption;

/// Names the numbers of raw_syscalls, by --arch or else by the architecture that a kernel trace gives.
class SyscallNames {
public:
    explicit SyscallNames(const Query& query);

    bool knowsArchitecture() const { return m_architecture != 0; }

    /// "read", for "NR 0" and for "read". Empty if the number is not known.
    std::string nameOf(std::string_view recorded) const;

    /// For people: that name, or else the recorded one.
    std::string titleOf(std::string_view recorded) const;

private:
    /// As libseccomp numbers them; 0 if it is not known.
    std::uint32_t m_architecture;
};

/// Whether it is a name like "NR 0".
bool isSyscallNumber(std::string_view recorded);

} // namespace tickscope
