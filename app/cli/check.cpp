#include "analysis/events/questions.h"
#include "base/errors.h"
#include "base/text.h"
#include "catalog/tables.h"
#include "cli/commands.h"
#include "cli/loading.h"
#include "cli/printing.h"
#include "export/junit.h"
#include "firmware/sof/records.h"
#include "io/input.h"
#include "io/output.h"
#include "symbols/symbols.h"
#include "table/budget/budget.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace tickscope {

namespace {

using Outcome = Verdict::Outcome;

struct CheckArguments : TraceArguments {
    std::string budget;
    std::string baseline;
    std::string baselineKernelLog;
    std::vector<std::string> baselineSymbols;
    std::string junit;
};

std::string readBudgetFile(const std::string& path)
{
    constexpr std::size_t largestFile = 1 << 20;
    try {
        Progress progress;
        Input input(path, {}, progress);
        std::string text(largestFile + 1, '\0');
        text.resize(input.readFully(text.data(), text.size()));
        if (text.size() > largestFile)
            throw FileError("is larger than the limit of 1 MiB for a budget file");
        return text;
    } catch (const FileError& error) {
        throw UsageError(fmt::format("{}: {}", path, error.what()));
    }
}

/// The command that opens the window on the offender, with the traces read as they were here.
std::string commandShowing(const CheckArguments& arguments, const TraceScope& side, const Verdict& verdict)
{
    const Verdict::Offender& offender = verdict.offender;
    std::string command = "tickscope";
    for (const std::string& file : arguments.files)
        command += ' ' + shellWord(file);

    constexpr int nanoDecimals = 9;
    const bool isTicks = sharedUnit(side.traces) == TimeUnit::Ticks;
    const auto time = [&](Nanos value) { return isTicks ? std::to_string(value) : formatScaled(value, nanoDecimals); };
    const auto range = offender.range ? offender.range : side.range;
    if (range)
        command += fmt::format(" --from {} --to {}", time(range->begin), time(range->end));
    if (!offender.row.empty())
        command += " --select " + shellWord(printable(offender.row));

    if (!arguments.format.empty())
        command += " --input-format " + arguments.format;
    for (const std::string& offset : arguments.offsets)
        command += " --offset " + shellWord(offset);
    for (const auto& [name, value] : verdict.options.values()) {
        const bool isFlag = value == "true";
        const bool isRepeated = name == eventOption.name;
        for (const std::string_view item :
             isRepeated ? verdict.options.list(eventOption) : std::vector{std::string_view(value)})
            command += isFlag ? " --" + name : fmt::format(" --{} {}", name, shellWord(item));
    }
    return command;
}

JunitCase caseOf(const Verdict& verdict, const CheckArguments& arguments, const TraceScope& side)
{
    JunitCase result{verdict.rule, JunitCase::Result::Failed, verdict.finding};
    if (verdict.outcome == Outcome::Holds)
        result.result = JunitCase::Result::Passed;
    else if (verdict.outcome == Outcome::Skipped)
        result.result = JunitCase::Result::Skipped;
    else if (verdict.outcome == Outcome::NotProved)
        result.message = "not proved: " + verdict.finding;

    if (verdict.offender.range || !verdict.offender.row.empty())
        result.message += "; see: " + commandShowing(arguments, side, verdict);
    return result;
}

std::string summaryOf(const std::vector<Verdict>& verdicts)
{
    const auto holding = std::ranges::count_if(verdicts, &Verdict::passes);
    const auto unproved = std::ranges::count(verdicts, Outcome::NotProved, &Verdict::outcome);
    const std::string summary = fmt::format("{} of {} rules hold", holding, verdicts.size());
    return unproved > 0 ? fmt::format("{}; {} not proved", summary, unproved) : summary;
}

/// `given` is the options of the command line alone. A kernel log that came among the traces is theirs, and would
/// misname the baseline's components.
std::optional<TraceScope> loadBaseline(const CheckArguments& arguments, const Options& given)
{
    if (arguments.baseline.empty())
        return std::nullopt;

    TraceArguments earlier{.files = {arguments.baseline},
                           .format = arguments.format,
                           .options = given,
                           .keepsSource = arguments.keepsSource};
    if (!arguments.baselineKernelLog.empty())
        earlier.options.set(sof::kernelLogOption, arguments.baselineKernelLog);
    if (!arguments.baselineSymbols.empty())
        earlier.options.set(symbolsOption, fmt::format("{}", fmt::join(arguments.baselineSymbols, "\n")));

    TraceScope baseline{loadTraces(earlier)};
    baseline.range = parseRange(arguments.from, arguments.to, baseline.traces);
    protectInputs(baseline.traces, earlier.options, arguments.junit);
    return baseline;
}

int check(CheckArguments& arguments)
{
    const Budget budget = parseBudget(readBudgetFile(arguments.budget), arguments.budget, analyses());

    std::vector<const Analysis*> tables;
    for (const BudgetRule& rule : budget.rules) {
        if (!rule.options)
            tables.push_back(rule.analysis);
    }
    refuseUnusedQuestion(arguments.options, tables);
    arguments.keepsSource = budget.readsFields();

    const Options given = arguments.options;
    TraceScope side{loadTraces(arguments)};
    side.range = parseRange(arguments.from, arguments.to, side.traces);
    const auto baseline = loadBaseline(arguments, given);
    protectInputs(side.traces, arguments.options, arguments.junit);
    refuseToOverwrite(arguments.budget, arguments.junit);

    const std::vector<Verdict> verdicts = checkBudget(budget, side, baseline ? &*baseline : nullptr, arguments.options);
    std::vector<JunitCase> cases;
    std::string text;
    for (const Verdict& verdict : verdicts) {
        const JunitCase& result = cases.emplace_back(caseOf(verdict, arguments, side));
        const std::string_view mark = verdict.passes() ? "ok  " : "FAIL";
        const std::string line = fmt::format("{}  {}: {}", mark, result.name, result.message);
        text += printable(line) + '\n';
    }

    const std::string summary = summaryOf(verdicts);
    if (!arguments.junit.empty())
        writeFile(arguments.junit, junitReport(side.traces.front().name(), cases, summary));
    printOutput(text + summary + '\n');
    printProblems(side.traces);
    return std::ranges::all_of(verdicts, &Verdict::passes) ? Done : BudgetFailed;
}

/// Writes the JUnit report of a check that ends without verdicts. `inputs` are words of the command line that may name
/// an input.
void reportError(const std::string& junit, const std::vector<std::string>& inputs, const std::string& message)
{
    std::error_code error;
    const bool isStream = std::filesystem::exists(junit, error) && !std::filesystem::is_regular_file(junit, error);
    if (junit.empty() || descriptorNamedBy(junit) || isStream)
        return;

    try {
        for (const std::string& input : inputs)
            refuseToOverwrite(input, junit);
        // The file may be an input that is not known as one: a recording's other part, or the trace itself, which
        // becomes the value of --junit when a script's variable for it is empty.
        if (!junit.ends_with(".xml"))
            refuseToReplaceForeign(junit, "<?xml");
        const std::array cases{JunitCase{"check", JunitCase::Result::Error, message}};
        writeFile(junit, junitReport("tickscope", cases, message));
    } catch (const FileError&) {
        // The error that the user must hear of is the first one. If there is none, writing the verdicts meets this
        // again.
    }
}

int run(CheckArguments& arguments)
{
    try {
        return check(arguments);
    } catch (const std::exception& error) {
        std::vector<std::string> inputs = arguments.files;
        inputs.insert(inputs.end(), {arguments.budget, arguments.baseline, arguments.baselineKernelLog,
                                     std::string(arguments.options.text(sof::kernelLogOption))});
        for (const std::string_view item : arguments.options.list(symbolsOption))
            inputs.push_back(FileAtOffset::parse(item).path);
        for (const std::string& item : arguments.baselineSymbols)
            inputs.push_back(FileAtOffset::parse(item).path);
        reportError(arguments.junit, inputs, error.what());
        throw;
    }
}

} // namespace

void outdateJunitReport(std::span<char*> words)
{
    const std::vector<std::string_view> all(words.begin(), words.end());
    const bool isCheck = all.size() >= 2 && all[1] == "check";
    const bool asksForHelp = std::ranges::count(all, "--help") > 0 || std::ranges::count(all, "-h") > 0;
    if (!isCheck || asksForHelp)
        return;

    std::string junit;
    std::vector<std::string> others;
    for (std::size_t index = 2; index < all.size(); ++index) {
        const std::string_view word = all[index];
        const std::string_view value = word.starts_with("--") ? after(word, "=").value_or("") : word;
        if (word.starts_with("--junit=") || all[index - 1] == "--junit")
            junit = value;
        else
            others.emplace_back(value);
    }
    reportError(junit, others, "the check did not finish: its arguments are wrong, or it was stopped");
}

void addCheckCommand(Arguments& program)
{
    const auto arguments = std::make_shared<CheckArguments>();
    Arguments command =
        program.addCommand("check", "Hold a trace against a budget; exit 1 if a rule fails or is not proved",
                           [arguments] { return run(*arguments); });
    arguments->declareRequiredFiles(command);
    command.add("--budget", arguments->budget, "FILE.toml", "The rules");
    command.require("--budget");
    command.add("--baseline", arguments->baseline, "TRACE", "What max_increase_pct compares with");
    command.add("--baseline-kmsg", arguments->baselineKernelLog, "FILE",
                "The kernel log that names a SOF baseline's components; --kmsg sets both");
    command.add("--baseline-symbols", arguments->baselineSymbols, "FILE",
                "The symbols of the baseline's build; --symbols sets both");
    command.add("--junit", arguments->junit, "OUT.xml",
                "Also write the verdicts as JUnit XML, or what kept them from being made");
    arguments->declareQuery(command);
    arguments->declareLoading(command);
    command.setExamples(
        {"tickscope-cli check trace.dat --budget budget.toml --baseline last-good.dat --junit budget.xml"});
}

} // namespace tickscope
