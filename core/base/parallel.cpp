#include "base/parallel.h"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <mutex>
#include <system_error>
#include <thread>
#include <vector>

namespace tickscope {

unsigned usableCores()
{
    constexpr int mostUsefulCores = 6;
    cpu_set_t cpus;
    const int count = sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? CPU_COUNT(&cpus) : 1;
    return unsigned(std::clamp(count, 1, mostUsefulCores));
}

void runOnThreads(unsigned count, const std::function<void(unsigned)>& work)
{
    std::mutex mutex;
    std::exception_ptr failure;
    const auto guarded = [&](unsigned worker) {
        try {
            work(worker);
        } catch (...) {
            const std::scoped_lock lock(mutex);
            if (!failure)
                failure = std::current_exception();
        }
    };
    {
        std::vector<std::jthread> threads;
        try {
            for (unsigned worker = 1; worker < count; ++worker)
                threads.emplace_back(guarded, worker);
        } catch (const std::system_error&) {
            // Under a limit on threads or memory, those that did start do all the work.
        }
        guarded(0);
    }
    if (failure)
        std::rethrow_exception(failure);
}

void forEachInParallel(std::size_t count, std::size_t items, const std::function<void(std::size_t)>& task)
{
    constexpr std::size_t fewestItemsForThreads = 20'000;
    const unsigned threads = items < fewestItemsForThreads ? 1 : usableCores();

    // Where there are very many tasks, most are tiny, and the threads would spend their time on the counter.
    constexpr std::size_t mostTurns = 8192;
    const std::size_t tasksPerTurn = 1 + count / mostTurns;
    std::atomic<std::size_t> next = 0;
    runOnThreads(threads, [&](unsigned) {
        for (std::size_t first = next.fetch_add(tasksPerTurn); first < count; first = next.fetch_add(tasksPerTurn)) {
            for (std::size_t index = first; index < std::min(count, first + tasksPerTurn); ++index)
                task(index);
        }
    });
}

} // namespace tickscope
