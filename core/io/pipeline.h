#pragma once

#include "base/parallel.h"

#include <algorithm>
#include <array>
#include <condition_variable>
#include <cstdint>
#include <functional>
#include <mutex>
#include <vector>

namespace tickscope {

/// How a pipeline comes by its pieces of work.
template <typename MakeWorker, typename Take, typename Process>
struct PieceSupply {
    /// Makes what one thread needs to process pieces.
    MakeWorker makeWorker;

    /// `take(piece)` fetches the next piece, or returns false. It runs on one thread at a time.
    Take take;

    /// `process(worker, piece)` runs beside the other threads.
    Process process;
};

template <typename MakeWorker, typename Take, typename Process>
PieceSupply(MakeWorker, Take, Process) -> PieceSupply<MakeWorker, Take, Process>;

/// Runs pieces of work through stages on several threads. Once a piece is processed, each of `commits` in turn gets
/// it. A commit gets the pieces one at a time, in the order in which they were taken, and different commits run side
/// by side.
/// A piece stays with the thread that took it, as moving it to another core's cache can cost more than making it.
/// While it waits for its turn to commit, that thread works on a further piece.
template <typename Piece, typename MakeWorker, typename Take, typename Process>
void runPipeline(unsigned threads, const PieceSupply<MakeWorker, Take, Process>& supply,
                 const std::vector<std::function<void(Piece&)>>& commits)
{
    struct Slot {
        Piece piece;
        std::size_t number = 0;
        /// The slot is free once it has none left.
        std::size_t commitsLeft = 0;
    };

    constexpr std::size_t piecesPerThread = 3;
    std::mutex mutex;
    std::condition_variable changed;
    std::size_t taken = 0;
    std::vector<std::size_t> committed(commits.size());
    bool isTaking = false;
    bool isExhausted = false;
    bool hasFailed = false;

    const auto work = [&] {
        auto worker = supply.makeWorker();
        std::array<Slot, piecesPerThread> slots;
        const auto isFree = [](const Slot& slot) { return slot.commitsLeft == 0; };
        const auto hasTurn = [&](const Slot& slot) {
            return !isFree(slot) && committed[commits.size() - slot.commitsLeft] == slot.number;
        };
        std::unique_lock lock(mutex);
        const auto unlocked = [&](auto step) {
            lock.unlock();
            changed.notify_all();
            step();
            lock.lock();
        };

        while (!hasFailed && !(isExhausted && std::ranges::all_of(slots, isFree))) {
            // The oldest first, as the others may be waiting for it.
            Slot& ready = *std::ranges::min_element(
                slots, {}, [&](const Slot& slot) { return hasTurn(slot) ? slot.number : SIZE_MAX; });
            const auto free = std::ranges::find_if(slots, isFree);
            if (hasTurn(ready)) {
                const std::size_t stage = commits.size() - ready.commitsLeft--;
                unlocked([&] { commits[stage](ready.piece); });
                ++committed[stage];
                changed.notify_all();
            } else if (!isTaking && !isExhausted && free != slots.end()) {
                bool isThere = false;
                isTaking = true;
                unlocked([&] { isThere = supply.take(free->piece); });
                isTaking = false;
                isExhausted = !isThere;
                if (isThere) {
                    free->number = taken++;
                    free->commitsLeft = commits.size();
                    unlocked([&] { supply.process(worker, free->piece); });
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
