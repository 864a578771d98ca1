#pragma once

#include "analysis/events/eventtypes.h"
#include "workspace/session.h"

#include <QWidget>

#include <memory>
#include <optional>
#include <string>

namespace tickscope {

using CatalogPointer = std::shared_ptr<const TypeCatalog>;

/// Both take the filter of the Events panel along, as they are about the events that the user is looking at.
Question plotOf(const Session& session, std::string_view event, std::string_view field, std::string_view by = {});

/// Unset if no name suggests a partner for the event.
std::optional<Question> likelyPairOf(const Session& session, const TypeCatalog& catalog, std::string_view event);

/// Each starts from that event, or with an empty name from a likely one.
void askForPlot(QWidget* parent, Session& session, const CatalogPointer& catalog, const std::string& event);
void askForPair(QWidget* parent, Session& session, const CatalogPointer& catalog, const std::string& event);

} // namespace tickscope
