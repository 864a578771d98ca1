#pragma once

#include "workspace/session.h"

#include <QEvent>
#include <QTimer>
#include <QToolBar>
#include <QWidget>

#include <optional>

class QCheckBox;
class QLabel;
class QLineEdit;

namespace tickscope {

/// Searches the events as the user types.
class SearchBar : public QToolBar {
    Q_OBJECT

public:
    explicit SearchBar(Session& session, QWidget* parent = nullptr);

    void begin();

signals:
    void ended();

protected:
    bool event(QEvent* event) override;

private:
    void addControls();
    void scheduleSearch();
    void search();
    void step(bool isForward);
    void end();

    Session& m_session;
    QLineEdit* m_pattern;
    QCheckBox* m_isExpression;
    QLabel* m_count;
    QTimer m_delay;

    /// Set if a step was asked for while the search ran: true for forward.
    std::optional<bool> m_pendingStep;
    Job m_job;
};

} // namespace tickscope
