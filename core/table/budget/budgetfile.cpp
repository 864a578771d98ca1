#include "base/text.h"
#include "io/input.h"
#include "table/budget/budget.h"

#include <fmt/format.h>
#include <toml++/toml.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace tickscope {

namespace {

constexpr std::int64_t budgetVersion = 1;
constexpr std::size_t largestFile = 1 << 20;

std::size_t editDistance(std::string_view a, std::string_view b)
{
    std::vector<std::size_t> costs(b.size() + 1);
    std::iota(costs.begin(), costs.end(), 0);
    for (const char c : a) {
        std::size_t diagonal = costs[0]++;
        for (std::size_t j = 1; j <= b.size(); ++j)
            diagonal =
                std::exchange(costs[j], std::min({costs[j] + 1, costs[j - 1] + 1, diagonal + (c == b[j - 1] ? 0 : 1)}));
    }

    return costs.back();
}

class BudgetReader {
public:
    explicit BudgetReader(std::string path)
        : m_path(std::move(path))
    {
    }

    Budget read() const
    {
        const toml::table file = parse();
        const auto version = file["version"].value_exact<std::int64_t>();
        if (version > budgetVersion)
            refuse(*file.get("version"), fmt::format("version {} needs a newer Tickscope; this one reads version {}",
                                                     *version, budgetVersion));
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
        throw UsageError(fmt::format("{}:{}: {}", m_path, std::max(1U, node.source().begin.line), message));
    }

    toml::table parse() const
    {
        try {
            Progress progress;
            Input input(m_path, {}, progress);
            std::string text(largestFile + 1, '\0');
            text.resize(input.readFully(text.data(), text.size()));
            if (text.size() > largestFile)
                throw FileError("is larger than the limit of 1 MiB for a budget file");
            return toml::parse(text);
        } catch (const toml::parse_error& error) {
            throw UsageError(fmt::format("{}:{}: {}", m_path, error.source().begin.line, error.description()));
        } catch (const FileError& error) {
            throw UsageError(fmt::format("{}: {}", m_path, error.what()));
        }
    }

    void checkKeys(const toml::table& table, const std::vector<std::string>& valid) const
    {
        for (const auto& [key, value] : table) {
            if (std::ranges::count(valid, key.str()) == 0)
                refuse(value, fmt::format("there is no key '{}'{}", key.str(), suggestNearest(key.str(), valid)));
        }
    }

    BudgetRule::Word word(const toml::table& rule, std::string_view key) const
    {
        const auto* text = rule[key].as_string();
        if (!text)
            refuse(rule, fmt::format("the rule needs: {} = \"NAME\"", key));
        return {text->get(), text->source().begin.line};
    }

    std::optional<double> limit(const toml::table& rule, std::string_view key) const
    {
        const toml::node* node = rule.get(key);
        const auto value = node && node->is_number() ? node->value<double>() : std::nullopt;
        if (node && !(value && std::isfinite(*value)))
            refuse(*node, fmt::format("{} takes a number, in the column's unit", key));
        return value;
    }

    /// Against every column that the table can have, so that a misspelling shows whatever the trace.
    void checkColumns(const BudgetRule& rule) const
    {
        Table table{.name = rule.table.text, .columns = findAnalysis(rule.table.text)->columns};
        const Table inTicks{.columns = table.columns, .timeUnit = TimeUnit::Ticks};
        for (std::size_t column = 0; column < inTicks.columns.size(); ++column)
            table.columns.push_back(
                {inTicks.heading(column), inTicks.columns[column].unit, inTicks.columns[column].role});
        table.columns.push_back({"source", Unit::Text, Role::Key});

        findBudgetColumn(table, rule.column, true, m_path);
        for (const auto& [column, glob] : rule.where)
            findBudgetColumn(table, column, false, m_path);
    }

    BudgetRule readRule(const toml::table& entry) const
    {
        checkKeys(entry, {"table", "where", "column", "max", "min", "max_increase_pct", "optional"});
        BudgetRule rule{word(entry, "table"),
                        word(entry, "column"),
                        {},
                        limit(entry, "max"),
                        limit(entry, "min"),
                        limit(entry, "max_increase_pct"),
                        entry["optional"].value_or(false)};
        if (!findAnalysis(rule.table.text)) {
            std::vector<std::string> names;
            for (const Analysis* analysis : analyses())
                names.emplace_back(analysis->name);
            refuse(*entry.get("table"),
                   fmt::format("there is no table '{}'{}", rule.table.text, suggestNearest(rule.table.text, names)));
        }

        if (!rule.max && !rule.min && !rule.maxIncreasePercent)
            refuse(entry, "the rule needs max, min or max_increase_pct");
        if (const toml::node* optional = entry.get("optional"); optional && !optional->is_boolean())
            refuse(*optional, "optional takes true or false");
        if (const toml::node* where = entry.get("where")) {
            if (!where->is_table())
                refuse(*where, "where takes columns with globs: { name = \"irq28:*\" }");
            for (const auto& [column, glob] : *where->as_table()) {
                if (!glob.is_string() && !glob.is_integer())
                    refuse(glob, fmt::format("where.{} takes a text or a whole number", column.str()));
                rule.where.push_back(
                    {{std::string(column.str()), glob.source().begin.line},
                     glob.is_string() ? glob.as_string()->get() : std::to_string(glob.as_integer()->get())});
            }
        }
        checkColumns(rule);
        return rule;
    }

    std::string m_path;
};

} // namespace

Budget readBudget(const std::string& path)
{
    return BudgetReader(path).read();
}

std::string suggestNearest(std::string_view name, const std::vector<std::string>& valid)
{
    const auto nearest = std::ranges::min_element(valid, {}, [&](const std::string& other) {
        return std::pair(!other.starts_with(name), editDistance(name, other));
    });
    return nearest == valid.end() ? "" : fmt::format("; did you mean '{}'?", *nearest);
}

} // namespace tickscope
