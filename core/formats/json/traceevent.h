#pragma once

#include "formats/chromephase.h"
#include "formats/json/jsonstream.h"

#include <cstdint>
#include <string_view>

namespace tickscope::json {

/// The members of a Chrome trace event that mean something here, each as it is written.
struct TraceEvent {
    std::string_view phase;
    std::string_view name;
    std::string_view category;
    std::string_view pid;
    std::string_view tid;
    std::string_view time;
    std::string_view duration;
    std::string_view id;
    std::string_view arguments;

    /// Fills the members from the object at the text's start. Returns its length, or `incomplete` or `invalid`.
    std::size_t scan(std::string_view text);

    Phase parsePhase() const;
};

} // namespace tickscope::json
