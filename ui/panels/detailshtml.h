#pragma once

#include "analysis/events/codeplace.h"
#include "analysis/explain/explanation.h"
#include "timeline/colouring.h"

#include <QPalette>
#include <QString>

#include <string>

namespace tickscope {

/// What the Details panel shows.
struct DetailsContent {
    std::size_t trace = 0;
    Description description;
    Explanation explanation;

    /// The event as the file has it.
    std::string source;
    CodePlace code;

    /// The answer in a sentence or two, which goes before all else. May be empty.
    std::string headline;
    bool hasPicture = false;
};

/// All but the title, as Qt's rich text. A part of the explanation links to "part:SECTION/PART", and a section's table
/// to "table:SECTION", both by index.
QString detailsHtml(const DetailsContent& content, TimeUnit unit, const QPalette& palette, const Colouring& colouring);

} // namespace tickscope
