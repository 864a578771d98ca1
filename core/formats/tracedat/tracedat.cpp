#include "base/parallel.h"
#include "base/text.h"
#include "formats/format.h"
#include "formats/kernelloader.h"
#include "formats/tracedat/pagebatch.h"

#include <fmt/format.h>

#include <memory>
#include <string_view>
#include <utility>
#include <vector>

namespace tickscope {

using namespace tracedat;

namespace {

/// A file's batches of pages, for KernelLoader::addInParallel().
class PageBatches {
public:
    using Piece = PageBatch;

    PageBatches(Recording& recording, const ReadRequest& request, NameTable& names, Progress& progress)
        : m_recording(recording)
        , m_names(names)
        , m_progress(progress)
        , m_usesFastPath(request.usesFastPath)
        , m_batcher(recording, request.chunkBytes / 2, m_damage)
    {
    }

    bool next(PageBatch& pages)
    {
        m_progress.report(m_batcher.bytesRead(), m_recording.dat.file->size());
        return m_batcher.next(pages);
    }

    Decoder makeDecoder() const { return {m_recording.printer, m_names, m_usesFastPath}; }
    void decode(Decoder& decoder, const PageBatch& pages, EventBatch& batch) const
    {
        mergeBatch(m_recording, pages, decoder, batch);
    }
    static void review(const PageBatch&, const EventBatch&) {}

    /// Once all pages are read: what a CPU did after its pages end is unknown, not more of the same.
    EventBatch lossesAtEnd() const
    {
        EventBatch batch{.problems = m_damage};
        std::vector<kernel::CpuId> stoppedCpus = m_batcher.cutCpus();
        for (const auto& [cpu, count] : m_recording.dat.droppedEvents) {
            const std::string message =
                fmt::format("{} events were dropped on cpu{}, as its buffer was full", count, cpu);
            batch.problems.note(problem::lostEvents, 0, message);
            stoppedCpus.push_back(kernel::CpuId(cpu));
        }
        for (const kernel::CpuId cpu : stoppedCpus)
            batch.events.push_back({.context = {.cpu = cpu}, .payload = kernel::LostEvents{}});
        return batch;
    }

private:
    Recording& m_recording;
    NameTable& m_names;
    Progress& m_progress;
    bool m_usesFastPath;
    ProblemLog m_damage;
    PageBatcher m_batcher;
};

void setClock(Clock& clock, const Options& options, TraceBuilder& trace)
{
    if (!clock.countsTicks())
        return;
    if (const auto hertz = options.hertz(clockHzOption))
        clock.setRate(*hertz);
    else
        trace.draft().unit = TimeUnit::Ticks;
}

void addFacts(const DatFile& dat, TraceBuilder& trace)
{
    const std::string_view byteOrder = dat.isBigEndian ? "big" : "little";
    trace.addFact("version", fmt::format("{}, {}-bit, {}-endian", dat.version, 8 * dat.longSize, byteOrder));
    if (!dat.uname.empty())
        trace.addFact("kernel", dat.uname);
    if (!dat.clock.empty() && trace.draft().unit != TimeUnit::Ticks)
        trace.addFact("clock", dat.clock);
    if (!dat.timeShift.cpus.empty())
        trace.addFact("guest", "its times were moved to the host's clock");
}

/// Nothing in the file relates two clocks, so whatever spans two buffers has a wrong length.
void noteMixedClocks(const DatFile& dat, ProblemLog& problems)
{
    constexpr ProblemKind mixedClocks{"mixed-clocks"};
    if (dat.clocksOfBuffers.size() > 1)
        problems.noteLoss({mixedClocks, Loss::Anywhere()},
                          fmt::format("its buffers have different clocks ({}), so their events may be out of place",
                                      excerpt(fmt::format("{}", fmt::join(dat.clocksOfBuffers, ", ")))));
}

void read(Input& input, const ReadRequest& request, TraceBuilder& trace)
{
    const auto file = input.wholeContent();
    const auto readAll = [&](KernelLoader& loader) {
        const auto recording = std::make_shared<Recording>(readDatFile(file, input.path(), trace.problems()));
        setClock(recording->clock, request.options, trace);
        addFacts(recording->dat, trace);
        noteMixedClocks(recording->dat, trace.problems());
        const std::string& uname = recording->dat.uname;
        loader.records().architecture = uname.substr(uname.rfind(' ') + 1);

        PageBatches pages(*recording, request, trace.names(), input.progress());
        loader.addInParallel(pages, request.threads != 0 ? request.threads : usableCores());
        EventBatch losses = pages.lossesAtEnd();
        loader.add(losses);
        loader.finish();
        if (input.keepsContent())
            trace.draft().source = makeSource(recording);
    };

    // The file is read by offset, so there is nothing to rewind.
    loadKernelTrace(trace, request.symbols.get(), readAll, [] {});
}

} // namespace

extern const Format traceDatFormat{.name = "trace.dat",
                                   .title = "trace.dat",
                                   .expects = "the pages of at least one CPU",
                                   .recognises = [](std::string_view head) { return head.starts_with(magic); },
                                   .read = read,
                                   .options = {&clockHzOption, &symbolsOption},
                                   .isInOrderOfTime = false,
                                   .fileNames = {"*.dat"}};

} // namespace tickscope
