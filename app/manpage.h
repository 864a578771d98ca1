#pragma once

#include <string>
#include <vector>

namespace tickscope {

/// What --help says of one option or positional argument.
struct OptionHelp {
    /// Like "-o,--output OUT".
    std::string form;
    std::string text;
    /// The title of the options that several commands share. Empty for a command's own.
    std::string group;
};

/// What --help says of a program, or of one of its commands.
struct CommandHelp {
    std::string name;
    std::string summary;
    /// Like "BEFORE AFTER".
    std::string operands;
    std::vector<OptionHelp> options;
    std::vector<std::string> examples;
};

/// The sections of a man page that list the commands and every option, in roff. They are made from what --help says,
/// so that the page cannot fall behind.
std::string manPageSections(const CommandHelp& program, const std::vector<CommandHelp>& commands);

} // namespace tickscope
