#include "formats/messagefields.h"

#include "base/text.h"

namespace tickscope {

const Fields& withFieldsOfMessage(const Fields& recorded, FieldList& list)
{
    static const FieldName message{"buf"};

    list.clear();
    for (std::size_t index = 0; index < recorded.size(); ++index)
        list.add(recorded.nameAt(index), before(recorded.textAt(index), "\n"));
    list.addPairs(list.text(message).value_or(""));
    return list;
}

} // namespace tickscope
