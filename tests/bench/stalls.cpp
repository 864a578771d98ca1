#include "bench/bench.h"
#include "catalog/tables.h"
#include "common/strings.h"
#include "panels/registry.h"
#include "timeline/timeline.h"
#include "window/mainwindow.h"

#include <QElapsedTimer>
#include <QEventLoop>
#include <QHeaderView>
#include <QLineEdit>
#include <QTabWidget>
#include <QTableView>
#include <QTimer>

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <string>

namespace tickscope {

namespace {

/// Works the whole window, and finds the longest time for which its event loop could not have answered a key.
class StallFinder {
public:
    StallFinder()
    {
        m_window.resize(1920, 1080);
        m_window.show();
        wait();
    }

    void play(const QString& path)
    {
        step("open", [&] { m_window.opener().open({path}, Opener::Mode::Replace); });
        filterRows();
        sortRows();
        foldRows();
        visitPanels();
        visitTables();
        step("pin", [this] { m_window.session().rows.togglePin({0, RowId(rowCount() - 1)}); });
        step("reload", [this] { m_window.opener().reload(); });
        fmt::print("stall_ms={:.1f} in={}\n", m_longest, m_stepOfLongest);
    }

private:
    /// Returns the longest gap between two turns of the loop, up to when all work is done and drawn.
    static double wait(const std::function<void()>& act = {})
    {
        constexpr int enoughQuietTurns = 20;
        QEventLoop loop;
        QElapsedTimer sinceTurn;
        double longest = 0;
        int quietTurns = 0;
        QTimer turns;
        turns.setTimerType(Qt::PreciseTimer);
        QObject::connect(&turns, &QTimer::timeout, &loop, [&] {
            longest = std::max(longest, double(sinceTurn.nsecsElapsed()) / 1e6);
            sinceTurn.start();
            quietTurns = Job::anyRunning() ? 0 : quietTurns + 1;
            if (quietTurns == enoughQuietTurns)
                loop.quit();
        });
        if (act)
            QTimer::singleShot(0, &loop, act);
        sinceTurn.start();
        turns.start(1);
        loop.exec();
        return longest;
    }

    void step(const std::string& name, const std::function<void()>& act)
    {
        const double stall = wait(act);
        fmt::print(stderr, "{:8.1f} ms  {}\n", stall, name);
        if (stall > m_longest) {
            m_longest = stall;
            m_stepOfLongest = name;
        }
    }

    std::size_t rowCount() { return m_window.session().workspace.traces().front().trace->rows.size(); }

    static QLineEdit* fieldOf(const QWidget& owner, const QString& accessibleName)
    {
        const auto fields = owner.findChildren<QLineEdit*>();
        const auto found = std::ranges::find(fields, accessibleName, &QLineEdit::accessibleName);
        return found == fields.end() ? nullptr : *found;
    }

    /// The second text of each is in most names, and the third in few.
    void typeInto(QLineEdit& field, const std::string& name)
    {
        for (const char* text : {"e", "1", "123", ""})
            step(name, [&] {
                field.setText(text);
                emit field.textEdited(text);
            });
    }

    void filterRows() { typeInto(*fieldOf(m_window, "Filter the timeline's rows"), "filter-rows"); }

    void sortRows()
    {
        using Order = RowArrangement::Order;
        for (const Order order : {Order::Name, Order::Pid, Order::Time})
            step("sort-rows", [&] { m_window.session().rows.edit([&](auto& state) { state.order = order; }); });
    }

    /// Folds and unfolds the first few lines that fold, which hold the most.
    void foldRows()
    {
        constexpr std::size_t mostFolded = 16;
        std::vector<std::string> keys;
        for (const RowLine& line : m_window.timeline().scene().layout.scrolling.lines()) {
            if (!line.foldKey.empty() && keys.size() < mostFolded)
                keys.push_back(line.foldKey);
        }
        for (const std::string& key : keys) {
            step("fold", [&] { m_window.session().rows.toggle(key); });
            step("unfold", [&] { m_window.session().rows.toggle(key); });
        }
    }

    void visitPanels()
    {
        for (const PanelSpec& panel : panelSpecs()) {
            if (panel.hasData(m_window.session().workspace))
                step("panel:" + std::string(panel.id), [&] { m_window.docks().raise(toDisplayText(panel.id)); });
        }
    }

    void visitTables()
    {
        for (const Analysis* analysis : analyses()) {
            if (!analysis->panel || !analysis->isOfferedForAny(m_window.session().workspace.traces()))
                continue;
            const std::string name(analysis->name);
            step("table:" + name, [&] { m_window.docks().raise(*analysis); });
            if (const auto* panel = m_window.findChild<QWidget*>(toDisplayText(name)))
                useTable(*panel, name);
        }
    }

    void useTable(const QWidget& panel, const std::string& name)
    {
        auto* rows = panel.findChild<QTableView*>();
        QLineEdit* filter = fieldOf(panel, "Filter the table");
        if (!rows || !filter)
            return;
        step("sort:" + name, [&] { emit rows->horizontalHeader()->sectionClicked(1); });
        typeInto(*filter, "filter:" + name);
        step("choose:" + name, [&] { rows->selectRow(0); });
        for (QTabWidget* charts : panel.findChildren<QTabWidget*>()) {
            for (int tab = 0; tab < charts->count(); ++tab)
                step("chart:" + name, [&] { charts->setCurrentIndex(tab); });
        }
    }

    MainWindow m_window;
    double m_longest = 0;
    std::string m_stepOfLongest;
};

} // namespace

void findStalls(const std::string& path)
{
    StallFinder().play(shownPath(path));
}

} // namespace tickscope
