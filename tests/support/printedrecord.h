#pragma once

#include <string>
#include <string_view>

namespace tickscope {

struct PrintedRecord {
    std::string text;

    /// "name=word(number) ...", as a filter sees them.
    std::string fields;
};

/// Evaluates a `print fmt` on one fixed record, which has a field of each kind. The source lists them.
PrintedRecord printSampleRecord(std::string_view printFormat);

} // namespace tickscope
