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

bool matchesGlob(const std::string& glob, std::string_view text)
{
    return text == glob || fnmatch(glob.c_str(), std::string(text).c_str(), FNM_NOESCAPE) == 0;
}

} // namespace tickscope
