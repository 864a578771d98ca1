#pragma once

#include "workspace/session.h"

#include <QWidget>

#include <cstdint>
#include <functional>
#include <string_view>

namespace tickscope {

/// Where a panel is until the user moves it. Both areas are under the timeline.
enum class DockArea : std::uint8_t {
    /// On the left, where one panel is in front of the others.
    Tabs,
    /// To the right of the tabs, and always in sight.
    Side,
};

/// The window raises this panel when the user makes a plot or a pair.
constexpr std::string_view questionsPanelId = "Plots and pairs";

/// All that the window knows of a panel. The panel's own file defines it, and registry.cpp lists it.
struct PanelSpec {
    /// Saved layouts know the panel by this, so it must not change.
    std::string_view id;
    std::string_view title;
    /// Where the title would mean nothing in an RTOS.
    std::string_view rtosTitle;
    DockArea area = DockArea::Tabs;

    /// Called when the panel is first shown.
    std::function<QWidget*(Session&)> make;

    /// A panel appears by itself if it has data. This is asked whenever the traces change.
    std::function<bool(const Workspace&)> hasData = [](const Workspace& workspace) { return !workspace.isEmpty(); };

    /// A further signal on which `hasData` is asked, if there is one.
    void (Workspace::*dataChanged)() = nullptr;

    /// Whether such a trace opens with this panel in front, and not the first. Null for never.
    bool (*leadsFor)(const Trace&) = nullptr;
};

} // namespace tickscope
