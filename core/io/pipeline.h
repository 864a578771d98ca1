#pragma once

#include "model/parallel.h"

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <thread>

namespace tickscope {

/// Runs pieces of work through three stages on several threads. Each thread makes a worker, and then repeats:
///  - `take(worker)` fetches the next piece, or returns false; one thread at a time;
///  - `process(worker)` runs beside the other threads;
///  - `commit(worker)` runs alone, in the order in which the pieces were taken.
/// A piece stays on one core, in its cache, and the threads fall into step so that they seldom wait.
template <typename MakeWorker, typename Take, typename Process, typename Commit>
void runPipeline(unsigned threads, MakeWorker makeWorker, Take take, Process process, Commit commit)
{
    std::mutex takeMutex;
    std::mutex turnMutex;
    std::condition_variable turnChanged;
    std::size_t taken = 0;
    bool exhausted = false;
    std::atomic<std::size_t> turn = 0;
    std::atomic<bool> failed = false;

    const auto announce = [&](auto change) {
        const std::scoped_lock lock(turnMutex);
        change();
        turnChanged.notify_all();
    };
    const auto awaitTurn = [&](std::size_t piece) {
        const auto isDue = [&] { return turn == piece || failed; };
        // A turn is usually microseconds away, and waking a sleeping thread takes longer than that.
        for (int spin = 0; spin < 500 && !isDue(); ++spin)
            std::this_thread::yield();
        std::unique_lock lock(turnMutex);
        turnChanged.wait(lock, isDue);
        return !failed;
    };

    runOnThreads(threads, [&](unsigned) {
        try {
            auto worker = makeWorker();
            for (;;) {
                std::unique_lock lock(takeMutex);
                if (exhausted || failed)
                    return;
                exhausted = true; // and stays so if take() throws
                if (!take(worker))
                    return;
                exhausted = false;
                const std::size_t piece = taken++;
                lock.unlock();

                process(worker);
                if (!awaitTurn(piece))
                    return;
                commit(worker);
                announce([&] { ++turn; });
            }
        } catch (...) {
            announce([&] { failed = true; });
            throw;
        }
    });
}

} // namespace tickscope
