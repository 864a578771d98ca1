#pragma once

#include "formats/tracedat/clock.h"
#include "formats/tracedat/pages.h"
#include "formats/tracedat/printer.h"

#include <memory>
#include <vector>

namespace tickscope::tracedat {

/// What both the load and, later, the events' text need. A Place is a page's number in `pages`, and a record's offset
/// in it. Pages are numbered as they are merged, so that places which are close in time are close in value.
struct Recording {
    explicit Recording(DatFile file);

    Place placeOf(std::size_t page, std::size_t offset) const { return Place(page) << offsetBits | offset >> 2; }

    DatFile dat;
    Printer printer{dat};
    Clock clock{dat};
    std::vector<PageAddress> pages;
    unsigned offsetBits = 0;
};

std::unique_ptr<EventSource> makeSource(std::shared_ptr<const Recording> recording);

} // namespace tickscope::tracedat
