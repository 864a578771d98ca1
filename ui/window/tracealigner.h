#pragma once

#include "workspace/session.h"

#include <QObject>

#include <optional>

namespace tickscope {

/// Shifts one trace so that an event of it coincides with an event of another. The user selects one after the other.
class TraceAligner : public QObject {
    Q_OBJECT

public:
    TraceAligner(Session& session, QObject* parent);

    static bool isPossible(const Session& session);

    /// Remembers what is selected. If a moment of another trace is remembered already, aligns this trace to that one.
    void takeSelectedMoment();

private:
    struct Moment {
        std::size_t trace = 0;
        /// On that trace's own clock.
        Nanos time = 0;
    };

    static std::optional<Moment> selectedMoment(const Session& session);
    void align(Moment fixed, Moment moving);

    Session& m_session;
    std::optional<Moment> m_firstMoment;
};

} // namespace tickscope
