#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace tickscope {

/// A scenario as boxes, in preorder, for whatever draws it.
struct Diagram {
    struct Box {
        std::uint32_t node;
        std::vector<std::string> lines;
        /// 0xRRGGBB.
        std::uint32_t fill;

        /// These two are indexes into `boxes`.
        std::optional<std::size_t> parent;
        std::optional<std::size_t> previousSibling;

        /// Among its siblings, from 1.
        std::uint32_t position = 1;
        std::uint32_t depth = 0;
    };

    std::size_t scenario = 0;
    std::string title;
    /// The scenario's figures, as the label of its Graphviz cluster has them.
    std::string figures;

    /// For the window's picture: what it is a scenario of, and its figures in words.
    std::string root;
    std::string summary;
    /// That its times rest on an assumed clock rate. Mostly empty.
    std::string caveat;
    std::vector<Box> boxes;
    /// How many nodes have no box.
    std::size_t folded = 0;
};

} // namespace tickscope
