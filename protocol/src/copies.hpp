// An entity that enters a stream is mostly like one that is there already. So a compact block may
// name a neighbour as its model, and give only the fields that differ.
#pragma once

#include "changes.hpp"

namespace orrery::protocol {

/// Divides the entities that have entered into copies and the rest, for a client that gets only
/// these components. The state is as the block leaves it.
void find_copies(const Turnover& turnover, const StreamState& state, const ComponentSet& components,
                 Copies& copies, Turnover& rest);

/// Gives an entity that has just entered the components of its model, and returns the differences
/// that follow its own. Throws ProtocolError if the model will not do.
const Word* copy_model(StreamState& state, Slot slot, Copies::Source source,
                       const Word* differences);

}  // namespace orrery::protocol
