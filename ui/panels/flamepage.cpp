#include "panels/flamepage.h"

#include "analysis/profile/pathtables.h"
#include "common/filedialogs.h"
#include "common/strings.h"
#include "common/theme.h"
#include "export/tableformats.h"

#include <QClipboard>
#include <QComboBox>
#include <QGuiApplication>
#include <QLabel>
#include <QLineEdit>
#include <QMenu>
#include <QToolBar>
#include <QVBoxLayout>

#include <fmt/format.h>

namespace tickscope {

FlamePage::FlamePage(Session& session, MergedTreeSource& source)
    : m_session(session)
    , m_source(source)
    , m_graph(new FlameGraphView)
    , m_search(new QLineEdit)
    , m_matched(new QLabel)
    , m_basis(new QComboBox)
    , m_footer(new QLabel)
    , m_searchJob([this](const QString& cause) { m_matched->setText(cause); })
{
    m_footer->setObjectName("flame-figures");
    m_footer->setTextFormat(Qt::PlainText);
    m_footer->setContentsMargins(5, 2, 5, 2);
    m_footer->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);

    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addWidget(makeTools());
    layout->addWidget(m_graph, 1);
    layout->addWidget(m_footer);
    setFocusProxy(m_graph);

    connect(&source, &MergedTreeSource::changed, this, &FlamePage::showTree);
    connect(&source, &MergedTreeSource::becameStale, this, [this] {
        m_isStale = true;
        updateFooter();
    });
    connect(m_graph, &FlameGraphView::pointedAtChanged, this, &FlamePage::updateFooter);
    connect(m_graph, &FlameGraphView::instancesWanted, this, &FlamePage::goToInstances);
    connect(m_graph, &FlameGraphView::menuWanted, this, &FlamePage::openMenu);
}

QToolBar* FlamePage::makeTools()
{
    m_search->setObjectName("flame-search");
    m_search->setPlaceholderText("Search");
    m_search->setAccessibleName("Search the flame graph");
    m_search->setToolTip("Light up the functions with this in their name. Enter goes to the next");
    m_search->setClearButtonEnabled(true);
    m_search->setFixedWidth(fontMetrics().averageCharWidth() * 22);
    connect(m_search, &QLineEdit::textChanged, this, &FlamePage::search);
    connect(m_search, &QLineEdit::returnPressed, this, &FlamePage::goToNextMatch);

    // These are in the order of ChangeBasis.
    m_basis->addItems({"Change in total", "Change per second", "Change each time"});
    m_basis->setAccessibleName("What the colours compare");
    connect(m_basis, &QComboBox::currentIndexChanged, this,
            [this](int index) { m_graph->setBasis(ChangeBasis(index)); });
    connect(m_basis, &QComboBox::activated, this, [this] { m_isBasisChosen = true; });

    m_matched->setObjectName("flame-matched");
    m_matched->setTextFormat(Qt::PlainText);
    m_matched->setContentsMargins(6, 0, 6, 0);

    auto* tools = new QToolBar;
    tools->setIconSize({16, 16});
    tools->addAction(themedIcon("fit"), "Zoom out fully (Home)", this, [this] { m_graph->zoomTo(MergedTree::root); });
    tools->addAction(themedIcon("export"), "Export the flame graph as SVG…", this, &FlamePage::exportPicture);
    tools->addWidget(m_search);
    m_basisAction = tools->addWidget(m_basis);
    m_basisAction->setVisible(false);
    tools->addWidget(m_matched);
    return tools;
}

void FlamePage::showTree()
{
    const FlameLook& look = m_source.look();
    m_isStale = false;
    QString whyEmpty = m_source.caption();
    if (look.tree)
        whyEmpty = "There are no " + toDisplayText(look.tree->countedThings()) + " in this range.";
    m_graph->setLook(look, whyEmpty);

    // The tables compare sums in the same way.
    m_basisAction->setVisible(look.changes != nullptr);
    if (look.changes && !m_isBasisChosen)
        m_basis->setCurrentIndex(int(look.changes->differInLength() ? ChangeBasis::PerSecond : ChangeBasis::Total));
    search();
}

void FlamePage::search()
{
    const MergedTreePointer tree = m_graph->look().tree;
    if (!tree || m_search->text().isEmpty()) {
        m_searchJob.cancel();
        m_graph->setMatches(nullptr);
        m_matched->setText(toDisplayText(m_graph->look().legend()));
        return;
    }

    const auto work = [tree, text = m_search->text().toStdString()](Progress&) {
        return std::make_shared<const FlameMatches>(*tree, text);
    };
    m_searchJob.start(work, [this, tree](const std::shared_ptr<const FlameMatches>& matches) {
        m_graph->setMatches(matches);
        m_matched->setText(toDisplayText(matches->describe(*tree)));
    });
}

void FlamePage::goToNextMatch()
{
    const auto matches = m_graph->look().matches;
    if (!matches || matches->nodes.empty())
        return;
    const auto place = std::size_t(std::ranges::find(matches->nodes, m_graph->current()) - matches->nodes.begin());
    m_graph->reveal(matches->nodes[place + 1 < matches->nodes.size() ? place + 1 : 0]);
}

QString FlamePage::footerText() const
{
    const FlameLook& look = m_graph->look();
    if (m_isStale)
        return "Working…";
    if (!look.tree)
        return {};
    if (m_graph->pointedAt() != MergedTree::root)
        return toDisplayText(look.describe(m_graph->pointedAt()));

    QStringList parts{m_source.caption()};
    if (m_session.workspace.baseline() && !look.changes)
        parts << "The baseline has nothing like it.";
    parts << toDisplayText(look.tree->note);
    if (look.tree->isTimed())
        parts << toDisplayText(clockCaveat(*look.tree->trace));
    parts << "Click to zoom, double-click to go to its instances";
    return joinedWithDots(parts);
}

void FlamePage::updateFooter()
{
    m_footer->setText(footerText());
    m_graph->setAccessibleDescription(m_footer->text());
}

void FlamePage::goToInstances(std::uint32_t node)
{
    const std::vector<std::string_view> path = m_graph->look().tree->pathOf(node);
    m_source.lightInstances({{path.begin(), path.end()}}, true);
}

void FlamePage::openMenu(QPoint position)
{
    const std::uint32_t node = m_graph->current();
    const std::string name = m_graph->look().tree->nameOf(node);
    auto* menu = new QMenu(this);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    connect(&m_source, &MergedTreeSource::changed, menu, &QMenu::close);

    menu->addAction("&Go to its instances\tEnter", this, [this, node] { goToInstances(node); });
    if (node != MergedTree::root) {
        menu->addAction("Callers and c&allees", this, [this, name] { emit neighboursWanted(name); });
        menu->addAction("&Copy its name", this,
                        [name] { QGuiApplication::clipboard()->setText(QString::fromStdString(name)); });
    }
    menu->addAction("&Zoom to it\tSpace", this, [this, node] { m_graph->zoomTo(node); });
    menu->addAction("Zoom &out fully\tHome", this, [this] { m_graph->zoomTo(MergedTree::root); });
    menu->addSeparator();
    menu->addAction("Export as &SVG…", this, &FlamePage::exportPicture);
    menu->addAction("Export the &folded stacks…", this, &FlamePage::exportCsv);
    menu->popup(position);
}

void FlamePage::exportPicture()
{
    const FlameLook look = m_graph->look();
    if (!look.tree || m_isStale)
        return;
    const std::string title = fmt::format("{}: {}. {}", PlacedTrace{look.tree->trace}.name(),
                                          look.tree->countedThings(), m_source.caption().toStdString());
    const auto write = [look, title](Output& output, const Progress&) { output.write(flameSvg(look, title)); };
    askWhereToSave(this, "Export the flame graph", m_session.suggestName("flame"), {"SVG (*.svg)"},
                   [this, write](const QString& path) { m_session.save(path, write); });
}

void FlamePage::exportCsv()
{
    const MergedTreePointer tree = m_graph->look().tree;
    if (!tree || m_isStale)
        return;
    const auto save = [this, tree](const QString& path) {
        m_session.save(path, [tree, isCsv = path.endsWith(".csv")](Output& output, const Progress& progress) {
            if (isCsv)
                writeCsv(foldedTable(tree), output, {}, progress);
            else
                writeFolded(foldedTable(tree), output, progress);
        });
    };
    askWhereToSave(this, "Export the folded stacks", m_session.suggestName("stacks"),
                   {"Folded stacks (*.folded)", "CSV (*.csv)"}, save);
}

} // namespace tickscope
