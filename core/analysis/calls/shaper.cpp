#include "analysis/calls/shaper.h"

#include "analysis/calls/fingerprint.h"
#include "base/pattern.h"
#include "base/text.h"

#include <limits>

namespace tickscope {

const OptionSpec rootOption{.name = "root",
                            .label = "Root",
                            .help = "Take the outermost calls of this name, at any depth, as the occurrences",
                            .example = "function",
                            .valueName = "NAME"};
const OptionSpec depthOption{.name = "depth",
                             .type = OptionType::Count,
                             .label = "Depth",
                             .help = "Keep this many levels of calls",
                             .example = "all"};
const OptionSpec hideOption{
    .name = "hide",
    .label = "Hide",
    .help = "Drop the calls in whose name this regular expression matches anywhere, with all beneath them",
    .check = [](std::string_view text) { [[maybe_unused]] const Pattern pattern(text); },
    .example = "regex",
    .valueName = "REGEX"};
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

/// Adds a forest for each outermost call of the root function, unless it lies beneath a hidden call.
void addRootedForests(const Forest& within, const CallTrack& calls, const FunctionTable& functions,
                      std::vector<Forest>& forests)
{
    for (std::uint32_t call = within.firstCall; call < within.endCall;) {
        const FunctionTable::Entry& entry = functions[calls.call(call).name];
        const bool skipsSubtree = entry.isRoot || entry.isHidden;
        const std::uint32_t next = skipsSubtree ? endOfSubtree(calls, call) : call + 1;
        if (entry.isRoot)
            forests.push_back({calls.call(call).start, within.row, call, next});
        call = next;
    }
}

} // namespace

std::uint32_t endOfSubtree(const CallTrack& calls, std::uint32_t call)
{
    std::uint32_t end = call + 1;
    while (end < calls.size() && calls.call(end).depth > calls.call(call).depth)
        ++end;
    return end;
}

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
        const FunctionId function = rules.ignoresNumbers ? m_namesWithoutNumbers.intern(withoutNumbers(own)) : id;
        const std::string_view name = rules.ignoresNumbers ? m_namesWithoutNumbers[function] : own;
        if (function == m_names.size()) {
            m_names.push_back(name);
            m_fingerprints.push_back(fingerprint::ofName(name));
        }

        // The user may have typed a name with its numbers, or as it is shown without them.
        const bool isHidden = hidden && (hidden->isFoundIn(own) || (name != own && hidden->isFoundIn(name)));
        const bool isRoot = own == rules.root || name == rules.root;
        m_entries.push_back({.function = function, .isHidden = isHidden, .isRoot = isRoot});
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
                addRootedForests(forest, *track, functions, forests);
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

        // An outermost call's tree goes on up to the next one.
        const SpanRange<CallSpan> outermost(track->lanes().front().touching(query.range));
        for (auto cursor = outermost.begin(); cursor != outermost.end(); ++cursor) {
            const std::uint32_t firstCall = (*cursor).call;
            const std::uint32_t endCall = cursor.next().atEnd() ? track->size() : (*cursor.next()).call;
            add({track->call(firstCall).start, row, firstCall, endCall});
        }
    }

    if (!hasBatches && !std::ranges::is_sorted(forests, {}, &Forest::start))
        std::ranges::stable_sort(forests, {}, &Forest::start);
    return forests;
}

void Shaper::shape(const Forest& forest)
{
    const CallTrack& calls = *m_trace.rows[forest.row].calls;
    m_nodes.clear();
    m_visits.clear();
    m_moves.clear();
    m_open.assign(1, {});

    const bool isEmpty = forest.firstCall == forest.endCall;
    const std::uint32_t rootDepth = isEmpty ? 0 : calls.call(forest.firstCall).depth;
    for (std::uint32_t index = forest.firstCall; index < forest.endCall;) {
        const Call call = calls.call(index);
        const std::uint32_t depth = call.depth - rootDepth;
        const FunctionTable::Entry& entry = m_functions[call.name];
        const bool isDropped = entry.isHidden || depth >= m_rules.levels;
        closeTo(depth);
        if (depth > 0)
            m_visits[m_open.back().visit].addChild(call, isDropped);
        if (isDropped) {
            index = endOfSubtree(calls, index);
            continue;
        }

        m_open.push_back({std::uint32_t(m_visits.size()), std::uint32_t(m_nodes.size())});
        m_visits.push_back({index, std::uint32_t(m_nodes.size())});
        m_nodes.push_back({entry.function, depth});
        ++index;
    }

    closeTo(0);
    applyMoves();
}

/// Points the visits of each folded subtree at the nodes of the sibling that it was folded into.
void Shaper::applyMoves()
{
    std::int64_t moved = 0;
    for (std::size_t visit = 0; visit < std::min(m_moves.size(), m_visits.size()); ++visit) {
        moved += m_moves[visit];
        m_visits[visit].node -= std::uint32_t(moved);
    }
}

/// Closes the open calls at that depth and deeper.
void Shaper::closeTo(std::size_t depth)
{
    while (m_open.size() > depth + 1) {
        const OpenCall closed = m_open.back();
        m_open.pop_back();
        if (m_rules.foldsRepeats)
            foldIfRepeat(closed);
    }
}

/// Drops the nodes of a call that has just closed, if they repeat those of its previous sibling.
void Shaper::foldIfRepeat(const OpenCall& closed)
{
    std::optional<std::uint32_t>& sibling = m_open.back().lastChild;
    const auto own = m_nodes.begin() + closed.node;
    const bool isRepeat = sibling && std::equal(m_nodes.begin() + *sibling, own, own, m_nodes.end());
    if (!isRepeat) {
        sibling = closed.node;
        return;
    }

    m_nodes.erase(own, m_nodes.end());

    // Noting only where the move starts and ends keeps nested repeats linear.
    const std::uint32_t distance = closed.node - *sibling;
    m_moves.resize(m_visits.size() + 1);
    m_moves[closed.visit] += distance;
    m_moves.back() -= distance;
}

} // namespace tickscope
