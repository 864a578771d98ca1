#pragma once

#include "table/table.h"

#include <string>
#include <vector>

namespace tickscope {

/// The chart that a table's ChartLayout asks for: one bar for each category, stacked from one value for each series.
struct Bars {
    struct Series {
        std::string name;

        /// It is Active or Unknown for those parts of a bar, Idle for a C-state, and Named for any other step.
        SpanStyle style = SpanStyle::Named;

        /// How far along its scale it is, from 0 for the first step to 1 for the last.
        float depth = 0;

        /// Its share of each category's bar, in percent.
        std::vector<double> values;
    };

    std::vector<std::string> categories;
    std::vector<Series> series;

    /// How many categories were left out, as no chart could label them.
    std::size_t omitted = 0;
};

/// If `before` is not null, each category gets two bars: one from that table and one from `table`.
Bars makeBars(const Table& table, const Table* before, std::size_t mostCategories);

} // namespace tickscope
