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

/// What the threads of runPipeline() share. Each of them calls work().
template <typename Piece, typename Supply>
class Pipeline {
public:
    using Commits = std::vector<std::function<void(Piece&)>>;

    Pipeline(const Supply& supply, const Commits& commits)
        : m_supply(supply)
        , m_commits(commits)
        , m_committed(commits.size())
    {
    }

    /// Returns when this thread can do no more. If it throws, the other threads stop too.
    void work()
    {
        try {
            workUntilDone();
        } catch (...) {
            const std::scoped_lock lock(m_mutex);
            m_hasFailed = true;
            m_changed.notify_all();
            throw;
        }
    }

private:
    struct Slot {
        Piece piece;
        /// How many pieces were taken before this one.
        std::size_t number = 0;
        std::size_t commitsLeft = 0;

        bool isFree() const { return commitsLeft == 0; }
    };

    static constexpr std::size_t piecesPerThread = 3;
    using Slots = std::array<Slot, piecesPerThread>;
    using Lock = std::unique_lock<std::mutex>;

    void workUntilDone()
    {
        auto worker = m_supply.makeWorker();
        Slots slots;

        Lock lock(m_mutex);
        while (!isDone(slots)) {
            if (Slot* ready = oldestReady(slots)) {
                commit(*ready, lock);
            } else if (Slot* empty = slotToFill(slots)) {
                if (take(*empty, lock))
                    runUnlocked(lock, [&] { m_supply.process(worker, empty->piece); });
            } else {
                m_changed.wait(lock);
            }
        }
        m_changed.notify_all();
    }

    bool isDone(const Slots& slots) const
    {
        if (m_hasFailed)
            return true;
        return m_isExhausted && std::ranges::all_of(slots, &Slot::isFree);
    }

    std::size_t nextStage(const Slot& slot) const { return m_commits.size() - slot.commitsLeft; }

    /// Of the pieces whose turn it is to commit, the oldest goes first, as other threads may be waiting for it.
    Slot* oldestReady(Slots& slots) const
    {
        Slot* oldest = nullptr;
        for (Slot& slot : slots) {
            const bool hasTurn = !slot.isFree() && m_committed[nextStage(slot)] == slot.number;
            if (!hasTurn)
                continue;
            if (!oldest || slot.number < oldest->number)
                oldest = &slot;
        }
        return oldest;
    }

    /// Null if this thread has no room for a piece, or if none can be taken at the moment.
    Slot* slotToFill(Slots& slots) const
    {
        if (m_isTaking || m_isExhausted)
            return nullptr;
        const auto found = std::ranges::find_if(slots, &Slot::isFree);
        return found == slots.end() ? nullptr : &*found;
    }

    /// Returns whether there was a piece left to take.
    bool take(Slot& slot, Lock& lock)
    {
        bool hasPiece = false;
        m_isTaking = true;
        runUnlocked(lock, [&] { hasPiece = m_supply.take(slot.piece); });
        m_isTaking = false;
        if (!hasPiece) {
            m_isExhausted = true;
            return false;
        }

        slot.number = m_taken++;
        slot.commitsLeft = m_commits.size();
        return true;
    }

    void commit(Slot& slot, Lock& lock)
    {
        const std::size_t stage = nextStage(slot);
        --slot.commitsLeft;
        runUnlocked(lock, [&] { m_commits[stage](slot.piece); });
        ++m_committed[stage];
        m_changed.notify_all();
    }

    /// Wakes the other threads first, as what changed under the lock may have given them work.
    template <typename Step>
    void runUnlocked(Lock& lock, Step step)
    {
        lock.unlock();
        m_changed.notify_all();
        step();
        lock.lock();
    }

    const Supply& m_supply;
    const Commits& m_commits;

    /// Guards all the members below.
    std::mutex m_mutex;
    std::condition_variable m_changed;
    std::size_t m_taken = 0;
    /// How many pieces have been through each stage, which is also the number of the piece whose turn it is there.
    std::vector<std::size_t> m_committed;
    bool m_isTaking = false;
    bool m_isExhausted = false;
    bool m_hasFailed = false;
};

/// Runs pieces of work through stages on several threads. Once a piece is processed, each of `commits` in turn gets
/// it. A commit gets the pieces one at a time, in the order in which they were taken, and different commits run side
/// by side.
/// A piece stays with the thread that took it, as moving it to another core's cache can cost more than making it.
/// While it waits for its turn to commit, that thread works on a further piece.
template <typename Piece, typename MakeWorker, typename Take, typename Process>
void runPipeline(unsigned threads, const PieceSupply<MakeWorker, Take, Process>& supply,
                 const std::vector<std::function<void(Piece&)>>& commits)
{
    Pipeline<Piece, PieceSupply<MakeWorker, Take, Process>> pipeline(supply, commits);
    runOnThreads(threads, [&](unsigned) { pipeline.work(); });
}

} // namespace tickscope
