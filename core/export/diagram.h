#pragma once

#include "analysis/calls/scenarioset.h"

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace tickscope {

/// By this, a file is known to be one that we wrote.
constexpr std::string_view graphvizFirstLine = "// Unique Scenarios\n";

/// A scenario as boxes, in preorder, for whatever draws it.
struct Diagram {
    struct Box {
        std::uint32_t node;
        std::vector<std::string> lines;
        /// 0xRRGGBB.
        std::uint32_t fill;
        /// Indexes into `boxes`.
        std::optional<std::size_t> parent;
        std::optional<std::size_t> previousSibling;
        /// Among its siblings, from 1.
        std::uint32_t position = 1;
        std::uint32_t depth = 0;
    };

    std::size_t scenario = 0;
    std::string title;
    std::string figures;
    /// That its times rest on an assumed clock rate. Mostly empty.
    std::string caveat;
    std::vector<Box> boxes;
    /// The nodes that have no box.
    std::size_t folded = 0;
};

/// Past `mostBoxes`, deep subtrees are folded into their parents, which say so.
Diagram makeDiagram(const Mining& mining, std::size_t scenario, std::size_t mostBoxes = std::size_t(-1));

/// Graphviz source, with the functions as a table if there are any.
std::string graphvizSource(std::span<const Diagram> diagrams,
                           std::span<const std::vector<std::string>> functionTable = {});

} // namespace tickscope
