#pragma once

#include <array>
#include <forward_list>
#include <string>
#include <string_view>
#include <vector>

namespace tickscope::ownlog {

/// In the order in which they are tried. A blank stands for any run of blanks.
inline constexpr std::array separators{',', ';', '\t', '|', ' '};

/// The cells of one line. They point into it, and last until the next is split.
class LineCells {
public:
    /// Takes off the blanks around each cell, and quotes as RFC 4180 has them.
    void split(std::string_view line, char separator);

    std::vector<std::string_view> texts;

private:
    void splitAtBlanks(std::string_view line);
    void splitAt(char separator, std::string_view line);
    /// `line` begins with a quote, and is left at what follows the closing one.
    std::string_view takeQuoted(std::string_view& line);

    std::forward_list<std::string> m_unquoted;
};

/// Copies of the cells, which outlast the line.
std::vector<std::string> cellsOf(std::string_view line, char separator);

/// What a word of a sentence holds: "[120]", "t=120" and "120:" are all "120".
std::string_view withoutPunctuation(std::string_view word);

} // namespace tickscope::ownlog
