#include "table/analysis.h"

namespace tickscope {

namespace {

constexpr TablePanel panel{.id = "Problems", .title = "Problems"};

const TableColumns columns{{"kind", {"Kind", "What was skipped, lost or repaired"}, Unit::Text, Role::Key},
                           {"count", {"Count", "How often"}, Unit::Count, Role::Sum},
                           {"first_line", {"First line", "The line of the file where it first occurs"}, Unit::Id},
                           {"message", {"Message", "What is wrong with the first"}}};

class ProblemRows : public ItemRows<Problem> {
public:
    using ItemRows::ItemRows;

    Cells cells(std::size_t row) const override
    {
        const Problem& problem = item(row);
        const Cell firstLine = problem.firstLine != 0 ? integerCell(problem.firstLine) : Cell();
        return {textCell(problem.kind.name()), integerCell(problem.count), firstLine, problem.message};
    }

    Link link(std::size_t row) const override
    {
        const auto time = item(row).time;
        return time ? Link{.range = TimeRange{*time, *time}} : Link{};
    }
};

Table compute(const Query& query)
{
    std::vector<Problem> problems = query.trace.problems.all();
    std::ranges::sort(problems, {}, [](const Problem& problem) { return problem.kind.name(); });

    Table table{.columns = columns, .rows = std::make_shared<ProblemRows>(std::move(problems))};
    if (table.rowCount() == 0)
        table.note = "Nothing was skipped, lost or repaired.";
    return table;
}

} // namespace

extern const Analysis problemsAnalysis{.name = "problems",
                                       .title = "Problems",
                                       .panel = &panel,
                                       .help = "everything that was skipped, lost or repaired",
                                       .appliesTo = [](const Trace&) { return true; },
                                       .compute = compute,
                                       .columns = columns,
                                       .followsRange = false,
                                       .doubtedBy = std::nullopt};

} // namespace tickscope
