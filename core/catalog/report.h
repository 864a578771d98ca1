#pragma once

#include "export/htmlreport.h"

namespace tickscope {

/// The HTML report. If its tables include the findings, it opens with those, each with its picture and its
/// explanation. The problems come before the other tables, and always, as they say how far those can be trusted.
std::string reportPage(ReportContent content, const Progress& progress);

} // namespace tickscope
