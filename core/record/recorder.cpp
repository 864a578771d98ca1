#include "record/recorder.h"

#include "base/errors.h"
#include "base/text.h"
#include "record/connection.h"
#include "record/script.h"
#include "record/tracefile.h"

#include <fmt/format.h>

#include <csignal>
#include <random>

#include <fcntl.h>

namespace tickscope::record {

namespace {

using Clock = std::chrono::steady_clock;
using Ending = Recording::Ending;
using Stage = Status::Stage;

/// The script takes 30 seconds of silence for a connection that is cut off.
constexpr std::chrono::seconds heartbeat(5);

bool runsCommandHere(const Request& request)
{
    return request.target.kind == Target::Kind::Local && !request.command.empty();
}

/// What begins the lines that the script says to us. They come among the events, whose names can hold any text.
std::string makeMark()
{
    std::random_device random;
    return fmt::format("#tickscope-{:08x}{:08x}", random(), random());
}

/// A local command is our own child, so that it has the user's rights and environment. The script only waits for it.
std::string scriptToSend(Request request, const std::string& mark)
{
    if (runsCommandHere(request))
        request.command.clear();
    return fmt::format("tickscope_mark={}\n{}", shellWord(mark), scriptFor(request));
}

/// Keeps the end of what the programs print, which says why one failed.
class LastWords {
public:
    void add(std::string_view text)
    {
        constexpr std::size_t keptBytes = 2000;
        m_text += text;
        m_text.erase(0, m_text.size() - std::min(m_text.size(), keptBytes));
    }

    /// Ends in a blank unless it is empty.
    std::string sentence() const
    {
        const std::string_view text = trimmed(m_text);
        const std::string_view line = text.substr(text.rfind('\n') + 1);
        return line.empty() ? "" : fmt::format("{}{} ", line, line.ends_with('.') ? "" : ".");
    }

private:
    std::string m_text;
};

} // namespace

/// The talk with the script, whose side is in script/session.sh.
class Recorder::Run {
public:
    Run(const Recorder& recorder, const Request& request, const std::string& path, const Listener& listener)
        : m_recorder(recorder)
        , m_request(request)
        , m_listener(listener)
        , m_path(path)
        , m_file(path)
        , m_route(request, listener.sharesTerminal)
        , m_script(scriptToSend(request, m_mark))
        , m_connection(m_route, std::size_t(std::ranges::count(m_script, '\n')), recorder.m_bell)
    {
    }
    Run(const Run&) = delete;
    Run& operator=(const Run&) = delete;
    ~Run() { endCommand(); }

    Recording record()
    {
        const auto onLine = [this](std::string_view line) { takeLine(line); };
        const auto onErrors = [this](std::string_view text) { takeErrors(text); };
        while (!m_isWhole && !m_recorder.m_isAbandoned && m_connection.read(onLine, onErrors)) {
            passOnStop();
            reportStatus();
        }

        if (m_recorder.m_isAbandoned && !m_isWhole)
            return keepPart("Fetching was given up.");
        const std::optional<int> status = m_connection.awaitEnd(onErrors);
        if (m_isWhole)
            return keepWhole();
        if (!m_failure.empty())
            return keepPart(m_failure);
        // With a command, the last words may well be its own.
        if (m_hasShell)
            return keepPart((m_request.command.empty() ? m_lastWords.sentence() : "") + "The connection ended early.");
        if (m_recorder.m_isStopped)
            throw Cancelled();
        fail(m_lastWords.sentence() + m_route.adviceOnNoShell(status));
    }

private:
    [[noreturn]] void fail(std::string_view cause) const
    {
        throw FileError(fmt::format("cannot record {}: {}", m_request.target.title(), cause));
    }

    void takeLine(std::string_view line)
    {
        // A login may print anything before the shell speaks, and need not end its line.
        if (!m_hasShell && line.ends_with(readyLine)) {
            m_hasShell = true;
            m_lastWords = {};
            m_connection.send(m_script);
        } else if (!m_hasShell) {
            takeErrors(fmt::format("{}\n", line));
        } else if (line.starts_with(m_mark)) {
            line = trimmed(line.substr(m_mark.size()));
            takeStatus(firstWord(line), after(line, " ").value_or(""));
        } else {
            m_file.add(line);
        }
    }

    void takeStatus(std::string_view word, std::string_view rest)
    {
        const std::uint64_t number = parseInteger<std::uint64_t>(rest).value_or(0);
        if (word == "note")
            m_listener.noted(std::string(rest));
        else if (word == "error")
            m_failure = rest;
        else if (word == "denied")
            m_failure = fmt::format("{} {}", rest, m_route.adviceOnRights());
        else if (word == "started")
            begin();
        else if (word == "counted")
            m_status.events = number;
        else if (word == "stopped")
            beginFetching(number);
        else if (word == "wrapped" && m_request.hasTrigger())
            m_file.startOnceWhole(number);
        else if (word == "end")
            m_isWhole = true;
    }

    void takeErrors(std::string_view text)
    {
        const auto afterPrompt = m_hasShell ? std::nullopt : after(text, passwordPrompt);
        const std::string_view shown = afterPrompt ? before(text, passwordPrompt) : text;
        m_lastWords.add(shown);
        m_listener.printed(shown);
        if (!afterPrompt)
            return;

        const auto password = m_listener.askPassword();
        if (!password && m_recorder.m_isStopped)
            throw Cancelled();
        if (!password)
            fail("sudo wants a password. Give it in a terminal or the window, or record as root.");
        m_connection.send(*password + '\n');
    }

    void begin()
    {
        m_status = {.stage = Stage::Recording, .startedAt = Clock::now()};
        m_connection.repeat("alive\n", heartbeat);
        if (runsCommandHere(m_request))
            startCommand();
    }

    void startCommand()
    {
        const Descriptor nothing(open("/dev/null", O_RDONLY | O_CLOEXEC));
        const bool isTraceOnStandardOutput = descriptorNamedBy(m_path) == STDOUT_FILENO;
        ChildProcess::Setup setup{.output = isTraceOnStandardOutput ? STDERR_FILENO : -1};
        if (!m_listener.sharesTerminal) {
            const int errors = m_connection.errorsDescriptor();
            setup = {.input = nothing.number(), .output = errors, .errors = errors, .hasOwnSession = true};
        }
        m_command.emplace(m_request.command, setup, m_recorder.m_bell);
    }

    void endCommand()
    {
        constexpr std::chrono::seconds timeToEnd(1);
        if (!m_command)
            return;
        m_command->signal(SIGTERM);
        if (!m_command->status(timeToEnd))
            m_command->signal(SIGKILL);
        m_command.reset();
    }

    void beginFetching(std::optional<std::uint64_t> events)
    {
        if (events)
            m_eventsToFetch = events;
        m_status.stage = Stage::Fetching;
        endCommand();
    }

    void passOnStop()
    {
        if (m_recorder.m_isStopped && m_status.stage == Stage::Connecting) {
            if (!m_hasShell)
                m_connection.abort();
            throw Cancelled();
        }

        constexpr int noStatus = -1;
        const int commandStatus = m_command ? m_command->status().value_or(noStatus) : noStatus;
        if (m_hasSentStop || (!m_recorder.m_isStopped && commandStatus == noStatus))
            return;

        m_connection.send("stop\n");
        m_hasSentStop = true;
        m_isInterrupted = m_recorder.m_isStopped && m_status.stage == Stage::Recording;
        if (!m_recorder.m_isStopped && commandStatus > 0)
            m_listener.noted(fmt::format("The command ended with the status {}.", commandStatus));
        beginFetching(std::nullopt);
    }

    void reportStatus()
    {
        // A stack is one event of many lines, so the count of lines is only near that of the events.
        const std::uint64_t received = m_file.linesReceived();
        m_status.events = std::max(m_status.events, received);

        // While events flow, the script cannot say that it has stopped.
        const auto elapsed = Clock::now() - m_status.startedAt;
        const bool isTimeUp = m_request.length && elapsed > std::chrono::nanoseconds(*m_request.length);
        if (received > 0 && isTimeUp)
            m_status.stage = Stage::Fetching;
        if (m_eventsToFetch > 0)
            m_status.fraction = std::min(1.0, double(received) / double(m_eventsToFetch.value_or(1)));
        m_listener.statusChanged(m_status);
    }

    Ending ending() const
    {
        if (m_request.hasTrigger())
            return m_file.hasCatch() ? Ending::Caught : Ending::NothingCaught;
        const bool hadOwnEnd = m_request.length || !m_request.command.empty();
        return m_isInterrupted && hadOwnEnd ? Ending::Interrupted : Ending::AsAsked;
    }

    Recording keepWhole()
    {
        if (!m_file.hasEvents())
            fail("the kernel logged no event.");
        if (ending() == Ending::Interrupted)
            m_file.add("# interrupted : it was stopped before its end");
        return {m_file.finish(), ending()};
    }

    Recording keepPart(const std::string& cause)
    {
        if (m_file.hasEvents())
            return {m_file.finishCutShort(), Ending::CutShort, cause};
        if (m_recorder.m_isAbandoned)
            throw Cancelled();
        const bool hadBegun = m_status.stage != Stage::Connecting;
        fail(hadBegun ? cause + " No event had arrived yet, so nothing was saved." : cause);
    }

    const Recorder& m_recorder;
    const Request& m_request;
    const Listener& m_listener;
    std::string m_path;
    TraceFile m_file;
    Route m_route;
    std::string m_mark = makeMark();
    std::string m_script;
    Connection m_connection;
    std::optional<ChildProcess> m_command;

    Status m_status;
    std::optional<std::uint64_t> m_eventsToFetch;
    LastWords m_lastWords;
    /// What the script gave as its reason to give up.
    std::string m_failure;
    bool m_hasShell = false;
    bool m_hasSentStop = false;
    bool m_isInterrupted = false;
    bool m_isWhole = false;
};

Recording Recorder::run(const Request& request, const std::string& path, const Listener& listener)
{
    if (runsCommandHere(request) && !isInstalled(request.command.front()))
        throw FileError(fmt::format("cannot record this machine: there is no command {}.", request.command.front()));
    return Run(*this, request, path, listener).record();
}

void Recorder::stop()
{
    m_isStopped = true;
    m_bell->ring();
}

void Recorder::abandon()
{
    m_isAbandoned = true;
    stop();
}

std::string Status::text(const Target& target) const
{
    if (stage == Stage::Connecting)
        return fmt::format("Preparing {}", target.title());
    if (stage == Stage::Fetching)
        return fraction ? fmt::format("Fetching the events: {:.0f}%", *fraction * 100) : "Fetching the events";

    const auto elapsed = std::chrono::duration_cast<std::chrono::seconds>(Clock::now() - startedAt);
    const std::string counted = events > 0 ? fmt::format(", {} events", groupDigits(std::int64_t(events))) : "";
    return fmt::format("Recording {}: {} s{}", target.title(), elapsed.count(), counted);
}

std::string Recording::remark() const
{
    switch (ending) {
    case Ending::Caught:
        return "The limit was passed, and the recording stopped there.";
    case Ending::NothingCaught:
        return "Nothing passed the limit. The trace has the latest events.";
    case Ending::Interrupted:
        return "The recording was interrupted. The trace has all its events until then.";
    case Ending::CutShort:
        return cause + " The trace is cut short: it has only the events that had arrived.";
    case Ending::AsAsked:
        break;
    }
    return {};
}

} // namespace tickscope::record
