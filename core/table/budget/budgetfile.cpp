#include "base/errors.h"
#include "base/suggest.h"
#include "base/text.h"
#include "table/budget/budget.h"

#include <fmt/format.h>
#include <toml++/toml.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <sstream>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace tickscope {

namespace {

constexpr std::int64_t budgetVersion = 1;

class BudgetReader {
public:
    BudgetReader(std::string path, Analyses known)
        : m_path(std::move(path))
        , m_known(known)
    {
    }

    Budget read(std::string_view text) const
    {
        const toml::table file = parse(text);

        // A later version may have keys that this one lacks, so it is refused before the keys are checked.
        const auto version = file["version"].value_exact<std::int64_t>();
        if (version > budgetVersion) {
            const std::string message =
                fmt::format("version {} needs a newer Tickscope; this one reads version {}", *version, budgetVersion);
            refuse(*file.get("version"), message);
        }
        checkKeys(file, {"version", "budget"});
        if (version != budgetVersion)
            refuse(file, "the file must begin with: version = 1");

        const toml::array* rules = file["budget"].as_array();
        if (!rules || !rules->is_array_of_tables())
            refuse(file, "there is no rule; each begins with [[budget]]");

        Budget budget{m_path};
        for (const toml::node& rule : *rules)
            budget.rules.push_back(readRule(*rule.as_table()));
        return budget;
    }

private:
    [[noreturn]] void refuse(const toml::node& node, std::string_view message) const
    {
        const auto line = std::max(1U, node.source().begin.line);
        throw UsageError(fmt::format("{}:{}: {}", m_path, line, message));
    }

    toml::table parse(std::string_view text) const
    {
        try {
            return toml::parse(text);
        } catch (const toml::parse_error& error) {
            throw UsageError(fmt::format("{}:{}: {}", m_path, error.source().begin.line, error.description()));
        }
    }

    void checkKeys(const toml::table& table, const std::vector<std::string>& valid) const
    {
        for (const auto& [key, value] : table) {
            if (std::ranges::count(valid, key.str()) == 0)
                refuse(value, fmt::format("there is no key '{}'{}", key.str(), suggestNearest(key.str(), valid)));
        }
    }

    BudgetRule::Word readWord(const toml::table& rule, std::string_view key) const
    {
        const auto* text = rule[key].as_string();
        if (!text)
            refuse(rule, fmt::format("the rule needs: {} = \"NAME\"", key));
        return {text->get(), text->source().begin.line};
    }

    std::optional<double> readLimit(const toml::table& rule, std::string_view key) const
    {
        const toml::node* node = rule.get(key);
        if (!node)
            return std::nullopt;

        const auto value = node->is_number() ? node->value<double>() : std::nullopt;
        if (!value || !std::isfinite(*value))
            refuse(*node, fmt::format("{} takes a number, in the column's unit", key));
        return value;
    }

    /// Checks the names against every column that the table can have, so that a misspelling shows with any trace.
    void checkColumns(const BudgetRule& rule) const
    {
        Table table{.name = rule.table.text, .columns = rule.analysis->columns};
        for (const TableColumn& column : rule.analysis->columns)
            table.columns.push_back({column.heading(TimeUnit::Ticks), {}, column.unit, column.role});
        table.columns.push_back(sourceColumn);

        findBudgetColumn(table, rule.column, ColumnUse::Figure, m_path);
        for (const auto& [column, glob] : rule.where)
            findBudgetColumn(table, column, ColumnUse::Key, m_path);
    }

    const Analysis& findTable(const std::string& name, const toml::node& node) const
    {
        std::vector<std::string> names;
        for (const Analysis* analysis : m_known) {
            if (analysis->name == name)
                return *analysis;
            names.emplace_back(analysis->name);
        }
        refuse(node, fmt::format("there is no table '{}'{}", name, suggestNearest(name, names)));
    }

    std::string readGlob(std::string_view column, const toml::node& glob) const
    {
        if (const auto* text = glob.as_string())
            return text->get();
        if (const auto* number = glob.as_integer())
            return std::to_string(number->get());
        refuse(glob, fmt::format("where.{} takes a text or a whole number", column));
    }

    void readWhere(const toml::node& where, BudgetRule& rule) const
    {
        if (!where.is_table())
            refuse(where,
                   "where takes columns with globs: { name = \"irq28:*\" }; a filter on events is options.where");

        for (const auto& [column, glob] : *where.as_table()) {
            const BudgetRule::Word name{std::string(column.str()), glob.source().begin.line};
            rule.where.emplace_back(name, readGlob(name.text, glob));
        }
    }

    /// As the command line would have it.
    std::string readOptionValue(const OptionSpec& option, const toml::node& value) const
    {
        if (const auto* list = value.as_array()) {
            std::vector<std::string> items;
            for (const toml::node& item : *list)
                items.push_back(readOptionValue(option, item));
            const std::string separator(1, option.isRepeatable() ? option.separator() : ',');
            return fmt::format("{}", fmt::join(items, separator));
        }

        if (const auto* text = value.as_string())
            return text->get();
        if (const auto* truth = value.as_boolean())
            return truth->get() ? "true" : "false";
        if (const auto* integer = value.as_integer())
            return std::to_string(integer->get());
        if (const auto* real = value.as_floating_point())
            return fmt::to_string(real->get());
        refuse(value, fmt::format("options.{} takes a text, a number, true, false or a list", option.name));
    }

    Options readOptions(const toml::node& node, const Analysis& analysis) const
    {
        if (!node.is_table())
            refuse(node, R"(options takes the table's own: { begin = "dma_submit", end = "dma_done" })");

        std::vector<std::string> names;
        for (const OptionSpec* option : analysis.options)
            names.emplace_back(option->name);
        checkKeys(*node.as_table(), names);

        Options options;
        for (const OptionSpec* option : analysis.options) {
            const toml::node* value = node.as_table()->get(option->name);
            const std::string text = value ? readOptionValue(*option, *value) : "";
            try {
                options.set(*option, text);
            } catch (const UsageError& error) {
                refuse(*value, error.what());
            }
        }
        return options;
    }

    BudgetRule readRule(const toml::table& entry) const
    {
        checkKeys(entry, {"table", "options", "where", "column", "max", "min", "max_increase_pct", "optional"});
        BudgetRule rule{.table = readWord(entry, "table"),
                        .column = readWord(entry, "column"),
                        .max = readLimit(entry, "max"),
                        .min = readLimit(entry, "min"),
                        .maxIncreasePercent = readLimit(entry, "max_increase_pct"),
                        .isOptional = entry["optional"].value_or(false)};
        rule.analysis = &findTable(rule.table.text, *entry.get("table"));

        if (!rule.max && !rule.min && !rule.maxIncreasePercent)
            refuse(entry, "the rule needs max, min or max_increase_pct");
        if (const toml::node* optional = entry.get("optional"); optional && !optional->is_boolean())
            refuse(*optional, "optional takes true or false");

        if (const toml::node* options = entry.get("options"))
            rule.options = readOptions(*options, *rule.analysis);
        if (const toml::node* where = entry.get("where"))
            readWhere(*where, rule);
        checkColumns(rule);
        return rule;
    }

    std::string m_path;
    Analyses m_known;
};

} // namespace

Budget parseBudget(std::string_view text, const std::string& path, Analyses known)
{
    return BudgetReader(path, known).read(text);
}

std::string ruleText(const Analysis& table, const Options& options, std::string_view column, double max)
{
    toml::table own;
    own.is_inline(true);
    for (const OptionSpec* option : table.options) {
        if (options.text(*option).empty())
            continue;
        toml::array items;
        for (const std::string_view item : options.list(*option))
            items.push_back(validUtf8(item));
        if (option->isRepeatable() && items.size() > 1)
            own.insert(option->name, std::move(items));
        else
            own.insert(option->name, validUtf8(options.text(*option)));
    }

    std::ostringstream written;
    written << toml::toml_formatter(own);
    return fmt::format("[[budget]]\ntable = \"{}\"\noptions = {}\ncolumn = \"{}\"\nmax = {}\n", table.name,
                       written.str(), column, max);
}

std::string budgetText(std::string_view rules)
{
    return fmt::format("version = {}\n\n{}", budgetVersion, rules);
}

} // namespace tickscope
