#include "formats/losses.h"

#include "base/text.h"

#include <fmt/format.h>

namespace tickscope {

namespace {

constexpr ProblemKind trailingData{"trailing-data"};

} // namespace

Loss::Extent extentOfDamage(const Line& line, bool mayBeTitle)
{
    if (!line.isEnded)
        return Loss::AfterLastEvent();
    return Loss::AtLine{line.offset, mayBeTitle};
}

void skipDamagedEvent(const Line& line, std::string_view reason, ProblemLog& problems)
{
    problems.noteLoss({problem::skippedLine, extentOfDamage(line), line.number},
                      fmt::format("{}: {}", reason, excerpt(line.text)));
}

void noteCutLine(std::uint64_t number, ProblemLog& problems)
{
    problems.noteLoss({problem::cutLine, Loss::AfterLastEvent(), number},
                      "the last line has no line end, and may have been cut");
}

void noteWrapperFaults(const WrapperFaults& faults, bool isInOrderOfTime, ProblemLog& problems)
{
    for (const WrapperFault& fault : faults) {
        const ProblemKind kind = fault.kind == WrapperFault::Kind::Damage ? problem::damagedFile : trailingData;
        problems.note(kind, 0, fault.message);
        if (fault.lost == WrapperFault::Lost::Rest && isInOrderOfTime)
            problems.addLoss({kind, Loss::AfterLastEvent()});
        else if (fault.lost != WrapperFault::Lost::Nothing)
            problems.addLoss({kind, Loss::Anywhere()});
    }
}

void noteLossInOriginal(std::uint64_t line, ProblemLog& problems)
{
    problems.noteLoss({problem::lostInOriginal, Loss::Anywhere(), line},
                      "the trace that this was cut from lacks events in its range");
}

} // namespace tickscope
