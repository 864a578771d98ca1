#pragma once

#include "panels/csvexporter.h"
#include "panels/flameview.h"
#include "panels/mergedtreesource.h"

class QComboBox;
class QLabel;
class QLineEdit;
class QToolBar;

namespace tickscope {

/// The flame graph with its search, its exports, and a line that has the figures of the frame that is pointed at.
class FlamePage : public QWidget, public CsvExporter {
    Q_OBJECT

public:
    FlamePage(Session& session, MergedTreeSource& source);

    /// The window's command for a table exports the folded stacks.
    void exportCsv() override;

signals:
    void neighboursWanted(const std::string& function);

private:
    QToolBar* makeTools();
    void showTree();
    void search();
    void goToNextMatch();
    QString footerText() const;
    void updateFooter();
    void goToInstances(std::uint32_t node);
    void openMenu(QPoint position);
    void exportPicture();

    Session& m_session;
    MergedTreeSource& m_source;
    FlameGraphView* m_graph;
    QLineEdit* m_search;
    QLabel* m_matched;
    QComboBox* m_basis;
    QAction* m_basisAction = nullptr;
    QLabel* m_footer;
    bool m_isStale = true;
    bool m_isBasisChosen = false;
    Job m_searchJob;
};

} // namespace tickscope
