#pragma once

#include "table/analysis.h"

#include <optional>
#include <string>
#include <vector>

namespace tickscope {

/// Says why something took the time that it did, in parts that each lead somewhere on the timeline.
struct Explanation {
    struct Part {
        std::string label;
        Nanos time = 0;
        std::optional<Location> location;
        SpanStyle style = SpanStyle::Named;
        /// The name whose colour the part has, if its style is SpanStyle::Named.
        std::string colourName;
        /// How deep the C-state is, from 0 to 1, if the style is SpanStyle::Idle. It sets the shade, as on the
        /// timeline.
        float depth = 0.3F;
    };

    struct Section {
        std::string title;
        std::string sentence;
        std::vector<Part> parts;
        /// Whether the parts add up to a whole, and so make a bar.
        bool isWhole = false;
        std::string hint;
        /// The same figures, to export. May be null.
        TablePointer table;
    };

    std::vector<Section> sections;
    /// The waits of a wake chain, from the explained one back, and its arrows.
    std::vector<Location> chain;
    std::vector<Flow> arrows;
};

/// Explains a wait, a run, an interrupt or a call. Empty for anything that the trace has no more to say about.
Explanation explainItem(const Query& query, const Location& item);
/// Where a thread's or a CPU's time went in the query's range. Empty for any other row.
Explanation explainRow(const Query& query, RowId row);
/// The worst wait of a row's thread in the query's range. It begins when the timer was due, if one ended the sleep.
std::optional<Location> findWorstWait(const Query& query, RowId row);
bool isThreadRow(const Trace& trace, RowId row);

} // namespace tickscope
