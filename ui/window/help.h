#pragma once

class QMenuBar;
class QWidget;

namespace tickscope {

/// Lists the mouse's gestures, and every key that the menus have.
void showKeys(QWidget* parent, const QMenuBar& menus);
void showRecordingHelp(QWidget* parent);
void showAbout(QWidget* parent);

} // namespace tickscope
