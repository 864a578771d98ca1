#include "panels/eventtypelist.h"

#include "base/pattern.h"
#include "common/strings.h"

#include <QHeaderView>
#include <QKeyEvent>

#include <fmt/format.h>

namespace tickscope {

namespace {

constexpr int nameColumn = 0;
constexpr int countColumn = 1;

} // namespace

std::set<std::string> tickedTypes(const TypeCatalog& catalog, const Options& options)
{
    std::set<std::string> ticked;
    for (const std::string_view name : options.list(eventOption)) {
        const std::string glob(name);
        if (catalog.find(name)) {
            ticked.insert(glob);
            continue;
        }
        for (const TypeSample& type : catalog.types) {
            if (matchesGlob(glob, type.name))
                ticked.insert(type.name);
        }
    }
    return ticked;
}

EventTypeModel::EventTypeModel(Session& session, QObject* parent)
    : QAbstractTableModel(parent)
    , m_session(session)
    , m_catalogJob(session.messages.noticeOfFailure("The types of event were not read"))
    , m_countJob(session.messages.noticeOfFailure("The types of event were not counted"))
{
    const auto recount = [this] {
        m_hasCounts = false;
        update();
    };
    connect(&session.workspace, &Workspace::tracesAboutToChange, this, &EventTypeModel::forget);
    connect(&session.workspace, &Workspace::tracesChanged, this, &EventTypeModel::update);
    connect(&session.workspace, &Workspace::offsetsChanged, this, recount);
    connect(&session.selection, &SelectionModel::rangeChanged, this, recount);
    connect(&session.workspace, &Workspace::optionChanged, this, &EventTypeModel::followOption);
}

void EventTypeModel::setWanted(bool isWanted)
{
    m_isWanted = isWanted;
    update();
}

void EventTypeModel::forget()
{
    m_catalogJob.cancel();
    m_countJob.cancel();
    beginResetModel();
    m_catalog = std::make_shared<const TypeCatalog>();
    m_counts.clear();
    m_hasCatalog = false;
    m_hasCounts = false;
    endResetModel();
}

void EventTypeModel::update()
{
    if (!m_isWanted || m_hasCounts)
        return;

    const TraceScope scope{m_session.workspace.traces(), m_session.selection.range()};
    if (m_hasCatalog) {
        const auto count = [catalog = m_catalog, scope](Progress&) { return countTypes(*catalog, scope); };
        m_countJob.start(count, [this](std::vector<std::size_t> counts) {
            m_counts = std::move(counts);
            m_hasCounts = true;
            if (rowCount() > 0)
                emit dataChanged(index(0, countColumn), index(rowCount() - 1, countColumn));
        });
        return;
    }

    const auto read = [scope](Progress& progress) {
        return std::make_shared<const TypeCatalog>(catalogueTypes(scope.traces, progress));
    };
    m_catalogJob.start(read, [this](std::shared_ptr<const TypeCatalog> catalog) {
        beginResetModel();
        m_catalog = std::move(catalog);
        m_hasCatalog = true;
        endResetModel();
        followOption();
        update();
    });
}

void EventTypeModel::followOption()
{
    m_ticked = tickedTypes(*m_catalog, m_session.workspace.options());
    if (rowCount() > 0)
        emit dataChanged(index(0, nameColumn), index(rowCount() - 1, nameColumn));
}

int EventTypeModel::rowCount(const QModelIndex& parent) const
{
    return parent.isValid() ? 0 : int(m_catalog->types.size());
}

int EventTypeModel::columnCount(const QModelIndex& parent) const
{
    return parent.isValid() ? 0 : countColumn + 1;
}

QVariant EventTypeModel::data(const QModelIndex& index, int role) const
{
    const auto row = std::size_t(index.row());
    const TypeSample& type = m_catalog->types[row];
    if (role == Qt::ToolTipRole) {
        QStringList fields;
        for (const TypeSample::Field& field : type.fields)
            fields << toDisplayText(excerpt(field.name));
        return plainTip(toDisplayText(excerpt(type.name)) + ": "
                        + (fields.isEmpty() ? "no fields" : fields.join(", ")));
    }

    if (index.column() == nameColumn && role == Qt::DisplayRole)
        return toDisplayText(excerpt(type.name));
    if (index.column() == nameColumn && role == Qt::CheckStateRole)
        return m_ticked.contains(type.name) ? Qt::Checked : Qt::Unchecked;
    if (index.column() == countColumn && role == Qt::DisplayRole && row < m_counts.size())
        return countText(m_counts[row]);
    if (index.column() == countColumn && role == Qt::TextAlignmentRole)
        return QVariant::fromValue(Qt::AlignRight | Qt::AlignVCenter);
    return {};
}

bool EventTypeModel::setData(const QModelIndex& index, const QVariant& value, int role)
{
    if (role != Qt::CheckStateRole)
        return false;

    std::set<std::string> ticked = m_ticked;
    const std::string& name = m_catalog->types[std::size_t(index.row())].name;
    if (value.toInt() == Qt::Checked)
        ticked.insert(name);
    else
        ticked.erase(name);
    m_session.workspace.setOption(eventOption, fmt::format("{}", fmt::join(ticked, "\n")));
    return true;
}

/// The view toggles a whole row, so the box is not checkable by itself.
Qt::ItemFlags EventTypeModel::flags(const QModelIndex&) const
{
    return Qt::ItemIsEnabled | Qt::ItemIsSelectable;
}

EventTypeList::EventTypeList(Session& session, QWidget* parent)
    : QTableView(parent)
    , m_model(new EventTypeModel(session, this))
{
    setObjectName("event-types");
    setAccessibleName("Types of event. With none ticked, all are listed");
    setModel(m_model);
    setFrameShape(NoFrame);
    setShowGrid(false);
    setWordWrap(false);
    setTextElideMode(Qt::ElideMiddle);
    setTabKeyNavigation(false);
    setSelectionBehavior(SelectRows);
    setSelectionMode(SingleSelection);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    verticalHeader()->hide();
    verticalHeader()->setMinimumSectionSize(1);
    verticalHeader()->setDefaultSectionSize(fontMetrics().height() + 4);
    horizontalHeader()->hide();
    horizontalHeader()->setSectionResizeMode(nameColumn, QHeaderView::Stretch);
    horizontalHeader()->setSectionResizeMode(countColumn, QHeaderView::ResizeToContents);
    connect(this, &QTableView::clicked, this, [this](const QModelIndex& index) { toggle(index.row()); });
}

void EventTypeList::toggle(int row)
{
    const QModelIndex name = m_model->index(row, nameColumn);
    const bool isTicked = name.data(Qt::CheckStateRole).toInt() == Qt::Checked;
    m_model->setData(name, isTicked ? Qt::Unchecked : Qt::Checked, Qt::CheckStateRole);
}

void EventTypeList::keyPressEvent(QKeyEvent* event)
{
    const bool toggles = event->key() == Qt::Key_Space || event->key() == Qt::Key_Return;
    if (toggles && currentIndex().isValid())
        toggle(currentIndex().row());
    else
        QTableView::keyPressEvent(event);
}

void EventTypeList::showEvent(QShowEvent* event)
{
    QTableView::showEvent(event);
    m_model->setWanted(true);
}

void EventTypeList::hideEvent(QHideEvent* event)
{
    QTableView::hideEvent(event);
    m_model->setWanted(false);
}

} // namespace tickscope
