#pragma once

#include "analysis/events/eventtypes.h"
#include "workspace/session.h"

#include <QAbstractTableModel>
#include <QTableView>

#include <memory>
#include <set>
#include <string>
#include <vector>

namespace tickscope {

/// The types that the option `event` chooses, with its globs expanded.
std::set<std::string> tickedTypes(const TypeCatalog& catalog, const Options& options);

/// The types of event, with their counts in the selection. A tick adds one to the option `event`.
class EventTypeModel : public QAbstractTableModel {
    Q_OBJECT

public:
    EventTypeModel(Session& session, QObject* parent);

    /// Empty until it has been read.
    const std::shared_ptr<const TypeCatalog>& catalog() const { return m_catalog; }

    /// Nothing is read or counted while it is not wanted.
    void setWanted(bool isWanted);

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    bool setData(const QModelIndex& index, const QVariant& value, int role) override;
    Qt::ItemFlags flags(const QModelIndex& index) const override;

private:
    void forget();
    void update();
    void followOption();

    Session& m_session;
    bool m_isWanted = false;
    bool m_hasCatalog = false;
    bool m_hasCounts = false;
    std::shared_ptr<const TypeCatalog> m_catalog = std::make_shared<const TypeCatalog>();
    std::vector<std::size_t> m_counts;
    std::set<std::string> m_ticked;
    Job m_catalogJob;
    Job m_countJob;
};

class EventTypeList : public QTableView {
    Q_OBJECT

public:
    explicit EventTypeList(Session& session, QWidget* parent = nullptr);

    const std::shared_ptr<const TypeCatalog>& catalog() const { return m_model->catalog(); }

protected:
    void showEvent(QShowEvent* event) override;
    void hideEvent(QHideEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    void toggle(int row);

    EventTypeModel* m_model;
};

} // namespace tickscope
