#pragma once

#include "workspace/workspace.h"

#include <QObject>
#include <QString>

#include <algorithm>
#include <cstdint>
#include <set>
#include <string>
#include <vector>

namespace tickscope {

/// Which rows the user wants to see, and in what order.
class RowArrangement : public QObject {
    Q_OBJECT

public:
    enum class Order : std::uint8_t { Time, Pid, Name };

    struct State {
        Order order = Order::Time;
        /// A row must have one of its words in its name, or in an earlier name.
        QString filter;
        bool hidesEmptyRows = false;
        std::vector<RowReference> pinned;
        std::set<RowReference> hidden;
        /// If there are any, only these are shown.
        std::set<RowReference> isolated;
        /// The keys of the lines that are not as they start: those that are folded, the CPUs that are unfolded, and the
        /// call stacks that are shown at full depth.
        std::set<std::string> toggled;

        /// The rows that are involved in what was last shown, which stand together above the others.
        std::vector<RowReference> cast;

        /// The one of them that needs room for the names of its stages.
        std::optional<RowReference> staged;
    };

    const State& state() const { return m_state; }

    template <typename Change>
    void edit(Change change)
    {
        change(m_state);
        emit changed();
    }

    void togglePin(RowReference row);
    /// Puts a pinned row at another's place.
    void movePinned(RowReference row, std::size_t place);
    void toggle(const std::string& key);
    void showAll();
    void dismissCast();

    /// How far the timeline is scrolled, in pixels. It says so here, so that a step back can return there.
    int scroll = 0;

signals:
    void changed();
    void scrollRequested(int pixels);

private:
    State m_state;
};

} // namespace tickscope
