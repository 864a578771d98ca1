#pragma once

#include "base/options.h"

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace CLI { // NOLINT(readability-identifier-naming)
class App;
class Option;
} // namespace CLI

namespace tickscope {

enum ExitStatus : std::uint8_t { Done = 0, BudgetFailed = 1, WrongUsage = 2, FileFailed = 3 };

std::string_view programVersion();

/// The arguments of a program or of one of its commands. Names are as CLI11 takes them: "FILE", "-o,--output".
class Arguments {
public:
    explicit Arguments(CLI::App& app, std::string group = {})
        : m_app(app)
        , m_group(std::move(group))
    {
    }

    /// The same arguments, but the help lists what is added through the result under that title.
    Arguments group(const std::string& title) const { return Arguments(m_app, title); }

    /// Both ends are allowed.
    struct Bounds {
        std::uint64_t least;
        std::uint64_t most;
    };

    void add(const std::string& name, std::string& value, const std::string& valueName, const std::string& help);
    void add(const std::string& name, std::vector<std::string>& values, const std::string& valueName,
             const std::string& help);
    void addChoice(const std::string& name, std::string& value, const std::vector<std::string>& choices,
                   const std::string& help);
    void addNumber(const std::string& name, std::uint64_t& value, Bounds bounds, const std::string& help);
    void addFlag(const std::string& name, bool& value, const std::string& help);
    void addOption(const OptionSpec& option, Options& options);

    /// Makes it an error to leave out an argument that has been added.
    void require(const std::string& name);
    /// The help ends with these command lines, and then the remark.
    void setExamples(const std::vector<std::string>& examples, const std::string& remark = {});

    /// `run` returns the exit status.
    Arguments addCommand(const std::string& name, const std::string& help, std::function<int()> run);

private:
    CLI::Option* inGroup(CLI::Option* option) const;

    CLI::App& m_app;
    std::string m_group;
};

struct Program {
    std::string name;
    std::string help;
    std::function<void(Arguments&)> declare;

    /// Returns the exit status. Unset for a program that only has commands.
    std::function<int()> run;
};

/// Parses the command line, and runs the command that it names or else the program itself. Prints any failure, and
/// returns the exit status.
int runProgram(const Program& program, int argc, char** argv);

/// Prints "PROGRAM: message" on standard error.
void printMessage(std::string_view message);

} // namespace tickscope
