// The message that a server sends to a player's predictor. Only those two read its bytes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include <orrery/protocol/frame.hpp>

namespace orrery::protocol {

/// Of each run of bytes here, and of Welcome.prediction.
inline constexpr std::size_t max_prediction_bytes = std::size_t{2} << 20;

struct Prediction {
  std::uint64_t tick = 0;
  std::uint64_t input_tick = 0;
  std::string owned{};
  std::string scenery{};

  bool operator==(const Prediction&) const = default;
};

Frame encode(const Prediction& message);

}  // namespace orrery::protocol
