#include "formats/functiongraph/graphparser.h"

#include "base/text.h"
#include "formats/ftrace/bodyreader.h"
#include "formats/ftrace/eventparser.h"
#include "formats/functiongraph/graphline.h"

#include <fmt/format.h>

#include <memory>
#include <string>

namespace tickscope::ftrace {

namespace {

class GraphParser : public LineParser {
public:
    EventText text(std::string_view source) override
    {
        if (prefixOfStack(before(source, "\n")))
            return m_stacks->text(source);

        source = before(source, "\n");
        const GraphLine line = parseGraphLine(source);
        if (const auto comment = line.comment()) {
            const Body body = splitBody(*comment);
            const std::string asMarker = fmt::format("{}: {}", markerEvent, *comment);
            return {.text = std::string(body.text), .kernelText = body.name.empty() ? asMarker : std::string(*comment)};
        }

        EventText event{.text = std::string(line.body)};
        if (line.duration && line.duration->nanos)
            event.text += "   " + formatDuration(*line.duration->nanos);

        // This is the raw form of trace-cmd, which needs no columns.
        const FieldList& fields = fieldsOfCall(line);
        event.kernelText = fmt::format("{}:", m_call.type);
        for (std::size_t index = 0; index < fields.size(); ++index)
            event.kernelText += fmt::format(" {}={}", fields.nameAt(index), fields.textAt(index));
        return event;
    }

    EventFields fields(std::string_view source) override
    {
        if (prefixOfStack(before(source, "\n")))
            return m_stacks->fields(source);

        const GraphLine line = parseGraphLine(source);
        const auto comment = line.comment();
        EventFields event{.cpu = line.cpu, .own = comment ? &m_comments.readFields(*comment) : &fieldsOfCall(line)};
        if (line.task)
            event.pid = line.task->pid;
        if (line.task && isTaskName(line.task->name))
            event.task = line.task->name;
        return event;
    }

private:
    const FieldList& fieldsOfCall(const GraphLine& line)
    {
        m_call.fields.clear();
        readGraphCall(line.body, line.duration.value_or(GraphDuration{}).nanos, m_call);
        return m_call.fields;
    }

    std::unique_ptr<LineParser> m_stacks = eventLineSyntax.makeParser();
    FieldReader m_comments;
    TextEvent m_call;
};

} // namespace

LineSyntax graphLineSyntax()
{
    LineSyntax syntax = eventLineSyntax;
    syntax.makeParser = makeLineParser<GraphParser>;
    return syntax;
}

} // namespace tickscope::ftrace
