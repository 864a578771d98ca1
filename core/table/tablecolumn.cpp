#include "table/tablecolumn.h"

namespace tickscope {

std::string TableColumn::heading(TimeUnit timeUnit) const
{
    if (timeUnit == TimeUnit::Ticks && isTime())
        return name.substr(0, name.rfind('_')) + "_ticks";
    return name;
}

TableColumns joined(TableColumns columns, const TableColumns& more)
{
    columns.insert(columns.end(), more.begin(), more.end());
    return columns;
}

} // namespace tickscope
