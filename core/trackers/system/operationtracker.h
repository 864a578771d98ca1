#pragma once

#include "trackers/system/recordsbuilder.h"

#include <array>
#include <map>
#include <unordered_map>
#include <vector>

namespace tickscope::kernel {

/// Pairs system calls, disk requests, devices' callbacks, binder calls and probes, and keeps the noise.
class OperationTracker {
public:
    explicit OperationTracker(RecordsBuilder& builder)
        : m_builder(builder)
        , m_records(builder.records())
    {
    }

    void add(const Event& event, const OperationEdge& edge);
    void add(const Event& event, const BinderStep& step);
    void add(const Event& event, const Noise& noise);
    void follow(const SuspendStep& step);

    /// Needs Records::gaps and Records::threadsByPid.
    void finish();

private:
    struct SentTransaction {
        Nanos time = 0;
        ThreadId sender = none;
        bool isReply = false;
    };

    Pairer<Operation>& pairerOf(Family family) { return m_pairers[std::size_t(family)]; }
    std::uint32_t groupOf(Family family, Operations::Group group);
    Operation begunBy(const Event& event, Family family, Operations::Group group);
    std::uint64_t keyInThread(const Context& context, std::uint64_t key);
    void receive(const Event& event, std::uint32_t transaction);
    void nameBinderCalls();
    void dropProbesWithoutReturn();

    RecordsBuilder& m_builder;
    Records& m_records;
    std::array<Pairer<Operation>, families.size()> m_pairers;
    std::array<std::map<Operations::Group, std::uint32_t>, families.size()> m_groups;

    /// The dpm_* steps that are under way, the innermost last.
    std::vector<NameId> m_phases;
    std::unordered_map<std::uint32_t, SentTransaction> m_unreceived;

    /// How many binder calls each thread is waiting on. It can serve a call, and make another, meanwhile.
    std::unordered_map<ThreadId, std::uint32_t> m_binderDepths;
};

} // namespace tickscope::kernel
