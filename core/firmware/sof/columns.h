#pragma once

#include "table/tablecolumn.h"

/// The columns of the table `sof` that its report reads too.
namespace tickscope::sof::column {

inline const TableColumn id{"comp_id", Unit::Text, Role::Key};
inline const TableColumn name{"comp_name"};
inline const TableColumn leastAverage{"cpu_avg_min_mcps", Unit::Real, Role::Least};
inline const TableColumn meanAverage{"cpu_avg_mean_mcps", Unit::Real, Role::Mean};
inline const TableColumn greatestAverage{"cpu_avg_max_mcps", Unit::Real, Role::Greatest};
inline const TableColumn leastPeak{"cpu_peak_min_mcps", Unit::Real, Role::Least};
inline const TableColumn meanPeak{"cpu_peak_mean_mcps", Unit::Real, Role::Mean};
inline const TableColumn greatestPeak{"cpu_peak_max_mcps", Unit::Real, Role::Greatest};
inline const TableColumn peakRatio{"peak_to_avg_ratio", Unit::Real, Role::Unmergeable};
inline const TableColumn cyclesPerChunk{"module_cpc_cycles", Unit::Count, Role::Unmergeable};

} // namespace tickscope::sof::column
