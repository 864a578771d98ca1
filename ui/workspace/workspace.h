#pragma once

#include "analysis/overlays/derivedrows.h"
#include "analysis/overlays/highlights.h"
#include "common/job.h"
#include "table/compare.h"
#include "timeline/colouring.h"

#include <QObject>
#include <QString>

#include <memory>
#include <optional>
#include <string_view>
#include <vector>

namespace tickscope {

/// A row of one of the open traces.
struct RowReference {
    std::size_t trace = 0;
    RowId row = 0;

    auto operator<=>(const RowReference&) const = default;
};

/// Something on the timeline. Its location is on its trace's own clock.
struct Item {
    std::size_t trace = 0;
    Location location;

    std::optional<RowReference> row() const
    {
        return location.row ? std::optional(RowReference{trace, *location.row}) : std::nullopt;
    }
    bool operator==(const Item&) const = default;
};

struct Bookmark {
    TimeRange range;
    QString note;

    bool operator==(const Bookmark&) const = default;
};

/// A trace's own row or a derived one; an empty row if a derived one has gone. `derived` may be null.
const Row& rowOf(const Trace& trace, const DerivedRows* derived, RowId id);

/// Does what would hold up the first frame of these traces, on any thread.
std::shared_ptr<const Colouring> prepareToShow(std::span<const PlacedTrace> traces);

/// The open traces on their shared time axis, the options, and what follows from both.
class Workspace : public QObject {
    Q_OBJECT

public:
    Workspace();

    const std::vector<PlacedTrace>& traces() const { return m_traces; }
    bool isEmpty() const { return m_traces.empty(); }
    /// Without the colouring that prepareToShow() gave, it calls that itself.
    void setTraces(std::vector<PlacedTrace> traces, Options options, std::vector<Question> questions = {},
                   std::shared_ptr<const Colouring> colouring = nullptr);
    void setOffset(std::size_t trace, Nanos offset);
    TimeRange range() const { return wholeRange(m_traces); }
    TimeUnit unit() const { return sharedUnit(m_traces); }
    /// What must be said of the times, if they are not simply the recorded ones: "times are reconstructed".
    std::string timeCaveat() const;
    TimeRange rangeOf(const Item& item) const { return item.location.range.shifted(m_traces[item.trace].offset); }

    const Options& options() const { return m_options; }
    /// Throws UsageError.
    void setOption(const OptionSpec& option, std::string_view value);

    /// The user's plots and pairs.
    const std::vector<Question>& questions() const { return m_questions; }
    void setQuestions(std::vector<Question> questions);

    /// One for each trace. Unset until the question's rows are there.
    std::optional<std::vector<DerivedRows::Answer>> answersTo(const Question& question) const;

    /// The work on the derived rows, which a new question can make long. To cancel it takes that question back.
    Job& derivingJob() { return m_derivedJob; }

    /// Keeps a derived row's tracks alive for a job that reads them.
    std::shared_ptr<const DerivedRows> holdDerivedRows(std::size_t trace) const
    {
        return trace < m_derived.size() ? m_derived[trace] : nullptr;
    }

    const Row& row(RowReference reference) const
    {
        return rowOf(*m_traces[reference.trace].trace, derivedRows(reference.trace), reference.row);
    }
    /// The row that a derived one describes, and any other row itself.
    RowReference subjectOf(RowReference reference) const;
    const DerivedRows* derivedRows(std::size_t trace) const
    {
        return trace < m_derived.size() ? m_derived[trace].get() : nullptr;
    }

    const Highlights* highlights(std::size_t trace) const
    {
        return trace < m_highlights.byTrace.size() ? &m_highlights.byTrace[trace] : nullptr;
    }
    /// The highlights of all the traces, in order of time.
    const std::vector<Item>& highlightedItems() const { return m_highlights.items; }
    /// Empty once the search for highlights has succeeded, even if it found none.
    const QString& whyNoHighlights() const { return m_highlights.whyNone; }

    /// Of the whole traces. Unset until they are found, which is with the highlights.
    const std::optional<Findings>& findings() const { return m_highlights.findings; }

    const Colouring& colouring() const { return *m_colouring; }

    const std::optional<TraceScope>& baseline() const { return m_baseline; }
    /// The baseline's range on the shared axis, if it is a part of a trace that is open.
    std::optional<TimeRange> baselineOnTimeline() const;

    /// The options that the baseline was loaded with.
    const Options& baselineOptions() const { return m_baselineOptions; }
    void setBaseline(std::optional<TraceScope> baseline, Options loadedWith = {});

    const std::vector<Bookmark>& bookmarks() const { return m_bookmarks; }
    void setBookmarks(std::vector<Bookmark> bookmarks);
    bool hasUnsavedBookmarks() const { return !m_bookmarks.empty() && m_bookmarks != m_savedBookmarks; }
    void markBookmarksSaved() { m_savedBookmarks = m_bookmarks; }

signals:
    /// A receiver must drop whatever points into the traces.
    void tracesAboutToChange();
    void tracesChanged();
    void offsetsChanged();
    void optionChanged(const tickscope::OptionSpec* option);
    /// `areOthers` is false if only their labels changed.
    void derivedRowsChanged(bool areOthers);
    void questionsChanged();
    void highlightsChanged();
    void baselineChanged();
    void bookmarksChanged();

private:
    struct AllHighlights {
        std::vector<Highlights> byTrace;
        std::vector<Item> items;
        QString whyNone;
        std::optional<Findings> findings;
    };

    void findHighlights();
    void takeHighlights(AllHighlights highlights);
    void deriveRows();
    void takeDerivedRows(std::vector<std::shared_ptr<const DerivedRows>> derived);
    void dropUnanswered();

    std::vector<PlacedTrace> m_traces;
    Options m_options;
    std::vector<Question> m_questions;
    std::vector<std::shared_ptr<const DerivedRows>> m_derived;
    /// The questions that m_derived was made for.
    std::vector<Question> m_answered;
    AllHighlights m_highlights;
    std::shared_ptr<const Colouring> m_colouring = std::make_shared<const Colouring>();
    std::optional<TraceScope> m_baseline;
    Options m_baselineOptions;
    std::vector<Bookmark> m_bookmarks;
    std::vector<Bookmark> m_savedBookmarks;
    Job m_highlightJob;
    Job m_derivedJob;
};

} // namespace tickscope
