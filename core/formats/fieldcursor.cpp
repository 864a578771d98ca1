#include "formats/fieldcursor.h"

#include <fmt/format.h>

namespace tickscope {

EventText FieldCursor::text(Place place)
{
    const Fields& own = *fields(place).own;
    EventText event;
    for (std::size_t index = 0; index < own.size(); ++index)
        event.text += fmt::format("{}{}={}", index > 0 ? " " : "", own.nameAt(index), own.textAt(index));
    event.source = fmt::format("{}: {}", typeName(), event.text);
    return event;
}

std::string_view FieldCursor::searchedText(Place place)
{
    m_searched = text(place).source;
    return m_searched;
}

} // namespace tickscope
