#include "base/text.h"
#include "formats/ftrace/dialects/dialect.h"

#include <cstdint>
#include <string>

namespace tickscope::ftrace {

// The tracers print their events with no name, so each is known by its shape. Every function here returns whether the
// line has that shape.

namespace {

bool readStack(std::string_view body, TextEvent& event)
{
    if (body.starts_with("<stack trace>"))
        event.type = "kernel_stack";
    else if (body.starts_with("<user stack trace>"))
        event.type = "user_stack";
    return !event.type.empty();
}

/// "#12    context    irq timer_latency      1234 ns".
bool readTimerlat(std::string_view body, TextEvent& event)
{
    if (!body.starts_with('#'))
        return false;
    const auto nanos = Scanner(trimmed(after(body, "timer_latency").value_or(""))).integer<std::int64_t>();
    if (!nanos)
        return false;

    event.type = "timerlat";
    event.fields.add("context", firstWord(trimmed(after(body, "context").value_or(""))));
    event.fields.addNumber("timer_latency", *nanos);
    return true;
}

/// "#1     inner/outer(us):   12/11    ts:1499801089.066141940 count:6".
bool readHwlat(std::string_view body, TextEvent& event)
{
    if (!body.starts_with('#'))
        return false;
    Scanner scanner(trimmed(after(body, "inner/outer(us):").value_or("")));
    const auto inner = scanner.integer<std::uint32_t>();
    const auto outer = scanner.field<std::uint32_t>("/");
    if (!inner || !outer)
        return false;

    event.type = "hwlat";
    event.fields.addNumber("duration", *inner);
    event.fields.addNumber("outer_duration", *outer);
    return true;
}

/// "1000000   190  99.98100 ...": runtime and noise in microseconds, and the share of the CPU that was available.
bool readOsnoise(std::string_view body, TextEvent& event)
{
    Scanner scanner(body);
    const std::string_view runtime = scanner.takeWhile(isDigit);
    if (runtime.empty() || !scanner.skipBlanks())
        return false;
    const std::string_view noise = scanner.takeWhile(isDigit);
    if (noise.empty() || !scanner.skipBlanks() || !contains(scanner.word(), "."))
        return false;

    event.type = "osnoise";
    event.fields.add("runtime", runtime);
    event.fields.add("noise", noise);
    return true;
}

/// The wakeup tracers' "0:120:R   + [000]  19: 98:R rcuc/0", with "==>" for a switch. They record one wakeup and not
/// every switch, so as the scheduler's own events they would prove more than they do.
bool readWakeupTracer(std::string_view body, TextEvent& event)
{
    Scanner scanner(body);
    if (!scanner.integer<std::int32_t>() || !scanner.skip(':'))
        return false;

    if (contains(body, " ==> ["))
        event.type = "context_switch";
    else if (contains(body, " + ["))
        event.type = "wakeup";
    return !event.type.empty();
}

std::string_view takeFunctionName(Scanner& scanner)
{
    return scanner.takeWhile([](char c) { return isWordCharacter(c) || c == '.'; });
}

/// "sys_read(fd: 3, ...)" and "sys_read -> 0x1".
bool readSyscall(std::string_view body, TextEvent& event)
{
    Scanner scanner(body);
    if (!scanner.skip("sys_"))
        return false;

    const std::string_view call = takeFunctionName(scanner);
    if (scanner.skip('('))
        event.type = event.fields.keep("sys_enter_" + std::string(call));
    else if (scanner.skip(" -> "))
        event.type = event.fields.keep("sys_exit_" + std::string(call));
    else
        return false;

    findSyscallDialect(event.type)->read(scanner.rest(), event);
    return true;
}

/// "kfree <-bus_irq". With the option noprint-parent there is no caller, and with func-args there are brackets.
bool readFunctionCall(std::string_view body, TextEvent& event)
{
    Scanner scanner(body);
    const std::string_view function = takeFunctionName(scanner);
    const auto caller = after(body, " <-");
    const bool hasOnlyArguments = scanner.peek() == '(' && body.ends_with(')');
    if (function.empty() || !(caller || scanner.atEnd() || hasOnlyArguments))
        return false;

    event.type = "function";
    event.fields.add("ip", function);
    if (caller)
        event.fields.add("parent_ip", trimmed(*caller));
    return true;
}

} // namespace

bool readNameless(std::string_view body, TextEvent& event)
{
    return readStack(body, event) || readTimerlat(body, event) || readHwlat(body, event) || readOsnoise(body, event)
        || readWakeupTracer(body, event) || readSyscall(body, event) || readFunctionCall(body, event);
}

} // namespace tickscope::ftrace
