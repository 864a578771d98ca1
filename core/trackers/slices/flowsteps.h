#pragma once

#include "model/tracebuilder.h"

#include <cstdint>
#include <optional>
#include <vector>

namespace tickscope {

/// The events that flows pass through, in any order.
class FlowSteps {
public:
    enum class Role : std::uint8_t { Start, Middle, End };

    struct Step {
        Nanos time;
        /// The steps of one flow have the same.
        std::uint64_t key;
        Role role;
        /// Where the step's row will be noted once it has one.
        const std::optional<RowId>* row;
    };

    void add(const Step& step) { m_steps.push_back(step); }

    /// Gives the trace an arrow from each step to the next of its flow.
    void addArrows(TraceBuilder& trace);

private:
    std::vector<Step> m_steps;
};

} // namespace tickscope
