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
        /// The keys of the lines that are folded, or of the call stacks that are shown at full depth.
        std::set<std::string> toggled;
    };

    const State& state() const { return m_state; }

    template <typename Change>
    void edit(Change change)
    {
        change(m_state);
        emit changed();
    }

    bool isPinned(RowReference row) const { return std::ranges::count(m_state.pinned, row) > 0; }
    void togglePin(RowReference row);
    /// Puts a pinned row at another's place.
    void movePinned(RowReference row, std::size_t place);
    void toggle(const std::string& key);
    void showAll();

signals:
    void changed();

private:
    State m_state;
};

} // namespace tickscope
