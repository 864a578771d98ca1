#pragma once

#include "model/events.h"

#include <string>
#include <string_view>

namespace tickscope {

/// For a binary format, whose events have no text but their fields.
class FieldCursor : public EventCursor {
public:
    /// "name=value name=value".
    EventText text(Place place) override;
    std::string_view searchedText(Place place) override;

protected:
    /// Of the event whose fields were read last.
    virtual std::string_view typeName() const = 0;

private:
    std::string m_searched;
};

} // namespace tickscope
