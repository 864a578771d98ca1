#pragma once

#include "workspace/session.h"

#include <QAction>
#include <QEvent>
#include <QToolBar>
#include <QWidget>

class QLineEdit;

namespace tickscope {

class Commands;

/// The commonest commands, the highlights' threshold, the clock rate and the filter of rows.
class MainToolBar : public QToolBar {
    Q_OBJECT

public:
    MainToolBar(Session& session, const Commands& commands, QWidget* parent);

signals:
    /// The user is done with a field, and the keys should reach the timeline again.
    void editingEnded();

protected:
    bool event(QEvent* event) override;

private:
    void addButtons(const Commands& commands);
    void addRowFilter(const Commands& commands);

    /// Replaces the fields of options with those that the open traces have a use for.
    void showOptions();

    /// Null if the user has given no rate and the trace needs none.
    QWidget* makeClockRateEditor(const Trace& trace);

    Session& m_session;
    QLineEdit* m_filter;
    QAction* m_optionsEnd = nullptr;
    QAction* m_threshold = nullptr;
    QAction* m_clockRate = nullptr;
};

} // namespace tickscope
