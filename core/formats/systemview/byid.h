#pragma once

#include <cstdint>
#include <optional>
#include <unordered_map>
#include <vector>

namespace tickscope::systemview {

/// What is worked out once for each id. The small ids, which are nearly all, need no search.
template <typename Value>
class ById {
public:
    template <typename Make>
    const Value& get(std::uint64_t id, Make make)
    {
        std::optional<Value>& known = id < m_small.size() ? m_small[id] : m_large[id];
        if (!known) [[unlikely]]
            return known.emplace(make());
        return *known;
    }

private:
    std::vector<std::optional<Value>> m_small = std::vector<std::optional<Value>>(1024);
    std::unordered_map<std::uint64_t, std::optional<Value>> m_large;
};

} // namespace tickscope::systemview
