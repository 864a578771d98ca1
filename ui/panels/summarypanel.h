#pragma once

#include "panels/csvexporter.h"
#include "panels/lazypanel.h"
#include "table/compare.h"
#include "table/findings.h"

#include <QTimer>

class QGridLayout;
class QLabel;
class QScrollArea;

namespace tickscope {

/// What deserves a look in the selection, as sentences that each lead there. In a comparison, the largest changes
/// come first.
class SummaryPanel : public LazyPanel, public CsvExporter {
    Q_OBJECT

public:
    explicit SummaryPanel(Session& session);

    /// Does nothing while the findings are not up to date.
    void exportCsv() override;

protected:
    void changeEvent(QEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    struct Result {
        Findings findings;
        TablePointer table;

        /// Unset if there is no baseline.
        std::optional<LargestChanges> changes;
        QString caption;
    };

    void recompute();
    void refresh() override;
    void showRemark(const QString& text);
    void render();
    void addHeading(const QString& text);
    void addLine(const QString& kind, const QColor& colour, const std::string& sentence, std::function<void()> show);
    void showFinding(const Finding& finding);
    void showChange(const LargeChange& change);
    void copy();

    QScrollArea* m_scroller;
    QGridLayout* m_lines = nullptr;
    QLabel* m_footer;
    std::optional<Result> m_result;
    bool m_isUpToDate = false;
    QTimer m_staleTimer;
    Job m_job;
};

} // namespace tickscope
