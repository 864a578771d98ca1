#include "base/errors.h"
#include "base/text.h"
#include "catalog/tables.h"
#include "cli/commands.h"
#include "cli/loading.h"
#include "cli/printing.h"
#include "record/recorder.h"
#include "record/script.h"
#include "record/tracefile.h"

#include <bsd/readpassphrase.h>
#include <fmt/format.h>

#include <array>
#include <csignal>
#include <filesystem>
#include <memory>

namespace tickscope {

using namespace record;

namespace {

using Clock = std::chrono::steady_clock;

struct RecordArguments {
    Options options;
    std::vector<std::string> command;
    std::string output;
    bool isDryRun = false;
};

/// While it lives, a signal stops the recording in the place of the program.
class SignalsStop {
public:
    explicit SignalsStop(Recorder& recorder)
    {
        current = &recorder;
        for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
            struct sigaction before {};
            sigaction(signal, nullptr, &before);
            const bool isUnderNohup = signal == SIGHUP && before.sa_handler == SIG_IGN;
            if (isUnderNohup)
                continue;

            struct sigaction stopping {};
            stopping.sa_handler = handle;
            sigaction(signal, &stopping, nullptr);
            m_before.emplace_back(signal, before);
        }
    }
    SignalsStop(const SignalsStop&) = delete;
    SignalsStop& operator=(const SignalsStop&) = delete;
    ~SignalsStop()
    {
        for (const auto& [signal, before] : m_before)
            sigaction(signal, &before, nullptr);
    }

private:
    /// timeout and a closing terminal each send a signal twice at once, which is not yet a wish to give up.
    static void handle(int signal)
    {
        constexpr std::chrono::milliseconds echoTime(500);
        const Clock::time_point now = Clock::now();
        Clock::time_point first;
        const bool isFirst = firstAt.compare_exchange_strong(first, now);
        if (!isFirst && signal != SIGHUP && now - first > echoTime)
            current.load()->abandon();
        else
            current.load()->stop();
    }

    static inline std::atomic<Recorder*> current;
    static inline std::atomic<Clock::time_point> firstAt;
    std::vector<std::pair<int, struct sigaction>> m_before;
};

/// Tells of the recording on standard error. On a terminal, one line counts the events.
class Console {
public:
    explicit Console(const Request& request)
        : m_request(request)
    {
    }
    Console(const Console&) = delete;
    Console& operator=(const Console&) = delete;
    ~Console() { showLine(""); }

    Listener listener()
    {
        return {.statusChanged = [this](const Status& status) { showStatus(status); },
                .noted = [this](const std::string& note) { say("note: " + note); },
                .printed = [this](std::string_view text) { print(text); },
                .askPassword = [this] { return askPassword(); },
                .sharesTerminal = true};
    }

private:
    std::string endText() const
    {
        if (m_request.length)
            return fmt::format("for {:g} s", double(*m_request.length) / double(nanosPerSecond));
        if (!m_request.command.empty())
            return fmt::format("while {} runs", excerpt(m_request.command.front()));
        return m_request.hasTrigger() ? "until the limit is passed" : "until it is stopped";
    }

    void showStatus(const Status& status)
    {
        const bool isRecording = status.stage == Status::Stage::Recording;
        if (isRecording && !std::exchange(m_hasBegun, true))
            say(fmt::format("recording {} {}; Ctrl+C stops", m_request.target.title(), endText()));

        // Before that, ssh may be asking something, and a command has the terminal to itself.
        const bool isOurs = status.stage == Status::Stage::Fetching || (isRecording && m_request.command.empty());
        if (isOurs && m_isOnTerminal)
            showLine(status.text(m_request.target));
    }

    void showLine(const std::string& line)
    {
        if (line != std::exchange(m_line, line))
            std::fputs(fmt::format("\r{}\x1b[K", line).c_str(), stderr);
    }

    void say(std::string_view message)
    {
        showLine("");
        printMessage(message);
    }

    void print(std::string_view text)
    {
        showLine("");
        std::fwrite(text.data(), 1, text.size(), stderr);
    }

    std::optional<std::string> askPassword() const
    {
        constexpr std::size_t longestPassword = 1024;
        const std::string prompt = fmt::format("Password for sudo on {}: ", m_request.target.title());
        std::array<char, longestPassword> password{};
        if (!readpassphrase(prompt.c_str(), password.data(), password.size(), RPP_REQUIRE_TTY))
            return std::nullopt;
        return password.data();
    }

    const Request& m_request;
    bool m_isOnTerminal = isatty(STDERR_FILENO) != 0;
    bool m_hasBegun = false;
    std::string m_line;
};

Recording makeRecording(const Request& request, const std::string& path)
{
    // A reader of our messages that goes away must not cost the recording.
    std::signal(SIGPIPE, SIG_IGN);

    Recorder recorder;
    const SignalsStop signals(recorder);
    Console console(request);
    try {
        return recorder.run(request, path, console.listener());
    } catch (const Cancelled&) {
        throw FileError("stopped before any event had arrived, so nothing was saved");
    }
}

void printFindings(const std::string& path)
{
    const TraceScope scope{{{loadShowingProgress({.path = path})}}};
    const Trace& trace = *scope.traces.front().trace;
    FileOutput output("-");
    output.write(fmt::format("Saved {} events over {} in {}\n", groupDigits(std::int64_t(trace.events.size())),
                             formatDuration(trace.range.length()), printable(path)));
    writeFindings(computeTable(findingsAnalysis, scope, {}, {}), output);
    output.commit();
    printProblems(scope.traces);
}

void warnOfMisleadingName(const std::string& path)
{
    const std::string extension = lowerCase(std::filesystem::path(path).extension().string());
    for (const std::string_view ofOtherFormat : {".dat", ".gz", ".xz", ".zst", ".json", ".pftrace"}) {
        if (extension == ofOtherFormat)
            printMessage(fmt::format("note: the trace is ftrace text, which {} hides from other tools", extension));
    }
}

int run(const RecordArguments& arguments)
{
    const Request request = makeRequest(arguments.options, arguments.command);
    if (arguments.isDryRun) {
        printOutput(scriptFor(request));
        return Done;
    }

    warnOfMisleadingName(arguments.output);
    const Recording recording = makeRecording(request, arguments.output.empty() ? newTracePath("") : arguments.output);
    if (const std::string remark = recording.remark(); !remark.empty())
        printMessage(remark);

    if (!descriptorNamedBy(recording.path) && std::filesystem::is_regular_file(recording.path))
        printFindings(recording.path);
    return recording.ending == Recording::Ending::CutShort ? FileFailed : Done;
}

} // namespace

std::vector<std::string> takeRecordedCommand(std::span<char*>& words)
{
    const auto mark = std::ranges::find(words, std::string_view("--"));
    if (words.size() < 2 || words[1] != std::string_view("record") || mark == words.end())
        return {};

    std::vector<std::string> command(mark + 1, words.end());
    words = {words.begin(), mark};
    return command;
}

void addRecordCommand(Arguments& program, std::vector<std::string> recorded)
{
    const auto arguments = std::make_shared<RecordArguments>(RecordArguments{.command = std::move(recorded)});
    Arguments command = program.addCommand("record", "Record this machine, a board over ssh, or an Android device",
                                           [arguments] { return run(*arguments); });
    for (const OptionSpec* option : allOptions())
        command.addOption(*option, arguments->options);
    command.add("-o,--output", arguments->output, "OUT", "Where to save the trace (default trace-DATE-TIME.txt)");
    command.addFlag("--dry-run", arguments->isDryRun, "Print the script that would record, and run nothing");
    command.setExamples({"tickscope-cli record --target ssh:root@board -o late.txt -- cyclictest -q -p80 -D5",
                         "tickscope-cli record --for power --seconds 30",
                         "tickscope-cli record --target ssh:pi@board --sudo --stop-on-wakeup 500 --thread audio"},
                        "A COMMAND after -- runs on the target, as the user, and the recording ends with it.");
}

} // namespace tickscope
