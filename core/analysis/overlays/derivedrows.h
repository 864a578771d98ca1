#pragma once

#include "analysis/events/questions.h"
#include "table/analysis.h"

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <string>
#include <vector>

namespace tickscope {

/// Timeline rows that depend on the options: the strips of occurrences, clusters' residency, named C-states, and the
/// user's plots and pairs. The depths of the run queues are among them, so that loading need not wait for those.
struct DerivedRows {
    struct Entry {
        Row row;
        /// The trace's row that it is shown above. A strip is a band along the top of its row of calls. Unset for one
        /// that comes last beneath its parent, and for the answer to a question.
        std::optional<RowId> above;
    };

    /// Where one of the user's questions is on the timeline.
    struct Answer {
        /// Of a plot, by key; of a pair, its one row under an empty key.
        std::map<std::string, RowId> rows;

        /// Why it has no row, or lacks some.
        std::string remark;
    };

    /// Their ids follow those of the trace's own rows.
    std::vector<Entry> entries;
    /// One for each question.
    std::vector<Answer> answers;
    /// Shown instead of the trace's own rows, from which they differ only in their words.
    std::map<RowId, Row> relabelled;
    /// The rows point to these legends, and to tracks that the owners keep alive.
    std::deque<Legend> legends;
    std::vector<std::shared_ptr<const void>> owners;
    /// Why a row that there should be is missing.
    std::string failure;
};

/// They cover the whole trace, whatever the query's range.
std::shared_ptr<const DerivedRows> deriveRows(const Query& query, std::span<const Question> questions = {});

} // namespace tickscope
