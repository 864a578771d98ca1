#include "record/route.h"

#include "base/errors.h"
#include "io/childprocess.h"
#include "record/shellline.h"

#include <fmt/format.h>

#include <fcntl.h>

namespace tickscope::record {

namespace {

using Words = std::vector<std::string>;

Words operator+(Words words, const Words& more)
{
    words.insert(words.end(), more.begin(), more.end());
    return words;
}

bool hasTerminal()
{
    return Descriptor(open("/dev/tty", O_RDWR | O_CLOEXEC)).number() >= 0;
}

/// Where there is no tracefs at all, a password would be asked for nothing.
bool lacksLocalRights()
{
    const char* given = std::getenv("TICKSCOPE_SYS");
    for (const std::string_view folder : {"kernel/tracing", "kernel/debug/tracing"}) {
        const std::string file = fmt::format("{}/{}/tracing_on", given ? given : "/sys", folder);
        if (access(file.c_str(), W_OK) == 0)
            return false;
        if (errno == EACCES)
            return true;
    }
    return false;
}

void require(const std::string& program, std::string_view package)
{
    if (!isInstalled(program))
        throw FileError(fmt::format("{} is not installed. On Debian, it is in the package {}.", program, package));
}

} // namespace

Route::Route(const Request& request, bool mayUseTerminal)
    : m_target(request.target)
    , m_sshArguments(request.sshArguments)
{
    const bool canAsk = mayUseTerminal && hasTerminal();
    switch (m_target.kind) {
    case Target::Kind::Local:
        m_raiser = localRaiser(request.usesSudo, canAsk);
        m_usesTerminal = canAsk && m_raiser != Raiser::None;
        break;
    case Target::Kind::Ssh:
        require("ssh", "openssh-client");
        m_raiser = request.usesSudo ? Raiser::Sudo : Raiser::None;
        m_usesTerminal = canAsk;
        break;
    case Target::Kind::Adb:
        require("adb", "adb");
        m_raiser = request.usesSudo ? Raiser::Su : Raiser::None;
        break;
    }
}

Route::Raiser Route::localRaiser(bool wantsSudo, bool hasTerminal)
{
    if (wantsSudo) {
        require("sudo", "sudo");
        return Raiser::Sudo;
    }
    if (!lacksLocalRights())
        return Raiser::None;

    // pkexec asks in a dialog of the desktop's, so that the password never passes through us.
    const bool hasDesktop = std::getenv("DISPLAY") || std::getenv("WAYLAND_DISPLAY");
    const bool prefersPkexec = !hasTerminal && hasDesktop && isInstalled("pkexec");
    if (!prefersPkexec && isInstalled("sudo"))
        return Raiser::Sudo;
    return isInstalled("pkexec") ? Raiser::Pkexec : Raiser::None;
}

Words Route::raised(const std::string& shellCode) const
{
    Words shell{"sh", "-c", shellCode};
    switch (m_raiser) {
    case Raiser::Sudo:
        if (m_target.kind == Target::Kind::Local && m_usesTerminal)
            return Words{"sudo", "--"} + shell;
        return Words{"sudo", "-S", "-p", std::string(passwordPrompt), "--"} + shell;
    case Raiser::Pkexec:
        return {"pkexec", "/bin/sh", "-c", shellCode};
    case Raiser::Su:
        return Words{"su", "0"} + shell;
    case Raiser::None:
        break;
    }
    return shell;
}

Words Route::command(std::size_t scriptLines) const
{
    Words words = raised(fmt::format(R"sh(echo "{}"; eval "$(head -n {})")sh", readyLine, scriptLines));

    // ssh and adb both hand a command to the target's shell as one text.
    const std::string remoteCommand = shellLine("exec", words);
    if (m_target.kind == Target::Kind::Ssh) {
        // Of two values, ssh takes the first. Without these, a board that is gone would keep us waiting for hours.
        const Words patience{"-o", "ConnectTimeout=30", "-o", "ServerAliveInterval=10"};
        words = Words{"ssh"} + m_sshArguments + patience + Words{"-T", "--", m_target.address, remoteCommand};
    } else if (m_target.kind == Target::Kind::Adb) {
        const Words device = m_target.address.empty() ? Words{} : Words{"-s", m_target.address};
        words = Words{"adb"} + device + Words{"shell", "-T", remoteCommand};
    }

    // Ctrl+C reaches all who share the terminal, and the events are yet to come through this command.
    if (m_usesTerminal)
        words = Words{"sh", "-c", R"(trap '' HUP INT TERM; exec "$@")", "sh"} + words;
    return words;
}

std::string Route::adviceOnNoShell(std::optional<int> status) const
{
    constexpr int failureOfSsh = 255;
    if (m_target.kind == Target::Kind::Ssh && (status == failureOfSsh || m_raiser == Raiser::None)) {
        const std::string_view unasked = m_usesTerminal ? "" : ", and asks for no password or host key";
        return fmt::format("Check that 'ssh {}' works in a terminal{}.", m_target.address, unasked);
    }
    if (m_target.kind == Target::Kind::Adb) {
        const std::string_view su = m_raiser == Raiser::Su ? " Only a userdebug or eng build has su." : "";
        return fmt::format("Check that 'adb devices' lists it as 'device', and name one of several as adb:SERIAL. "
                           "It needs Android 7 or later.{}",
                           su);
    }
    if (m_raiser == Raiser::Pkexec)
        return "pkexec did not give root's rights. Try again, or add --sudo.";
    if (m_raiser == Raiser::Sudo)
        return "sudo did not give root's rights. Give its password in a terminal or the window, or record as root.";
    return "Check that sh works.";
}

std::string Route::adviceOnRights() const
{
    if (m_raiser != Raiser::None || (m_target.kind == Target::Kind::Local && geteuid() == 0))
        return "Not even root may: check for a container, a read-only mount, kernel lockdown or SELinux.";

    switch (m_target.kind) {
    case Target::Kind::Ssh:
        return "Log in as root, or add --sudo.";
    case Target::Kind::Adb:
        return "Run 'adb root' first, or add --sudo, which there means su. On a production build, record with "
               "Perfetto.";
    case Target::Kind::Local:
        break;
    }
    return "Install pkexec or sudo, or run tickscope-cli as root.";
}

} // namespace tickscope::record
