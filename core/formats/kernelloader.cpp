#include "formats/kernelloader.h"

#include "base/errors.h"
#include "base/limits.h"

#include <fmt/format.h>

namespace tickscope {

using namespace kernel;

void KernelLoader::add(EventBatch& batch)
{
    const Sorted sorted = sort(batch);
    indexAndFoldPower(sorted.events);
    foldScheduling(batch, sorted);
}

void KernelLoader::finish(std::span<const KnownTask> tasks)
{
    // After a full sort these are all the file's events, so they are freed before the tracks are summed up.
    {
        const OrderedEvents last = m_sequencer.finish(m_trace.problems());
        indexAndFoldPower(last);
        m_builder.scheduling().add(last.earlier);
    }
    m_stacks.finish();
    m_builder.finish(m_sequencer.cpusInGap(), tasks);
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
    return sorted;
}

void KernelLoader::indexAndFoldPower(const OrderedEvents& events)
{
    EventIndex& index = m_trace.events();
    for (const std::span<const Event> run : {std::span(events.earlier), events.later}) {
        if (index.size() + run.size() > limits::events)
            throw FileError(fmt::format("more events than the limit of {}", limits::events));
        for (const Event& event : run)
            index.append(event.time, event.place, event.type);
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
        m_builder.scheduling().add(sorted.events.earlier);
        m_builder.scheduling().add(sorted.events.later);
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
    try {
        KernelLoader loader(trace, Sequencer::Window::FewEvents, symbols);
        read(loader);
    } catch (const NeedsHindsight&) {
        trace.startOver();
        rewind();
        KernelLoader loader(trace, Sequencer::Window::WholeFile, symbols);
        read(loader);
    }
}

} // namespace tickscope
