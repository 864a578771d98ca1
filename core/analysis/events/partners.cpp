#include "analysis/events/partners.h"

#include "base/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace tickscope {

namespace {

struct Opposites {
    std::string_view begin;
    std::string_view end;
};

/// The likelier of a word's partners comes first.
constexpr std::array<Opposites, 24> opposites{
    {{"start", "end"},      {"entry", "exit"},      {"enter", "exit"},      {"submit", "done"},
     {"begin", "end"},      {"start", "done"},      {"start", "stop"},      {"start", "finish"},
     {"start", "complete"}, {"issue", "complete"},  {"insert", "complete"}, {"submit", "complete"},
     {"queue", "done"},     {"enqueue", "dequeue"}, {"enter", "leave"},     {"request", "reply"},
     {"send", "receive"},   {"lock", "unlock"},     {"acquire", "release"}, {"activate", "deactivate"},
     {"enable", "disable"}, {"raise", "entry"},     {"waking", "wakeup"},   {"cal", "ret"}}};

/// The type whose name has the other word in the place of that one, as "sys_exit_read" has. Null if there is none.
const TypeSample* findWithWordReplaced(const TypeCatalog& catalog, std::string_view name, std::string_view word,
                                       std::string_view other)
{
    std::vector<std::string_view> words = split(name, '_');
    const auto found = std::ranges::find(words, word);
    if (found == words.end())
        return nullptr;
    *found = other;
    return catalog.find(fmt::format("{}", fmt::join(words, "_")));
}

} // namespace

LikelyPair findLikelyPair(const TypeCatalog& catalog, std::string_view event)
{
    for (const auto& [begin, end] : opposites) {
        if (const TypeSample* partner = findWithWordReplaced(catalog, event, begin, end))
            return {std::string(event), partner->name};
        if (const TypeSample* partner = findWithWordReplaced(catalog, event, end, begin))
            return {partner->name, std::string(event)};
    }
    return {std::string(event)};
}

std::vector<std::string> sharedFields(const TypeSample& begin, const TypeSample& end)
{
    std::vector<std::string> names;
    for (const TypeSample::Field& field : begin.fields) {
        if (end.find(field.name))
            names.push_back(field.name);
    }
    return names;
}

std::string findLikelyKey(const TypeSample& begin, const TypeSample& end)
{
    // What is entered is left by the same thread, and can be entered on several CPUs at once.
    if (contains(begin.name, "_entry") || contains(begin.name, "_enter"))
        return {};

    std::string best;
    std::ptrdiff_t mostShared = 1;
    for (const std::string& name : sharedFields(begin, end)) {
        const auto& atEnd = end.find(name)->values;
        const auto shared =
            std::ranges::count_if(begin.find(name)->values, [&](auto value) { return atEnd.contains(value); });
        if (shared > mostShared) {
            best = name;
            mostShared = shared;
        }
    }
    return best;
}

} // namespace tickscope
