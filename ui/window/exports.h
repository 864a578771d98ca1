#pragma once

#include "workspace/session.h"

#include <functional>

#include <QWidget>

namespace tickscope {

class Timeline;

/// Each asks where to save, and then does so in the background.
void saveView(Timeline& timeline, Session& session, const std::function<void()>& saved = {});
void saveSelectionAsTrace(QWidget* parent, Session& session);
void exportTimeline(Timeline& timeline, Session& session);
void exportReport(Timeline& timeline, Session& session);

} // namespace tickscope
