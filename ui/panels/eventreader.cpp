#include "panels/eventreader.h"

#include "base/errors.h"
#include "base/text.h"
#include "common/strings.h"

#include <QDeadlineTimer>

#include <chrono>
#include <utility>

namespace tickscope {

namespace {

constexpr std::size_t longestName = 100;
constexpr std::size_t longestText = 400;
constexpr std::size_t mostFields = 40;

/// Past this many lines, only the wanted ones are kept.
constexpr std::size_t mostRemembered = 1024;

/// A batch ends after this long, so that a slow file's lines appear as they are read, and the next batch is of
/// wherever the user has scrolled to by then.
constexpr std::chrono::milliseconds batchTime(30);

} // namespace

EventLine readEventLine(const Trace& trace, std::size_t index)
{
    EventDetails event;
    try {
        event = readEvent(trace, index);
    } catch (const FileError& error) {
        return {.text = toDisplayText(error.what()), .hasFailed = true};
    }

    const std::string whole = std::exchange(event.words, {}).text;
    const std::string text = oneLineOf(whole.size() <= longestText ? whole : whole.substr(0, longestText) + "…");
    std::erase_if(event.fields, [](const EventDetails::Field& field) { return field.text.size() > longestText; });
    event.fields.resize(std::min(event.fields.size(), mostFields));

    EventLine line{
        .cpu = event.cpu ? QString::number(*event.cpu) : QString(),
        .task = toDisplayText(event.task.substr(0, longestName)),
        .flags = toDisplayText(event.flags.substr(0, longestName)),
        .name = toDisplayText(event.name.substr(0, longestName)),
        .text = toDisplayText(trimmed(text)),
    };
    line.details = std::move(event);
    return line;
}

EventReader::EventReader()
    : m_job([this](const QString& cause) { failMissing(cause); })
{
}

void EventReader::setTraces(std::vector<PlacedTrace> traces)
{
    m_job.cancel();
    m_traces = std::move(traces);
    m_wanted.clear();
    m_lines.clear();
}

void EventReader::forgetFailures()
{
    std::erase_if(m_lines, [](const auto& entry) { return entry.second.hasFailed; });
}

void EventReader::want(std::vector<EventReference> events)
{
    m_wanted = std::move(events);

    // A batch under way is left to finish. If each step of a scroll cancelled it, no line would arrive until the end.
    if (!m_job.isRunning())
        readNextBatch();
}

const EventLine* EventReader::find(const EventReference& event) const
{
    const auto found = m_lines.find(keyOf(event));
    return found == m_lines.end() ? nullptr : &found->second;
}

std::vector<EventReference> EventReader::missingEvents() const
{
    std::vector<EventReference> missing;
    for (const EventReference& event : m_wanted) {
        if (!find(event))
            missing.push_back(event);
    }
    return missing;
}

void EventReader::readNextBatch()
{
    const std::vector<EventReference> missing = missingEvents();
    if (missing.empty())
        return;

    const auto work = [traces = m_traces, missing](Progress& progress) {
        const QDeadlineTimer deadline(batchTime);
        Lines lines;
        for (const EventReference& event : missing) {
            progress.throwIfCancelled();
            lines[keyOf(event)] = readEventLine(*traces[event.trace].trace, event.index);
            if (deadline.hasExpired())
                break;
        }
        return lines;
    };
    m_job.start(work, [this](Lines lines) { take(std::move(lines)); });
}

void EventReader::take(Lines lines)
{
    m_lines.merge(lines);
    if (m_lines.size() > mostRemembered)
        forgetUnwanted();

    readNextBatch();
    emit linesArrived();
}

void EventReader::failMissing(const QString& cause)
{
    Lines lines;
    for (const EventReference& event : missingEvents())
        lines[keyOf(event)] = {.text = cause, .hasFailed = true};
    take(std::move(lines));
}

void EventReader::forgetUnwanted()
{
    Lines wanted;
    for (const EventReference& event : m_wanted)
        wanted.insert(m_lines.extract(keyOf(event)));
    m_lines = std::move(wanted);
}

} // namespace tickscope
