#pragma once

#include <atomic>
#include <filesystem>
#include <string>

namespace tickscope {

/// The name of a file that is being written, beside the one that it will replace. Whatever has that name is removed
/// with this object, or by a signal that ends the program.
class Draft {
public:
    explicit Draft(const std::filesystem::path& folder);
    Draft(const Draft&) = delete;
    Draft& operator=(const Draft&) = delete;
    ~Draft();

    const char* path() const { return m_path.c_str(); }

    /// Call once, as the program starts. It handles SIGINT, SIGTERM and SIGHUP, unless they are ignored.
    static void removeAllOnSignals();

private:
    std::string m_path;
    std::atomic<const char*>* m_slot = nullptr;
};

} // namespace tickscope
