#pragma once

#include "table/table.h"

#include <string>
#include <vector>

namespace tickscope {

/// A table's ChartHint worked out: one bar for each category, stacked from one value for each series.
struct Bars {
    struct Series {
        std::string name;
        /// SpanStyle::Active, SpanStyle::Unknown, SpanStyle::Idle for a C-state, or SpanStyle::Named for a step of any
        /// other scale.
        SpanStyle style = SpanStyle::Named;
        /// From 0 for the first step to 1 for the last.
        float depth = 0;
        /// By category.
        std::vector<double> values;
    };

    std::vector<std::string> categories;
    std::vector<Series> series;
    /// How many categories were left out, as no chart could label them.
    std::size_t omitted = 0;
};

/// With `before`, each category has a bar for either side.
Bars makeBars(const Table& table, const Table* before, std::size_t mostCategories);

} // namespace tickscope
