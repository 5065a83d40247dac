// A predictor's library, and what a session passes to it and takes from it.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>

#include <orrery/client/predictor.hpp>
#include <orrery/predictor.h>
#include <orrery/protocol/messages.hpp>

#include "downloads.hpp"

namespace orrery::client {

class LoadedPredictor final : public Predictor {
 public:
  /// Throws std::invalid_argument unless the file is a predictor.
  explicit LoadedPredictor(const std::string& path);
  LoadedPredictor(const LoadedPredictor&) = delete;
  LoadedPredictor& operator=(const LoadedPredictor&) = delete;
  ~LoadedPredictor() override;

  /// For each connection.
  void start(const protocol::Welcome& welcome);
  /// Gives it the assets that have come, and asks for the next.
  void fetch_assets(Downloads& downloads, const protocol::Welcome& welcome);
  void receive(const protocol::Prediction& message);
  void add_input(const protocol::Input& input);
  /// Whether the game has had it already, as an effect.
  bool has_fired(const protocol::Event& event);
  std::optional<protocol::Event> take_effect();

  std::vector<PredictedEntity> frame_at(std::chrono::steady_clock::time_point now) override;
  [[nodiscard]] std::optional<double> number(std::uint64_t key, const std::string& component,
                                             const std::string& field) const override;
  [[nodiscard]] PredictionStatus status() const override;
  [[nodiscard]] std::string problem() const override;

 private:
  struct Library;

  std::unique_ptr<const Library> library_;
  OrreryPredictor* handle_ = nullptr;
  /// Why an asset cannot be had.
  std::string asset_problem_;
};

}  // namespace orrery::client
