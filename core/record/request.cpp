#include "record/request.h"

#include "base/errors.h"
#include "base/text.h"

#include <fmt/format.h>

#include <array>
#include <utility>

namespace tickscope::record {

namespace {

constexpr Nanos usualLength = 5 * nanosPerSecond;

/// Android's shell counts in 32 bits, and the script counts a buffer's bytes.
constexpr std::int64_t mostBufferMegabytes = 2000;

bool consistsOf(std::string_view text, std::string_view otherCharacters)
{
    const auto isAllowed = [&](char c) { return isWordCharacter(c) || isOneOf(c, otherCharacters); };
    return !text.empty() && std::ranges::all_of(text, isAllowed);
}

/// The items of a list, whether blanks or commas part them.
std::vector<std::string_view> itemsOf(std::string_view list)
{
    std::vector<std::string_view> items;
    for (const std::string_view word : split(list, ' '))
        std::ranges::copy(split(word, ','), std::back_inserter(items));
    std::erase(items, "");
    return items;
}

template <typename Item>
void addOnce(std::vector<Item>& items, const Item& item)
{
    if (std::ranges::count(items, item) == 0)
        items.push_back(item);
}

const Preset& presetNamed(std::string_view name)
{
    std::vector<std::string_view> names;
    for (const Preset* preset : presets()) {
        if (preset->name == lowerCase(name))
            return *preset;
        names.push_back(preset->name);
    }
    throw UsageError(fmt::format("--for takes {} or calls:FUNCTION, not '{}'", fmt::join(names, ", "), excerpt(name)));
}

void addPresets(std::string_view list, Request& request)
{
    for (const std::string_view item : itemsOf(list)) {
        const auto function = after(item, ":");
        if (!function || lowerCase(before(item, ":")) != callsPreset.name) {
            addOnce(request.presets, &presetNamed(item));
            continue;
        }

        // The kernel would take a ':' or a '!' for a command, and a number for a place in its list.
        if (!consistsOf(*function, ".*") || isDigit(function->front()))
            throw UsageError(fmt::format("--for: '{}' is no name of a kernel function", excerpt(*function)));
        addOnce(request.presets, &callsPreset);
        addOnce(request.functions, std::string(*function));
    }
}

/// "sched:sched_switch" as "sched/sched_switch". A lone word stays, as it may be a subsystem or an event.
std::string eventPath(std::string_view name)
{
    std::string path(name);
    std::ranges::replace(path, ':', '/');
    const auto parts = split(path, '/');
    const auto isName = [](std::string_view part) { return consistsOf(part, "-*"); };
    if (parts.size() > 2 || !std::ranges::all_of(parts, isName))
        throw UsageError(fmt::format("--event takes SYSTEM:NAME, SYSTEM or NAME, not '{}'", excerpt(name)));
    return path;
}

std::vector<std::string> eventPaths(std::string_view list)
{
    std::vector<std::string> paths;
    for (const std::string_view name : itemsOf(list))
        addOnce(paths, eventPath(name));
    return paths;
}

Nanos parseSeconds(std::string_view text)
{
    constexpr Nanos nanosPerMilli = 1'000'000;
    constexpr std::int64_t mostMillis = 1'000'000'000;
    const auto millis = parseScaled(trimmed(text), 3);
    const bool isRoundedAway = millis == 0 && parseReal(trimmed(text)) != 0.0;
    if (!millis || *millis < 0 || *millis > mostMillis || isRoundedAway)
        throw UsageError(fmt::format("--seconds takes 0, or a number from 0.001 to 1000000, not '{}'", excerpt(text)));
    return *millis * nanosPerMilli;
}

void checkPresets(std::string_view list)
{
    Request ignored;
    addPresets(list, ignored);
}

void checkBuffer(std::string_view text)
{
    if (parseScaled(text, 0) > mostBufferMegabytes)
        throw UsageError(fmt::format("--buffer-mb takes at most {}", mostBufferMegabytes));
}

/// The name goes into a filter of the kernel's, between quotes that nothing can escape.
void checkThread(std::string_view name)
{
    constexpr std::size_t longestName = 15;
    if (!consistsOf(name, " .-/:@+*?"))
        throw UsageError(fmt::format("--thread: write * for the other signs in '{}'", excerpt(name)));
    if (name.size() - std::size_t(std::ranges::count(name, '*')) > longestName)
        throw UsageError(fmt::format("--thread: the kernel keeps only the first {} bytes of a name", longestName));
}

/// Each line is "Port=2222" as in ssh's configuration, or a flag of ssh, or the value of the flag before it.
std::vector<std::string> sshArgumentsOf(const std::vector<std::string_view>& lines)
{
    constexpr std::string_view flagsWithValue = "BbcDEeFIiJLlmOoPpQRSWw";
    std::vector<std::string> arguments;
    bool awaitsValue = false;
    for (const std::string_view untrimmed : lines) {
        const std::string_view line = trimmed(untrimmed);
        if (std::exchange(awaitsValue, false)) {
            arguments.emplace_back(line);
        } else if (!line.starts_with('-')) {
            arguments.insert(arguments.end(), {"-o", std::string(line)});
        } else if (line.size() > 3 && line[2] == ' ') {
            arguments.emplace_back(firstWord(line));
            arguments.emplace_back(trimmed(line.substr(3)));
        } else {
            arguments.emplace_back(line);
            awaitsValue = line.size() == 2 && isOneOf(line[1], flagsWithValue);
        }
    }

    if (awaitsValue)
        throw UsageError(fmt::format("--ssh-option: {} lacks its value", arguments.back()));
    return arguments;
}

std::optional<Nanos> lengthOf(const Options& options, const Request& request)
{
    const std::string_view given = options.text(secondsOption);
    if (given.empty())
        return request.command.empty() && !request.hasTrigger() ? std::optional(usualLength) : std::nullopt;
    if (!request.command.empty())
        throw UsageError("give either --seconds or a command, as the recording ends with the command");

    const Nanos length = parseSeconds(given);
    return length > 0 ? std::optional(length) : std::nullopt;
}

} // namespace

const OptionSpec targetOption{.name = "target",
                              .label = "Target",
                              .help = "The machine to record: this one, ssh:[USER@]HOST or adb[:SERIAL]",
                              .defaultValue = "local",
                              .check = [](std::string_view text) { Target::parse(text); },
                              .valueName = "local|ssh:HOST|adb"};

const OptionSpec forOption{.name = "for",
                           .type = OptionType::List,
                           .label = "Questions",
                           .help = "What to find out; several with commas",
                           .defaultValue = "latency",
                           .check = checkPresets,
                           .valueName = "latency|power|io|syscalls|blocked|calls:FUNCTION"};

const OptionSpec moreEventsOption{.name = "event",
                                  .type = OptionType::List,
                                  .label = "More events",
                                  .help = "Also record this event, or this subsystem's; repeatable",
                                  .shortFlag = 'e',
                                  .check = [](std::string_view text) { eventPaths(text); },
                                  .example = "gpio spi:spi_message_*",
                                  .valueName = "EVENT"};

const OptionSpec secondsOption{.name = "seconds",
                               .label = "Seconds",
                               .help =
                                   "How long to record; 0 is until it is stopped. Without a command or a trigger, 5",
                               .check = [](std::string_view text) { parseSeconds(text); },
                               .valueName = "N"};

const OptionSpec bufferOption{.name = "buffer-mb",
                              .type = OptionType::Count,
                              .label = "Buffer",
                              .help = "The kernel's buffer for each CPU. Where memory allows, 32, or 4 with a trigger",
                              .check = checkBuffer,
                              .example = "automatic"};

const OptionSpec stopOnIrqOption{.name = "stop-on-irq",
                                 .type = OptionType::Microseconds,
                                 .label = "Stop on an irq over",
                                 .help = "Keep only the latest events, and stop when an irq takes longer than this",
                                 .example = "never"};

const OptionSpec stopOnWakeupOption{.name = "stop-on-wakeup",
                                    .type = OptionType::Microseconds,
                                    .label = "Stop on a wakeup over",
                                    .help = "Keep only the latest events, and stop when a thread is later than this",
                                    .example = "never"};

const OptionSpec lateThreadOption{.name = "thread",
                                  .label = "Late thread",
                                  .help = "Stop only on the wakeups of threads with this name, which may have * and ?",
                                  .check = checkThread,
                                  .example = "any",
                                  .valueName = "GLOB"};

const OptionSpec sudoOption{.name = "sudo",
                            .type = OptionType::Flag,
                            .label = "Use sudo",
                            .help = "Run the recording script through sudo on the target, or su on Android"};

const OptionSpec sshOption{.name = "ssh-option",
                           .type = OptionType::Lines,
                           .label = "Options of ssh",
                           .help = "Pass this to ssh: a setting like Port=2222, or a flag like -v; repeatable",
                           .example = "Port=2222 ProxyJump=gateway",
                           .valueName = "OPTION"};

std::span<const OptionSpec* const> allOptions()
{
    static const std::array all{&targetOption,    &forOption,          &moreEventsOption, &secondsOption, &bufferOption,
                                &stopOnIrqOption, &stopOnWakeupOption, &lateThreadOption, &sudoOption,    &sshOption};
    return all;
}

Request makeRequest(const Options& options, std::vector<std::string> command)
{
    Request request{.target = Target::parse(options.text(targetOption)),
                    .sshArguments = sshArgumentsOf(options.list(sshOption)),
                    .usesSudo = options.flag(sudoOption),
                    .events = eventPaths(options.text(moreEventsOption)),
                    .bufferMegabytes = options.count(bufferOption),
                    .command = std::move(command),
                    .irqLimit = options.duration(stopOnIrqOption),
                    .wakeupLimit = options.duration(stopOnWakeupOption),
                    .thread = std::string(options.text(lateThreadOption))};
    request.length = lengthOf(options, request);

    addPresets(options.text(forOption), request);
    // What a trigger catches could not be explained without the events of latency.
    if (request.presets.empty() || request.hasTrigger())
        addOnce(request.presets, &latencyPreset);

    if (!request.thread.empty() && !request.wakeupLimit)
        throw UsageError("--thread is only for --stop-on-wakeup");
    if (!request.sshArguments.empty() && request.target.kind != Target::Kind::Ssh)
        throw UsageError("--ssh-option is only for --target ssh:HOST");
    if (!request.command.empty() && (request.command.front().empty() || request.command.front().starts_with('-')))
        throw UsageError(fmt::format("'{}' is no command", excerpt(request.command.front())));
    return request;
}

} // namespace tickscope::record
