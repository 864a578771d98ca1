#include "formats/format.h"
#include "formats/ftrace/ftracetext.h"
#include "formats/json/collector.h"
#include "io/terminaltext.h"

#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tickscope {

using namespace json;

namespace {

bool recognises(std::string_view head)
{
    const std::string plain = withoutEscapes(head);
    const auto start = findStart(plain);
    if (!start)
        return false;
    if (contains(plain, "\"traceEvents\"") || contains(plain, "\"ph\"") || contains(plain, "\"systemTraceEvents\""))
        return true;

    // DevTools begins with its metadata and traceconv with its process dump, and either can be of any size.
    const std::string_view object = std::string_view(plain).substr(*start);
    const std::string_view firstKey = object.substr(skipSpace(object, 1));
    const bool hidesEvents = firstKey.starts_with("\"metadata\"") || firstKey.starts_with("\"androidProcessDump\"");
    return hidesEvents && head.size() >= Input::headBytes && valueLength(object) == incomplete;
}

/// Whether the file's first object is itself an event, as where there is one to a line and no list.
bool beginsWithEvent(std::string_view head)
{
    TraceEvent event;
    event.scan(head.substr(findStart(head).value_or(head.size())));
    return !event.phase.empty();
}

void handOverIfClaimed(std::string_view key, const ReadRequest& request)
{
    for (const Format* format : request.otherFormats) {
        if (std::ranges::count(format->ownJsonKeys, key) > 0)
            throw OtherFormat{*format};
    }
}

void addKernelText(TraceBuilder& trace, std::string_view text, std::string_view processDump)
{
    const FlowFinder own = trace.draft().findFlows;
    ftrace::readEmbeddedText(text, processDump, JsonSource::placeOf(1, 0), trace);
    if (!own)
        return;
    trace.draft().findFlows = [own, wakeups = trace.draft().findFlows](TimeRange range, std::optional<RowId> row,
                                                                       std::size_t limit) {
        std::vector<Flow> flows = own(range, row, limit);
        std::ranges::copy(wakeups(range, row, limit), std::back_inserter(flows));
        return flows;
    };
}

void read(Input& input, const ReadRequest& request, TraceBuilder& trace)
{
    JsonStream stream(input, trace.problems());
    Collector collector(trace);
    std::string kernelText;
    std::string processDump;
    const bool isObject = !beginsWithEvent(input.head()) && stream.skip('{');
    bool hasList = !isObject;
    if (!isObject)
        collector.readList(stream, 0);
    while (isObject && !stream.skip('}')) {
        const auto key = stream.takeKey();
        if (key)
            handOverIfClaimed(*key, request);
        hasList = hasList || key == "traceEvents" || key == "systemTraceEvents";
        if (key == "traceEvents" && stream.peek() == '[' && collector.readList(stream, 0))
            continue;
        const auto value = key && stream.peek() != 0 ? stream.takeValue() : std::nullopt;
        if (!value) {
            trace.problems().noteLoss({problem::damagedFile, Loss::Anywhere(), stream.line()},
                                      "the JSON text is cut or damaged here; the events before it were kept");
            break;
        }

        // Fuchsia has an object of its own there.
        if (key == "systemTraceEvents" && value->starts_with('{'))
            trace.problems().note(problem::skippedLine, stream.line(),
                                  "systemTraceEvents is no ftrace text, and is not read");
        else if (key == "systemTraceEvents")
            kernelText = textOf(*value);
        else if (key == "androidProcessDump")
            processDump = textOf(*value);
    }
    if (!hasList && trace.problems().all().empty())
        throw FileError("is JSON, but has no \"traceEvents\"");

    if (trace.problems().count(problem::damagedFile) == 0)
        stream.noteRest(trace.problems());
    collector.addRows();
    if (!kernelText.empty())
        addKernelText(trace, kernelText, processDump);
    if (input.keepsContent()) {
        auto source = std::make_unique<JsonSource>();
        source->addFile(input.content());
        if (!kernelText.empty())
            source->addText(kernelText);
        trace.draft().source = std::move(source);
    }
}

} // namespace

extern const Format chromeJsonFormat{.name = "chrome-json",
                                     .title = "Chrome Trace Event JSON",
                                     .expects = R"(a list of events, each with "ph" and "ts")",
                                     .recognises = recognises,
                                     .read = read,
                                     .isInOrderOfTime = false};

} // namespace tickscope
