#pragma once

#include "analysis/overlays/derivedrows.h"

#include <memory>
#include <vector>

namespace tickscope {

/// Adds the rows of a plot or a pair, and its DerivedRows::Answer.
void addAnswer(const Query& query, const Question& question, DerivedRows& derived);

/// The same table, whose links and samples lead to the answer's rows. There is one answer for each open trace.
Table leadingToRows(Table table, std::vector<DerivedRows::Answer> answers);

} // namespace tickscope
