#pragma once

#include "model/kernel/records.h"
#include "model/tracebuilder.h"

namespace tickscope::kernel {

/// How each kind of kernel span is drawn and described.
class Legends {
public:
    Legends(TraceBuilder& builder, const Records& records);

    const Legend* runOnCpu;
    const Legend* runOfThread;
    const Legend* interrupted;
    const Legend* wait;
    const Legend* blocked;
    const Legend* sample;
    const Legend* boost;
    const Legend* interruptOnCpu;
    const Legend* irq;
    const Legend* softirq;
    const Legend* softirqPiece;
    const Legend* activity;
    const Legend* marker;
    const Legend* tick;
    const Legend* unmatched;
    const Legend* unknown;
    const Legend* switching;
    const Legend* gap;
    const Legend* offline;
    const Legend* suspended;
    /// The legend of each C-state that any CPU was in, and of activeState.
    std::map<std::int32_t, const Legend*> states;
};

} // namespace tickscope::kernel
