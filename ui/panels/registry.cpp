#include "panels/registry.h"

#include "catalog/listed.h"
#include "catalog/tables.h"
#include "panels/tablespanel.h"

#include <algorithm>
#include <vector>

namespace tickscope {

namespace {

bool isListed(const std::vector<PanelSpec>& specs, const TablePanel& panel)
{
    return std::ranges::count(specs, panel.id, &PanelSpec::id) > 0;
}

} // namespace

std::span<const PanelSpec> panelSpecs()
{
    // Summary comes first, and then the panels of tables in the catalog's order. One that is named below takes its
    // place there instead.
    static const std::vector<PanelSpec> placed{
        *LISTED(PanelSpec, eventsPanelSpec),
        *LISTED(PanelSpec, questionsPanelSpec),
        tablesPanelSpec(*LISTED(Analysis, problemsAnalysis)->panel),
        *LISTED(PanelSpec, bookmarksPanelSpec),
        *LISTED(PanelSpec, detailsPanelSpec),
    };

    static const std::vector<PanelSpec> all = [] {
        std::vector<PanelSpec> specs{*LISTED(PanelSpec, summaryPanelSpec)};
        const PanelSpec& flame = *LISTED(PanelSpec, flamePanelSpec);
        for (const Analysis* analysis : analyses()) {
            const TablePanel* panel = analysis->panel;
            if (panel && !isListed(specs, *panel) && !isListed(placed, *panel))
                specs.push_back(panel->id == flame.id ? flame : tablesPanelSpec(*panel));
        }

        specs.insert(specs.end(), placed.begin(), placed.end());
        return specs;
    }();
    return all;
}

} // namespace tickscope
