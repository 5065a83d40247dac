// Prediction for one connection. It runs each input at once, and keeps what came of it. When the
// server's state for a tick differs from that, it starts again from the server's.
#pragma once

#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include <orrery/predictor.h>

#include "effects.hpp"
#include "identities.hpp"
#include "smoother.hpp"

namespace orrery::prediction {

class Rollback {
 public:
  /// It predicts no further than this past the server's last state.
  static constexpr std::uint64_t max_ticks_ahead = 256;

  /// The module, the codec and the status must outlive it.
  Rollback(const Module& module, const PredictionCodec& codec, const detail::PredictionOffer& offer,
           const PredictedWorld::Assets& assets, OrreryPredictorStatus& status);

  void receive(std::uint64_t tick, Entity player, const Records& owned, Records scenery);
  void input(std::uint64_t tick, std::span<const std::int64_t> values);
  bool hear(std::uint64_t tick, std::span<const std::int64_t> value);
  std::optional<Event> take_effect() { return effects_.take(); }

  std::vector<OrreryPredictorPose> frame(double seconds);
  /// At the newest tick. Null if there is no such entity.
  [[nodiscard]] const Record* record_of(std::uint64_t key) const;

 private:
  /// Forgets the ticks after the confirmed one, and runs them again.
  void run_again();
  void run_ahead();
  [[nodiscard]] const std::vector<TypedValue>& inputs_at(std::uint64_t tick) const;
  [[nodiscard]] Event with_keys(Event event) const;
  void forget_the_past();

  OrreryPredictorStatus* status_;
  std::uint64_t tick_rate_;
  std::uint64_t input_hold_;
  PredictedWorld world_;
  Structs structs_;
  Identities identities_;
  Effects effects_;
  Smoother smoother_;

  Entity player_;
  std::uint64_t confirmed_tick_ = 0;
  /// It is empty until the server's first state, and from then on has the confirmed tick.
  History history_;
  std::map<std::uint64_t, std::vector<TypedValue>> inputs_;
};

}  // namespace orrery::prediction
