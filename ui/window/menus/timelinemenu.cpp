#include "window/menus/menus.h"

#include <QAction>
#include <QMainWindow>
#include <QMenu>

namespace tickscope {

void showTimelineMenu(const Commands& commands, QPoint position)
{
    auto* menu = new QMenu(&commands.parts().window);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    const auto offer = [&](const ActionSpec& spec) {
        QAction* action = commands.action(spec);
        if (action->isEnabled())
            menu->addAction(action);
    };

    const Session& session = commands.parts().session;
    const auto& rows = session.selection.rows();
    const bool isOnThread = !rows.empty() && session.workspace.row(rows.back()).kind == rowkind::thread;
    if (isOnThread)
        offer(worstWaitAction);
    offer(deadlineAction);
    offer(limitAction);
    offer(zoomToSelectionAction);
    offer(bookmarkAction);
    offer(keepBaselineAction);
    offer(alignTracesAction);
    menu->addSeparator();

    offer(pinAction);
    offer(hideAction);
    offer(isolateAction);
    offer(showAllRowsAction);
    menu->popup(position);
}

} // namespace tickscope
