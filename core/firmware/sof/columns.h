#pragma once

#include "table/tablecolumn.h"

/// The columns of the table `sof` that its report reads too.
namespace tickscope::sof::column {

inline const TableColumn id{"comp_id", {"Id", "The pipeline and the component's number"}, Unit::Text, Role::Key};
inline const TableColumn name{"comp_name", {"Component", "Its widget, as the kernel log names it"}};
inline const TableColumn leastAverage{
    "cpu_avg_min_mcps",
    {"Least load (MCPS)", "The lowest of its windows' averages, in millions of cycles a second"},
    Unit::Real,
    Role::Least};
inline const TableColumn meanAverage{
    .name = "cpu_avg_mean_mcps",
    .words = {"Mean load (MCPS)", "The mean of its windows' averages, in millions of cycles a second"},
    .unit = Unit::Real,
    .role = Role::Mean,
    .isHeadline = true};
inline const TableColumn greatestAverage{
    "cpu_avg_max_mcps",
    {"Most load (MCPS)", "The highest of its windows' averages, in millions of cycles a second"},
    Unit::Real,
    Role::Greatest};
inline const TableColumn leastPeak{
    "cpu_peak_min_mcps", {"Lowest peak (MCPS)", "The lowest of its windows' peaks"}, Unit::Real, Role::Least};
inline const TableColumn meanPeak{
    "cpu_peak_mean_mcps", {"Mean peak (MCPS)", "The mean of its windows' peaks"}, Unit::Real, Role::Mean};
inline const TableColumn greatestPeak{.name = "cpu_peak_max_mcps",
                                      .words = {"Highest peak (MCPS)", "The highest of its windows' peaks"},
                                      .unit = Unit::Real,
                                      .role = Role::Greatest,
                                      .isHeadline = true};
inline const TableColumn peakRatio{
    "peak_to_avg_ratio", {"Peak to mean", "The highest peak, over the mean load"}, Unit::Real, Role::Unmergeable};
inline const TableColumn cyclesPerChunk{"module_cpc_cycles",
                                        {"CPC (cycles)", "The cycles per chunk to configure: 1.5 times the mean"},
                                        Unit::Count,
                                        Role::Unmergeable};

} // namespace tickscope::sof::column
