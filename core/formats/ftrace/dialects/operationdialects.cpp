#include "base/text.h"
#include "formats/ftrace/dialects/dialect.h"
#include "trackers/linux/rules.h"

#include <fmt/format.h>

#include <array>
#include <cstdint>
#include <utility>

namespace tickscope::ftrace {

// Each of these also takes the raw form of `trace-cmd report -R`, which is "name=value" throughout.

namespace {

bool isRawForm(std::string_view text)
{
    Scanner scanner(text);
    return !scanner.takeWhile(isWordCharacter).empty() && scanner.peek() == '=';
}

/// Lets a dialect's function be written for the printed form alone.
template <void (*readPrinted)(std::string_view, FieldList&)>
void readEitherForm(std::string_view text, TextEvent& event)
{
    if (isRawForm(text))
        event.fields.addPairs(text);
    else
        readPrinted(trimmedEnd(text), event.fields);
}

/// The text between two others. The second is looked for from the end.
std::optional<std::string_view> between(std::string_view text, std::string_view opening, std::string_view closing)
{
    const auto rest = after(text, opening);
    const std::size_t end = rest ? rest->rfind(closing) : npos;
    return end == npos ? std::nullopt : std::optional(rest->substr(0, end));
}

/// "NR 0 (3, 7ffc, 200, 0, 0, 0)" and "NR 0 = -11".
void readRawSyscall(std::string_view text, FieldList& fields)
{
    Scanner scanner(text);
    if (const auto number = scanner.field<std::int64_t>("NR "))
        fields.addNumber("id", *number);
    if (const auto result = scanner.field<std::int64_t>(" = "))
        fields.addNumber("ret", *result);
    else if (const auto arguments = between(text, "(", ")"))
        fields.add("args", *arguments);
}

/// "254,0 WS". False if the text does not begin so.
bool takeDiskAndFlags(Scanner& scanner, FieldList& fields)
{
    constexpr unsigned minorBits = 20;
    const std::string_view disk = firstWord(scanner.rest());
    const auto major = scanner.integer<std::uint32_t>();
    const auto minor = scanner.field<std::uint32_t>(",");
    if (!major || !minor || !scanner.skipBlanks())
        return false;

    fields.addWord("dev", disk, Wide(*major) << minorBits | *minor);
    fields.add("rwbs", scanner.word());
    return true;
}

/// " 2048 + 8 be,0,4 [dd]". The priority is there from 6.11 on. What the brackets hold is called `lastName`.
void takeSectors(Scanner& scanner, FieldList& fields, std::string_view lastName)
{
    const auto sector = scanner.field<std::uint64_t>(" ");
    const auto sectors = scanner.field<std::uint32_t>(" + ");
    // A line that was cut here may have lost digits.
    if (!sector || !sectors || scanner.atEnd())
        return;
    fields.addNumber("sector", *sector);
    fields.addNumber("nr_sector", *sectors);

    const auto last = between(scanner.rest(), "[", "]");
    if (!last)
        return;
    if (const std::string_view priority = trimmed(before(scanner.rest(), "[")); !priority.empty())
        fields.add("ioprio", priority);
    fields.add(lastName, *last);
}

/// "254,0 WS 65536 () 0 + 128 [dd]" of an issue, and "254,0 WS () 0 + 128 [0]" of a completion.
void readRequest(std::string_view text, FieldList& fields)
{
    Scanner scanner(text);
    if (!takeDiskAndFlags(scanner, fields))
        return;

    const auto bytes = scanner.field<std::uint32_t>(" ");
    if (bytes)
        fields.addNumber("bytes", *bytes);
    if (scanner.skip(" (")) {
        fields.add("cmd", scanner.takeWhile([](char c) { return c != ')'; }));
        scanner.skip(')');
    }
    takeSectors(scanner, fields, bytes ? "comm" : "error");
}

/// "254,0 WS 2048 + 8 [dd]".
template <bool endsInError>
void readBio(std::string_view text, FieldList& fields)
{
    Scanner scanner(text);
    if (takeDiskAndFlags(scanner, fields))
        takeSectors(scanner, fields, endsInError ? "error" : "comm");
}

/// "i915 0000:00:02.0". A device with no driver begins with the blank, which the line's prefix has taken.
void addDevice(std::string_view text, FieldList& fields)
{
    const auto device = after(text, " ");
    fields.add("driver", device ? before(text, " ") : "");
    fields.add("device", device.value_or(text));
}

/// "i915 0000:00:02.0, parent: pci0000:00, bus [suspend]".
void readCallbackStart(std::string_view text, FieldList& fields)
{
    constexpr std::string_view parentKey = ", parent: ";
    const auto rest = between(text, parentKey, "[");
    if (!rest)
        return;

    const std::size_t comma = rest->rfind(", ");
    addDevice(before(text, parentKey), fields);
    fields.add("parent", rest->substr(0, comma));
    fields.add("pm_ops", comma == npos ? "" : rest->substr(comma + 2));
    fields.add("event", before(text.substr(text.rfind('[') + 1), "]"));
}

/// "i915 0000:00:02.0, err=0".
void readCallbackEnd(std::string_view text, FieldList& fields)
{
    constexpr std::string_view errorKey = ", err=";
    const auto error = after(text, errorKey);
    if (!error)
        return;
    addDevice(before(text, errorKey), fields);
    fields.add("error", *error);
    fields.add("err", *error);
}

/// Adds the two of "start 60.045210408 duration 2275906 ns", and returns what comes before them.
std::string_view addNoiseTimes(std::string_view text, FieldList& fields)
{
    const std::size_t at = text.rfind("start ");
    if (at == npos || !text.ends_with(" ns"))
        return {};

    const std::string_view times = text.substr(at);
    if (const auto start = parseScaled(wordAfter(times, "start "), 9))
        fields.addNumber("start", *start);
    fields.add("duration", wordAfter(times, "duration "));
    return trimmed(text.substr(0, at));
}

/// Adds the two parts of "local_timer:236".
void addNoiseSource(std::string_view source, FieldList& fields, std::string_view name, std::string_view number)
{
    const std::size_t colon = source.rfind(':');
    if (colon == npos)
        return;
    fields.add(name, source.substr(0, colon));
    fields.add(number, source.substr(colon + 1));
}

void readInterruptNoise(std::string_view text, FieldList& fields)
{
    addNoiseSource(addNoiseTimes(text, fields), fields, "desc", "vector");
}

void readThreadNoise(std::string_view text, FieldList& fields)
{
    addNoiseSource(addNoiseTimes(text, fields), fields, "comm", "pid");
}

/// "perf_event_nmi_handler() delta_ns: 1234 handled: 1".
void readNmiHandler(std::string_view text, FieldList& fields)
{
    fields.add("handler", before(text, "("));
    fields.add("delta_ns", wordAfter(text, "delta_ns: "));
    fields.add("handled", wordAfter(text, "handled: "));
}

/// "fd: 3, buf: 7ffc6b0f". Every number is in hex, with or without "0x". Newer kernels name some flags.
void readSyscallArguments(std::string_view text, FieldList& fields)
{
    for (auto rest = after(text, ": "); rest; rest = after(text, ": ")) {
        // With the option verbose, its type comes before an argument's name.
        const std::string_view declaration = before(text, ": ");
        const std::string_view name = declaration.substr(declaration.find_last_of(" *") + 1);
        Scanner scanner(*rest);
        const auto value = scanner.number<std::uint64_t>(16);
        if (!value || isWordCharacter(scanner.peek())) {
            const std::string_view words = before(*rest, ", ");
            fields.add(name, words);
            text = rest->substr(words.size());
            continue;
        }

        if (std::in_range<std::uint32_t>(*value))
            fields.addNumber(name, *value);
        else
            fields.addWord(name, fields.keep(fmt::format("{:#x}", *value)), *value);

        // Newer kernels add the string that a pointer leads to.
        text = scanner.rest();
        if (scanner.skip(" \""))
            text = after(scanner.rest(), "\", ").value_or("");
    }
}

/// "0xfffffffffffffff5", or from a kernel of 32 bits "0xfffffff5".
void readSyscallResult(std::string_view text, FieldList& fields)
{
    constexpr std::uint64_t firstShortError = 0xfffff001;
    const auto bits = Scanner(text).number<std::uint64_t>(16);
    if (!bits)
        return;
    const bool isShortError = *bits >= firstShortError && *bits == std::uint32_t(*bits);
    fields.addNumber("ret", isShortError ? std::int32_t(*bits) : std::int64_t(*bits));
}

constexpr std::array dialects{
    Dialect{"sys_enter", readEitherForm<readRawSyscall>},
    Dialect{"sys_exit", readEitherForm<readRawSyscall>},
    Dialect{"block_rq_insert", readEitherForm<readRequest>},
    Dialect{"block_rq_issue", readEitherForm<readRequest>},
    Dialect{"block_rq_merge", readEitherForm<readRequest>},
    Dialect{"block_rq_requeue", readEitherForm<readRequest>},
    Dialect{"block_rq_complete", readEitherForm<readRequest>},
    Dialect{"block_rq_error", readEitherForm<readRequest>},
    Dialect{"block_rq_abort", readEitherForm<readRequest>},
    Dialect{"block_io_start", readEitherForm<readRequest>},
    Dialect{"block_io_done", readEitherForm<readRequest>},
    Dialect{"block_rq_remap", readEitherForm<readBio<false>>},
    Dialect{"block_getrq", readEitherForm<readBio<false>>},
    Dialect{"block_bio_queue", readEitherForm<readBio<false>>},
    Dialect{"block_bio_backmerge", readEitherForm<readBio<false>>},
    Dialect{"block_bio_frontmerge", readEitherForm<readBio<false>>},
    Dialect{"block_bio_complete", readEitherForm<readBio<true>>},
    Dialect{"device_pm_callback_start", readEitherForm<readCallbackStart>},
    Dialect{"device_pm_callback_end", readEitherForm<readCallbackEnd>},
    Dialect{"irq_noise", readEitherForm<readInterruptNoise>},
    Dialect{"softirq_noise", readEitherForm<readInterruptNoise>},
    Dialect{"nmi_noise", readEitherForm<readInterruptNoise>},
    Dialect{"thread_noise", readEitherForm<readThreadNoise>},
    Dialect{"nmi_handler", readEitherForm<readNmiHandler>},
};

} // namespace

std::span<const Dialect> operationDialects()
{
    return dialects;
}

const Dialect* findSyscallDialect(std::string_view type)
{
    static constexpr Dialect enter{.read = readEitherForm<readSyscallArguments>};
    static constexpr Dialect exit{.read = readEitherForm<readSyscallResult>};
    if (type.starts_with("sys_enter_"))
        return &enter;
    return type.starts_with("sys_exit_") ? &exit : nullptr;
}

bool readProbe(std::string_view text, TextEvent& event)
{
    const std::string_view inside = text.starts_with('(') ? before(text.substr(1), ") ") : "";
    if (!contains(inside, "+0x") && !contains(inside, " <- "))
        return false;

    const std::string_view place = before(inside, ")");
    if (const auto function = after(place, " <- ")) {
        event.fields.add(tracepoint::returningFunction, *function);
        event.fields.add("__probe_ret_ip", before(place, " <- "));
    } else {
        event.fields.add(tracepoint::probedAddress, place);
    }
    event.fields.addPairs(text);
    return true;
}

} // namespace tickscope::ftrace
