#include "analysis/events/eventstable.h"

#include "analysis/events/choice.h"
#include "analysis/events/questions.h"
#include "base/text.h"

#include <mutex>

namespace tickscope {

namespace {

const TableColumns columns{{"time_s", {"Time", "The event's stamp"}, Unit::Timestamp},
                           {"cpu", {"CPU", "Where it was logged"}, Unit::Id},
                           {"comm", {"Task", "The last name of the thread that logged it"}},
                           {"pid", {"Pid", "That thread's id"}, Unit::Id},
                           {"event", {"Event", "Its type"}}};

const TableColumn textColumn{"text", {"Text", "What follows its name"}};

/// As a text, a negative number would be guarded against being run as a formula.
Cell cellOfField(std::optional<std::string_view> text)
{
    if (!text)
        return {};
    const auto number = parseInteger<std::int64_t>(*text);
    return number && std::to_string(*number) == *text ? Cell(*number) : textCell(*text);
}

class EventRows : public TableRows {
public:
    EventRows(const Trace& trace, Column<std::uint32_t> events, std::vector<FieldReference> fields, Nanos offset)
        : m_trace(trace)
        , m_events(std::move(events))
        , m_fields(std::move(fields))
        , m_offset(offset)
    {
    }

    std::size_t size() const override { return m_events.size(); }

    Cells cells(std::size_t row) const override
    {
        const std::scoped_lock lock(m_mutex);
        EventView& event = m_view ? *m_view : m_view.emplace(m_trace);
        event.moveTo(m_events[row]);

        Cells cells{m_trace.hasStamps ? Cell(event.time() + m_offset) : Cell(), integerCell(event.fields().cpu),
                    textCell(event.comm()), integerCell(event.fields().pid), textCell(event.typeName())};
        for (const FieldReference& field : m_fields)
            cells.push_back(cellOfField(event.text(field)));
        if (m_fields.empty())
            cells.push_back(oneLineOf(event.words().text));
        return cells;
    }

    Link link(std::size_t row) const override
    {
        const Nanos time = m_trace.events[m_events[row]].time;
        return {.range = TimeRange{time, time}};
    }

private:
    const Trace& m_trace;
    Column<std::uint32_t> m_events;
    std::vector<FieldReference> m_fields;
    Nanos m_offset;

    /// Rows are mostly asked for in order, which one view reads far faster than a new one for each.
    mutable std::mutex m_mutex;
    mutable std::optional<EventView> m_view;
};

class EventLister {
public:
    explicit EventLister(const Query& query)
        : m_query(query)
        , m_choice(query.trace, query.options, query.progress)
    {
        for (const std::string_view name : namesIn(query.options.text(fieldsOption)))
            m_fields.push_back(requireField(query.trace, m_choice.types, name, m_choice.subject, query.progress));
    }

    /// `offset` is added to the times.
    Table tableOf(EventIndexes indexes, Nanos offset) const
    {
        const Trace& trace = m_query.trace;
        Column<std::uint32_t> matches = findMatches(trace, m_choice, indexes, m_query.progress);
        Table table{.name = std::string(eventsAnalysis.name),
                    .columns = columns,
                    .rows = std::make_shared<EventRows>(trace, std::move(matches), m_fields, offset),
                    .timeUnit = trace.unit};
        for (const FieldReference& field : m_fields) {
            const std::string name(field.name().text());
            table.columns.push_back({name, {name, "A field of the event"}});
        }
        if (m_fields.empty())
            table.columns.push_back(textColumn);
        return table;
    }

private:
    const Query& m_query;
    EventChoice m_choice;
    std::vector<FieldReference> m_fields;
};

Table compute(const Query& query)
{
    return EventLister(query).tableOf(query.trace.events.indexesIn(query.range), 0);
}

} // namespace

void streamEvents(const PlacedTrace& placed, std::optional<TimeRange> range, const Options& options,
                  const std::function<void(const Table& part)>& take)
{
    constexpr std::size_t firstPart = 4 << 10;
    constexpr std::size_t largestPart = 512 << 10;
    const Progress progress;
    const Query query{*placed.trace, placed.ownRange(range), options, progress};
    const EventLister lister(query);

    auto [first, last] = query.trace.events.indexesIn(query.range);
    std::size_t count = firstPart;
    do {
        const std::size_t end = std::min(last, first + count);
        take(lister.tableOf({first, end}, placed.offset));
        first = end;
        count = std::min(2 * count, largestPart);
    } while (first < last);
}

const Analysis eventsAnalysis{.name = "events",
                              .title = "Events",
                              .help = "the events that --event and --where choose",
                              .appliesTo = [](const Trace&) { return true; },
                              .compute = compute,
                              .columns = joined(columns, {textColumn}),
                              .options = {&eventOption, &whereOption, &fieldsOption},
                              .isList = true,
                              .readsFields = true};

} // namespace tickscope
