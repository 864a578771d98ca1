#pragma once

#include "formats/json/jsonstream.h"
#include "model/events.h"

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

namespace tickscope::json {

/// What an event's "ph" says that it is.
enum class Phase : std::uint8_t {
    Complete,
    Begin,
    End,
    Instant,
    Counter,
    AsyncBegin,
    AsyncEnd,
    FlowStart,
    FlowStep,
    FlowEnd,
    Metadata,
    Other
};

/// The members of a Chrome trace event that mean something here, each as it is written.
struct TraceEvent {
    std::string_view phase;
    std::string_view name;
    std::string_view category;
    std::string_view pid;
    std::string_view tid;
    std::string_view time;
    std::string_view duration;
    std::string_view id;
    std::string_view arguments;

    /// Fills the members from the object at the text's start. Returns its length, or `incomplete` or `invalid`.
    std::size_t scan(std::string_view text);

    Phase parsePhase() const;
};

/// The events of one or more JSON files. A Place is the file's number and the offset in it.
class JsonSource : public EventSource {
public:
    static Place placeOf(std::size_t file, std::uint64_t offset) { return Place(file) << offsetBits | offset; }

    void addFile(std::shared_ptr<const File> file) { m_files.push_back(std::move(file)); }
    /// Adds ftrace text that the JSON held. It takes the number after that of the last file.
    void addText(std::string_view text);

    EventText read(Place place) const override;
    EventFields readFields(Place place) const override;
    Cursor cursor() const override;

private:
    static constexpr unsigned offsetBits = 44;

    static std::size_t fileOf(Place place) { return place >> offsetBits; }
    static std::uint64_t offsetOf(Place place) { return place - placeOf(fileOf(place), 0); }

    std::vector<std::shared_ptr<const File>> m_files;
    std::unique_ptr<EventSource> m_text;
};

} // namespace tickscope::json
