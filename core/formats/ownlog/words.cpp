#include "formats/ownlog/words.h"

#include "base/text.h"

#include <fmt/format.h>

#include <map>

namespace tickscope::ownlog {

namespace {

struct CallWords {
    std::string_view entry;
    std::string_view exit;
};

constexpr std::array<CallWords, 8> usualCallWords{{{"enter", "exit"},
                                                   {"entry", "exit"},
                                                   {"begin", "end"},
                                                   {"start", "stop"},
                                                   {"start", "end"},
                                                   {">", "<"},
                                                   {"e", "x"},
                                                   {"b", "e"}}};

using Actions = std::map<std::string, Action, std::less<>>;
/// The line on which each word, in lower case, first comes.
using FirstLines = std::map<std::string, std::uint32_t, std::less<>>;

void addUsualCallWords(const FirstLines& words, Actions& actions)
{
    if (words.contains("b") && words.contains("x"))
        throw FileError(fmt::format("is ambiguous: it has both the event B (line {}) and X (line {}), so E could be an "
                                    "entry or an exit. Choose with --call-words B,E or --call-words E,X",
                                    words.at("b"), words.at("x")));

    // Beside a whole pair, a word without its partner means something else: a lone "start" is the program's.
    const auto isWhole = [&](const CallWords& pair) { return words.contains(pair.entry) && words.contains(pair.exit); };
    const bool hasWholePair = std::ranges::any_of(usualCallWords, isWhole);
    for (const CallWords& pair : usualCallWords) {
        const bool hasE = pair.entry == "e" || pair.exit == "e";
        if (isWhole(pair) || (!hasWholePair && !hasE)) {
            actions[std::string(pair.entry)] = Action::Enter;
            actions[std::string(pair.exit)] = Action::Exit;
        }
    }
}

} // namespace

Vocabulary::Vocabulary(const Column<Entry>& entries, const NameTable& names, const Options& options)
    : m_actions(names.size())
{
    std::vector<std::uint8_t> isWord(names.size());
    FirstLines words;
    for (const Entry& entry : entries) {
        if (std::exchange(isWord[entry.event], 1) == 0)
            words.try_emplace(lowerCase(names[entry.event]), entry.line);
    }

    Actions actions{{"switch", Action::Switch},
                    {"irq_enter", Action::IrqEnter},
                    {"irq_entry", Action::IrqEnter},
                    {"irq_exit", Action::IrqExit}};
    if (options.text(callWordsOption).empty()) {
        addUsualCallWords(words, actions);
    } else {
        const auto [entry, exit] = parseCallWords(options.text(callWordsOption));
        actions[entry] = Action::Enter;
        actions[exit] = Action::Exit;
    }

    for (NameId word = 0; word < isWord.size(); ++word) {
        const auto found = isWord[word] != 0 ? actions.find(lowerCase(names[word])) : actions.end();
        if (found != actions.end())
            m_actions[word] = found->second;
    }
}

bool Vocabulary::hasScheduling() const
{
    return std::ranges::any_of(m_actions,
                               [](Action action) { return action == Action::Switch || action == Action::IrqEnter; });
}

bool isUsualCallWord(std::string_view word)
{
    const std::string lower = lowerCase(word);
    return std::ranges::any_of(usualCallWords,
                               [&](const CallWords& pair) { return pair.entry == lower || pair.exit == lower; });
}

} // namespace tickscope::ownlog
