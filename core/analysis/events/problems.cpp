#include "table/analysis.h"

namespace tickscope {

namespace {

const std::vector<TableColumn> columns{
    {"kind", Unit::Text, Role::Key}, {"count", Unit::Count, Role::Sum}, {"first_line", Unit::Id}, {"message"}};

Table compute(const Query& query)
{
    Table table{.columns = columns};
    std::vector<Problem> problems = query.trace.problems.all();
    std::ranges::sort(problems, {}, &Problem::kind);
    const auto& items = table.setItems(std::move(problems), [](const Problem& problem) {
        return Cells{problem.kind, integerCell(problem.count),
                     problem.firstLine != 0 ? integerCell(problem.firstLine) : Cell(), problem.message};
    });
    table.link = [&items](std::size_t row) {
        const auto time = items[row].time;
        return time ? Link{.range = TimeRange{*time, *time}} : Link{};
    };
    if (items.empty())
        table.note = "Nothing was skipped, lost or repaired.";
    return table;
}

} // namespace

extern const Analysis problemsAnalysis{.name = "problems",
                                       .title = "Problems",
                                       .panel = "Problems",
                                       .help = "everything that was skipped, lost or repaired",
                                       .appliesTo = [](const Trace&) { return true; },
                                       .compute = compute,
                                       .columns = columns,
                                       .followsRange = false};

} // namespace tickscope
