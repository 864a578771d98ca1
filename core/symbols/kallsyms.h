#pragma once

#include <cstdint>
#include <mutex>
#include <optional>
#include <string_view>
#include <vector>

namespace tickscope {

/// The kernel's functions by address, from a copy of /proc/kallsyms. Any thread may ask.
class Kallsyms {
public:
    /// The text must outlive this. It is read at the first question: many traces need no symbol, and reading them all
    /// takes as long as 100,000 events.
    explicit Kallsyms(std::string_view text)
        : m_text(text)
    {
    }

    struct Location {
        std::string_view function;
        std::uint64_t offset = 0;
    };

    std::optional<Location> locate(std::uint64_t address) const;

    /// Whether the address is past the kernel's own code, where its modules are.
    bool isInModule(std::uint64_t address) const;

private:
    struct Symbol {
        std::uint64_t start = 0;
        std::string_view name;
    };

    void readOnce() const;
    void read() const;

    std::string_view m_text;
    mutable std::once_flag m_hasRead;
    mutable std::vector<Symbol> m_symbols;
    mutable std::optional<std::uint64_t> m_kernelEnd;
};

} // namespace tickscope
