#pragma once

#include "base/progress.h"
#include "model/row.h"
#include "table/cell.h"

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace tickscope {

/// A scenario, or one of its nodes. A scenario's number is of one trace, and its shape holds in any.
struct CallPosition {
    std::uint64_t shape = 0;
    std::optional<std::uint32_t> node;

    bool operator==(const CallPosition&) const = default;
};

/// What a table's row stands for on the timeline. It is empty for a row that leads nowhere.
struct Link {
    std::optional<RowId> row;
    /// On the trace's own clock.
    std::optional<TimeRange> range;
    std::optional<std::uint32_t> depth;
    std::optional<CallPosition> position;
    /// Which of the open traces.
    std::size_t trace = 0;
};

/// What the values of a distribution are: durations, or a field's numbers.
struct SampleScale {
    /// A field's numbers are kept in thousandths.
    static constexpr std::int64_t partsOfNumber = 1000;

    TimeUnit time = TimeUnit::Nanoseconds;
    bool isNumber = false;

    static std::int64_t partsOf(double number);
    /// For people.
    std::string text(std::int64_t value) const;
    /// For the edge of a histogram's bin.
    std::string roundText(std::int64_t value) const;
};

/// The values that a row sums up, each with its place, in time order.
struct Distribution {
    struct Sample {
        std::int64_t value;
        Location location;
    };

    std::string title;
    SampleScale unit;
    std::vector<Sample> samples;
    std::size_t trace = 0;
    /// Lighting calls up dims every other call.
    bool isOfCalls = false;
    /// The name by which --deadline or --limit would know these samples. Empty where neither bears on them.
    std::string subject;
};

/// What a row's part of a stacked bar is, in the order in which the parts are stacked.
enum class BarPart : std::uint8_t { Active, Step, Other, Unknown };

/// The rows that one line of totals sums up.
struct TotalGroup {
    std::string name;

    /// The CPUs that they share. The total's percentage is of all these, and not of one as a row's is.
    std::size_t cpus = 1;

    auto operator<=>(const TotalGroup&) const = default;
};

/// A table's rows. Each is made when it is asked for, so a long list costs no more than its index. Any thread may ask.
/// A table's file overrides what its rows have to offer.
class TableRows {
public:
    virtual ~TableRows() = default;

    virtual std::size_t size() const = 0;

    /// One for each column.
    virtual Cells cells(std::size_t row) const = 0;

    virtual Link link(std::size_t) const { return {}; }

    virtual bool hasDistributions() const { return false; }
    virtual Distribution distribution(std::size_t, const Progress&) const { return {}; }

    /// What a row is known by in another recording, where its key columns will not do.
    virtual bool hasIdentities() const { return false; }
    virtual std::string identity(std::size_t) const { return {}; }

    /// Whether a row deserves the reader's eye, like a rare scenario.
    virtual bool isMarked(std::size_t) const { return false; }

    /// Asks for totals on screen. A row with no group counts in none.
    virtual bool hasTotals() const { return false; }
    virtual std::optional<TotalGroup> totalGroup(std::size_t) const { return std::nullopt; }

    /// For a table with a ChartLayout.
    virtual BarPart barPart(std::size_t) const { return BarPart::Step; }

    /// Replaces the text for people at a row and a column, where a cell's unit depends on its row.
    virtual std::optional<std::string> readableText(std::size_t, std::size_t) const { return std::nullopt; }
};

/// A base for rows that are each made of one item.
template <typename Item>
class ItemRows : public TableRows {
public:
    explicit ItemRows(std::vector<Item> items)
        : m_items(std::move(items))
    {
    }

    std::size_t size() const override { return m_items.size(); }

protected:
    const Item& item(std::size_t row) const { return m_items[row]; }

private:
    std::vector<Item> m_items;
};

/// Rows that are nothing but their cells.
class PlainRows : public ItemRows<Cells> {
public:
    using ItemRows::ItemRows;

    Cells cells(std::size_t row) const override { return item(row); }
};

} // namespace tickscope
