#include "formats/ownlog/logbuilder.h"

#include "base/text.h"
#include "formats/addressnames.h"
#include "formats/ownlog/order.h"
#include "formats/ownlog/schedule.h"
#include "trackers/slices/slicetracker.h"

#include <fmt/format.h>

#include <cmath>
#include <map>

namespace tickscope::ownlog {

namespace {

void nameAddresses(Column<Entry>& entries, const Vocabulary& words, const Layout& layout, const Symbols* symbols,
                   TraceBuilder& trace)
{
    NameTable& names = trace.names();
    AddressNames addresses(symbols, names);
    std::vector<NameId> named(names.size());
    const auto nameOf = [&](const Entry& entry) {
        const auto address = layout.addressIn(names[entry.name]);
        if (!address)
            return entry.name;
        const NameId function = addresses.functionAt(*address, entry.line);
        if (function != emptyName)
            return function;
        return parseAddress(names[entry.name]) ? entry.name : names.intern(fmt::format("0x{}", names[entry.name]));
    };

    for (Entry& entry : entries) {
        // What a switch names is a task, whose address is that of data.
        if (entry.name == emptyName || words.actionOf(entry.event) == Action::Switch)
            continue;
        NameId& name = named[entry.name];
        if (name == emptyName)
            name = nameOf(entry);
        entry.name = name;
    }
    addresses.noteUnnamed(trace.problems());
}

/// Whose calls nest with each other: a task's, or else those of a CPU or of its interrupts.
struct Owner {
    NameId task = emptyName;
    std::uint16_t cpu = 0;
    bool isInterrupt = false;

    auto operator<=>(const Owner&) const = default;
};

/// Folds entries, in order of time, into calls, counters, ticks and a schedule.
class LogBuilder {
public:
    /// `hertz` is set where the entries count the cycles of a clock with a known rate.
    LogBuilder(TraceBuilder& trace, const Vocabulary& words, const Column<Entry>& entries,
               std::optional<std::int64_t> hertz)
        : m_trace(trace)
        , m_names(trace.names())
        , m_words(words)
        , m_hertz(hertz)
    {
        if (words.hasScheduling())
            m_schedule.emplace(trace, entries);
    }

    void add(const Entry& entry)
    {
        const Nanos time = m_hertz ? ticksToNanos(entry.time, *m_hertz) : entry.time;
        if (entry.followsBreak)
            addBreak(m_now);
        m_now = time;
        m_trace.events().append(time, entry.place, entry.event != emptyName ? entry.event : entry.name);

        const Action action = m_words.actionOf(entry.event);
        if (action == Action::Enter)
            enter(entry, time);
        else if (action == Action::Exit)
            leave(entry, time);
        else if (action == Action::Switch)
            m_schedule->switchTask(entry, time);
        else if (action != Action::Other && m_schedule)
            m_schedule->addIrqEdge(entry, time, action == Action::IrqEnter ? kernel::Edge::Begin : kernel::Edge::End);
        else if (!std::isnan(entry.value))
            addSample(entry, time);
        else
            addTick(entry, time);
    }

    void finish(bool namesCpus)
    {
        for (Strand& strand : m_strands) {
            for (std::size_t depth = 0; strand.calls && depth < strand.calls->depth(); ++depth)
                noteMissingExit(m_trace, strand.calls->at(depth), strand.calls->at(depth).line);
            const bool mayBeOfThread = m_schedule && strand.calls && strand.owner.task != emptyName;
            strand.isBeneathThread = mayBeOfThread && m_schedule->addCalls(strand.owner.task, strand.calls->track());
        }
        if (m_schedule)
            m_schedule->finish();
        addStrandRows(namesCpus);
        addCounterRows();
    }

private:
    struct Strand {
        Owner owner;
        std::optional<SliceTracker> calls;
        SpanTrack* ticks = nullptr;
        bool isBeneathThread = false;
    };

    struct LastExit {
        const Strand* strand = nullptr;
        Nanos time = 0;
        std::size_t restarts = 0;
    };

    Owner ownerOf(const Entry& entry)
    {
        if (!m_schedule)
            return entry.task != emptyName ? Owner{entry.task} : Owner{.cpu = entry.cpu};
        if (entry.task == emptyName && m_schedule->isInInterrupt(entry.cpu))
            return {.cpu = entry.cpu, .isInterrupt = true};

        // Each CPU has an idle task of its own.
        const NameId task = entry.task != emptyName ? entry.task : m_schedule->taskOn(entry.cpu);
        return task == emptyName || m_schedule->isIdle(task) ? Owner{task, entry.cpu} : Owner{task};
    }

    Strand& strandOf(const Entry& entry)
    {
        const Owner owner = ownerOf(entry);
        if (m_last && m_last->owner == owner)
            return *m_last;
        Strand*& strand = m_strandByOwner[owner];
        if (!strand) {
            TraceBuilder::checkRowCount(2 * m_strands.size());
            strand = &m_strands.emplace_back(Strand{owner});
        }
        m_last = strand;
        return *strand;
    }

    void enter(const Entry& entry, Nanos time)
    {
        Strand& strand = strandOf(entry);
        if (!strand.calls)
            strand.calls.emplace(m_trace.addCalls());
        if (!strand.calls->hasOpenCalls())
            noteOpened(strand);
        const NameId name = entry.name != emptyName ? entry.name : m_names.intern(unnamedCall);
        strand.calls->begin({.start = time, .name = name, .line = entry.line, .ticks = entry.time});
    }

    /// An exit with a name closes the innermost call of that name, and one without closes the innermost of all.
    void leave(const Entry& entry, Nanos time)
    {
        Strand& strand = strandOf(entry);
        std::optional<SliceTracker>& calls = strand.calls;
        const bool isNamed = entry.name != emptyName;
        if (!calls || !(isNamed ? calls->isOpen(entry.name) : calls->hasOpenCalls())) {
            const std::string message =
                fmt::format("{} exits with no entry, which was ignored", isNamed ? m_names[entry.name] : "a call");
            m_trace.problems().note(problem::unmatchedExit, entry.line, message, time);
            noteLostEntry(strand, entry, time);
            return;
        }
        if (isNamed)
            calls->cutOffWithin(entry.name, time,
                                [this](const OpenCall& call) { noteLostExit(m_trace, call, call.line); });
        lastExitOf(calls->innermost().name) = {&strand, time, restartCount()};
        calls->end(time, entry.time - calls->innermost().ticks);
    }

    std::size_t restartCount() { return m_trace.draft().clockBreaks.size(); }

    LastExit& lastExitOf(NameId name)
    {
        if (name >= m_lastExits.size())
            m_lastExits.resize(name + 1);
        return m_lastExits[name];
    }

    /// A log can begin within any call. But where the function has already run from entry to exit, a line is missing.
    void noteLostEntry(const Strand& strand, const Entry& exit, Nanos time)
    {
        const LastExit& last = lastExitOf(exit.name);
        if (last.strand == &strand && last.restarts == restartCount())
            m_trace.problems().addLoss({problem::unmatchedExit, TimeRange{last.time, time}, exit.line});
    }

    void noteOpened(Strand& strand)
    {
        if (m_openedSinceBreak.empty() || m_openedSinceBreak.back() != &strand)
            m_openedSinceBreak.push_back(&strand);
    }

    void addBreak(Nanos time)
    {
        for (Strand* strand : std::exchange(m_openedSinceBreak, {})) {
            while (strand->calls->hasOpenCalls()) {
                const OpenCall call = strand->calls->cutOff(time);
                noteMissingExit(m_trace, call, call.line);
            }
        }
        if (m_schedule)
            m_schedule->addBreak();
        m_trace.draft().clockBreaks.push_back(time);
    }

    void addSample(const Entry& entry, Nanos time)
    {
        CounterTrack*& counter = m_counters[entry.name != emptyName ? entry.name : entry.event];
        if (!counter) {
            TraceBuilder::checkRowCount(m_counters.size());
            counter = &m_trace.addCounter();
        }
        counter->append(time, entry.value);
    }

    void addTick(const Entry& entry, Nanos time)
    {
        Strand& strand = strandOf(entry);
        if (!strand.ticks)
            strand.ticks = &m_trace.addSpans();
        const std::string label = fmt::format("{} {}", m_names[entry.event], m_names[entry.name]);
        strand.ticks->appendTick(time, m_names.intern(trimmed(label)));
    }

    std::string titleOf(const Owner& owner, bool namesCpus) const
    {
        const bool isOfCpu = owner.task == emptyName || (m_schedule && m_schedule->isIdle(owner.task));
        const std::string cpu = namesCpus && isOfCpu ? fmt::format("cpu{}", owner.cpu) : "";
        const std::string_view task = owner.isInterrupt ? "interrupts" : m_names[owner.task];
        const std::string title(trimmed(fmt::format("{} {}", cpu, task)));
        return title.empty() ? "log" : title;
    }

    void addStrandRows(bool namesCpus)
    {
        const Legend* tick = m_trace.addNameLegend(SpanStyle::Tick);
        for (Strand& strand : m_strands) {
            const std::string title = titleOf(strand.owner, namesCpus);
            if (strand.calls && !strand.isBeneathThread)
                m_trace.addRow(
                    {.kind = rowkind::calls, .name = title, .calls = &strand.calls->track(), .showsLoad = !m_schedule});
            if (strand.ticks)
                m_trace.addRow(
                    {.kind = rowkind::instants, .name = title + " events", .layers = {{strand.ticks, tick}}});
        }
    }

    void addCounterRows()
    {
        if (m_counters.empty())
            return;
        std::vector<std::pair<NameId, CounterTrack*>> counters(m_counters.begin(), m_counters.end());
        std::ranges::sort(counters, naturalLess, [this](const auto& counter) { return m_names[counter.first]; });
        const RowId group = m_trace.addGroup("Counters");
        for (const auto& [name, track] : counters) {
            const std::string title(m_names[name]);
            m_trace.addRow(
                {.kind = rowkind::counter, .name = title, .parent = group, .counter = track, .eventHint = title});
        }
    }

    TraceBuilder& m_trace;
    NameTable& m_names;
    const Vocabulary& m_words;
    std::optional<std::int64_t> m_hertz;
    /// Set if the log has switches or interrupts.
    std::optional<Schedule> m_schedule;

    /// In the order of their first entries.
    std::deque<Strand> m_strands;
    std::map<Owner, Strand*> m_strandByOwner;
    Strand* m_last = nullptr;
    std::vector<Strand*> m_openedSinceBreak;
    std::unordered_map<NameId, CounterTrack*> m_counters;
    /// By the function's name.
    std::vector<LastExit> m_lastExits;

    /// The time of the entry before.
    Nanos m_now = 0;
};

/// Returns the rate by which the entries' times become nanoseconds, if they need one and have it.
std::optional<std::int64_t> setClock(const Layout& layout, const Options& options, Trace& trace)
{
    if (layout.time.decimals)
        return std::nullopt;
    const auto hertz = options.hertz(clockHzOption);
    if (hertz) {
        trace.cycleClock = {*hertz};
        trace.callTicksPerSecond = hertz;
    } else {
        trace.unit = TimeUnit::Ticks;
    }
    return hertz;
}

} // namespace

Vocabulary buildLog(Column<Entry>& entries, const Layout& layout, const ReadRequest& request, TraceBuilder& trace,
                    const Progress& progress)
{
    Vocabulary words(entries, trace.names(), request.options);
    putInOrder(entries, words, layout.time, request.options.count(counterBitsOption), trace.problems());
    nameAddresses(entries, words, layout, request.symbols.get(), trace);

    LogBuilder builder(trace, words, entries, setClock(layout, request.options, trace.draft()));
    for (const Entry& entry : entries) {
        progress.throwIfCancelled();
        try {
            builder.add(entry);
        } catch (const FileError& error) {
            throw FileError(fmt::format("line {}: {}", entry.line, error.what()));
        }
    }
    builder.finish(layout.indexOf(Part::Cpu).has_value());
    return words;
}

} // namespace tickscope::ownlog
