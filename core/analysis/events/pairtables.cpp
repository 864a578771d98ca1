#include "analysis/events/eventpairs.h"
#include "analysis/events/questions.h"
#include "analysis/spans/latency.h"

#include <fmt/format.h>

#include <mutex>

namespace tickscope {

namespace {

const TableColumns listColumns{{"start_s", {"Start", "The time of its begin"}, Unit::Timestamp},
                               {"duration_us", {"Duration", "From its begin to its end"}, Unit::Duration},
                               {"key", {"Key", "What its begin and its end share"}},
                               {"comm", {"Task", "The last name of the thread that began it"}},
                               {"pid", {"Pid", "That thread's id"}, Unit::Id}};

const TableColumns latencyColumns =
    joined({{"key", {"Key", "The value of the field that it is split by"}, Unit::Text, Role::Key}}, latency::columns);

/// A key is read from the file when its row is asked for, as there can be millions that all differ.
class PairRows : public ItemRows<const EventPair*> {
public:
    PairRows(std::vector<const EventPair*> items, std::shared_ptr<const EventPairs> pairs)
        : ItemRows(std::move(items))
        , m_pairs(std::move(pairs))
        , m_begin(*m_pairs->trace)
    {
    }

    Cells cells(std::size_t row) const override
    {
        const std::scoped_lock lock(m_mutex);
        const EventPair& pair = *item(row);
        m_begin.moveTo(pair.event);
        return {pair.start, pair.duration(), keyOfBegin(), textCell(m_begin.comm()), integerCell(m_begin.fields().pid)};
    }

    Link link(std::size_t row) const override { return {.range = item(row)->range()}; }

private:
    std::string keyOfBegin() const
    {
        const auto pid = m_begin.fields().pid;
        if (m_pairs->keyFields.empty())
            return pid ? std::to_string(*pid) : std::string(m_begin.comm());

        std::vector<std::string> values;
        for (const FieldReference& field : m_pairs->keyFields)
            values.emplace_back(m_begin.text(field).value_or(""));
        return fmt::format("{}", fmt::join(values, ","));
    }

    std::shared_ptr<const EventPairs> m_pairs;
    mutable std::mutex m_mutex;
    mutable EventView m_begin;
};

Table computeList(const Query& query)
{
    const auto pairs = findPairs(query);
    const auto begun = pairsBeginningIn(pairs->all, query.range, query.trace);
    std::vector<const EventPair*> matched;
    for (const EventPair& pair : begun) {
        if (pair.isMatched)
            matched.push_back(&pair);
    }

    Table table{.columns = listColumns};
    if (matched.size() < begun.size())
        table.note = fmt::format("Unmatched, and so not listed: {} of the begins.", begun.size() - matched.size());
    table.rows = std::make_shared<PairRows>(std::move(matched), pairs);
    return table;
}

class PairGroups : public SpanGroups {
public:
    explicit PairGroups(const Query& query)
        : m_pairs(findPairs(query))
        , m_range(query.range)
        , m_begin(query.options.text(beginOption))
        , m_by(query.options.text(byOption))
    {
    }

    std::size_t count() const override { return m_pairs->groups.size(); }
    Cells leadingCells(std::size_t group) const override { return {m_pairs->groups[group]}; }
    bool listsUnended() const override { return true; }

    std::string title(std::size_t group) const override
    {
        return m_by.empty() ? m_begin : fmt::format("{} where {} is {}", m_begin, m_by, m_pairs->groups[group]);
    }

    void forEach(const Visitor& visit) const override
    {
        for (const EventPair& pair : pairsBeginningIn(m_pairs->all, m_range, *m_pairs->trace))
            visit({pair.group, {pair.range()}, pair.isMatched});
    }

private:
    std::shared_ptr<const EventPairs> m_pairs;
    TimeRange m_range;
    std::string m_begin;
    std::string m_by;
};

Table computeLatency(const Query& query)
{
    return latencyTable(latencyColumns, std::make_shared<PairGroups>(query), query);
}

} // namespace

extern const Analysis pairsAnalysis{.name = "pairs",
                                    .title = "Pairs",
                                    .help = "each span from a --begin event to its --end",
                                    .appliesTo = [](const Trace&) { return true; },
                                    .compute = computeList,
                                    .columns = listColumns,
                                    .options = {&beginOption, &endOption, &keyOption, &whereOption},
                                    .isList = true,
                                    .readsFields = true};

const Analysis pairLatencyAnalysis{.name = "pair-latency",
                                   .title = "Latency",
                                   .help = "the statistics of the spans from a --begin event to its --end",
                                   .appliesTo = [](const Trace&) { return true; },
                                   .compute = computeLatency,
                                   .columns = latencyColumns,
                                   .options = {&beginOption, &endOption, &keyOption, &whereOption, &byOption},
                                   .readsFields = true};

} // namespace tickscope
