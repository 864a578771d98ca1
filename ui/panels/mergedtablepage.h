#pragma once

#include "panels/lazypanel.h"
#include "panels/mergedtreesource.h"
#include "panels/tableview.h"

namespace tickscope {

/// One table of the merged tree. Its rows light their instances on the timeline, and lead to the longest.
class MergedTablePage : public LazyPanel {
    Q_OBJECT

public:
    /// Runs on another thread. The table's rows must be MergedRows.
    using Maker = std::function<Table(const MergedTreePointer&, const Progress&)>;

    /// With no maker, the page is empty.
    MergedTablePage(Session& session, MergedTreeSource& source, Maker make);

    TableView& view() { return *m_view; }
    void setMaker(Maker make);
    /// The name in a row of the table that is shown.
    std::string functionAt(std::uint32_t row) const;

private:
    void refresh() override;
    void recompute();
    void lightInstances(std::uint32_t row, bool goesToLongest);

    MergedTreeSource& m_source;
    Maker m_make;
    TableView* m_view;
    Job m_job;
};

} // namespace tickscope
