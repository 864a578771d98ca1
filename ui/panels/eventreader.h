#pragma once

#include "analysis/events/eventlist.h"
#include "common/job.h"

#include <QObject>
#include <QString>

#include <cstdint>
#include <map>
#include <utility>
#include <vector>

namespace tickscope {

/// What the Events panel shows of an event that only its file knows.
struct EventLine {
    QString cpu;
    QString task;
    QString flags;
    QString name;
    QString text;

    /// For its menu. Its texts are left out.
    EventDetails details;

    /// Whether `text` says why the event could not be read.
    bool hasFailed = false;
};

/// This reads the trace's file, so the GUI thread must not call it.
EventLine readEventLine(const Trace& trace, std::size_t index);

/// Reads events' lines in the background, and remembers a bounded number of them.
class EventReader : public QObject {
    Q_OBJECT

public:
    EventReader();

    /// Forgets every line, and drops those that are on their way.
    void setTraces(std::vector<PlacedTrace> traces);

    /// Lets the lines that could not be read be tried again.
    void forgetFailures();

    /// Reads those of the events that it lacks, in this order. They replace the events that were wanted before.
    void want(std::vector<EventReference> events);

    /// Null until the line has arrived.
    const EventLine* find(const EventReference& event) const;

signals:
    void linesArrived();

private:
    /// The trace, and the event's index in it. Unlike an event's time or position, it outlasts a change of offset or
    /// range, so the lines do not blink during a drag.
    using Key = std::pair<std::uint32_t, std::uint32_t>;
    using Lines = std::map<Key, EventLine>;

    static Key keyOf(const EventReference& event) { return {event.trace, event.index}; }
    std::vector<EventReference> missingEvents() const;
    void readNextBatch();
    void take(Lines lines);
    void failMissing(const QString& cause);
    void forgetUnwanted();

    std::vector<PlacedTrace> m_traces;
    std::vector<EventReference> m_wanted;
    Lines m_lines;
    Job m_job;
};

} // namespace tickscope
