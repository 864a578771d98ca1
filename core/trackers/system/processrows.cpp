#include "trackers/system/processrows.h"

#include <fmt/format.h>

namespace tickscope {

void ProcessRows::suggestName(std::int64_t pid, std::string_view name)
{
    Process& process = m_processes[pid];
    if (process.name.empty())
        process.name = name;
}

RowId ProcessRows::groupOfAll()
{
    if (!m_groupOfAll)
        m_groupOfAll = m_trace.addGroup("Processes", std::nullopt, true);
    return *m_groupOfAll;
}

RowId ProcessRows::groupOf(std::int64_t pid)
{
    Process& process = m_processes[pid];
    if (process.group)
        return *process.group;

    const std::string title =
        process.name.empty() ? fmt::format("Process {}", pid) : fmt::format("{} ({})", process.name, pid);
    const RowId group = m_trace.addGroup(title, groupOfAll(), true);
    m_trace.draft().rows[group].processId = pid;
    process.group = group;
    return group;
}

} // namespace tickscope
