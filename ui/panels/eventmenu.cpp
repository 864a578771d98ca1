#include "panels/eventmenu.h"

#include "common/strings.h"
#include "panels/eventtypelist.h"

#include <QMenu>

#include <fmt/format.h>

namespace tickscope {

namespace {

using Field = EventDetails::Field;

/// An ampersand in a trace's text would otherwise mark a shortcut.
QString labelText(std::string_view text)
{
    return toDisplayText(excerpt(text)).replace('&', "&&");
}

class EventMenu {
public:
    EventMenu(Session& session, CatalogPointer catalog, const EventDetails& event)
        : m_session(session)
        , m_catalog(std::move(catalog))
        , m_event(event)
    {
    }

    void addFilters(QMenu& menu, const Field& field) const
    {
        const std::string condition = equalityText(field.name, field.text, field.isNumber);
        addNarrowing(menu, "&Only these:  " + labelText(condition), condition);
        // Unlike !=, this keeps the events that lack the field.
        addNarrowing(menu, "&Not these", fmt::format("!({})", condition));
    }

    void addTypeFilters(QMenu& menu) const
    {
        std::set<std::string> others = tickedTypes(*m_catalog, m_session.workspace.options());
        // With none ticked, all are listed.
        if (others.empty()) {
            for (const TypeSample& type : m_catalog->types)
                others.insert(type.name);
        }
        others.erase(m_event.name);

        addChoiceOfEvents(menu, "&Only these:  " + labelText(m_event.name), m_event.name);
        if (!others.empty())
            addChoiceOfEvents(menu, "&Not these", fmt::format("{}", fmt::join(others, "\n")));
    }

    void addPlots(QMenu& menu, const Field& field) const
    {
        if (!field.isNumber)
            return;

        addQuestion(menu, "&Plot " + labelText(field.name), plotOf(m_session, m_event.name, field.name));
        QMenu& splits = *menu.addMenu("Plot it, &split by");
        for (const Field& other : m_event.fields) {
            if (other.name != field.name)
                addQuestion(splits, labelText(other.name), plotOf(m_session, m_event.name, field.name, other.name));
        }
        splits.addSeparator();
        if (m_event.cpu)
            addQuestion(splits, "the CPU", plotOf(m_session, m_event.name, field.name, commonName("cpu")));
        if (!m_event.task.empty())
            addQuestion(splits, "the task", plotOf(m_session, m_event.name, field.name, commonName("comm")));
    }

    void addAllFields(QMenu& menu) const
    {
        if (m_event.fields.empty())
            return;

        QMenu& fields = *menu.addMenu("&Fields");
        for (const Field& field : m_event.fields) {
            QMenu& own = *fields.addMenu(labelText(field.name + " = " + field.text));
            addFilters(own, field);
            addPlots(own, field);
        }
    }

    void addSpans(QMenu& menu) const
    {
        if (const auto pair = likelyPairOf(m_session, *m_catalog, m_event.name)) {
            const std::string_view key = pair->options.text(keyOption);
            const QString events =
                labelText(pair->options.text(beginOption)) + " → " + labelText(pair->options.text(endOption));
            addQuestion(menu, "&Make spans:  " + events + ", by " + (key.empty() ? "thread" : labelText(key)), *pair);
        }

        QWidget* panel = menu.parentWidget();
        menu.addAction("Make other sp&ans…", panel,
                       [panel, &session = m_session, catalog = m_catalog, name = m_event.name] {
                           askForPair(panel, session, catalog, name);
                       });
    }

    /// The short name, unless a field of the event's own hides it.
    std::string commonName(const std::string& name) const
    {
        return std::ranges::count(m_event.fields, name, &Field::name) > 0 ? "common_" + name : name;
    }

private:
    void addNarrowing(QMenu& menu, const QString& label, const std::string& condition) const
    {
        menu.addAction(label, &m_session, [&session = m_session, condition] {
            try {
                session.workspace.setOption(whereOption,
                                            narrowedFilter(session.workspace.options().text(whereOption), condition));
            } catch (const UsageError& error) {
                emit session.messages.notice(toDisplayText(error.what()));
            }
        });
    }

    void addChoiceOfEvents(QMenu& menu, const QString& label, const std::string& names) const
    {
        menu.addAction(label, &m_session,
                       [&session = m_session, names] { session.workspace.setOption(eventOption, names); });
    }

    void addQuestion(QMenu& menu, const QString& label, const Question& question) const
    {
        menu.addAction(label, &m_session, [&session = m_session, question] { session.ask(question); });
    }

    Session& m_session;
    CatalogPointer m_catalog;
    const EventDetails& m_event;
};

/// Other events' own fields may hide the common ones, so these have their long names.
std::optional<Field> fieldOf(const EventListView::Target& target)
{
    using Column = EventListView::Column;
    const EventDetails& event = target.event;
    if (target.field)
        return event.fields[*target.field];
    if (target.column == Column::Cpu && event.cpu)
        return Field{"common_cpu", std::to_string(*event.cpu), true};
    if (target.column == Column::Task && event.pid)
        return Field{"common_pid", std::to_string(*event.pid), true};
    if (target.column == Column::Task && !event.task.empty())
        return Field{"common_comm", event.task};
    if (target.column == Column::Flags && !event.flags.empty())
        return Field{"common_flags", event.flags};
    return std::nullopt;
}

} // namespace

void fillEventMenu(QMenu& menu, Session& session, const CatalogPointer& catalog, const EventListView::Target& target)
{
    const EventMenu entries(session, catalog, target.event);
    if (const auto field = fieldOf(target))
        entries.addFilters(menu, *field);
    else
        entries.addTypeFilters(menu);

    menu.addSeparator();
    if (target.field)
        entries.addPlots(menu, target.event.fields[*target.field]);
    entries.addSpans(menu);
    menu.addSeparator();
    entries.addAllFields(menu);
}

} // namespace tickscope
