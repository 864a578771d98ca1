#include "analysis/calls/shaper.h"

#include "base/hash.h"
#include "base/pattern.h"
#include "base/text.h"

#include <limits>

namespace tickscope {

const OptionSpec rootOption{.name = "root",
                            .label = "Root",
                            .help = "Take the outermost calls of this name, at any depth, as the occurrences",
                            .example = "function"};
const OptionSpec depthOption{.name = "depth",
                             .type = OptionType::Count,
                             .label = "Depth",
                             .help = "Keep this many levels of calls",
                             .example = "all"};
const OptionSpec hideOption{.name = "hide",
                            .label = "Hide",
                            .help = "Drop the calls that match this regular expression, with all beneath them",
                            .check = [](std::string_view text) { [[maybe_unused]] const Pattern pattern(text); },
                            .example = "regex"};
const OptionSpec foldRepeatsOption{.name = "fold-repeats",
                                   .type = OptionType::Flag,
                                   .label = "Fold repeats",
                                   .help = "Make one node of a run of siblings with the same shape"};
const OptionSpec ignoreNumbersOption{.name = "ignore-numbers",
                                     .type = OptionType::Flag,
                                     .label = "Ignore numbers",
                                     .help = "Read each run of digits in a call's name as #"};

namespace {

std::string withoutNumbers(std::string_view name)
{
    std::string text;
    for (Scanner scanner(name); !scanner.atEnd();) {
        text += scanner.takeWhile([](char c) { return !isDigit(c); });
        if (!scanner.takeWhile(isDigit).empty())
            text += '#';
    }

    return text;
}

std::uint32_t endOfSubtree(const Column<Call>& calls, std::uint32_t call)
{
    std::uint32_t end = call + 1;
    while (end < calls.size() && calls[end].depth > calls[call].depth)
        ++end;
    return end;
}

void addRootedForests(const Forest& within, const Column<Call>& calls, const FunctionTable& functions,
                      std::vector<Forest>& forests)
{
    for (std::uint32_t call = within.firstCall; call < within.endCall;) {
        const FunctionTable::Word& word = functions[calls[call].name];
        const std::uint32_t next = word.isRoot || word.isHidden ? endOfSubtree(calls, call) : call + 1;
        if (word.isRoot)
            forests.push_back({calls[call].start, within.row, call, next});
        call = next;
    }
}

} // namespace

ShapeRules::ShapeRules(const Options& options)
    : root(options.text(rootOption))
    , hide(options.text(hideOption))
    , levels(options.count(depthOption).value_or(std::numeric_limits<std::int64_t>::max()))
    , foldsRepeats(options.flag(foldRepeatsOption))
    , ignoresNumbers(options.flag(ignoreNumbersOption))
{
}

FunctionTable::FunctionTable(const Trace& trace, const ShapeRules& rules, const Progress& progress)
{
    const auto hidden = rules.hide.empty() ? std::nullopt : std::optional(Pattern(rules.hide));
    for (NameId id = 0; id < trace.names.size(); ++id) {
        progress.throwIfCancelled();
        const std::string_view own = trace.names[id];
        const FunctionId function = rules.ignoresNumbers ? m_rewritten.intern(withoutNumbers(own)) : id;
        const std::string_view shown = rules.ignoresNumbers ? m_rewritten[function] : own;
        if (function == m_names.size()) {
            m_names.push_back(shown);
            m_hashes.push_back(hashText(shown));
        }

        m_words.push_back({function, hidden && (hidden->isFoundIn(own) || (shown != own && hidden->isFoundIn(shown))),
                           own == rules.root || shown == rules.root});
    }
}

std::vector<Forest> findForests(const Query& query, const ShapeRules& rules, const FunctionTable& functions)
{
    std::vector<Forest> forests;
    bool hasBatches = false;
    for (RowId row = 0; row < query.trace.rows.size(); ++row) {
        const CallTrack* track = query.trace.rows[row].calls;
        if (!track || track->lanes().empty())
            continue;
        query.progress.throwIfCancelled();
        const auto add = [&](const Forest& forest) {
            if (rules.root.empty())
                forests.push_back(forest);
            else
                addRootedForests(forest, track->calls(), functions, forests);
        };

        if (!track->batches().empty()) {
            hasBatches = true;
            std::uint32_t count = 0;
            for (const CallBatch& batch : track->batches()) {
                ++count;
                if (batch.range.touches(query.range))
                    add({batch.range.begin, row, batch.firstCall, batch.endCall, count});
            }

            continue;
        }

        const SpanTrack& outermost = track->lanes().front();
        for (const Span& span : outermost.touching(query.range)) {
            const bool isLast = &span == &outermost.spans().back();
            add({track->calls()[span.detail].start, row, span.detail,
                 isLast ? std::uint32_t(track->calls().size()) : (&span + 1)->detail});
        }
    }
    if (!hasBatches && !std::ranges::is_sorted(forests, {}, &Forest::start))
        std::ranges::stable_sort(forests, {}, &Forest::start);
    return forests;
}

void Shaper::shape(const Forest& forest)
{
    const Column<Call>& calls = m_trace.rows[forest.row].calls->calls();
    m_nodes.clear();
    m_visits.clear();
    m_moves.clear();
    m_open.assign(1, {});
    for (std::uint32_t index = forest.firstCall; index < forest.endCall;) {
        const Call& call = calls[index];
        const std::uint32_t depth = call.depth - calls[forest.firstCall].depth;
        const FunctionTable::Word& word = m_functions[call.name];
        const bool isDropped = word.isHidden || depth >= m_rules.levels;
        closeTo(depth);
        if (depth > 0) {
            Visit& parent = m_visits[m_open.back().visit];
            parent.childTime =
                call.complete && parent.childTime >= 0 ? saturatingSum(parent.childTime, call.duration) : -1;
            if (isDropped)
                parent.hiddenTime = saturatingSum(parent.hiddenTime, call.duration);
        }

        if (isDropped) {
            index = endOfSubtree(calls, index);
            continue;
        }

        m_open.push_back({std::uint32_t(m_visits.size()), std::uint32_t(m_nodes.size())});
        m_visits.push_back({index++, std::uint32_t(m_nodes.size())});
        m_nodes.push_back({word.function, depth});
    }

    closeTo(0);
    std::int64_t moved = 0;
    for (std::size_t visit = 0; visit < std::min(m_moves.size(), m_visits.size()); ++visit) {
        moved += m_moves[visit];
        m_visits[visit].node -= std::uint32_t(moved);
    }
}

void Shaper::closeTo(std::size_t depth)
{
    while (m_open.size() > depth + 1) {
        const Open closed = m_open.back();
        m_open.pop_back();
        if (!m_rules.foldsRepeats)
            continue;
        std::optional<std::uint32_t>& sibling = m_open.back().lastChild;
        const auto own = m_nodes.begin() + closed.node;
        if (!sibling || !std::equal(m_nodes.begin() + *sibling, own, own, m_nodes.end())) {
            sibling = closed.node;
            continue;
        }

        m_nodes.erase(own, m_nodes.end());
        m_moves.resize(m_visits.size() + 1);
        m_moves[closed.visit] += closed.node - *sibling;
        m_moves.back() -= closed.node - *sibling;
    }
}

} // namespace tickscope
