#pragma once

#include "formats/stackcollector.h"
#include "io/pipeline.h"
#include "model/tracebuilder.h"
#include "trackers/system/kernelbuilder.h"
#include "trackers/system/sequencer.h"

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

namespace tickscope {

/// What a part of a file held. If it has lines, they are counted from 1.
struct EventBatch {
    std::vector<kernel::Event> events;
    FrameBatch frames;
    ProblemLog problems;
    LineTally lines;
};

/// Takes the events of any kernel format, in the file's order, and makes a trace of them. It is the only code between
/// a format and the trackers that knows about threads.
class KernelLoader {
public:
    /// `symbols` name the frames that the file does not, and may be null.
    KernelLoader(TraceBuilder& trace, std::optional<kernel::Hindsight> hindsight, const Symbols* symbols = nullptr)
        : m_trace(trace)
        , m_sequencer(std::move(hindsight))
        , m_stacks(trace, symbols)
        , m_builder(trace)
    {
    }

    kernel::Records& records() { return m_builder.records(); }

    /// Call before any event is added. They are in kilohertz.
    void setFirstFrequencies(std::map<kernel::CpuId, std::uint32_t> frequencies)
    {
        m_builder.power().setFirstFrequencies(std::move(frequencies));
    }

    /// For a file that will have to be read twice. The first reading then folds nothing.
    void expectHindsight() { m_sequencer.expectHindsight(); }

    /// Leaves the batch empty.
    void add(EventBatch& batch);

    /// Decodes a file's pieces on several threads, and folds each while later ones are decoded. The source has:
    ///  - `bool next(Piece&)`, which fetches the next piece, on one thread at a time;
    ///  - `makeDecoder()`, which makes what one thread needs to decode;
    ///  - `decode(decoder, piece, batch)`, which fills an empty batch, on any thread;
    ///  - `review(piece, batch)`, which sees the batches in order, one at a time, and may change them.
    template <typename Source>
    void addInParallel(Source& source, unsigned threads)
    {
        struct Work {
            typename Source::Piece piece;
            EventBatch batch;
            Sorted sorted;
        };

        const auto makeDecoder = [&] { return source.makeDecoder(); };
        const auto fetch = [&](Work& work) { return source.next(work.piece); };
        const auto decode = [&](auto& decoder, Work& work) { source.decode(decoder, work.piece, work.batch); };

        // The two steps share no state, so one batch's first can run beside an earlier one's second.
        const auto firstStep = [&](Work& work) {
            source.review(work.piece, work.batch);
            work.sorted = sort(work.batch);
            indexAndFoldPower(work.sorted);
        };
        const auto secondStep = [&](Work& work) { foldScheduling(work.batch, work.sorted); };
        runPipeline<Work>(threads, PieceSupply{makeDecoder, fetch, decode}, {firstStep, secondStep});
    }

    /// `tasks` fill in what the events do not say of their threads.
    /// With `processes`, rows stand beneath their processes.
    void finish(std::span<const kernel::KnownTask> tasks = {}, ProcessRows* processes = nullptr);

    /// After finish(). If it is set, the trace is unfinished, and a loader with this hindsight must make it anew.
    std::optional<kernel::Hindsight> takeHindsight() { return std::move(m_hindsight); }

private:
    struct Sorted {
        kernel::OrderedEvents events;
        ProblemLog problems;
        bool isWorthFolding = true;
    };

    Sorted sort(EventBatch& batch);
    void indexAndFoldPower(const Sorted& sorted);
    void foldScheduling(EventBatch& batch, const Sorted& sorted);

    TraceBuilder& m_trace;
    kernel::Sequencer m_sequencer;
    std::uint64_t m_linesSorted = 0;
    StackCollector m_stacks;
    kernel::KernelBuilder m_builder;
    std::uint64_t m_linesFolded = 0;
    std::optional<kernel::Hindsight> m_hindsight;
};

/// Calls `read`, which gives the loader all of a file and finishes it. Most files can be folded as they come. If this
/// one needs hindsight, it calls `rewind`, and then `read` again with an empty trace.
void loadKernelTrace(TraceBuilder& trace, const Symbols* symbols, const std::function<void(KernelLoader&)>& read,
                     const std::function<void()>& rewind);

/// Adds all of a kernel's events to a trace that has other rows too, and so cannot be made anew.
void loadKernelEvents(TraceBuilder& trace, EventBatch batch, std::span<const kernel::KnownTask> tasks);

} // namespace tickscope
