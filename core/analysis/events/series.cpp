#include "analysis/events/series.h"

#include "analysis/events/keytable.h"
#include "analysis/events/questions.h"
#include "base/sharedresults.h"
#include "base/text.h"
#include "table/statistics.h"

#include <fmt/format.h>

#include <cmath>
#include <numeric>
#include <set>

namespace tickscope {

namespace {

const TableColumns columns{
    {"key", {"Key", "The value of the field that it is split by"}, Unit::Text, Role::Key},
    {.name = "count",
     .words = {"Count", "The events that have a number in the field"},
     .unit = Unit::Count,
     .role = Role::Sum,
     .weighsMeans = true},
    {"min", {"Least", "The least value"}, Unit::Real, Role::Least},
    {"mean", {"Mean", "The mean of the values, each event counting once"}, Unit::Real, Role::Mean},
    {"max", {"Greatest", "The greatest value"}, Unit::Real, Role::Greatest},
    {"p50", {"Median", "The value that half stay within"}, Unit::Real, Role::Unmergeable},
    {"p99", {"99th percentile", "The value that 99 in 100 stay within"}, Unit::Real, Role::Unmergeable},
    {"sum", {"Sum", "The sum of the values"}, Unit::Real, Role::Sum}};

/// How a field's numbers are written, which only all of its values together can show.
class Notation {
public:
    void note(std::string_view text, bool isNumber)
    {
        constexpr std::string_view digits = "0123456789";
        if (text.find_first_not_of("0123456789abcdef") == npos) {
            const bool isMixed = text.find_first_of(digits) != npos && text.find_first_not_of(digits) != npos;
            m_hasHexLetter = m_hasHexLetter || isMixed;
            return;
        }

        m_isAllHex = false;
        const std::string_view unit = text.substr(text.find_last_of(digits) + 1);
        if (isNumber && (unit == "ns" || unit == "us" || unit == "ms" || unit == "s" || unit.ends_with("Hz")))
            m_units.emplace(unit);
    }

    void merge(const Notation& other)
    {
        m_isAllHex = m_isAllHex && other.m_isAllHex;
        m_hasHexLetter = m_hasHexLetter || other.m_hasHexLetter;
        m_units.insert(other.m_units.begin(), other.m_units.end());
    }

    /// Whether they are in hex with no "0x": beside "1a", "10" is sixteen.
    bool isBareHex() const { return m_isAllHex && m_hasHexLetter; }

    /// The units of time and frequency that followed the digits.
    const std::set<std::string>& units() const { return m_units; }

private:
    bool m_isAllHex = true;
    bool m_hasHexLetter = false;
    std::set<std::string> m_units;
};

struct Part {
    KeyTable keys;
    std::vector<Series::Sample> samples;
    std::vector<Nanos> wordTimes;
    Notation notation;
};

class SeriesReader {
public:
    SeriesReader(const Query& query, std::string_view name)
        : m_query(query)
        , m_choice(query.trace, query.options, query.progress)
        , m_field(requireField(query.trace, m_choice.types, name, m_choice.subject, query.progress))
        , m_by(findSplitField(query, m_choice.types, m_choice.subject))
    {
    }

    /// Known after read().
    const Notation& notation() const { return m_notation; }

    std::shared_ptr<const Series> read(bool takesDigitsAsHex)
    {
        const Trace& trace = m_query.trace;
        auto series = std::make_shared<Series>(Series{trace.shared_from_this()});
        KeyTable keys;
        const auto fold = [&](const Part& part) {
            const std::vector<std::uint32_t> numbers = keys.merge(part.keys);
            for (const Series::Sample& sample : part.samples)
                series->samples.append({sample.time, sample.value, numbers[sample.key]});
            for (const Nanos time : part.wordTimes)
                series->wordTimes.append(time);
            m_notation.merge(part.notation);
        };
        scanEvents<Part>(
            trace, m_choice.types, {0, trace.events.size()}, m_query.progress,
            [&](Part& part, EventView& event) { collect(part, event, takesDigitsAsHex); }, fold);
        series->keys = keys.takeKeys();
        return series;
    }

private:
    void collect(Part& part, EventView& event, bool takesDigitsAsHex) const
    {
        const auto text = m_choice.filter.accepts(event) ? event.text(m_field) : std::nullopt;
        if (!text)
            return;

        const auto inHex = takesDigitsAsHex ? parseInteger<std::uint64_t>(*text, 16) : std::nullopt;
        const auto value = inHex ? Number(*inHex) : event.number(m_field);
        part.notation.note(*text, value.has_value());
        if (value)
            part.samples.push_back({event.time(), double(*value), part.keys.numberOf(event, m_by)});
        else
            part.wordTimes.push_back(event.time());
    }

    const Query& m_query;
    EventChoice m_choice;
    FieldReference m_field;
    std::optional<FieldReference> m_by;
    Notation m_notation;
};

std::shared_ptr<const Series> readSeries(const Query& query)
{
    const std::string_view name = query.options.text(fieldOption);
    if (name.empty())
        throw UsageError("the table 'field' needs --field NAME; the table 'event-types' lists the fields");

    SeriesReader reader(query, name);
    auto series = reader.read(false);
    if (reader.notation().isBareHex())
        series = reader.read(true);

    if (reader.notation().units().size() > 1)
        throw UsageError(fmt::format("the field '{}' has values in {}, which cannot be summed up together; choose "
                                     "those of one unit with --where",
                                     excerpt(name), fmt::join(reader.notation().units(), " and in ")));
    if (series->samples.empty() && !series->wordTimes.empty())
        throw UsageError(fmt::format("the field '{0}' holds no numbers; to count its values, give --by {0} and any "
                                     "field that does",
                                     excerpt(name)));
    return series;
}

struct KeyStatistics {
    std::uint32_t key = 0;
    std::size_t count = 0;
    Nanos timeOfGreatest = 0;
    Cells cells;
};

class SeriesRows : public ItemRows<KeyStatistics> {
public:
    SeriesRows(std::vector<KeyStatistics> items, std::shared_ptr<const Series> series, const Query& query)
        : ItemRows(std::move(items))
        , m_series(std::move(series))
        , m_range(query.range)
        , m_field(query.options.text(fieldOption))
        , m_by(query.options.text(byOption))
    {
    }

    Cells cells(std::size_t row) const override { return item(row).cells; }
    Link link(std::size_t row) const override
    {
        return {.range = TimeRange{item(row).timeOfGreatest, item(row).timeOfGreatest}};
    }
    bool hasDistributions() const override { return true; }

    Distribution distribution(std::size_t row, const Progress& progress) const override
    {
        constexpr double largestKept = 9e18;
        const std::uint32_t key = item(row).key;
        Distribution values{.title = m_field, .unit = {.isNumber = true}};
        if (!m_by.empty())
            values.title += fmt::format(" where {} is {}", m_by, m_series->keys[key]);

        values.samples.reserve(item(row).count);
        for (const Series::Sample& sample : m_series->samplesIn(m_range)) {
            progress.throwIfCancelled();
            if (sample.key != key)
                continue;
            const double parts = std::clamp(sample.value * SampleScale::partsOfNumber, -largestKept, largestKept);
            values.samples.push_back({std::llround(parts), {{sample.time, sample.time}}});
        }
        return values;
    }

    /// Decimals only clutter a whole number, or the mean of large ones.
    std::optional<std::string> readableText(std::size_t row, std::size_t column) const override
    {
        const auto* value = std::get_if<double>(&item(row).cells[column]);
        if (!value || std::abs(*value) >= 1e18)
            return std::nullopt;

        const bool needsNoDecimals = std::floor(*value) == *value || std::abs(*value) >= 10'000;
        return needsNoDecimals ? std::optional(groupDigits(std::int64_t(std::llround(*value)))) : std::nullopt;
    }

private:
    std::shared_ptr<const Series> m_series;
    TimeRange m_range;
    std::string m_field;
    std::string m_by;
};

struct KeyValues {
    std::vector<double> values;
    double greatest = 0;
    Nanos timeOfGreatest = 0;
};

Cells cellsOf(const std::string& key, std::vector<double>& values)
{
    const Number sum = std::accumulate(values.begin(), values.end(), Number(0));
    const auto [least, greatest] = std::ranges::minmax(values);
    return {key,
            integerCell(values.size()),
            least,
            double(sum / Number(values.size())),
            greatest,
            percentile(values, 50),
            percentile(values, 99),
            double(sum)};
}

Table compute(const Query& query)
{
    const auto series = findSeries(query);
    std::vector<KeyValues> byKey(series->keys.size());
    for (const Series::Sample& sample : series->samplesIn(query.range)) {
        query.progress.throwIfCancelled();
        KeyValues& own = byKey[sample.key];
        if (own.values.empty() || sample.value > own.greatest) {
            own.greatest = sample.value;
            own.timeOfGreatest = sample.time;
        }
        own.values.push_back(sample.value);
    }

    std::vector<KeyStatistics> rows;
    for (std::uint32_t key = 0; key < byKey.size(); ++key) {
        query.progress.throwIfCancelled();
        KeyValues& own = byKey[key];
        if (!own.values.empty())
            rows.push_back({key, own.values.size(), own.timeOfGreatest, cellsOf(series->keys[key], own.values)});
    }
    std::ranges::sort(rows, naturalLess,
                      [&](const KeyStatistics& row) { return std::string_view(series->keys[row.key]); });

    Table table{.columns = columns, .rows = std::make_shared<SeriesRows>(std::move(rows), series, query)};
    const auto words = std::ranges::count_if(series->wordTimes, [&](Nanos time) { return query.range.contains(time); });
    if (words > 0)
        table.note = fmt::format("Left out, as the field holds no number there: {} of the events.", groupDigits(words));
    return table;
}

} // namespace

std::span<const Series::Sample> Series::samplesIn(TimeRange range) const
{
    const std::size_t first = samples.partitionPoint([&](const Sample& sample) { return sample.time < range.begin; });
    const std::size_t last = samples.gallop(first, [&](const Sample& sample) { return sample.time <= range.end; });
    return {samples.begin() + first, last - first};
}

std::shared_ptr<const Series> findSeries(const Query& query)
{
    static SharedResults<std::pair<const Trace*, Options>, Series> results;
    return results.get({&query.trace, query.options}, [&] { return readSeries(query); });
}

const Analysis fieldAnalysis{.name = "field",
                             .title = "Field",
                             .help = "the statistics of any event's --field",
                             .appliesTo = [](const Trace&) { return true; },
                             .compute = compute,
                             .columns = columns,
                             .options = {&eventOption, &whereOption, &fieldOption, &byOption},
                             .readsFields = true};

} // namespace tickscope
