#pragma once

#include "table/tablecolumn.h"

namespace tickscope::treecolumn {

/// The columns of the tables of a merged tree. Which of the weights a table has depends on the tree.
inline const TableColumn depthColumn{"depth", {"Depth", "How many levels are above it"}, Unit::Id};
inline const TableColumn functionColumn{"function", {"Function", "Its name"}, Unit::Text, Role::Key};
inline const TableColumn relationColumn{
    "relation", {"Is its", "Whether it calls the function, or is called by it"}, Unit::Text, Role::Key};
inline const TableColumn shareColumn{
    "total_pct", {"Share", "Its total, as a share of everything"}, Unit::Percent, Role::Sum};
inline const TableColumn countColumn{
    "count", {"Count", "Its calls or blocks that have time in the range"}, Unit::Count, Role::Sum};
inline const TableColumn totalTime{
    "total_us", {"Total time", "Its time in the range, in which recursion counts once"}, Unit::Duration, Role::Sum};
inline const TableColumn ownTime{
    "self_us", {"Own time", "Its time, less that of what it called"}, Unit::Duration, Role::Sum};
inline const TableColumn totalCount{
    "total_samples", {"Samples", "The samples that have it anywhere in their stack"}, Unit::Count, Role::Sum};
inline const TableColumn ownCount{
    "self_samples", {"Own samples", "The samples that have it as their innermost frame"}, Unit::Count, Role::Sum};
inline const TableColumn totalCalls{
    "total_calls", {"Calls within", "Its calls, and all the calls beneath them"}, Unit::Count, Role::Sum};
inline const TableColumn ownCalls{"self_calls", {"Own calls", "Its own calls"}, Unit::Count, Role::Sum};

} // namespace tickscope::treecolumn
