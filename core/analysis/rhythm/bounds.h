#pragma once

#include "table/analysis.h"

namespace tickscope {

inline constexpr TablePanel rhythmPanel{.id = "Rhythm", .title = "Rhythm"};

extern const OptionSpec deadlineOption;
extern const OptionSpec limitOption;

/// One item of --deadline.
struct Deadline {
    std::string glob;
    Nanos duration = 0;
    TimeUnit unit = TimeUnit::Nanoseconds;
};

/// One item of --limit.
struct Limit {
    std::string glob;
    double value = 0;
};

std::vector<Deadline> deadlinesIn(const Options& options);
std::vector<Limit> limitsIn(const Options& options);

/// Where several match, the tightest holds. A deadline in time holds nothing on a clock that counts ticks.
std::optional<Nanos> deadlineFor(std::span<const Deadline> deadlines, std::string_view name, TimeUnit unit);
/// Says what to do about a deadline whose unit is not the trace's.
std::string describeOtherUnit(const Deadline& deadline);
/// Whether the limit is meant for the counter with that name.
bool isLimitOf(const Limit& limit, std::string_view name);
std::optional<double> limitFor(std::span<const Limit> limits, std::string_view name);

/// The deadline or the limit of a distribution's subject, in the unit of its samples.
std::optional<std::int64_t> boundOf(const Distribution& distribution, const Options& options);

/// What was given for exactly that name to --deadline or --limit, as it was typed. Empty if there is none.
std::string typedBound(const OptionSpec& option, const Options& options, std::string_view name);
/// The option's text with that name's bound in the place of its old one. An empty bound takes it away.
std::string withBound(const OptionSpec& option, const Options& options, std::string_view name, std::string_view bound);

} // namespace tickscope
