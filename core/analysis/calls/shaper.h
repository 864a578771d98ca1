#pragma once

#include "table/analysis.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tickscope {

extern const OptionSpec rootOption;
extern const OptionSpec depthOption;
extern const OptionSpec hideOption;
extern const OptionSpec foldRepeatsOption;
extern const OptionSpec ignoreNumbersOption;

/// How call trees are simplified before their shapes are compared.
struct ShapeRules {
    explicit ShapeRules(const Options& options);

    std::string root;
    std::string hide;
    std::int64_t levels;
    bool foldsRepeats;
    bool ignoresNumbers;

    bool operator==(const ShapeRules&) const = default;
};

using FunctionId = std::uint32_t;

/// What the rules make of each of a trace's names.
class FunctionTable {
public:
    struct Entry {
        /// Names that differ only in their numbers share a function, if the rules ignore numbers.
        FunctionId function = 0;
        bool isHidden = false;
        bool isRoot = false;
    };

    FunctionTable(const Trace& trace, const ShapeRules& rules, const Progress& progress);

    const Entry& operator[](NameId name) const { return m_entries[name]; }
    std::string_view name(FunctionId function) const { return m_names[function]; }
    /// The fingerprint is that of its name, and so the same in every trace.
    std::uint64_t fingerprintOf(FunctionId function) const { return m_fingerprints[function]; }
    std::size_t size() const { return m_names.size(); }

private:
    /// One for each NameId of the trace.
    std::vector<Entry> m_entries;

    /// These two have an element for each FunctionId.
    std::vector<std::string_view> m_names;
    std::vector<std::uint64_t> m_fingerprints;

    NameTable m_namesWithoutNumbers;
};

/// The calls [firstCall, endCall) of a row: an outermost call with all beneath it, or a batch.
struct Forest {
    Nanos start = 0;
    RowId row = 0;
    std::uint32_t firstCall = 0;
    std::uint32_t endCall = 0;
    /// Its index in the track's batches, plus 1; 0 for a single call.
    std::uint32_t batch = 0;
};

/// The number of the first later call that is not beneath that one, or else the size of the track.
std::uint32_t endOfSubtree(const CallTrack& calls, std::uint32_t call);

/// The forests that touch the range: batches in their own order, and else by time.
std::vector<Forest> findForests(const Query& query, const ShapeRules& rules, const FunctionTable& functions);

/// Applies the rules to one forest after another, in linear time and without recursion.
class Shaper {
public:
    struct Node {
        FunctionId function;
        std::uint32_t depth;

        bool operator==(const Node&) const = default;
    };

    /// A call that the rules keep. With repeats folded, several can share a node.
    struct Visit {
        std::uint32_t call;
        std::uint32_t node;
        /// The duration of its children, dropped ones included; negative if one of them is incomplete.
        std::int64_t childTime = 0;
        std::int64_t hiddenTime = 0;

        /// Stamps can be coarser than durations, so children may seem to outlast their parent.
        std::int64_t selfTime(const Call& own) const { return std::max<std::int64_t>(0, own.duration - childTime); }

        void addChild(const Call& child, bool isDropped)
        {
            const bool areChildrenComplete = child.complete && childTime >= 0;
            childTime = areChildrenComplete ? saturatingSum(childTime, child.duration) : -1;
            if (isDropped)
                hiddenTime = saturatingSum(hiddenTime, child.duration);
        }
    };

    Shaper(const Trace& trace, const ShapeRules& rules, const FunctionTable& functions)
        : m_trace(trace)
        , m_rules(rules)
        , m_functions(functions)
    {
    }

    void shape(const Forest& forest);
    /// The nodes of the forest that was shaped last, in preorder.
    const std::vector<Node>& nodes() const { return m_nodes; }
    const std::vector<Visit>& visits() const { return m_visits; }

private:
    /// A call whose children are still being read.
    struct OpenCall {
        std::uint32_t visit;
        std::uint32_t node;
        std::optional<std::uint32_t> lastChild;
    };

    void closeTo(std::size_t depth);
    void foldIfRepeat(const OpenCall& closed);
    void applyMoves();

    const Trace& m_trace;
    const ShapeRules& m_rules;
    const FunctionTable& m_functions;
    std::vector<Node> m_nodes;
    std::vector<Visit> m_visits;
    /// The path down to the current call. The first stands for the forest itself.
    std::vector<OpenCall> m_open;
    /// How far folding has moved each visit's node, as differences from the visit before.
    std::vector<std::int64_t> m_moves;
};

} // namespace tickscope
