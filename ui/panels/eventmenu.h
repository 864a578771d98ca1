#pragma once

#include "panels/eventlistview.h"
#include "panels/questiondialogs.h"

class QMenu;

namespace tickscope {

/// What can be asked about an event and the value under the pointer: filters, a plot and spans.
void fillEventMenu(QMenu& menu, Session& session, const CatalogPointer& catalog, const EventListView::Target& target);

} // namespace tickscope
