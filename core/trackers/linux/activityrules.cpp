#include "base/hash.h"
#include "base/text.h"
#include "trackers/linux/rules.h"

#include <fmt/format.h>

#include <array>

namespace tickscope::tracepoint {

using namespace kernel;

namespace {

namespace field {
const FieldName function{"function"};
const FieldName func{"func"};
const FieldName work{"work"};
const FieldName busNum{"bus_num"};
const FieldName chipSelect{"chip_select"};
const FieldName msg{"msg"};
const FieldName hrtimer{"hrtimer"};
const FieldName expires{"expires"};
const FieldName now{"now"};
} // namespace field

/// The callback of a timer or of a piece of work. Empty if the event names none.
std::string_view callbackOf(const Input& event)
{
    if (const auto function = event.fields.text(field::function))
        return bareSymbol(*function);
    return bareSymbol(event.fields.text(field::func).value_or(""));
}

/// By its text, which also tells pointers apart where the kernel prints something else in their place.
std::uint64_t hashOfPointer(const Input& event, const FieldName& name)
{
    return hashText(firstWord(event.fields.text(name).value_or("")));
}

Meaning startWork(const Input& event)
{
    const std::string_view callback = callbackOf(event);
    if (callback.empty())
        return std::nullopt;
    const NameId row = event.names.intern("work:", callback);
    return SpanEdge{Kind::Work, Pairing::PerThread, Edge::Begin, row, hashOfPointer(event, field::work)};
}

Meaning endWork(const Input& event)
{
    return SpanEdge{Kind::Work, Pairing::PerThread, Edge::End, emptyName, hashOfPointer(event, field::work)};
}

/// The oldest kernels log no end.
Meaning legacyWork(const Input& event)
{
    const std::string_view callback = callbackOf(event);
    if (callback.empty())
        return std::nullopt;
    return Tick{Kind::Work, event.names.intern("work:", callback)};
}

template <Edge edge>
Meaning spiMessage(const Input& event)
{
    const auto bus = event.fields.text(field::busNum);
    const auto chip = event.fields.text(field::chipSelect);
    if (!bus || !chip)
        return std::nullopt;

    const std::string device = fmt::format("spi{}.{}", *bus, *chip);
    const std::uint64_t key = combineHashes(hashText(device), hashOfPointer(event, field::msg));
    return SpanEdge{Kind::Spi, Pairing::Queue, edge, event.names.intern("spi:", device), key};
}

bool endsSleep(std::string_view callback)
{
    return callback == "hrtimer_wakeup";
}

/// Only the timers that threads sleep on matter beyond a tick.
Meaning startTimer(const Input& event)
{
    const Tick tick = eventTick(event);
    const auto expires = event.fields.number<Nanos>(field::expires);
    if (!expires || !endsSleep(callbackOf(event)))
        return tick;
    return SleepTimer{*expires, event.fields.address(field::hrtimer).value_or(0), tick.row};
}

template <TimerKind kind>
Meaning beginExpiry(const Input& event)
{
    const std::string_view callback = callbackOf(event);
    if (callback.empty())
        return std::nullopt;

    const auto now = event.fields.number<Nanos>(field::now);
    return TimerEdge{.now = now.value_or(0),
                     .pointer = event.fields.address(field::hrtimer).value_or(0),
                     .row = event.names.intern("timer:", callback),
                     .edge = Edge::Begin,
                     .kind = kind,
                     .purpose = endsSleep(callback) ? Purpose::SleepTimer : Purpose::Other,
                     .hasReading = now.has_value()};
}

template <TimerKind kind>
Meaning endExpiry(const Input&)
{
    return TimerEdge{.edge = Edge::End, .kind = kind};
}

constexpr std::array rules{
    Rule{"workqueue_execute_start", startWork},
    Rule{"workqueue_execute_end", endWork},
    Rule{"workqueue_execution", legacyWork},
    Rule{"spi_message_start", spiMessage<Edge::Begin>},
    Rule{"spi_message_done", spiMessage<Edge::End>},
    Rule{"hrtimer_start", startTimer, Rule::Reads::UniqueFields},
    Rule{"hrtimer_expire_entry", beginExpiry<TimerKind::HighResolution>, Rule::Reads::UniqueFields},
    Rule{"hrtimer_expire_exit", endExpiry<TimerKind::HighResolution>, Rule::Reads::Nothing},
    Rule{"timer_expire_entry", beginExpiry<TimerKind::Wheel>, Rule::Reads::UniqueFields},
    Rule{"timer_expire_exit", endExpiry<TimerKind::Wheel>, Rule::Reads::Nothing},
};

} // namespace

std::span<const Rule> activityRules()
{
    return rules;
}

} // namespace tickscope::tracepoint
