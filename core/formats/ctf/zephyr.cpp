#include "formats/ctf/zephyr.h"

#include "base/text.h"

#include <algorithm>
#include <array>
#include <utility>

namespace tickscope::ctf {

namespace {

using Kind = Meaning::Kind;

constexpr std::array<std::pair<std::string_view, Kind>, 19> kinds{{{"thread_switched_in", Kind::Run},
                                                                   {"thread_switched_out", Kind::Stop},
                                                                   {"thread_ready", Kind::Ready},
                                                                   {"thread_sched_ready", Kind::Ready},
                                                                   {"thread_pending", Kind::Block},
                                                                   {"thread_suspend", Kind::Block},
                                                                   {"thread_sched_pend", Kind::Block},
                                                                   {"thread_sched_suspend", Kind::Block},
                                                                   {"thread_abort", Kind::End},
                                                                   {"thread_sched_abort", Kind::End},
                                                                   {"thread_priority_set", Kind::Priority},
                                                                   {"thread_sched_priority_set", Kind::Priority},
                                                                   {"isr_enter", Kind::Enter},
                                                                   {"isr_exit", Kind::Exit},
                                                                   {"isr_exit_to_scheduler", Kind::Exit},
                                                                   {"idle", Kind::Idle},
                                                                   {"named_event", Kind::Mark},
                                                                   {"func_entry_with_context", Kind::FunctionEntry},
                                                                   {"func_exit_with_context", Kind::FunctionExit}}};

void takeAsCall(Meaning& meaning, const EventLayout& event)
{
    for (const auto& [suffix, kind] :
         {std::pair<std::string_view, Kind>{"_enter", Kind::CallBegin}, {"_exit", Kind::CallEnd}}) {
        if (event.name.size() > suffix.size() && event.name.ends_with(suffix)) {
            meaning.kind = kind;
            meaning.call = event.name.substr(0, event.name.size() - suffix.size());
        }
    }
    // A sleep is on no object.
    if (!contains(meaning.call, "sleep"))
        meaning.subject = event.fields.findInteger("id");
}

/// Whether the event has the fields that its kind needs.
bool isWhole(const Meaning& meaning)
{
    switch (meaning.kind) {
    case Kind::Run:
    case Kind::Ready:
    case Kind::Block:
    case Kind::End:
        return meaning.task != nullptr;
    case Kind::Priority:
    case Kind::FunctionEntry:
    case Kind::FunctionExit:
        return meaning.task && meaning.subject;
    case Kind::Mark:
        return meaning.subject != nullptr;
    default:
        return true;
    }
}

} // namespace

Meaning Meaning::of(const EventLayout& event)
{
    const Program& fields = event.fields;
    Meaning meaning{.task = fields.findInteger("thread_id"), .taskName = fields.findText("thread_name")};
    if (!meaning.taskName && event.name.starts_with("thread_"))
        meaning.taskName = fields.findText("name");

    const auto* known = std::ranges::find(kinds, event.name, [](const auto& entry) { return entry.first; });
    if (known == kinds.end())
        takeAsCall(meaning, event);
    else
        meaning.kind = known->second;

    if (meaning.kind == Kind::Mark)
        meaning.subject = fields.findText("name");
    else if (meaning.kind == Kind::Priority)
        meaning.subject = fields.findInteger("prio");
    else if (meaning.kind == Kind::FunctionEntry || meaning.kind == Kind::FunctionExit)
        meaning.subject = fields.findInteger("callee");
    if (!isWhole(meaning))
        meaning.kind = Kind::Tick;
    return meaning;
}

bool isOfZephyr(const Layout& layout)
{
    return std::ranges::any_of(layout.events, [](const EventLayout& event) {
        return event.name == "thread_switched_in" || event.name == "func_entry_with_context";
    });
}

} // namespace tickscope::ctf
