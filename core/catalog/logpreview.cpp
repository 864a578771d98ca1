#include "catalog/logpreview.h"

#include "base/text.h"
#include "formats/ownlog/logbuilder.h"
#include "symbols/symbols.h"

#include <fmt/format.h>

#include <cmath>
#include <set>

namespace tickscope::ownlog {

namespace {

const TableColumns columns{{"line", {"Line", "Its line in the file"}, Unit::Id},
                           {"time_s", {"Time", "When it happened"}, Unit::Timestamp},
                           {"meaning", {"Is read as", "What its event does"}},
                           {"name", {"Name", "Its function, interrupt or counter"}},
                           {"task", {"Task", "Whose it is"}}};

std::string meaningOf(const Entry& entry, const Vocabulary& words, const NameTable& names)
{
    switch (words.actionOf(entry.event)) {
    case Action::Enter:
        return "a call's entry";
    case Action::Exit:
        return "a call's exit";
    case Action::Switch:
        return "a switch";
    case Action::IrqEnter:
        return "an interrupt's entry";
    case Action::IrqExit:
        return "an interrupt's exit";
    case Action::Other:
        break;
    }

    if (!std::isnan(entry.value))
        return "a counter's value, " + formatValue(entry.value, ValueUnit::None);
    return entry.event == emptyName ? "a tick" : fmt::format("a tick, {}", names[entry.event]);
}

TablePointer tableOf(const Column<Entry>& entries, const Vocabulary& words, const Trace& trace)
{
    constexpr std::size_t mostShown = 200;
    std::vector<Cells> rows;
    for (std::size_t index = 0; index < std::min(entries.size(), mostShown); ++index) {
        const Entry& entry = entries[index];
        rows.push_back({integerCell(entry.line), trace.events[index].time, meaningOf(entry, words, trace.names),
                        textCell(trace.names[entry.name]), textCell(trace.names[entry.task])});
    }
    Table table{.columns = columns, .timeUnit = trace.unit};
    table.setRows(std::move(rows));
    return std::make_shared<const Table>(std::move(table));
}

std::string summaryOf(const Trace& trace, std::uint64_t lines)
{
    std::int64_t calls = 0;
    std::set<NameId> functions;
    for (const Row& row : trace.rows) {
        for (std::uint32_t number = 0; row.calls && number < row.calls->size(); ++number) {
            calls += row.calls->call(number).complete;
            functions.insert(row.calls->call(number).name);
        }
    }
    return fmt::format("The first {} lines have {} events in {}. Calls: {}. Functions: {}.",
                       groupDigits(std::int64_t(lines)), groupDigits(std::int64_t(trace.events.size())),
                       formatDuration(trace.range.length(), trace.unit), groupDigits(calls),
                       groupDigits(std::ssize(functions)));
}

} // namespace

Preview previewLog(const std::string& path, const Options& options, Progress& progress)
{
    Input input(path, {}, progress);
    const Layout layout = findLayout(input, options);
    ReadRequest request{options};
    if (!options.text(symbolsOption).empty())
        request.symbols = std::make_shared<const Symbols>(options, progress);

    TraceBuilder builder;
    EntryBatch batch;
    EntryParser(layout, builder.names()).parse(wholeLinesOfHead(input), 0, batch);
    builder.problems().merge(batch.problems, 0);
    Column<Entry> entries;
    for (const Entry& entry : batch.entries)
        entries.append(entry);
    const Vocabulary words = buildLog(entries, layout, request, builder, progress);
    const TracePointer trace = std::move(builder).finish();

    Preview preview{tableOf(entries, words, *trace), summaryOf(*trace, batch.lines.total), {}, !layout.time.decimals};
    for (const Problem& found : trace->problems.all()) {
        // The calls that are open where the first lines end are no fault of the log's.
        const bool isOfEnd = found.kind == problem::incompleteCall && input.head().size() == Input::headBytes;
        if (!isOfEnd)
            preview.problems.push_back(fmt::format("{} × {}", groupDigits(std::int64_t(found.count)), found.message));
    }
    return preview;
}

} // namespace tickscope::ownlog
