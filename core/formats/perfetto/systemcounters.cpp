#include "formats/perfetto/systemcounters.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace tickscope::perfetto {
namespace {

enum StatisticsField : std::uint8_t { Meminfo = 1, Vmstat = 2 };
enum StatisticField : std::uint8_t { Key = 1, Value = 2 };
enum BatteryField : std::uint8_t { Charge = 1, Percent = 2, Current = 3, Voltage = 7 };
enum RailsField : std::uint8_t { RailDescription = 1, RailEnergy = 2 };
enum RailField : std::uint8_t { Index = 1, Name = 2, BootMillis = 2, Energy = 3 };

std::string meminfoName(std::uint64_t key)
{
    constexpr std::array<std::string_view, 5> names{"MemTotal", "MemFree", "MemAvailable", "Buffers", "Cached"};
    return key >= 1 && key <= names.size() ? std::string(names[key - 1]) : std::to_string(key);
}

CounterEvent readStatistics(const Message& statistics)
{
    CounterEvent event{"sys_stats"};
    for (const Field& field : statistics) {
        if (field.id() != Meminfo && field.id() != Vmstat)
            continue;

        const Message statistic(field);
        const std::uint64_t key = statistic.number(Key);
        std::string counter = field.id() == Meminfo ? "meminfo:" + meminfoName(key) : fmt::format("vmstat:{}", key);
        event.readings.push_back({std::move(counter), double(statistic.number(Value))});
    }

    return event;
}

/// A float holds 55.3 as 55.29999923706055.
double withoutFloatNoise(double percent)
{
    constexpr double steps = 10'000;
    return std::round(percent * steps) / steps;
}

CounterEvent readBattery(const Message& battery)
{
    CounterEvent event{"battery"};
    for (const Field& field : battery) {
        if (field.id() == Charge)
            event.readings.push_back({"battery:charge_uah", double(field.signedNumber())});
        else if (field.id() == Percent)
            event.readings.push_back({"battery:percent", withoutFloatNoise(field.real())});
        else if (field.id() == Current)
            event.readings.push_back({"battery:current_ua", double(field.signedNumber())});
        else if (field.id() == Voltage)
            event.readings.push_back({"battery:voltage_uv", double(field.signedNumber())});
    }

    return event;
}

CounterEvent readRail(const Message& energy, const RailNames& names)
{
    constexpr Nanos nanosPerMilli = 1'000'000;

    const std::uint64_t index = energy.number(Index);
    const auto named = names.find(index);
    CounterEvent event{"power_rail"};
    event.readings.push_back(
        {"rail:" + (named != names.end() ? named->second : std::to_string(index)), double(energy.number(Energy))});
    if (const auto millis = energy.find(BootMillis))
        event.stamp = Stamp{checkedTime(Wide(millis->number()) * nanosPerMilli), clock::boot};
    return event;
}

} // namespace

std::string CounterEvent::Reading::fieldName() const
{
    std::string name = counter;
    std::ranges::replace(name, ':', '.');
    return name;
}

void readRailNames(std::string_view powerRails, RailNames& names)
{
    // Each sample repeats its rail's name in memory.
    constexpr std::size_t longestName = 256;

    for (const Field& field : Message(powerRails)) {
        if (field.id() == RailDescription)
            names[Message(field).number(Index)] = Message(field).text(Name).substr(0, longestName);
    }
}

std::vector<CounterEvent> readCounterEvents(const Packet& packet, const RailNames& railNames)
{
    const Message payload(packet.payload);
    if (packet.kind == Payload::SystemStatistics)
        return {readStatistics(payload)};
    if (packet.kind == Payload::Battery)
        return {readBattery(payload)};

    std::vector<CounterEvent> events;
    for (const Field& field : payload) {
        if (field.id() == RailEnergy)
            events.push_back(readRail(Message(field), railNames));
    }

    return events;
}

} // namespace tickscope::perfetto
