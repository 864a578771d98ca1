#include "analysis/events/eventtypes.h"

#include "analysis/events/eventview.h"
#include "base/hash.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

namespace tickscope {

namespace {

const TableColumns columns{
    {"event", {"Event", "The type's name"}, Unit::Text, Role::Key},
    {"count", {"Count", "How many of them are in the range"}, Unit::Count, Role::Sum},
    {"rate_hz", {"Rate (Hz)", "Events a second"}, Unit::Real, Role::Sum},
    {"fields", {"Fields", "The fields of its first 64 events, beside those that every event has"}}};

void addFields(TypeSample& sample, const Fields& fields)
{
    // An event of JSON can have any number of arguments, and each would be looked for among all the others.
    constexpr std::size_t mostFields = 256;
    for (std::size_t index = 0; index < std::min(fields.size(), mostFields); ++index) {
        auto known = std::ranges::find(sample.fields, fields.nameAt(index), &TypeSample::Field::name);
        if (known == sample.fields.end() && sample.fields.size() < mostFields)
            known = sample.fields.insert(known, {std::string(fields.nameAt(index))});
        if (known != sample.fields.end())
            known->values.insert(hashText(fields.textAt(index)));
    }
}

Table compute(const Query& query)
{
    const Trace& trace = query.trace;
    const std::vector<TypeSample> samples = sampleTypes(trace, query.progress);
    const std::vector<std::size_t> counts = countTypes(trace, query.range);
    std::vector<EventType> types(counts.size());
    std::iota(types.begin(), types.end(), 0);
    std::erase_if(types, [&](EventType type) { return counts[type] == 0; });
    std::ranges::sort(types, [&](EventType a, EventType b) {
        return std::tie(counts[b], samples[a].name) < std::tie(counts[a], samples[b].name);
    });

    const bool hasRate = trace.hasStamps && trace.unit == TimeUnit::Nanoseconds && query.range.length() > 0;
    const double seconds = double(query.range.length()) / nanosPerSecond;
    std::vector<Cells> rows;
    for (const EventType type : types) {
        std::vector<std::string_view> names;
        for (const TypeSample::Field& field : samples[type].fields)
            names.push_back(field.name);
        rows.push_back({samples[type].name, integerCell(counts[type]),
                        hasRate ? Cell(double(counts[type]) / seconds) : Cell(),
                        fmt::format("{}", fmt::join(names, " "))});
    }

    Table table{.columns = columns};
    table.setRows(std::move(rows));
    return table;
}

} // namespace

const TypeSample::Field* TypeSample::find(std::string_view field) const
{
    const auto found = std::ranges::find(fields, field, &Field::name);
    return found == fields.end() ? nullptr : &*found;
}

std::vector<TypeSample> sampleTypes(const Trace& trace, const Progress& progress)
{
    constexpr std::size_t eventsSampled = 64;
    std::vector<TypeSample> samples;
    for (const NameId name : trace.events.typeNames())
        samples.push_back({std::string(trace.names[name])});
    if (samples.empty())
        return samples;

    TypeChoice unfinished(samples.size(), 1);
    std::vector<std::size_t> seen(samples.size());
    EventView event(trace);
    trace.events.forEachOf(unfinished, 0, trace.events.size(), [&](std::size_t index, EventIndex::Entry entry) {
        progress.throwIfCancelled();
        event.moveTo(index, entry);
        addFields(samples[event.type()], *event.fields().own);
        if (++seen[event.type()] == eventsSampled)
            unfinished[event.type()] = 0;
    });
    return samples;
}

std::vector<std::size_t> countTypes(const Trace& trace, TimeRange range)
{
    std::vector<std::size_t> counts(trace.events.typeNames().size());
    const auto [first, last] = trace.events.indexesIn(range);
    for (std::size_t index = first; index < last; ++index)
        ++counts[trace.events.typeAt(index)];
    return counts;
}

const TypeSample* TypeCatalog::find(std::string_view name) const
{
    const auto found = std::ranges::lower_bound(types, name, {}, &TypeSample::name);
    return found != types.end() && found->name == name ? &*found : nullptr;
}

std::vector<std::string> TypeCatalog::fieldNames(const std::vector<std::string_view>& typeNames) const
{
    const auto isKnown = [this](std::string_view name) { return find(name) != nullptr; };
    const bool takesAll = typeNames.empty() || !std::ranges::all_of(typeNames, isKnown);
    const std::set<std::string_view> wanted(typeNames.begin(), typeNames.end());

    std::set<std::string> names;
    for (const std::string_view name : commonFieldNames)
        names.insert({std::string(name), fmt::format("common_{}", name)});
    for (const TypeSample& type : types) {
        if (!takesAll && !wanted.contains(type.name))
            continue;
        for (const TypeSample::Field& field : type.fields)
            names.insert(field.name);
    }
    return {names.begin(), names.end()};
}

TypeCatalog catalogueTypes(std::span<const PlacedTrace> traces, const Progress& progress)
{
    TypeCatalog catalog;
    for (const PlacedTrace& placed : traces)
        std::ranges::move(sampleTypes(*placed.trace, progress), std::back_inserter(catalog.types));

    std::ranges::stable_sort(catalog.types, {}, &TypeSample::name);
    const auto repeats = std::ranges::unique(catalog.types, {}, &TypeSample::name);
    catalog.types.erase(repeats.begin(), repeats.end());
    return catalog;
}

std::vector<std::size_t> countTypes(const TypeCatalog& catalog, const TraceScope& scope)
{
    std::vector<std::size_t> counts(catalog.types.size());
    for (const PlacedTrace& placed : scope.traces) {
        const Trace& trace = *placed.trace;
        const auto own = countTypes(trace, scope.range ? scope.range->shifted(-placed.offset) : trace.range);
        for (EventType type = 0; type < own.size(); ++type) {
            if (const TypeSample* listed = catalog.find(trace.names[trace.events.typeNames()[type]]))
                counts[std::size_t(listed - catalog.types.data())] += own[type];
        }
    }
    return counts;
}

extern const Analysis eventTypesAnalysis{.name = "event-types",
                                         .title = "Event types",
                                         .help = "each type of event, with its count and its fields",
                                         .appliesTo = [](const Trace&) { return true; },
                                         .compute = compute,
                                         .columns = columns,
                                         .readsFields = true};

} // namespace tickscope
