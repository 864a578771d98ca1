#pragma once

#include "io/file.h"
#include "io/folder.h"
#include "io/members.h"
#include "io/rereadablefile.h"
#include "io/stream.h"
#include "io/unwrap.h"
#include "io/wrapperfault.h"

#include <functional>
#include <span>
#include <vector>

namespace tickscope {

/// A trace's bytes with every wrapper taken off: compression, archive, atrace's zlib, UTF-16, a serial monitor's
/// stamps. Offsets count those bytes. Everything here throws FileError and Cancelled.
class Input : public Stream {
public:
    static constexpr std::size_t headBytes = 64 << 10;

    /// How much is looked through for what can come late, as after a long session in a terminal.
    static constexpr std::size_t searchedBytes = classifiedBytes;

    using MemberKind = tickscope::MemberKind;
    using Attachment = MemberCopy;

    struct Settings {
        /// Whether content() will be asked for after reading, so that a copy must be kept of what is not a plain file.
        bool keepContent = false;
        MemberClassifier classify;
    };

    using Filter = std::function<std::unique_ptr<Stream>(std::unique_ptr<Stream>)>;

    Input(const std::string& path, Settings settings, Progress& progress);
    ~Input() override;

    const std::string& path() const { return m_path; }
    /// The first headBytes, or all there is.
    std::string_view head() const { return m_head; }
    /// The last headBytes of a plain file that has many times as many. Empty for any other.
    std::string tail() const;
    std::size_t read(char* buffer, std::size_t count) override;

    /// Goes back to the start. A pipe can, until much of it has been read.
    void restart();
    /// Starts again, with a format's own wrapper taken off too.
    void addFilter(Filter filter);

    /// Starts again with a serial monitor's stamps left in, for a log that has no other time.
    void keepMonitorStamps();
    /// Reads searchedBytes, or all there is, and goes back to the start.
    std::string lookAhead();

    bool keepsContent() const { return m_settings.keepContent; }
    /// What was read, by offset. Needs Settings::keepContent.
    std::shared_ptr<const File> content() const { return m_copy ? m_copy : m_file; }
    /// All of the content by offset, for a format that is not read in order.
    std::shared_ptr<const File> wholeContent();
    std::shared_ptr<const File> file() const { return m_file; }

    Progress& progress() const { return m_progress; }
    /// The parts and companions that an archive holds.
    const std::vector<Attachment>& attachments() const;
    /// Whether the content is a member of an archive.
    bool isInArchive() const { return m_member.has_value(); }

    /// Copies of all the files of that archive, as they are. The Input cannot be read afterwards.
    std::vector<FolderFile> unpackArchive();

    /// What was wrong with the wrappers.
    const WrapperFaults& faults() const { return m_faults; }

    /// For a file that is no trace, of which a part would give wrong names. Call it once all is read. Throws FileError.
    void refuseIfDamaged() const;

private:
    /// Whether the file itself is the content, and can be read by offset.
    bool isPlainFile() const { return m_file->isSeekable() && !m_isWrapped; }

    void open();
    std::unique_ptr<PeekStream> openUnwrapped();
    std::unique_ptr<PeekStream> openArchiveMember(std::unique_ptr<PeekStream> archive);
    std::unique_ptr<PeekStream> descend(std::unique_ptr<PeekStream> archive, std::span<const std::size_t> path);

    std::string m_path;
    Settings m_settings;
    Progress& m_progress;
    std::shared_ptr<File> m_file;
    RereadableFile m_rereadable;

    Filter m_filter;
    std::optional<ChosenMember> m_member;
    bool m_isWrapped = false;
    MonitorStamps m_monitorStamps = MonitorStamps::Drop;
    WrapperFaults m_faults;
    std::unique_ptr<PeekStream> m_stream;
    std::string m_head;
    std::shared_ptr<File> m_copy;
};

} // namespace tickscope
