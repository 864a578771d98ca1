#pragma once

#include "formats/parsecache.h"
#include "formats/stackcollector.h"
#include "formats/tracedat/fastpath.h"
#include "formats/tracedat/recordfields.h"
#include "trackers/linux/rules.h"

#include <array>
#include <memory>
#include <optional>
#include <vector>

namespace tickscope::tracedat {

/// Turns records into kernel events, by handing their fields to the tracepoints' rules. One for each thread.
class Decoder {
public:
    Decoder(const Printer& printer, NameTable& names, bool usesFastPath)
        : m_printer(printer)
        , m_names(names)
        , m_usesFastPath(usesFastPath)
    {
    }

    /// Fills in the payload and the task. False for a type that the file does not describe.
    bool decode(const Record& record, kernel::Event& event);
    /// For a record that has been decoded as a stack trace.
    void addFrames(const Record& record, Place place, FrameBatch& frames);

private:
    /// What is worked out once for each type of record.
    struct Plan {
        const EventFormat& format;
        NameId type;
        const tracepoint::Rule* rule;
        RecordFields fields;
        FastPath::Layout fastLayout;
        /// Set where every record of the type means the same.
        std::optional<kernel::Payload> constant;
    };

    struct RecentTask {
        kernel::EventPid pid = 0;
        NameId name = emptyName;
    };

    Plan* addPlan(const Record& record);
    void readContext(const EventFormat& format, const Record& record, kernel::Context& context);
    void readPayload(Plan& plan, const Record& record, kernel::Payload& payload);
    kernel::Payload applyRule(Plan& plan, const Record& record);

    const Printer& m_printer;
    NameTable& m_names;
    bool m_usesFastPath;

    /// Indexed by a record's type, and null until the first of that type comes.
    std::vector<std::unique_ptr<Plan>> m_plans;
    std::array<RecentTask, 1024> m_tasks{};
    FastPath m_fastPath{m_names};
    ParseCache<kernel::Payload, 88, 1024> m_payloads;
};

} // namespace tickscope::tracedat
