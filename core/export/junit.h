#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace tickscope {

struct JunitCase {
    enum class Result : std::uint8_t { Passed, Skipped, Failed, Error };

    std::string name;
    Result result = Result::Error;
    std::string message;
};

/// Makes the XML that CI servers read test results from. `summary` becomes the output of the suite as a whole.
std::string junitReport(std::string_view suite, std::span<const JunitCase> cases, std::string_view summary);

} // namespace tickscope
