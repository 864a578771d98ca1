#pragma once

#include <stdexcept>

namespace tickscope {

/// The input cannot be read, or an output cannot be written.
struct FileError : std::runtime_error {
    using std::runtime_error::runtime_error;
};

/// An option or argument makes no sense.
struct UsageError : std::runtime_error {
    using std::runtime_error::runtime_error;
};

/// An option names an event or a field that this trace does not have, though another may.
struct MissingName : UsageError {
    using UsageError::UsageError;
};

struct Cancelled : std::exception {
    const char* what() const noexcept override { return "cancelled"; }
};

} // namespace tickscope
