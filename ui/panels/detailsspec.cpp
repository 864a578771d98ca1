#include "panels/detailspanel.h"
#include "panels/panelspec.h"

namespace tickscope {

extern const PanelSpec detailsPanelSpec{
    .id = "Details",
    .title = "Details",
    .area = DockArea::Side,
    .make = [](Session& session) { return new DetailsPanel(session); },
};

} // namespace tickscope
