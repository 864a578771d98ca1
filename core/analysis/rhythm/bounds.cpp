#include "analysis/rhythm/bounds.h"

#include "base/errors.h"
#include "base/pattern.h"
#include "base/text.h"

#include <fmt/format.h>

#include <cmath>

namespace tickscope {

namespace {

/// A name can hold '=', as operator= does, and a bound cannot.
std::pair<std::string_view, std::string_view> globAndBound(std::string_view item)
{
    const std::size_t equals = item.rfind('=');
    if (equals == npos)
        return {};
    return {trimmed(item.substr(0, equals)), trimmed(item.substr(equals + 1))};
}

[[noreturn]] void refuse(std::string_view item, std::string_view expected)
{
    const bool hasComma = contains(globAndBound(item).second, ",");
    throw UsageError(fmt::format("{}, not '{}'{}", expected, excerpt(item),
                                 hasComma ? ": a comma is ambiguous, so write decimals with a point" : ""));
}

Deadline parseDeadline(std::string_view item)
{
    const auto [glob, typed] = globAndBound(item);
    const std::string bound = lowerCase(typed);
    const bool countsTicks = bound.ends_with("ticks");
    auto duration = countsTicks ? parseInteger<Nanos>(trimmed(before(bound, "ticks"))) : parseScaled(bound, 3);
    if (!duration)
        duration = parseDuration(bound);
    if (glob.empty() || duration.value_or(-1) < 0)
        refuse(item, "--deadline takes NAME=MICROSECONDS, or a unit as in control_loop=2.5ms or isr=800ticks");
    return {std::string(glob), *duration, countsTicks ? TimeUnit::Ticks : TimeUnit::Nanoseconds};
}

Limit parseLimit(std::string_view item)
{
    const auto [glob, bound] = globAndBound(item);
    const auto value = parseReal(bound);
    if (glob.empty() || !value)
        refuse(item, "--limit takes NAME=NUMBER, as in queue_depth=16");
    return {std::string(glob), *value};
}

template <auto parse>
auto parseAll(std::string_view text)
{
    std::vector<decltype(parse(text))> all;
    for (const std::string_view item : split(text, '\n')) {
        if (!trimmed(item).empty())
            all.push_back(parse(item));
    }
    return all;
}

/// A glob that matches this name alone.
std::string globOf(std::string_view name)
{
    std::string glob;
    for (const char c : name) {
        if (isOneOf(c, "*?["))
            glob += {'[', c, ']'};
        else if (c == '\n')
            glob += '?'; // A line end would part the option's items.
        else
            glob += c;
    }
    return glob;
}

} // namespace

const OptionSpec deadlineOption{
    .name = "deadline",
    .type = OptionType::Lines,
    .label = "Deadlines",
    .help = "A call, span, interrupt, frame or RTOS task's response of that name must not take longer; repeatable",
    .check = [](std::string_view text) { parseAll<parseDeadline>(text); },
    .example = "control_loop=500; *_isr=20",
    .valueName = "GLOB=US"};
const OptionSpec limitOption{.name = "limit",
                             .type = OptionType::Lines,
                             .label = "Limits",
                             .help = "A counter of that name must not be higher; repeatable",
                             .check = [](std::string_view text) { parseAll<parseLimit>(text); },
                             .example = "queue=16; core 0 peak=400",
                             .valueName = "GLOB=VALUE"};

std::vector<Deadline> deadlinesIn(const Options& options)
{
    return parseAll<parseDeadline>(options.text(deadlineOption));
}

std::vector<Limit> limitsIn(const Options& options)
{
    return parseAll<parseLimit>(options.text(limitOption));
}

std::optional<Nanos> deadlineFor(std::span<const Deadline> deadlines, std::string_view name, TimeUnit unit)
{
    std::optional<Nanos> tightest;
    for (const Deadline& deadline : deadlines) {
        if (deadline.unit == unit && matchesGlob(deadline.glob, name))
            tightest = std::min(deadline.duration, tightest.value_or(deadline.duration));
    }
    return tightest;
}

std::string describeOtherUnit(const Deadline& deadline)
{
    const std::string name = excerpt(deadline.glob);
    if (deadline.unit == TimeUnit::Ticks)
        return fmt::format("The deadline of '{}' is in ticks, and the clock is not: give it as a time.", name);
    return fmt::format("The deadline of '{}' is a time, and the clock counts ticks: set its rate (--clock-hz).", name);
}

bool isLimitOf(const Limit& limit, std::string_view name)
{
    // An audio component has an average and a peak, and its name alone means the peak.
    constexpr std::string_view peak = " peak";
    return matchesGlob(limit.glob, name)
        || (name.ends_with(peak) && matchesGlob(limit.glob, name.substr(0, name.size() - peak.size())));
}

std::optional<double> limitFor(std::span<const Limit> limits, std::string_view name)
{
    std::optional<double> tightest;
    for (const Limit& limit : limits) {
        if (isLimitOf(limit, name))
            tightest = std::min(limit.value, tightest.value_or(limit.value));
    }
    return tightest;
}

std::optional<std::int64_t> boundOf(const Distribution& distribution, const Options& options)
{
    if (distribution.subject.empty())
        return std::nullopt;
    if (!distribution.unit.isNumber)
        return deadlineFor(deadlinesIn(options), distribution.subject, distribution.unit.time);
    const auto limit = limitFor(limitsIn(options), distribution.subject);
    return limit ? std::optional(SampleScale::partsOf(*limit)) : std::nullopt;
}

std::string typedBound(const OptionSpec& option, const Options& options, std::string_view name)
{
    for (const std::string_view item : options.list(option)) {
        if (const auto [glob, bound] = globAndBound(item); glob == name || glob == globOf(name))
            return std::string(bound);
    }
    return {};
}

std::string withBound(const OptionSpec& option, const Options& options, std::string_view name, std::string_view bound)
{
    std::vector<std::string> items;
    for (const std::string_view item : options.list(option)) {
        if (const std::string_view glob = globAndBound(item).first; glob != name && glob != globOf(name))
            items.emplace_back(item);
    }
    if (!trimmed(bound).empty())
        items.push_back(fmt::format("{}={}", globOf(name), trimmed(bound)));
    return fmt::format("{}", fmt::join(items, "\n"));
}

} // namespace tickscope
