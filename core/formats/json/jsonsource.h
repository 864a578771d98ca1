#pragma once

#include "io/file.h"
#include "model/events.h"

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace tickscope::json {

/// By the pid and the tid, as the events spell them.
using ThreadNames = std::map<std::pair<std::string, std::string>, std::string>;

/// The events of one or more JSON files. A Place is the file's number and the offset in it.
class JsonSource : public EventSource {
public:
    static Place placeOf(std::size_t file, std::uint64_t offset) { return Place(file) << offsetBits | offset; }

    void addFile(std::shared_ptr<const File> file) { m_files.push_back(std::move(file)); }
    /// Adds ftrace text that the JSON held. It takes the number after that of the last file.
    void addText(std::string_view text);
    void nameThreads(ThreadNames names) { m_threadNames = std::move(names); }

    std::unique_ptr<EventCursor> cursor() const override;

private:
    class Cursor;

    static constexpr unsigned offsetBits = 44;

    static std::size_t fileOf(Place place) { return place >> offsetBits; }
    static std::uint64_t offsetOf(Place place) { return place - placeOf(fileOf(place), 0); }

    std::vector<std::shared_ptr<const File>> m_files;
    std::unique_ptr<EventSource> m_text;
    ThreadNames m_threadNames;
};

} // namespace tickscope::json
