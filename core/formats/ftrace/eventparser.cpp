#include "formats/ftrace/eventparser.h"

#include "base/text.h"
#include "formats/ftrace/bodyreader.h"
#include "formats/ftrace/notices.h"
#include "formats/ftrace/prefix.h"
#include "formats/ftrace/stackframe.h"
#include "formats/ftrace/tokenizer.h"

#include <fmt/format.h>

namespace tickscope::ftrace {

namespace {

bool headsStack(std::string_view line)
{
    return trimmedEnd(line).ends_with('>') && contains(line, "stack trace");
}

std::string_view firstLineOf(std::string_view lines)
{
    return withoutScriptLineEnd(lines.substr(0, lines.find('\n')));
}

/// The innermost first.
std::vector<std::string> functionsOfStack(std::string_view lines)
{
    std::vector<std::string> functions;
    for (const std::string_view line : split(after(lines, "\n").value_or(""), '\n')) {
        const PrintedFrame frame = parseFrame(line);
        if (!line.empty())
            functions.push_back(frame.function.empty() ? fmt::format("0x{:x}", frame.address)
                                                       : std::string(frame.function));
    }
    return functions;
}

class EventParser : public LineParser {
public:
    EventText text(std::string_view lines) override
    {
        const auto prefix = parsePrefix(firstLineOf(lines));
        if (!prefix)
            return {};

        EventText event{.text = std::string(splitBody(prefix->body).text), .kernelText = std::string(prefix->body)};
        if (!headsStack(prefix->body))
            return event;

        const auto functions = functionsOfStack(lines);
        for (const std::string& function : functions)
            event.kernelText += fmt::format("\n => {}", function);
        if (!functions.empty())
            event.text = fmt::format("=> {}", fmt::join(functions, "\n=> "));
        return event;
    }

    EventFields fields(std::string_view lines) override
    {
        const Prefix prefix = parsePrefix(firstLineOf(lines)).value_or(Prefix{.pid = kernel::runningTask});
        FieldList& own = m_reader.readFields(prefix.body);
        if (headsStack(prefix.body))
            own.add("caller", own.keep(fmt::format("{}", fmt::join(functionsOfStack(lines), " <- "))));

        EventFields event{.cpu = prefix.cpu, .flags = prefix.flags, .own = &own};
        if (prefix.pid != kernel::runningTask)
            event.pid = prefix.pid;
        if (isTaskName(prefix.task))
            event.task = prefix.task;
        return event;
    }

private:
    FieldReader m_reader;
};

} // namespace

const LineSyntax eventLineSyntax{makeLineParser<EventParser>, isStackFrame, headsStack};

} // namespace tickscope::ftrace
