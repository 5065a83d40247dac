// How many of a block's bytes each component takes. It needs no state of the stream, so it can look
// at any block after the event, and encoding pays nothing for it.
#pragma once

#include <cstddef>
#include <vector>

#include <orrery/protocol/frame.hpp>
#include <orrery/protocol/schema.hpp>

namespace orrery::protocol {

/// By position in the schema, for a whole frame with a block in any encoding. Headers, ids and
/// copies belong to no component. Throws ProtocolError for any other frame, and for one that would
/// take over 64 MiB to read.
std::vector<std::size_t> component_sizes(Bytes frame, const Schema& schema);

}  // namespace orrery::protocol
