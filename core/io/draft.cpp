#include "io/draft.h"

#include "base/errors.h"

#include <fmt/format.h>

#include <array>
#include <csignal>

#include <unistd.h>

namespace tickscope {

namespace {

/// A signal handler may take no lock, so the paths are in a fixed table.
std::array<std::atomic<const char*>, 64> openDrafts;

void removeDraftsAndEnd(int signal)
{
    for (const std::atomic<const char*>& slot : openDrafts) {
        if (const char* path = slot)
            unlink(path);
    }
    // The handler has been reset, so the parent sees which signal it was.
    raise(signal);
}

} // namespace

Draft::Draft(const std::filesystem::path& folder)
{
    static std::atomic<unsigned> serial = 0;
    m_path = folder / fmt::format(".tickscope-{}-{}.tmp", getpid(), serial++);
    for (std::atomic<const char*>& slot : openDrafts) {
        if (const char* unused = nullptr; slot.compare_exchange_strong(unused, path())) {
            m_slot = &slot;
            return;
        }
    }
    throw FileError(fmt::format("more than {} files are being written at once", openDrafts.size()));
}

Draft::~Draft()
{
    unlink(path());
    *m_slot = nullptr;
}

void Draft::removeAllOnSignals()
{
    for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
        struct sigaction action {};
        if (sigaction(signal, nullptr, &action) != 0 || action.sa_handler == SIG_IGN)
            continue;
        action.sa_handler = removeDraftsAndEnd;
        action.sa_flags = int(SA_RESETHAND);
        sigaction(signal, &action, nullptr);
    }
}

} // namespace tickscope
