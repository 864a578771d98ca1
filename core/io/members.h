#pragma once

#include "io/file.h"
#include "io/folder.h"
#include "io/stream.h"
#include "io/wrapperfault.h"

#include <functional>
#include <memory>
#include <string>
#include <vector>

/// Finds the trace among the members of an archive. Everything here throws FileError and Cancelled.
namespace tickscope {

/// A Part is one file of a trace that has several. A Companion belongs to a trace, but is none itself.
/// A FolderKey makes a trace of the folder that it is in.
enum class MemberKind : std::uint8_t { Other, Trace, Part, Companion, FolderKey };

/// Tells members apart, by their names and their first classifiedBytes. Unset if all are traces.
using MemberClassifier = std::function<MemberKind(std::string_view name, std::string_view head)>;
constexpr std::size_t classifiedBytes = 4 << 20;

/// Where a member is: its index in the outermost archive, then in the archive that this one holds, and so on.
using MemberPath = std::vector<std::size_t>;

/// A copy of a member, in a temporary file.
struct MemberCopy {
    MemberKind kind;
    std::string name;
    std::shared_ptr<File> copy;

    /// It can be opened for as long as `copy` is held.
    std::string path() const;
};

struct ChosenMember {
    MemberPath path;
    /// The parts and companions.
    std::vector<MemberCopy> attachments;
    /// What puts the trace in doubt, though a reading that stops at the member's end may not come to it.
    WrapperFaults faults;
};

/// Reads the whole archive, which must hold one trace. `outerFaults` is where the wrappers around it note theirs.
ChosenMember chooseMember(std::unique_ptr<Stream> archive, const WrapperFaults& outerFaults,
                          const MemberClassifier& classify);

/// Copies of all the files of an archive, as they are.
std::vector<FolderFile> copyMembers(std::unique_ptr<Stream> archive, WrapperFaults& faults);

} // namespace tickscope
