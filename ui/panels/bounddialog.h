#pragma once

#include "workspace/session.h"

class QWidget;

namespace tickscope {

/// Asks for the deadline or the limit of one name, as `option` has it. `suggestion` stands in the field if it is given.
void askForBound(QWidget* parent, Session& session, const OptionSpec& option, const std::string& name,
                 const std::string& suggestion = {});
/// The same for the selected item's deadline, once its name is found.
void askForDeadlineOfItem(QWidget* parent, Session& session);

} // namespace tickscope
