#pragma once

#include "base/options.h"
#include "base/progress.h"

#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace tickscope::systemview {

extern const OptionSpec apiNamesOption;

/// One line of a description file: "42 k_sem_take sem=%I, timeout=%d | Returns %d".
struct ApiFunction {
    struct Parameter {
        std::string name;
        /// The letter after '%'. 'I' is an object, 't' a task, 'p' a pointer, 's' a string and 'd' a signed number.
        char conversion = 'u';
    };

    std::string name;
    std::vector<Parameter> parameters;

    bool takesObject() const { return !parameters.empty() && parameters.front().conversion == 'I'; }
};

using ApiNames = std::unordered_map<std::uint64_t, ApiFunction>;

/// Whether a text is a description file, and no log whose lines begin with a time.
bool isDescriptionFile(std::string_view head);

/// A later line for an id replaces an earlier one. Throws FileError, naming the file.
void readApiNames(const std::string& path, ApiNames& names, Progress& progress);

} // namespace tickscope::systemview
