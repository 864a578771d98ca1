#include "panels/mergedtablepage.h"

#include "analysis/profile/treecolumns.h"
#include "analysis/profile/treetables.h"

namespace tickscope {

MergedTablePage::MergedTablePage(Session& session, MergedTreeSource& source, Maker make)
    : LazyPanel(session)
    , m_source(source)
    , m_make(std::move(make))
    , m_view(new TableView(session))
    , m_job([this](const QString& cause) { m_view->setTable(nullptr, cause); })
{
    setContent(m_view);
    connect(&source, &MergedTreeSource::becameStale, this, [this] {
        m_job.cancel();
        m_view->markStale();
    });
    connect(&source, &MergedTreeSource::changed, this, &MergedTablePage::recompute);
    connect(m_view, &TableView::rowChosen, this, [this](std::uint32_t row) { lightInstances(row, false); });
    connect(m_view, &TableView::rowActivated, this, [this](std::uint32_t row) { lightInstances(row, true); });
}

void MergedTablePage::setMaker(Maker make)
{
    m_make = std::move(make);
    recompute();
}

void MergedTablePage::recompute()
{
    m_job.cancel();
    if (m_source.look().tree)
        m_view->markStale();
    else
        m_view->setTable(nullptr, m_source.caption());
    invalidate();
}

void MergedTablePage::refresh()
{
    const MergedTreePointer tree = m_source.look().tree;
    const QString caption = m_source.caption();
    if (!tree || !m_make) {
        m_view->setTable(nullptr, caption);
        return;
    }
    const auto work = [tree, make = m_make](Progress& progress) { return Job::share(make(tree, progress)); };
    m_job.start(work, [this, caption](const TablePointer& table) { m_view->setTable(table, caption); });
}

std::string MergedTablePage::functionAt(std::uint32_t row) const
{
    const Table& table = *m_view->table();
    return std::get<std::string>(table.row(row)[table.indexOf(treecolumn::functionColumn)]);
}

void MergedTablePage::lightInstances(std::uint32_t row, bool goesToLongest)
{
    const auto& rows = dynamic_cast<const MergedRows&>(*m_view->table()->rows);
    m_source.lightInstances(rows.patternOf(row), goesToLongest);
}

} // namespace tickscope
