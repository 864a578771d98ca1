#pragma once

#include "model/calltrack.h"
#include "model/countertrack.h"
#include "model/stacks.h"

#include <deque>
#include <functional>
#include <optional>

namespace tickscope {

using RowId = std::uint32_t;

/// What a span means to the eye. The window chooses the colour and the shape of each.
enum class SpanStyle : std::uint8_t {
    Named,
    Running,
    Waiting,
    TimerLate,
    Delivery,
    Blocked,
    Asleep,
    Interrupted,
    Boosted,
    Irq,
    Softirq,
    Active,
    Idle,
    Unknown,
    Gap,
    Tick,
    Warning,
    Error
};

struct Fact {
    std::string name;
    std::string value;
};

/// What a tooltip and the Details panel say of one thing on the timeline.
struct Description {
    std::string title;
    std::vector<Fact> facts;
    /// Tell the thing's own events from others with the same stamp: their CPU, and a part of their text.
    std::optional<std::uint32_t> cpu;
    std::string eventHint;
    /// When the first of them is, if that is not where the thing begins.
    std::optional<Nanos> eventTime;
    /// Set where that event is known: its index. It is used in the place of the three above.
    std::optional<std::size_t> event;
    /// The pid of a thread whose time explains the thing, where its row does not say so.
    std::optional<std::int64_t> explainedBy;
    /// The stack that says where the thing happened, if it has one of its own.
    StackId stack = noStack;
    /// False for unknown time, which no event begins.
    bool hasEvent = true;

    /// Whether the facts say how long it took. That can be more exact than its range, or unknown.
    bool statesDuration = false;
};

/// How the spans of a track are shown and described.
struct Legend {
    SpanStyle style = SpanStyle::Named;
    /// How deep a state of SpanStyle::Idle is, from 0 for the shallowest to 1 for the deepest.
    float depth = 0;
    /// Gives the name whose colour a span of that value takes, if the style is SpanStyle::Named. If it is unset, the
    /// values take the palette's colours in turn.
    std::function<std::string(std::uint32_t value)> colourName;
    /// Written on a span that has room. May be unset.
    std::function<std::string(const Span&)> label;
    std::function<Description(const Span&)> describe;
};

struct Layer {
    const SpanTrack* track = nullptr;
    const Legend* legend = nullptr;
};

/// A handle for one kind of row. A format may declare kinds of its own, as constants.
class RowKind {
public:
    constexpr RowKind() = default;
    constexpr explicit RowKind(std::string_view name)
        : m_name(name)
    {
    }

    /// View files and --row use this name, so it must not change.
    constexpr std::string_view name() const { return m_name; }
    bool operator==(const RowKind&) const = default;

private:
    std::string_view m_name;
};

namespace rowkind {
constexpr RowKind group{"group"};
constexpr RowKind cpu{"cpu"};
constexpr RowKind cluster{"cluster"};
constexpr RowKind thread{"thread"};
constexpr RowKind calls{"calls"};
constexpr RowKind markers{"markers"};
constexpr RowKind scenarios{"scenarios"};
constexpr RowKind counter{"counter"};
constexpr RowKind instants{"instants"};
constexpr RowKind samples{"samples"};
constexpr RowKind async{"async"};
constexpr RowKind frame{"frame"};
constexpr RowKind syscalls{"syscalls"};
constexpr RowKind plot{"plot"};
constexpr RowKind pairs{"pairs"};
} // namespace rowkind

/// A CPU as one line. While its own rows are folded away, it shows these of them on top of each other.
struct CpuSummary {
    std::optional<RowId> runs;
    std::optional<RowId> interrupts;
    std::optional<RowId> states;
    std::optional<RowId> frequency;

    /// The shares of the whole trace, from 0 to 1, for which it was busy, and for which the trace does not say.
    double busy = 0;
    double unknown = 1;
};

/// One row of the timeline: a group, a counter, nested calls, or layers of spans drawn in order.
struct Row {
    /// With the name and the pid, what identifies the row after a reload.
    RowKind kind;
    std::string name;
    std::optional<std::int64_t> pid;
    std::optional<RowId> parent;

    std::vector<Layer> layers;
    const CounterTrack* counter = nullptr;
    ValueUnit unit = ValueUnit::None;
    /// Whether each value sums up the time before its event, which is then at the end of its step.
    bool looksBack = false;
    /// Set where counters share one scale, so that their heights can be compared.
    std::optional<ValueRange> sharedAxis;
    /// A part of the text of the events that give a counter its values. May be empty.
    std::string eventHint;

    const CallTrack* calls = nullptr;
    /// A profiler's StackSamples. They are among the layers too.
    const SpanTrack* samples = nullptr;
    const CpuSummary* cpu = nullptr;
    bool thin = false;
    /// Whether its spans are latencies, which the user steps through from the slowest down.
    bool isOfLatencies = false;
    /// Whether the user's choice of order applies to the rows beneath, or the reader's stands.
    bool sortsChildren = false;
    /// Among the rows beneath one parent, those of a lower rank stand first, whatever order the user chooses.
    std::int8_t rank = 0;
    /// Counts towards the load that the overview shows, by its first layer or outermost calls.
    bool showsLoad = false;
    std::optional<Nanos> totalTime;
    /// The process that a thread is in, or that a group stands for.
    std::optional<std::int64_t> processId;
    std::vector<std::string> formerNames;

    /// Whether its pid is an address, which people read in hex.
    bool hasAddress = false;

    bool isGroup() const { return kind == rowkind::group; }
    bool holdsAsyncSpans() const { return kind == rowkind::async || kind == rowkind::frame; }
    std::string title() const;

    /// "thread/ui-main:156", which names it on the command line.
    std::string path() const { return std::string(kind.name()) + '/' + title(); }
    bool hasAnythingIn(TimeRange range) const;

    /// What a counter's row shows from its bottom to its top.
    ValueRange axis() const;
};

/// An arrow between two rows, such as from a waker to the thread that it woke.
struct Flow {
    Nanos from = 0;
    Nanos to = 0;
    RowId fromRow = 0;
    RowId toRow = 0;
};

/// The flows that touch a range, of one row or of all. Nothing if they are more than the limit.
using FlowFinder = std::function<std::vector<Flow>(TimeRange, std::optional<RowId>, std::size_t limit)>;

/// A stretch of time on a row: what a table's row, a histogram's sample or a highlight points at.
struct Location {
    TimeRange range;
    std::optional<RowId> row;
    /// The level within a row of calls; all of them if unset.
    std::optional<std::uint32_t> depth;

    bool operator==(const Location&) const = default;
};

} // namespace tickscope
