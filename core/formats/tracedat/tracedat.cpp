#include "formats/format.h"
#include "formats/tracedat/merger.h"
#include "io/pipeline.h"
#include "trackers/system/sequencer.h"

#include <fmt/format.h>

#include <memory>
#include <string_view>
#include <utility>
#include <vector>

namespace tickscope {

using namespace tracedat;

namespace {

std::unique_ptr<Trace> readOnce(const std::shared_ptr<const File>& file, Input& input, const ReadRequest& request,
                                bool holdsAll)
{
    auto trace = std::make_unique<Trace>();
    const auto recording = std::make_shared<Recording>(readDatFile(file, input.path(), trace->problems));
    const DatFile& dat = recording->dat;
    if (const auto hertz = request.options.hertz(clockHzOption); recording->printer.countsTicks() && hertz)
        recording->printer.setClockRate(*hertz);
    else if (recording->printer.countsTicks())
        trace->unit = TimeUnit::Ticks;
    trace->facts.push_back({"version", fmt::format("{}, {}-bit, {}-endian", dat.version, 8 * dat.longSize,
                                                   dat.isBigEndian ? "big" : "little")});
    if (!dat.uname.empty())
        trace->facts.push_back({"kernel", dat.uname});
    if (!dat.clock.empty() && trace->unit != TimeUnit::Ticks)
        trace->facts.push_back({"clock", dat.clock});

    if (!dat.timeShift.cpus.empty())
        trace->facts.push_back({"guest", "its times were moved to the host's clock"});

    struct Piece {
        Stretch stretch;
        std::vector<kernel::Event> events;
        ProblemLog problems;
        kernel::Sequencer::Begun begun;
    };

    ProblemLog damage;
    Slicer slicer(*recording, request.chunkBytes / 2, damage);
    kernel::Sequencer sequencer(*trace, holdsAll);
    runPipeline<Piece>(
        request.threads != 0 ? request.threads : usableCores(),
        [&] { return Decoder(recording->printer, trace->names); },
        [&](Piece& piece) {
            input.progress().report(slicer.bytesRead(), file->size());
            return slicer.next(piece.stretch);
        },
        [&](Decoder& decoder, Piece& piece) {
            mergeStretch(*recording, piece.stretch, decoder, piece.events, piece.problems);
        },
        {[&](Piece& piece) { sequencer.begin(piece.events, 0, piece.begun); },
         [&](Piece& piece) {
             trace->problems.merge(std::exchange(piece.problems, {}), 0);
             sequencer.complete(piece.begun);
         }});
    trace->problems.merge(damage, 0);
    std::vector<kernel::CpuId> stoppedCpus = slicer.cutCpus();
    for (const auto& [cpu, count] : dat.droppedEvents) {
        trace->problems.note(problem::lostEvents, 0,
                             fmt::format("{} events were dropped on cpu{}, as its buffer was full", count, cpu));
        stoppedCpus.push_back(kernel::CpuId(cpu));
    }
    // What a CPU did after its pages end is unknown, not more of the same.
    for (const kernel::CpuId cpu : stoppedCpus) {
        kernel::Event loss{.context = {.cpu = cpu}, .payload = kernel::LostEvents{}};
        sequencer.add({&loss, 1});
    }

    sequencer.finish();
    if (input.keepsContent())
        trace->source = makeSource(recording);
    return trace;
}

std::unique_ptr<Trace> read(Input& input, const ReadRequest& request)
{
    const auto file = input.wholeContent();
    try {
        return readOnce(file, input, request, false);
    } catch (const kernel::NeedsHindsight&) {
        return readOnce(file, input, request, true);
    }
}

} // namespace

extern const Format traceDatFormat{
    .name = "trace.dat",
    .title = "trace.dat",
    .expects = "the pages of at least one CPU",
    .recognises = [](std::string_view head) { return head.starts_with("\x17\x08\x44tracing"); },
    .read = read,
    .options = {&clockHzOption},
    .isInOrderOfTime = false};

} // namespace tickscope
