// A player's input for one tick, as it is kept until a snapshot includes it.
#pragma once

#include <cstdint>
#include <vector>

#include <orrery/protocol/struct.hpp>

namespace orrery::client {

struct SentInput {
  std::uint64_t tick = 0;
  std::vector<protocol::Struct> inputs;
};

}  // namespace orrery::client
