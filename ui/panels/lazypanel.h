#pragma once

#include "workspace/session.h"

#include <QShowEvent>
#include <QWidget>

namespace tickscope {

/// A panel that works only while it can be seen.
class LazyPanel : public QWidget {
    Q_OBJECT

public:
    explicit LazyPanel(Session& session, QWidget* parent = nullptr)
        : QWidget(parent)
        , m_session(session)
    {
    }

protected:
    Session& session() const { return m_session; }

    /// Calls refresh() once, as soon as the panel is visible and the signals of this moment have all been sent.
    void invalidate();
    virtual void refresh() = 0;

    /// Fills the panel with one widget.
    void setContent(QWidget* content);
    void showEvent(QShowEvent* event) override;

private:
    void refreshIfStale();

    Session& m_session;
    bool m_isStale = true;
};

} // namespace tickscope
