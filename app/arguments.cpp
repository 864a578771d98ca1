#include "arguments.h"

#include "base/errors.h"
#include "base/text.h"
#include "base/time.h"
#include "io/draft.h"

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include <csignal>
#include <cstdio>
#include <string>

namespace tickscope {

namespace {

/// Where the descriptions begin in the help.
constexpr std::size_t helpColumn = 32;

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

} // namespace

std::string_view programVersion()
{
    return TICKSCOPE_VERSION;
}

void Arguments::add(const std::string& name, std::string& value, const std::string& valueName, const std::string& help)
{
    m_app.add_option(name, value, help)->type_name(valueName);
}

void Arguments::add(const std::string& name, std::vector<std::string>& values, const std::string& valueName,
                    const std::string& help)
{
    // CLI11 would split a file named "[a,b]" if it were given the vector itself.
    const auto take = [&values](const CLI::results_t& results) {
        values = results;
        return true;
    };
    CLI::Option* option = m_app.add_option(name, take, help);
    option->type_name(valueName)->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);

    const bool isPositional = !name.starts_with('-');
    if (isPositional)
        option->expected(1, -1)->allow_extra_args();
}

void Arguments::addChoice(const std::string& name, std::string& value, const std::vector<std::string>& choices,
                          const std::string& help)
{
    m_app.add_option(name, value, help)->type_name("")->check(CLI::IsMember(choices));
}

void Arguments::addNumber(const std::string& name, std::uint64_t& value, Bounds bounds, const std::string& help)
{
    const auto take = [&value, name, bounds](const std::string& text) { value = parseWholeNumber(name, text, bounds); };
    m_app.add_option_function<std::string>(name, take, fmt::format("{} (default {})", help, value))->type_name("N");
}

void Arguments::addFlag(const std::string& name, bool& value, const std::string& help)
{
    m_app.add_flag(name, value, help);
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
        m_app.add_flag_callback(name, setFlag, help);
        return;
    }

    const auto take = [&](const CLI::results_t& values) {
        options.set(option, fmt::format("{}", fmt::join(values, std::string(1, option.separator()))));
        return true;
    };
    const auto onRepeat = option.isRepeatable() ? CLI::MultiOptionPolicy::TakeAll : CLI::MultiOptionPolicy::Throw;
    m_app.add_option(name, take, help)->type_name(std::string(valueNameOf(option)))->multi_option_policy(onRepeat);
}

void Arguments::require(const std::string& name)
{
    m_app.get_option(name)->required();
}

void Arguments::setExamples(const std::string& examples)
{
    m_app.footer("Examples:\n" + examples);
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
        app.get_formatter()->column_width(helpColumn);
        program.declare(Arguments(app));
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
