#include "manpage.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <span>
#include <string_view>

namespace tickscope {

namespace {

/// Keeps roff from reading a request into the text, and from making hyphens and curly quotes of what must be typed.
/// A long list of choices may break after each.
std::string roff(std::string_view text)
{
    std::string escaped = "\\&";
    for (const char character : text) {
        if (character == '\\')
            escaped += "\\e";
        else if (character == '-')
            escaped += "\\-";
        else if (character == '\'')
            escaped += "\\(aq";
        else if (character == '`')
            escaped += "\\(ga";
        else if (character == '~')
            escaped += "\\(ti";
        else if (character == '|')
            escaped += "|\\:";
        else
            escaped += character;
    }
    return escaped;
}

std::string optionList(const CommandHelp& command, std::string_view group)
{
    std::string list;
    for (const OptionHelp& option : command.options) {
        if (option.group == group)
            list += fmt::format(".TP\n\\fB{}\\fR\n{}.\n", roff(option.form), roff(option.text));
    }
    return list;
}

std::string exampleList(const CommandHelp& command)
{
    std::string list;
    for (const std::string& example : command.examples)
        list += fmt::format(".IP $ 2\n{}\n", roff(example));
    return list;
}

/// The titles of the shared options that these take.
std::vector<std::string> groupsOf(std::span<const CommandHelp> commands)
{
    std::vector<std::string> groups;
    for (const CommandHelp& command : commands) {
        for (const OptionHelp& option : command.options) {
            if (!option.group.empty() && std::ranges::count(groups, option.group) == 0)
                groups.push_back(option.group);
        }
    }
    return groups;
}

std::string sectionTitle(std::string group)
{
    for (char& character : group)
        character = char(std::toupper(static_cast<unsigned char>(character)));
    return group;
}

std::string commandSection(const CommandHelp& command)
{
    std::string section =
        fmt::format(".SS {} {}\n{}.\n", roff(command.name), roff(command.operands), roff(command.summary));
    for (const std::string& group : groupsOf({&command, 1}))
        section += fmt::format("It takes the {}.\n", sectionTitle(group));
    return section + optionList(command, "") + exampleList(command);
}

/// Every command that takes a group takes all of it, so the first of them lists it.
std::string groupSections(std::span<const CommandHelp> commands)
{
    std::string sections;
    for (const std::string& group : groupsOf(commands)) {
        const auto takesIt = [&](const CommandHelp& command) { return !optionList(command, group).empty(); };
        const CommandHelp& first = *std::ranges::find_if(commands, takesIt);
        sections += fmt::format(".SH {}\n{}", sectionTitle(group), optionList(first, group));
    }
    return sections;
}

} // namespace

std::string manPageSections(const CommandHelp& program, const std::vector<CommandHelp>& commands)
{
    std::string sections = ".SH OPTIONS\n" + optionList(program, "") + groupSections({&program, 1});
    if (!commands.empty())
        sections += ".SH COMMANDS\n";
    for (const CommandHelp& command : commands)
        sections += commandSection(command);
    return sections + groupSections(commands) + ".SH EXAMPLES\n" + exampleList(program);
}

} // namespace tickscope
