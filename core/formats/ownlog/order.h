#pragma once

#include "formats/ownlog/entries.h"
#include "formats/ownlog/words.h"

namespace tickscope::ownlog {

/// Puts a log's entries in order of time. It unwraps the counter, sorts lines that were only written out of turn, drops
/// those whose time is damaged, and lets time run on where the clock started again.
void putInOrder(Column<Entry>& entries, const Vocabulary& words, const TimeSyntax& syntax,
                std::optional<std::int64_t> counterBits, ProblemLog& problems);

} // namespace tickscope::ownlog
