#pragma once

#include "trackers/slices/slices.h"
#include "trackers/slices/slicetracker.h"
#include "trackers/system/recordsbuilder.h"

#include <map>
#include <optional>
#include <unordered_map>
#include <vector>

namespace tickscope::rtos {

/// Who makes a call: a task, an interrupt, or on a CPU with neither, idle or somebody unknown.
struct Caller {
    enum class Type : std::uint8_t { Task, Interrupt, Idle, Unknown };

    Type type = Type::Unknown;
    /// A ThreadId or an ActivityId.
    std::uint32_t id = 0;
    /// Both are 0 for a task. The depth tells apart the interrupts that have no number.
    kernel::CpuId cpu = 0;
    std::uint8_t depth = 0;

    auto operator<=>(const Caller&) const = default;
};

/// Pairs the begins and ends of an RTOS's calls. Those of the API and the markers pair by name, and need not nest.
class CallPairer {
public:
    explicit CallPairer(kernel::RecordsBuilder& builder)
        : m_builder(builder)
    {
    }

    void begin(const Caller& caller, NameId name, Nanos time);
    void end(const Caller& caller, NameId name, Nanos time);

    /// A marker may end in another context than it began in, as a transfer does in its interrupt.
    void beginMarker(const Caller& caller, NameId name, Nanos time);
    void endMarker(const Caller& caller, NameId name, Nanos time);

    /// The functions that the compiler instrumented nest.
    void enterFunction(const Caller& caller, NameId name, Nanos time);
    void leaveFunction(const Caller& caller, NameId name, Nanos time);

    /// Leaves all open calls incomplete, at the start of a gap.
    void cutOffAll(Nanos time);

    /// Makes the tracks, and gives the tasks theirs. It comes before the trace's tracks are finished.
    void finish(Nanos traceEnd);

    /// Adds the rows of the other tracks, once tasks and interrupts have their own.
    void addRows();

private:
    struct Context;

    /// The call of one name in one context. It is kept when it ends, for the next.
    struct Begin {
        Context* context = nullptr;
        NameId name = emptyName;
        std::optional<Nanos> start;
        /// How many calls had begun before, which tells it from an earlier one in a marker's list.
        std::uint64_t number = 0;
        bool isListed = false;
    };

    struct Context {
        Caller caller;
        std::unordered_map<NameId, Begin> begins;
        Slices slices;
        /// The markers that ended elsewhere. The context's later calls are not within them.
        Slices handedOver;
        std::optional<SliceTracker> functions;
        bool hasListedFunctions = false;
        std::vector<const CallTrack*> otherTracks;
    };

    struct MarkerBegin {
        Begin* begin;
        std::uint64_t number;

        bool isOpen() const { return begin->start && begin->number == number; }
    };

    Context& contextOf(const Caller& caller);
    Begin& open(const Caller& caller, NameId name, Nanos time);
    void cutOff(Begin& begin, Nanos time);
    std::vector<MarkerBegin>& openMarkers(NameId name);
    void finish(Context& context, Nanos traceEnd);
    Row rowOf(const Caller& caller);

    kernel::RecordsBuilder& m_builder;
    std::map<Caller, Context> m_contexts;
    Context* m_lastContext = nullptr;

    /// Whatever may be open, so that a gap need not look at the rest.
    std::vector<Begin*> m_listedBegins;
    std::vector<Context*> m_listedFunctions;

    /// The newest is last. Those that have ended are dropped as they come to the end.
    std::unordered_map<NameId, std::vector<MarkerBegin>> m_markers;
    std::uint64_t m_begun = 0;
};

} // namespace tickscope::rtos
