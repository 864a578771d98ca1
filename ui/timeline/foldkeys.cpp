#include "timeline/foldkeys.h"

#include "base/text.h"

#include <fmt/format.h>

namespace tickscope {

std::string traceKey(std::size_t trace)
{
    return fmt::format("{}", trace);
}

std::string rowKey(std::size_t trace, const Row& row)
{
    return validUtf8(fmt::format("{}/{}", trace, row.path()));
}

std::string findingsKey(std::size_t trace)
{
    return fmt::format("{}/findings", trace);
}

std::string questionsKey(std::size_t trace)
{
    return fmt::format("{}/questions", trace);
}

std::string callsOfMovedKey(std::size_t trace, const Row& thread)
{
    return rowKey(trace, thread) + "/calls";
}

std::string moreCpusKey(std::size_t trace)
{
    return fmt::format("{}/more-cpus", trace);
}

std::optional<std::string> threadGroupKey(std::size_t trace, const Row& row, ThreadGrouping grouping)
{
    if (row.kind != rowkind::thread)
        return std::nullopt;
    if (grouping == ThreadGrouping::Name)
        return validUtf8(fmt::format("{}/name/{}", trace, row.name));
    if (grouping == ThreadGrouping::Process && row.processId)
        return fmt::format("{}/process/{}", trace, *row.processId);
    return std::nullopt;
}

std::string fullDepthKey(const std::string& keyOfRow)
{
    return keyOfRow + "/all";
}

void uncover(const Workspace& workspace, RowArrangement::State& state, RowReference row, std::uint32_t depth)
{
    if (depth >= usualCallLevels)
        state.toggled.insert(fullDepthKey(rowKey(row.trace, workspace.row(row))));
    state.toggled.erase(traceKey(row.trace));
    state.toggled.erase(findingsKey(row.trace));
    state.toggled.erase(questionsKey(row.trace));
    if (workspace.row(row).kind == rowkind::cpu)
        state.toggled.insert(moreCpusKey(row.trace));
    if (!state.isolated.empty())
        state.isolated.insert(row);

    const ThreadGrouping grouping = threadGroupingOf(workspace.options());
    for (std::optional<RowId> id = row.row; id; id = workspace.row({row.trace, *id}).parent) {
        state.hidden.erase({row.trace, *id});
        const Row& enclosing = workspace.row({row.trace, *id});
        if (enclosing.kind == rowkind::thread && *id != row.row)
            state.toggled.insert(callsOfMovedKey(row.trace, enclosing));

        // A CPU shows its rows whether it is folded or not.
        if (!enclosing.cpu)
            state.toggled.erase(rowKey(row.trace, enclosing));
        if (const auto group = threadGroupKey(row.trace, enclosing, grouping))
            state.toggled.erase(*group);
    }
}

} // namespace tickscope
