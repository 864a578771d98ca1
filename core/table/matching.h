#pragma once

#include "table/keyedrows.h"

#include <optional>
#include <string>
#include <vector>

namespace tickscope {

/// Two tables' rows and figures, paired up. Both forms of a comparison are made from it.
class Matching {
public:
    /// A column that both sides have, or its rate.
    struct Metric {
        /// If the sides' lengths differ, shares and rates come first, and sums, which grow with the length, last.
        enum class Rank : std::uint8_t { First, Middle, Last };

        std::string name;
        ColumnWords words;
        CellFormat format;
        std::size_t beforeColumn = 0;
        std::size_t afterColumn = 0;
        bool isPerSecond = false;
        bool isHeadline = false;
        Rank rank = Rank::First;

        /// The largest value on either side, which makes changes of different metrics comparable.
        double scale = 0;

        /// Empty if the value is unset.
        Cell cellOf(std::optional<double> value) const;
    };

    /// The rows with one key, on either side or on both.
    struct Match {
        std::string key;
        std::string readableKey;
        std::optional<KeyedRow> before;
        std::optional<KeyedRow> after;

        bool isOnBothSides() const { return before && after; }
    };

    /// One figure of one match. The first two are indexes.
    struct Change {
        std::size_t match = 0;
        std::size_t metric = 0;
        std::optional<double> before;
        std::optional<double> after;

        std::optional<double> delta() const { return before && after ? std::optional(*after - *before) : std::nullopt; }

        /// Unset for a rise from 0, and where a side has no figure.
        std::optional<double> percent() const;
    };

    /// Throws UsageError if the two cannot be compared.
    Matching(Table beforeTable, Table afterTable);

    /// From 0 to 1: the change against the largest value of its metric. It is 0 where a side did not record it.
    double sizeOf(const Change& change) const;

    /// Leads to the later side. Of what is gone, only a scenario can still be shown, which its shape names in any
    /// trace.
    Link linkOf(const Match& match) const;

    Table before;
    Table after;
    std::vector<Metric> metrics;

    /// In the order of their keys.
    std::vector<Match> matches;

    /// What did not change comes last. The rest go by their metric's rank, and then the largest first.
    std::vector<Change> changes;

private:
    void addChange(Change change);
};

/// The range's length, or else the time that the table stands for.
Nanos lengthOf(const Table& table);
bool differInLength(const Table& before, const Table& after);

} // namespace tickscope
