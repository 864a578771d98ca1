#include "workspace/workspace.h"

#include "analysis/calls/functionstatistics.h"
#include "analysis/calls/scenarioset.h"
#include "base/limits.h"
#include "catalog/tables.h"

#include <algorithm>
#include <utility>

namespace tickscope {

const Row& rowOf(const Trace& trace, const DerivedRows* derived, RowId id)
{
    static const Row gone;
    if (derived && derived->relabelled.contains(id))
        return derived->relabelled.at(id);
    if (id < trace.rows.size())
        return trace.rows[id];

    const std::size_t entry = id - trace.rows.size();
    if (derived && entry < derived->entries.size())
        return derived->entries[entry].row;
    return gone;
}

std::shared_ptr<const Colouring> prepareToShow(std::span<const PlacedTrace> traces)
{
    std::vector<const Trace*> loaded;
    for (const PlacedTrace& placed : traces) {
        placed.trace->prepareToDraw();
        loaded.push_back(placed.trace.get());
    }
    return Job::share(Colouring(loaded));
}

Workspace::Workspace()
    : m_highlightJob(
        [this](const QString& cause) { takeHighlights({.whyNone = "The highlights were not found: " + cause}); })
    , m_derivedJob([this](const QString& cause) {
        const auto none = std::make_shared<const DerivedRows>(DerivedRows{
            .answers = {m_questions.size(), {.remark = cause.toStdString()}},
            .failure = "Scenario strips, clusters, queues and C-state names are missing: " + cause.toStdString()});
        takeDerivedRows({m_traces.size(), none});
    })
{
    connect(&m_derivedJob, &Job::cancelled, this, &Workspace::dropUnanswered);
}

void Workspace::setTraces(std::vector<PlacedTrace> traces, Options options, std::vector<Question> questions,
                          std::shared_ptr<const Colouring> colouring)
{
    emit tracesAboutToChange();
    m_traces = std::move(traces);
    m_options = std::move(options);
    m_questions = std::move(questions);
    for (const Question& question : takeQuestions(m_options)) {
        if (std::ranges::count(m_questions, question) == 0)
            m_questions.push_back(question);
    }
    // The strip shows the whole trace, so a scenario must have one number in every range.
    m_options.set(keepNumbersOption, "true");
    m_options.set(watchedOption, "true");
    m_colouring = colouring ? std::move(colouring) : prepareToShow(m_traces);

    for (auto& derived : std::exchange(m_derived, {}))
        Job::release(std::move(derived));
    m_answered.clear();
    m_highlights = {.whyNone = "Looking for highlights…"};
    findHighlights();
    deriveRows();
    emit tracesChanged();
}

void Workspace::setOffset(std::size_t trace, Nanos offset)
{
    offset = std::clamp(offset, -limits::offset, limits::offset);
    // A bookmark where only this trace has anything can only be about this trace.
    std::vector<Bookmark> bookmarks = m_bookmarks;
    for (Bookmark& bookmark : bookmarks) {
        const auto isBeneath = [&](const PlacedTrace& placed) { return placed.range().touches(bookmark.range); };
        if (isBeneath(m_traces[trace]) && std::ranges::count_if(m_traces, isBeneath) == 1)
            bookmark.range = bookmark.range.shifted(offset - m_traces[trace].offset);
    }

    m_traces[trace].offset = offset;
    if (bookmarks != m_bookmarks)
        setBookmarks(std::move(bookmarks));
    findHighlights();
    deriveRows();
    emit offsetsChanged();
}

void Workspace::setOption(const OptionSpec& option, std::string_view value)
{
    if (m_options.text(option) == value)
        return;
    m_options.set(option, value);

    // The filter changes as it is typed, and bears on neither.
    if (&option != &eventOption && &option != &whereOption) {
        findHighlights();
        deriveRows();
    }
    emit optionChanged(&option);
}

void Workspace::setQuestions(std::vector<Question> questions)
{
    m_questions = std::move(questions);
    deriveRows();
    emit questionsChanged();
}

void Workspace::dropUnanswered()
{
    std::vector<Question> answered = m_questions;
    std::erase_if(answered, [this](const Question& question) { return !answersTo(question); });
    setQuestions(std::move(answered));
}

std::optional<std::vector<DerivedRows::Answer>> Workspace::answersTo(const Question& question) const
{
    const auto found = std::ranges::find(m_answered, question);
    if (found == m_answered.end())
        return std::nullopt;

    std::vector<DerivedRows::Answer> answers;
    for (const auto& derived : m_derived)
        answers.push_back(derived->answers[std::size_t(found - m_answered.begin())]);
    return answers;
}

RowReference Workspace::subjectOf(RowReference reference) const
{
    const std::size_t own = m_traces[reference.trace].trace->rows.size();
    const DerivedRows* derived = derivedRows(reference.trace);
    if (derived && reference.row >= own && reference.row - own < derived->entries.size())
        reference.row = derived->entries[reference.row - own].above.value_or(reference.row);
    return reference;
}

std::string Workspace::timeCaveat() const
{
    for (const PlacedTrace& placed : m_traces) {
        const std::string caveat = placed.trace->timeCaveat();
        if (caveat.empty())
            continue;
        if (m_traces.size() == 1)
            return "times are " + caveat;
        return "times of " + placed.name() + " are " + caveat;
    }
    return {};
}

void Workspace::setBaseline(std::optional<TraceScope> baseline, Options loadedWith)
{
    m_baseline = std::move(baseline);
    m_baselineOptions = std::move(loadedWith);
    emit baselineChanged();
}

std::optional<TimeRange> Workspace::baselineOnTimeline() const
{
    if (!m_baseline || !m_baseline->range)
        return std::nullopt;

    // After a reload, or from a view file, the same recording has been loaded twice.
    for (const PlacedTrace& earlier : m_baseline->traces) {
        for (const PlacedTrace& open : m_traces) {
            if (open.trace->path == earlier.trace->path && open.trace->range == earlier.trace->range)
                return m_baseline->range->shifted(open.offset - earlier.offset);
        }
    }
    return std::nullopt;
}

void Workspace::setBookmarks(std::vector<Bookmark> bookmarks)
{
    m_bookmarks = std::move(bookmarks);
    std::ranges::stable_sort(m_bookmarks, {}, [](const Bookmark& bookmark) { return bookmark.range.begin; });
    emit bookmarksChanged();
}

void Workspace::findHighlights()
{
    const auto work = [traces = m_traces, options = m_options](Progress& progress) {
        // Only the worst few are marked on the timeline, whatever Summary lists.
        Options ofWorst = options;
        ofWorst.set(allFindingsOption, {});

        AllHighlights all{.findings = findFindings({traces}, findingRules(), ofWorst, progress)};
        for (const PlacedTrace& placed : traces) {
            std::vector<Finding> own = all.findings->all;
            std::erase_if(own, [&](const Finding& finding) { return finding.trace != all.byTrace.size(); });
            const Query wholeTrace{*placed.trace, placed.trace->range, options, progress};
            all.byTrace.push_back(tickscope::findHighlights(wholeTrace, highlightRules(), own));
            for (const Location& location : all.byTrace.back().all)
                all.items.push_back({all.byTrace.size() - 1, location});
        }

        std::ranges::stable_sort(
            all.items, {}, [&](const Item& item) { return item.location.range.begin + traces[item.trace].offset; });
        return all;
    };

    m_highlightJob.start(work, [this](AllHighlights all) { takeHighlights(std::move(all)); });
}

void Workspace::takeHighlights(AllHighlights highlights)
{
    m_highlights = std::move(highlights);
    emit highlightsChanged();
}

void Workspace::deriveRows()
{
    const auto work = [traces = m_traces, options = m_options, questions = m_questions](Progress& progress) {
        decltype(m_derived) derived;
        for (const PlacedTrace& placed : traces)
            derived.push_back(
                tickscope::deriveRows({*placed.trace, placed.trace->range, options, progress}, questions));
        return derived;
    };

    m_derivedJob.start(work, [this](decltype(m_derived) derived) { takeDerivedRows(std::move(derived)); });
}

void Workspace::takeDerivedRows(std::vector<std::shared_ptr<const DerivedRows>> derived)
{
    const auto isSamePlace = [](const DerivedRows::Entry& a, const DerivedRows::Entry& b) {
        return a.above == b.above && a.row.name == b.row.name;
    };
    const bool areSame = std::ranges::equal(derived, m_derived, [&](const auto& a, const auto& b) {
        return a->failure == b->failure && std::ranges::equal(a->entries, b->entries, isSamePlace);
    });
    for (auto& old : std::exchange(m_derived, std::move(derived)))
        Job::release(std::move(old));
    const bool hasSameQuestions = std::exchange(m_answered, m_questions) == m_questions;
    emit derivedRowsChanged(!areSame || !hasSameQuestions);
}

} // namespace tickscope
