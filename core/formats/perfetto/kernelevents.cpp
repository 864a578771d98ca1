#include "formats/perfetto/kernelevents.h"

#include "formats/kernelloader.h"
#include "formats/perfetto/bundledecoder.h"
#include "formats/streammerger.h"

#include <algorithm>
#include <utility>

namespace tickscope::perfetto {

using namespace kernel;

namespace {

/// One bundle's events, as a stream to merge.
struct BundleStream {
    /// Its index among the recording's bundles, which is also its rank.
    std::size_t bundle = 0;
    std::vector<Event> events;
    std::size_t next = 0;

    bool hasEvent() const { return next < events.size(); }
    Nanos stamp() const { return events[next].time; }
};

/// A file's bundles in order of their starts, for KernelLoader::addInParallel(). However far apart they are in the
/// file, only those that overlap in time are in memory together.
class BundleSource {
public:
    struct Piece {
        std::vector<std::unique_ptr<BundleStream>> streams;
        /// The start of the next piece's first bundle. Unset for the last piece.
        std::optional<Nanos> horizon;
    };

    BundleSource(Recording& recording, const ReadRequest& request, Input& input, NameTable& names)
        : m_recording(recording)
        , m_request(request)
        , m_input(input)
        , m_names(names)
    {
        for (std::size_t index = 0; index < recording.bundles.size(); ++index)
            m_order.emplace_back(recording.startOf(recording.bundles[index]), index);
        std::ranges::sort(m_order);
        recording.occupants.clear();
    }

    bool next(Piece& piece)
    {
        // A packed event is several times shorter than its line of text.
        const std::size_t wantedBytes = m_request.chunkBytes / 4;
        // The survey was the first half of the work.
        m_input.progress().report(m_order.size() + m_taken, 2 * m_order.size());
        piece.streams.clear();
        for (std::size_t bytes = 0; bytes <= wantedBytes && m_taken < m_order.size(); ++m_taken) {
            const std::size_t index = m_order[m_taken].second;
            piece.streams.push_back(std::make_unique<BundleStream>(BundleStream{index}));
            bytes += m_recording.bundles[index].packet.size;
        }
        piece.horizon = m_taken < m_order.size() ? std::optional(m_order[m_taken].first) : std::nullopt;
        return !piece.streams.empty();
    }

    BundleDecoder makeDecoder() const { return {m_recording, m_names, m_request.usesFastPath}; }

    void decode(BundleDecoder& decoder, Piece& piece, EventBatch& batch) const
    {
        Faults faults(m_recording.content, batch.problems);
        for (const auto& stream : piece.streams)
            stream->events = decoder.decode(m_recording.bundles[stream->bundle], faults);
    }

    void review(Piece& piece, EventBatch& batch)
    {
        for (auto& stream : piece.streams) {
            const std::size_t rank = stream->bundle;
            m_merger.add(std::move(stream), rank);
        }
        m_merger.takeBefore(piece.horizon, [&](BundleStream& stream) { take(stream, batch); });
    }

private:
    struct CpuState {
        Occupant occupant;
        /// The bundle of its last event.
        std::optional<std::size_t> bundle;
    };

    void take(BundleStream& stream, EventBatch& batch)
    {
        Event& event = batch.events.emplace_back(stream.events[stream.next]);
        ++stream.next;

        CpuState& cpu = m_cpus[event.context.cpu];
        if (std::holds_alternative<LostEvents>(event.payload)) [[unlikely]] {
            cpu.bundle.reset();
        } else if (cpu.bundle != stream.bundle) [[unlikely]] {
            cpu.bundle = stream.bundle;
            if (m_input.keepsContent())
                m_recording.occupants.emplace(event.place, cpu.occupant);
        }
        cpu.occupant.follow(event);
    }

    Recording& m_recording;
    const ReadRequest& m_request;
    Input& m_input;
    NameTable& m_names;

    /// Each bundle's start and index.
    std::vector<std::pair<Nanos, std::size_t>> m_order;
    std::size_t m_taken = 0;
    StreamMerger<BundleStream> m_merger;
    StateTable<CpuState> m_cpus;
};

/// The source's memory is free again before the tracks are finished, which is when a load needs the most.
void addBundles(KernelLoader& loader, BundleSource source, unsigned threads)
{
    loader.addInParallel(source, threads);
}

std::vector<KnownTask> knownTasks(const Descriptors& descriptors, NameTable& names)
{
    std::vector<KnownTask> tasks;
    for (const auto& [tid, thread] : descriptors.tree())
        tasks.push_back(
            {EventPid(tid), EventPid(thread.tgid), names.intern(descriptors.threadName({thread.tgid, tid}))});
    for (const auto& [thread, name] : descriptors.threadNames())
        tasks.push_back({EventPid(thread.tid.value_or(0)), EventPid(thread.pid.value_or(0)), names.intern(name)});
    return tasks;
}

} // namespace

std::unique_ptr<ProcessRows> makeProcessRows(const Recording& recording, TraceBuilder& trace)
{
    auto processes = std::make_unique<ProcessRows>(trace);
    for (const auto& [pid, name] : recording.descriptors.processNames())
        processes->suggestName(pid, name);
    return processes;
}

std::unique_ptr<ProcessRows> loadBundles(Recording& recording, const ReadRequest& request, Input& input,
                                         TraceBuilder& trace)
{
    std::unique_ptr<ProcessRows> processes;
    const auto readAll = [&](KernelLoader& loader) {
        loader.records().architecture = recording.architecture;
        addBundles(loader, BundleSource(recording, request, input, trace.names()), threadsFor(input, request));

        EventBatch losses;
        for (const CpuId cpu : recording.cpusInGap)
            losses.events.push_back({.context = {.cpu = cpu}, .payload = LostEvents{}});
        loader.add(losses);

        processes = makeProcessRows(recording, trace);
        loader.finish(knownTasks(recording.descriptors, trace.names()), processes.get());
    };

    // Bundles are read by their addresses, so there is nothing to rewind.
    loadKernelTrace(trace, nullptr, readAll, [] {});
    return processes;
}

} // namespace tickscope::perfetto
