#include "common/strings.h"
#include "timeline/timeline.h"
#include "window/menus/menus.h"
#include "window/menus/settingchoices.h"
#include "workspace/settings.h"

#include <QAction>
#include <QMenu>

#include <algorithm>
#include <array>

namespace tickscope {

namespace {

using Order = RowArrangement::Order;
using State = RowArrangement::State;

constexpr const char* hideEmptyRowsSetting = "hideEmptyRows";

void togglePins(const WindowParts& parts)
{
    for (const RowReference row : parts.session.selection.rows())
        parts.session.rows.togglePin(row);
}

void movePinnedRow(Session& session, int step)
{
    const RowReference row = session.selection.rows().back();
    const auto& pinned = session.rows.state().pinned;
    const auto place = std::ranges::find(pinned, row) - pinned.begin();
    session.rows.movePinned(row, std::size_t(place + step));
}

void hideSelectedRows(const WindowParts& parts)
{
    Session& session = parts.session;
    const auto& selected = session.selection.rows();
    session.rows.edit([&](State& state) {
        state.hidden.insert(selected.begin(), selected.end());
        const auto isHidden = [&](RowReference row) { return state.hidden.contains(row); };
        std::erase_if(state.pinned, isHidden);
        std::erase_if(state.cast, isHidden);
    });
    session.selection.setRows({});
    emit session.messages.status(counted(session.rows.state().hidden.size(), "row") + " hidden; U shows all");
}

void isolateSelectedRows(const WindowParts& parts)
{
    const auto& selected = parts.session.selection.rows();
    parts.session.rows.edit([&](State& state) { state.isolated = {selected.begin(), selected.end()}; });
    emit parts.session.messages.status("Isolated; U shows all rows");
}

void toggleEmptyRows(const WindowParts& parts)
{
    RowArrangement& rows = parts.session.rows;
    rows.edit([](State& state) { state.hidesEmptyRows = !state.hidesEmptyRows; });
    Settings().setValue(hideEmptyRowsSetting, rows.state().hidesEmptyRows);
}

/// Returns the order that the settings hold.
Order fillOrderMenu(QMenu& menu, RowArrangement& rows)
{
    struct Choice {
        const char* label;
        const char* storedValue;
        Order order;
    };
    constexpr std::array all{
        Choice{"&Time", "time", Order::Time},
        Choice{"&Pid", "pid", Order::Pid},
        Choice{"&Name", "name", Order::Name},
    };

    auto* choices = new SettingChoices(menu, "rowOrder");
    Order stored = Order::Time;
    for (const Choice& choice : all) {
        const Order order = choice.order;
        QAction* action = choices->add(choice.label, choice.storedValue);
        if (action->isChecked())
            stored = order;
        QObject::connect(action, &QAction::triggered, &rows,
                         [&rows, order] { rows.edit([order](State& state) { state.order = order; }); });
        QObject::connect(&rows, &RowArrangement::changed, action, [&rows, action, order] {
            if (rows.state().order == order)
                action->setChecked(true);
        });
    }
    return stored;
}

} // namespace

/// The toolbar, which has the field, carries it out.
const ActionSpec filterRowsAction{
    .label = "&Filter rows",
    .keys = {"/"},
};

const ActionSpec rowAboveAction{
    .label = "Select the row &above",
    .keys = {"Up"},
    .run = [](const WindowParts& parts) { parts.timeline.selectNeighbour(-1); },
};

const ActionSpec rowBelowAction{
    .label = "Select the row &below",
    .keys = {"Down"},
    .run = [](const WindowParts& parts) { parts.timeline.selectNeighbour(1); },
};

const ActionSpec foldAction{
    .label = "Fol&d or unfold",
    .keys = {"C"},
    .isEnabled = hasSelectedRow,
    .run = [](const WindowParts& parts) { parts.timeline.foldSelected(); },
};

const ActionSpec pinAction{
    .label = "&Pin or unpin",
    .keys = {"P"},
    .isEnabled = hasSelectedRow,
    .run = togglePins,
};

const ActionSpec moveUpAction{
    .label = "Move pinned row &up",
    .keys = {"Alt+Up"},
    .isEnabled = hasSelectedRow,
    .run = [](const WindowParts& parts) { movePinnedRow(parts.session, -1); },
};

const ActionSpec moveDownAction{
    .label = "Move pinned row do&wn",
    .keys = {"Alt+Down"},
    .isEnabled = hasSelectedRow,
    .run = [](const WindowParts& parts) { movePinnedRow(parts.session, 1); },
};

const ActionSpec hideAction{
    .label = "&Hide",
    .keys = {"H"},
    .isEnabled = hasSelectedRow,
    .run = hideSelectedRows,
};

const ActionSpec isolateAction{
    .label = "&Isolate",
    .keys = {"I"},
    .isEnabled = hasSelectedRow,
    .run = isolateSelectedRows,
};

const ActionSpec showAllRowsAction{
    .label = "&Show all rows",
    .keys = {"U"},
    .run = [](const WindowParts& parts) { parts.session.rows.showAll(); },
};

const ActionSpec hideEmptyRowsAction{
    .label = "Hide rows with &nothing in view",
    .keys = {"E"},
    .run = toggleEmptyRows,
};

void fillRowsMenu(QMenu& menu, Commands& commands)
{
    commands.add(menu, filterRowsAction);
    commands.add(menu, rowAboveAction);
    commands.add(menu, rowBelowAction);
    commands.add(menu, foldAction);
    menu.addSeparator();

    commands.add(menu, pinAction);
    commands.add(menu, moveUpAction);
    commands.add(menu, moveDownAction);
    commands.add(menu, hideAction);
    commands.add(menu, isolateAction);
    commands.add(menu, showAllRowsAction);
    menu.addSeparator();

    RowArrangement& rows = commands.parts().session.rows;
    QAction* hidesEmpty = commands.add(menu, hideEmptyRowsAction);
    hidesEmpty->setCheckable(true);
    QObject::connect(&rows, &RowArrangement::changed, hidesEmpty,
                     [&rows, hidesEmpty] { hidesEmpty->setChecked(rows.state().hidesEmptyRows); });
    const Order storedOrder = fillOrderMenu(*menu.addMenu("&Order by"), rows);

    rows.edit([storedOrder](State& state) {
        state.hidesEmptyRows = Settings().value(hideEmptyRowsSetting).toBool();
        state.order = storedOrder;
    });
}

} // namespace tickscope
