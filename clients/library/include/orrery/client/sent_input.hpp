// A player's input for one tick, as it is kept until a snapshot includes it.
#pragma once

#include <cstdint>
#include <vector>

#include <orrery/protocol/struct.hpp>

namespace orrery::client {

/// An element of Client::unconfirmed_inputs.
struct SentInput {
  std::uint64_t tick = 0;                ///< The tick that the input was meant for.
  std::vector<protocol::Struct> inputs;  ///< The structs that were sent for that tick.
};

}  // namespace orrery::client
