// The player's own entities, ahead of the server: see docs/prediction.md. A client has one of these
// if its Options name a library that orrery_add_predictor has made.
//
//   client.pace_input({{"Stick", {{"x", x}}}});
//   for (const PredictedEntity& own : client.predictor().frame()) { ... }
#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace orrery::client {

struct PredictedEntity {
  /// It stays the same for the entity's life, also when a spawn becomes the server's entity.
  std::uint64_t key = 0;
  /// The server's id, or 0 until the server has made it too. Do not draw the replica's copy.
  std::uint64_t entity = 0;
  /// False for one that is gone, or not yet there, though the replica may show it.
  bool visible = false;
  std::array<float, 3> position{};
  /// x, y, z and w.
  std::array<float, 4> rotation{};
  /// As the server last told of it.
  std::array<float, 3> confirmed_position{};
  std::array<float, 4> confirmed_rotation{};
};

struct PredictionStatus {
  /// The newest tick that is predicted, or 0 while nothing is.
  std::uint64_t tick = 0;
  /// That of the server's newest state, and of the last input in that.
  std::uint64_t confirmed_tick = 0;
  std::uint64_t confirmed_input = 0;
  /// States that were compared with a prediction, and those of them that differed.
  std::uint64_t checked = 0;
  std::uint64_t corrected = 0;
  /// Ticks that were run again.
  std::uint64_t repeated = 0;
};

class Predictor {
 public:
  Predictor() = default;
  Predictor(const Predictor&) = delete;
  Predictor& operator=(const Predictor&) = delete;
  virtual ~Predictor() = default;

  /// What to draw, with corrections smoothed. Call it once a frame, after sending input.
  std::vector<PredictedEntity> frame() { return frame_at(std::chrono::steady_clock::now()); }
  virtual std::vector<PredictedEntity> frame_at(std::chrono::steady_clock::time_point now) = 0;

  /// A number of a predicted component, at the newest tick. The entity's id does as a key too.
  [[nodiscard]] virtual std::optional<double> number(std::uint64_t key,
                                                     const std::string& component,
                                                     const std::string& field) const = 0;
  [[nodiscard]] bool has(std::uint64_t key, const std::string& component) const {
    return number(key, component, "").has_value();
  }

  [[nodiscard]] virtual PredictionStatus status() const = 0;
  /// Why it has stopped predicting, as when the server has come back with another version. It is
  /// empty while all is well. The client plays on, and tries again with each new connection.
  [[nodiscard]] virtual std::string problem() const = 0;
};

}  // namespace orrery::client
