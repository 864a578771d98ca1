#include "arguments.h"

#include "base/errors.h"
#include "base/text.h"
#include "base/time.h"
#include "io/draft.h"
#include "io/output.h"
#include "manpage.h"

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include <csignal>
#include <cstdio>
#include <memory>
#include <string>

namespace tickscope {

namespace {

/// Where the descriptions begin in the help.
constexpr std::size_t helpColumn = 32;
constexpr std::size_t helpWidth = 100;

/// CLI11's title for the options that are in no group of ours.
constexpr std::string_view ownOptions = "Options";
constexpr std::string_view exampleIndent = "  ";

/// CLI11 indents a description's further lines, but does not break any.
class WrappingFormatter : public CLI::Formatter {
public:
    std::string make_option_desc(const CLI::Option* option) const override
    {
        std::string wrapped;
        std::size_t lineStart = 0;
        for (const std::string_view word : split(option->get_description(), ' ')) {
            const bool fits = helpColumn + (wrapped.size() - lineStart) + 1 + word.size() <= helpWidth;
            if (!wrapped.empty())
                wrapped += fits ? ' ' : '\n';
            if (!fits)
                lineStart = wrapped.size();
            wrapped += word;
        }
        return wrapped;
    }
};

/// Carries a command's exit status out through CLI11.
struct Finished : std::exception {
    explicit Finished(int status)
        : status(status)
    {
    }
    int status;
};

std::uint64_t parseWholeNumber(const std::string& name, const std::string& text, Arguments::Bounds bounds)
{
    const auto number = parseScaled(text, 0);
    const bool isWhole = number && *number >= 0 && parseReal(text) == double(*number);
    if (!isWhole || std::uint64_t(*number) < bounds.least || std::uint64_t(*number) > bounds.most)
        throw UsageError(
            fmt::format("{} takes a whole number from {} to {}, not '{}'", name, bounds.least, bounds.most, text));
    return std::uint64_t(*number);
}

/// What stands for the option's value in the help.
std::string_view valueNameOf(const OptionSpec& option)
{
    if (!option.valueName.empty())
        return option.valueName;

    switch (option.type) {
    case OptionType::Flag:
        return "";
    case OptionType::Text:
    case OptionType::Lines:
        return "TEXT";
    case OptionType::List:
        return "LIST";
    case OptionType::File:
    case OptionType::Files:
        return "FILE";
    case OptionType::Count:
        return "N";
    case OptionType::Microseconds:
        return "US";
    case OptionType::Choice:
        return option.choices;
    case OptionType::Hertz:
        return "HZ";
    }
    return "";
}

/// Like "FILE" or "-o,--output OUT".
std::string formOf(const CLI::Option& option)
{
    if (option.get_positional())
        return option.get_name(/*positional=*/true);

    std::string flags = option.get_name(/*positional=*/false, /*all_options=*/true);
    const bool takesValue = option.get_expected_min() > 0;
    if (takesValue)
        flags += ' ' + option.get_type_name();
    return flags;
}

CommandHelp helpOf(const CLI::App& command)
{
    CommandHelp help{.name = command.get_name(), .summary = command.get_description()};
    for (const CLI::Option* option : command.get_options()) {
        const bool isHidden = option->get_group().empty();
        const bool isHelpOfCommand = option == command.get_help_ptr() && command.get_parent() != nullptr;
        if (isHidden || isHelpOfCommand)
            continue;

        if (option->get_positional())
            help.operands += CLI::Formatter().make_option_usage(option) + ' ';
        const std::string group = option->get_group() == ownOptions ? "" : option->get_group();
        help.options.push_back({formOf(*option), option->get_description(), group});
    }

    const std::string footer = command.get_footer();
    for (const std::string_view line : split(footer, '\n')) {
        if (line.starts_with(exampleIndent))
            help.examples.emplace_back(trimmed(line));
    }
    return help;
}

/// The build makes the man page with this flag, which the help does not list.
void addManPageFlag(CLI::App& program)
{
    const auto print = [&program] {
        std::vector<CommandHelp> commands;
        for (const CLI::App* command : program.get_subcommands({}))
            commands.push_back(helpOf(*command));
        writeFile("-", manPageSections(helpOf(program), commands));
        throw Finished(Done);
    };
    program.add_flag_callback("--man-page-sections", print)->group("");
}

} // namespace

std::string_view programVersion()
{
    return TICKSCOPE_VERSION;
}

CLI::Option* Arguments::inGroup(CLI::Option* option) const
{
    return m_group.empty() ? option : option->group(m_group);
}

void Arguments::add(const std::string& name, std::string& value, const std::string& valueName, const std::string& help)
{
    inGroup(m_app.add_option(name, value, help))->type_name(valueName);
}

void Arguments::add(const std::string& name, std::vector<std::string>& values, const std::string& valueName,
                    const std::string& help)
{
    // CLI11 would split a file named "[a,b]" if it were given the vector itself.
    const auto take = [&values](const CLI::results_t& results) {
        values = results;
        return true;
    };
    CLI::Option* option = inGroup(m_app.add_option(name, take, help));
    option->type_name(valueName)->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);

    const bool isPositional = !name.starts_with('-');
    if (isPositional)
        option->expected(1, -1)->allow_extra_args();
}

void Arguments::addChoice(const std::string& name, std::string& value, const std::vector<std::string>& choices,
                          const std::string& help)
{
    const std::string valueName = fmt::format("{}", fmt::join(choices, "|"));
    inGroup(m_app.add_option(name, value, help))->type_name(valueName)->check(CLI::IsMember(choices).description(""));
}

void Arguments::addNumber(const std::string& name, std::uint64_t& value, Bounds bounds, const std::string& help)
{
    const auto take = [&value, name, bounds](const std::string& text) { value = parseWholeNumber(name, text, bounds); };
    const std::string helpWithDefault = fmt::format("{} (default {})", help, value);
    inGroup(m_app.add_option_function<std::string>(name, take, helpWithDefault))->type_name("N");
}

void Arguments::addFlag(const std::string& name, bool& value, const std::string& help)
{
    inGroup(m_app.add_flag(name, value, help));
}

void Arguments::addOption(const OptionSpec& option, Options& options)
{
    std::string name = fmt::format("--{}", option.name);
    if (option.shortFlag != 0)
        name = fmt::format("-{},{}", option.shortFlag, name);
    std::string help(option.help);
    if (!option.defaultValue.empty())
        help += fmt::format(" (default {})", option.defaultValue);

    if (option.type == OptionType::Flag) {
        const auto setFlag = [&] { options.set(option, "true"); };
        inGroup(m_app.add_flag_callback(name, setFlag, help));
        return;
    }

    const auto take = [&](const CLI::results_t& values) {
        options.set(option, fmt::format("{}", fmt::join(values, std::string(1, option.separator()))));
        return true;
    };
    const auto onRepeat = option.isRepeatable() ? CLI::MultiOptionPolicy::TakeAll : CLI::MultiOptionPolicy::Throw;
    CLI::Option* added = inGroup(m_app.add_option(name, take, help));
    added->type_name(std::string(valueNameOf(option)))->multi_option_policy(onRepeat);
}

void Arguments::require(const std::string& name)
{
    m_app.get_option(name)->required();
}

void Arguments::setExamples(const std::vector<std::string>& examples, const std::string& remark)
{
    std::string footer = "Examples:";
    for (const std::string& example : examples)
        footer += fmt::format("\n{}{}", exampleIndent, example);
    if (!remark.empty())
        footer += "\n\n" + remark;
    m_app.footer(footer);
}

Arguments Arguments::addCommand(const std::string& name, const std::string& help, std::function<int()> run)
{
    m_app.require_subcommand(1);
    CLI::App* command = m_app.add_subcommand(name, help);
    command->callback([run = std::move(run)] { throw Finished(run()); });
    return Arguments(*command);
}

int runProgram(const Program& program, int argc, char** argv)
{
    // A limit on file size must be an error that removes the draft, not a signal that leaves it.
    std::signal(SIGXFSZ, SIG_IGN);
    Draft::removeAllOnSignals();

    CLI::App app(program.help, program.name);
    try {
        app.set_version_flag("--version", fmt::format("{} {}", program.name, programVersion()));
        app.formatter(std::make_shared<WrappingFormatter>());
        app.get_formatter()->column_width(helpColumn);
        addManPageFlag(app);
        Arguments arguments(app);
        program.declare(arguments);
        app.parse(argc, argv);
        return program.run();
    } catch (const Finished& finished) {
        return finished.status;
    } catch (const CLI::ParseError& error) {
        if (error.get_exit_code() == 0)
            return app.exit(error);
        const bool lacksCommand = !program.run && app.get_subcommands().empty() && argc > 1;
        const std::string complaint = lacksCommand ? fmt::format("there is no command '{}'", argv[1]) : error.what();
        printMessage(complaint + " (see --help)");
        return WrongUsage;
    } catch (const UsageError& error) {
        printMessage(error.what());
        return WrongUsage;
    } catch (const std::bad_alloc&) {
        printMessage("there is not enough memory");
    } catch (const std::exception& error) {
        printMessage(error.what());
    }
    return FileFailed;
}

void printMessage(std::string_view message)
{
    const std::string line = fmt::format("{}: {}\n", program_invocation_short_name, printable(message));
    std::fputs(line.c_str(), stderr);
}

} // namespace tickscope
