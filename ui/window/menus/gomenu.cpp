#include "analysis/rhythm/bounds.h"
#include "panels/bounddialog.h"
#include "window/dialogs.h"
#include "window/menus/menus.h"
#include "window/searchbar.h"
#include "window/tracealigner.h"
#include "workspace/navigation.h"

#include <QAction>
#include <QMainWindow>
#include <QMenu>

namespace tickscope {

namespace {

bool isOnCounter(const Session& session)
{
    const auto& rows = session.selection.rows();
    if (rows.empty())
        return false;
    const std::vector<Row>& own = session.workspace.traces()[rows.back().trace].trace->rows;
    return rows.back().row < own.size() && own[rows.back().row].counter;
}

bool mayHaveDeadline(const Session& session)
{
    const auto& item = session.selection.item();
    const auto row = item ? item->row() : std::nullopt;
    return row && item->location.range.length() > 0 && !session.workspace.row(*row).counter
        && session.workspace.row(*row).kind != rowkind::thread;
}

void askForLimit(const WindowParts& parts)
{
    Session& session = parts.session;
    askForBound(&parts.window, session, limitOption, session.workspace.row(session.selection.rows().back()).name);
}

} // namespace

const ActionSpec deadlineAction{
    .label = "Set a &deadline…",
    .isEnabled = mayHaveDeadline,
    .run = [](const WindowParts& parts) { askForDeadlineOfItem(&parts.window, parts.session); },
};

const ActionSpec limitAction{
    .label = "Set a l&imit…",
    .isEnabled = isOnCounter,
    .run = askForLimit,
};

const ActionSpec nextHighlightAction{
    .label = "&Next highlight",
    .keys = {"N"},
    .run = [](const WindowParts& parts) { stepThroughHighlights(parts.session, true); },
};

const ActionSpec previousHighlightAction{
    .label = "&Previous highlight",
    .keys = {"Shift+N"},
    .run = [](const WindowParts& parts) { stepThroughHighlights(parts.session, false); },
};

const ActionSpec nextOccurrenceAction{
    .label = "Next lit &occurrence",
    .keys = {"]"},
    .run = [](const WindowParts& parts) { stepThroughSampleMarks(parts.session, true); },
};

const ActionSpec previousOccurrenceAction{
    .label = "Previous lit occurrence",
    .keys = {"["},
    .run = [](const WindowParts& parts) { stepThroughSampleMarks(parts.session, false); },
};

const ActionSpec nextOnRowAction{
    .label = "Next on the &row",
    .keys = {"."},
    .run = [](const WindowParts& parts) { stepAlongRow(parts.session, true); },
};

const ActionSpec previousOnRowAction{
    .label = "Previous on the row",
    .keys = {","},
    .run = [](const WindowParts& parts) { stepAlongRow(parts.session, false); },
};

const ActionSpec toWakerAction{
    .label = "To the &waker",
    .keys = {"K"},
    .run = [](const WindowParts& parts) { stepAlongChain(parts.session, true); },
};

const ActionSpec fromWakerAction{
    .label = "Back along the wake chain",
    .keys = {"J"},
    .run = [](const WindowParts& parts) { stepAlongChain(parts.session, false); },
};

const ActionSpec worstWaitAction{
    .label = "Explain the &worst wait",
    .keys = {"L"},
    .run = [](const WindowParts& parts) { goToWorstWait(parts.session); },
};

const ActionSpec findAction{
    .label = "&Find…",
    .keys = {"Ctrl+F"},
    .run = [](const WindowParts& parts) { parts.search.begin(); },
};

const ActionSpec nextMatchAction{
    .label = "Next &match",
    .keys = {"F3"},
    .run = [](const WindowParts& parts) { stepThroughSearchHits(parts.session, true); },
};

const ActionSpec previousMatchAction{
    .label = "Previous match",
    .keys = {"Shift+F3"},
    .run = [](const WindowParts& parts) { stepThroughSearchHits(parts.session, false); },
};

const ActionSpec goToTimeAction{
    .label = "Go to a &time…",
    .keys = {"Ctrl+G"},
    .run = [](const WindowParts& parts) { askForTime(&parts.window, parts.session); },
};

const ActionSpec backAction{
    .label = "B&ack",
    .keys = {"Alt+Left"},
    .run = [](const WindowParts& parts) { parts.session.viewport.goBack(); },
};

const ActionSpec bookmarkAction{
    .label = "Add a &bookmark…",
    .keys = {"B"},
    .run = [](const WindowParts& parts) { askForBookmark(&parts.window, parts.session); },
};

/// A TraceAligner carries it out, as the first of its two steps must be remembered.
const ActionSpec alignTracesAction{
    .label = "Al&ign two traces by this event",
    .keys = {"T"},
    .isEnabled = TraceAligner::isPossible,
};

void fillGoMenu(QMenu& menu, Commands& commands)
{
    commands.add(menu, nextHighlightAction);
    commands.add(menu, previousHighlightAction);
    commands.add(menu, nextOccurrenceAction);
    commands.add(menu, previousOccurrenceAction);
    commands.add(menu, nextOnRowAction);
    commands.add(menu, previousOnRowAction);
    commands.add(menu, toWakerAction);
    commands.add(menu, fromWakerAction);
    commands.add(menu, worstWaitAction);
    menu.addSeparator();

    commands.add(menu, findAction);
    commands.add(menu, nextMatchAction);
    commands.add(menu, previousMatchAction);
    commands.add(menu, goToTimeAction);
    commands.add(menu, backAction);
    menu.addSeparator();

    commands.add(menu, deadlineAction);
    commands.add(menu, limitAction);
    commands.add(menu, bookmarkAction);
    const QAction* align = commands.add(menu, alignTracesAction);
    auto* aligner = new TraceAligner(commands.parts().session, &commands);
    QObject::connect(align, &QAction::triggered, aligner, &TraceAligner::takeSelectedMoment);
}

} // namespace tickscope
