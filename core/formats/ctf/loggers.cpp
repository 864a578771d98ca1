#include "formats/ctf/loggers.h"

#include "base/text.h"

namespace tickscope::ctf {

LoggerFields LoggerFields::of(const EventLayout& event, const StreamLayout& stream, Tracer tracer)
{
    const Program& fields = event.fields;
    const Program& context = stream.eventContext;
    switch (tracer) {
    case Tracer::LttngKernel:
        return {context.findInteger("tid"), context.findInteger("pid"), context.findText("procname")};
    case Tracer::LttngUser:
        return {context.findInteger("vtid"), context.findInteger("vpid"), context.findText("procname")};
    case Tracer::Perf: {
        // A profiler's sample is no tracepoint, and has only perf's own fields.
        const Step* ofKernel = fields.findInteger("common_pid");
        const Step* own = fields.findInteger("perf_tid");
        return {.pid = ofKernel ? ofKernel : own,
                .tgid = fields.findInteger("perf_pid"),
                .ownPid = own,
                .flags = fields.findInteger("common_flags"),
                .preemptCount = fields.findInteger("common_preempt_count")};
    }
    case Tracer::Firmware:
        break;
    }
    return {};
}

std::string_view typeNameOf(const EventLayout& event, Tracer tracer)
{
    const bool isTracepoint = tracer == Tracer::Perf && event.fields.findInteger("common_pid");
    return isTracepoint ? after(event.name, ":").value_or(event.name) : event.name;
}

} // namespace tickscope::ctf
