#include "analysis/calls/shaper.h"
#include "analysis/profile/pathtables.h"
#include "analysis/profile/treetables.h"
#include "catalog/formats.h"
#include "common/strings.h"
#include "formats/format.h"
#include "panels/flamepage.h"
#include "panels/mergedtablepage.h"
#include "panels/optioneditor.h"
#include "panels/panelspec.h"

#include <QComboBox>
#include <QHBoxLayout>
#include <QLabel>
#include <QSplitter>
#include <QTabWidget>

namespace tickscope {

namespace {

struct WeightWords {
    const char* title;
    const char* optionValue;
};

/// These are in the order of Weight.
constexpr std::array<WeightWords, 3> weightWords{
    {{"Call time", "calls"}, {"Samples", "samples"}, {"Blocked time", "blocked"}}};

bool takesOption(const Workspace& workspace, const OptionSpec& option)
{
    return std::ranges::any_of(workspace.traces(), [&](const PlacedTrace& placed) {
        return std::ranges::count(findFormat(placed.trace->format)->options, &option) > 0;
    });
}

/// One merged tree, as a flame graph and as tables.
class FlamePanel : public QTabWidget {
public:
    explicit FlamePanel(Session& session)
        : m_session(session)
        , m_source(*new MergedTreeSource(session, this))
        , m_weight(new QComboBox)
        , m_ignoreNumbers(makeLabelledEditor(session, ignoreNumbersOption))
        , m_argument(makeLabelledEditor(session, groupByArgumentOption))
    {
        setDocumentMode(true);
        auto* graph = new FlamePage(session, m_source);
        addPage(graph, "Graph", "folded");
        const auto topDown = [](const MergedTreePointer& tree, const Progress&) { return topDownTable(tree); };
        addPage(new MergedTablePage(session, m_source, topDown), "Top-down", "merged-tree");
        addPage(new MergedTablePage(session, m_source, bottomUpTable), "Bottom-up", "bottom-up");
        addPage(makeFunctionsPage(), "Callers and callees", "profile");
        setCornerWidget(makeControls());

        connect(graph, &FlamePage::neighboursWanted, this, [this](const std::string& function) {
            chooseFunction(function);
            setCurrentWidget(m_functions->parentWidget());
        });
        connect(&m_source, &MergedTreeSource::changed, this, &FlamePanel::updateControls);
    }

protected:
    void showEvent(QShowEvent* event) override
    {
        QTabWidget::showEvent(event);
        m_source.setActive(true);
    }
    void hideEvent(QHideEvent*) override { m_source.setActive(false); }

private:
    /// A page goes by the name of the table that the command line has for it.
    void addPage(QWidget* page, const QString& title, const QString& table)
    {
        page->setObjectName(table);
        addTab(page, title);
    }

    QWidget* makeFunctionsPage()
    {
        const auto totals = [](const MergedTreePointer& tree, const Progress&) { return functionTotalsTable(tree); };
        m_functions = new MergedTablePage(m_session, m_source, totals);
        m_neighbours = new MergedTablePage(m_session, m_source, nullptr);
        m_neighbours->setObjectName("callers");

        m_subject->setTextFormat(Qt::PlainText);
        m_subject->setContentsMargins(6, 0, 0, 0);
        m_neighbours->view().addControl(m_subject);

        TableView& functions = m_functions->view();
        connect(&functions, &TableView::rowChosen, this,
                [this](std::uint32_t row) { chooseFunction(m_functions->functionAt(row)); });
        connect(&functions, &TableView::rowsShown, this, [this, &functions] {
            // The first function stands in while the user has chosen none.
            if (const auto first = functions.firstRow(); first && !m_isFunctionChosen)
                showNeighbours(m_functions->functionAt(*first));
        });
        connect(&m_session.workspace, &Workspace::tracesAboutToChange, this, [this] { m_isFunctionChosen = false; });

        // Sizes that are larger than any screen are shared out in proportion.
        constexpr int half = 100'000;
        auto* page = new QSplitter;
        page->setChildrenCollapsible(false);
        page->addWidget(m_functions);
        page->addWidget(m_neighbours);
        page->setSizes({half, half});
        page->setFocusProxy(m_functions);
        return page;
    }

    void chooseFunction(const std::string& function)
    {
        m_isFunctionChosen = true;
        showNeighbours(function);
    }

    void showNeighbours(const std::string& function)
    {
        const auto make = [function](const MergedTreePointer& tree, const Progress&) {
            return neighboursTable(tree, function);
        };
        m_neighbours->setMaker(make);
        constexpr int widthInCharacters = 30;
        m_subject->setText(fontMetrics().elidedText("of " + toDisplayText(excerpt(function)), Qt::ElideMiddle,
                                                    widthInCharacters * fontMetrics().averageCharWidth()));
    }

    QWidget* makeControls()
    {
        m_weight->setObjectName("flame-weight");
        m_weight->setAccessibleName("Weigh by");
        m_weight->setToolTip("What the width of a frame stands for (--weight)");
        m_weight->setSizeAdjustPolicy(QComboBox::AdjustToContents);
        connect(m_weight, &QComboBox::activated, this, [this] {
            m_session.workspace.setOption(weightOption, weightWords[m_weight->currentData().toUInt()].optionValue);
        });

        auto* controls = new QWidget;
        auto* layout = new QHBoxLayout(controls);
        layout->setContentsMargins(0, 0, 2, 0);
        layout->setSizeConstraint(QLayout::SetFixedSize);
        for (QWidget* control : {m_argument, m_ignoreNumbers, static_cast<QWidget*>(m_weight)})
            layout->addWidget(control);
        return controls;
    }

    void updateControls()
    {
        const MergedTreePointer& tree = m_source.look().tree;
        if (!tree)
            return;
        m_weight->clear();
        for (const Weight weight : availableWeights(m_session.workspace))
            m_weight->addItem(weightWords[std::size_t(weight)].title, uint(weight));
        m_weight->setCurrentIndex(m_weight->findData(uint(tree->weight)));
        m_ignoreNumbers->setVisible(tree->weight == Weight::Calls);
        m_argument->setVisible(takesOption(m_session.workspace, groupByArgumentOption));
    }

    Session& m_session;
    MergedTreeSource& m_source;
    QComboBox* m_weight;
    QWidget* m_ignoreNumbers;
    QWidget* m_argument;
    MergedTablePage* m_functions = nullptr;
    MergedTablePage* m_neighbours = nullptr;
    QLabel* m_subject = new QLabel;
    bool m_isFunctionChosen = false;
};

} // namespace

extern const PanelSpec flamePanelSpec{
    .id = flamePanel.id,
    .title = flamePanel.title,
    .make = [](Session& session) { return new FlamePanel(session); },
    .hasData = [](const Workspace& workspace) { return !availableWeights(workspace).empty(); },
    .leadsFor = [](const Trace& trace) { return hasWeight(trace, {Weight::Samples}); },
};

} // namespace tickscope
