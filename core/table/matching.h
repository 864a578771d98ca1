#pragma once

#include "table/keyedrows.h"

#include <cmath>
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

    /// The rows with one key, on either side or on both. Each side's first stands for them.
    struct Match {
        std::optional<std::uint32_t> before;
        std::optional<std::uint32_t> after;

        bool isOnBothSides() const { return before && after; }

        /// Of the later side, if that has any.
        std::size_t firstRow() const { return after ? *after : before.value_or(0); }
    };

    /// One figure of one match. The first two are indexes.
    struct Change {
        std::size_t match = 0;
        std::size_t metric = 0;
        std::optional<double> before;
        std::optional<double> after;

        bool hasValue() const { return before || after; }
        std::optional<double> delta() const { return before && after ? std::optional(*after - *before) : std::nullopt; }

        /// Unset for a rise from 0, and where a side has no figure.
        std::optional<double> percent() const;
    };

    /// Throws UsageError if the two cannot be compared.
    Matching(Table beforeTable, Table afterTable);

    Change changeOf(std::size_t match, std::size_t metric) const
    {
        const auto valueIn = [&](const std::vector<double>& values, std::optional<std::uint32_t> row) {
            const bool hasValue = row && !std::isnan(values[*row * metrics.size() + metric]);
            return hasValue ? std::optional(values[*row * metrics.size() + metric]) : std::nullopt;
        };
        return {match, metric, valueIn(m_beforeValues, matches[match].before),
                valueIn(m_afterValues, matches[match].after)};
    }

    /// Whether any of its figures differs between the sides.
    bool hasChanged(std::size_t match) const;

    std::string keyOf(const Match& match) const;

    /// "CPU 3, C-state 0" for the key "3/0".
    std::string readableKeyOf(const Match& match) const;

    /// From 0 to 1: the change against the largest value of its metric. It is 0 where a side did not record it.
    double sizeOf(const Change& change) const
    {
        const bool isKnown = !matches[change.match].isOnBothSides() || change.delta();
        const double size = std::abs(change.after.value_or(0) - change.before.value_or(0));
        return isKnown && size > 0 ? size / metrics[change.metric].scale : 0;
    }

    /// Leads to the later side. Of what is gone, only a scenario can still be shown, which its shape names in any
    /// trace.
    Link linkOf(const Match& match) const;

    Table before;
    Table after;
    std::vector<Metric> metrics;

    /// In the order of their keys.
    std::vector<Match> matches;

    /// How many of all the matches' figures have a value on either side.
    std::size_t figureCount = 0;

private:
    void matchRows();
    KeyedRows readSide(bool isAfter, NameTable& keys);
    void findScales();

    KeyRule m_rule;

    /// For each row of a side, the value of each metric, which is not a number where there is none. The first row of a
    /// key has those of all its rows.
    std::vector<double> m_beforeValues;
    std::vector<double> m_afterValues;
};

/// The range's length, or else the time that the table stands for.
Nanos lengthOf(const Table& table);

/// Whether the lengths are more than 1 % apart.
bool differInLength(const Table& before, const Table& after);

/// Whether the column is a sum and the sides differ in length, so that only its rate can be compared.
bool needsRate(const Table& before, const Table& after, const TableColumn& column);

/// How much time the table stands for; on a clock without a unit, in thousand millions of ticks.
std::optional<double> secondsOf(const Table& table);

/// What a table of compareSideBySide() was made from.
const Matching& matchingOf(const Table& sideBySide);

} // namespace tickscope
