#include "common/strings.h"
#include "panels/registry.h"
#include "support/suite.h"

#include <QObject>
#include <QStringList>
#include <QTest>

namespace tickscope {

class TestPanelRegistry : public QObject {
    Q_OBJECT

private slots:
    void theIdsThatSavedLayoutsKnowStayInTheirOrder()
    {
        const QStringList known{"Processes", "CPU power", "Interrupts", "Wakeups",  "Components", "Transitions",
                                "Frames",    "Scenarios", "Events",     "Problems", "Bookmarks",  "Details"};
        QStringList ids;
        for (const PanelSpec& spec : panelSpecs())
            ids << toDisplayText(spec.id);
        QCOMPARE(ids.removeDuplicates(), 0);

        ids.removeIf([&](const QString& id) { return !known.contains(id); });
        QCOMPARE(ids, known);
    }
};

const Suite<TestPanelRegistry> panelRegistrySuite("panelregistry");

} // namespace tickscope

#include "tst_panelregistry.moc"
