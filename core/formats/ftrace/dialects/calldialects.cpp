#include "base/text.h"
#include "formats/ftrace/body.h"
#include "formats/ftrace/dialects/dialect.h"

#include <array>
#include <cstdint>

namespace tickscope::ftrace {

namespace {

/// The kernel prints a write to trace_marker under the name of its writer, and old ones under "0".
void readMarker(std::string_view text, TextEvent& event)
{
    event.fields.add("ip", event.type);
    event.fields.add("buf", text);
    event.type = "print";
}

/// trace-cmd's "tracing_mark_write: text" and "0xffff0819ff24s: text", or the raw "ip=f buf=text".
void readPrint(std::string_view text, TextEvent& event)
{
    Scanner scanner(text);
    const bool isRaw = scanner.skip("ip=");
    event.fields.add("ip", before(scanner.rest(), isRaw ? " " : ":"));
    if (const auto message = after(text, isRaw ? " buf=" : ": "))
        event.fields.add("buf", *message);
}

/// trace-cmd's "f: text". In the raw form, the arguments are still packed, so there is no text.
void readPrintk(std::string_view text, TextEvent& event)
{
    if (text.starts_with("ip=")) {
        event.fields.add("ip", wordAfter(text, "ip="));
        return;
    }

    const Body inner = splitBody(text);
    if (inner.name.empty())
        return;
    event.fields.add("ip", inner.name);
    event.fields.add(event.type == "bputs" ? "str" : "buf", inner.text);
}

/// trace-cmd's "kfree <-- bus_irq", its indented default with no caller, or the raw "ip=kfree parent_ip=bus_irq".
void readFunction(std::string_view text, TextEvent& event)
{
    if (text.starts_with("ip=")) {
        event.fields.addPairs(text);
        return;
    }

    event.fields.add("ip", firstWord(text));
    if (const auto caller = after(text, "<-- "))
        event.fields.add("parent_ip", *caller);
}

/// trace-cmd's "+ 29.815 us  |  f();", or the raw "func=0xffffba5d calltime=0xa9 rettime=0xb3 depth=1".
void readGraphEvent(std::string_view text, TextEvent& event)
{
    if (text.starts_with("func="))
        event.fields.addPairs(text);
    else if (const auto duration = parseGraphDuration(before(text, "|")))
        readGraphCall(after(text, "|").value_or(""), duration->nanos, event);
}

constexpr std::array dialects{
    Dialect{.printedName = "tracing_mark_write", .read = readMarker, .isUsersText = true},
    Dialect{.printedName = "0", .read = readMarker, .isUsersText = true},
    Dialect{.printedName = "print", .read = readPrint, .isUsersText = true},
    Dialect{"bprint", readPrintk},
    Dialect{"bputs", readPrintk},
    Dialect{"function", readFunction},
    Dialect{"funcgraph_entry", readGraphEvent},
    Dialect{"funcgraph_exit", readGraphEvent},
};

/// A function's name ends at its arguments, its offset or its module.
std::string_view functionIn(std::string_view call)
{
    return beforeAnyOf(call, " (+");
}

/// What follows a closing brace. Its comment can hold a return value as well as the name, or instead of it.
std::string_view nameOfExit(std::string_view afterBrace)
{
    const std::string_view comment = after(afterBrace, "/* ").value_or("");
    if (comment.starts_with('=') || comment.starts_with("ret="))
        return {};
    return functionIn(comment);
}

/// Whether the function's brackets, its offset or its module follow at once.
bool isRestOfCall(std::string_view afterFunction)
{
    const bool followsAtOnce = !afterFunction.starts_with(' ') || afterFunction.starts_with(" [");
    return followsAtOnce && contains(afterFunction, "(");
}

} // namespace

std::span<const Dialect> callDialects()
{
    return dialects;
}

std::optional<GraphDuration> parseGraphDuration(std::string_view column)
{
    Scanner scanner(trimmed(column));
    if (scanner.atEnd())
        return GraphDuration{};

    constexpr std::string_view overheadMarks = "+!#*@$ ";
    scanner.takeWhile([=](char c) { return isOneOf(c, overheadMarks); });
    const std::string_view micros = scanner.takeWhile([](char c) { return isDigit(c) || c == '.'; });
    const auto nanos = trimmed(scanner.rest()) == "us" ? parseScaled(micros, 3) : std::nullopt;
    return nanos ? std::optional(GraphDuration{nanos}) : std::nullopt;
}

bool readGraphCall(std::string_view text, std::optional<Nanos> duration, TextEvent& event)
{
    constexpr std::size_t blanksPerLevel = 2;
    Scanner scanner(trimmedEnd(text));
    const auto depth = std::int64_t(scanner.takeWhile(isBlank).size() / blanksPerLevel);

    if (scanner.skip('}')) {
        event.type = "funcgraph_exit";
        event.fields.add("func", nameOfExit(scanner.rest()));
    } else {
        // The kernel puts a return value in a comment, and trace-cmd after the call.
        const std::string_view call = trimmedEnd(before(before(scanner.rest(), " /*"), " (ret="));
        const std::string_view function = functionIn(call);
        if (function.empty() || !isRestOfCall(call.substr(function.size())))
            return false;
        const bool isLeaf = call.ends_with(");");
        if (!isLeaf && !call.ends_with('{'))
            return false;

        event.type = "funcgraph_entry";
        event.fields.add("func", function);
        if (isLeaf)
            event.fields.addNumber("leaf", 1);
    }

    event.fields.addNumber("depth", depth);
    if (duration)
        event.fields.addNumber("duration", *duration);
    return true;
}

} // namespace tickscope::ftrace
