#pragma once

#include "table/table.h"
#include "table/tracescope.h"

#include <optional>
#include <span>
#include <string>
#include <vector>

namespace tickscope {

/// Says why something took the time that it did, in parts that each lead somewhere on the timeline.
struct Explanation {
    struct Part {
        std::string label;
        Nanos time = 0;
        std::optional<Location> location;
        SpanStyle style = SpanStyle::Named;
        /// The name whose colour the part has, if its style is SpanStyle::Named.
        std::string colourName;
        /// How deep the C-state is, from 0 to 1, if the style is SpanStyle::Idle. It sets the shade, as on the
        /// timeline.
        float depth = 0.3F;
    };

    struct Section {
        std::string title;
        std::string sentence;
        std::vector<Part> parts;
        /// Whether the parts add up to a whole, and so make a bar.
        bool isWhole = false;
        std::string hint;
        /// The same figures, to export. May be null.
        TablePointer table;
    };

    /// The whole answer in a sentence or two. Empty if the sections do not come to one.
    std::string headline;
    std::vector<Section> sections;

    /// The rows that are involved, in the order in which to show them together. Empty if one row tells it all.
    std::vector<RowId> cast;

    /// The stages of a wait, to be painted on its thread's row. Each has a location.
    std::vector<Part> stages;

    /// The run of the interrupt that ended the wait's sleep. On its row, runs on other CPUs may lie over it.
    std::optional<Part> waker;
    /// The waits of a wake chain, from the explained one back, and its arrows.
    std::vector<Location> chain;
    std::vector<Flow> arrows;
};

/// The parts of a section that are worth listing, in their own order, and a line for the rest.
struct ListedParts {
    std::vector<std::size_t> indexes;

    /// "and 1.2 ms in 14 more". Empty if all are listed.
    std::string rest;
};

/// Of a whole, the smallest parts are left out; of a chain, the last.
ListedParts listParts(const Explanation::Section& section, TimeUnit unit);

/// One thing on the timeline with all that is known of it: what is copied into a bug report, or printed in ours.
struct Story {
    PlacedTrace placed;
    Location location;

    /// One or two sentences that can stand alone.
    std::string headline;
    Explanation explanation;
};

/// "kernel.txt, 6.967300 s to 6.974900 s".
std::string whereAndWhen(const Story& story);

/// For a bug report: the headline, where it is, and each section.
std::string plainText(const Story& story, std::span<const Fact> facts);

} // namespace tickscope
