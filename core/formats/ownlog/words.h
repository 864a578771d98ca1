#pragma once

#include "formats/ownlog/entries.h"

namespace tickscope::ownlog {

/// What the word in a log's column `event` does.
enum class Action : std::uint8_t { Other, Enter, Exit, Switch, IrqEnter, IrqExit };

/// The meaning of each word of one log, which depends on its other words: an E is an entry beside X, and an exit beside
/// B.
class Vocabulary {
public:
    /// Throws FileError for a log that has both B and X.
    Vocabulary(const Column<Entry>& entries, const NameTable& names, const Options& options);

    Action actionOf(NameId word) const { return m_actions[word]; }
    /// Whether any entry is a switch or an interrupt.
    bool hasScheduling() const;

private:
    std::vector<Action> m_actions;
};

/// Whether the word, in any letter case, is one of the usual ones for an entry or an exit.
bool isUsualCallWord(std::string_view word);

} // namespace tickscope::ownlog
