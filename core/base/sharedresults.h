#pragma once

#include <memory>
#include <mutex>
#include <vector>

namespace tickscope {

/// Lets several analyses share a costly result for as long as any of them holds it. A result must keep alive
/// whatever its key points to.
template <typename Key, typename Result>
class SharedResults {
public:
    template <typename Compute>
    std::shared_ptr<const Result> get(const Key& key, Compute compute)
    {
        std::unique_lock lock(m_mutex);
        std::erase_if(m_entries, [](const auto& entry) { return entry.second.expired(); });
        for (const auto& [known, held] : m_entries) {
            if (known != key)
                continue;
            if (auto result = held.lock())
                return result;
        }

        lock.unlock();
        std::shared_ptr<const Result> result = compute();
        lock.lock();
        m_entries.emplace_back(key, result);
        return result;
    }

private:
    std::mutex m_mutex;
    std::vector<std::pair<Key, std::weak_ptr<const Result>>> m_entries;
};

} // namespace tickscope
