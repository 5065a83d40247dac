// What lasts from one connection to the next: the game's module, its assets and the counts. It
// checks that a server is of its version, and holds back the server's messages until it has the
// assets.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "rollback.hpp"

namespace orrery::prediction {

/// Its calls throw Error for a server that it cannot follow, and for a system that fails.
class Predictor {
 public:
  /// `name` is that of the library, which its rules must have too.
  Predictor(std::string_view name, void (*install)(Module&));

  void start(std::string_view offer);
  void stop();
  /// Null if it has them all.
  [[nodiscard]] const std::string* wanted_asset() const;
  void give_asset(std::string bytes);

  void receive(std::uint64_t tick, std::uint64_t input_tick, std::string_view owned,
               std::string_view scenery);
  void input(std::uint64_t tick, std::span<const std::int64_t> values);

  /// Null until it has the assets.
  [[nodiscard]] Rollback* rollback() { return rollback_.get(); }
  [[nodiscard]] std::optional<double> read(std::uint64_t key, std::string_view component,
                                           std::string_view field) const;
  [[nodiscard]] const OrreryPredictorStatus& status() const { return status_; }

 private:
  void begin_if_ready();

  Module module_;
  PredictionCodec codec_;
  OrreryPredictorStatus status_{};
  /// By SHA-256.
  std::map<std::string, std::string> assets_;

  std::optional<detail::PredictionOffer> offer_;
  // What came before the assets did.
  Records early_scenery_;
  std::map<std::uint64_t, Words> early_inputs_;
  std::unique_ptr<Rollback> rollback_;
};

}  // namespace orrery::prediction
