#pragma once

#include "model/parallel.h"

#include <array>
#include <condition_variable>
#include <deque>
#include <mutex>

namespace tickscope {

/// Runs pieces of work through three stages on several threads:
///  - `take(piece)` fetches the next piece, or returns false; one thread at a time;
///  - `process(worker, piece)` runs beside the other threads, each with its own worker;
///  - `commit(piece)` runs alone, in the order in which the pieces were taken.
/// A piece stays with the thread that took it, as moving it to another core's cache can cost more than making it.
/// While it waits for its turn to commit, that thread works on a further piece.
template <typename Piece, typename MakeWorker, typename Take, typename Process, typename Commit>
void runPipeline(unsigned threads, MakeWorker makeWorker, Take take, Process process, Commit commit)
{
    constexpr std::size_t piecesPerThread = 2;
    std::mutex mutex;
    std::condition_variable changed;
    std::size_t taken = 0;
    std::size_t committed = 0;
    bool isTaking = false;
    bool isExhausted = false;
    bool hasFailed = false;

    const auto work = [&] {
        auto worker = makeWorker();
        std::array<Piece, piecesPerThread> pieces;
        // This thread's pieces that are not committed yet: each one's number, and where it is.
        std::deque<std::pair<std::size_t, Piece*>> held;
        std::unique_lock lock(mutex);
        const auto unlocked = [&](auto step) {
            lock.unlock();
            changed.notify_all();
            step();
            lock.lock();
        };

        while (!hasFailed && !(isExhausted && held.empty())) {
            if (!held.empty() && held.front().first == committed) {
                unlocked([&] { commit(*held.front().second); });
                held.pop_front();
                ++committed;
                changed.notify_all();
            } else if (!isTaking && !isExhausted && held.size() < piecesPerThread) {
                Piece& piece = pieces[!held.empty() && held.front().second == pieces.data() ? 1 : 0];
                bool isThere = false;
                isTaking = true;
                unlocked([&] { isThere = take(piece); });
                isTaking = false;
                isExhausted = !isThere;
                if (isThere) {
                    held.emplace_back(taken++, &piece);
                    unlocked([&] { process(worker, piece); });
                }
            } else {
                changed.wait(lock);
            }
        }
        changed.notify_all();
    };

    runOnThreads(threads, [&](unsigned) {
        try {
            work();
        } catch (...) {
            const std::scoped_lock lock(mutex);
            hasFailed = true;
            changed.notify_all();
            throw;
        }
    });
}

} // namespace tickscope
