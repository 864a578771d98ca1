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

std::string junitReport(std::string_view suite, std::span<const JunitCase> cases, std::string_view summary);

} // namespace tickscope
