#include "panels/tablespanel.h"

#include "analysis/calls/scenarios.h"
#include "catalog/tables.h"
#include "common/strings.h"
#include "panels/analysispanel.h"
#include "panels/scenarioinspector.h"

#include <QObject>
#include <QTabWidget>

#include <algorithm>
#include <vector>

namespace tickscope {

namespace {

std::vector<const Analysis*> tablesOf(const TablePanel& panel)
{
    std::vector<const Analysis*> tables;
    for (const Analysis* analysis : analyses()) {
        if (analysis->panel && analysis->panel->id == panel.id)
            tables.push_back(analysis);
    }
    return tables;
}

bool anyHasData(Analyses tables, const Workspace& workspace)
{
    return std::ranges::any_of(tables,
                               [&](const Analysis* analysis) { return analysis->isOfferedForAny(workspace.traces()); });
}

/// What stands beside the table in place of the usual charts. Null for most tables.
QWidget* makeInspector(Session& session, const Analysis& analysis)
{
    return &analysis == &scenariosAnalysis ? new ScenarioInspector(session) : nullptr;
}

void showTabsWithData(QTabWidget& tabs, Analyses tables, const Workspace& workspace)
{
    // A panel that the user opens though it has no data says in each table what to record.
    const bool showsAll = !anyHasData(tables, workspace);
    const kernel::Profile& profile = sharedProfile(workspace.traces());
    for (std::size_t tab = 0; tab < tables.size(); ++tab) {
        const Analysis& table = *tables[tab];
        tabs.setTabText(int(tab), toDisplayText(profile.inOwnWords(std::string(table.title))));
        tabs.setTabToolTip(int(tab), toDisplayText(profile.inOwnWords(std::string(table.help))));
        tabs.setTabVisible(int(tab), showsAll || table.isOfferedForAny(workspace.traces()));
    }
}

QWidget* makeTabs(Session& session, const std::vector<const Analysis*>& tables)
{
    auto* tabs = new QTabWidget;
    tabs->setDocumentMode(true);
    tabs->setTabBarAutoHide(true);
    for (const Analysis* analysis : tables)
        tabs->addTab(new AnalysisPanel(session, *analysis, makeInspector(session, *analysis)), {});

    const auto update = [tabs, tables, &session] { showTabsWithData(*tabs, tables, session.workspace); };
    QObject::connect(&session.workspace, &Workspace::tracesChanged, tabs, update);
    update();
    return tabs;
}

} // namespace

PanelSpec tablesPanelSpec(const TablePanel& panel)
{
    const std::vector<const Analysis*> tables = tablesOf(panel);
    return {
        .id = panel.id,
        .title = panel.title,
        .rtosTitle = panel.rtosTitle,
        .make = [tables](Session& session) { return makeTabs(session, tables); },
        .hasData = [tables](const Workspace& workspace) { return anyHasData(tables, workspace); },
        .leadsFor = panel.leadsFor,
    };
}

} // namespace tickscope
