#include "formats/format.h"
#include "formats/ftrace/ftracetext.h"
#include "formats/json/collector.h"
#include "io/encoding.h"

#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tickscope {

using namespace json;

extern const Format frameRecordingFormat;

namespace {

bool recognises(std::string_view head)
{
    const std::string plain = withoutEscapes(head);
    return findStart(plain)
        && (contains(plain, "\"traceEvents\"") || contains(plain, "\"ph\"")
            || contains(plain, "\"systemTraceEvents\""));
}

void addKernelText(Trace& trace, std::string_view text)
{
    const FlowFinder own = trace.findFlows;
    ftrace::readEmbeddedText(text, JsonSource::placeOf(1, 0), trace);
    if (!own)
        return;
    trace.findFlows = [own, wakeups = trace.findFlows](TimeRange range, std::optional<RowId> row, std::size_t limit) {
        std::vector<Flow> flows = own(range, row, limit);
        std::ranges::copy(wakeups(range, row, limit), std::back_inserter(flows));
        return flows;
    };
}

std::unique_ptr<Trace> read(Input& input, const ReadRequest& request)
{
    auto trace = std::make_unique<Trace>();
    JsonStream stream(input, trace->problems);
    Collector collector(*trace);
    std::string kernelText;
    const bool isObject = stream.skip('{');
    if (!isObject)
        collector.readList(stream, 0);
    while (isObject && !stream.skip('}')) {
        const auto key = stream.takeKey();
        // A frame recording's own keys can come after more events than detection looks through.
        if (!request.isFormatForced && (key == "cpu_summary" || key == "halo_parts")) {
            input.restart();
            auto recording = frameRecordingFormat.read(input, request);
            recording->format = frameRecordingFormat.name;
            return recording;
        }

        if (key == "traceEvents" && stream.peek() == '[' && collector.readList(stream, 0))
            continue;
        const auto value = key && stream.peek() != 0 ? stream.takeValue() : std::nullopt;
        if (!value) {
            trace->problems.note(problem::damagedFile, stream.line(),
                                 "the JSON text is cut or damaged here; the events before it were kept");
            break;
        }

        if (key == "systemTraceEvents")
            kernelText = textOf(*value);
    }

    if (trace->problems.count(problem::damagedFile) == 0)
        stream.noteRest(trace->problems);
    collector.addRows();
    if (kernelText.empty())
        trace->finish();
    else
        addKernelText(*trace, kernelText);
    if (input.keepsContent()) {
        auto source = std::make_unique<JsonSource>();
        source->addFile(input.content());
        if (!kernelText.empty())
            source->addText(kernelText);
        trace->source = std::move(source);
    }

    return trace;
}

} // namespace

extern const Format chromeJsonFormat{"chrome-json", "Chrome Trace Event JSON",
                                     "a list of events, each with \"ph\" and \"ts\"", recognises, read};

} // namespace tickscope
