#include "analysis/budget.h"
#include "cli/commands.h"
#include "cli/loading.h"
#include "export/tableformats.h"
#include "model/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace tickscope {

namespace {

struct CheckArguments : TraceArguments {
    std::string budget;
    std::string baseline;
    std::string junit;
};

std::string shellWord(const std::string& text)
{
    const bool isPlain = !text.empty() && std::ranges::all_of(text, [](char c) {
        return isWordCharacter(c) || contains("./-=,:+", {&c, 1});
    });
    return isPlain ? text : fmt::format("'{}'", fmt::join(split(text, '\''), "'\\''"));
}

/// The command that opens the window on a range, with the traces read as they were here.
std::string commandShowing(const CheckArguments& arguments, const Side& side, TimeRange range)
{
    std::string command = "tickscope";
    for (const std::string& file : arguments.files)
        command += ' ' + shellWord(file);
    const bool isTicks = sharedUnit(side.traces) == TimeUnit::Ticks;
    const auto time = [&](Nanos value) { return isTicks ? std::to_string(value) : formatScaled(value, 9); };
    command += fmt::format(" --from {} --to {}", time(range.begin), time(range.end));
    for (const std::string& offset : arguments.offsets)
        command += " --offset " + shellWord(offset);
    for (const auto& [name, value] : arguments.options.values())
        command += " --" + name + (value == "true" ? "" : ' ' + shellWord(value));
    return command;
}

std::string lossesOf(const Side& side)
{
    std::string text;
    for (const PlacedTrace& placed : side.traces) {
        for (const Problem& found : placed.trace->problems.all()) {
            if (problem::isLoss(found.kind))
                text += fmt::format("; {} lacks events ({}: {})", placed.name(), found.kind, found.message);
        }
    }
    return text;
}

std::string junitOf(const std::vector<Verdict>& verdicts, const std::vector<std::string>& findings,
                    const std::string& name, const std::string& summary)
{
    std::string xml =
        fmt::format("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuite name=\"{}\" tests=\"{}\" failures=\"{}\" "
                    "errors=\"0\">\n",
                    markupText(name), verdicts.size(), std::ranges::count(verdicts, false, &Verdict::holds));
    for (std::size_t index = 0; index < verdicts.size(); ++index) {
        const std::string finding = markupText(findings[index]);
        xml += fmt::format("  <testcase classname=\"tickscope\" name=\"{}\">{}</testcase>\n",
                           markupText(verdicts[index].rule),
                           verdicts[index].holds ? "<system-out>" + finding + "</system-out>"
                                                 : fmt::format("<failure message=\"{0}\">{0}</failure>", finding));
    }

    return xml + fmt::format("  <system-out>{}</system-out>\n</testsuite>\n", markupText(summary));
}

int run(CheckArguments& arguments)
{
    const Budget budget = readBudget(arguments.budget);
    Side side{loadTraces(arguments)};
    side.range = parseRange(arguments.from, arguments.to, side.traces);
    std::optional<Side> baseline;
    if (!arguments.baseline.empty()) {
        TraceArguments earlier{.files = {arguments.baseline}, .format = arguments.format, .options = arguments.options};
        baseline = {loadTraces(earlier)};
        baseline->range = parseRange(arguments.from, arguments.to, baseline->traces);
        protectInputs(baseline->traces, arguments.options, arguments.junit);
    }

    protectInputs(side.traces, arguments.options, arguments.junit);
    refuseToOverwrite(arguments.budget, arguments.junit);

    const std::vector<Verdict> verdicts = checkBudget(budget, side, baseline ? &*baseline : nullptr, arguments.options);
    std::vector<std::string> findings;
    std::string text;
    for (const Verdict& verdict : verdicts) {
        findings.push_back(verdict.finding
                           + (verdict.place ? "; see: " + commandShowing(arguments, side, *verdict.place) : ""));
        text +=
            printable(fmt::format("{}  {}: {}", verdict.holds ? "ok  " : "FAIL", verdict.rule, findings.back())) + '\n';
    }

    const auto failures = std::ranges::count(verdicts, false, &Verdict::holds);
    const std::string summary = fmt::format("{} of {} rules hold{}{}", std::ssize(verdicts) - failures, verdicts.size(),
                                            lossesOf(side), lossesOf(baseline.value_or(Side{})));
    printOutput(text + printable(summary) + '\n');
    if (!arguments.junit.empty())
        writeFile(arguments.junit, junitOf(verdicts, findings, side.traces.front().name(), summary));
    printProblems(side.traces);
    return failures == 0 ? Done : BudgetFailed;
}

} // namespace

void addCheckCommand(Arguments& program)
{
    const auto arguments = std::make_shared<CheckArguments>();
    Arguments command = program.addCommand("check", "Hold a trace against a budget; exit 1 if a rule fails",
                                           [arguments] { return run(*arguments); });
    arguments->declareFiles(command, true);
    command.add("--budget", arguments->budget, "FILE.toml", "The rules", true);
    command.add("--baseline", arguments->baseline, "TRACE", "What max_increase_pct compares with");
    command.add("--junit", arguments->junit, "OUT.xml", "Also write the verdicts as JUnit XML");
    arguments->declareQuery(command);
    arguments->declareLoading(command);
    command.setExamples(
        "  tickscope-cli check trace.dat --budget budget.toml --baseline last-good.dat --junit budget.xml");
}

} // namespace tickscope
