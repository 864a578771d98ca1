#include "formats/ftrace/ftracetext.h"

#include "formats/ftrace/notices.h"
#include "formats/ftrace/payloads.h"
#include "formats/ftrace/prefix.h"
#include "formats/ftrace/tokenizer.h"
#include "io/pipeline.h"
#include "io/sourcestore.h"
#include "kernel/sequencer.h"

#include <fmt/format.h>

#include <cstdint>
#include <string>

namespace tickscope {

namespace ftrace {

namespace {

/// By the majority, so that one damaged stamp does not decide.
bool countsTicks(std::string_view head)
{
    std::ptrdiff_t balance = 0;
    forEachLine(head, 0, 0, [&](const Line& line) {
        if (const auto prefix = parsePrefix(line.text))
            balance += prefix->isTicks ? 1 : -1;
    });
    return balance > 0;
}

bool recognises(std::string_view head)
{
    return countLines(head,
                      [](std::string_view line) {
                          return (line.starts_with("# tracer: ") && !contains(line, "function_graph"))
                              || (line.starts_with("cpus=") && isStructure(line)) || parsePrefix(line);
                      })
         > 0;
}

struct Piece {
    TextChunk chunk;
    Batch batch;
    kernel::Sequencer::Begun begun;
};

void completePiece(Piece& piece, Trace& trace, kernel::Sequencer& sequencer)
{
    const Batch& batch = piece.batch;
    trace.problems.merge(batch.problems, trace.lines.total);
    try {
        sequencer.complete(piece.begun);
    } catch (const FileError& error) {
        throw FileError(fmt::format("by line {}: {}", trace.lines.total + batch.lines, error.what()));
    }
    trace.lines.total += batch.lines;
    trace.lines.structure += batch.structure;
}

std::unique_ptr<Trace> readOnce(Input& input, const ReadRequest& request, bool sortsAll)
{
    auto trace = std::make_unique<Trace>();
    const auto hertz = request.options.count(clockHzOption);
    const Clock clock{countsTicks(input.head()), hertz.value_or(nanosPerSecond)};
    if (clock.isTicks && !hertz)
        trace->unit = TimeUnit::Ticks;
    if (const std::string_view tracer = wordAfter(before(after(input.head(), "# tracer:").value_or(""), "\n"), " ");
        !tracer.empty())
        trace->facts.push_back({"tracer", std::string(Scanner(tracer).takeWhile(isWordCharacter))});

    kernel::Sequencer sequencer(*trace, sortsAll);
    std::uint64_t linesBegun = 0;
    sequencer.records().clusters = parseClusters(input.head());
    ChunkReader reader(input, request.chunkBytes);
    const unsigned threads = request.threads != 0                   ? request.threads
                           : input.head().size() < Input::headBytes ? 1
                                                                    : usableCores();
    runPipeline<Piece>(
        threads, [&] { return Tokenizer(trace->names, clock); }, [&](Piece& piece) { return reader.next(piece.chunk); },
        [](Tokenizer& tokenizer, Piece& piece) { tokenizer.tokenize(piece.chunk, piece.batch); },
        {[&](Piece& piece) {
             sequencer.begin(piece.batch.events, linesBegun, piece.begun);
             linesBegun += piece.batch.lines;
         },
         [&](Piece& piece) { completePiece(piece, *trace, sequencer); }});
    sequencer.finish();
    if (input.keepsContent())
        trace->source = std::make_unique<LineSource>(input.content(), splitEventLine, isStackFrame);
    return trace;
}

} // namespace

std::unique_ptr<Trace> readText(Input& input, const ReadRequest& request)
{
    try {
        return readOnce(input, request, false);
    } catch (const kernel::NeedsFullSort&) {
        input.restart();
        return readOnce(input, request, true);
    }
}

void readEmbeddedText(std::string_view text, Place firstPlace, Trace& trace)
{
    Piece piece{{{text.begin(), text.end()}, text.size(), firstPlace}};
    Tokenizer(trace.names, {}).tokenize(piece.chunk, piece.batch);
    kernel::Sequencer sequencer(trace, true);
    sequencer.begin(piece.batch.events, trace.lines.total, piece.begun);
    completePiece(piece, trace, sequencer);
    sequencer.finish();
}

void splitEventLine(EventText& event)
{
    const auto prefix = parsePrefix(withoutScriptLineEnd(event.source));
    if (!prefix)
        return;
    const Body body = splitBody(prefix->body);
    event.cpu = prefix->cpu;
    event.task = fmt::format("{}:{}", prefix->task, prefix->pid);
    event.name = body.name;
    event.text = body.fields;
}

} // namespace ftrace

extern const Format ftraceTextFormat{
    "ftrace",           "ftrace text",    "lines like \"bash-12 [000] 7.364507: sched_switch: ...\"",
    ftrace::recognises, ftrace::readText, {&clockHzOption}};

} // namespace tickscope
