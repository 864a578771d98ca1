#pragma once

#include "analysis/events/eventlist.h"
#include "analysis/events/search.h"
#include "table/explanation.h"
#include "table/samplemarks.h"
#include "workspace/workspace.h"

#include <QObject>

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

namespace tickscope {

/// A scenario or one of its nodes, and perhaps one occurrence of it.
struct CallChoice {
    std::size_t trace = 0;
    CallPosition position;
    /// The call or occurrence on the timeline that led here.
    std::optional<Location> run;

    bool operator==(const CallChoice&) const = default;
};

/// The wake chain of the selected item, and the stages of its wait.
struct Chain {
    std::size_t trace = 0;
    std::vector<Location> steps;
    std::vector<Flow> arrows;
    std::vector<Explanation::Part> stages;
    std::optional<Explanation::Part> waker;
};

/// Everything that the user has pointed at. Views talk to this, and never to each other.
class SelectionModel : public QObject {
    Q_OBJECT

public:
    /// The range is on the shared axis. It is unset when the whole trace is meant.
    const std::optional<TimeRange>& range() const { return m_range; }
    const std::optional<Item>& item() const { return m_item; }
    const std::vector<RowReference>& rows() const { return m_rows; }
    const std::optional<EventReference>& currentEvent() const { return m_event; }
    const std::optional<CallChoice>& call() const { return m_call; }
    const std::shared_ptr<const SampleMarks>& sampleMarks() const { return m_sampleMarks; }
    const std::shared_ptr<const SearchResult>& searchResult() const { return m_searchResult; }
    const Chain& chain() const { return m_chain; }
    const std::optional<Nanos>& hover() const { return m_hover; }

    void setRange(std::optional<TimeRange> range);
    /// Also selects its row.
    void setItem(const std::optional<Item>& item);

    /// Drops the item, unless it is on one of them or is held.
    void setRows(std::vector<RowReference> rows);

    /// Keeps the item in any case.
    void setRowsBesideItem(std::vector<RowReference> rows);

    /// Keeps the item that is selected now, and so its explanation, while the user selects rows to arrange them.
    void setItemHeld(bool isHeld) { m_isItemHeld = isHeld; }
    bool isItemHeld() const { return m_item && m_isItemHeld; }
    void setEvent(std::optional<EventReference> event);
    void setCall(const std::optional<CallChoice>& call);
    void setSampleMarks(std::shared_ptr<const SampleMarks> sampleMarks);
    void setSearchResult(std::shared_ptr<const SearchResult> result);
    void setChain(Chain chain);
    void setHover(std::optional<Nanos> time);
    void clear();

    /// Which of the marked samples the selected item is, if it is one.
    std::optional<std::size_t> placeInSampleMarks() const;

    /// Which step of the wake chain the selected item is, if it is one.
    std::optional<std::size_t> placeInChain() const;

signals:
    void rangeChanged();
    void itemChanged();
    void rowsChanged();
    void eventChanged();
    void callChanged();
    void sampleMarksChanged();
    void searchResultChanged();
    void chainChanged();
    void hoverChanged();
    /// Asks the timeline to bring a row, or a level of it, into view.
    void revealRequested(tickscope::RowReference row, std::uint32_t depth);

private:
    template <typename Value>
    void change(Value& member, Value value, void (SelectionModel::*changed)())
    {
        if (member == value)
            return;
        member = std::move(value);
        emit(this->*changed)();
    }

    std::optional<TimeRange> m_range;
    std::optional<Item> m_item;
    bool m_isItemHeld = false;
    std::vector<RowReference> m_rows;
    std::optional<EventReference> m_event;
    std::optional<CallChoice> m_call;
    std::shared_ptr<const SampleMarks> m_sampleMarks;
    std::shared_ptr<const SearchResult> m_searchResult;
    Chain m_chain;
    std::optional<Nanos> m_hover;
};

} // namespace tickscope
