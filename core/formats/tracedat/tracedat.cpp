#include "formats/format.h"
#include "formats/tracedat/merger.h"
#include "io/pipeline.h"
#include "kernel/sequencer.h"

#include <fmt/format.h>

#include <memory>
#include <string_view>
#include <utility>
#include <vector>

namespace tickscope {

using namespace tracedat;

namespace {

std::unique_ptr<Trace> readOnce(const std::shared_ptr<const File>& file, Input& input, const ReadRequest& request,
                                bool sortsAll)
{
    auto trace = std::make_unique<Trace>();
    const auto recording = std::make_shared<Recording>(readDatFile(file, trace->problems));
    const DatFile& dat = recording->dat;
    if (const auto hertz = request.options.count(clockHzOption); recording->printer.countsTicks() && hertz)
        recording->printer.setClockRate(*hertz);
    else if (recording->printer.countsTicks())
        trace->unit = TimeUnit::Ticks;
    trace->facts.push_back({"version", fmt::format("{}, {}-bit, {}-endian", dat.version, 8 * dat.longSize,
                                                   dat.isBigEndian ? "big" : "little")});
    if (!dat.uname.empty())
        trace->facts.push_back({"kernel", dat.uname});
    if (!dat.clock.empty() && trace->unit != TimeUnit::Ticks)
        trace->facts.push_back({"clock", dat.clock});

    struct Piece {
        Stretch stretch;
        std::vector<kernel::Event> events;
        ProblemLog problems;
        kernel::Sequencer::Begun begun;
    };

    ProblemLog damage;
    Slicer slicer(*recording, request.chunkBytes / 2, damage);
    kernel::Sequencer sequencer(*trace, sortsAll);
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
    // What a CPU did after its pages end is unknown, not more of the same.
    for (const kernel::CpuId cpu : slicer.cutCpus()) {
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
    } catch (const kernel::NeedsFullSort&) {
        return readOnce(file, input, request, true);
    }
}

} // namespace

extern const Format traceDatFormat{"trace.dat",
                                   "trace.dat",
                                   "the pages of at least one CPU",
                                   [](std::string_view head) { return head.starts_with("\x17\x08\x44tracing"); },
                                   read,
                                   {&clockHzOption}};

} // namespace tickscope
