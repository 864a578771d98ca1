#include "analysis/overlays/questionrows.h"

#include "analysis/events/eventpairs.h"
#include "analysis/events/series.h"
#include "base/errors.h"
#include "base/sharedresults.h"
#include "base/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

namespace tickscope {

namespace {

/// The tracks of a plot or a pair. They outlive the DerivedRows, which any change of an option makes anew.
struct Tracks {
    /// The Series or the EventPairs.
    std::shared_ptr<const void> source;

    /// By key.
    std::vector<std::pair<std::string, CounterTrack>> counters;
    std::vector<SpanTrack> lanes;
    SpanTrack unmatched;
};

template <typename Source>
std::shared_ptr<const Tracks> sharedTracks(const std::shared_ptr<const Source>& source,
                                           void (*fill)(const Source&, Tracks&))
{
    static SharedResults<const Source*, Tracks> results;
    return results.get(source.get(), [&] {
        auto tracks = std::make_shared<Tracks>(Tracks{source});
        fill(*source, *tracks);
        return tracks;
    });
}

/// The keys with the most samples, in the order of their names.
std::vector<std::uint32_t> keysToPlot(const Series& series)
{
    constexpr std::size_t mostRows = 16;
    std::vector<std::size_t> counts(series.keys.size());
    for (const Series::Sample& sample : series.samples)
        ++counts[sample.key];

    std::vector<std::uint32_t> keys(counts.size());
    std::iota(keys.begin(), keys.end(), 0);
    std::ranges::stable_sort(keys, std::greater(), [&](std::uint32_t key) { return counts[key]; });
    keys.resize(std::min(keys.size(), mostRows));
    std::ranges::sort(keys, naturalLess, [&](std::uint32_t key) { return std::string_view(series.keys[key]); });
    return keys;
}

void fillCounters(const Series& series, Tracks& tracks)
{
    const std::vector<std::uint32_t> keys = keysToPlot(series);
    std::vector<CounterTrack*> byKey(series.keys.size());
    tracks.counters.resize(keys.size());
    for (std::size_t place = 0; place < keys.size(); ++place) {
        tracks.counters[place].first = series.keys[keys[place]];
        byKey[keys[place]] = &tracks.counters[place].second;
    }

    for (const Series::Sample& sample : series.samples) {
        if (CounterTrack* counter = byKey[sample.key])
            counter->append(sample.time, sample.value);
    }
    for (auto& [key, counter] : tracks.counters)
        counter.finish();
}

/// A span's value is its group, and its detail its index among the pairs.
void fillLanes(const EventPairs& pairs, Tracks& tracks)
{
    Column<Span> matched;
    for (std::uint32_t index = 0; index < pairs.all.size(); ++index) {
        const EventPair& pair = pairs.all[index];
        const Span span{pair.start, pair.end, pair.group, index};
        if (pair.isMatched)
            matched.append(span);
        else
            tracks.unmatched.append(span);
    }

    tracks.lanes = packIntoLanes(std::move(matched));
    for (SpanTrack& lane : tracks.lanes)
        lane.finish();
    tracks.unmatched.finish();
}

RowId addRow(const Query& query, Row row, DerivedRows& derived)
{
    derived.entries.push_back({std::move(row)});
    return RowId(query.trace.rows.size() + derived.entries.size() - 1);
}

DerivedRows::Answer addPlot(const Query& query, const Question& question, DerivedRows& derived)
{
    const auto series = findSeries(query);
    const auto tracks = sharedTracks(series, fillCounters);
    derived.owners.push_back(tracks);

    ValueRange axis;
    for (const auto& [key, counter] : tracks->counters)
        axis.include(counter.extremes());

    DerivedRows::Answer answer;
    const std::string_view by = query.options.text(byOption);
    const auto events = query.options.list(eventOption);
    for (const auto& [key, counter] : tracks->counters) {
        const std::string name =
            by.empty() ? question.title() : fmt::format("{}, {} {}", query.options.text(fieldOption), by, key);
        Row row{.kind = rowkind::plot, .name = name, .counter = &counter, .sharedAxis = axis};
        if (events.size() == 1)
            row.eventHint = events.front();
        answer.rows[key] = addRow(query, std::move(row), derived);
    }

    if (answer.rows.size() < series->keys.size())
        answer.remark = fmt::format("only the {} commonest of {} keys have a row", answer.rows.size(),
                                    groupDigits(std::ssize(series->keys)));
    return answer;
}

Legend legendOfPairs(const EventPairs& pairs, const Query& query, SpanStyle style)
{
    const std::string begin(query.options.text(beginOption));
    const std::string end(query.options.text(endOption));
    const std::string by(query.options.text(byOption));
    const auto nameOf = [&pairs, begin, by](std::uint32_t group) { return by.empty() ? begin : pairs.groups[group]; };
    const auto label = [nameOf](const Span& span) { return nameOf(span.value); };
    const auto describe = [&pairs, begin, end, by](const Span& span) {
        const EventPair& pair = pairs.all[span.detail];
        Description description{.title = fmt::format("{} → {}", begin, end), .event = pair.event};
        if (!pair.isMatched)
            description.facts.push_back({"Unmatched", "the trace does not prove its end, so it is in no statistic"});
        if (!by.empty())
            description.facts.push_back({by, pairs.groups[pair.group]});
        if (pair.pid != 0)
            description.explainedBy = pair.pid;
        return description;
    };
    return {.style = style, .colourName = nameOf, .label = label, .describe = describe};
}

DerivedRows::Answer addPair(const Query& query, const Question& question, DerivedRows& derived)
{
    const auto pairs = findPairs(query);
    const auto tracks = sharedTracks(pairs, fillLanes);
    derived.owners.push_back(tracks);

    Row row{.kind = rowkind::pairs, .name = question.title(), .isOfLatencies = true};
    const Legend& ofSpans = derived.legends.emplace_back(legendOfPairs(*pairs, query, SpanStyle::Named));
    for (const SpanTrack& lane : tracks->lanes)
        row.layers.push_back({&lane, &ofSpans});
    row.layers.push_back(
        {&tracks->unmatched, &derived.legends.emplace_back(legendOfPairs(*pairs, query, SpanStyle::Tick))});
    return {.rows = {{"", addRow(query, std::move(row), derived)}}};
}

class AnswerRows : public TableRows {
public:
    AnswerRows(std::shared_ptr<const TableRows> rows, std::vector<DerivedRows::Answer> answers)
        : m_rows(std::move(rows))
        , m_answers(std::move(answers))
    {
    }

    std::size_t size() const override { return m_rows->size(); }
    Cells cells(std::size_t row) const override { return m_rows->cells(row); }
    bool hasDistributions() const override { return true; }

    std::optional<std::string> readableText(std::size_t row, std::size_t column) const override
    {
        return m_rows->readableText(row, column);
    }

    Link link(std::size_t row) const override
    {
        Link link = m_rows->link(row);
        const std::map<std::string, RowId>& byKey = m_answers.at(link.trace).rows;
        const auto found = byKey.size() == 1 ? byKey.begin() : byKey.find(std::get<std::string>(cells(row).front()));
        if (found != byKey.end())
            link.row = found->second;
        return link;
    }

    Distribution distribution(std::size_t row, const Progress& progress) const override
    {
        Distribution distribution = m_rows->distribution(row, progress);
        const std::optional<RowId> onTimeline = link(row).row;
        for (Distribution::Sample& sample : distribution.samples)
            sample.location.row = onTimeline;
        return distribution;
    }

private:
    std::shared_ptr<const TableRows> m_rows;
    std::vector<DerivedRows::Answer> m_answers;
};

} // namespace

void addAnswer(const Query& query, const Question& question, DerivedRows& derived)
{
    const Query asked{query.trace, query.range, question.options, query.progress};
    try {
        derived.answers.push_back(question.isPlot() ? addPlot(asked, question, derived)
                                                    : addPair(asked, question, derived));
    } catch (const std::runtime_error& error) {
        // One question that this trace cannot answer must not take the other rows with it.
        derived.answers.push_back({.remark = error.what()});
    }
}

Table leadingToRows(Table table, std::vector<DerivedRows::Answer> answers)
{
    const auto hasSomeRows = [](const DerivedRows::Answer& answer) {
        return !answer.rows.empty() && !answer.remark.empty();
    };
    if (const auto partial = std::ranges::find_if(answers, hasSomeRows); partial != answers.end())
        table.note = trimmed(fmt::format("{} On the timeline, {}.", table.note, partial->remark));
    table.rows = std::make_shared<AnswerRows>(table.rows, std::move(answers));
    return table;
}

} // namespace tickscope
