#include "formats/kernelloader.h"

#include "base/errors.h"
#include "formats/format.h"

#include <fmt/format.h>
#include <utility>

namespace tickscope {

using namespace kernel;

namespace {

std::optional<Hindsight> lookAhead(std::vector<Event> events)
{
    Sequencer sequencer(std::nullopt);
    EventIndex index;
    const auto addToIndex = [&](const OrderedEvents& ordered) {
        for (const std::span<const Event> run : ordered.runs()) {
            for (const Event& event : run)
                index.append(event.time, event.place, event.type);
        }
    };

    ProblemLog unheard;
    addToIndex(sequencer.add(events, unheard));
    addToIndex(sequencer.finish(unheard));
    return sequencer.lookBack(index);
}

} // namespace

void KernelLoader::add(EventBatch& batch)
{
    const Sorted sorted = sort(batch);
    indexAndFoldPower(sorted);
    foldScheduling(batch, sorted);
}

void KernelLoader::finish(std::span<const KnownTask> tasks, ProcessRows* processes)
{
    Sorted last{.events = m_sequencer.finish(m_trace.problems()), .isWorthFolding = !m_sequencer.needsHindsight()};
    indexAndFoldPower(last);
    m_hindsight = m_sequencer.lookBack(m_trace.events());
    if (m_hindsight)
        return;

    m_builder.scheduling().add(std::exchange(last.events.earlier, {}));
    m_stacks.finish();
    m_builder.finish(m_sequencer.cpusInGap(), tasks, processes);
}

KernelLoader::Sorted KernelLoader::sort(EventBatch& batch)
{
    if (m_linesSorted > 0) {
        for (Event& event : batch.events)
            event.line += std::uint32_t(m_linesSorted);
    }
    m_linesSorted += batch.lines.total;
    m_stacks.add(batch.frames);

    Sorted sorted;
    sorted.events = m_sequencer.add(batch.events, sorted.problems);
    sorted.isWorthFolding = !m_sequencer.needsHindsight();
    return sorted;
}

void KernelLoader::indexAndFoldPower(const Sorted& sorted)
{
    EventIndex& index = m_trace.events();
    for (const std::span<const Event> run : sorted.events.runs()) {
        checkEventCount(index.size() + run.size());
        for (const Event& event : run)
            index.append(event.time, event.place, event.type);
        if (sorted.isWorthFolding)
            m_builder.power().add(run);
    }
}

void KernelLoader::foldScheduling(EventBatch& batch, const Sorted& sorted)
{
    m_trace.problems().merge(batch.problems, m_linesFolded);
    m_trace.problems().merge(sorted.problems, 0);
    m_linesFolded += batch.lines.total;
    m_trace.lines().total += batch.lines.total;
    m_trace.lines().structure += batch.lines.structure;

    try {
        for (const std::span<const Event> run : sorted.events.runs()) {
            if (sorted.isWorthFolding)
                m_builder.scheduling().add(run);
        }
    } catch (const FileError& error) {
        if (m_linesFolded == 0)
            throw;
        throw FileError(fmt::format("by line {}: {}", m_linesFolded, error.what()));
    }

    // The events' memory serves the next piece.
    batch.events.clear();
    batch.problems = {};
    batch.lines = {};
}

void loadKernelTrace(TraceBuilder& trace, const Symbols* symbols, const std::function<void(KernelLoader&)>& read,
                     const std::function<void()>& rewind)
{
    const auto load = [&](std::optional<Hindsight> hindsight) {
        KernelLoader loader(trace, std::move(hindsight), symbols);
        read(loader);
        return loader.takeHindsight();
    };
    if (auto hindsight = load(std::nullopt)) {
        trace.startOver();
        rewind();
        load(std::move(hindsight));
    }
}

void loadKernelEvents(TraceBuilder& trace, EventBatch batch, std::span<const KnownTask> tasks)
{
    // A hindsight with nothing to mend makes sure that the loader asks for no other.
    KernelLoader loader(trace, lookAhead(batch.events).value_or(Hindsight()));
    loader.add(batch);
    loader.finish(tasks);
}

} // namespace tickscope
