#pragma once

#include "io/file.h"
#include "io/stream.h"

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tickscope {

/// A file in a folder, or in an archive of one.
struct FolderFile {
    /// From the folder's top on, with slashes.
    std::string name;
    std::shared_ptr<const RandomAccess> content;

    /// What follows the last slash, and what comes before it.
    std::string_view baseName() const { return baseNameOf(name); }
    std::string_view folderName() const { return folderNameOf(name); }

    static std::string_view baseNameOf(std::string_view name);
    static std::string_view folderNameOf(std::string_view name);
};

/// The folders at any depth that have a file of that name, `top` included, in the order of their paths. Links to
/// folders are not followed. Throws FileError and Cancelled.
std::vector<std::string> findFoldersWith(const std::string& top, std::string_view fileName, const Progress& progress);

/// The regular files in one of those. None is kept open, as a folder can have more than a process may.
std::vector<FolderFile> listFiles(const std::string& top, const std::string& folder);

/// A part of a file, such as one member among the copies of an archive's.
std::shared_ptr<const RandomAccess> partOf(std::shared_ptr<const File> file, std::uint64_t offset, std::uint64_t size);

std::unique_ptr<Stream> streamOf(std::shared_ptr<const RandomAccess> content);

} // namespace tickscope
