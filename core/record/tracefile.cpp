#include "record/tracefile.h"

#include "base/text.h"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include <filesystem>

namespace tickscope::record {

namespace {

std::string withSuffix(std::filesystem::path path, std::string_view suffix)
{
    return path.replace_filename(fmt::format("{}{}{}", path.stem().string(), suffix, path.extension().string()));
}

bool isTaken(const std::string& path)
{
    std::error_code error;
    return std::filesystem::exists(std::filesystem::symlink_status(path, error));
}

bool isNoticeOfLoss(std::string_view line)
{
    return line.starts_with("CPU:") && line.ends_with(" EVENTS]");
}

bool isCatch(std::string_view line)
{
    const auto type = after(line, " tickscope_");
    return type && (type->starts_with("wakeup_") || type->starts_with("irq_")) && contains(*type, ": ns=");
}

} // namespace

TraceFile::TraceFile(std::string path)
    : m_path(std::move(path))
{
    output();

    // The reader of a named pipe would take its closing for the end.
    std::error_code error;
    if (!std::filesystem::is_fifo(m_path, error))
        m_output.reset();
}

FileOutput& TraceFile::output()
{
    return m_output ? *m_output : m_output.emplace(m_path);
}

void TraceFile::add(std::string_view line)
{
    if (!line.starts_with('#')) {
        ++m_linesReceived;
        // The kernel puts a CPU's notice just before its oldest event.
        if (m_cpusToBegin > 0) {
            m_cpusToBegin -= isNoticeOfLoss(line) ? 1 : 0;
            return;
        }
        m_hasEvents = true;
        m_hasCatch = m_hasCatch || isCatch(line);
    }

    output().write(line);
    output().write("\n");
}

std::string TraceFile::finish()
{
    output().commit();
    return m_path;
}

std::string TraceFile::finishCutShort()
{
    output().write("# cut-short : the rest of the recording did not arrive\n");
    std::error_code error;
    if (descriptorNamedBy(m_path) || !std::filesystem::is_regular_file(m_path, error))
        return finish();

    // The draft lies beside where a link leads.
    std::string beside = unusedPathLike(withSuffix(std::filesystem::weakly_canonical(m_path), "-partial"));
    output().commitAs(beside);
    return beside;
}

std::string newTracePath(const std::string& folder)
{
    const std::string name = fmt::format("trace-{:%Y%m%d-%H%M%S}.txt", fmt::localtime(std::time(nullptr)));
    return unusedPathLike(std::filesystem::path(folder) / name);
}

std::string unusedPathLike(const std::string& path)
{
    std::string candidate = path;
    for (int number = 2; isTaken(candidate); ++number)
        candidate = withSuffix(path, fmt::format("-{}", number));
    return candidate;
}

} // namespace tickscope::record
