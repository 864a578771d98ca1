#include "export/junit.h"

#include "export/escaping.h"

#include <fmt/format.h>

#include <algorithm>

namespace tickscope {

namespace {

using Result = JunitCase::Result;

std::string elementFor(const JunitCase& testCase)
{
    const std::string message = markupText(testCase.message);
    switch (testCase.result) {
    case Result::Passed:
        return fmt::format("<system-out>{}</system-out>", message);
    case Result::Skipped:
        return fmt::format("<skipped message=\"{}\"/>", message);
    case Result::Failed:
        return fmt::format("<failure message=\"{0}\">{0}</failure>", message);
    default:
        return fmt::format("<error message=\"{0}\">{0}</error>", message);
    }
}

} // namespace

std::string junitReport(std::string_view suite, std::span<const JunitCase> cases, std::string_view summary)
{
    const auto count = [&](Result result) { return std::ranges::count(cases, result, &JunitCase::result); };
    std::string xml = fmt::format("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
                                  "<testsuite name=\"{}\" tests=\"{}\" failures=\"{}\" errors=\"{}\" skipped=\"{}\">\n",
                                  markupText(suite), cases.size(), count(Result::Failed), count(Result::Error),
                                  count(Result::Skipped));

    for (const JunitCase& testCase : cases) {
        const std::string name = markupText(testCase.name);

        xml +=
            fmt::format("  <testcase classname=\"tickscope\" name=\"{}\">{}</testcase>\n", name, elementFor(testCase));
    }
    return xml + fmt::format("  <system-out>{}</system-out>\n</testsuite>\n", markupText(summary));
}

} // namespace tickscope
