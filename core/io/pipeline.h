#pragma once

#include "model/parallel.h"

#include <condition_variable>
#include <mutex>
#include <vector>

namespace tickscope {

/// Runs pieces of work through three stages on several threads:
///  - `take(piece)` fetches the next piece, or returns false; one thread at a time;
///  - `process(worker, piece)` runs beside the other threads, each with its own worker;
///  - `commit(piece)` runs alone, in the order in which the pieces were taken.
/// The first thread commits whenever it can and the others only when they have nothing else to do, so what is being
/// built stays in one core's cache. No thread waits while there is work.
template <typename Piece, typename MakeWorker, typename Take, typename Process, typename Commit>
void runPipeline(unsigned threads, MakeWorker makeWorker, Take take, Process process, Commit commit)
{
    struct Slot {
        Piece piece;
        bool isProcessed = false;
    };

    std::vector<Slot> slots(threads == 1 ? 1 : 3 * threads);
    std::mutex mutex;
    std::condition_variable changed;
    std::size_t taken = 0;
    std::size_t committed = 0;
    bool isTaking = false;
    bool isCommitting = false;
    bool isExhausted = false;
    bool hasFailed = false;

    const auto mayCommit = [&] { return !isCommitting && slots[committed % slots.size()].isProcessed; };
    const auto mayTake = [&] { return !isTaking && !isExhausted && taken - committed < slots.size(); };
    const auto isOver = [&] { return hasFailed || (isExhausted && committed == taken); };
    const auto unlocked = [&](std::unique_lock<std::mutex>& lock, auto step) {
        lock.unlock();
        changed.notify_all();
        step();
        lock.lock();
    };

    const auto work = [&](unsigned thread) {
        auto worker = makeWorker();
        std::unique_lock lock(mutex);
        while (!isOver()) {
            if (mayCommit() && (thread == 0 || !mayTake())) {
                Slot& slot = slots[committed % slots.size()];
                isCommitting = true;
                unlocked(lock, [&] { commit(slot.piece); });
                isCommitting = slot.isProcessed = false;
                ++committed;
            } else if (mayTake()) {
                Slot& slot = slots[taken % slots.size()];
                bool isThere = false;
                isTaking = true;
                unlocked(lock, [&] { isThere = take(slot.piece); });
                isTaking = false;
                isExhausted = !isThere;
                if (isThere) {
                    ++taken;
                    unlocked(lock, [&] { process(worker, slot.piece); });
                    slot.isProcessed = true;
                }

            } else {
                changed.wait(lock);
            }
        }
        changed.notify_all();
    };

    runOnThreads(threads, [&](unsigned thread) {
        try {
            work(thread);
        } catch (...) {
            const std::scoped_lock lock(mutex);
            hasFailed = true;
            changed.notify_all();
            throw;
        }
    });
}

} // namespace tickscope
