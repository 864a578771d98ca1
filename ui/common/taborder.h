#pragma once

class QWidget;

namespace tickscope {

/// Where Tab goes from the widget that has the keyboard: on through the window as it is laid out. Qt's own chain
/// follows the order in which widgets were made, and loops within a panel that passes its focus on to a child.
/// Null if nothing takes the keyboard.
QWidget* nextTabStop(const QWidget& window, bool isForward);

} // namespace tickscope
