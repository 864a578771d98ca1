#include "formats/format.h"
#include "formats/ftrace/ftracetext.h"
#include "formats/json/collector.h"
#include "io/terminaltext.h"
#include "model/flows.h"

#include <algorithm>
#include <fmt/format.h>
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
    trace.draft().findFlows = joinedFlowFinder(own, trace.draft().findFlows);
}

/// What the outermost object holds beside its list of events.
struct Members {
    /// Whether it has events of either kind: Chrome's, or the kernel's.
    bool hasEvents = false;
    std::string kernelText;
    std::string processDump;
};

/// Reads the outermost object, whose brace has been taken. Its list of events goes to the collector.
Members readMembers(JsonStream& stream, Collector& collector, const ReadRequest& request, ProblemLog& problems)
{
    Members members;
    while (!stream.skip('}')) {
        const auto key = stream.takeKey();
        if (key)
            handOverIfClaimed(*key, request);
        if (key == "traceEvents" || key == "systemTraceEvents")
            members.hasEvents = true;

        if (key == "traceEvents" && stream.peek() == '[') {
            const bool isListWhole = collector.readList(stream, 0);
            if (isListWhole)
                continue;
        }

        const bool hasValue = key && stream.peek() != 0;
        const auto value = hasValue ? stream.takeValue() : std::nullopt;
        if (!value) {
            problems.noteLoss({problem::damagedFile, Loss::Anywhere(), stream.line()},
                              "the JSON text is cut or damaged here; the events before it were kept");
            break;
        }

        // Fuchsia has an object of its own there.
        if (key == "systemTraceEvents" && value->starts_with('{'))
            problems.note(problem::skippedLine, stream.line(), "systemTraceEvents is no ftrace text, and is not read");
        else if (key == "systemTraceEvents")
            members.kernelText = textOf(*value);
        else if (key == "androidProcessDump")
            members.processDump = textOf(*value);
    }

    return members;
}

void read(Input& input, const ReadRequest& request, TraceBuilder& trace)
{
    JsonStream stream(input, trace.problems());
    const std::string_view groupedBy = request.options.text(groupByArgumentOption);
    Collector collector(trace, groupedBy);
    Members members;
    const bool isObject = !beginsWithEvent(input.head()) && stream.skip('{');
    if (isObject)
        members = readMembers(stream, collector, request, trace.problems());
    else
        collector.readList(stream, 0);

    if (isObject && !members.hasEvents && trace.problems().all().empty())
        throw FileError("is JSON, but has no \"traceEvents\"");

    if (trace.problems().count(problem::damagedFile) == 0)
        stream.noteRest(trace.problems());
    if (!groupedBy.empty() && !collector.hasGrouped())
        noteMissingArgument(groupedBy, trace.problems());
    collector.addRows();
    if (!members.kernelText.empty())
        addKernelText(trace, members.kernelText, members.processDump);
    if (input.keepsContent()) {
        auto source = std::make_unique<JsonSource>();
        source->addFile(input.content());
        source->nameThreads(collector.threadNames());
        if (!members.kernelText.empty())
            source->addText(members.kernelText);
        trace.draft().source = std::move(source);
    }
}

} // namespace

extern const Format chromeJsonFormat{.name = "chrome-json",
                                     .title = "Chrome Trace Event JSON",
                                     .expects = R"(a list of events, each with "ph" and "ts")",
                                     .recognises = recognises,
                                     .read = read,
                                     .options = {&groupByArgumentOption},
                                     .isInOrderOfTime = false,
                                     .fileNames = {"*.json"}};

} // namespace tickscope
