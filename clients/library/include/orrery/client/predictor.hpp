// The player's own entities, ahead of the server: see docs/prediction.md. A client has a Predictor
// if Options::predictor names a library that `orrery_add_predictor` has made.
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

/// A predicted entity, as it is to be drawn. Do not also draw the replica's copy of it.
struct PredictedEntity {
  /// Names the entity for its whole life, even before the server has made it.
  std::uint64_t key = 0;
  /// The server's id, or 0 until the server has made the entity too.
  std::uint64_t entity = 0;
  /// False for an entity that is gone, or not yet there, though the replica may show it.
  bool visible = false;
  /// The predicted x, y and z, in metres.
  std::array<float, 3> position{};
  /// The predicted quaternion's x, y, z and w.
  std::array<float, 4> rotation{};
  /// The position that the server last sent.
  std::array<float, 3> confirmed_position{};
  /// The rotation that the server last sent.
  std::array<float, 4> confirmed_rotation{};
};

/// How prediction is going, as Predictor::status gives it.
struct PredictionStatus {
  /// The newest tick that is predicted, or 0 while nothing is.
  std::uint64_t tick = 0;
  /// The tick of the server's newest state.
  std::uint64_t confirmed_tick = 0;
  /// The tick of the last input that the server's newest state includes.
  std::uint64_t confirmed_input = 0;
  /// How many of the server's states were compared with a prediction.
  std::uint64_t checked = 0;
  /// How many of the compared states differed.
  std::uint64_t corrected = 0;
  /// How many ticks were run again after corrections.
  std::uint64_t repeated = 0;
};

/// Reads the entities that a client predicts. Get it from Client::predictor.
class Predictor {
 public:
  /// Only a Client makes a Predictor. Do not derive from this class.
  Predictor() = default;
  Predictor(const Predictor&) = delete;
  Predictor& operator=(const Predictor&) = delete;
  /// The Client owns its Predictor, and destroys it.
  virtual ~Predictor() = default;

  /// Returns the entities to draw, with corrections smoothed. Call it once a frame, after sending
  /// input.
  std::vector<PredictedEntity> frame() { return frame_at(std::chrono::steady_clock::now()); }
  /// Returns what `frame` would at the time `now`, for a program that has its own clock.
  virtual std::vector<PredictedEntity> frame_at(std::chrono::steady_clock::time_point now) = 0;

  /// Returns a number of a predicted component at the newest tick, or nothing if it is not there.
  /// An entity's id also works as a key.
  [[nodiscard]] virtual std::optional<double> number(std::uint64_t key,
                                                     const std::string& component,
                                                     const std::string& field) const = 0;
  /// Returns true if the predicted entity has the component, switched on.
  [[nodiscard]] bool has(std::uint64_t key, const std::string& component) const {
    return number(key, component, "").has_value();
  }

  /// Returns the predictor's ticks, and its counts of corrections.
  [[nodiscard]] virtual PredictionStatus status() const = 0;
  /// Returns why prediction has stopped, as when the server has come back with another version. It
  /// is empty while all is well. The client plays on, and tries again with each new connection.
  [[nodiscard]] virtual std::string problem() const = 0;
};

}  // namespace orrery::client
