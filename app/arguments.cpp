#include "arguments.h"

#include "base/errors.h"
#include "base/text.h"
#include "io/draft.h"

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include <csignal>
#include <string>

namespace tickscope {

namespace {

/// Carries a command's exit status out through CLI11.
struct Finished : std::exception {
    explicit Finished(int status)
        : status(status)
    {
    }
    int status;
};

} // namespace

std::string_view programVersion()
{
    return TICKSCOPE_VERSION;
}

void Arguments::add(const std::string& name, std::string& value, const std::string& valueName, const std::string& help,
                    bool isRequired)
{
    m_app.add_option(name, value, help)->type_name(valueName)->required(isRequired);
}

void Arguments::add(const std::string& name, std::vector<std::string>& values, const std::string& valueName,
                    const std::string& help, bool isRequired)
{
    // CLI11 would split a file named "[a,b]" if it were given the vector itself.
    const bool isPositional = !name.starts_with('-');
    CLI::Option* option = m_app.add_option(
        name,
        [&values](const CLI::results_t& results) {
            values = results;
            return true;
        },
        help);
    option->type_name(valueName)->required(isRequired)->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
    if (isPositional)
        option->expected(1, -1)->allow_extra_args();
}

void Arguments::addChoice(const std::string& name, std::string& value, const std::vector<std::string>& choices,
                          const std::string& help)
{
    m_app.add_option(name, value, help)->type_name("")->check(CLI::IsMember(choices));
}

void Arguments::addNumber(const std::string& name, std::uint64_t& value, std::uint64_t least, std::uint64_t most,
                          const std::string& help)
{
    const auto take = [&value, name, least, most](const std::string& text) {
        const auto number = parseScaled(text, 0);
        if (!number || *number < 0 || parseReal(text) != double(*number) || std::uint64_t(*number) < least
            || std::uint64_t(*number) > most)
            throw UsageError(fmt::format("{} takes a whole number from {} to {}, not '{}'", name, least, most, text));
        value = std::uint64_t(*number);
    };
    m_app.add_option_function<std::string>(name, take, fmt::format("{} (default {})", help, value))->type_name("N");
}

void Arguments::addFlag(const std::string& name, bool& value, const std::string& help)
{
    m_app.add_flag(name, value, help);
}

void Arguments::addOption(const OptionSpec& option, Options& options)
{
    const std::string name = option.shortFlag != 0 ? fmt::format("-{},--{}", option.shortFlag, option.name)
                                                   : fmt::format("--{}", option.name);
    const std::string help = option.defaultValue.empty()
                               ? std::string(option.help)
                               : fmt::format("{} (default {})", option.help, option.defaultValue);
    if (option.type == OptionType::Flag) {
        m_app.add_flag_callback(
            name, [&] { options.set(option, "true"); }, help);
        return;
    }
    const auto take = [&](const CLI::results_t& values) {
        options.set(option, fmt::format("{}", fmt::join(values, " ")));
        return true;
    };
    constexpr std::array valueNames{"", "TEXT", "LIST", "FILE", "N", "US", "", "HZ"};
    m_app.add_option(name, take, help)
        ->type_name(std::string(option.choices) + valueNames[std::size_t(option.type)])
        ->multi_option_policy(option.type == OptionType::List ? CLI::MultiOptionPolicy::TakeAll
                                                              : CLI::MultiOptionPolicy::Throw);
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

int runProgram(const std::string& name, const std::string& help, int argc, char** argv,
               const std::function<void(Arguments)>& declare, const std::function<int()>& run)
{
    // A limit on file size must be an error that removes the draft, not a signal that leaves it.
    std::signal(SIGXFSZ, SIG_IGN);
    Draft::removeAllOnSignals();
    CLI::App app(help, name);
    try {
        app.set_version_flag("--version", fmt::format("{} {}", name, programVersion()));
        app.get_formatter()->column_width(32);
        declare(Arguments(app));
        app.parse(argc, argv);
        return run();
    } catch (const Finished& finished) {
        return finished.status;
    } catch (const CLI::ParseError& error) {
        if (error.get_exit_code() == 0)
            return app.exit(error);
        const bool lacksCommand = !run && app.get_subcommands().empty() && argc > 1;
        printMessage(fmt::format("{} (see --help)",
                                 lacksCommand ? fmt::format("there is no command '{}'", argv[1]) : error.what()));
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
    std::fputs(fmt::format("{}: {}\n", program_invocation_short_name, printable(message)).c_str(), stderr);
}

} // namespace tickscope
