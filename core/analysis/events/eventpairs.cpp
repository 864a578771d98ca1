#include "analysis/events/eventpairs.h"

#include "analysis/events/keytable.h"
#include "analysis/events/questions.h"
#include "base/sharedresults.h"
#include "base/text.h"
#include "model/kernel/records.h"

#include <fmt/format.h>

#include <bit>

namespace tickscope {

namespace {

/// One of a pair's two ends, as the user has described it.
struct Side {
    Side(const Query& query, const OptionSpec& option)
        : name(query.options.text(option))
        , types(chooseTypes(query.trace, {name}))
    {
    }

    void addKeyField(const Query& query, std::string_view field)
    {
        keyFields.push_back(requireField(query.trace, types, trimmed(field), excerpt(name), query.progress));
    }

    std::string_view name;
    TypeChoice types;
    std::vector<FieldReference> keyFields;
};

/// One event may print in hex what the other prints in decimal, so numbers go by their value.
std::optional<std::uint64_t> hashOfValue(EventView& event, const FieldReference& field)
{
    const auto text = event.text(field);
    if (!text)
        return std::nullopt;

    if (*text == "(____ptrval____)" || *text == "(ptrval)")
        throw UsageError(fmt::format("the kernel printed {} as {}, so it cannot tell one object from another; choose "
                                     "another key, or record with the trace option nohash-ptr or with trace-cmd",
                                     field.name().text(), *text));

    const std::uint64_t ofText = hashText(*text);
    const auto number = contains(*text, " ") ? std::nullopt : event.number(field);
    if (!number)
        return ofText;

    // Two doubles hold all of its bits.
    const auto high = double(*number);
    return combineHashes(std::bit_cast<std::uint64_t>(high), std::bit_cast<std::uint64_t>(double(*number - high)));
}

/// Unset if the event lacks one of the fields.
std::optional<std::uint64_t> keyOf(EventView& event, const Side& side)
{
    if (side.keyFields.empty())
        return event.threadKey();

    std::uint64_t key = 0;
    for (const FieldReference& field : side.keyFields) {
        const auto value = hashOfValue(event, field);
        if (!value)
            return std::nullopt;
        key = combineHashes(key, *value);
    }
    return key;
}

struct Edge {
    /// A begin that the filter rejects makes no span, but the next end with its key is its own all the same.
    enum class Kind : std::uint8_t { Begin, RejectedBegin, End };

    Kind kind;
    std::uint64_t key;
    EventPair pair;
};

struct Part {
    KeyTable groups;
    std::vector<Edge> edges;
};

/// The times at which events are missing.
SpanTrack gapsOf(const Trace& trace)
{
    Column<Span> gaps;
    if (const auto* records = trace.records<kernel::Records>()) {
        for (const Span& gap : records->gaps.all())
            gaps.append(gap);
        return unite(std::move(gaps));
    }

    for (const Loss& loss : trace.problems.losses()) {
        const auto* range = std::get_if<TimeRange>(&loss.extent);
        if (range && loss.what == Loss::Of::Anything && range->overlap(trace.range) > 0)
            gaps.append({std::max(range->begin, trace.range.begin), std::min(range->end, trace.range.end)});
    }
    return unite(std::move(gaps));
}

/// A cut repeats, at its own edges, the events of what was under way there.
void unmatchClipped(Column<EventPair>& pairs, const Trace& trace)
{
    const auto* records = trace.records<kernel::Records>();
    for (EventPair& pair : pairs) {
        if (records && records->isClippedByCut(pair.range())) {
            pair.end = pair.start;
            pair.isMatched = false;
        }
    }
}

class PairFinder {
public:
    explicit PairFinder(const Query& query)
        : m_query(query)
        , m_begin(query, beginOption)
        , m_end(query, endOption)
        , m_filter(requireFilter(query.trace, m_begin.types, query.options.text(whereOption), query.progress))
        , m_by(findSplitField(query, m_begin.types, excerpt(m_begin.name)))
    {
        for (const std::string_view key : namesIn(query.options.text(keyOption))) {
            m_begin.addKeyField(query, before(key, "="));
            m_end.addKeyField(query, after(key, "=").value_or(key));
        }
    }

    std::shared_ptr<const EventPairs> find()
    {
        const Trace& trace = m_query.trace;
        TypeChoice either = m_begin.types;
        std::ranges::transform(either, m_end.types, either.begin(), std::bit_or<std::uint8_t>());
        scanEvents<Part>(
            trace, either, {0, trace.events.size()}, m_query.progress,
            [this](Part& part, EventView& event) { collect(part, event); }, [this](const Part& part) { fold(part); });

        Column<EventPair> pairs = m_pairer.finish(gapsOf(trace));
        unmatchClipped(pairs, trace);
        return std::make_shared<const EventPairs>(
            EventPairs{trace.shared_from_this(), m_groups.takeKeys(), std::move(pairs), m_begin.keyFields});
    }

private:
    /// An event of both kinds ends one span and begins the next, which measures its period.
    void collect(Part& part, EventView& event) const
    {
        EventPair pair;
        pair.start = event.time();
        if (const auto key = m_end.types[event.type()] != 0 ? keyOf(event, m_end) : std::nullopt)
            part.edges.push_back({Edge::Kind::End, *key, pair});
        if (m_begin.types[event.type()] == 0)
            return;

        // No end can have the key of a begin that has none, so it stays unmatched.
        const std::uint64_t key = keyOf(event, m_begin).value_or(0);
        if (!m_filter.accepts(event)) {
            part.edges.push_back({Edge::Kind::RejectedBegin, key, pair});
            return;
        }

        pair.group = part.groups.numberOf(event, m_by);
        pair.event = std::uint32_t(event.index());
        pair.pid = event.fields().pid.value_or(0);
        part.edges.push_back({Edge::Kind::Begin, key, pair});
    }

    void fold(const Part& part)
    {
        const std::vector<std::uint32_t> groups = m_groups.merge(part.groups);
        for (auto [kind, key, pair] : part.edges) {
            if (kind == Edge::Kind::End) {
                m_pairer.end(key, pair.start);
            } else if (kind == Edge::Kind::RejectedBegin) {
                m_pairer.abandon(key);
            } else {
                pair.group = groups[pair.group];
                m_pairer.begin(key, pair);
            }
        }
    }

    const Query& m_query;
    Side m_begin;
    Side m_end;
    Filter m_filter;
    std::optional<FieldReference> m_by;
    KeyTable m_groups;
    Pairer<EventPair> m_pairer;
};

} // namespace

std::shared_ptr<const EventPairs> findPairs(const Query& query)
{
    if (query.options.text(beginOption).empty() || query.options.text(endOption).empty())
        throw UsageError("a pair needs --begin EVENT and --end EVENT; the table 'event-types' lists the events");
    if (!query.trace.hasStamps)
        throw UsageError("this trace has no stamps, so the time between two events is not known");

    static SharedResults<std::pair<const Trace*, Options>, EventPairs> results;
    return results.get({&query.trace, query.options}, [&] { return PairFinder(query).find(); });
}

} // namespace tickscope
