#include "analysis/events/choice.h"

#include "analysis/events/questions.h"
#include "base/pattern.h"
#include "base/suggest.h"
#include "base/text.h"

#include <fmt/format.h>

#include <set>
#include <unordered_map>

namespace tickscope {

namespace {

using NameSet = std::set<std::string, std::less<>>;

/// A marker has one name in text and another in a record, and either finds it in both.
std::string_view otherNameOf(std::string_view type)
{
    if (type == markerEvent)
        return "print";
    return type == "print" ? markerEvent : "";
}

/// Users know events as "sched:sched_switch" from perf, and as "sched/sched_switch" from tracefs.
std::string_view withoutSubsystem(std::string_view name)
{
    return name.substr(name.find_first_of(":/") + 1);
}

class TypeFinder {
public:
    explicit TypeFinder(const Trace& trace)
        : m_chosen(trace.events.typeNames().size())
    {
        for (const NameId name : trace.events.typeNames())
            m_names.emplace_back(trace.names[name]);
        for (EventType type = 0; type < m_names.size(); ++type)
            m_typeByName[m_names[type]] = type;
    }

    bool chooseIfAny(std::string_view glob)
    {
        if (chooseMatching(glob) || chooseMatching(otherNameOf(glob)))
            return true;
        return withoutSubsystem(glob) != "*" && chooseMatching(withoutSubsystem(glob));
    }

    void choose(std::string_view glob)
    {
        if (!chooseIfAny(glob))
            throw MissingName(
                fmt::format("this trace has no event '{}'{}", excerpt(glob), suggestNearest(glob, m_names)));
    }

    TypeChoice take() { return std::move(m_chosen); }

private:
    bool chooseMatching(std::string_view glob)
    {
        if (const auto found = m_typeByName.find(glob); found != m_typeByName.end()) {
            m_chosen[found->second] = 1;
            return true;
        }

        bool isAny = false;
        const std::string pattern(glob);
        for (EventType type = 0; type < m_names.size(); ++type) {
            if (matchesGlob(pattern, m_names[type])) {
                m_chosen[type] = 1;
                isAny = true;
            }
        }
        return isAny;
    }

    std::vector<std::string> m_names;
    std::unordered_map<std::string_view, EventType> m_typeByName;
    TypeChoice m_chosen;
};

/// An event that has the field, among the first of each chosen type. Mostly, all of a type have the same fields.
std::optional<std::size_t> findFirstWith(const Trace& trace, const TypeChoice& types, const FieldReference& field,
                                         const Progress& progress)
{
    for (EventType type = 0; type < types.size(); ++type) {
        if (types[type] == 0)
            continue;
        progress.throwIfCancelled();
        EventView event(trace);
        event.moveTo(trace.events.firstOfType(type));
        if (event.text(field))
            return event.index();
    }
    return std::nullopt;
}

/// Reads every event of those types.
NameSet allFieldNames(const Trace& trace, const TypeChoice& types, const Progress& progress)
{
    const auto collect = [](NameSet& names, EventView& event) {
        const auto add = [&](std::string_view name) {
            if (!names.contains(name))
                names.emplace(name);
        };
        const Fields& own = *event.fields().own;
        for (std::size_t index = 0; index < own.size(); ++index)
            add(own.nameAt(index));

        const EventFields& common = event.fields();
        const auto addIf = [&](FieldReference::Common field, bool isThere) {
            if (isThere)
                add(commonFieldNames[std::size_t(field)]);
        };
        addIf(FieldReference::Common::Cpu, common.cpu.has_value());
        addIf(FieldReference::Common::Pid, common.pid.has_value());
        addIf(FieldReference::Common::Comm, common.pid || !common.task.empty());
        addIf(FieldReference::Common::Flags, !common.flags.empty());
    };

    NameSet all;
    scanEvents<NameSet>(trace, types, {0, trace.events.size()}, progress, collect,
                        [&](NameSet& part) { all.merge(part); });
    return all;
}

/// Empty if some event of those types has the field.
std::string complaintAbout(const Trace& trace, const TypeChoice& types, const FieldReference& field,
                           std::string_view whose, const Progress& progress)
{
    if (findFirstWith(trace, types, field, progress))
        return {};

    const NameSet names = allFieldNames(trace, types, progress);
    const std::string_view name = field.name().text();
    if (names.contains(name) || (field.common() && names.contains(commonFieldNames[std::size_t(*field.common())])))
        return {};
    return fmt::format("{} has no field '{}'{}", whose, excerpt(name),
                       suggestNearest(name, {names.begin(), names.end()}));
}

/// Whether the event's value is of a kind that the comparison can tell anything of.
bool canCompare(const Filter::Comparison& comparison, EventView& event)
{
    if (comparison.number)
        return event.number(comparison.field).has_value();

    const auto text = event.text(comparison.field);
    const bool wantsWord =
        comparison.test != Filter::Operator::Matches && !comparison.text.empty() && !parseFieldNumber(comparison.text);
    return text && !(wantsWord && parseFieldNumber(*text));
}

/// Text has only the word where a record has a number too, and a record has only the number where its format lacks
/// the word. A comparison with the other would come out the same for every event. `example` has the field.
std::string complaintAboutKind(const Trace& trace, const TypeChoice& types, std::size_t example,
                               const Filter::Comparison& comparison, const Progress& progress)
{
    EventView event(trace);
    event.moveTo(example);
    if (canCompare(comparison, event))
        return {};

    // A part is not a plain bool, as the scan keeps the parts in a vector and fills them on several threads.
    struct Part {
        bool canCompareAny = false;
    };
    const auto look = [&](Part& part, EventView& other) {
        if (!part.canCompareAny)
            part.canCompareAny = canCompare(comparison, other);
    };
    bool canCompareAny = false;
    scanEvents<Part>(trace, types, {0, trace.events.size()}, progress, look,
                     [&](const Part& part) { canCompareAny = canCompareAny || part.canCompareAny; });
    if (canCompareAny)
        return {};

    const std::string_view name = comparison.field.name().text();
    const std::string value = excerpt(event.text(comparison.field).value_or(""));
    return fmt::format("this trace has {} only as a {}: compare it with one, as in {}", name,
                       comparison.number ? "word" : "number", equalityText(name, value, !comparison.number));
}

} // namespace

TypeChoice chooseTypes(const Trace& trace, const std::vector<std::string_view>& globs)
{
    if (globs.empty()) {
        TypeChoice all(trace.events.typeNames().size(), 1);
        return all;
    }

    TypeFinder finder(trace);
    for (const std::string_view glob : globs)
        finder.choose(glob);
    return finder.take();
}

FieldReference requireField(const Trace& trace, const TypeChoice& types, std::string_view name, std::string_view whose,
                            const Progress& progress)
{
    const FieldReference field(name);
    if (const std::string complaint = complaintAbout(trace, types, field, whose, progress); !complaint.empty())
        throw MissingName(complaint);
    return field;
}

Filter requireFilter(const Trace& trace, const TypeChoice& types, std::string_view text, const Progress& progress)
{
    Filter filter(text);
    NameSet known;
    for (const Filter::Comparison& comparison : filter.comparisons()) {
        const std::string_view name = comparison.field.name().text();
        std::string complaint;
        if (const auto event = findFirstWith(trace, types, comparison.field, progress))
            complaint = complaintAboutKind(trace, types, *event, comparison, progress);
        else if (!known.contains(name))
            complaint = complaintAbout(trace, chooseTypes(trace, {}), comparison.field, "this trace", progress);
        if (!complaint.empty())
            throw FilterError<MissingName>({complaint, comparison.fieldPlace}, text);
        known.emplace(name);
    }
    return filter;
}

EventChoice::EventChoice(const Trace& trace, const Options& options, const Progress& progress)
    : subject(excerpt(fmt::format("{}", fmt::join(options.list(eventOption), " or "))))
    , types(chooseTypes(trace, options.list(eventOption)))
    , filter(requireFilter(trace, types, options.text(whereOption), progress))
{
    if (subject.empty())
        subject = "this trace";
}

Options withEventsOf(const Trace& trace, std::span<const PlacedTrace> all, Options options)
{
    if (all.size() < 2)
        return options;

    std::vector<std::string_view> globs = options.list(eventOption);
    TypeFinder own(trace);
    std::vector<TypeFinder> others;
    others.reserve(all.size());
    for (const PlacedTrace& placed : all)
        others.emplace_back(*placed.trace);
    std::erase_if(globs, [&](std::string_view glob) {
        return !own.chooseIfAny(glob)
            && std::ranges::any_of(others, [&](TypeFinder& other) { return other.chooseIfAny(glob); });
    });

    // With none left, it would have all of its events chosen.
    if (!globs.empty())
        options.set(eventOption, fmt::format("{}", fmt::join(globs, "\n")));
    return options;
}

Column<std::uint32_t> findMatches(const Trace& trace, const EventChoice& choice, EventIndexes among,
                                  const Progress& progress)
{
    using Part = std::vector<std::uint32_t>;
    const auto collect = [&](Part& part, EventView& event) {
        if (choice.filter.accepts(event))
            part.push_back(std::uint32_t(event.index()));
    };

    Column<std::uint32_t> matches;
    scanEvents<Part>(trace, choice.types, among, progress, collect, [&](const Part& part) {
        for (const std::uint32_t index : part)
            matches.append(index);
    });
    return matches;
}

} // namespace tickscope
