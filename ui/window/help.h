#pragma once

class QMenuBar;
class QString;
class QWidget;

namespace tickscope {

/// Lists the mouse's gestures, and every key that the menus have.
void showKeys(QWidget* parent, const QMenuBar& menus);
/// A text as it is, in a fixed font.
void showSource(QWidget* parent, const QString& title, const QString& text);
void showAbout(QWidget* parent);

} // namespace tickscope
