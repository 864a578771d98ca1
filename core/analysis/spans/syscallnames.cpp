#include "analysis/spans/syscallnames.h"

#include "analysis/kernel/common.h"
#include "base/errors.h"
#include "base/text.h"

#include <fmt/format.h>
#include <seccomp.h>

#include <cstdlib>
#include <memory>

namespace tickscope {

namespace {

constexpr std::string_view numberPrefix = "NR ";

/// libseccomp's names are mostly those of `uname -m`.
std::uint32_t findArchitecture(std::string_view machine)
{
    std::string name = lowerCase(machine);
    if (name == "arm64")
        name = "aarch64";
    else if (name == "amd64")
        name = "x86_64";
    else if (name.starts_with("armv"))
        name = "arm";
    else if (name.starts_with('i') && name.ends_with("86"))
        name = "x86";
    return seccomp_arch_resolve_name(name.c_str());
}

void checkArchitecture(std::string_view machine)
{
    if (findArchitecture(machine) == 0)
        throw UsageError(fmt::format("--arch takes a machine such as x86_64, aarch64, arm, x86 or riscv64, not '{}'",
                                     excerpt(machine)));
}

} // namespace

const OptionSpec archOption{.name = "arch",
                            .label = "Architecture",
                            .help = "What `uname -m` says on the traced machine, to name the numbers of raw_syscalls",
                            .check = checkArchitecture,
                            .example = "as recorded",
                            .recall = Recall::Offered,
                            .valueName = "MACHINE"};

SyscallNames::SyscallNames(const Query& query)
{
    const std::string_view given = query.options.text(archOption);
    m_architecture = findArchitecture(given.empty() ? kernelRecords(query.trace).architecture : given);
}

std::string SyscallNames::nameOf(std::string_view recorded) const
{
    if (!isSyscallNumber(recorded))
        return std::string(recorded);

    // The library has negative numbers of its own.
    const int number = parseInteger<int>(recorded.substr(numberPrefix.size())).value_or(-1);
    if (!knowsArchitecture() || number < 0)
        return {};
    const std::unique_ptr<char, decltype(&std::free)> name(seccomp_syscall_resolve_num_arch(m_architecture, number),
                                                           std::free);
    return name ? name.get() : "";
}

std::string SyscallNames::titleOf(std::string_view recorded) const
{
    const std::string name = nameOf(recorded);
    return name.empty() ? std::string(recorded) : name;
}

bool isSyscallNumber(std::string_view recorded)
{
    return recorded.starts_with(numberPrefix);
}

} // namespace tickscope
