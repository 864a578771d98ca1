#pragma once

#include "workspace/session.h"

class QWidget;

namespace tickscope {

/// A control that keeps one of the workspace's options, built from its OptionSpec.
QWidget* makeOptionEditor(Session& session, const OptionSpec& option);

/// That control after its label, for a toolbar.
QWidget* makeLabelledEditor(Session& session, const OptionSpec& option);

} // namespace tickscope
