#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace re2 {
class RE2;
}

namespace tickscope {

/// A regular expression. Matching takes linear time, so no pattern can run away.
class Pattern {
public:
    /// Throws UsageError for one that is faulty or too large.
    explicit Pattern(std::string_view expression, bool ignoresCase = false);

    bool isFoundIn(std::string_view text) const;
    /// One for each group, in order. It is empty for a group that has no name.
    std::vector<std::string> groupNames() const;
    /// As isFoundIn(), and gives what each group took.
    bool capture(std::string_view text, std::vector<std::string_view>& groups) const;

private:
    std::shared_ptr<const re2::RE2> m_expression;
};

/// `*`, `?` and `[a-z]` are as in a shell. A text also matches itself, whatever it holds.
bool matchesGlob(const std::string& glob, std::string_view text);

} // namespace tickscope
