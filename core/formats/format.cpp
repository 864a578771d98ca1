#include "formats/format.h"

#include "base/errors.h"
#include "base/limits.h"
#include "base/parallel.h"
#include "base/text.h"

#include <fmt/format.h>

namespace tickscope {

const OptionSpec clockHzOption{
    .name = "clock-hz",
    .type = OptionType::Hertz,
    .label = "Clock rate",
    .help = "Rate of a clock that counts cycles. Ring-buffer dumps assume 240MHz; other traces stay in ticks"};

const OptionSpec groupByArgumentOption{.name = "group-by-arg",
                                       .label = "Group by argument",
                                       .help = "Tell calls apart by this argument, whose value is added to their name",
                                       .example = "detail",
                                       .valueName = "NAME"};

void noteMissingArgument(std::string_view argument, ProblemLog& problems)
{
    constexpr ProblemKind noSuchArgument{"no-such-argument"};
    problems.note(noSuchArgument, 0,
                  fmt::format("no call has the argument '{}', so none is grouped by it", excerpt(argument)));
}

void checkEventCount(std::uint64_t count)
{
    if (count > limits::events)
        throw FileError(fmt::format("more events than the limit of {}", limits::events));
}

unsigned threadsFor(const Input& input, const ReadRequest& request)
{
    if (request.threads != 0)
        return request.threads;
    const bool isShort = input.head().size() < Input::headBytes;
    return isShort ? 1 : usableCores();
}

} // namespace tickscope
