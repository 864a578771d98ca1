#include "formats/ftrace/ftracetext.h"

#include "base/limits.h"
#include "formats/ftrace/notices.h"
#include "formats/ftrace/payloads.h"
#include "formats/ftrace/prefix.h"
#include "formats/ftrace/processdump.h"
#include "formats/ftrace/tokenizer.h"
#include "io/filewindow.h"
#include "io/pipeline.h"
#include "trackers/system/sequencer.h"

#include <fmt/format.h>

#include <algorithm>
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

/// Whether the text is of `perf script` without its CPU column.
bool lacksCpus(std::string_view head)
{
    std::ptrdiff_t balance = 0;
    forEachLine(head, 0, 0, [&](const Line& line) {
        if (const auto prefix = parsePrefix(line.text))
            balance += prefix->cpu ? -1 : 1;
    });
    return balance > 0;
}

/// What to add to the text's stamps, by its marker "trace_event_clock_sync: parent_ts=7.000000".
Nanos offsetToParentClock(std::string_view text)
{
    constexpr std::string_view marker = "trace_event_clock_sync: parent_ts=";
    const std::size_t at = text.find(marker);
    if (at == npos)
        return 0;
    const std::string_view line = before(text.substr(text.rfind('\n', at) + 1), "\n");
    const auto prefix = parsePrefix(line);
    const auto parentTime = parseScaled(trimmed(wordAfter(line, marker)), 9);
    return prefix && parentTime ? *parentTime - prefix->stamp : 0;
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

/// The text of a marker can go on over several lines, and those are no damaged events.
/// `followsText` says whether the last event before the batch was such a marker, and is brought up to date.
void excuseMarkerLines(Batch& batch, bool& followsText)
{
    const auto isText = [](const kernel::Event& event) {
        const auto* tick = std::get_if<kernel::Tick>(&event.payload);
        return tick && tick->kind == kernel::Kind::Marker;
    };
    const auto& events = batch.events;
    batch.problems.dropLosses([&](const Loss& loss) {
        if (const auto* line = std::get_if<Loss::AtLine>(&loss.extent); !line || !line->mayBeTitle)
            return false;
        const auto next = std::ranges::upper_bound(events, loss.line, {}, &kernel::Event::line);
        return next == events.begin() ? followsText : isText(*std::prev(next));
    });
    if (!events.empty())
        followsText = isText(events.back());
}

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

std::unique_ptr<Trace> readOnce(Input& input, const ReadRequest& request, const std::string& processDump, bool holdsAll)
{
    auto trace = std::make_unique<Trace>();
    const auto hertz = request.options.hertz(clockHzOption);
    const Clock clock{countsTicks(input.head()), hertz.value_or(nanosPerSecond)};
    if (clock.isTicks && !hertz)
        trace->unit = TimeUnit::Ticks;
    if (const std::string_view tracer = wordAfter(before(after(input.head(), "# tracer:").value_or(""), "\n"), " ");
        !tracer.empty())
        trace->facts.push_back({"tracer", std::string(Scanner(tracer).takeWhile(isWordCharacter))});

    kernel::Sequencer sequencer(*trace, holdsAll);
    std::uint64_t linesBegun = 0;
    bool followsText = false;
    sequencer.records().clusters = parseClusters(input.head());
    if (lacksCpus(input.head())) {
        sequencer.records().namesCpus = false;
        trace->advice = cpuColumnAdvice;
    }
    ChunkReader reader(input, request.chunkBytes);
    const unsigned threads = request.threads != 0                   ? request.threads
                           : input.head().size() < Input::headBytes ? 1
                                                                    : usableCores();
    runPipeline<Piece>(
        threads, [&] { return Tokenizer(trace->names, clock, request.usesFastPath); },
        [&](Piece& piece) { return reader.next(piece.chunk); },
        [](Tokenizer& tokenizer, Piece& piece) { tokenizer.tokenize(piece.chunk, piece.batch); },
        {[&](Piece& piece) {
             excuseMarkerLines(piece.batch, followsText);
             sequencer.begin(piece.batch.events, linesBegun, piece.begun);
             linesBegun += piece.batch.lines;
         },
         [&](Piece& piece) { completePiece(piece, *trace, sequencer); }});
    sequencer.finish(parseProcessDump(processDump, trace->names));
    if (input.keepsContent())
        trace->source = std::make_unique<LineSource>(input.content(), splitEventLine, isStackFrame);
    return trace;
}

} // namespace

std::unique_ptr<Trace> readText(Input& input, const ReadRequest& request, const std::string& processDump)
{
    try {
        return readOnce(input, request, processDump, false);
    } catch (const kernel::NeedsHindsight&) {
        input.restart();
        return readOnce(input, request, processDump, true);
    }
}

void readEmbeddedText(std::string_view text, std::string_view processDump, Place firstPlace, Trace& trace)
{
    Piece piece{{{text.begin(), text.end()}, text.size(), firstPlace}};
    Tokenizer(trace.names, {}).tokenize(piece.chunk, piece.batch);
    const Nanos offset = offsetToParentClock(text);
    for (kernel::Event& event : piece.batch.events)
        event.time = std::clamp(event.time + offset, -limits::nanos, limits::nanos);

    kernel::Sequencer sequencer(trace, true);
    sequencer.begin(piece.batch.events, trace.lines.total, piece.begun);
    completePiece(piece, trace, sequencer);
    sequencer.finish(parseProcessDump(processDump, trace.names));
}

void splitEventLine(EventText& event)
{
    const auto prefix = parsePrefix(withoutScriptLineEnd(event.source));
    if (!prefix)
        return;
    const Body body = splitBody(prefix->body);
    event.cpu = prefix->cpu;
    event.task = prefix->task;
    if (prefix->pid != kernel::runningTask)
        event.task += fmt::format(":{}", prefix->pid);
    if (prefix->task.empty() || !isTaskName(prefix->task))
        event.unnamedPid = prefix->pid;
    event.name = body.name;
    event.text = body.fields;
}

} // namespace ftrace

extern const Format ftraceTextFormat{
    "ftrace",
    "ftrace text",
    "lines like \"bash-12 [000] 7.364507: sched_switch: ...\"",
    ftrace::recognises,
    [](Input& input, const ReadRequest& request) { return ftrace::readText(input, request, {}); },
    {&clockHzOption}};

} // namespace tickscope
