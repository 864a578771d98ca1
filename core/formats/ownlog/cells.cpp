#include "formats/ownlog/cells.h"

#include "base/text.h"

namespace tickscope::ownlog {

namespace {

/// A name from an array of fixed size can end in NULs.
std::string_view withoutPadding(std::string_view cell)
{
    while (cell.ends_with('\0'))
        cell.remove_suffix(1);
    return trimmed(cell);
}

} // namespace

void LineCells::split(std::string_view line, char separator)
{
    texts.clear();
    m_unquoted.clear();
    if (separator == ' ')
        splitAtBlanks(line);
    else
        splitAt(separator, line);
}

void LineCells::splitAtBlanks(std::string_view line)
{
    Scanner scanner(trimmed(line));
    for (; !scanner.atEnd(); scanner.skipBlanks()) {
        // The blanks that pad a number in brackets part nothing.
        const std::string_view start = scanner.rest();
        if (scanner.skip("[ "))
            scanner.skipBlanks();
        scanner.word();
        texts.push_back(start.substr(0, start.size() - scanner.rest().size()));
    }
}

void LineCells::splitAt(char separator, std::string_view line)
{
    for (bool hasMore = true; hasMore;) {
        while (line.starts_with(' '))
            line.remove_prefix(1);
        const bool isQuoted = line.starts_with('"');
        const std::string_view quoted = isQuoted ? takeQuoted(line) : std::string_view();
        const auto length = std::size_t(std::ranges::find(line, separator) - line.begin());
        texts.push_back(withoutPadding(isQuoted ? quoted : line.substr(0, length)));
        hasMore = length < line.size();
        line.remove_prefix(length + (hasMore ? 1 : 0));
    }
}

std::string_view LineCells::takeQuoted(std::string_view& line)
{
    std::string& text = m_unquoted.emplace_front();
    Scanner scanner(line.substr(1));
    text += scanner.takeWhile([](char c) { return c != '"'; });
    while (scanner.skip("\"\"")) {
        text += '"';
        text += scanner.takeWhile([](char c) { return c != '"'; });
    }
    scanner.skip('"');
    line = scanner.rest();
    return text;
}

std::vector<std::string> cellsOf(std::string_view line, char separator)
{
    LineCells cells;
    cells.split(line, separator);
    return {cells.texts.begin(), cells.texts.end()};
}

std::string_view withoutPunctuation(std::string_view word)
{
    if (word.size() > 1 && isOneOf(word.back(), ":,;"))
        word.remove_suffix(1);
    const bool isBracketed =
        (word.starts_with('[') && word.ends_with(']')) || (word.starts_with('(') && word.ends_with(')'));
    if (isBracketed)
        word = trimmed(word.substr(1, word.size() - 2));

    Scanner scanner(word);
    const bool hasKey = !scanner.takeWhile(isLetter).empty() && scanner.skip('=') && isWordCharacter(scanner.peek());
    return hasKey ? scanner.rest() : word;
}

} // namespace tickscope::ownlog
