#include "base/pattern.h"

#include "base/errors.h"
#include "base/text.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <fnmatch.h>

namespace tickscope {

Pattern::Pattern(std::string_view expression, bool ignoresCase)
{
    RE2::Options options;
    options.set_log_errors(false);
    options.set_case_sensitive(!ignoresCase);
    m_expression = std::make_shared<RE2>(re2::StringPiece(expression.data(), expression.size()), options);
    if (!m_expression->ok())
        throw UsageError(
            fmt::format("'{}' is not a regular expression: {}", excerpt(expression), excerpt(m_expression->error())));
}

bool Pattern::isFoundIn(std::string_view text) const
{
    return RE2::PartialMatch(re2::StringPiece(text.data(), text.size()), *m_expression);
}

std::vector<std::string> Pattern::groupNames() const
{
    std::vector<std::string> names(std::size_t(m_expression->NumberOfCapturingGroups()));
    for (const auto& [number, name] : m_expression->CapturingGroupNames())
        names[std::size_t(number - 1)] = name;
    return names;
}

bool Pattern::capture(std::string_view text, std::vector<std::string_view>& groups) const
{
    // The first piece is the whole match.
    thread_local std::vector<re2::StringPiece> pieces;
    pieces.resize(std::size_t(m_expression->NumberOfCapturingGroups()) + 1);
    if (!m_expression->Match({text.data(), text.size()}, 0, text.size(), RE2::UNANCHORED, pieces.data(),
                             int(pieces.size())))
        return false;
    groups.clear();
    for (std::size_t group = 1; group < pieces.size(); ++group)
        groups.emplace_back(pieces[group].data(), pieces[group].size());
    return true;
}

bool matchesGlob(const std::string& glob, std::string_view text)
{
    return text == glob || fnmatch(glob.c_str(), std::string(text).c_str(), FNM_NOESCAPE) == 0;
}

} // namespace tickscope
